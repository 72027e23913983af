"""Expressions without a kernel, which Spark evaluates inside the native pipeline."""

import re

import pytest

from harness import assert_native, run_on_sne

RARE = "string(sentences(concat(s, '. A', id)))"


@pytest.fixture(scope="module")
def table_path(root_session, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("bridge") / "t")
    columns = ["id", "nullif(id % 7, 3) AS k", "concat('s', id % 5) AS s"]
    root_session.range(0, 6000, 1, 2).selectExpr(*columns).write.parquet(path)
    return path


@pytest.fixture(autouse=True)
def table(spark, table_path):
    spark.read.parquet(table_path).createTempView("t")


@pytest.fixture
def check_bridged(check):
    def run(query):
        outcome = check(query, fallback=True)
        assert_native(outcome)
        assert "bridged=[" in outcome.plan
        return outcome

    return run


def test_explain_names_the_bridged_function(check_bridged):
    outcome = check_bridged(f"SELECT k, max({RARE}) FROM t WHERE id < 50 GROUP BY k")
    assert re.search(r"bridged=\[.*getSentences", outcome.plan)


def test_built_in_is_refused_if_fallback_is_forbidden(spark):
    assert "has no kernel" in run_on_sne(spark, f"SELECT {RARE} FROM t").message


def test_only_selected_rows_are_evaluated(check_bridged):
    parsed = "reflect('java.lang.Integer', 'parseInt', IF(k = 1, string(id), s))"
    assert check_bridged(f"SELECT IF(k = 1, {parsed}, NULL) FROM t").rows
    assert check_bridged(f"SELECT count(*) FROM t WHERE k = 1 AND {parsed} > '3'").rows


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, randstr(3, 1), randstr(3, 1), IF(k > 2, randstr(3, 1), s) FROM t",
        "SELECT id FROM t WHERE randstr(2, 3) < 'a' AND k > 1 AND id % 2 = 0",
        "SELECT id, randstr(3, 6) FROM t UNION ALL SELECT id, uuid(7) FROM t",
    ],
)
def test_volatile_functions_see_the_rows_that_they_do_in_spark(check_bridged, query):
    assert check_bridged(query).rows

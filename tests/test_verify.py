"""`sne compare`'s judgement. To make a difference, each side is given a query of its own."""

import pytest

from sne.settings import ENGINE
from sne.verify.verdict import verify


@pytest.fixture
def judge(spark):
    def run(on_spark, on_sne=None):
        texts = {"false": on_spark, "true": on_sne or on_spark}
        return verify(spark, lambda: spark.sql(texts[spark.conf.get(ENGINE)]))

    return run


def values(*rows):
    return f"SELECT * FROM VALUES {', '.join(f'({row})' for row in rows)}"


def test_every_type_and_repeated_names(spark, judge):
    spark.sql("CREATE TABLE t USING parquet AS SELECT id, id % 7 AS k FROM range(1000)")
    verdict = judge("""
        SELECT k, k, count(*) AS k, double('NaN'), NULL, map(k, array(1.5D, NULL)), X'FF',
               named_struct('a', k, 'a', map('b', k)), parse_json('{"a": 1}'), make_interval(k),
               'é' COLLATE UTF8_LCASE, DATE '2020-01-01', INTERVAL '1' YEAR, 1.10BD, struct()
        FROM t GROUP BY t.k""")
    assert (verdict.finding, verdict.rows) == ("same", 7)


@pytest.mark.parametrize(
    ("on_spark", "on_sne"),
    [
        (values(1, 2), values(2, 1)),
        (values("map(1, 2, 3, 4)"), values("map(3, 4, 1, 2)")),
        (values("1, 1", "1, 2") + " ORDER BY 1", values("1, 2", "1, 1") + " ORDER BY 1"),
        ("SELECT id FROM range(0, 9, 1, 3) ORDER BY id", "SELECT id FROM range(9) ORDER BY id"),
        ("SELECT id FROM range(0)", None),
    ],
)
def test_same(judge, on_spark, on_sne):
    assert judge(on_spark, on_sne).finding == "same"


@pytest.mark.parametrize(
    ("on_spark", "on_sne"),
    [
        (values(1, 1, 2), values(1, 2, 2)),
        (values(1, 1), values(1)),
        (values("int(NULL), 1"), values("1, int(NULL)")),
        (values("array(array(1), array())"), values("array(array(), array(1))")),
        (values("double('NaN')"), values("double(NULL)")),
        (values("double('inf')"), values("double('-inf')")),
        (values("map('a', 1e-12)"), values("map('a', 2e-12)")),
        (values("'a' COLLATE UTF8_LCASE"), values("'A' COLLATE UTF8_LCASE")),
        (values(1, 2) + " ORDER BY 1", values(1, 2) + " ORDER BY 1 DESC"),
        ("SELECT sum(double(id)) FROM range(9)", "SELECT sum(id + 1e-6) FROM range(9)"),
        ("SELECT id FROM range(9) LIMIT 2", "SELECT id + 9 FROM range(9) LIMIT 2"),
        (values(1, 2, 3) + " LIMIT 2", values(1, 1, 3) + " LIMIT 2"),
        (values(1, 2, 3) + " ORDER BY 1 LIMIT 2", values(1, 3) + " ORDER BY 1 LIMIT 2"),
        ("SELECT rand(), id FROM range(3)", "SELECT rand(), id + 1 FROM range(3)"),
    ],
)
def test_different(judge, on_spark, on_sne):
    assert judge(on_spark, on_sne).finding == "different"


def test_a_difference_shows_a_row_of_each_side(judge):
    verdict = judge(
        "SELECT id, 'a' FROM range(100000)",
        "SELECT id, if(id = 77777, NULL, 'a') FROM range(100000)",
    )
    assert verdict.detail == "Only SNE gives (77777, NULL). Only Spark gives (77777, a)."


def test_an_error_on_sne_alone_is_a_difference(judge):
    verdict = judge("SELECT id FROM range(3)", "SELECT sum(1 / id) FROM range(3) GROUP BY id")
    assert verdict.finding == "different"
    assert "[DIVIDE_BY_ZERO]" in verdict.detail


@pytest.mark.parametrize(
    ("on_spark", "on_sne", "cause"),
    [
        (
            values("0.3D, array(5D)", "0.1D + 0.2D, array(1D)"),
            values("0.1D + 0.2D, array(5D)", "0.3D, array(1D)"),
            "last bits",
        ),
        (
            "SELECT sum(x) FROM VALUES (0.1D), (0.2D), (-0.3D) AS t(x)",
            "SELECT sum(x) FROM VALUES (0D) AS t(x)",
            "last bits",
        ),
        (values(1, 2, 3) + " LIMIT 2", values(3, 2, 1) + " LIMIT 2", "LIMIT"),
        (
            "WITH t AS (VALUES (1, 'a'), (1, 'b')) SELECT col2 FROM t ORDER BY col1 LIMIT 1",
            "WITH t AS (VALUES (1, 'b')) SELECT col2 FROM t ORDER BY col1 LIMIT 1",
            "LIMIT",
        ),
    ],
)
def test_equivalent(judge, on_spark, on_sne, cause):
    verdict = judge(on_spark, on_sne)
    assert verdict.finding == "equivalent"
    assert cause in verdict.detail


@pytest.mark.parametrize(
    ("on_spark", "on_sne", "cause"),
    [
        ("SELECT id, uuid() AS u FROM range(3)", None, "u (uuid is not deterministic)"),
        ("SELECT id FROM range(999) WHERE rand() < 0.5", None, "rand is not deterministic"),
        ("SELECT id FROM range(999) ORDER BY rand() LIMIT 9", None, "rand is not deterministic"),
        ("WITH t AS (SELECT now() AS n) SELECT n FROM t UNION ALL SELECT NULL", None, "clock"),
        ("SELECT sum(id) FROM (SELECT id FROM range(9) LIMIT 2)", "SELECT 5L", "inner LIMIT"),
        ("SELECT (SELECT first(id) FROM range(9))", "SELECT 5L", "order of rows"),
        ("SELECT row_number() OVER (ORDER BY id) FROM range(1)", "SELECT 2", "ties"),
        ("SELECT round(avg(id), 0) FROM range(2)", "SELECT 0D", "sum of floats"),
        ("SELECT reflect('java.lang.System', 'nanoTime')", None, "reflect"),
    ],
)
def test_undecided(judge, on_spark, on_sne, cause):
    verdict = judge(on_spark, on_sne)
    assert verdict.finding == "undecided"
    assert cause in verdict.detail


def test_a_changing_source_is_no_difference(spark):
    counts = iter(range(1, 9))
    verdict = verify(spark, lambda: spark.range(next(counts)))
    assert verdict.finding == "undecided"
    assert "from run to run" in verdict.detail

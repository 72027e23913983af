"""What SQL cases cannot reach of nested values: `show`, and the bridge inside a lambda."""

import pytest

from harness import assert_native
from sne.settings import configured
from sne_dev.session import sne_settings

COLUMNS = [
    "id",
    "IF(id = 3, NULL, array(string(id), IF(id % 2 = 0, '7', 'no number'), NULL)) AS a",
    "map(id, array(id / 3, NULL), -1, NULL) AS m",
    "IF(id = 2, NULL, struct(binary('b'), CAST(id / 1e9 AS DECIMAL(12, 10)), nullif(id, 1))) AS r",
]


@pytest.fixture(autouse=True)
def table(spark, tmp_path):
    spark.range(0, 6, 1, 1).selectExpr(*COLUMNS).write.orc(str(tmp_path / "t"))
    spark.read.orc(str(tmp_path / "t")).createTempView("t")


def test_show_matches_spark(spark):
    want = spark.table("t")._show_string(truncate=False)
    with configured(spark, sne_settings(fallback=False)):
        assert spark.table("t")._show_string(truncate=False) == want


def test_bridged_body_sees_only_the_elements_that_spark_evaluates(check):
    body = "to_number(e, '9') + id"
    outcome = check(
        f"SELECT exists(a, e -> {body} >= 0), transform(a, e -> IF(e < 'a', {body}, 0)),"
        " transform(array(a), b -> filter(b, e -> size(sentences(e || id)) = size(b))) FROM t",
        fallback=True,
    )
    assert_native(outcome)
    assert outcome.rows
    assert "bridged=[" in outcome.plan
    assert "transform" not in outcome.plan.split("bridged=[")[1].split("]")[0]


def test_lambdas_without_a_kernel_are_bridged_whole(check):
    deep = "id"
    for level in range(30):
        deep = f"size(transform(array(id), v{level} -> {deep} + 1))"
    outcome = check(
        f"SELECT {deep}, transform(a, e -> rand(1)),"
        " array_sort(array_compact(a), (p, q) -> length(q) - size(filter(a, e -> e = p)))"
        " FROM t SORT BY 1",
        fallback=True,
    )
    assert_native(outcome)
    assert outcome.rows

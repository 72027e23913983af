"""Work that is left to Spark because the engine would not repay the conversions."""

import pytest

REASON = "Fallback Filter: converting its rows would cost more"


@pytest.fixture(autouse=True)
def table(spark):
    spark.sql("CREATE TABLE t USING json AS SELECT id, concat('s', id) AS s FROM range(50)")


def test_light_work_on_sparks_rows_stays_there(check):
    outcome = check("SELECT id + 1 FROM t WHERE id % 2 = 0", fallback=True)
    assert len(outcome.rows) == 25
    assert REASON in outcome.plan
    assert not any(node.startswith("Sne") for node in outcome.nodes)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT upper(s) FROM t WHERE s RLIKE '[0-9]1'",
        "SELECT sum(id + 1) FROM t WHERE id % 2 = 0",
    ],
)
def test_heavy_work_and_work_that_feeds_the_engine_is_native(check, query):
    outcome = check(query, fallback=True)
    assert "SneFilter" in outcome.nodes
    assert not outcome.spark_operators

"""Aggregates whose buffers are binary: large groups, and either half run by Spark."""

import pytest

FUNCTIONS = """sort_array(collect_list(i)), sort_array(collect_set(s)), percentile(m, 0.3),
    percentile_approx(i, 0.5), approx_count_distinct(s), mode(s, true), max_by(s, id),
    max(struct(i, s)), listagg(s) WITHIN GROUP (ORDER BY id), regr_slope(i, id), kurtosis(i)"""


@pytest.mark.parametrize("half", ["PartialAggregate", "FinalAggregate"])
def test_buffers_are_sparks_own(spark, check, half):
    spark.sql("""CREATE TABLE t USING parquet AS SELECT id, id % 5 AS k, hash(id) % 40 AS i,
        concat('some longer text ', id % 17) AS s, CAST(id / 7 AS DECIMAL(25, 3)) AS m
        FROM range(0, 500, 1, 2)""")
    spark.conf.set("spark.sne.sparkOperators", half)
    outcome = check(f"SELECT {FUNCTIONS} FROM t GROUP BY k", approximate=True, fallback=True)
    assert len(outcome.rows) == 5
    assert outcome.nodes.count("SneHashAggregate") == 1


def test_sketches_of_large_groups_are_sparks_exactly(spark, check):
    spark.sql("""CREATE TABLE t USING parquet AS
        SELECT id % 3 AS k, hash(id) / 7 AS x FROM range(0, 700000, 1, 2)""")
    fractions = "array(0.00001, 0.01, 0.25, 0.5, 0.999)"
    counts = ", ".join(f"approx_count_distinct(int(x) % {10**n})" for n in range(1, 7))
    outcome = check(f"""SELECT percentile_approx(x, {fractions}), percentile_approx(x, 0.5, 100),
        percentile(x, {fractions}), {counts} FROM t GROUP BY k""")
    assert len(outcome.rows) == 3
    assert not outcome.host_rows

"""Python functions on Arrow batches: what all the operators share, and what each adds."""

import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from pyspark import BarrierTaskContext
from pyspark.sql import Window
from pyspark.sql import functions as f

import harness
from executor import MB, assert_all_is_released, cancel_when, little_memory, spark_env
from sne.jvm import java
from sne.settings import configured
from sne_dev.session import sne_settings

BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
BATCH_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"


@pytest.fixture
def table(spark):
    """One file. The null key's group is larger than a batch of the engine's or of Arrow's."""
    spark.conf.set(BATCH_ROWS, "2500")
    spark.sql(
        """CREATE TABLE t USING parquet AS SELECT id, IF(id % 2 = 0, NULL, id % 7) AS k,
        IF(id % 5 = 0, NULL, double(id % 11)) AS v, array(named_struct('s', repeat('x', id % 20))) a
        FROM range(0, 6000, 1, 1)"""
    )
    return spark.table("t")


def total(work):
    def aggregate(values: pd.Series) -> float:
        return work(values).sum()

    return f.pandas_udf(aggregate, "double")


def in_frames(work):
    return lambda frame: frame.assign(v=work(frame.v))


def in_arrow(work):
    return lambda rows: rows.set_column(2, "v", pa.array(work(rows["v"].to_pandas())))


def each(work):
    return lambda batches: map(work, batches)


def first(count, rows):
    """The filter keeps Spark from dropping the function, or from moving the limit below it."""
    return rows.where(f.hash(f.struct("*")) != 0).limit(count)


# By native node: a query that applies `work`, a function of a series, to the column v.
OPERATORS = {
    "SneArrowEvalPython": lambda t, work: t.withColumn("v", f.pandas_udf(work, "double")("v")),
    "SneMapInPandas": lambda t, work: t.mapInPandas(each(in_frames(work)), t.schema),
    "SneMapInArrow": lambda t, work: t.mapInArrow(each(in_arrow(work)), t.schema),
    "SneFlatMapGroupsInPandas": lambda t, work: t.groupBy("k").applyInPandas(
        in_frames(work), t.schema
    ),
    "SneFlatMapGroupsInArrow": lambda t, work: t.groupBy("k").applyInArrow(
        in_arrow(work), t.schema
    ),
    "SneArrowAggregatePython": lambda t, work: t.groupBy("k").agg(total(work)("v") + 1),
    "SneArrowWindowPython": lambda t, work: t.withColumn(
        "v", total(work)("v").over(Window.partitionBy("k"))
    ),
}
every_operator = pytest.mark.parametrize("node", OPERATORS)
# A worker that fails or is left early is replaced, which takes a second.
two_operators_or_all = pytest.mark.parametrize(
    "node",
    [
        pytest.param(node, marks=() if "Eval" in node or "Agg" in node else pytest.mark.full)
        for node in OPERATORS
    ],
)


@pytest.fixture
def native(check):
    """Checks a query that must succeed with the given node."""

    def run(node, query, **options):
        outcome = check(query, **options)
        assert node in outcome.nodes, outcome.message or outcome.plan
        assert "Fallback" not in outcome.plan
        return outcome

    return run


@pytest.fixture
def failing(spark, check):
    """Checks a query that must fail with the given node."""

    def run(node, query):
        with configured(spark, sne_settings(fallback=False)):
            assert node in query()._jdf.queryExecution().executedPlan().toString()
        outcome = check(query)
        assert outcome.error
        return outcome

    return run


@every_operator
def test_batches_and_groups_are_sparks(table, native, node):
    assert native(node, lambda: OPERATORS[node](table, lambda v: v + len(v))).rows


@every_operator
def test_no_rows(spark, table, native, node):
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    empty = table.where("id % 3 = 5")
    assert not native(node, lambda: OPERATORS[node](empty, lambda v: v)).rows


@two_operators_or_all
def test_an_error_in_the_function(spark, table, failing, node):
    outcome = failing(node, lambda: OPERATORS[node](table, lambda v: v + 1 // 0))
    assert "ZeroDivisionError" in outcome.message
    assert_all_is_released(spark)


@two_operators_or_all
def test_a_result_of_the_wrong_type(table, failing, node):
    failing(node, lambda: OPERATORS[node](table, lambda v: v.map(lambda _: "x")))


@two_operators_or_all
def test_a_limit_above(spark, table, native, node):
    outcome = native(node, lambda: first(2, OPERATORS[node](table, lambda v: v)).select(f.lit(1)))
    assert len(outcome.rows) == 2
    assert_all_is_released(spark)


@pytest.mark.parametrize(
    "node",
    [pytest.param(node, marks=() if "Eval" in node else pytest.mark.full) for node in OPERATORS],
)
def test_cancelling_stops_a_task_that_waits_for_python(spark, table, tmp_path, node):
    sign = str(tmp_path / "begun")
    query = OPERATORS[node](table, lambda v: Path(sign).touch() or time.sleep(600))
    query.createTempView("endless")
    with configured(spark, sne_settings(fallback=False)):
        assert cancel_when(spark, "SELECT * FROM endless", Path(sign).exists) < 30
    assert_all_is_released(spark)


def test_a_limit_does_not_meet_the_error_of_a_later_batch(table, native):
    checked = f.pandas_udf(lambda ids: ids + 1 // int(ids.max() < 2500), "long")
    outcome = native("SneArrowEvalPython", lambda: first(2400, table.select(checked("id"))))
    assert len(outcome.rows) == 2400


def test_an_error_below_the_function(table, failing):
    same = f.pandas_udf(lambda v: v, "double")
    outcome = failing("SneArrowEvalPython", lambda: table.select(same(1 / (f.col("id") - 5000))))
    assert outcome.error == "DIVIDE_BY_ZERO"


@pytest.mark.parametrize("change", [-1, pytest.param(1, marks=pytest.mark.full)])
def test_a_result_of_the_wrong_length(table, failing, change):
    def resized(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return (pd.Series(range(len(batch) + change)) for batch in batches)

    failing("SneArrowEvalPython", lambda: table.select("*", f.pandas_udf(resized, "long")("id")))


def test_kinds_of_scalar_function(table, native):
    def recut(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        whole = pd.concat(batches)
        yield from (whole[:1], whole[1:1], whole[1:4097], whole[4097:])

    minus = f.pandas_udf(lambda left, right: left - right, "double")
    twice = f.pandas_udf(lambda v: v * 2, "double")
    columns = [
        minus(right="v", left=f.col("id") + 1),
        minus("v", "v"),
        twice(twice("v")),
        twice(twice("v") + f.lit(1)),
        f.pandas_udf(recut, "long")("id"),
        f.arrow_udf(lambda a: a, "array<struct<s: string>>")("a"),
        f.udf(lambda k, a: f"{k}{a}", useArrow=True)("k", "a"),
        f.udf(lambda: 7, "int", useArrow=True)(),
    ]
    native("SneArrowEvalPython", lambda: table.where(twice("v") > 2).select("*", *columns))


@pytest.mark.parametrize("limit", ["1", "999"])
def test_a_batch_ends_at_the_limit_of_bytes(spark, table, limit):
    spark.conf.set(BATCH_BYTES, limit)
    size = f.pandas_udf(lambda ids: ids * 0 + len(ids), "long")
    outcome = harness.run_on_sne(spark, lambda: table.where("id < 250").select(size("id")))
    assert "SneArrowEvalPython" in outcome.nodes
    assert set(outcome.rows) == {(1,) if limit == "1" else (125,)}


def test_a_map_may_give_rows_for_none_and_may_ignore_its_input(table, native):
    def two_rows(_):
        yield pd.DataFrame({"n": [1, 2]})

    for rows in (table.where("id % 3 = 5"), table):
        outcome = native("SneMapInPandas", lambda r=rows: r.mapInPandas(two_rows, "n int"))
        assert outcome.rows == [(1,), (2,)]


def test_a_map_of_no_columns(table, native):
    def counted(batches):
        return (pa.record_batch({"n": [len(batch)]}) for batch in batches)

    outcome = native("SneMapInArrow", lambda: table.select().mapInArrow(counted, "n long"))
    assert len(outcome.rows) == 3


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_functions_below_joins_unions_and_subqueries(spark, table, native, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    spark.udf.register("plus", f.pandas_udf(lambda left, right: left + right, "long"))
    native(
        "SneArrowEvalPython",
        """WITH moved AS (SELECT v, plus(id, (SELECT max(k) FROM t)) AS id FROM t),
        other AS (SELECT v, plus(id, 2) AS id FROM t)
        SELECT /*+ BROADCAST(b, c) */ a.id, b.v, c.v
        FROM (SELECT * FROM moved UNION ALL SELECT * FROM other) a
        JOIN moved b ON a.id = b.id JOIN other c ON a.id = c.id WHERE a.id % 99 = 0""",
    )


def test_a_barrier_stage(table, native):
    def meet(batches):
        messages = BarrierTaskContext.get().allGather("here")
        return (batch.assign(v=len(messages)) for batch in batches)

    query = table.repartition(2).mapInPandas
    outcome = native("SneMapInPandas", lambda: query(meet, table.schema, barrier=True))
    assert {row[2] for row in outcome.rows} == {2}


def test_keys_of_groups(table, native):
    def describe(key, frame):
        return pd.DataFrame({"text": [f"{key} {list(frame)} {list(frame.id)}"]})

    zeros = f.expr("element_at(array(0D, -0D, double('NaN')), int(id % 3 + 1))")
    for keys in ([], ["k", zeros.isNull()], [f.slice("a", 1, 1)], [f.abs(zeros)]):
        groups = table.groupBy(*keys)
        native(
            "SneFlatMapGroupsInPandas", lambda g=groups: g.applyInPandas(describe, "text string")
        )
    for keys in ([], [zeros, "k"], [f.array(zeros)]):
        groups = table.groupBy(*keys)
        native("SneArrowAggregatePython", lambda g=groups: g.agg(total(abs)("v"), total(abs)("id")))


def test_a_group_as_an_iterator_of_batches(table, native):
    def sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (pa.record_batch({"n": [len(batch)]}) for batch in batches)

    groups = table.groupBy("k")
    outcome = native("SneFlatMapGroupsInArrow", lambda: groups.applyInArrow(sizes, "n long"))
    assert {(2500,), (500,)} < set(outcome.rows)


def test_frames_of_windows(table, native):
    def listed(ids: pa.Array, extra: pa.Array) -> str:
        return f"{ids.to_pylist()} {len(extra)}"

    def mean(values: pd.Series) -> float:
        return values.mean()

    by_id, by_value = (Window.partitionBy("k").orderBy(key) for key in ("id", f.desc("v")))
    frames = [
        by_id,
        by_id.rowsBetween(-2, 1),
        by_id.rowsBetween(3, 5),
        by_id.rowsBetween(Window.unboundedPreceding, -2),
        by_id.rangeBetween(-20, -14),
        by_id.rangeBetween(1, Window.unboundedFollowing),
        by_id.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing),
    ]
    columns = [f.arrow_udf(listed, "string")("id", extra="v").over(frame) for frame in frames]
    columns += [f.pandas_udf(mean, "double")("id").over(by_value)]
    native("SneArrowWindowPython", lambda: table.where("id < 150").select("*", *columns))


def test_passing_columns_spill_while_they_wait(spark):
    spark.sql(
        "CREATE TABLE wide USING parquet AS SELECT id, concat(sha2(string(id), 512),"
        " sha2(string(-id), 512)) AS s FROM range(0, 100000, 1, 1)"
    )
    folder = java(spark).org.apache.spark.util.Utils.getLocalDir(spark_env(spark).conf())

    def hoard(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        held = list(batches)
        assert any(Path(folder).glob("buffer*")), "the queue has no file"
        return iter(held)

    spark.udf.register("hoard", f.pandas_udf(hoard, "long"))
    query = "SELECT count_if(sha2(string(hoard(id)), 512) = left(s, 128)) FROM wide"
    with little_memory(spark, 8 * MB):
        outcome = harness.run_on_sne(spark, query)
    assert outcome.rows == [(100000,)], outcome.message
    assert "SneArrowEvalPython" in outcome.nodes
    assert_all_is_released(spark)


def test_accumulators_and_profiles_come_back(spark, table):
    spark.conf.set("spark.sql.pyspark.udf.profiler", "perf")
    rows = spark.sparkContext.accumulator(0)
    counted = f.pandas_udf(lambda v: rows.add(len(v)) or v, "double")
    outcome = harness.run_on_sne(spark, lambda: table.select(counted("v")))
    assert "SneArrowEvalPython" in outcome.nodes
    assert rows.value == 6000
    assert spark._profiler_collector._perf_profile_results


def test_what_stays_with_spark(spark, table, check):
    same = f.pandas_udf(lambda v: v, "double")
    sessions = table.where("id < 50").groupBy(f.session_window(f.timestamp_seconds("id"), "1 hour"))
    assert "not deterministic" in check(lambda: table.select(same(f.rand(1)))).plan
    assert "session window" in check(lambda: sessions.agg(total(abs)("v")), fallback=True).plan
    spark.conf.set("spark.sql.execution.arrow.compression.codec", "zstd")
    assert "does not compress" in check(lambda: table.select(same("v"))).plan


@pytest.mark.parametrize("uses_arrow", [False, True])
def test_row_functions_leave_the_rest_native(spark, table, check, uses_arrow):
    class Halves:
        def eval(self, number):
            yield from ((number // 2,), (number - number // 2,))

    spark.udf.register("doubled", f.udf(lambda n: 2 * n, "long", useArrow=False))
    spark.udtf.register("halves", f.udtf(Halves, returnType="half long", useArrow=uses_arrow))
    outcome = check(
        """SELECT k, sum(doubled(half)) FROM (SELECT * FROM t WHERE id < 99), LATERAL halves(id)
        WHERE half > 3 GROUP BY k"""
    )
    assert {"BatchEvalPython", "SneHashAggregate"} <= set(outcome.nodes), outcome.message
    assert not outcome.spark_operators

"""What a native task does besides giving rows: metrics, cancellation and releasing its memory."""

import os
import time
from pathlib import Path

import pytest

import harness
from applications import wait_until
from executor import (
    MB,
    assert_all_is_released,
    cancel_when,
    little_memory,
    native_bytes,
    nodes_below,
    process_id,
    running_tasks,
    spill_files,
)
from sne.settings import configured
from sne_dev.session import sne_settings

ROWS = 200_000


@pytest.fixture(autouse=True)
def table(spark):
    spark.sql(
        f"CREATE TABLE t USING parquet AS SELECT id, id % 1000 AS k FROM range(0, {ROWS}, 1, 2)"
    )


@pytest.fixture
def native(spark):
    with configured(spark, sne_settings(fallback=False)):
        yield spark


def test_metrics(native):
    native.conf.set("spark.sql.adaptive.enabled", "false")
    context = native.sparkContext
    frame = native.sql("SELECT k, sum(id) FROM t GROUP BY k HAVING sum(id) % 400 = 0")
    context.addJobTag("metrics")
    try:
        assert len(frame.collect()) == 500
    finally:
        context.clearJobTags()

    # The topmost node of each name.
    plan = reversed(list(nodes_below(frame._jdf.queryExecution().executedPlan())))
    nodes = {node.nodeName().split()[0]: node for node in plan}

    def metric(name, key):
        return nodes[name].longMetric(key).value()

    assert metric("SneScan", "numOutputRows") == ROWS
    assert metric("SneHashAggregate", "numOutputRows") == 1000
    assert metric("SneFilter", "numOutputRows") == 500
    assert metric("SneHashAggregate", "time") > 0
    assert metric("SneHashAggregate", "peakMemory") > 1000 * 16

    scala_context = context._jsc.sc()
    scala_context.listenerBus().waitUntilEmpty()
    job = max(scala_context.statusTracker().getJobIdsForTag("metrics"))
    first_stage = min(context.statusTracker().getJobInfo(job).stageIds)
    stage = scala_context.statusStore().lastStageAttempt(first_stage)
    assert stage.inputRecords() == ROWS
    assert stage.inputBytes() == metric("SneScan", "bytesRead") > ROWS
    assert stage.peakExecutionMemory() > 0


# Each task has minutes of work, and no output until its end.
PAIRS = "SELECT a.id * b.id % 1000003 AS n FROM t a, t b"
ENDLESS = {
    "cross-join": "SELECT count(*) FROM t a, t b, t c WHERE (a.id + b.id * c.id) % 7 = a.k",
    "sort": f"SELECT sum(r) FROM (SELECT hash(n) AS r FROM ({PAIRS} SORT BY n LIMIT 2000000000))",
    "shuffle": f"SELECT sum(n) FROM (SELECT /*+ REPARTITION(3, n) */ n FROM ({PAIRS}))",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_cancelling_stops_a_task_inside_the_engine(native, name):
    def has_begun():
        if name == "cross-join":
            return time.monotonic() > started + 2 and running_tasks(native)
        return len(spill_files(native)) > 2

    started = time.monotonic()
    with little_memory(native, 16 * MB):
        # The promise is one second; this leaves room for a busy machine.
        assert cancel_when(native, ENDLESS[name], has_begun) < 10
    assert_all_is_released(native)


def open_files(spark):
    """Without jars, which the JVM opens as it first needs them, and pipes and sockets."""
    links = Path(f"/proc/{process_id(spark)}/fd").iterdir()
    paths = (os.path.realpath(link) for link in links)
    return sorted(path for path in paths if not path.startswith("/proc") and ".jar" not in path)


@pytest.mark.parametrize("count", [10, pytest.param(1000, marks=pytest.mark.full)])
def test_mixed_queries_leave_nothing_behind(native, count):
    wide = "SELECT id, k, lpad(string(id * 7919 % 200003), 100, '.') AS s FROM t"
    finishing = [
        f"SELECT count(*) FROM ({wide}) a JOIN ({wide}) b USING (s)",
        "SELECT /*+ BROADCAST(b) */ sum(a.k) FROM t a JOIN t b ON a.id = b.id + {number}",
        f"SELECT max(r) FROM (SELECT rank() OVER (ORDER BY s) AS r FROM ({wide}))",
        f"SELECT * FROM ({wide} SORT BY s) LIMIT 3",
    ]
    failing = f"SELECT sum(1 / (n - 1)) FROM (SELECT count(*) AS n FROM ({wide}) GROUP BY s)"
    native.sql(finishing[0]).collect()
    before = open_files(native)
    with little_memory(native, 16 * MB):
        for number in range(count):
            if number % 10 == 8:
                assert "DIVIDE_BY_ZERO" in harness.run_on_sne(native, failing).error
            elif number % 10 == 9:
                query = ENDLESS["sort" if number % 20 == 9 else "shuffle"]
                cancel_when(native, query, lambda: spill_files(native))
            else:
                query = finishing[number % len(finishing)].format(number=number)
                assert native.sql(query).collect()
    assert_all_is_released(native)
    assert set(open_files(native)) <= set(before)


def test_memory_returns_to_zero(spark, check):
    joined = "SELECT /*+ BROADCAST(b) */ a.id, b.k FROM t a JOIN t b ON a.id = b.id"
    assert check(f"SELECT count(*), sum(k) FROM ({joined})").rows
    assert native_bytes(spark) > 0
    assert check(f"SELECT sum(1 / (id - {ROWS - 1})) FROM ({joined})").error == "DIVIDE_BY_ZERO"
    with configured(spark, sne_settings(fallback=False)):
        # These tasks end while the engine has rows left.
        assert len(spark.sql(f"{joined} SORT BY k").rdd.take(3)) == 3
        assert next(spark.sql(joined).toLocalIterator())
    wait_until(lambda: native_bytes(spark) == 0)
    assert_all_is_released(spark)


def test_another_thread_may_outlive_the_task(native):
    """`pipe` feeds its command from its own thread, which is still at work when `head` ends."""
    frame = native.sql("SELECT a.id FROM t a, t b WHERE a.k + b.k >= 0")
    rows = frame._jdf.queryExecution().toRdd()
    assert len(rows.pipe("head -n 1").take(1)) == 1
    assert_all_is_released(native)


def test_rows_that_spark_never_reaches_do_not_fail(spark, check):
    source = "SELECT raise_error_from_ten(id) AS id FROM range(0, 100, 1, 1)"
    spark.sql(
        "CREATE TEMPORARY FUNCTION raise_error_from_ten(x LONG) RETURNS LONG "
        "RETURN IF(x < 10, x, raise_error('too far'))"
    )
    limited = check(f"SELECT id % 7 FROM ({source}) LIMIT 3", fallback=True)
    assert len(limited.rows) == 3
    assert check(f"SELECT sum(id) FROM ({source})", fallback=True).error == "USER_RAISED_EXCEPTION"

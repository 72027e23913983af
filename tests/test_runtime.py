"""What a native task does besides giving rows: metrics, cancellation and releasing its memory."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from py4j.protocol import Py4JJavaError

import harness
from sne.execution import elements, java
from sne.session import configured, sne_settings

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


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def memory_in_use(spark):
    return java(spark).org.apache.spark.sql.sne.native.NativeLibrary.memoryInUse()


def assert_memory_is_released(spark):
    wait_until(lambda: memory_in_use(spark) == 0)
    assert java(spark).org.apache.spark.SparkEnv.get().memoryManager().executionMemoryUsed() == 0


def nodes_below(plan):
    yield plan
    for child in elements(plan.children()):
        yield from nodes_below(child)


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


def test_cancelling_stops_a_task_inside_the_engine(native):
    context = native.sparkContext
    # Each task has many minutes of work, and no output until its end.
    endless = "SELECT count(*) FROM t a, t b, t c WHERE (a.id + b.id * c.id) % 7 = a.k"

    def run():
        harness.activate(native)
        context.addJobTag("endless")
        native.sql(endless).collect()

    def running_tasks():
        executors = context._jsc.sc().statusTracker().getExecutorInfos()
        return sum(executor.numRunningTasks() for executor in executors)

    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(run)
        time.sleep(2)
        wait_until(running_tasks)
        wait_until(lambda: context.cancelJobsWithTag("endless") or query.done())
    with pytest.raises(Py4JJavaError, match="cancelled"):
        query.result()
    # A task that ran on would hold its memory.
    assert_memory_is_released(native)


def test_memory_returns_to_zero(spark, check):
    joined = "SELECT /*+ BROADCAST(b) */ a.id, b.k FROM t a JOIN t b ON a.id = b.id"
    assert check(f"SELECT count(*), sum(k) FROM ({joined})").rows
    assert memory_in_use(spark) > 0
    assert check(f"SELECT sum(1 / (id - {ROWS - 1})) FROM ({joined})").error == "DIVIDE_BY_ZERO"
    with configured(spark, sne_settings(fallback=False)):
        # These tasks end while the engine has rows left.
        assert len(spark.sql(f"{joined} SORT BY k").rdd.take(3)) == 3
        assert next(spark.sql(joined).toLocalIterator())
    assert_memory_is_released(spark)


def test_another_thread_may_outlive_the_task(native):
    """`pipe` feeds its command from its own thread, which is still at work when `head` ends."""
    frame = native.sql("SELECT a.id FROM t a, t b WHERE a.k + b.k >= 0")
    rows = frame._jdf.queryExecution().toRdd()
    assert len(rows.pipe("head -n 1").take(1)) == 1
    assert_memory_is_released(native)


def test_rows_that_spark_never_reaches_do_not_fail(spark, check):
    source = "SELECT raise_error_from_ten(id) AS id FROM range(0, 100, 1, 1)"
    spark.sql(
        "CREATE TEMPORARY FUNCTION raise_error_from_ten(x LONG) RETURNS LONG "
        "RETURN IF(x < 10, x, raise_error('too far'))"
    )
    limited = check(f"SELECT id % 7 FROM ({source}) LIMIT 3", fallback=True)
    assert len(limited.rows) == 3
    assert check(f"SELECT sum(id) FROM ({source})", fallback=True).error == "USER_RAISED_EXCEPTION"

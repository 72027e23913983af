"""Looking into, and constraining, the local executor that the tests share."""

import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from py4j.protocol import Py4JJavaError

import harness
from applications import wait_until
from sne.jvm import elements, java

MB = 1 << 20


def nodes_below(plan):
    yield plan
    for child in elements(plan.children()):
        yield from nodes_below(child)


def spark_env(spark):
    return java(spark).org.apache.spark.SparkEnv.get()


def process_id(spark):
    return java(spark).java.lang.ProcessHandle.current().pid()


def native_bytes(spark):
    return java(spark).org.apache.spark.sql.sne.native.NativeLibrary.memoryInUse()


def spill_files(spark):
    folders = spark_env(spark).blockManager().diskBlockManager().localDirsString()
    return [path for folder in folders for path in Path(folder).rglob("temp_local_*")]


def process_bytes(spark, field):
    """A size from the JVM's /proc status, such as VmHWM."""
    status = Path(f"/proc/{process_id(spark)}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) << 10


def running_tasks(spark):
    count = spark.sparkContext._jsc.sc().taskScheduler().runningTasksByExecutors().get("driver")
    return count.get() if count.isDefined() else 0


def assert_all_is_released(spark):
    engine = java(spark).org.apache.spark.sql.sne.native.Engine
    wait_until(lambda: engine.releaseIdle(0) or native_bytes(spark) == 0)  # sooner than the timer
    assert spark_env(spark).memoryManager().executionMemoryUsed() == 0
    assert not spill_files(spark)


@contextmanager
def little_memory(spark, size):
    """Leave tasks `size` bytes of Spark's pool, by taking the rest as a cached block would."""
    apache = java(spark).org.apache.spark
    manager = spark_env(spark).memoryManager()
    on_heap = apache.memory.MemoryMode.ON_HEAP
    taken = manager.maxOnHeapStorageMemory() - manager.onHeapStorageMemoryUsed() - size
    assert manager.acquireStorageMemory(apache.storage.TestBlockId("taken"), taken, on_heap)
    try:
        yield
    finally:
        manager.releaseStorageMemory(taken, on_heap)


@contextmanager
def limited(spark, kind, size):
    """Lower one of the JVM's resource limits."""
    before = resource.prlimit(process_id(spark), kind)
    resource.prlimit(process_id(spark), kind, (size, before[1]))
    try:
        yield
    finally:
        resource.prlimit(process_id(spark), kind, before)


def cancel_when(spark, query, has_begun):
    """Run a query until its tasks have begun, and return the seconds that they take to stop."""
    context = spark.sparkContext

    def run():
        harness.activate(spark)
        context.addJobTag("endless")
        spark.sql(query).collect()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        try:
            wait_until(lambda: has_begun() or running.done())
        finally:
            cancelled = time.monotonic()
            wait_until(lambda: context.cancelJobsWithTag("endless") or running.done())
    with pytest.raises(Py4JJavaError, match="cancelled"):
        running.result()
    wait_until(lambda: not running_tasks(spark))
    return time.monotonic() - cancelled

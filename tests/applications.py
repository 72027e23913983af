"""Spark applications with settings of their own, each in a process that the test starts and ends.

A *job* is a module-level function that takes the application's session and fails by raising.
"""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import pyspark

import harness
from sne.jars import jar
from sne_dev.session import start_spark
from sne_dev.workspace import java_jar

SPARK_HOME = Path(pyspark.__file__).parent
QUICK_JIT = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"

_root_session = None


@contextmanager
def application(directory, settings, environment=None):
    """Gives `run(job, *arguments)`. Each job gets a new session, with SNE off."""
    defaults = {
        "spark.master": "local[2]",
        "spark.jars": str(jar()),
        "spark.driver.extraJavaOptions": QUICK_JIT,
        "spark.local.dir": str(directory / "local"),
        "spark.sql.shuffle.partitions": "5",
        "spark.sql.warehouse.dir": str(directory / "warehouse"),
    }
    with new_process() as call:
        call(_start, {**defaults, **settings}, environment or {})
        yield partial(call, _run)


@contextmanager
def new_process():
    """Gives `call(function, *arguments)`, which runs in a Python process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process = psutil.Process(pool.submit(os.getpid).result())
        try:
            yield lambda *call: pool.submit(_with_plain_errors, *call).result()
        finally:
            end(process)


def end(process):
    """Kill a process that the test started, and those that it started."""
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def wait_until(condition, what="a condition", seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)


def java_helpers():
    """A jar of the classes in tests/java."""
    return java_jar(*sorted(Path(__file__).with_name("java").glob("*.java")))


def stages_of(spark, action):
    """Run `action`; gives its result and Spark's record of each stage that it ran."""
    context = spark.sparkContext
    group = os.urandom(8).hex()
    context.setJobGroup(group, "")
    result = action()
    context.setJobGroup("", "")
    context._jsc.sc().listenerBus().waitUntilEmpty(120_000)
    tracker, store = context.statusTracker(), context._jsc.sc().statusStore()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup(group))
    return result, [store.lastStageAttempt(i) for job in jobs for i in job.stageIds]


def _with_plain_errors(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:  # one that refers to the JVM cannot leave this process
        raise AssertionError(str(error)) from error


def _start(settings, environment):
    global _root_session
    os.environ.update(environment)
    _root_session = start_spark(settings)


def _run(job, *arguments):
    spark = _root_session.newSession()
    harness.activate(spark)
    return job(spark, *arguments)

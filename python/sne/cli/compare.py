"""`sne compare`: checking a query's result on SNE, and timing it there and on Spark."""

import statistics
import time
from dataclasses import replace
from functools import partial

from pyspark.sql import SparkSession

from sne.cli.results import Result
from sne.jvm import SPARK_ERRORS, java, summary
from sne.settings import ENGINE, configured
from sne.sql.coverage import coverage
from sne.sql.statements import Statement
from sne.verify.verdict import verify


def compare_query(spark: SparkSession, statement: Statement, runs: int) -> Result:
    """The check comes first and is off the clock, so it warms both sides' code and files."""
    java(spark).java.lang.System.gc()  # only then does Spark delete earlier queries' shuffle files
    verdict = verify(spark, partial(statement.query, spark))
    result = Result(statement.name, verdict.finding, verdict.detail, rows=verdict.rows)
    if verdict.sne_failed:
        return result
    seconds: dict[str, list[float]] = {"false": [], "true": []}
    for run in range(runs):
        for engine in sorted(seconds, reverse=run % 2 == 1):  # each goes first in turn
            try:
                seconds[engine].append(_time(spark, statement, engine))
            except SPARK_ERRORS as error:
                if engine == "false":
                    raise
                detail = f"Only SNE fails: {summary(error)}"
                return replace(result, status="different", detail=detail)
    plain, native = (statistics.median(times) if times else None for times in seconds.values())
    found = coverage(spark, statement)
    return replace(result, spark_seconds=plain, sne_seconds=native, coverage=found)


def _time(spark: SparkSession, statement: Statement, engine: str) -> float:
    """From the text to the last row. Spark's `noop` sink takes every column and keeps nothing."""
    with configured(spark, {ENGINE: engine}):
        started = time.perf_counter()
        statement.query(spark).write.format("noop").mode("overwrite").save()
        return time.perf_counter() - started

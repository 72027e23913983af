"""Running a query with SNE off and on, and asserting that SNE ran it and gave Spark's answer."""

import re

from sne.jvm import java
from sne.settings import ENGINE, configured
from sne_dev import compare
from sne_dev.execution import execute
from sne_dev.session import sne_settings

READS_ROWS = re.compile(r"Scan (?!OneRowRelation)|Range")


def check(spark, query, *, ordered=False, approximate=False, fallback=False):
    """Assert that SNE gives Spark's rows, schema and error class; return SNE's `Outcome`.

    query        SQL text, or a function that builds a DataFrame
    ordered      compare the rows in order rather than as a multiset
    approximate  let floats differ by rounding, as their sums do
    fallback     let Spark run part of the query
    """
    with configured(spark, {ENGINE: "false"}):
        want = execute(spark, query)
    got = run_on_sne(spark, query, fallback=fallback)
    equal = compare.closely if approximate else compare.exactly
    if difference := compare.outcome_difference(want, got, ordered=ordered, equal=equal):
        raise AssertionError(f"{difference}\n{got.plan}")
    if not fallback and any(map(READS_ROWS.match, want.nodes)):
        assert_native(got)
    return got


def run_on_sne(spark, query, *, fallback=False):
    """Run a query on SNE alone. A failure is reported in the `Outcome`, not raised."""
    with configured(spark, sne_settings(fallback=fallback)):
        return execute(spark, query)


def assert_native(outcome):
    if left_to_spark := outcome.spark_operators:
        raise AssertionError(f"Spark ran {', '.join(left_to_spark)}\n{outcome.plan}")


def activate(spark):
    """Make this the session whose settings Spark's planner reads on this thread."""
    java(spark).SparkSession.setActiveSession(spark._jsparkSession)


def create_database(spark, name, tables):
    """Make tables of one file, each given as its number of rows and then its columns over `id`."""
    spark.sql(f"CREATE DATABASE {name}")
    for table, (rows, *columns) in tables.items():
        spark.range(0, rows, 1, 1).selectExpr(*columns).write.saveAsTable(f"{name}.{table}")
    return name

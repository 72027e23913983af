"""`sne doctor`: trying each thing that SNE needs, in the order in which it needs them."""

import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyspark
from pyspark.sql import SparkSession

from sne.cli.session import spark_session
from sne.errors import SneError
from sne.jars import installed_spark, jar, spark_home
from sne.jvm import SPARK_ERRORS, java, summary
from sne.settings import ENGINE, FALLBACK, configured

_ROWS, _GROUPS = 10_000, 7


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def examine(settings: Mapping[str, str]) -> Iterator[Check]:
    """Stops at the first check that fails."""
    name = "Spark"
    try:
        yield Check(name, True, _spark())
        name = "Jar"
        yield Check(name, True, str(jar()))
        name = "Driver"
        with spark_session(settings) as spark:
            version = java(spark).java.lang.System.getProperty("java.version")
            system = f"{platform.system()} {platform.machine()}"
            yield Check(name, True, f"The engine loads in Java {version} on {system}")
            name = "Executors"
            yield Check(name, True, _query(spark))
    except SneError as error:
        yield Check(name, False, str(error))
    except SPARK_ERRORS as error:
        yield Check(name, False, summary(error))


def _spark() -> str:
    release, scala = installed_spark()
    if release.split(".")[:2] != pyspark.__version__.split(".")[:2]:
        raise SneError(f"PySpark is {pyspark.__version__}, but SPARK_HOME holds Spark {release}.")
    return f"{release} with Scala {scala}, in {spark_home()}"


def _query(spark: SparkSession) -> str:
    with configured(spark, {ENGINE: "true", FALLBACK: "false"}):
        query = spark.sql(f"SELECT id % {_GROUPS}, sum(id) FROM range({_ROWS}) GROUP BY 1")
        sums = {row[0]: row[1] for row in query.collect()}
    if "SneHashAggregate" not in query._jdf.queryExecution().executedPlan().toString():
        raise SneError("A test query did not run on SNE.")
    if sums != {group: sum(range(group, _ROWS, _GROUPS)) for group in range(_GROUPS)}:
        raise SneError("A test query gave a wrong result.")
    return f"A test query runs natively on {spark.sparkContext.master}, with the right result"

"""Starting local Spark for tests and benchmarks, and switching SNE on."""

import logging
import os
import sys
from collections.abc import Mapping

import pyspark
from pyspark.sql import SparkSession

from sne.settings import ENGINE, FALLBACK, LOOPBACK, QUIET


def start_spark(settings: Mapping[str, str]) -> SparkSession:
    """Start a quiet local Spark that listens on loopback only."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    defaults = {
        **QUIET,
        **LOOPBACK,
        "spark.master": "local[*]",
        "spark.python.sql.dataFrameDebugging.enabled": "false",  # JVM calls for every Column
        "spark.sql.session.timeZone": "UTC",
    }
    if pyspark.__version__.startswith("3."):
        defaults["spark.sql.extensions"] = "org.apache.spark.sql.sne.SneLoader"
    # PySpark logs a query's error besides raising it.
    for logger in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    return SparkSession.builder.config(map={**defaults, **settings}).getOrCreate()


def sne_settings(*, fallback: bool) -> dict[str, str]:
    return {ENGINE: "true", FALLBACK: str(fallback).lower()}

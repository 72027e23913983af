"""Starting local Spark with SNE's jar, and switching SNE on."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from pyspark.sql import SparkSession

from sne.workspace import ROOT

ENGINE = "spark.sql.execution.clickhouse"
FALLBACK = "spark.sql.clickhouse.fallback"


def jar() -> Path:
    """The jar that SNE_JAR names, else the one `make jar` builds."""
    built = ROOT / "dist" / f"sne-spark4.1_2.13-{version('spark-native-engine')}.jar"
    path = Path(os.environ.get("SNE_JAR") or built).resolve()
    if not path.is_file():  # Spark would only log this, and run without SNE
        raise FileNotFoundError(f"{path} is missing: run `make jar`, or set SNE_JAR")
    return path


def start_spark(settings: Mapping[str, str]) -> SparkSession:
    """Start a quiet local Spark that listens on loopback only."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    logging_setup = Path(__file__).with_name("log4j2.properties").as_uri()
    defaults = {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={logging_setup}",
        "spark.python.sql.dataFrameDebugging.enabled": "false",  # JVM calls for every Column
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    # PySpark logs a query's error besides raising it.
    for logger in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    return SparkSession.builder.config(map={**defaults, **settings}).getOrCreate()


@contextmanager
def configured(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[None]:
    """Apply SQL settings for the length of a `with` block."""
    before = {key: spark.conf.get(key, None) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, old in before.items():
            if old is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, old)


def sne_settings(*, fallback: bool) -> dict[str, str]:
    return {ENGINE: "true", FALLBACK: str(fallback).lower()}

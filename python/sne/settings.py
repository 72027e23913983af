"""The names of SNE's settings, and Spark's settings for a session that a tool starts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pyspark.sql import SparkSession

ENGINE = "spark.sql.execution.clickhouse"
FALLBACK = "spark.sql.clickhouse.fallback"

_LOGGING_SETUP = Path(__file__).with_name("log4j2.properties").as_uri()
QUIET = {
    "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={_LOGGING_SETUP}",
    "spark.ui.showConsoleProgress": "false",
}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}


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

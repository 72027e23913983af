"""Starting Spark for the command: on the user's settings, quietly, and with SNE proven to load."""

import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from py4j.java_gateway import JavaClass
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sne.activation import enable
from sne.errors import SneError
from sne.jars import jar
from sne.jvm import JVM_ENDED, SPARK_ERRORS, java, summary
from sne.settings import ENGINE, LOOPBACK, QUIET
from sne.submit import conf_folder, launch_settings

CATALOG = "spark.sql.catalogImplementation"


@contextmanager
def spark_session(settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """A session with SNE loaded, but off. Raises `SneError` if there can be none."""
    jar()  # `enable` would only warn of a Spark that is not supported
    logging.disable()  # PySpark and Py4J log errors besides raising them
    with tempfile.TemporaryDirectory(prefix="sne-") as scratch:
        users = launch_settings(settings)
        defaults = {k: v for k, v in _defaults(users, scratch).items() if k not in users}
        spark = _start({**defaults, **settings})
        try:
            _require_sne(spark)
            spark.conf.set(ENGINE, "false")
            yield spark
        finally:
            with suppress(*JVM_ENDED):
                spark.stop()


def _defaults(users: Mapping[str, str], scratch: str) -> dict[str, str]:
    defaults = {**QUIET, "spark.app.name": "sne"}
    if users.get("spark.master", os.environ.get("MASTER", "local")).startswith("local"):
        defaults |= LOOPBACK
    if users.get(CATALOG, "hive" if _has_metastore(users) else "") == "hive":
        return {**defaults, CATALOG: "hive"}
    return {**defaults, "spark.sql.warehouse.dir": scratch}  # else Spark leaves a folder behind


def _has_metastore(users: Mapping[str, str]) -> bool:
    """With Hive on and no metastore to reach, Spark would make one in the working directory."""
    folders = [str(conf_folder()), os.environ.get("HADOOP_CONF_DIR")]
    return (
        any(Path(folder, "hive-site.xml").is_file() for folder in folders if folder)
        or any("hive.metastore." in key or "javax.jdo." in key for key in users)
        or Path("metastore_db").is_dir()
    )


def _start(settings: Mapping[str, str]) -> SparkSession:
    if "SPARK_REMOTE" in os.environ or "spark.remote" in settings:
        raise SneError("The command needs a driver of its own, not Spark Connect. Use --master.")
    builder = enable(SparkSession.builder.config(map=dict(settings)))
    # The JVM inherits this process's output, where Ivy's messages would spoil the JSON.
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        return builder.getOrCreate()
    except SPARK_ERRORS as error:
        raise SneError(f"Spark did not start: {summary(error)}") from error
    except PySparkException as error:
        raise SneError(f"Spark did not start. {_java_advice()}") from error
    finally:
        sys.stdout.flush()
        os.dup2(output, 1)
        os.close(output)


def _java_advice() -> str:
    home = os.environ.get("JAVA_HOME")
    program = shutil.which("java", path=home and Path(home, "bin"))
    if program is None:
        where = f"JAVA_HOME ({home})" if home else "PATH"
        return f"There is no Java in {where}. Install Java 17 or 21, or set JAVA_HOME."
    return f"It printed the cause above. It ran {program}, which has to be Java 17 or newer."


def _require_sne(spark: SparkSession) -> None:
    plugin = java(spark).org.apache.spark.sql.sne
    if not spark.conf.isModifiable(ENGINE):
        # Py4J takes a class that it cannot find for a package.
        has_jar = isinstance(plugin.SneLoader, JavaClass)
        obstacle = plugin.SneLoader.obstacle() if has_jar else f"Spark did not load {jar()}"
        raise SneError(f"SNE stays off: {obstacle or 'SNE_LOG_LEVEL=warn shows why'}.")
    failure = plugin.native.NativeLibrary.failure()
    if failure.isDefined():
        raise SneError(f"SNE cannot load its native library: {failure.get()}")

"""`sne.enable`: having a PySpark session start with SNE's jar, and with SNE on."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from sne.errors import SneError, UnsupportedSparkError
from sne.jars import jar
from sne.settings import ENGINE
from sne.submit import launch_settings, launching_with

_JARS = "spark.jars"
_EXTENSIONS = "spark.sql.extensions"
_LOADER = "org.apache.spark.sql.sne.SneLoader"
# PySpark 3 makes its session without looking for extensions in the jars.
_MUST_NAME_LOADER = pyspark.__version__.startswith("3.")
_OWN_CLASS = "org/apache/spark/sql/sne/SneConf.class"


def enable(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Have `builder` make a session that runs on SNE, and return it.

    On a Spark that SNE does not support, this warns and changes nothing. It raises `SneError` if
    Spark's JVM is already running without SNE's jar.
    """
    try:
        _missing_jar(builder)
    except UnsupportedSparkError as error:
        warnings.warn(f"{error} SNE stays off.", RuntimeWarning, stacklevel=2)
        return builder
    # The jar is added last of all, or a later `config("spark.jars", …)` would drop it unnoticed.
    builder.getOrCreate = partial(_start, builder, builder.getOrCreate)  # type: ignore[method-assign]
    return builder.config(ENGINE, "true")


def _start(builder: SparkSession.Builder, start: Callable[[], SparkSession]) -> SparkSession:
    missing = _missing_jar(builder)
    if _MUST_NAME_LOADER and not _is_remote(builder):
        _name_loader(builder, is_running=missing is None)
    if missing is None:
        return start()
    # PySpark gives executors the builder's list if it has one, even in place of the jars of
    # `--packages`. So the jar goes there only if there is such a list.
    if builder._options.get(_JARS) is not None:
        builder.config(_JARS, _including(missing, builder._options[_JARS]))
    listed = launch_settings(builder._options).get(_JARS) or ""
    with launching_with("--jars", _including(missing, listed)):
        return start()


def _missing_jar(builder: SparkSession.Builder) -> Path | None:
    """The jar that the JVM has to start with; None if that is not up to this process."""
    if _is_remote(builder):
        return None
    if SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        return jar()
    if _jvm_has_jar():
        return None
    extension = f" --conf {_EXTENSIONS}={_LOADER}" if _MUST_NAME_LOADER else ""
    raise SneError(
        "Spark's JVM is already running without SNE, and cannot load it now. Call sne.enable "
        "before the first SparkSession or SparkContext is made (in a notebook, restart the "
        f"kernel), or start spark-submit or pyspark with --jars {jar()}{extension}"
    )


def _is_remote(builder: SparkSession.Builder) -> bool:
    url = builder._options.get("spark.remote", os.environ.get("SPARK_REMOTE", ""))
    return str(url).startswith("sc:")


def _name_loader(builder: SparkSession.Builder, *, is_running: bool) -> None:
    context = SparkContext._active_spark_context
    if context:
        listed = context._conf.get(_EXTENSIONS)
    elif is_running:
        listed = builder._options.get(_EXTENSIONS, SparkConf().get(_EXTENSIONS))
    else:
        listed = builder._options.get(_EXTENSIONS, launch_settings({}).get(_EXTENSIONS))
    if _LOADER not in (listed or ""):
        assign = context._conf.set if context else builder.config
        assign(_EXTENSIONS, f"{listed},{_LOADER}" if listed else _LOADER)


def _jvm_has_jar() -> bool:
    SparkContext._ensure_initialized()  # under spark-submit, connects to the JVM
    jvm: Any = SparkContext._jvm
    if SparkSession._instantiatedSession is not None:
        # After ADD JAR the classes are there, but only a jar that has loaded registers settings.
        return SparkSession._instantiatedSession.conf.isModifiable(ENGINE)
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    return loader.getResource(_OWN_CLASS) is not None


def _including(path: Path, listed: str) -> str:
    jars = [name.strip() for name in listed.split(",") if name.strip()]
    if not any(Path(name).match("sne-spark*.jar") or name == str(path) for name in jars):
        jars.append(str(path))
    return ",".join(jars)

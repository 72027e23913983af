"""What `spark-submit` will be told when PySpark starts its JVM, before there is a JVM to ask."""

import argparse
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import javaproperties

from sne.jars import spark_home

_ARGUMENTS = "PYSPARK_SUBMIT_ARGS"
_PROGRAM = "pyspark-shell"  # spark-submit's own options end here


def conf_folder() -> Path:
    return Path(os.environ.get("SPARK_CONF_DIR") or spark_home() / "conf")


def launch_settings(builder_options: Mapping[str, str]) -> dict[str, str]:
    """The settings of all sources, merged as `spark-submit` merges them."""
    parser = argparse.ArgumentParser(_ARGUMENTS, add_help=False, allow_abbrev=False)
    parser.add_argument("--conf", "-c", action="append", default=[])
    parser.add_argument("--jars", dest="spark.jars")
    parser.add_argument("--master", dest="spark.master")
    parser.add_argument("--properties-file", type=Path)
    parser.add_argument("--load-spark-defaults", action="store_true")
    given, _ = parser.parse_known_args(_arguments())

    files = [given.properties_file] if given.properties_file else []
    if not files or given.load_spark_defaults:
        files.insert(0, conf_folder() / "spark-defaults.conf")
    settings: dict[str, str] = {}
    for path in filter(Path.is_file, files):
        stored = javaproperties.loads(path.read_text("utf-8", "replace"))
        settings |= {key: value.strip() for key, value in stored.items()}
    settings |= builder_options
    settings |= dict(pair.partition("=")[::2] for pair in given.conf)
    return settings | {k: v for k, v in vars(given).items() if k.startswith("spark.") and v}


@contextmanager
def launching_with(*options: str) -> Iterator[None]:
    """Give `spark-submit` further options, which win, if the JVM starts in this block."""
    before, arguments = os.environ.get(_ARGUMENTS), _arguments()
    end = arguments.index(_PROGRAM) if _PROGRAM in arguments else len(arguments)
    os.environ[_ARGUMENTS] = shlex.join([*arguments[:end], *options, *arguments[end:]])
    try:
        yield
    finally:
        if before is None:
            del os.environ[_ARGUMENTS]
        else:
            os.environ[_ARGUMENTS] = before


def _arguments() -> list[str]:
    return shlex.split(os.environ.get(_ARGUMENTS, _PROGRAM))

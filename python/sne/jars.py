"""Choosing the jar for the Spark that PySpark starts."""

import os
import zipfile
from importlib.metadata import version
from pathlib import Path

import javaproperties
from pyspark.find_spark_home import _find_spark_home

from sne.errors import SneError, UnsupportedSparkError

_PACKAGE = Path(__file__).resolve().parent
# What `make` builds into dist/. A wheel has it inside the package.
DIST = _PACKAGE / "dist" if (_PACKAGE / "dist").is_dir() else _PACKAGE.parents[1] / "dist"


def jar() -> Path:
    """The path of the jar for the installed Spark, or of the one that SNE_JAR names."""
    if named := os.environ.get("SNE_JAR"):
        if not Path(named).is_file():  # Spark would only log this, and run without SNE
            raise SneError(f"SNE_JAR names {named}, which is not a file.")
        return Path(named).resolve()
    built = sorted(DIST.glob(f"sne-spark*-{sne_version()}.jar"))
    if not built:
        raise SneError(f"{DIST} holds no jar: run `make jar`, or set SNE_JAR.")
    release, scala = installed_spark()
    releases = {path: _releases(path) for path in built}
    for path in built:
        if release in releases[path] and _scala(path) == scala:
            return path
    supported = "; ".join(f"{', '.join(releases[p])} with Scala {_scala(p)}" for p in built)
    raise UnsupportedSparkError(
        f"SNE does not support Spark {release} with Scala {scala}. It supports Spark {supported}."
    )


def sne_version() -> str:
    return version("spark-native-engine")


def spark_home() -> Path:
    return Path(_find_spark_home())  # type: ignore[no-untyped-call]


def installed_spark() -> tuple[str, str]:
    """Spark's version and Scala's. SPARK_HOME can hold another Spark than PySpark's own."""
    folder = spark_home() / "jars"
    for core in folder.glob("spark-core_*-*.jar"):
        scala, _, release = core.stem.removeprefix("spark-core_").partition("-")
        return release, scala
    raise SneError(f"{folder} does not hold Spark's jars. Check SPARK_HOME.")


def _target(path: Path) -> str:
    """What a jar is built for, such as `spark4.1_2.13`."""
    return path.name.split("-")[1]


def _scala(path: Path) -> str:
    return _target(path).partition("_")[2]


def _releases(path: Path) -> list[str]:
    """The releases of Spark that a jar agrees to run on."""
    listing = zipfile.Path(path, "org/apache/spark/sql/sne/releases.properties")
    return javaproperties.loads(listing.read_text("utf-8"))[_target(path)].split(",")

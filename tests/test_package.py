"""The Python package: its wheel, its choice of jar, and `sne.enable`."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pyspark import SparkContext
from pyspark.sql import SparkSession

import sne
from applications import QUICK_JIT, new_process
from sne import activation, jars
from sne.settings import ENGINE, LOOPBACK, QUIET
from sne_dev.workspace import ROOT

RESOURCES = "org/apache/spark/sql/sne"


def make_jar(folder, target, libraries=()):
    folder.mkdir(exist_ok=True)
    path = folder / f"sne-{target}-{jars.sne_version()}.jar"
    with zipfile.ZipFile(path, "w") as archive:
        listing = "spark3.5_2.12=3.5.9\nspark4.1_2.13=4.1.2,4.1.3\n"
        archive.writestr(f"{RESOURCES}/releases.properties", listing)
        for platform, symbols in libraries:
            archive.writestr(f"{RESOURCES}/native/{platform}/libsne_jni.so", symbols)
    return path


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Pretends to a Spark whose JVM has not started, and to jars for two versions."""
    for name in ("SNE_JAR", "SPARK_CONF_DIR", "PYSPARK_SUBMIT_ARGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    monkeypatch.setattr(SparkContext, "_gateway", None)
    monkeypatch.setattr(jars, "DIST", tmp_path / "dist")
    for target in ("spark3.5_2.12", "spark4.1_2.13"):
        make_jar(jars.DIST, target)
    for folder in ("jars", "conf"):
        (tmp_path / folder).mkdir()
    return lambda spark: (tmp_path / "jars" / f"spark-core_{spark}.jar").touch()


@pytest.mark.parametrize(
    ("spark", "name"), [("2.12-3.5.9", "3.5_2.12"), ("2.13-4.1.3", "4.1_2.13")]
)
def test_the_jar_is_for_the_installed_spark(install, spark, name):
    install(spark)
    assert sne.jar().name.startswith(f"sne-spark{name}-")


@pytest.mark.parametrize("spark", ["2.12-3.4.1", "2.13-3.5.9", "2.13-4.1.0"])
def test_it_stays_off_on_another_spark(install, spark):
    install(spark)
    with pytest.warns(RuntimeWarning, match=r"does not support Spark .* 4\.1\.2, 4\.1\.3 .* off"):
        assert sne.enable(SparkSession.builder)._options == {}


@pytest.mark.parametrize(
    ("defaults", "on_builder", "arguments", "kept"),
    [
        ("", None, "", []),
        ("spark.jars  a.jar,\\\n  b.jar ", None, "", ["a.jar", "b.jar"]),
        ("spark.jars=a.jar", "b.jar", "", ["b.jar"]),
        ("spark.jars=a.jar", None, "--conf spark.jars=b.jar --name x", ["b.jar"]),
        ("", "a.jar", "--jars='b c.jar'", ["b c.jar"]),
        ("spark.jars=a.jar", None, "--properties-file {home}/other.conf", ["other.jar"]),
    ],
)
def test_other_jars_stay(install, tmp_path, monkeypatch, defaults, on_builder, arguments, kept):
    install("2.13-4.1.2")
    (tmp_path / "conf" / "spark-defaults.conf").write_text(defaults)
    (tmp_path / "other.conf").write_text("spark.jars: other.jar")
    before = f"{arguments.format(home=tmp_path)} pyspark-shell"
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", before)
    builder = SparkSession.builder
    builder.getOrCreate = lambda: shlex.split(os.environ["PYSPARK_SUBMIT_ARGS"])
    sne.enable(builder)
    if on_builder:
        builder.config("spark.jars", on_builder)
    jar = str(sne.jar())
    assert builder.getOrCreate()[-3:] == ["--jars", ",".join([*kept, jar]), "pyspark-shell"]
    assert builder._options.get("spark.jars") == (on_builder and f"{on_builder},{jar}")
    assert os.environ["PYSPARK_SUBMIT_ARGS"] == before


def test_pyspark_3_is_told_of_the_extension(install, tmp_path, monkeypatch):
    install("2.12-3.5.9")
    monkeypatch.setattr(activation, "_MUST_NAME_LOADER", True)
    monkeypatch.setattr(SparkContext, "_active_spark_context", None)
    (tmp_path / "conf" / "spark-defaults.conf").write_text("spark.sql.extensions other.Extension")
    builder = SparkSession.builder
    builder.getOrCreate = lambda: builder._options["spark.sql.extensions"]
    listed = sne.enable(sne.enable(builder)).getOrCreate()
    assert listed == "other.Extension,org.apache.spark.sql.sne.SneLoader"


def quiet_builder():
    settings = {**QUIET, **LOOPBACK, "spark.driver.extraJavaOptions": QUICK_JIT}
    return SparkSession.builder.master("local[1]").config(map=settings)


def start_with_sne(other_jar):
    os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join(["--jars", str(other_jar), "pyspark-shell"])
    spark = sne.enable(quiet_builder()).getOrCreate()
    assert sne.enable(SparkSession.builder).getOrCreate() is spark
    assert spark.conf.isModifiable(ENGINE)
    assert spark.conf.get(ENGINE) == "true"
    return [Path(name).name for name in spark.conf.get("spark.jars").split(",")]


def test_enable_starts_spark_with_the_jar(tmp_path):
    zipfile.ZipFile(tmp_path / "other.jar", "w").close()
    with new_process() as call:
        assert call(start_with_sne, tmp_path / "other.jar") == ["other.jar", sne.jar().name]


def enable_too_late():
    SparkContext._ensure_initialized()
    with pytest.raises(sne.SneError, match="already running without SNE"):
        sne.enable(SparkSession.builder)
    quiet_builder().getOrCreate()
    with pytest.raises(sne.SneError, match="already running without SNE"):
        sne.enable(SparkSession.builder)


def test_enable_refuses_a_running_jvm():
    with new_process() as call:
        call(enable_too_late)


def test_the_wheel_holds_the_jars_and_is_tagged_for_them(tmp_path):
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE", "scripts", "python"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    libraries = [
        ("Linux-amd64", "GLIBC_2.2.5 GLIBC_2.28 GLIBC_2.7"),
        ("Linux-aarch64", "GLIBC_2.17"),
    ]
    dist = tmp_path / "dist"
    built = [make_jar(dist, target, libraries) for target in ("spark3.5_2.12", "spark4.1_2.13")]
    (dist / "tpcds").mkdir()
    (dist / "tpcds" / "q3.sql").touch()
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "SNE_PREBUILT": "1"}, check=True)
    [wheel] = dist.glob("*-py3-none-manylinux_2_17_aarch64.manylinux_2_28_x86_64.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {f"sne/dist/{jar.name}" for jar in built} <= names
    assert {"sne/dist/tpcds/q3.sql", "sne/cli/report.html", "sne/log4j2.properties"} <= names
    assert not any(name.endswith("/workspace.py") for name in names)

"""The `sne` command, run as a user runs it."""

import json
import os
import subprocess
import sys

import pytest

import sne
from applications import QUICK_JIT, application
from sne.settings import ENGINE


@pytest.fixture
def run(tmp_path):
    def command(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "sne", *arguments],
            cwd=tmp_path,
            env={**os.environ, "JDK_JAVA_OPTIONS": QUICK_JIT, **environment},
            capture_output=True,
            text=True,
            check=False,
        )

    return command


def test_jar(run):
    assert run("jar").stdout == f"{sne.jar()}\n"


def test_doctor(run, tmp_path):
    done = run("doctor", "--json")
    assert done.returncode == 0, done.stdout
    assert [check["ok"] for check in json.loads(done.stdout)["checks"]] == [True] * 4
    assert list(tmp_path.iterdir()) == []


def test_doctor_without_java(run, tmp_path):
    done = run("doctor", JAVA_HOME=str(tmp_path))
    assert done.returncode == 3
    assert "There is no Java in JAVA_HOME" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.sql"], "Cannot read missing.sql"),
        (["q.sql", "--conf", "key"], "KEY=VALUE"),
        (["q.sql", "--report", "q.sql"], "would overwrite"),
        (["q.sql", "--report", "missing/report.html"], "Cannot write"),
    ],
)
def test_bad_input(run, tmp_path, arguments, message):
    (tmp_path / "q.sql").write_text("SELECT 1")
    done = run("compare", "--json", *arguments)
    assert done.returncode == 2
    assert message in json.loads(done.stdout)["error"]


def test_compare(run, tmp_path):
    (tmp_path / "q.sql").write_text(
        f"SET password=secret; SELECT id FROM range(${{size}});\nSELECT '${{{ENGINE}}}'"
    )
    options = ["--master", "local[1]", "--conf", "size=5", "--runs", "1", "--report", "r.html"]
    done = run("compare", "q.sql", "--json", *options)
    assert done.returncode == 1, done.stderr
    found = json.loads(done.stdout)
    assert found["master"] == "local[1]"
    assert [(s["name"], s["status"], s["rows"]) for s in found["statements"]] == [
        ("q.sql:1", "same", 5),
        ("q.sql:2", "different", 1),
    ]
    page = (tmp_path / "r.html").read_text()
    assert "Only SNE gives (true). Only Spark gives (false)." in page
    assert "secret" not in page + done.stdout + done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"q.sql", "r.html"}


def create_table(spark):
    spark.sql("CREATE TABLE sales STORED AS PARQUET AS SELECT id FROM range(10)")


@pytest.mark.full
def test_tables_of_a_hive_metastore(run, tmp_path):
    settings = {
        "spark.sql.catalogImplementation": "hive",
        "spark.driver.extraJavaOptions": f"{QUICK_JIT} -Dderby.system.home={tmp_path}",
    }
    with application(tmp_path, settings) as job:
        job(create_table)
    (tmp_path / "q.sql").write_text("SELECT sum(id) FROM sales")
    done = run("explain", "q.sql")
    assert done.returncode == 0, done.stdout
    assert done.stdout.startswith("q.sql:1: native")


@pytest.mark.full
def test_demo(run, tmp_path):
    done = run("demo", "--scale", "0.1", "--json", XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert done.returncode == 0, done.stdout + done.stderr
    statements = json.loads(done.stdout)["statements"]
    assert [s["coverage"]["spark_operators"] for s in statements] == [0] * 6
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]

"""What depends on how the JVM was started, so that each test needs one of its own."""

import os
import shlex
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

import harness
from applications import QUICK_JIT, application, java_helpers, stages_of
from exchange_jobs import check_exchanges, check_row_checksums
from executor import MB
from sne.jars import jar
from sne.jvm import java
from sne_dev.execution import execute
from sne_dev.session import sne_settings

SUM = "SELECT id % 2, sum(id) FROM range(10) GROUP BY 1"
SECRET = "a secret that a block would hold as it is"
LITTLE_MEMORY = {"spark.memory.fraction": "0.09", "spark.sql.shuffle.partitions": "2"}

# Each stage holds far more than its share of memory. The last shares its tasks with Spark's sort.
SPILLING_QUERIES = (
    "SELECT count(*), max(n) FROM (SELECT s, count(*) AS n FROM big GROUP BY s)",
    "SELECT count(*), max(b.s) FROM big a JOIN big b ON a.s = b.s",
    "SELECT max(r + id) FROM (SELECT id, rank() OVER (PARTITION BY id % 2 ORDER BY s) r FROM big)",
    "SELECT max(size(l)) FROM (SELECT collect_list(n) AS l FROM "
    "(SELECT s, count(*) AS n FROM big GROUP BY s) GROUP BY s, n)",
)


def sum_with_and_without_fallback(spark):
    spark.sparkContext.setLogLevel("WARN")
    return [harness.run_on_sne(spark, SUM, fallback=f) for f in (True, True, False)]


def test_library_that_cannot_load(tmp_path, capfd):
    broken_jar = tmp_path / "broken.jar"
    with zipfile.ZipFile(jar()) as whole, zipfile.ZipFile(broken_jar, "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, b"not a library" if name.endswith(".so") else whole.read(name))

    with application(tmp_path, {"spark.jars": str(broken_jar)}) as run:
        *carried_on, refused = run(sum_with_and_without_fallback)

    for outcome in carried_on:
        assert sorted(outcome.rows) == [(0, 20), (1, 25)]
        assert not any(node.startswith("Sne") for node in outcome.nodes)
    for part in ("cannot load its native library", "libsne_jni.so", "noexec"):
        assert part in refused.message
    assert "".join(capfd.readouterr()).count("cannot load its native library") == 1


def find_the_library(spark):
    assert "SneHashAggregate" in harness.check(spark, SUM).nodes
    jvm = psutil.Process(java(spark).ProcessHandle.current().pid())
    code = [m.path for m in jvm.memory_maps(grouped=False) if "x" in m.perms]
    (library,) = (Path(path) for path in code if "libsne_jni" in path)
    return library


@pytest.mark.full
def test_a_noexec_temporary_folder(tmp_path):
    noexec = tmp_path / "noexec"
    noexec.mkdir()
    # The mount is seen by this one JVM, and ends with it.
    mount = f'mount -t tmpfs -o noexec tmpfs {shlex.quote(str(noexec))} && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("this user cannot have a mount namespace")
    launcher = tmp_path / "bin" / "java"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*mounted, shutil.which("java")])} "$@"\n')
    launcher.chmod(0o700)

    settings = {"spark.driver.extraJavaOptions": f"{QUICK_JIT} -Djava.io.tmpdir={noexec}"}
    with application(tmp_path, settings, {"JAVA_HOME": str(tmp_path)}) as run:
        library = run(find_the_library)
        assert library.parents[1] == tmp_path / "local"
        assert not library.parent.exists()


def damage_map_outputs(spark, directory):
    for key, value in sne_settings(fallback=False).items():
        spark.conf.set(key, value)
    # With one partition, no other task would find that the file is short.
    frame = spark.range(0, 6000, 1, 4).selectExpr("id", "string(id) AS s").repartition(1)
    want = sorted(frame.collect())
    assert "SneShuffleExchange" in frame._jdf.queryExecution().executedPlan().toString()
    for damage in (lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: b""):
        written = set(directory.rglob("*.data"))
        victim = max(written, key=lambda path: int(path.name.split("_")[2]))
        victim.write_bytes(damage(victim.read_bytes()))
        assert sorted(frame.collect()) == want
        assert set(directory.rglob("*.data")) - written


def test_a_damaged_or_empty_map_output_is_computed_again(tmp_path):
    # After a failed fetch, local Spark loses large task results for as long as it runs.
    with application(tmp_path, {}) as run:
        run(damage_map_outputs, tmp_path)


def spill_in_each_operator(spark, directory):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.sql(
        "CREATE TABLE big USING parquet AS "
        "SELECT id, repeat(string(id * 7919 % 1000003), 20) AS s FROM range(0, 600000, 1, 2)"
    )
    for query in SPILLING_QUERIES:
        want = execute(spark, query)
        got, stages = stages_of(spark, partial(harness.run_on_sne, spark, query, fallback=True))
        assert got.rows == want.rows != [], got.message or want.message
        assert "SneScan" in got.plan
        assert sum(stage.diskBytesSpilled() for stage in stages) > 0, query
    assert not list(directory.rglob("temp_local_*"))
    assert java(spark).org.apache.spark.SparkEnv.get().memoryManager().executionMemoryUsed() == 0


def files_with_the_secret(spark, directory):
    """For shuffle files and for spill files, whether any holds the secret."""
    # Spill files are gone when their task ends, unless something else links to them.
    kept = directory / "kept"
    kept.mkdir()
    query = f"""
        SELECT max(r) FROM (
          SELECT rank() OVER (ORDER BY concat('{SECRET}', id)) AS r FROM range(0, 1500000, 1, 2))"""
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(harness.run_on_sne, spark, query)
        while not running.done():
            for path in directory.glob("local/*/*/temp_local_*"):
                with suppress(FileExistsError, FileNotFoundError):
                    os.link(path, kept / path.name)
            with suppress(TimeoutError):
                running.result(timeout=0.02)
    assert running.result().rows == [(1500000,)], running.result().message
    kinds = [list(directory.rglob("shuffle_*.data")), list(kept.iterdir())]
    assert all(kinds), kinds
    return [any(SECRET.encode() in path.read_bytes() for path in files) for files in kinds]


def test_tasks_spill_in_32_mb_and_encrypt_what_they_write(tmp_path):
    with application(tmp_path, {**LITTLE_MEMORY, "spark.io.encryption.enabled": "true"}) as run:
        assert run(files_with_the_secret, tmp_path) == [False, False]
        run(spill_in_each_operator, tmp_path / "local")


@pytest.mark.full
def test_tasks_spill_in_32_mb_off_the_heap(tmp_path):
    settings = {
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": str(64 * MB),
        "spark.sql.shuffle.partitions": "2",
    }
    with application(tmp_path, settings) as run:
        assert run(files_with_the_secret, tmp_path) == [True, True]
        run(spill_in_each_operator, tmp_path / "local")


def count_a_shuffle(spark, helper):
    """Gives the map outputs that `helper` took, and the records that tasks wrote and read."""
    counter = getattr(java(spark), helper)
    before = counter.outputs
    query = "SELECT /*+ REPARTITION(3, id) */ id FROM range(0, 5000, 1, 4)"
    outcome, stages = stages_of(spark, partial(harness.run_on_sne, spark, query))
    assert "SneShuffleExchange" in outcome.nodes, outcome.message
    written = sum(stage.shuffleWriteRecords() for stage in stages)
    return counter.outputs - before, written, sum(stage.shuffleReadRecords() for stage in stages)


def shuffle_more_than_fits(spark):
    """Above 200 partitions Spark's writer sorts in pool memory, which the engine must leave it."""
    text = "concat(md5(string(id)), md5(string(-id)))"
    query = f"SELECT /*+ REPARTITION(201, id) */ {text} AS s FROM range(0, 1500000, 1, 2)"
    outcome = harness.run_on_sne(spark, f"SELECT sum(length(s)) FROM ({query})", fallback=True)
    assert outcome.rows == [(64 * 1500000,)], outcome.message
    assert "SneShuffleExchange" in outcome.nodes


@pytest.mark.parametrize(
    ("setting", "helper"),
    [
        ("spark.shuffle.manager", "OtherShuffleManager"),
        pytest.param(
            "spark.shuffle.sort.io.plugin.class", "OtherShuffleStorage", marks=pytest.mark.full
        ),
    ],
)
def test_shuffles_through_a_third_party(tmp_path, request, setting, helper):
    settings = {
        **LITTLE_MEMORY,
        "spark.driver.extraClassPath": str(java_helpers()),
        setting: helper,
    }
    with application(tmp_path, settings) as run:
        assert run(count_a_shuffle, helper) == (4, 5000, 5000)
        run(check_row_checksums)
        if request.config.getoption("--full"):
            run(check_exchanges, tmp_path / "orders")
            run(shuffle_more_than_fits)

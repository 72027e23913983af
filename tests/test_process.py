"""What depends on how the JVM was started, so that each test needs one of its own."""

import multiprocessing
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import harness
from sne.execution import execute, java
from sne.session import jar, sne_settings, start_spark

MB = 1 << 20
SUM = "SELECT id % 2, sum(id) FROM range(10) GROUP BY 1"

# Each stage holds far more than its share of memory. The last shares its tasks with Spark's sort.
SPILLING_QUERIES = (
    "SELECT count(*), max(n) FROM (SELECT s, count(*) AS n FROM big GROUP BY s)",
    "SELECT count(*), max(b.s) FROM big a JOIN big b ON a.s = b.s",
    "SELECT max(r + id) FROM (SELECT id, rank() OVER (PARTITION BY id % 2 ORDER BY s) r FROM big)",
    "SELECT max(size(l)) FROM (SELECT collect_list(n) AS l FROM "
    "(SELECT s, count(*) AS n FROM big GROUP BY s) GROUP BY s, n)",
)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_without_library(broken_jar):
    spark = start_spark({"spark.master": "local[1]", "spark.jars": str(broken_jar)})
    spark.sparkContext.setLogLevel("WARN")
    outcomes = [harness.run_on_sne(spark, SUM, fallback=f) for f in (True, True, False)]
    spark.stop()
    return outcomes


def test_library_that_cannot_load(tmp_path, capfd):
    broken_jar = tmp_path / "broken.jar"
    with zipfile.ZipFile(jar()) as whole, zipfile.ZipFile(broken_jar, "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, b"not a library" if name.endswith(".so") else whole.read(name))

    *carried_on, refused = in_new_process(run_without_library, broken_jar)

    for outcome in carried_on:
        assert sorted(outcome.rows) == [(0, 20), (1, 25)]
        assert not any(node.startswith("Sne") for node in outcome.nodes)
    assert "cannot load its native library" in refused.message
    assert "libsne_jni.so" in refused.message
    assert "".join(capfd.readouterr()).count("cannot load its native library") == 1


def run_with_a_damaged_map_output(directory):
    spark = start_spark(
        {
            "spark.master": "local[2]",
            "spark.jars": str(jar()),
            "spark.local.dir": str(directory),
            **sne_settings(fallback=False),
        }
    )
    frame = spark.range(0, 6000, 1, 4).selectExpr("id", "string(id) AS s").repartition(3, "id")
    want = sorted(frame.collect())
    assert "SneShuffleExchange" in frame._jdf.queryExecution().executedPlan().toString()
    written = set(directory.rglob("*.data"))
    victim = min(written)
    damaged = bytearray(victim.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    victim.write_bytes(damaged)
    assert sorted(frame.collect()) == want
    assert set(directory.rglob("*.data")) - written
    spark.stop()


def test_a_damaged_map_output_is_computed_again(tmp_path):
    # After a failed fetch, local Spark loses large task results for as long as it runs.
    in_new_process(run_with_a_damaged_map_output, tmp_path)


def run_in_little_memory(directory, settings):
    spark = start_spark(
        {
            "spark.master": "local[2]",
            "spark.jars": str(jar()),
            "spark.local.dir": str(directory / "local"),
            "spark.sql.warehouse.dir": str(directory / "warehouse"),
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.autoBroadcastJoinThreshold": "-1",
            **settings,
        }
    )
    spark.sql(
        "CREATE TABLE big USING parquet AS "
        "SELECT id, repeat(string(id * 7919 % 1000003), 20) AS s FROM range(0, 600000, 1, 2)"
    )
    context = spark.sparkContext._jsc.sc()
    for query in SPILLING_QUERIES:
        want = execute(spark, query)
        spark.sparkContext.setJobGroup(query, "")
        got = harness.run_on_sne(spark, query, fallback=True)
        assert got.rows == want.rows != [], got.message or want.message
        assert "SneScan" in got.plan
        spark.sparkContext.setJobGroup("", "")
        context.listenerBus().waitUntilEmpty()
        tracker = spark.sparkContext.statusTracker()
        jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup(query))
        stages = [context.statusStore().lastStageAttempt(i) for job in jobs for i in job.stageIds]
        assert sum(stage.diskBytesSpilled() for stage in stages) > 0, query
    assert not list(Path(directory).rglob("temp_local_*"))
    assert java(spark).org.apache.spark.SparkEnv.get().memoryManager().executionMemoryUsed() == 0
    spark.stop()


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param(
            {"spark.memory.fraction": "0.09", "spark.io.encryption.enabled": "true"},
            id="on-heap-encrypted",
        ),
        pytest.param(
            {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": str(64 * MB)},
            id="off-heap",
            marks=pytest.mark.full,
        ),
    ],
)
def test_tasks_spill_in_32_mb(tmp_path, settings):
    in_new_process(run_in_little_memory, tmp_path, settings)

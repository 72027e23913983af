"""Where written files go, what a failed write leaves, and which writes stay Spark's."""

import threading
import time
from hashlib import sha512
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from applications import application, java_helpers
from sne.settings import configured
from sne_dev.session import sne_settings
from write_support import run, write_both

ROWS = """SELECT id, int(id % 3) AS k, md5(string(id)) AS s,
    element_at(array('a', '', NULL, 'x/y=z %:*', 'É'), int(id % 5) + 1) AS p,
    timestamp_seconds(id % 2 * 86399) AS time, CAST(id % 2 AS DECIMAL(30, 2)) AS big
    FROM range(0, 600, 1, 2)"""


@pytest.fixture(autouse=True)
def _source(spark):
    spark.sql(f"CREATE TABLE t USING parquet AS {ROWS}")


def statements(spark, *texts):
    """A write that runs SQL, in which `{path}` is its folder and `{out}` a table of its own."""

    def write(path):
        for text in texts:
            spark.sql(text.format(path=path, out=f"out_{Path(path).name}"))

    return write


def assert_same_tables(spark, *queries):
    for query in ("SELECT * FROM {}", *queries):
        want, got = (spark.sql(query.format(f"out_{name}")).collect() for name in ("spark", "sne"))
        assert sorted(map(repr, got)) == sorted(map(repr, want))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ([], {"maxRecordsPerFile": 100}),
        (["p"], {"maxRecordsPerFile": 50}),
        (["time", "big"], {"timeZone": "Asia/Kolkata"}),
    ],
)
def test_partitions_and_file_limits(spark, tmp_path, columns, options):
    def write(path):
        spark.table("t").write.options(**options).partitionBy(*columns).parquet(path)

    _, got = write_both(spark, tmp_path, write)
    assert len(got.files) > 2
    assert ("number of output rows", "600") in got.counts


@pytest.mark.parametrize("writers", ["0", "4"])
def test_more_partitions_than_drafts(spark, tmp_path, writers):
    """With 100 columns, 40 partitions have drafts. Their row groups wait in spill files."""
    spark.conf.set("spark.sql.maxConcurrentOutputFileWriters", writers)
    rows = spark.sql(
        """SELECT id, if(id % 3 = 0, NULL, string(id * id % 101)) AS p,
        struct({}) AS wide FROM range(0, 5000, 1, 1)""".format(
            ", ".join(f"id % {i + 2} AS c{i}" for i in range(99))
        )
    )
    options = {"maxRecordsPerFile": 700, "parquet.block.row.count.limit": 50}
    _, got = write_both(spark, tmp_path, rows.write.options(**options).partitionBy("p").parquet)
    assert len(got.files) == 51 + 3
    assert "Sort" not in got.plans


def test_zeros_name_their_own_partitions(spark, tmp_path):
    rows = spark.sql("SELECT id, (id - 5) * 0D AS zero FROM range(0, 9, 1, 1)")
    _, got = write_both(spark, tmp_path, lambda path: rows.write.partitionBy("zero").parquet(path))
    assert [file.parent.name for file in got.files] == ["zero=-0.0", "zero=0.0"]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_buckets(spark, check, tmp_path, is_sorted):
    def write(path):
        writer = spark.table("t").write.partitionBy("k").bucketBy(3, "p", "big")
        writer = writer.sortBy("s") if is_sorted else writer
        writer.saveAsTable(f"out_{Path(path).name}", path=path)

    _, got = write_both(spark, tmp_path, write)
    assert ("SneSort" in got.plans) == is_sorted
    assert_same_tables(spark, "SHOW PARTITIONS {}")
    pruned = check("SELECT id FROM out_sne WHERE p = 'a' AND big = 1")
    assert len(pruned.rows) == 60


@pytest.mark.parametrize("mode", ["static", "dynamic"])
def test_inserts_and_overwrites(spark, tmp_path, mode):
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", mode)
    write = statements(
        spark,
        "CREATE TABLE {out} USING parquet PARTITIONED BY (k, big) LOCATION '{path}/table'"
        " AS SELECT s, id, k, big FROM t",
        "ALTER TABLE {out} ADD PARTITION (k = 7, big = 1.00) LOCATION '{path}/elsewhere'",
        "INSERT INTO {out} PARTITION (k = 7, big) SELECT s, 1, big FROM t WHERE id < 9",
        "INSERT OVERWRITE {out} PARTITION (k = 0, big) SELECT max(s), sum(id), 1 FROM t",
    )
    _, got = write_both(spark, tmp_path, write)
    assert not got.error, got.message
    assert any(name.startswith("elsewhere/part") for name in got.names)
    assert_same_tables(spark, "SHOW PARTITIONS {}")


def test_empty_results(spark, tmp_path):
    for name, condition in (("none", "false"), ("first", "id = 0"), ("last", "id = 599")):
        writer = spark.table("t").where(condition).write
        assert write_both(spark, tmp_path / name, writer.parquet)[1].files
    writer = spark.table("t").where("s = 'absent'").write.partitionBy("k")
    assert not write_both(spark, tmp_path / "partitioned", writer.parquet)[1].files


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_failed_query_leaves_the_table_as_under_spark(spark, tmp_path, mode):
    # One task, so that no other is still writing when the job ends.
    rows = spark.sql("SELECT id, 1 / (id - 9000) AS x FROM range(0, 10000, 1, 1)")

    def write(path):
        rows.where("id < 5").write.parquet(path)
        rows.write.mode(mode).option("maxRecordsPerFile", 3000).parquet(path)

    _, got = write_both(spark, tmp_path, write)
    assert got.error == "DIVIDE_BY_ZERO"
    assert len(got.files) == (mode == "append")


def test_a_cancelled_write_leaves_no_file(spark, tmp_path):
    folder = tmp_path / "out"

    def cancel_once_writing():
        while not any(folder.rglob("*.parquet")):
            time.sleep(0.05)
        spark.sparkContext.cancelAllJobs()

    threading.Thread(target=cancel_once_writing, daemon=True).start()
    endless = spark.range(0, 10**13, 1, 1).selectExpr("id % 2").write.parquet
    got = run(spark, endless, folder, sne_settings(fallback=False))
    assert got.error == "SPARK_JOB_CANCELLED"
    assert "SneWriteFiles" in got.plans
    assert not got.files


@pytest.mark.parametrize(
    ("options", "settings", "column"),
    [
        ({"parquet.bloom.filter.enabled#s": "true"}, {}, "s"),
        ({}, {"parquet.writer.version": "v2"}, "s"),
        ({"parquet.page.size": "large"}, {}, "s"),
        ({}, {"spark.sql.optimizer.plannedWrite.enabled": "false"}, "s"),
        ({}, {"spark.sne.sparkOperators": "WriteFiles"}, "s"),
        ({}, {}, "CAST(s AS VARIANT)"),
    ],
)
def test_writes_left_to_spark(spark, tmp_path, options, settings, column):
    def write(path):
        rows = spark.sql(f"SELECT {column} AS s, k FROM t WHERE id < 9")
        with configured(spark, {"spark.sql.clickhouse.fallback": str("VARIANT" in column)}):
            rows.write.options(**options).partitionBy("k").parquet(path)

    with configured(spark, settings):
        _, got = write_both(spark, tmp_path, write, native=False)
    assert "SneScan" in got.plans


def test_a_schema_that_spark_rejects_when_the_job_starts(spark, tmp_path):
    rows = spark.table("t").coalesce(1).withMetadata("s", {"parquet.field.id": "seven"})
    _, got = write_both(spark, tmp_path, rows.write.partitionBy("k").parquet)
    assert "must be a 32-bit integer" in got.message


def fill_a_disk(spark, folder):
    options = {"fs.file.impl": "FullDisk", "fs.file.impl.disable.cache": "true"}
    writer = spark.range(0, 5000, 1, 1).write.options(**options)
    _, got = write_both(spark, folder, writer.parquet)
    assert got.error == "TASK_WRITE_FAILED"
    assert "No space left" in got.message


def write_another_format(spark, folder):
    write_both(spark, folder, spark.range(9).write.format("OtherParquet").save, native=False)


def retry_a_task(spark, folder):
    spark.udf.registerJavaFunction("first_attempt", "FirstAttempt", "long")
    rows = spark.range(0, 9000, 1, 1).selectExpr("first_attempt(id, if(id = 8000, 'fail', NULL)) i")
    _, got = write_both(spark, folder, rows.write.option("maxRecordsPerFile", 3000).parquet)
    assert ("number of output rows", "9,000") in got.counts


def write_a_thousand_columns(spark, folder):
    spark.range(0, 60_000, 1, 2).write.parquet(str(folder / "ids"))
    columns = [f"id * {i} % {10 ** (1 + i % 7)} AS c{i}" for i in range(1000)]
    rows = spark.read.parquet(str(folder / "ids")).selectExpr("id", *columns)
    got = run(spark, rows.write.parquet, folder / "out", sne_settings(fallback=False))
    assert not got.error, got.message
    assert "SneWriteFiles" in got.plans
    back = pq.read_table(got.folder, columns=["id", "c999"]).to_pydict()
    assert sorted(back["id"]) == list(range(60_000))
    assert back["c999"] == [i * 999 % 10**6 for i in back["id"]]


def partition_more_than_fits(spark, folder):
    """Drafts close, and the sorter spills, while each file keeps its rows in order."""
    noise = "concat(sha2(string(id), 512), sha2(string(-id), 512)) AS noise"
    rows = spark.range(0, 1_500_000, 1, 1).selectExpr("id", "id % 20 AS p", noise)
    writer = rows.write.option("compression", "none").partitionBy("p")
    got = run(spark, writer.parquet, folder / "out", sne_settings(fallback=False))
    assert len(got.files) == 20, got.message
    assert any(pq.read_metadata(file).num_row_groups > 1 for file in got.files)
    for file in got.files:
        back = pq.ParquetFile(file, page_checksum_verification=True).read()
        first = int(file.parent.name.removeprefix("p="))
        assert back["id"].to_pylist() == list(range(first, 1_500_000, 20))
        assert back["noise"][-1].as_py()[:128] == sha512(b"%d" % back["id"][-1].as_py()).hexdigest()


@pytest.fixture(scope="module")
def small_application(tmp_path_factory):
    settings = {
        "spark.master": "local[2,2]",
        "spark.driver.memory": "1g",
        "spark.memory.fraction": "0.3",
        "spark.driver.extraClassPath": str(java_helpers()),
    }
    with application(tmp_path_factory.mktemp("writes"), settings) as run_job:
        yield run_job


@pytest.mark.parametrize(
    "job",
    [
        fill_a_disk,
        write_another_format,
        retry_a_task,
        partition_more_than_fits,
        write_a_thousand_columns,
    ],
)
def test_in_a_small_heap(small_application, tmp_path, job):
    small_application(job, tmp_path)

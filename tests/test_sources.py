"""Parquet through the V2 source, and the sources that Spark's readers feed to the engine."""

import pytest

import harness
from applications import QUICK_JIT, application
from sne.jvm import java
from table_formats import EVERY_TYPE, ROWS

SUMMARY = "SELECT p, count(s), max(s), sum(price), min(day) FROM t WHERE id % 3 > 0 GROUP BY p"


@pytest.fixture
def v2(spark):
    spark.conf.set("spark.sql.sources.useV1SourceList", "")


def view(spark, frame, path, file_format, **options):
    frame.write.save(str(path), file_format, **options)
    spark.read.load(str(path), file_format, frame.schema).createOrReplaceTempView("t")


def assert_fed(outcome, scan):
    assert outcome.rows, outcome.message
    assert any(scan in node for node in outcome.nodes), outcome.plan
    assert "SneHashAggregate" in outcome.nodes


@pytest.mark.usefixtures("v2")
def test_v2_parquet_keeps_sparks_tasks(spark, check, tmp_path):
    view(spark, spark.sql(ROWS), tmp_path / "t", "parquet", partitionBy="p")
    spark.conf.set("spark.sql.files.maxPartitionBytes", "9m")
    assert "BatchScan" in spark.table("t")._jdf.queryExecution().executedPlan().toString()
    for query in (
        SUMMARY,
        "SELECT *, spark_partition_id() FROM t WHERE p > 0",
        "SELECT p FROM t",
        "SELECT count(*) FROM t a JOIN t b USING (id) WHERE a.p = 1 AND b.s > 'name number 3'",
    ):
        outcome = check(query)
        assert outcome.rows
        assert "SneScan parquet" in outcome.nodes
        assert not any("BatchScan" in node for node in outcome.nodes)
        assert outcome.host_rows == 0


@pytest.mark.usefixtures("v2")
def test_v2_parquet_types_aggregates_and_damage(spark, check, tmp_path):
    view(spark, spark.sql(EVERY_TYPE), tmp_path / "t", "parquet")
    assert "SneScan parquet" in check("SELECT * FROM t").nodes
    assert check("SELECT nested.a FROM t WHERE size(nested.b) > 0").host_rows == 0
    spark.conf.set("spark.sql.parquet.aggregatePushdown", "true")
    assert_fed(check("SELECT max(id), count(*) FROM t"), "BatchScan")
    next((tmp_path / "t").glob("*.parquet")).write_bytes(b"damaged" * 9)
    assert check("SELECT * FROM t").error.startswith("FAILED_READ_FILE")


@pytest.mark.parametrize("is_v2", [False, True])
@pytest.mark.parametrize("file_format", ["csv", "json", "orc"])
def test_files_feed_the_engine(spark, check, tmp_path, file_format, is_v2):
    if is_v2:
        spark.conf.set("spark.sql.sources.useV1SourceList", "")
    view(spark, spark.sql(ROWS), tmp_path / "t", file_format, partitionBy="p")
    outcome = check(SUMMARY)
    assert_fed(outcome, "BatchScan" if is_v2 else f"Scan {file_format}")
    assert ("SneColumnarInput" in outcome.nodes) == (file_format == "orc")
    assert len(check("SELECT * FROM t").rows) == 6000
    assert check("SELECT count(*) FROM t").rows == [(6000,)]


def test_orc_columns_of_every_flat_type(spark, check, tmp_path):
    rows = spark.sql(f"""SELECT *, tinyint(id % 99) AS b, smallint(-id) AS h, -wide AS negative,
        make_ym_interval(0, int(id)) AS months, make_dt_interval(int(id)) AS days
        FROM ({EVERY_TYPE})""").drop("nested", "pairs")
    with_nulls = rows.selectExpr(*(f"IF(id % 11 = 3, NULL, {c}) AS {c}" for c in rows.columns))
    view(spark, with_nulls, tmp_path / "t", "orc")
    outcome = check("SELECT * FROM t DISTRIBUTE BY id")
    assert len(outcome.rows) == 300
    assert "SneColumnarInput" in outcome.nodes


def test_orc_batches_of_long_strings_are_cut(spark, check, tmp_path):
    rows = spark.sql(
        "SELECT id, repeat(string(id), IF(id % 999 < 9, 900000, 2)) s FROM range(3000)"
    )
    view(spark, rows, tmp_path / "t", "orc")
    outcome = check("SELECT sum(crc32(s) + id), count(*) FROM t")
    assert_fed(outcome, "SneColumnarInput")


def test_malformed_text_fails_as_in_spark(spark, check, tmp_path):
    (tmp_path / "t.csv").write_text("1\n2\nthree\n")
    spark.read.csv(str(tmp_path / "t.csv"), "n INT", mode="FAILFAST").createTempView("t")
    assert check("SELECT sum(n) FROM t").error


def test_rdd(spark, check):
    rows = spark.sql(ROWS)
    jvm_frame = spark._jsparkSession.createDataFrame(rows._jdf.rdd(), rows._jdf.schema())
    jvm_frame.createTempView("t")
    assert_fed(check(SUMMARY), "Scan ExistingRDD")


def test_jdbc(spark, check, tmp_path):
    java(spark).System.setProperty("derby.stream.error.file", str(tmp_path / "derby.log"))
    url = "jdbc:derby:memory:sources;create=true"
    spark.sql(f"{ROWS} WHERE id < 500").write.jdbc(url, "t")
    spark.read.jdbc(url, "t", "id", 0, 500, 2).createTempView("t")
    assert_fed(check(SUMMARY), "JDBCRelation")


def use_hive(spark):
    spark.sql(f"CREATE TABLE t STORED AS TEXTFILE PARTITIONED BY (p) AS {ROWS}")
    assert_fed(harness.check(spark, SUMMARY), "Scan hive")
    spark.sql(f"CREATE TABLE stored STORED AS PARQUET AS {ROWS}")
    udfs = "org.apache.hadoop.hive.ql.udf"
    spark.sql(f"CREATE TEMPORARY FUNCTION simple AS '{udfs}.UDFReverse'")
    spark.sql(f"CREATE TEMPORARY FUNCTION generic AS '{udfs}.generic.GenericUDFSplit'")
    query = "SELECT simple(s), generic(s, ' '), count(*) FROM stored WHERE p = 1 GROUP BY ALL"
    outcome = harness.check(spark, query)
    assert_fed(outcome, "SneScan parquet")
    assert "bridged=[" in outcome.plan
    assert outcome.host_rows >= 1500


@pytest.mark.full
def test_hive_tables_and_functions(tmp_path):
    settings = {
        "spark.sql.catalogImplementation": "hive",
        "spark.driver.extraJavaOptions": f"{QUICK_JIT} -Dderby.system.home={tmp_path}",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
        "spark.hadoop.hive.exec.scratchdir": str(tmp_path / "scratch"),
    }
    with application(tmp_path, settings) as run:
        run(use_hive)

"""Iceberg tables, with the real connector in a class loader of its own."""

import re
from functools import partial
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import harness
import table_formats
from applications import application
from sne.jars import jar
from sne.jvm import java
from sne.settings import configured
from sne_dev.session import sne_settings
from sne_dev.workspace import maven_jar
from table_formats import EVERY_TYPE, ROWS

scanned = partial(table_formats.scanned, name="iceberg")

MERGE_ON_READ = {f"write.{kind}.mode": "merge-on-read" for kind in ("delete", "update", "merge")}


@pytest.fixture(scope="module", params=["1.12.0", pytest.param("1.11.0", marks=pytest.mark.full)])
def run(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("iceberg")
    runtime = maven_jar("org.apache.iceberg", "iceberg-spark-runtime-4.1_2.13", request.param)
    settings = {
        "spark.jars": str(runtime),
        "spark.driver.extraClassPath": str(jar()),
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.defaultCatalog": "lake",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(directory / "lake"),
        "spark.sql.catalog.lake.default-namespace": "db",
        "spark.sql.catalog.memory": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.memory.catalog-impl": "org.apache.iceberg.inmemory.InMemoryCatalog",
    }
    with application(directory, settings) as run_job:
        yield run_job


def create(spark, name, rows=ROWS, partitioning="", properties=None):
    pairs = ", ".join(f"'{k}' = '{v}'" for k, v in {"a": "b", **(properties or {})}.items())
    by = f"PARTITIONED BY ({partitioning})" if partitioning else ""
    spark.sql(f"CREATE TABLE {name} USING iceberg {by} TBLPROPERTIES ({pairs}) AS {rows}")


def load(spark, name):
    util = java(spark).org.apache.iceberg.spark.Spark3Util
    return util.loadIcebergTable(spark._jsparkSession, name)


def built(builder, path, rows):
    sized = builder.withPath(str(path)).withFileSizeInBytes(path.stat().st_size)
    return sized.withFormat("parquet").withRecordCount(rows).build()


def fed(spark, query):
    """Check a query that the connector reads for a native pipeline."""
    outcome = harness.check(spark, query)
    assert outcome.rows, outcome.message
    assert any(node.startswith("BatchScan") for node in outcome.nodes), outcome.plan
    return outcome


def types_and_splits(spark):
    create(spark, "types", EVERY_TYPE)
    scanned(spark, "SELECT * FROM types")
    scanned(spark, "SELECT nested.b, pairs FROM types WHERE nested.a > 100")
    small = {"write.parquet.row-group-size-bytes": 2000, "read.split.target-size": 4000}
    create(spark, "splits", properties=small)
    assert len(scanned(spark, "SELECT *, spark_partition_id() FROM splits").rows) == 6000
    assert scanned(spark, "SELECT * FROM splits WHERE id < 0").rows == []


def changed_columns_and_time_travel(spark):
    create(spark, "evolving", f"SELECT *, named_struct('a', id, 'b', s) AS n FROM ({ROWS})")
    first = load(spark, "evolving").currentSnapshot().snapshotId()
    for change in (
        "RENAME COLUMN s TO other",
        "RENAME COLUMN day TO s",
        "DROP COLUMN id",
        "ADD COLUMN id BIGINT FIRST",
        "ALTER COLUMN p TYPE BIGINT",
        "ALTER COLUMN price TYPE DECIMAL(20, 2)",
        "RENAME COLUMN n.a TO renamed",
        "ADD COLUMN n.a STRING",
    ):
        spark.sql(f"ALTER TABLE evolving {change}")
    spark.sql("INSERT INTO evolving VALUES (-1, 1, 'x', 1, DATE '2020-01-01', (1, 'b', 'a'))")
    assert len(scanned(spark, "SELECT * FROM evolving").rows) == 6001
    assert len(scanned(spark, "SELECT s FROM evolving WHERE id IS NULL AND p = 1").rows) == 1500
    scanned(spark, "SELECT n.a, count(*) FROM evolving GROUP BY 1", natively=False)
    old = f"evolving VERSION AS OF {first}"
    assert len(scanned(spark, f"SELECT * FROM {old}").rows) == 6000
    scanned(spark, f"SELECT sum(p) FROM {old} UNION ALL SELECT sum(p) FROM evolving")


def partitions(spark):
    create(spark, "parts", partitioning="p")
    spark.sql("ALTER TABLE parts REPLACE PARTITION FIELD p WITH bucket(2, id)")
    spark.sql("ALTER TABLE parts ADD PARTITION FIELD s")
    spark.sql("ALTER TABLE parts ADD PARTITION FIELD price")
    spark.sql("ALTER TABLE parts ADD PARTITION FIELD day")
    spark.sql(f"INSERT INTO parts {ROWS} WHERE id < 9")
    assert len(scanned(spark, "SELECT * FROM parts").rows) == 6009
    scanned(spark, "SELECT id, day FROM parts WHERE p = 3 AND s IS NULL")
    spark.sql("ALTER TABLE parts ALTER COLUMN p TYPE BIGINT")
    scanned(spark, "SELECT p, count(*) FROM parts GROUP BY p")


def pruning_at_run_time(spark):
    create(spark, "facts", partitioning="p")
    create(spark, "kinds", "SELECT int(id) AS p, string(id) AS kind FROM range(4)")
    query = "SELECT sum(id) FROM facts JOIN kinds USING (p) WHERE kind = '2'"
    # Only a query that prunes can do without this file.
    (unread,) = spark.sql("SELECT file_path FROM lake.db.facts.files WHERE partition.p = 1").first()
    Path(unread.removeprefix("file:")).unlink()
    assert "SneReplicate" in scanned(spark, query).nodes
    with configured(spark, {"spark.sql.adaptive.enabled": "false"}):
        scanned(spark, query)
    assert harness.check(spark, "SELECT sum(id) FROM facts").error == "FileNotFoundException"


def join_without_a_shuffle(spark):
    create(spark, "one", partitioning="p")
    create(spark, "two", f"{ROWS} WHERE id % 4 > 0", partitioning="p")
    spark.conf.set("spark.sql.iceberg.planning.preserve-data-grouping", "true")
    spark.conf.set("spark.sql.requireAllClusterKeysForCoPartition", "false")
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    outcome = scanned(spark, "SELECT * FROM one LEFT JOIN two USING (p, id)")
    assert not any("Exchange" in node for node in outcome.nodes), outcome.plan


def changes(spark, name, properties):
    for twin in ("a", "b"):
        create(spark, f"{name}_{twin}", partitioning="p", properties=properties)
    table_formats.change_both(spark, f"{name}_a", f"{name}_b")
    has_deletes = spark.table(f"lake.db.{name}_b.delete_files").count() > 0
    assert has_deletes == ("write.delete.mode" in properties)
    scanned(spark, f"SELECT * FROM {name}_b")
    scanned(spark, f"SELECT count(*), max(s) FROM {name}_b WHERE price > 100")
    with configured(spark, sne_settings(fallback=False)):
        spark.sql(
            f"CALL system.rewrite_data_files('db.{name}_b', options => map('rewrite-all', 'true'))"
        )
    difference = f"TABLE {name}_a EXCEPT ALL TABLE {name}_b"
    assert (
        scanned(spark, f"({difference}) UNION ALL (TABLE {name}_b EXCEPT ALL TABLE {name}_a)").rows
        == []
    )


def equality_deletes(spark, directory):
    create(spark, "equal")
    path = directory / "deletes.parquet"
    pyarrow.parquet.write_table(
        table_formats.with_field_ids({"id": pyarrow.array([5, 4000])}), path
    )
    table = load(spark, "equal")
    ids = spark.sparkContext._gateway.new_array(java(spark).int, 1)
    ids[0] = 1
    builder = java(spark).org.apache.iceberg.FileMetadata.deleteFileBuilder(table.spec())
    table.newRowDelta().addDeletes(built(builder.ofEqualityDeletes(ids), path, 2)).commit()
    spark.sql(f"INSERT INTO equal {ROWS} WHERE id = 5")
    outcome = scanned(spark, "SELECT s, price FROM equal", natively=False)
    assert (len(outcome.rows), outcome.host_rows) == (5999, 5998)


def connector_takes_over_midway(spark, directory):
    rows = "SELECT id, CAST(id AS DECIMAL(5)) AS amount FROM range(0)"
    create(spark, "midway", rows, properties=MERGE_ON_READ)
    table_formats.write_with_late_surprise(path := directory / "data.parquet")
    table = load(spark, "midway")
    builder = java(spark).org.apache.iceberg.DataFiles.builder(table.spec())
    table.newAppend().appendFile(built(builder, path, 10_000)).commit()
    spark.sql("DELETE FROM midway WHERE id % 100 = 1")
    outcome = scanned(spark, "SELECT * FROM midway WHERE id >= 3000", natively=False)
    assert (len(outcome.rows), outcome.host_rows) == (6930, 9900)


def imported_files(spark, directory):
    spark.sql(ROWS).drop("day").write.partitionBy("p").parquet(str(directory / "old"))
    create(spark, "imported", f"SELECT * EXCEPT (day) FROM ({ROWS}) WHERE id = 1", "p")
    spark.sql(f"CALL system.add_files('db.imported', '`parquet`.`{directory}/old`')")
    spark.sql("ALTER TABLE imported RENAME COLUMN s TO renamed")
    assert len(scanned(spark, "SELECT * FROM imported", natively=False).rows) == 6001


def initial_defaults(spark):
    create(spark, "defaults", properties={"format-version": 3})
    iceberg = java(spark).org.apache.iceberg
    kind = getattr(iceberg.types, "Types$IntegerType").get()
    seven = iceberg.expressions.Expressions.lit(7)
    load(spark, "defaults").updateSchema().addColumn("added", kind, "", seven).commit()
    assert scanned(spark, "SELECT sum(added) FROM defaults", natively=False).rows == [(42000,)]


def own_file_io(spark):
    spark.sql("CREATE NAMESPACE memory.db")
    create(spark, "memory.db.t", properties={**MERGE_ON_READ, "format-version": 3})
    spark.sql("DELETE FROM memory.db.t WHERE id % 2 = 0")
    assert len(scanned(spark, "SELECT * FROM memory.db.t").rows) == 3000


def left_to_the_connector(spark):
    create(spark, "other", partitioning="p")
    columns = fed(
        spark, "SELECT _file, _spec_id, max(_pos), max(price), max(s) FROM other GROUP BY 1, 2"
    )
    assert "SneColumnarInput" in columns.nodes
    fed(spark, "SELECT _partition, count(*) FROM other GROUP BY 1")
    fed(spark, "SELECT partition, sum(record_count) FROM lake.db.other.files GROUP BY 1")
    fed(spark, "SELECT * FROM lake.db.other.snapshots")
    fed(spark, "SELECT _change_type, sum(id) FROM lake.db.other.changes GROUP BY 1")
    names = harness.check(spark, "SELECT DISTINCT input_file_name() FROM other", fallback=True)
    assert all(re.search(r"p=\d/.*parquet", name) for (name,) in names.rows)
    create(spark, "avro", properties={"write.format.default": "avro"})
    fed(spark, "SELECT * FROM avro")
    spark.sql("ALTER TABLE avro SET TBLPROPERTIES ('write.format.default' = 'parquet')")
    spark.sql(f"INSERT INTO avro {ROWS}")
    assert scanned(spark, "SELECT * FROM avro", natively=False).host_rows == 6000


@pytest.mark.parametrize(
    "job",
    [
        types_and_splits,
        changed_columns_and_time_travel,
        partitions,
        pruning_at_run_time,
        join_without_a_shuffle,
        initial_defaults,
        own_file_io,
        left_to_the_connector,
    ],
)
def test_tables(run, job):
    run(job)


@pytest.mark.parametrize("job", [equality_deletes, connector_takes_over_midway, imported_files])
def test_files_of_other_writers(run, job, tmp_path):
    run(job, tmp_path)


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        pytest.param("copy_on_write", {}, marks=pytest.mark.full),
        pytest.param("position_deletes", MERGE_ON_READ, marks=pytest.mark.full),
        ("deletion_vectors", {**MERGE_ON_READ, "format-version": 3}),
    ],
)
def test_delete_update_and_merge(run, name, properties):
    run(changes, name, properties)

"""Delta Lake tables, with the real connector in a class loader of its own."""

from functools import partial

import pytest

import harness
import table_formats
from applications import application
from sne.jars import jar
from sne_dev.workspace import maven_jar
from table_formats import EVERY_TYPE, ROWS

scanned = partial(table_formats.scanned, name="delta")

VECTORS = "'delta.enableDeletionVectors' = 'true'"
ARTIFACTS = {
    "4.1.0": ["delta-spark_4.1_2.13", "delta-storage"],
    "4.4.1": ["delta-spark_4.1_2.13", "delta-storage", "delta-kernel-api", "delta-kernel-defaults"],
}


@pytest.fixture(scope="module", params=["4.4.1", pytest.param("4.1.0", marks=pytest.mark.full)])
def run(request, tmp_path_factory):
    jars = [maven_jar("io.delta", name, request.param) for name in ARTIFACTS[request.param]]
    settings = {
        "spark.jars": ",".join(map(str, jars)),
        "spark.driver.extraClassPath": str(jar()),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    with application(tmp_path_factory.mktemp("delta"), settings) as run_job:
        yield run_job


def types_with_an_unread_log(spark):
    spark.sql(f"CREATE TABLE types USING delta AS {EVERY_TYPE}")
    first = harness.run_on_sne(spark, "SELECT * FROM types")
    assert len(first.rows) == 300, first.message
    scanned(spark, "SELECT * FROM types")
    scanned(spark, "SELECT nested.b, _metadata.file_name FROM types WHERE nested.a > 100")


def changed_columns_and_time_travel(spark, mode):
    table = f"by_{mode}"
    spark.sql(f"""CREATE TABLE {table} USING delta PARTITIONED BY (p)
        TBLPROPERTIES ('delta.columnMapping.mode' = '{mode}')
        AS SELECT *, named_struct('a', id, 'b', s) AS n FROM ({ROWS})""")
    for change in (
        "RENAME COLUMN s TO other",
        "RENAME COLUMN p TO s",
        "RENAME COLUMN n.a TO renamed",
        "DROP COLUMN id",
        "ADD COLUMN id BIGINT",
    ):
        spark.sql(f"ALTER TABLE {table} {change}")
    assert len(scanned(spark, f"SELECT * FROM {table} WHERE id IS NULL AND s = 1").rows) == 1500
    old = f"{table} VERSION AS OF 0"
    scanned(spark, f"SELECT sum(id) FROM {old} UNION ALL SELECT sum(id) FROM {table}")


def changes(spark, name, properties):
    for twin in ("a", "b"):
        spark.sql(f"""CREATE TABLE {name}_{twin} USING delta PARTITIONED BY (p)
            TBLPROPERTIES ({properties}, 'delta.enableChangeDataFeed' = 'true') AS {ROWS}""")
    table_formats.change_both(spark, f"{name}_a", f"{name}_b")
    want, got = (
        [
            {key: value for key, value in commit.operationMetrics.items() if "Rows" in key}
            for commit in spark.sql(f"DESCRIBE HISTORY {name}_{twin}").collect()
        ]
        for twin in ("a", "b")
    )
    assert got == want
    outcome = scanned(spark, f"SELECT * FROM {name}_b")
    assert ("is_row_deleted" in outcome.plan) == (properties == VECTORS)
    scanned(
        spark, f"SELECT p, sum(price + 1) FROM {name}_b VERSION AS OF 1 WHERE id > 99 GROUP BY p"
    )
    feed = f"SELECT * EXCEPT (_commit_timestamp) FROM table_changes('{name}_b', 1)"
    assert harness.check(spark, feed, fallback=True).rows


def connector_takes_over_midway(spark, directory):
    table_formats.write_with_late_surprise(directory / "data.parquet")
    spark.sql(f"CONVERT TO DELTA parquet.`{directory}` NO STATISTICS")
    table = f"delta.`{directory}`"
    spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ({VECTORS})")
    spark.sql(f"DELETE FROM {table} WHERE id % 100 = 1")
    outcome = scanned(spark, f"SELECT * FROM {table} WHERE id >= 3000", natively=False)
    assert len(outcome.rows) == 6930
    for vector in directory.glob("deletion_vector*"):
        vector.unlink()
    assert harness.check(spark, f"SELECT * FROM {table}").error


def test_types_with_an_unread_log(run):
    run(types_with_an_unread_log)


@pytest.mark.parametrize("mode", ["name", pytest.param("id", marks=pytest.mark.full)])
def test_changed_columns_and_time_travel(run, mode):
    run(changed_columns_and_time_travel, mode)


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "properties"),
    [("rewrites", "'a' = 'b'"), ("vectors", VECTORS)],
    ids=["rewrites", "vectors"],
)
def test_delete_update_and_merge(run, name, properties):
    run(changes, name, properties)


def test_connector_takes_over_midway(run, tmp_path):
    run(connector_takes_over_midway, tmp_path)

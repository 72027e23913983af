"""What depends on the version of Spark. `make test-versions` runs this on each."""

from urllib.request import urlopen

import pyspark
import pytest

import harness
from applications import application
from sne.settings import configured
from sne_dev.session import sne_settings

WIDER_TYPES = [
    ("CAST(id AS INT)", "BIGINT"),
    ("CAST(id AS INT)", "DOUBLE"),
    ("CAST(id AS INT)", "DECIMAL(12, 0)"),
    ("CAST(id AS FLOAT)", "DOUBLE"),
    ("CAST(id AS DECIMAL(5, 1))", "DECIMAL(8, 2)"),
    ("CAST(id AS DECIMAL(5, 1))", "DECIMAL(22, 1)"),
    ("date_from_unix_date(CAST(id AS INT))", "TIMESTAMP_NTZ"),
    ("timestamp_seconds(id)", "TIMESTAMP_NTZ"),
]


@pytest.mark.parametrize(("value", "wider"), WIDER_TYPES)
def test_only_spark_4_widens_parquet_types(spark, check, tmp_path, value, wider):
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    spark.sql(f"SELECT {value} AS x FROM range(0, 5, 1, 1)").write.parquet(str(tmp_path / "t"))
    outcome = check(lambda: spark.read.schema(f"x {wider}").parquet(str(tmp_path / "t")))
    assert bool(outcome.error) == pyspark.__version__.startswith("3.")


def test_a_write_keeps_its_query_native(spark, check, tmp_path):
    query = "SELECT id % 3 AS k, id % 50 AS v, count(*) AS n FROM range(1000) GROUP BY 1, 2"
    with configured(spark, sne_settings(fallback=False)):
        spark.sql(query).write.partitionBy("k").parquet(str(tmp_path / "t"))
    written = check(f"SELECT k, v, n FROM parquet.`{tmp_path / 't'}`")
    assert sorted(written.rows) == sorted(check(query).rows)


def test_run_time_bloom_filter(spark, check):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.conf.set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "0")
    spark.sql("CREATE TABLE t USING parquet AS SELECT id, id % 9 AS k FROM range(1000)")
    outcome = check("SELECT count(*) FROM t a JOIN t b ON a.id = b.id WHERE b.k = 1", fallback=True)
    assert outcome.rows == [(111,)]
    assert "might_contain" in outcome.plan


def sum_with_sne_on(spark):
    spark.sql("CREATE OR REPLACE TEMP VIEW t AS SELECT id FROM range(10)")
    return harness.run_on_sne(spark, "SELECT sum(id) FROM t")


def tab_after_a_query(spark):
    assert "SneHashAggregate" in sum_with_sne_on(spark).nodes
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(60_000)
    with urlopen(f"{spark.sparkContext.uiWebUrl}/sne/") as page:
        return page.read().decode()


def test_ui_tab(tmp_path):
    with application(tmp_path, {"spark.ui.enabled": "true", "spark.ui.port": "0"}) as run:
        assert "sne/query/?id=" in run(tab_after_a_query)


def test_unknown_release_runs_without_sne(tmp_path, capfd):
    # Spark takes its version from the first file of this name on the class path.
    (tmp_path / "spark-version-info.properties").write_text(f"version={pyspark.__version__}99\n")
    settings = {"spark.driver.extraClassPath": str(tmp_path)}
    with application(tmp_path, settings, {"SNE_LOG_LEVEL": "warn"}) as run:
        outcomes = [run(sum_with_sne_on) for _ in range(2)]

    for outcome in outcomes:
        assert outcome.rows == [(45,)]
        assert not any(node.startswith("Sne") for node in outcome.nodes)
    (line,) = (line for line in capfd.readouterr().err.splitlines() if "SNE" in line)
    assert "SNE stays off: its jar is for Spark " in line
    assert f"this is Spark {pyspark.__version__}99 with Scala" in line

"""What depends on the version of Spark. `make test-versions` runs this on each."""

import pyspark
import pytest

import harness
from applications import application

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


def sum_with_sne_on(spark):
    spark.sql("CREATE OR REPLACE TEMP VIEW t AS SELECT id FROM range(10)")
    return harness.run_on_sne(spark, "SELECT sum(id) FROM t")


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

"""Users' own JVM functions, which Spark calls from inside the native pipeline."""

from pathlib import Path

import pytest
from pyspark.sql.types import ArrayType, IntegerType

from sne_dev.workspace import java_jar


@pytest.fixture(autouse=True)
def table(spark):
    spark.sql(f"ADD JAR '{java_jar(Path(__file__).with_name('udf') / 'Digits.java')}'")
    spark.udf.registerJavaFunction("digits", "Digits", ArrayType(IntegerType()))
    spark.sql("""CREATE TABLE t USING parquet AS
        SELECT id, IF(id % 10 = 3, 'bad', string(id)) AS s FROM range(0, 5000, 1, 2)""")


def test_function_is_no_fallback_and_sees_only_selected_rows(check):
    outcome = check("SELECT digits(s), count(*) FROM t WHERE id % 10 = 7 GROUP BY 1")
    assert len(outcome.rows) == outcome.host_rows == 500
    assert "bridged=[digits]" in outcome.plan


def test_function_is_called_for_every_row_of_a_dictionary(spark, check):
    spark.sql("CREATE TABLE few USING parquet AS SELECT string(id % 3) AS s FROM range(5000)")
    assert check("SELECT sum(size(digits(s))) FROM few").host_rows == 5000


def test_its_failure_is_sparks(check):
    assert check("SELECT digits(s) FROM t").error == "FAILED_EXECUTE_UDF"
    assert len(check("SELECT digits(s) FROM t LIMIT 3").rows) == 3

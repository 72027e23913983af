"""Every type on its way to Python and back, and results that are not what was declared."""

from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.sql import functions as f

import harness
from executor import assert_all_is_released

VALUES = [
    "id % 3 = 0",
    "tinyint(id % 200 - 100)",
    "smallint(-id)",
    "int(id * 7919)",
    "id << 40",
    "float(id / 8)",
    "IF(id = 9, double('NaN'), -id / 3)",
    "CAST(id / -7 AS DECIMAL(9, 3))",
    "CAST(id AS DECIMAL(38, 10)) * -12345678901234567890",
    "date_add(DATE '1969-01-01', int(id))",
    "timestamp_micros(id * 9876543210 - 99999999999)",
    "to_timestamp_ntz(string(timestamp_seconds(id * 3601)))",
    "make_dt_interval(int(id), 1, 2, 3.5)",
    "repeat('é', id % 17)",
    "binary(repeat(string(id), id % 6))",
    "parse_json(to_json(named_struct('n', id)))",
]
SOMETIMES = [f"IF(id % 13 = {i % 13}, NULL, {value})" for i, value in enumerate(VALUES)]
FIELDS = ", ".join(f"'f{i}', {value}" for i, value in enumerate(SOMETIMES))
NESTED = [
    f"IF(id % 4 = 1, NULL, named_struct({FIELDS}))",
    *(f"IF(id % 5 = 2, NULL, array_repeat({value}, int(id % 4)))" for value in SOMETIMES),
    "IF(id % 3 = 1, NULL, map_from_entries(transform(array_repeat(id, int(id % 4)),"
    " (x, i) -> (string(x + i), IF(i = 1, NULL, array(named_struct('m', map(i, x))))))))",
    "array(array(id, NULL), NULL, array())",
    "IF(id = 77, sequence(1, 5000), array())",
]


@pytest.fixture
def table(spark):
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "2100")
    columns = ", ".join(f"{value} AS c{i}" for i, value in enumerate(SOMETIMES + NESTED))
    spark.sql(f"CREATE TABLE t USING parquet AS SELECT id, {columns} FROM range(0, 2400, 1, 1)")
    return spark.table("t")


@pytest.mark.parametrize("large", ["false", "true"])
def test_python_gets_and_gives_every_type(spark, table, check, large):
    def described(batches):
        for batch in batches:
            batch.validate(full=True)
            texts = [f"{row}" for row in batch.slice(2040, 20).to_pylist()] or [f"{batch.schema}"]
            texts += [None] * (len(batch) - len(texts))
            yield batch.append_column("seen", pa.array(texts)).slice(3)

    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", large)
    rows = table.withColumns({"void": f.lit(None), "voids": f.array(f.lit(None))})
    schema = rows.withColumn("seen", f.lit(None).cast("string")).schema

    def query():
        result = rows.mapInArrow(described, schema)
        return result.select("seen", f.md5(f.struct("*").cast("string")))

    outcome = check(query, fallback=True)
    assert "SneMapInArrow" in outcome.nodes, outcome.message
    assert len(outcome.rows) == 2394


def test_pandas_sees_the_sessions_zone_and_other_columns_pass(table, check):
    hour = f.pandas_udf(lambda times: times.dt.hour, "int")

    def query():
        result = table.withColumn("hour", hour("c10"))
        return result.select("hour", f.md5(f.struct("*").cast("string")))

    assert "SneArrowEvalPython" in check(query, fallback=True).nodes


def test_counts_of_months_and_times_of_day(spark, check):
    """PySpark takes months only as an argument."""
    spark.conf.set("spark.sql.timeType.enabled", "true")
    spark.sql("CREATE TABLE t USING parquet AS SELECT int(id) AS n FROM range(0, 20, 1, 1)")
    rows = spark.sql("SELECT make_time(n, n, 1.5) AS time, make_ym_interval(n, 1) AS months FROM t")

    def numbered(batch):
        months = pa.Array.from_buffers(
            pa.int32(), len(batch), batch.to_struct_array().buffers()[3:]
        )
        return batch.select(["time"]).append_column("months", months)

    query = rows.mapInArrow
    outcome = check(lambda: query(lambda b: map(numbered, b), "t time, m int"), fallback=True)
    assert "SneMapInArrow" in outcome.nodes, outcome.message
    assert ("01:01:01.5", 13) in outcome.rows


def giving(spark, column, declared):
    spark.sql("CREATE TABLE IF NOT EXISTS one USING parquet AS SELECT 1")
    batch = pa.record_batch({"c": column, "surplus": pa.nulls(len(column))})
    return spark.table("one").mapInArrow(lambda rows: (batch for _ in rows), f"c {declared}")


@pytest.mark.parametrize(
    ("column", "declared", "is_read"),
    [
        (pa.array([1, None], pa.int32()), "date", True),
        (pa.array(["a", None], pa.large_string()), "string", True),
        (pa.array([None, None]), "array<int>", True),
        (pa.array([Decimal("1.255")]), "decimal(9, 2)", True),
        (pa.array([{"a": 1, "b": "x"}, None]), "struct<a: long>", True),
        (pa.array([1]), "int", False),
        (pa.array([1, None]), "long NOT NULL", False),
        (pa.array([Decimal(12345)], pa.decimal128(9)).view(pa.decimal128(3)), "decimal(3)", False),
    ],
)
def test_a_result_that_is_not_as_declared(spark, check, column, declared, is_read):
    outcome = check(lambda: giving(spark, column, declared))
    assert ("SneMapInArrow" in outcome.nodes) == is_read, outcome.message


def test_results_are_validated_on_request(spark, check):
    spark.conf.set("spark.sql.execution.arrow.pyspark.validateSchema.enabled", "true")
    assert check(lambda: giving(spark, pa.array([1]), "long")).error == "ARROW_TYPE_MISMATCH"


def test_offsets_that_lead_out_of_a_buffer_are_refused(spark):
    def damaged(batches):
        offsets = pa.array([0, 1 << 30, 2], pa.int32()).buffers()[1]
        strings = pa.Array.from_buffers(pa.string(), 2, [None, offsets, pa.py_buffer(b"ab")])
        return (pa.record_batch({"c": strings}) for _ in batches)

    outcome = harness.run_on_sne(spark, lambda: spark.range(1).mapInArrow(damaged, "c string"))
    assert "invalid Arrow batch: a column's offsets are out of order" in outcome.message
    assert_all_is_released(spark)

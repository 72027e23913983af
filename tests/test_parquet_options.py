"""What Spark's settings, a table's schema and a file's metadata add to reading Parquet."""

import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql.types import LongType, StructField, StructType

from parquet_support import digest, native_rows, register

FILE_COLUMNS = "input_file_name(), input_file_block_start(), input_file_block_length(), _metadata"


def with_id(number):
    return {"PARQUET:field_id": str(number)}


def test_file_names_and_row_indexes(spark, check, tmp_path):
    for name in ["p=a b", "p=c"]:
        (tmp_path / name).mkdir()
        table = pa.table({"id": range(9000)})
        pq.write_table(table, tmp_path / name / "t 1.parquet", row_group_size=2500)
    spark.conf.set("spark.sql.files.maxPartitionBytes", "30000")
    spark.sql(f"CREATE TABLE t USING parquet LOCATION '{tmp_path}'")
    spark.sql("MSCK REPAIR TABLE t")
    query = f"SELECT id, p, {FILE_COLUMNS} FROM t WHERE id % 1000 = 7"
    assert len(native_rows(check(query))) == 18
    assert native_rows(check(digest("input_file_name() LIKE '%p=c%'")))[0][0] == 9000
    assert native_rows(check(digest("_metadata.row_index = id")))[0][0] == 18000
    spark.conf.set("parquet.page.verify-checksum.enabled", "true")
    assert check(query).host_rows > 0
    spark.conf.set("spark.sne.sparkOperators", "FileSourceScan")
    assert check(query, fallback=True).spark_operators


def test_default_values(spark, check):
    spark.sql("CREATE TABLE s USING parquet AS SELECT id FROM range(3)")
    spark.sql(
        "ALTER TABLE s ADD COLUMNS (n DECIMAL(20, 1) DEFAULT 4, w STRING DEFAULT 'some word')"
    )
    spark.sql("INSERT INTO s VALUES (9, NULL, 'other')")
    assert len(native_rows(check("SELECT * FROM s WHERE n = 4 OR id = 9"))) == 4
    spark.sql("ALTER TABLE s ADD COLUMN a ARRAY<INT> DEFAULT array(1, 2)")
    assert check("SELECT * FROM s").host_rows > 0


def test_field_ids(spark, check, tmp_path):
    inner = pa.struct([pa.field("c", pa.int64(), metadata=with_id(3))])
    fields = [
        pa.field("a", pa.int64(), metadata=with_id(1)),
        pa.field("b", inner, True, with_id(2)),
    ]
    pq.write_table(pa.table([[5], [{"c": 6}]], schema=pa.schema(fields)), tmp_path / "t.parquet")

    def field(name, number, kind=None):
        return StructField(name, kind or LongType(), metadata={"parquet.field.id": number})

    schema = StructType([field("x", 2, StructType([field("y", 3)])), field("z", 1), field("n", 9)])
    spark.conf.set("spark.sql.parquet.fieldId.read.enabled", "true")
    register(spark, tmp_path, schema)
    assert native_rows(check("SELECT x.y, z, n FROM t")) == [(6, 5, None)]
    pq.write_table(pa.table({"z": [1]}), tmp_path / "u.parquet")
    register(spark, tmp_path, schema)
    spark.conf.set("spark.sql.parquet.fieldId.read.enabled", "false")
    assert check("SELECT z FROM t").error == "FAILED_READ_FILE.NO_HINT"


@pytest.mark.parametrize("timestamp_type", ["INT96", "TIMESTAMP_MILLIS"])
def test_legacy_calendar(spark, check, tmp_path, timestamp_type):
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
    spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
    spark.conf.set("spark.sql.parquet.outputTimestampType", timestamp_type)
    moments = spark.range(-719_000, 0, 7, 1).selectExpr(
        "date_from_unix_date(CAST(id * 1.5 AS INT)) day", "timestamp_seconds(id * 86399) moment"
    )
    for zone in ["Asia/Kolkata", "America/Los_Angeles"]:
        spark.conf.set("spark.sql.session.timeZone", zone)
        moments.write.parquet(str(tmp_path / "t"), mode="append")
    register(spark, tmp_path / "t")
    assert native_rows(check(digest("day < DATE'1582-10-15'")))[0][0] > 0


def test_widened_types(spark, check, tmp_path):
    chance = random.Random(1)
    numbers = [chance.randrange(-99999, 99999) for _ in range(500)]
    ints = pa.array(numbers, pa.int32())
    prices = pa.array([Decimal(n).scaleb(-2) for n in numbers], pa.decimal128(5, 2))
    columns = [ints, ints, ints.cast("int64"), prices, prices, ints.cast("date32"), pa.nulls(500)]
    nanos = pa.array(numbers, pa.timestamp("ns"))
    pq.write_table(pa.table([*columns, nanos], list("abcdefgh")), tmp_path / "t.parquet")
    register(
        spark,
        tmp_path,
        "a DOUBLE, b DECIMAL(12, 2), c DECIMAL(21, 1), d DECIMAL(7, 4), e DECIMAL(30, 9),"
        " f TIMESTAMP_NTZ, g INT, h LONG",
    )
    assert native_rows(check(digest("a > 5 AND d > 0.06")))[0][0] > 0
    register(spark, tmp_path, "d DECIMAL(6, 4)")
    assert check(digest()).error == "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"


def test_types_that_the_engine_only_carries(spark, check):
    spark.conf.set("spark.sql.timeType.enabled", "true")
    spark.sql("""CREATE TABLE s USING parquet AS SELECT
        make_ym_interval(1, CAST(id AS INT)) a, array(make_dt_interval(CAST(id AS INT))) b,
        make_time(1, 2, id) c, collate('Word', 'UTF8_LCASE') d, struct(parse_json('[1]') v) e
        FROM range(9)""")
    outcome = check("SELECT a, b, c, d FROM s")
    assert len(native_rows(outcome)) == 9
    outcome = check("SELECT to_json(e.v), a FROM s", fallback=True)
    assert "DecodedBySpark" in outcome.plan
    assert not outcome.spark_operators


def test_without_the_vectorised_reader(spark, check, tmp_path):
    """Spark's other reader accepts more encodings."""
    spark.conf.set("spark.sql.parquet.enableVectorizedReader", "false")
    table = pa.table({"f": [1.5, None], "s": [{"a": [1]}, None]})
    pq.write_table(table, tmp_path / "t.parquet", use_dictionary=False, use_byte_stream_split=["f"])
    register(spark, tmp_path)
    assert len(native_rows(check("SELECT s FROM t"))) == 2
    assert check("SELECT * FROM t").host_rows == 2


def test_corrupt_files_are_ignored_on_request(spark, check, tmp_path):
    table = pa.table({"id": range(30_000)})
    for name in "abc":
        pq.write_table(table, tmp_path / name, row_group_size=10_000, use_dictionary=False)
    register(spark, tmp_path)
    second_group = pq.read_metadata(tmp_path / "a").row_group(1).column(0).data_page_offset
    with (tmp_path / "a").open("r+b") as file:
        file.seek(second_group)
        file.write(bytes(40))
    (tmp_path / "b").write_bytes(b"not Parquet")
    assert check(digest()).error.startswith("FAILED_READ_FILE")
    spark.conf.set("spark.sql.files.ignoreCorruptFiles", "true")
    outcome = check(digest())
    assert (outcome.rows[0][0], outcome.host_rows) == (40_000, 10_000)
    assert native_rows(check(digest("id < 9000")))[0][0] == 18_000

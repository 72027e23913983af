"""The native Parquet reader against Spark's, on files of many shapes."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import harness
from parquet_support import digest, native_rows, register, scan_metric

ROWS = 70_000
DELTAS = {
    "id": "DELTA_BINARY_PACKED",
    "runs": "DELTA_BINARY_PACKED",
    "wide": "DELTA_BINARY_PACKED",
    "word": "DELTA_BYTE_ARRAY",
    "text": "DELTA_LENGTH_BYTE_ARRAY",
    "huge": "DELTA_BYTE_ARRAY",
}
LAYOUTS = {
    "default": {"write_page_index": True},
    "plain": {
        "use_dictionary": False,
        "compression": "none",
        "data_page_version": "1.0",
        "use_deprecated_int96_timestamps": True,
    },
    "dictionary-overflow": {"dictionary_pagesize_limit": 3000, "compression": "zstd"},
    "tiny-pages": {
        "data_page_size": 100,
        "write_batch_size": 37,
        "row_group_size": 9000,
        "write_page_index": True,
        "store_decimal_as_integer": True,
        "compression": "lz4",
    },
    "deltas-v2": {
        "data_page_version": "2.0",
        "use_dictionary": False,
        "column_encoding": DELTAS,
        "compression": "gzip",
    },
}
CONDITIONS = [
    "true",
    "runs < 3 AND word LIKE '%1' AND flag IS NOT NULL",
    "id % 97 = 5",
    "tiny > -100 AND (price > 0 OR text > 'text 5')",
    "id BETWEEN 20000 AND 20100 OR id > 69990",
    "patchy IS NULL AND big IS NOT NULL",
    "word = 'word 7x'",
]


@pytest.fixture(scope="module")
def table():
    chance = random.Random(1)

    def column(kind, value, nulls=0.04):
        return pa.array([None if chance.random() < nulls else value(i) for i in range(ROWS)], kind)

    def decimals(precision):
        limit = 10**precision
        return column(
            pa.decimal128(precision, 2),
            lambda _: Decimal(f"{chance.randrange(1 - limit, limit)}e-2"),
        )

    columns = {
        "id": pa.array(range(ROWS), pa.int64()),
        "flag": column(pa.bool_(), lambda _: chance.random() < 0.3),
        "tiny": column(pa.int8(), lambda _: chance.randrange(-128, 128)),
        "runs": column(pa.int32(), lambda i: i // 11 * 7919 % 50),
        "patchy": column(pa.int16(), lambda i: None if i // 5000 % 2 else i % 300, nulls=0),
        "wide": column(pa.int64(), lambda _: chance.randrange(-(2**63), 2**63), nulls=0.5),
        "unsigned": column(pa.uint64(), lambda _: chance.randrange(2**64)),
        "ratio": column(pa.float32(), lambda _: chance.random()),
        "price": decimals(4),
        "big": decimals(18),
        "huge": decimals(38),
        "day": column(pa.date32(), lambda i: datetime.date.fromordinal(700_000 + i % 999)),
        "moment": column(pa.timestamp("ms", "UTC"), lambda i: i * 86_399_999),
        "word": column(pa.string(), lambda _: f"word {chance.randrange(90)}"),
        "text": column(pa.string(), lambda i: f"text {chance.random()}"[: i % 30]),
        "bytes": column(pa.binary(5), lambda _: chance.randbytes(5)),
        "nothing": pa.nulls(ROWS, pa.int32()),
    }
    schema = pa.schema((name, c.type, name != "id") for name, c in columns.items())
    return pa.table(columns, schema)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(spark, check, table, tmp_path, layout):
    pq.write_table(table, tmp_path / "t.parquet", **LAYOUTS[layout])
    spark.conf.set("spark.sql.files.maxPartitionBytes", "2m")
    register(spark, tmp_path)
    for condition in CONDITIONS:
        assert native_rows(check(digest(condition)))


def test_join_keys_filter_the_scan(spark, check, table, tmp_path):
    pq.write_table(table, tmp_path / "t.parquet", write_page_index=True, data_page_size=4000)
    register(spark, tmp_path)
    spark.sql("CREATE TABLE k USING parquet AS SELECT CAST(id * 9 AS INT) k FROM range(4)")
    for key in ["runs", "patchy", "id"]:
        outcome = check(f"SELECT count(*), sum(hash(*)) FROM t JOIN k ON {key} = k")
        assert outcome.rows[0][0] > 0


def test_statistics_prune_row_groups_and_pages(spark, table, tmp_path):
    options = {"row_group_size": 20_000, "data_page_size": 2000, "write_page_index": True}
    pq.write_table(table, tmp_path / "t.parquet", use_dictionary=["word"], **options)
    register(spark, tmp_path)
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set("spark.sql.execution.clickhouse", "true")
    assert scan_metric(spark.sql("SELECT text FROM t WHERE id = 30000"), "prunedRows") > ROWS - 3000
    assert scan_metric(spark.sql("SELECT id FROM t WHERE word = 'word 7x'"), "prunedRows") == ROWS


def test_statistics_never_hide_nan(spark, tmp_path):
    pq.write_table(pa.table({"f": [1.0, float("nan"), 2.0]}), tmp_path / "t.parquet")
    register(spark, tmp_path)
    for condition in ["f > 3", "f = double('NaN')", "f IN (7, double('NaN'))"]:
        assert harness.run_on_sne(spark, f"SELECT count(*) FROM t WHERE {condition}").rows == [(1,)]


def test_files_with_different_columns(spark, check, tmp_path):
    for name, columns in {
        "p=1": {"A": pa.array([1, 2], pa.int32()), "É": ["x", None]},
        "p=__HIVE_DEFAULT_PARTITION__": {"b": [1.5], "a": pa.array([3], pa.int64())},
    }.items():
        (tmp_path / name).mkdir()
        pq.write_table(pa.table(columns), tmp_path / name / "t.parquet")
    register(spark, tmp_path, "a LONG, b DOUBLE, `é` STRING, p INT")
    for condition in ["true", "b IS NULL", "`é` IS NOT NULL", "p = 1 OR b > 1"]:
        outcome = check(f"SELECT * FROM t WHERE {condition}")
        assert outcome.rows
        assert outcome.host_rows == 0


def test_spark_takes_over_in_the_middle_of_a_split(spark, check, tmp_path):
    """Only the last row group has a timestamp from before Spark's tables of the legacy calendar."""
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInRead", "LEGACY")
    moments = pa.array([*range(9999), -(10**17)], pa.timestamp("us", "UTC"))
    table = pa.table({"id": range(len(moments)), "moment": moments})
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=3000)
    register(spark, tmp_path)
    for condition in ["true", "id % 7 = 3"]:
        assert check(digest(condition)).host_rows > 0
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInRead", "EXCEPTION")
    assert "READ_ANCIENT_DATETIME" in check(digest()).error


def test_errors_are_sparks_and_name_the_file(spark, check, tmp_path):
    spark.range(50_000, numPartitions=1).write.parquet(str(tmp_path / "t"), compression="none")
    (file,) = (tmp_path / "t").glob("*.parquet")
    original = file.read_bytes()

    def assert_fails(error):
        outcome = check(digest())
        assert outcome.error == f"FAILED_READ_FILE.{error}"
        assert file.name in outcome.message

    register(spark, tmp_path / "t", "id STRING")
    assert_fails("PARQUET_COLUMN_DATA_TYPE_MISMATCH")
    register(spark, tmp_path / "t")
    # One changed value, which only Hadoop's checksums reveal.
    file.write_bytes(original[:9000] + bytes([original[9000] ^ 1]) + original[9001:])
    assert_fails("NO_HINT")
    file.write_bytes(original[:9000])
    assert_fails("NO_HINT")
    file.unlink()
    assert_fails("FILE_NOT_EXIST")
    spark.conf.set("spark.sql.files.ignoreMissingFiles", "true")
    assert check(digest()).rows == [(0, None)]


def test_other_file_systems_get_the_sessions_configuration(spark, check, table, tmp_path):
    (tmp_path / "a b").mkdir()
    pq.write_table(table, tmp_path / "a b" / "t.parquet", row_group_size=30_000)
    spark.conf.set("fs.viewfs.mounttable.test.link./data", tmp_path.as_uri())
    spark.conf.set("fs.viewfs.impl.disable.cache", "true")
    register(spark, "viewfs://test/data/a b")
    for condition in CONDITIONS[:2]:
        assert native_rows(check(digest(condition)))


def test_bucketed_tables_join_without_a_shuffle(spark, check):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.range(1000).selectExpr("id % 90 k", "id").write.bucketBy(4, "k").saveAsTable("b")
    outcome = check("SELECT x.id, y.id FROM b x JOIN b y ON x.k = y.k WHERE x.id < 9")
    assert not [node for node in outcome.nodes if "Exchange" in node]
    assert len(check("SELECT id FROM b WHERE k = 7").rows) == 12


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        pytest.param(b"\x19\x18\x06unused", b"\x19\x18\x06unuzed", id="path"),
        pytest.param(b"\x19\x18\x06unused\x15", b"\x19\x18\x06unused\x16", id="required-field"),
    ],
)
def test_damage_to_metadata_that_the_scan_does_not_use(spark, check, tmp_path, sound, damaged):
    file = tmp_path / "t.parquet"
    pq.write_table(pa.table({"id": [1], "unused": [2]}), file, use_dictionary=False)
    register(spark, tmp_path, "id LONG")
    assert sound in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(sound, damaged))
    outcome = check(digest())
    assert outcome.error.startswith("FAILED_READ_FILE")
    assert file.name in outcome.message

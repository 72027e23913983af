"""Structs, arrays and maps from the native Parquet reader, against Spark's."""

import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from parquet_support import digest, native_rows, register, scan_metric
from sne.jvm import java

ROWS = 6000
POINT = pa.struct({"x": pa.float64(), "tags": pa.list_(pa.string())})
TYPES = {
    "numbers": pa.list_(pa.int32()),
    "grid": pa.list_(pa.list_(pa.bool_())),
    "record": pa.struct({"n": pa.int16(), "text": pa.string(), "point": POINT}),
    "lines": pa.list_(pa.struct({"price": pa.decimal128(30, 2), "point": POINT})),
    "lookup": pa.map_(pa.string(), pa.map_(pa.int32(), pa.list_(pa.timestamp("ms", "UTC")))),
    "sure": pa.struct([("n", pa.int64(), False), ("all", pa.list_(pa.field("e", "int8", False)))]),
}
SMALL_PAGES = {
    "data_page_version": "1.0",
    "data_page_size": 200,
    "write_batch_size": 23,
    "row_group_size": 4000,
}
LAYOUTS = {
    "small-pages": {**SMALL_PAGES, "dictionary_pagesize_limit": 2000},
    "indexed": {**SMALL_PAGES, "write_page_index": True, "use_dictionary": False},
    "v2": {"data_page_version": "2.0", "use_compliant_nested_type": False, "compression": "zstd"},
}


def draw(chance, kind, may_be_null=True):
    if may_be_null and chance.random() < 0.12:
        return None
    if pa.types.is_struct(kind):
        return {field.name: draw(chance, field.type, field.nullable) for field in kind}
    items = range(chance.randrange(4) if chance.random() < 0.998 else 70)
    if pa.types.is_map(kind):
        return [(draw(chance, kind.key_type, False), draw(chance, kind.item_type)) for _ in items]
    if pa.types.is_list(kind):
        return [draw(chance, kind.value_type, kind.value_field.nullable) for _ in items]
    number = chance.randrange(-100, 100)
    if pa.types.is_string(kind):
        return f"{chance.randrange(900)} some text"[: abs(number) % 20]
    if pa.types.is_decimal(kind):
        return Decimal(number**11).scaleb(-2)
    return number > 0 if pa.types.is_boolean(kind) else number


@pytest.fixture(scope="module")
def table():
    chance = random.Random(1)
    columns = {
        name: pa.array([draw(chance, kind) for _ in range(ROWS)], kind)
        for name, kind in TYPES.items()
    }
    return pa.table({"id": range(ROWS), **columns})


@pytest.fixture(autouse=True)
def hash_maps(spark):
    spark.conf.set("spark.sql.legacy.allowHashOnMapType", "true")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(spark, check, table, tmp_path, layout):
    pq.write_table(table, tmp_path / "t.parquet", **LAYOUTS[layout])
    register(spark, tmp_path)
    for condition in ["true", "record.n > 0 AND numbers IS NOT NULL", "id % 911 = 910"]:
        assert native_rows(check(digest(condition)))[0][0] > 0


def test_fields_of_structs_are_columns_of_the_scan(spark, check, table, tmp_path):
    pq.write_table(table, tmp_path / "t.parquet")
    register(spark, tmp_path)
    fields = "id, record.text, record.point.x, record.point.tags, sure.n"
    for condition in ["record.point.x > 50", "record.n IS NULL AND record.point IS NOT NULL"]:
        outcome = check(digest(condition, fields))
        assert native_rows(outcome)[0][0] > 0
        assert "SneFilter" not in outcome.nodes
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set("spark.sql.execution.clickhouse", "true")
    assert scan_metric(spark.sql("SELECT id FROM t WHERE record.n > 100"), "prunedRows") == ROWS


def test_missing_and_differently_cased_fields(spark, check, table, tmp_path):
    pq.write_table(table, tmp_path / "t.parquet")
    register(
        spark,
        tmp_path,
        "id LONG, RECORD STRUCT<new: ARRAY<INT>, Point: STRUCT<y: INT>, N: LONG>,"
        " lines ARRAY<STRUCT<new: STRING>>, other MAP<INT, STRUCT<a: INT>>",
    )
    query = "SELECT * FROM t WHERE id % 40 = 0"
    assert native_rows(check(query))
    assert native_rows(check(digest("record.point.y IS NULL", "id, record.n, record.new")))
    spark.conf.set("spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", "true")
    assert check(query).host_rows > 0
    register(spark, tmp_path, "id LONG, numbers ARRAY<STRING>")
    assert check(query).error == "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"


def test_sparks_legacy_format(spark, check, tmp_path):
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    spark.range(50).selectExpr(
        "array(array(id, 1), array()) a",
        "array(nullif(id, 3)) b",
        "array(struct(id)) c",
        "map(id, array(NULL)) d",
    ).write.parquet(str(tmp_path / "t"))
    register(spark, tmp_path / "t")
    assert len(native_rows(check("SELECT * FROM t"))) == 50


def test_lists_of_old_writers(spark, check, tmp_path):
    jvm = java(spark).org.apache
    schema = jvm.parquet.schema.MessageTypeParser.parseMessageType("""message m {
        repeated int32 bare;
        repeated group rows { optional int32 a; repeated int32 b; }
        optional group thrift (LIST) { repeated group thrift_tuple { required int32 a; } }
        optional group pairs (LIST) { repeated group pair { required int32 a; required int32 b; } }
    }""")
    path = jvm.hadoop.fs.Path(str(tmp_path / "t.parquet"))
    writer = jvm.parquet.hadoop.example.ExampleParquetWriter.builder(path).withType(schema).build()
    for count in range(4):
        row = jvm.parquet.example.data.simple.SimpleGroup(schema)
        if count:
            thrift, pairs = row.addGroup("thrift"), row.addGroup("pairs")
        for i in range(count - 1):
            row.append("bare", i).addGroup("rows").append("b", i).append("b", count)
            thrift.addGroup(0).append("a", i)
            pairs.addGroup(0).append("a", i).append("b", count)
        writer.write(row)
    writer.close()
    register(spark, tmp_path)
    assert len(native_rows(check("SELECT * FROM t"))) == 4
    # Spark misreads this list once it has pruned the element to one field.
    assert check("SELECT pairs.a FROM t", fallback=True).error


def test_huge_values_make_small_batches(spark, check, tmp_path):
    """The file is tiny, but 2,048 of its rows would take 400 MB."""
    ends = pa.array(range(0, 4 * 2201, 4), pa.int32())
    texts = pa.DictionaryArray.from_arrays(
        [i % 2 for i in range(8800)], ["a" * 50_000, "b" * 50_001]
    )
    lists = {"texts": pa.ListArray.from_arrays(ends, texts), "ids": [[i] for i in range(2200)]}
    pq.write_table(pa.table(lists), tmp_path / "t.parquet", store_schema=False)
    register(spark, tmp_path)
    query = "SELECT ids, texts IS NULL FROM t"
    assert len(native_rows(check(query))) == 2200


def test_an_unused_column_may_be_anything(spark, check, tmp_path):
    deep = 1
    for _ in range(70):
        deep = {"inner": deep}
    pq.write_table(pa.table({"ΣΟΦΟΣ": [deep], "İd": [7]}), tmp_path / "t.parquet")
    register(spark, tmp_path, "`İD` LONG")
    assert native_rows(check("SELECT * FROM t")) == [(7,)]

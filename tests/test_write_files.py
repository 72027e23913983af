"""The contents of written Parquet files: every reader gets from them what it gets from Spark's."""

import math
import random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import harness
from fuzz import kinds
from fuzz.table import random_table
from sne.settings import configured
from sne_dev.execution import execute
from sne_dev.session import sne_settings
from write_support import assert_same_file, assert_sound_indexes, chunks, run, write_both

TIMESTAMPS = "spark.sql.parquet.outputTimestampType"
LEGACY_FORMAT = "spark.sql.parquet.writeLegacyFormat"
REBASE_MODES = [f"spark.sql.parquet.{kind}RebaseModeInWrite" for kind in ("datetime", "int96")]
SMALL_PAGES = {"parquet.page.row.count.limit": 37, "parquet.dictionary.page.size": 600}
SMALL_GROUPS = {"parquet.block.size": 20_000, "parquet.page.size": 300}

VARIANTS = [
    ({}, {}),
    ({"compression": "zstd", **SMALL_PAGES}, {TIMESTAMPS: "TIMESTAMP_MICROS"}),
    ({"compression": "gzip", **SMALL_GROUPS}, {LEGACY_FORMAT: "true"}),
    ({"compression": "none", "parquet.enable.dictionary": False, **SMALL_PAGES}, {}),
    ({"compression": "lz4_raw", **SMALL_PAGES}, {TIMESTAMPS: "TIMESTAMP_MICROS"}),
]
SEEDS = [1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 21))]


def saving(spark, query, **options):
    return lambda path: spark.sql(query).write.options(**options).parquet(path)


def duckdb_digest(folder, column):
    try:
        return duckdb.sql(f"SELECT sum(hash(id, {column})) FROM '{folder}/*.parquet'").fetchall()
    except duckdb.InvalidInputException as error:
        (refused,) = {word for word in ("UTF8", "out of range") if word in str(error)}
        return refused


def conditions(rng, table):
    for name, column in table.columns.items():
        value = rng.choice(column.pool)
        # parquet-java's own filters tell the zeros apart, and lose NaNs.
        is_odd = isinstance(value, float) and not 1e-30 < abs(value) < math.inf
        if not (pa.types.is_nested(column.kind.arrow) or is_odd):
            yield f"{name} {rng.choice(['=', '<', '>='])} {column.kind.literal(value)}"
    yield f"{rng.choice(list(table.columns))} IS NULL"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_tables_read_back_equal(spark, tmp_path, seed):
    rng = random.Random(seed)
    scalars = [kinds.scalar(name, rng) for name in [*kinds.SCALARS, "decimal"]]
    wide = [kinds.decimal(9, 2), kinds.decimal(18, 6), kinds.decimal(38, 18)]
    table = random_table(rng, [*scalars, *wide, *kinds.random_nested(rng)])
    table.register(spark, tmp_path)
    options, settings = VARIANTS[seed % len(VARIANTS)]
    for key, value in {**settings, "spark.sql.legacy.allowHashOnMapType": "true"}.items():
        spark.conf.set(key, value)
    want, got = write_both(spark, tmp_path, saving(spark, "SELECT * FROM t", **options))
    assert not got.error, got.message
    for file in got.files:
        assert_sound_indexes(spark, file)
    for column in table.columns:
        assert duckdb_digest(got.folder, column) == duckdb_digest(want.folder, column), column

    filtered = (
        f"SELECT {i}, sum(hash(id)) FROM t WHERE {c}" for i, c in enumerate(conditions(rng, table))
    )
    query = " UNION ALL ".join(["SELECT -1, sum(hash(*)) FROM t", *filtered])
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set("spark.sql.codegen.wholeStage", "false")
    spark.read.parquet(str(want.folder)).createOrReplaceTempView("t")
    with configured(spark, {"spark.sql.parquet.filterPushdown": "false"}):
        answer = sorted(execute(spark, query).rows)
    assert answer
    spark.read.parquet(str(got.folder)).createOrReplaceTempView("t")
    assert sorted(harness.run_on_sne(spark, query, fallback=True).rows) == answer
    for is_vectorised in ("true", "false"):
        spark.conf.set("spark.sql.parquet.enableVectorizedReader", is_vectorised)
        assert sorted(execute(spark, query).rows) == answer


@pytest.fixture
def mixed(spark):
    """Columns that keep, outgrow and never gain from a dictionary, over several pages."""
    spark.sql(
        """CREATE TABLE mixed USING parquet AS SELECT id, int(hash(id) % 4) AS few,
        if(id % 7 = 0, NULL, hash(id, 1) % 3000) AS some, id % 3 = 0 AS flag,
        xxhash64(id) / 7 AS score, concat('https://example.com/', md5(string(id DIV 2))) AS url,
        element_at(array('a', 'bb', 'ccc', 'a long name for it'), pmod(hash(id), 4) + 1) AS word,
        timestamp_seconds(1700000000 + id DIV 9) AS time, CAST(id / 7 AS DECIMAL(30, 4)) AS big,
        sequence(id % 5, 3) AS list, map(id % 3, named_struct('a', string(id % 50))) AS pairs
        FROM range(0, 70000, 1, 1)"""
    )


@pytest.mark.usefixtures("mixed")
def test_sizes_encodings_and_statistics_are_sparks(spark, tmp_path):
    digest = "sum(hash(url, time, big, list))"
    answer = spark.table("mixed").selectExpr(digest).first()
    for codec in ("snappy", "zstd", "gzip", "lz4", "lz4_raw", "none"):
        write = saving(spark, "SELECT * FROM mixed", compression=codec)
        want = run(spark, write, tmp_path / codec / "spark", {})
        got = run(spark, write, tmp_path / codec / "sne", sne_settings(fallback=False))
        assert "SneWriteFiles" in got.plans
        assert got.size < 1.1 * want.size, codec
        # pyarrow cannot read the large pages of Spark's own LZ4.
        assert_same_file(*got.files, *(tmp_path / "snappy" / "spark").glob("*.parquet"))
        assert spark.read.parquet(str(got.folder)).selectExpr(digest).first() == answer
        for ours, theirs in zip(chunks(*got.files), chunks(*want.files), strict=True):
            assert ours.total_compressed_size < 1.1 * theirs.total_compressed_size + 2000, ours
            assert set(ours.encodings) - {"RLE"} == set(theirs.encodings) - {"RLE", "BIT_PACKED"}
            assert ours.has_offset_index
            assert ours.has_column_index == theirs.has_column_index
            assert ours.statistics == theirs.statistics or ours.path_in_schema == "time"
    assert_sound_indexes(spark, *got.files)


@pytest.mark.usefixtures("mixed")
def test_row_groups_end_at_their_limits(spark, tmp_path):
    def groups(name, limit):
        write = saving(spark, "SELECT id, score FROM mixed", compression="none", **{name: limit})
        metadata = pq.read_metadata(*write_both(spark, tmp_path / name, write)[1].files)
        return [metadata.row_group(i) for i in range(metadata.num_row_groups)]

    by_rows = groups("parquet.block.row.count.limit", 30_000)
    assert [group.num_rows for group in by_rows] == [30_000, 30_000, 10_000]
    by_size = groups("parquet.block.size", 200_000)
    assert len(by_size) > 4
    assert all(180_000 < group.total_byte_size < 240_000 for group in by_size[:-1])


def test_statistics_never_hide_a_value(spark, tmp_path):
    query = """SELECT id, if(id = 150, double('NaN'), id) AS nan, double('-0.0') AS zero,
        concat(repeat('é', 40), id) AS cut, concat(repeat('x', 5000), id) AS long,
        binary(concat(unhex(repeat('FF', 70)), binary(string(id)))) AS highest,
        if(id < 100, NULL, -id) AS falling, CAST(NULL AS INT) AS absent
        FROM range(0, 300, 1, 1)"""
    _, got = write_both(spark, tmp_path, saving(spark, query, **SMALL_PAGES))
    assert_sound_indexes(spark, *got.files)
    column = {chunk.path_in_schema: chunk for chunk in chunks(*got.files)}
    unbounded = {name for name, chunk in column.items() if not chunk.statistics.has_min_max}
    assert unbounded == {"nan", "long", "absent"}
    assert {name for name in column if not column[name].has_column_index} == {"nan", "highest"}
    zero = column["zero"].statistics
    assert (repr(zero.min), repr(zero.max)) == ("-0.0", "0.0")
    assert column["absent"].statistics.null_count == 300
    rows = spark.read.parquet(str(got.folder))
    assert rows.where("nan > 1000").count() == 1
    assert rows.where(f"cut = '{'é' * 40}299'").count() == 1


def test_types_and_shapes_beyond_the_generator(spark, tmp_path):
    spark.conf.set("spark.sql.timeType.enabled", "true")
    spark.conf.set(TIMESTAMPS, "TIMESTAMP_MILLIS")
    query = """SELECT id, NULL AS nothing, array() AS no_elements, map() AS no_pairs,
        if(id < 9, TIME'01:02:03.456789', TIME'23:59:59') AS clock,
        timestamp_micros(id * 777 - 5000) AS millis,
        'Ab' COLLATE UTF8_LCASE AS collated, 'same' AS constant, '' AS empty,
        array(array(id, 1), array()) AS required, struct(id, struct(id AS `a.b c`) AS s) AS record,
        if(id = 5, sequence(1, 50000), NULL) AS one_long_list,
        repeat('ab', if(id = 9, 3000000, 1)) AS one_long_text
        FROM range(0, 3000, 1, 1)"""

    def write(path):
        frame = spark.sql(query).withMetadata("id", {"parquet.field.id": 7})
        frame.write.parquet(path)

    for legacy in ("false", "true"):
        spark.conf.set(LEGACY_FORMAT, legacy)
        _, got = write_both(spark, tmp_path / legacy, write)
        assert not got.error, got.message
        assert pq.read_schema(*got.files).field("id").metadata == {b"PARQUET:field_id": b"7"}


@pytest.mark.parametrize("timestamps", ["INT96", "TIMESTAMP_MICROS"])
def test_rebase_modes(spark, tmp_path, timestamps):
    spark.conf.set(TIMESTAMPS, timestamps)
    spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    source = "FROM range(0, 5000, 1, 1)"
    day = "date_from_unix_date(int(-141427 - {} * id)) AS day"
    time = "array(timestamp_micros(-2208988800000000 - {} * id), NULL) AS times"

    def write(name, *columns):
        query = f"SELECT {', '.join(columns)} {source}"
        return write_both(spark, tmp_path / name, saving(spark, query))[1]

    with configured(spark, dict.fromkeys(REBASE_MODES, "LEGACY")):
        assert not write("legacy", day.format(99), time.format(10**13)).error
    with configured(spark, dict.fromkeys(REBASE_MODES, "EXCEPTION")):
        assert not write("late", day.format(-1), time.format(-1)).error
        for name, column in (("day", day), ("time", time)):
            refused = write(name, column.format(1))
            assert refused.error == "TASK_WRITE_FAILED"
            assert "WRITE_ANCIENT_DATETIME" in refused.message

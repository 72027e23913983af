"""Cached tables: the engine decodes Spark's own cache, whichever of the two filled it."""

import pytest
from pyspark import StorageLevel
from pyspark.sql import Observation, functions

import harness
from applications import application, java_helpers
from sne.jvm import elements
from sne.settings import ENGINE, configured
from sne_dev.session import sne_settings

SCAN = "SneInMemoryTableScan"
ADAPTIVE = "spark.sql.adaptive.enabled"
BATCH_SIZE = "spark.sql.inMemoryColumnarStorage.batchSize"

# Between them these make Spark choose every compression scheme for every type that has it.
SHAPES = {
    "noise": "xxhash64(id)",
    "runs": "id DIV 300 - 5",
    "few": "xxhash64(id % 40)",
    "steps": "IF(id % 90 = 0, xxhash64(id), id * 3 - id % 2 * 100)",
}
NARROW = {
    "boolean": "{0} % 2 = 0",
    "byte": "tinyint({0} % 128)",
    "short": "smallint({0} % 32768)",
    "int": "int({0} % 2147483648)",
    "long": "{0}",
    "string": "repeat(string({0}), int(abs({0} % 3)))",
}
OTHERS = [
    "float(id / 7)",
    "IF(id = 5, double('NaN'), -id / 7)",
    "CAST(id / 8 - 99 AS DECIMAL(18, 3))",
    "CAST(xxhash64(id) AS DECIMAL(20)) * CAST(pow(10, id % 18) AS DECIMAL(18))",
    "date_from_unix_date(int(id))",
    "timestamp_micros(id * 999)",
    "CAST(timestamp_seconds(id % 9) AS TIMESTAMP_NTZ)",
    "make_time(int(id % 24), 1, 2)",
    "make_ym_interval(int(id))",
    "make_dt_interval(int(id))",
    "make_interval(0, int(id), 0, int(-id), 0, 0, 1.5)",
    "binary(repeat('b', int(id % 20)))",
    "string(id % 3) COLLATE UTF8_LCASE",
    "array_repeat(string(id), int(id % 4))",
    "map(id, array(id, NULL))",
    "named_struct('a', id, 'b', named_struct('c', nullif(string(id % 3), '1')))",
    "parse_json(to_json(struct(id)))",
    "NULL",
]


@pytest.fixture(autouse=True)
def empty_cache(spark):
    yield
    spark.catalog.clearCache()


def cache_on_sne(spark, query, how=""):
    with configured(spark, sne_settings(fallback=False)):
        spark.sql(f"CACHE {how} TABLE kept AS {query}")


def cache_every_type(spark, rows):
    spark.conf.set("spark.sql.timeType.enabled", "true")
    values = [form.format(f"({shape})") for form in NARROW.values() for shape in SHAPES.values()]
    values += OTHERS
    # Whole batches, and the start and end of some, are null.
    values += [
        f"IF(hash(id) % 4 = 0 OR id % 5000 NOT BETWEEN 9 AND 4000, NULL, {v})" for v in values
    ]
    columns = ", ".join(f"{value} AS c{i}" for i, value in enumerate(values))
    spark.sql(f"CACHE TABLE kept AS SELECT id, {columns} FROM range(0, {rows}, 1, 2)")


def rows_as_text(frame):
    """Compared inside Spark, since so many values take long to reach Python."""
    columns = [functions.col(name).cast("string") for name in frame.columns]
    return frame.select(functions.xxhash64(*columns))


def schemes_used(spark):
    """Pairs of a type and the scheme that some batch has for it."""
    scan = spark.table("kept")._jdf.queryExecution().sparkPlan().collectLeaves().head()
    buffers = scan.relation().cacheBuilder().cachedColumnBuffers().first().buffers()
    kinds = [kind for kind in NARROW for _ in SHAPES]
    return {(kind, buffers[1 + i][4]) for i, kind in enumerate(kinds)}


@pytest.mark.parametrize(
    ("compressed", "batch_size"), [("true", 5000), ("false", 5000), ("true", 333)]
)
def test_every_type_and_scheme(spark, check, compressed, batch_size):
    spark.conf.set("spark.sql.inMemoryColumnarStorage.compressed", compressed)
    spark.conf.set(BATCH_SIZE, batch_size)
    cache_every_type(spark, 11_000)
    outcome = check(lambda: rows_as_text(spark.table("kept")), ordered=True, fallback=True)
    assert len(outcome.rows) == 11_000, outcome.message
    assert SCAN in outcome.nodes
    sparse = check("SELECT * FROM kept WHERE id % 997 = 0", ordered=True)
    assert len(sparse.rows) == 12, sparse.message
    if (compressed, batch_size) == ("true", 5000):
        wanted = {(kind, 1) for kind in NARROW} | {(kind, 2) for kind in ("int", "long", "string")}
        assert schemes_used(spark) >= wanted | {("boolean", 3), ("int", 4), ("long", 5)}


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("filler", ["true", "false"], ids=["filled by SNE", "filled by Spark"])
def test_either_engine_reads_what_the_other_cached(spark, check, filler):
    rows = "SELECT id % 700 AS k, string(id % 9) AS s, sum(id) AS n FROM range(9000) GROUP BY ALL"
    queries = [
        "SELECT s, count(*), sum(n) FROM {0} WHERE s != '4' GROUP BY s",
        "SELECT count(*) FROM {0}",
        "SELECT a.s, sum(b.n) FROM {0} a JOIN {0} b USING (k) GROUP BY ALL",
        "SELECT k FROM {0} WHERE n = (SELECT max(n) FROM {0})",
        "SELECT k, k, s FROM {0} WHERE k < 0",
    ]
    want = [sorted(map(tuple, spark.sql(q.format(f"({rows})")).collect())) for q in queries]
    with configured(spark, {ENGINE: filler}):
        spark.sql(f"CACHE TABLE kept AS {rows}")
    for query, answer in zip(queries, want, strict=True):
        outcome = check(query.format("kept"))
        assert sorted(outcome.rows) == answer, outcome.message
        assert SCAN in outcome.nodes or not answer


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("level", ["MEMORY_ONLY", "DISK_ONLY", "MEMORY_AND_DISK_DESER"])
def test_first_reader_fills_the_cache_at_any_level(spark, level):
    read_at_level(spark, level)


def read_at_level(spark, level):
    with configured(spark, sne_settings(fallback=False)):
        frame = spark.range(0, 30_000, 1, 3).selectExpr("id", "string(id % 7) AS s")
        frame.persist(getattr(StorageLevel, level))
    for _ in range(2):
        outcome = harness.run_on_sne(spark, lambda: frame.selectExpr("sum(id)", "max(s)"))
        assert outcome.rows == [(sum(range(30_000)), "6")], outcome.message
        assert SCAN in outcome.nodes
    frame.unpersist(blocking=True)


@pytest.mark.full
def test_kryo_off_heap_and_compressed_blocks(tmp_path):
    settings = {
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.rdd.compress": "true",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": "64m",
    }
    with application(tmp_path, settings) as run:
        for level in ("MEMORY_ONLY", "DISK_ONLY", "OFF_HEAP", "MEMORY_AND_DISK_2"):
            run(read_at_level, level)


def read_through_another_serializer(spark):
    cache_on_sne(spark, "SELECT id, string(id % 3) AS s FROM range(500)")
    outcome = harness.check(spark, "SELECT s, sum(id) FROM kept WHERE id > 7 GROUP BY s")
    assert len(outcome.rows) == 3, outcome.message
    assert "SneHashAggregate" in outcome.nodes
    assert SCAN not in outcome.nodes


@pytest.mark.full
def test_another_serializer_gives_rows(tmp_path):
    settings = {
        "spark.driver.extraClassPath": str(java_helpers()),
        "spark.sql.cache.serializer": "OtherCacheSerializer",
    }
    with application(tmp_path, settings) as run:
        run(read_through_another_serializer)


@pytest.mark.parametrize(("prunes", "skipped"), [("true", 800), ("false", 0)])
def test_batches_are_pruned_by_their_statistics(spark, prunes, skipped):
    spark.conf.set(ADAPTIVE, "false")
    spark.conf.set(BATCH_SIZE, 100)
    spark.conf.set("spark.sql.inMemoryColumnarStorage.partitionPruning", prunes)
    cache_on_sne(spark, "SELECT id FROM range(0, 1000, 1, 2)")
    with configured(spark, sne_settings(fallback=False)):
        frame = spark.sql("SELECT id FROM kept WHERE id BETWEEN 390 AND 409")
        assert [row.id for row in frame.collect()] == list(range(390, 410))
    metrics = elements(frame._jdf.queryExecution().executedPlan().children())[0].metrics()
    assert metrics.apply("prunedRows").value() == skipped
    assert metrics.apply("numOutputRows").value() == 1000 - skipped


JOINED = """SELECT /*+ {} */ a.k, a.id + b.id AS n
    FROM (SELECT id, id % 500 AS k FROM range(2000)) a JOIN range(0, 900, 1, 3) b ON a.k = b.id"""
CLAIMS = [
    JOINED.format("MERGE(b)"),
    JOINED.format("SHUFFLE_HASH(b)") + " SORT BY k",
    "SELECT id % 500 AS k, length(max(string(id))) AS n FROM range(2000) GROUP BY k",
    "SELECT hash(id) % 500 AS k, id AS n FROM range(2000) ORDER BY k",
    "SELECT hash(id) % 500 AS k, id AS n FROM range(2000) CLUSTER BY k",
    "SELECT id AS k, id AS n FROM range(0, 2000, 1, 3)",
    "SELECT /*+ COALESCE(1) */ id % 9 AS k, id AS n FROM range(0, 2000, 1, 3)",
]


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("rows", CLAIMS, ids=range(len(CLAIMS)))
def test_cached_plan_has_the_partitioning_and_order_that_it_claims(spark, check, rows):
    """Spark's operators take both on trust, and lose rows if either is false."""
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    query = """SELECT /*+ MERGE(b) */ count(*), sum(hash(k, total, place))
        FROM (SELECT k, sum(n) OVER (PARTITION BY k) AS total FROM {}) a
        JOIN (SELECT id - 500 AS k, id AS place FROM range(3000)) b USING (k)"""
    want = [tuple(spark.sql(query.format(f"({rows})")).first())]
    cache_on_sne(spark, rows)
    assert check(query.format("kept")).rows == want


def test_claims_spare_the_shuffle_and_the_sort(spark, check):
    spark.conf.set(ADAPTIVE, "false")
    cache_on_sne(spark, "SELECT id % 50 AS k, id FROM range(2000) CLUSTER BY k")
    outcome = check("SELECT k, sum(id) OVER (PARTITION BY k) FROM kept")
    assert not {"SneShuffleExchange", "SneSort"} & set(outcome.nodes)


def test_long_values(spark, check):
    cache_on_sne(spark, "SELECT id, repeat(string(id % 3), 3000000) AS s FROM range(0, 7, 1, 1)")
    assert len(check("SELECT id, md5(s) FROM kept").rows) == 7


@pytest.mark.usefixtures("either_execution")
def test_error_while_filling_is_sparks(spark, check):
    cache_on_sne(spark, "SELECT 1 / (id - 5) AS x FROM range(9)", "LAZY")
    assert check("SELECT sum(x) FROM kept").error == "DIVIDE_BY_ZERO"


@pytest.mark.usefixtures("either_execution")
def test_scan_may_be_left_to_spark(spark, check):
    cache_on_sne(spark, "SELECT id FROM range(9) DISTRIBUTE BY id")
    spark.conf.set("spark.sne.sparkOperators", "InMemoryTableScan")
    outcome = check("SELECT sum(id) FROM kept", fallback=True)
    assert outcome.rows == [(36,)]
    assert SCAN not in outcome.nodes
    assert "Fallback InMemoryTableScan: listed" in outcome.plan


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("is_cached", [False, True])
def test_observed_metrics(spark, is_cached):
    observation = Observation()
    with configured(spark, sne_settings(fallback=True)):
        rows = spark.range(0, 5000, 1, 3).where("id % 2 = 0")
        rows = rows.observe(observation, functions.count("*").alias("n"))
        rows = rows.cache() if is_cached else rows
        assert rows.groupBy().sum().collect()[0][0] == sum(range(0, 5000, 2))
    assert observation.get == {"n": 2500}

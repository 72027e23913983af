"""Ranges, local tables, samples and `coalesce`: Spark's rows, each in Spark's partition."""

import pytest
from pyspark.sql import functions

from applications import stages_of
from harness import run_on_sne
from sne.settings import configured
from sne_dev.session import sne_settings

MOST, LEAST = 2**63 - 1, -(2**63)
PLACE = "spark_partition_id(), monotonically_increasing_id()"


@pytest.fixture(scope="module")
def table_path(root_session, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("partitions") / "t")
    columns = ["id", "id % 700 AS k", "nullif(string(id % 13), '3') AS s"]
    root_session.range(0, 15_000, 1, 5).selectExpr(*columns).write.parquet(path)
    return path


@pytest.fixture(autouse=True)
def table(spark, table_path):
    spark.conf.set("spark.sql.files.minPartitionNum", "5")
    spark.read.parquet(table_path).createTempView("t")


def placed(frame):
    """A summary that changes if any row is another, or in another place."""
    rows = frame.selectExpr(f"xxhash64(*, {PLACE}) AS h", "spark_partition_id() AS p")
    return rows.groupBy("p").agg(functions.count("*"), functions.bit_xor("h"))


@pytest.mark.parametrize(
    "bounds",
    [
        (0, 10_001, 1, 3),
        (50, -9000, -7, 4),
        (3, 5, 1, 7),
        (5, 5, 1, 2),
        (5, 9, -1, 2),
        (MOST - 5000, MOST, 3, 2),
        (LEAST + 5000, LEAST, -3, 2),
        (LEAST, MOST, 2**52 + 1, 3),
        (MOST, LEAST, -(2**52) - 1, 1),
    ],
    ids=str,
)
def test_range(spark, check, bounds):
    outcome = check(lambda: placed(spark.range(*bounds)))
    assert sum(row[1] for row in outcome.rows) == len(range(*bounds[:3])), outcome.message
    assert "SneRange" in outcome.nodes or not outcome.rows


@pytest.mark.parametrize("generates_code", ["true", "false"])
@pytest.mark.parametrize("step", [1, MOST])
def test_range_that_overflows_in_spark_is_sparks(spark, check, generates_code, step):
    spark.conf.set("spark.sql.codegen.wholeStage", generates_code)
    assert "Range" in check(lambda: spark.range(LEAST, MOST, step, 1).limit(4)).nodes


def test_endless_range_stops_at_a_limit(check):
    outcome = check(f"SELECT * FROM range(0, {MOST}, 1, 3) WHERE id % 5 = 1 LIMIT 2", ordered=True)
    assert outcome.rows == [(1,), (6,)]
    assert "SneRange" in outcome.nodes


def test_ranges_and_local_tables_are_reused_only_if_equal(spark, check):
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    sources = ["range(4)", "range(4)", "range(5)", *(f"VALUES {n}L, 9L v(id)" for n in (1, 1, 2))]
    parts = [f"(SELECT /*+ REPARTITION(3, id) */ id FROM {source})" for source in sources]
    assert check(" UNION ALL ".join(parts)).nodes.count("ReusedExchange") == 2


@pytest.mark.parametrize("count", [1, 7, 5000])
def test_local_table(spark, check, count):
    rows = spark.range(count).selectExpr("id", "nullif(string(id), '2')", "array(id, NULL)")
    local = spark.createDataFrame(rows.toArrow())
    spark.conf.set("spark.sql.leafNodeDefaultParallelism", "3")
    rule = "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation"
    spark.conf.set("spark.sql.optimizer.excludedRules", rule)
    assert "SneLocalTableScan" in check(lambda: placed(local)).nodes


def test_local_rows_are_collected_without_a_job(spark):
    with configured(spark, sne_settings(fallback=False)):
        frame = spark.sql("SELECT * FROM VALUES 1, 2, 3")
        actions = [frame.collect, frame.limit(2).offset(1).collect, lambda: frame.tail(1)]
        results, stages = stages_of(spark, lambda: [action() for action in actions])
    assert results == [[(1,), (2,), (3,)], [(2,)], [(3,)]]
    assert not stages
    assert frame._jdf.queryExecution().executedPlan().nodeName() == "SneLocalTableScan"


def test_query_without_a_table(check):
    outcome = check(f"SELECT rand(3), {PLACE} UNION ALL SELECT rand(3), {PLACE}")
    assert len(outcome.rows) == 2
    assert outcome.nodes.count("SneOneRowRelation") == 2


def test_tail(spark):
    with configured(spark, sne_settings(fallback=False)):
        assert spark.range(0, 9000, 1, 4).where("id % 2 = 0").tail(2) == [(8996,), (8998,)]


@pytest.mark.parametrize("generates_code", ["true", "false"])
@pytest.mark.parametrize(
    ("replaces", "fraction", "seed"),
    [
        (False, 0.3, 42),
        (False, 0.001, -7),
        (False, 1.0, 1),
        (False, 0.0, 1),
        (True, 0.3, 42),
        (True, 0.0004, LEAST),
        (True, 2.5, MOST),
        (True, 39.5, -1),
        (True, 0.0, 1),
    ],
)
def test_sample(spark, check, generates_code, replaces, fraction, seed):
    spark.conf.set("spark.sql.codegen.wholeStage", generates_code)
    rows = spark.table("t").where("k % 9 != 0")
    outcome = check(lambda: placed(rows.sample(replaces, fraction, seed)))
    assert "SneSample" in outcome.plan, outcome.message
    assert bool(outcome.rows) == (fraction > 0)


def test_many_copies_are_left_to_spark(spark, check):
    outcome = check(lambda: placed(spark.range(50).sample(True, 40.0, 1)), fallback=True)
    assert "Fallback Sample: the fraction is not below 40" in outcome.plan


def test_random_split(spark, check):
    parts = [
        check(lambda i=i: placed(spark.table("t").select("s", "id").randomSplit([2.0, 7.0], 5)[i]))
        for i in range(2)
    ]
    assert sum(row[1] for part in parts for row in part.rows) == 15_000
    assert all("SneSample" in part.nodes for part in parts)


SAMPLE = "TABLESAMPLE (30 PERCENT) REPEATABLE (3)"


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT id FROM t {SAMPLE} WHERE k < 90",
        f"SELECT id FROM t {SAMPLE} UNION ALL SELECT id FROM t {SAMPLE}",
        f"SELECT id FROM (SELECT id FROM t UNION ALL SELECT id FROM range(99)) {SAMPLE}",
        f"SELECT id FROM (SELECT id FROM t {SAMPLE}) TABLESAMPLE (50 PERCENT) REPEATABLE (4)",
        f"SELECT id FROM (SELECT /*+ COALESCE(2) */ * FROM t) {SAMPLE}",
        f"SELECT /*+ COALESCE(2) */ id FROM t {SAMPLE}",
        f"SELECT id FROM (SELECT * FROM t SORT BY s, id) {SAMPLE}",
        # The join's keys must not thin out the rows below the sample.
        f"SELECT t.id FROM t {SAMPLE} JOIN range(5) r ON t.k = r.id",
        f"SELECT /*+ BROADCAST(a) */ b.id FROM t {SAMPLE} a JOIN t b USING (id)",
        f"SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ t.id, r.id FROM t {SAMPLE}, range(2) r",
        f"SELECT id FROM (SELECT t.id FROM t JOIN range(300) r ON t.k = r.id) {SAMPLE}",
        f"SELECT count(*) FROM t {SAMPLE}",
    ],
    ids=range(12),
)
def test_sample_among_other_operators(check, query):
    outcome = check(query)
    assert outcome.rows, outcome.message
    assert "SneSample" in outcome.nodes


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_join_below_a_sample_stays_as_spark_plans_it(spark, check, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "1000")
    joined = "SELECT a.id FROM t a JOIN (SELECT id FROM t WHERE k = 5) b ON a.id = b.id"
    outcome = check(f"SELECT id FROM ({joined}) {SAMPLE}")
    assert outcome.rows, outcome.message
    joined = "SELECT a.id FROM t a JOIN t b ON a.id = b.id + 1"
    assert "SneSortMergeJoin" in check(f"SELECT sum(hash(id)) FROM ({joined}) {SAMPLE}").nodes


def test_row_that_a_sample_drops_raises_no_error(spark, check):
    kept = {row.id for row in spark.range(0, 20, 1, 1).sample(0.5, 1).collect()}
    for zero in (min(kept), min(set(range(20)) - kept)):
        quotients = spark.range(0, 20, 1, 1).selectExpr(f"1 / (id - {zero})")
        outcome = check(lambda rows=quotients: rows.sample(0.5, 1))
        assert outcome.error == ("DIVIDE_BY_ZERO" if zero in kept else "")


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize(
    "rows",
    [
        "SELECT id, explode(array(s, 'x')) FROM t WHERE k > 5",
        f"SELECT id, rand(1), {PLACE} FROM t",
        "SELECT t.id, r.id AS other FROM t LEFT JOIN range(300) r ON t.k = r.id",
        "SELECT * FROM t SORT BY s, id",
        "SELECT id FROM t UNION ALL SELECT id FROM range(0, 50, 1, 3)",
        "SELECT * FROM range(0)",
    ],
    ids=range(6),
)
def test_coalesce(spark, check, rows, count):
    outcome = check(lambda: placed(spark.sql(rows).coalesce(count).select("*", functions.rand(2))))
    assert not outcome.error, outcome.message
    assert "SneCoalesce" in outcome.nodes or not outcome.rows


def test_coalesce_of_no_partitions_has_one(spark, check, tmp_path):
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    nothing = spark.read.schema("id LONG").parquet(str(tmp_path))
    outcome = check(lambda: nothing.coalesce(1).groupBy().count())
    assert outcome.rows == [(0,)]
    assert "SneCoalesce" in outcome.nodes


def test_coalesce_gives_spark_its_partitions(spark, tmp_path):
    query = "SELECT /*+ COALESCE(2) */ k, count(*) FROM t GROUP BY k"
    spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", "false")
    outcome = run_on_sne(spark, query)
    assert len(outcome.rows) == 700
    assert "SneCoalesce" in outcome.nodes
    with configured(spark, sne_settings(fallback=False)):
        spark.sql(query).write.json(str(tmp_path / "out"))
    assert len(list(tmp_path.glob("out/*.json"))) == 2

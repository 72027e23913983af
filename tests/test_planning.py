"""What Spark's planner relies on still holds: order, partitioning, reuse and adaptive plans."""

import pytest

from sne.settings import configured
from sne_dev.execution import execute
from sne_dev.session import sne_settings

ADAPTIVE = "spark.sql.adaptive.enabled"
BROADCAST_LIMIT = "spark.sql.autoBroadcastJoinThreshold"


@pytest.fixture(scope="module")
def table_paths(root_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    columns = ["id", "id * 7919 % 500 AS k", "concat('s', id) AS s", "id % 10 AS p"]
    facts = root_session.range(0, 6000, 1, 3).selectExpr(*columns)
    facts.write.parquet(f"{folder}/t")
    facts.write.partitionBy("p").parquet(f"{folder}/parted")
    root_session.range(500).selectExpr("id AS k", "id % 50 AS v").write.parquet(f"{folder}/d")
    return {name: f"{folder}/{name}" for name in ("t", "parted", "d")}


@pytest.fixture(autouse=True)
def tables(spark, table_paths):
    for name, path in table_paths.items():
        spark.read.parquet(path).createTempView(name)


@pytest.mark.usefixtures("either_execution")
def test_hash_join_replaces_merge_unless_hinted_or_left_to_spark(spark, check):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    query = "SELECT {} id, v FROM t JOIN d ON t.k = d.k"
    assert "SneShuffledHashJoin" in check(query.format("")).nodes
    assert "SneSortMergeJoin" in check(query.format("/*+ MERGE(d) */")).nodes
    spark.conf.set("spark.sne.sparkOperators", "ShuffledHashJoin,SortMergeJoin")
    assert "SortMergeJoin" in check(query.format(""), fallback=True).nodes


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize(
    "source",
    [
        "SELECT k, id FROM t JOIN d USING (k)",
        "SELECT /*+ MERGE(d) */ k, id FROM t JOIN d USING (k)",
        "SELECT k, max(s) FROM t GROUP BY k",
        "SELECT k, v FROM (SELECT k, max(s) AS m FROM t GROUP BY k) JOIN d USING (k) WHERE m > 's'",
    ],
)
def test_order_survives_a_sort_that_spark_finds_redundant(spark, check, source):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    keys = [row[0] for row in check(f"SELECT * FROM ({source}) SORT BY k").rows]
    assert keys
    assert keys == sorted(keys)


def test_join_becomes_a_broadcast_at_run_time(spark, check):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    spark.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", "1m")
    assert "SneBroadcastHashJoin" in check("SELECT id, v FROM t JOIN d USING (k)").nodes


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "LEFT ANTI"])
def test_skewed_partitions_are_split(spark, check, kind):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    spark.conf.set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "1k")
    spark.conf.set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k")
    skewed = "SELECT s, CASE WHEN id % 50 = 0 THEN id ELSE 1 END AS k FROM t"
    outcome = check(f"SELECT s FROM ({skewed}) {kind} JOIN d USING (k)")
    assert "SneShuffledHashJoin(skew=true)" in outcome.nodes


@pytest.mark.usefixtures("either_execution")
def test_pruning_shares_the_joins_broadcast(spark, check):
    query = "SELECT sum(id) FROM parted JOIN d ON p = d.k WHERE v = 3"
    outcome = check(query)
    assert 0 < outcome.files_read <= 3
    if spark.conf.get(ADAPTIVE) == "true":  # the driver reads the small table without a job
        assert "SneBroadcastExchange" not in outcome.nodes
    spark.conf.set("spark.sne.rewrites", "false")
    outcome = check(query)
    assert 0 < outcome.files_read <= 3
    assert "ReusedExchange" in outcome.nodes


@pytest.mark.usefixtures("either_execution")
def test_exchanges_and_subqueries_are_reused(spark, check):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    totals = "WITH c AS (SELECT k, sum(id) AS n FROM t JOIN d USING (k) WHERE v < 9 GROUP BY k)"
    outcome = check(f"{totals} SELECT a.k, b.k FROM c a JOIN c b USING (n)")
    assert outcome.nodes.count("SneScan parquet") == 2
    top = "(SELECT max(v) FROM d)"
    assert "ReusedSubquery" in check(f"SELECT k + {top} FROM t WHERE id < {top}").nodes


@pytest.mark.usefixtures("either_execution")
def test_bucketed_tables_need_no_shuffle(spark, check):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    for name in "td":
        spark.table(name).write.bucketBy(4, "k").sortBy("k").saveAsTable(f"bucketed_{name}")
    query = "SELECT k, sum(v), max(s) FROM {} JOIN bucketed_d USING (k) GROUP BY k"
    both = "(SELECT * FROM bucketed_t UNION ALL SELECT * FROM bucketed_t WHERE id > 9)"
    for source in ("bucketed_t", both, "t"):
        sparks = execute(spark, query.format(source)).nodes.count("Exchange")
        assert check(query.format(source)).nodes.count("SneShuffleExchange") == sparks
    assert "SneShuffleExchange" not in check(query.format("bucketed_t")).nodes


@pytest.mark.parametrize("operators", ["", "ObjectHashAggregate", "Filter"])
@pytest.mark.parametrize("condition", ["v = 3", "v % 7 = 9"], ids=["some", "none"])
def test_bloom_filters(spark, check, operators, condition):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    spark.conf.set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "1")
    spark.conf.set("spark.sne.sparkOperators", operators)
    query = f"SELECT id FROM t JOIN d USING (k) WHERE {condition}"
    assert "might_contain" in check(query, fallback=bool(operators)).plan


@pytest.mark.usefixtures("either_execution")
def test_actions_that_take_part_of_a_result(spark, capsys):
    def act():
        frame = spark.sql("SELECT id, upper(s) FROM t WHERE k < 100")
        frame.show(3)
        return (
            capsys.readouterr().out,
            frame.take(900),
            frame.tail(3),
            frame.offset(5).limit(4).collect(),
            list(frame.toLocalIterator()),
            list(frame.orderBy("id").limit(5).toLocalIterator()),
            frame.limit(900).rdd.count(),
            frame.isEmpty(),
        )

    want = act()
    with configured(spark, sne_settings(fallback=False)):
        assert act() == want


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("layout", ["", "PARTITIONED BY (p)", "CLUSTERED BY (p) INTO 2 BUCKETS"])
def test_insert_runs_its_query_natively(spark, layout):
    query = "SELECT max(s) AS m, sum(v) AS n, p FROM t JOIN d USING (k) GROUP BY p"
    spark.sql(f"CREATE TABLE out (m STRING, n BIGINT, p BIGINT) USING parquet {layout}")
    with configured(spark, sne_settings(fallback=False)):
        insert = spark.sql(f"INSERT INTO out {query}")
        spark.sql(f"CREATE TABLE copy USING parquet {layout} AS {query}")
    plan = insert._jdf.queryExecution().executedPlan().toString()
    assert "SneHashAggregate" in plan.split("== Initial Plan ==")[0]
    want = sorted(spark.sql(query).collect())
    assert sorted(spark.table("out").collect()) == want
    assert sorted(spark.table("copy").collect()) == want


@pytest.mark.usefixtures("either_execution")
def test_cached_results(spark):
    query = "SELECT v, count(*) FROM {} JOIN d USING (k) GROUP BY v"
    want = sorted(spark.sql(query.format("t")).collect())
    with configured(spark, sne_settings(fallback=False)):
        spark.sql("CACHE TABLE keys AS SELECT DISTINCT k, id FROM t")
        assert sorted(spark.sql(query.format("keys")).collect()) == want
    spark.sql("UNCACHE TABLE keys")

"""Native shuffles and broadcasts, as Spark's scheduler and adaptive execution use them."""

import pytest
from pyspark.sql import functions

from exchange_jobs import check_row_checksums
from harness import run_on_sne

NO_BROADCAST = ("spark.sql.autoBroadcastJoinThreshold", "-1")
# With the rewrites on, executors read a small table themselves and nothing is broadcast.
NO_REWRITES = ("spark.sne.rewrites", "false")


@pytest.fixture(scope="module")
def tables(root_session):
    root_session.sql("CREATE DATABASE exchange")
    root_session.sql("""
        CREATE TABLE exchange.fact USING parquet AS SELECT
          id, CAST(IF(id % 3 = 0, 7, id % 50) AS INT) AS k,
          IF(id % 11 = 0, NULL, concat(repeat('é', CAST(id % 9 AS INT)), id % 23)) AS s,
          IF(id % 13 = 0, NULL, CAST(id * 1234567.89 - 1e9 AS DECIMAL(30, 2))) AS m,
          CASE id % 4 WHEN 0 THEN double('NaN') WHEN 1 THEN -0.0D ELSE id / 7 END AS d,
          id % 2 = 0 AS b
        FROM range(0, 6000, 1, 4)""")
    root_session.sql("""
        CREATE TABLE exchange.dim USING parquet AS
        SELECT CAST(nullif(id, 3) AS INT) AS k, concat('name', id % 5) AS name FROM range(40)""")
    root_session.sql("""
        CREATE TABLE exchange.parts USING parquet PARTITIONED BY (k) AS
        SELECT id, CAST(id % 10 AS INT) AS k FROM range(0, 200, 1, 1)""")


@pytest.fixture(autouse=True)
def use_tables(spark, tables):
    spark.sql("USE exchange")


@pytest.mark.parametrize(
    "keys",
    ["7", "7, s, m", "7, d, b", "7, k + 1", "1", pytest.param("2500, id", marks=pytest.mark.full)],
)
def test_rows_land_in_sparks_partitions(spark, keys):
    def query():
        count, *columns = keys.split(", ")
        frame = spark.table("fact").repartition(int(count), *map(functions.expr, columns))
        return frame.withColumn("part", functions.spark_partition_id())

    want = sorted((row.id, row.part) for row in query().collect())
    got = run_on_sne(spark, query, fallback=True)
    assert "SneShuffleExchange" in got.nodes
    assert sorted((row[0], row[-1]) for row in got.rows) == want


@pytest.mark.parametrize("order", ["s DESC NULLS FIRST, id", "m, id DESC", "d DESC, id", "b, id"])
def test_ranges_give_a_total_order(spark, check, order):
    spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", "false")
    assert "SneShuffleExchange" in check(f"SELECT * FROM fact ORDER BY {order}", ordered=True).nodes


def test_ranges_are_even_though_their_inputs_are_not(spark):
    spark.sql("CREATE TABLE uneven USING parquet AS SELECT id FROM range(0, 200000, 1, 1)")
    spark.sql("INSERT INTO uneven SELECT id FROM range(-3000, 0, 1, 6)")
    spark.conf.set("spark.sql.files.minPartitionNum", "7")
    ranges = "SELECT /*+ REPARTITION_BY_RANGE(8, id) */ id FROM uneven"
    outcome = run_on_sne(spark, f"SELECT count(*) FROM ({ranges}) GROUP BY spark_partition_id()")
    assert len(outcome.rows) == 8, outcome.message
    assert all(15_000 < size < 36_000 for (size,) in outcome.rows)


@pytest.mark.parametrize("text", ["rpad(md5(string(id)), 300, 'é')", "lpad(id, 300, 'é')"])
def test_ranges_of_long_strings_are_even_wherever_they_differ(spark, check, text):
    spark.sql("DROP TABLE IF EXISTS texts")
    spark.sql(f"CREATE TABLE texts USING parquet AS SELECT id, {text} AS s FROM range(8000)")
    ranges = "SELECT /*+ REPARTITION_BY_RANGE(4, s) */ id FROM texts"
    outcome = run_on_sne(spark, f"SELECT count(*) FROM ({ranges}) GROUP BY spark_partition_id()")
    assert len(outcome.rows) == 4, outcome.message
    assert all(1200 < size < 2800 for (size,) in outcome.rows)
    spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", "false")
    spark.conf.set("spark.sql.shuffle.partitions", "5")
    check("SELECT id FROM texts ORDER BY s DESC, id", ordered=True)


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("SELECT count(*) FROM (SELECT /*+ REPARTITION(3) */ 1 FROM fact)", 1),
        ("SELECT * FROM fact WHERE id < 0 ORDER BY s", 0),
        ("SELECT count(*) FROM fact, dim", 1),
        ("SELECT id FROM fact JOIN dim ON fact.k = dim.k AND name = 'none'", 0),
        ("SELECT id FROM fact WHERE k NOT IN (SELECT k FROM dim)", 0),
        ("SELECT DISTINCT k FROM fact WHERE k NOT IN (SELECT k FROM dim WHERE k > 3)", 14),
    ],
)
def test_exchanges_without_rows_or_columns(check, query, count):
    assert len(check(query).rows) == count


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("hint", ["BROADCAST", "MERGE"])
def test_a_fallen_back_join_reads_native_exchanges(spark, check, hint):
    spark.conf.set("spark.sne.sparkOperators", "BroadcastHashJoin,SortMergeJoin")
    condition = "f.id > length(d.name)"
    query = f"SELECT /*+ {hint}(d) */ f.*, name FROM fact f JOIN dim d ON f.k = d.k AND {condition}"
    nodes = check(query, fallback=True).nodes
    assert {"BroadcastHashJoin", "SortMergeJoin"} & set(nodes)
    assert {"SneBroadcastExchange", "SneShuffleExchange"} & set(nodes)


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("hint", ["BROADCAST", "MERGE"])
def test_exchanges_are_reused(spark, check, hint):
    spark.conf.set(*NO_REWRITES)
    outcome = check(f"""
        SELECT /*+ {hint}(x), {hint}(y) */ f.id, x.name, y.name
        FROM fact f JOIN dim x ON f.k = x.k JOIN dim y ON CAST(f.id AS INT) = y.k""")
    assert "ReusedExchange" in outcome.nodes


@pytest.mark.usefixtures("either_execution")
def test_pruning_shares_the_joins_broadcast(spark, check):
    spark.conf.set(*NO_REWRITES)
    outcome = check("SELECT id FROM parts p JOIN dim d ON p.k = d.k WHERE name = 'name3'")
    assert len(outcome.rows) == 20
    assert "SneSubqueryBroadcast" in outcome.nodes
    assert outcome.nodes.count("SneBroadcastExchange") == 1
    assert "ReusedExchange" in outcome.nodes


def test_a_skewed_partition_is_split(spark, check):
    spark.conf.set(*NO_BROADCAST)
    spark.conf.set("spark.sql.files.maxPartitionBytes", "30k")
    spark.conf.set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "100")
    spark.conf.set("spark.sql.adaptive.skewJoin.skewedPartitionFactor", "1.5")
    spark.conf.set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k")
    assert "skewed" in check("SELECT id, s, name FROM fact f JOIN dim d ON f.k = d.k").plan


def test_a_join_that_turns_out_small_reads_locally(spark, check):
    spark.conf.set(*NO_BROADCAST)
    spark.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", "10k")
    outcome = check("SELECT id, s, name FROM fact f JOIN dim d ON f.k = d.k")
    assert "SneBroadcastHashJoin" in outcome.nodes
    assert "AQEShuffleRead local" in outcome.plan


def test_compact_blocks_do_not_make_a_table_look_small(spark, check):
    spark.conf.set(*NO_BROADCAST)
    spark.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", "50k")  # the rows take 96 kB
    outcome = check("SELECT count(*) FROM fact x JOIN fact y ON x.id = y.id + 1")
    assert "SneBroadcastHashJoin" not in outcome.nodes


def test_a_broadcast_keeps_to_sparks_size_limit(spark, check):
    spark.conf.set(*NO_REWRITES)
    spark.conf.set("spark.sql.maxBroadcastTableSize", "100")
    assert check("SELECT /*+ BROADCAST(d) */ id FROM fact f JOIN dim d ON f.k = d.k").error


def test_row_checksums_ignore_order(spark):
    check_row_checksums(spark)

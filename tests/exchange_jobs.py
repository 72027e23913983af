"""Jobs that pass rows through every kind of exchange, for any deployment to run."""

import harness
from sne.jvm import java
from sne.settings import configured

ORDERS = "SELECT id, id % 100 AS k, concat('order ', id % 997) AS s FROM range(0, 20000, 1, 4)"

QUERIES = (
    "SELECT k, count(*), max(s) FROM orders GROUP BY k",
    "SELECT /*+ REPARTITION(3) */ * FROM orders WHERE k = 7",
    "SELECT /*+ REPARTITION(300, id) */ id FROM orders WHERE k < 4",
    "SELECT /*+ MERGE(x) */ x.a, y.s FROM orders x JOIN orders y ON x.id = y.id + 1 AND x.k = 3",
    "SELECT /*+ BROADCAST(y) */ y.s, x.a FROM orders x JOIN orders y ON x.id = y.k AND y.id < 300",
    "SELECT max(s) FROM (SELECT s FROM orders ORDER BY id DESC LIMIT 500)",
    "SELECT k, count(*) FROM orders WHERE id < 0 GROUP BY k",
)
SORTED = "SELECT * FROM orders WHERE k < 5 ORDER BY s DESC, id"


def create_orders(spark, location):
    spark.sql(ORDERS).write.mode("ignore").parquet(str(location))
    orders = spark.read.parquet(str(location)).selectExpr("*", "array(id, k) AS a")
    orders.createOrReplaceTempView("orders")


def check_exchanges(spark, location):
    create_orders(spark, location)
    # With the rewrites on, executors read small tables themselves.
    spark.conf.set("spark.sne.rewrites", "false")
    outcomes = [harness.check(spark, query) for query in QUERIES]
    outcomes.append(harness.check(spark, SORTED, ordered=True))
    assert not any(outcome.error for outcome in outcomes), [o.message for o in outcomes]
    nodes = {node for outcome in outcomes for node in outcome.nodes}
    assert {"SneScan parquet", "SneShuffleExchange", "SneBroadcastExchange"} <= nodes, nodes


def check_row_checksums(spark):
    """A map task's checksum follows its rows and their partitions, but not their order."""
    tracker = java(spark).org.apache.spark.SparkEnv.get().mapOutputTracker()

    def top_of_each_group(rows):
        return rows.selectExpr("rank() OVER (PARTITION BY n % 3 ORDER BY n) AS r").where("r < 3")

    def checksum(column, *partitioning):
        def query():
            # Not a single partition, which a window would need no shuffle for.
            rows = spark.range(0, 10000, 1, 2).selectExpr(f"{column} AS n")
            rows = rows.selectExpr("n", "string(n) AS s")
            return rows.repartition(*partitioning) if partitioning else top_of_each_group(rows)

        first = spark.sparkContext._jsc.sc().newShuffleId()
        outcome = harness.run_on_sne(spark, query)
        assert "SneShuffleExchange" in outcome.nodes, outcome.message
        return tracker.shuffleStatuses().apply(first + 1).mapStatuses()[0].checksumValue()

    settings = {
        "spark.sql.shuffle.orderIndependentChecksum.enabled": "true",
        "spark.sql.execution.sortBeforeRepartition": "false",
    }
    with configured(spark, settings):
        for partitioning in [(1,), (3, "n")]:
            forward = checksum("id", *partitioning)
            assert checksum("4999 - id", *partitioning) == forward
            assert checksum("id + 1", *partitioning) != forward
        assert checksum("id", 3) != checksum("4999 - id", 3)
        assert checksum("id") == checksum("4999 - id")

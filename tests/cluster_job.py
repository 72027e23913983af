"""The application that test_cluster.py submits. It fails by raising."""

from pyspark.sql import SparkSession

from harness import assert_native, run_on_sne
from sne import tpc
from sne.answers import Answers

# Broadcast and shuffled joins, a subquery, a roll-up and a window.
QUERIES = ("q1", "q27", "q93", "q98")
EXECUTORS = 2


def main():
    spark = SparkSession.builder.config(
        map={
            "spark.ui.enabled": "false",
            "spark.log.level": "WARN",
            "spark.sql.shuffle.partitions": "5",
            "spark.cores.max": str(EXECUTORS),
            "spark.scheduler.minRegisteredResourcesRatio": "1.0",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        }
    ).getOrCreate()
    executors = spark.sparkContext._jsc.sc().getExecutorIds().size()
    assert executors == EXECUTORS, f"{executors} executors"
    dataset = tpc.Dataset("tpcds", 1)
    dataset.register(spark)
    answers = Answers(dataset, lambda: spark)
    for name in QUERIES:
        query = tpc.queries("tpcds")[name]
        got = run_on_sne(spark, query.text)
        assert not (difference := answers.difference(query, got)), f"{name}: {difference}"
        assert_native(got)


if __name__ == "__main__":
    main()

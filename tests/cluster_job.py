"""The application that test_cluster.py submits. It fails by raising.

With the argument `all` it runs every TPC query, and otherwise a few.
"""

import sys

from pyspark.sql import SparkSession

from harness import assert_native, run_on_sne
from sne_dev import tpc
from sne_dev.answers import Answers

# Broadcast and shuffled joins, a subquery, a roll-up and a window.
QUERIES = ("q1", "q27", "q93", "q98")
EXECUTORS = 2


def check_suite(spark, suite, names):
    dataset = tpc.Dataset(tpc.SUITES[suite], 1)
    dataset.register(spark)
    answers = Answers(dataset, lambda: spark)
    for name in names:
        query = tpc.queries(suite)[name]
        got = run_on_sne(spark, query.text)
        assert not (difference := answers.difference(query, got)), f"{name}: {difference}"
        assert_native(got)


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
    if sys.argv[1] == "all":
        for suite in tpc.SUITES:
            check_suite(spark, suite, tpc.queries(suite))
    else:
        check_suite(spark, "tpcds", QUERIES)


if __name__ == "__main__":
    main()

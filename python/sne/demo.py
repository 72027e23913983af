"""`make demo`: a few TPC-DS queries in local Spark with SNE off and on."""

import sys

from sne import tpc
from sne.answers import Answers
from sne.execution import execute
from sne.session import ENGINE, configured, jar, start_spark

QUERIES = ("q3", "q7", "q17", "q27", "q28", "q67")


def main() -> int:
    dataset = tpc.Dataset("tpcds", 1)
    spark = start_spark({"spark.jars": str(jar()), "spark.driver.memory": "2g"})
    dataset.register(spark)
    answers = Answers(dataset, lambda: spark)
    queries = tpc.queries("tpcds")
    print(f"\nTPC-DS at scale 1, with {ENGINE} false and true; the second run of each.\n")
    print("query     Spark       SNE  speed-up  result")
    failed = False
    for query in (queries[name] for name in QUERIES):
        outcomes = []
        for enabled in ("false", "true"):
            with configured(spark, {ENGINE: enabled}):
                execute(spark, query.text)
                outcomes.append(execute(spark, query.text))
        plain, native = outcomes
        if not plain.error:
            answers.record(query, plain)
        problem = plain.message or answers.difference(query, native)
        if not problem and native.spark_operators:
            problem = f"Spark ran {', '.join(native.spark_operators)}"
        if problem:
            failed = True
            print(f"{query.name:5} FAILED: {problem}")
            continue
        times = f"{plain.seconds:7.2f} s {native.seconds:7.2f} s"
        speed_up = plain.seconds / native.seconds
        print(f"{query.name:5} {times} {speed_up:8.1f}x  the same {len(native.rows)} rows")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

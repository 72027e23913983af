"""Runs queries that want far more than a 1 GB heap, and prints their rows and the peak residency.

Arguments: a folder for the table, and Spark's settings as JSON.
"""

import json
import sys

from executor import process_bytes
from sne.jars import jar
from sne_dev.session import start_spark

TABLE = "SELECT id, lpad(string(id * 7919 % 6000011), 100, '.') AS s FROM range(0, 6000000, 1, 4)"
QUERIES = (
    "SELECT count(*), max(n) FROM (SELECT s, count(*) AS n FROM t GROUP BY s)",
    "SELECT count(*), max(b.id) FROM t a JOIN t b ON a.s = b.s",
    "SELECT max(r + id) FROM (SELECT id, rank() OVER (PARTITION BY id % 3 ORDER BY s) r FROM t)",
    "SELECT /*+ BROADCAST(b) */ max(b.s) FROM t a JOIN t b ON a.id = b.id WHERE b.id < 500000",
)


def main(folder, settings):
    spark = start_spark(
        {
            "spark.master": "local[2]",
            "spark.jars": str(jar()),
            "spark.driver.memory": "1g",
            "spark.sql.shuffle.partitions": "2",
            **json.loads(settings),
        }
    )
    # Writing also makes garbage, and so a heap that is already resident.
    spark.sql(TABLE).write.parquet(folder, mode="overwrite")
    spark.read.parquet(folder).createTempView("t")
    rows = [spark.sql(query).collect() for query in QUERIES]
    print(json.dumps({"rows": rows, "peak_mb": process_bytes(spark, "VmHWM") >> 20}))
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Jobs that end in Parquet files."""

from dataclasses import dataclass

from pyspark.sql import SparkSession

from benchmarks.writing import Write
from sne_dev import tpc
from sne_dev.execution import Outcome, execute


@dataclass(frozen=True)
class WriteJob(tpc.Query):
    write: Write

    may_tie = False

    def run(self, spark: SparkSession) -> Outcome:
        return execute(spark, self.text, self.write)


JOBS = {
    "write-by-day": ("SELECT *, to_date(time) AS day FROM clicks", Write(partitions=("day",))),
    "write-nested": ("SELECT * FROM orders", Write()),
}


def queries() -> dict[str, WriteJob]:
    return {name: WriteJob("etl", name, sql, write) for name, (sql, write) in JOBS.items()}

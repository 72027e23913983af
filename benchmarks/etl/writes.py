"""Jobs that end in Parquet files."""

from dataclasses import dataclass

from pyspark.sql import SparkSession

from benchmarks.writing import Write
from sne import tpc
from sne.execution import Outcome, execute


@dataclass(frozen=True)
class WriteJob(tpc.Query):
    write: Write

    may_tie = False

    def run(self, spark: SparkSession) -> Outcome:
        return execute(spark, self.text, self.write)


JOBS = [
    WriteJob("etl", "write-by-day", "SELECT *, to_date(time) AS day FROM clicks", Write(("day",))),
    WriteJob("etl", "write-nested", "SELECT * FROM orders", Write()),
]

"""Saving a query's rows as Parquet, in place of fetching them."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from sne.settings import ENGINE, configured
from sne_dev.execution import Row, execute

TABLE = "written"


@dataclass(frozen=True)
class Write:
    """A `Fetch` whose result, taken off the clock, is a checksum of what Spark reads back."""

    partitions: tuple[str, ...] = ()
    bucket: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def __name__(self) -> str:
        return repr(self)

    def __call__(self, frame: DataFrame) -> Callable[[], list[Row]]:
        spark = frame.sparkSession
        folder = tempfile.TemporaryDirectory(dir=spark.conf.get("spark.local.dir", None))
        path = Path(folder.name) / TABLE
        writer = frame.write.format("parquet").options(**self.options).partitionBy(*self.partitions)
        if self.bucket:
            writer.bucketBy(8, self.bucket).sortBy(self.bucket).saveAsTable(TABLE, path=str(path))
        else:
            writer.save(str(path))
        return partial(_checksum, spark, path, folder)


def _checksum(
    spark: SparkSession, path: Path, folder: "tempfile.TemporaryDirectory[str]"
) -> list[Row]:
    with (
        folder,
        configured(spark, {ENGINE: "false", "spark.sql.legacy.allowHashOnMapType": "true"}),
    ):
        outcome = execute(spark, f"SELECT count(*), sum(hash(*)) FROM parquet.`{path}`")
        spark.sql(f"DROP TABLE IF EXISTS {TABLE}")
    if outcome.error:
        raise RuntimeError(f"Spark cannot read what was written: {outcome.message}")
    return outcome.rows

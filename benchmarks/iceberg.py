"""A benchmark's tables as Iceberg writes them, with its default settings, in a Hadoop catalog."""

import multiprocessing
import sys
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyspark.sql import SparkSession, functions

from sne.files import ensure
from sne_dev import tpc
from sne_dev.answers import fingerprint
from sne_dev.session import start_spark
from sne_dev.workspace import maven_jar

RUNTIME = ("org.apache.iceberg", "iceberg-spark-runtime-4.1_2.13", "1.11.0")
CLASS_PATH = "spark.driver.extraClassPath"
NAMESPACE = "iceberg.tpc"


class IcebergTables(tpc.Dataset):
    @property
    def name(self) -> str:
        return f"{super().name}-iceberg"

    @property
    def _warehouse(self) -> Path:
        return (tpc.DATA / self.name).resolve()

    def with_catalog(self, settings: Mapping[str, str]) -> dict[str, str]:
        """The same settings for Spark, with the connector and the catalog."""
        jars = filter(None, [settings.get(CLASS_PATH), str(maven_jar(*RUNTIME))])
        return {
            **settings,
            CLASS_PATH: ":".join(jars),
            "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.iceberg.type": "hadoop",
            "spark.sql.catalog.iceberg.warehouse": str(self._warehouse),
        }

    def tables(self) -> dict[str, Path]:
        # A table holds absolute paths, so it is written in place, and a file says that all are.
        ensure(
            self._warehouse / f"complete-{fingerprint(str(self._warehouse))}", self._generate_all
        )
        return {table: self._warehouse / "tpc" / table for table in tpc.TABLES[self.benchmark]}

    def register(self, spark: SparkSession) -> None:
        spark.sql(f"USE {NAMESPACE}")

    def _generate_all(self, marker: Path) -> None:
        # In a process of its own, since a process has only one JVM.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(self._write).result()
        marker.touch()

    def _write(self) -> None:
        spark = start_spark(self.with_catalog({"spark.driver.memory": "4g"}))
        for table, folder in tpc.Dataset(self.benchmark, self.scale).tables().items():
            print(f"Generating {self.name}/{table}", file=sys.stderr)
            writer = spark.read.parquet(str(folder)).writeTo(f"{NAMESPACE}.{table}")
            if by_date := self.partition_column(table):
                writer = writer.partitionedBy(functions.col(by_date))
            writer.createOrReplace()
        spark.stop()

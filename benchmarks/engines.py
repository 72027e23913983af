"""The engines under test, each configured for the same cores and total memory.

An engine's clock runs from handing over the SQL text to holding the whole result in the engine's
own memory. Translating the text and converting the result to Python are off the clock.
"""

import datetime
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow
import sqlglot

from benchmarks.iceberg import IcebergTables
from sne.jars import jar
from sne.settings import ENGINE
from sne_dev.execution import Outcome
from sne_dev.session import start_spark
from sne_dev.tpc import Dataset, Query
from sne_dev.workspace import maven_jar

COMET_VERSION = "1.2.0"


@dataclass(frozen=True)
class Setup:
    """Everything that decides how one engine runs."""

    engine: str
    dataset: Dataset
    cores: int
    memory_gb: int
    settings: tuple[tuple[str, str], ...] = ()


class Engine(ABC):
    title: str
    package: str
    has_spark_types: bool

    @abstractmethod
    def __init__(self, setup: Setup, scratch: Path) -> None: ...

    @abstractmethod
    def run(self, query: Query) -> Outcome:
        """Run a query written in Spark's dialect."""

    @classmethod
    def version(cls) -> str:
        return version(cls.package)


class Spark(Engine):
    title = "Spark"
    package = "pyspark"
    has_spark_types = True

    def __init__(self, setup: Setup, scratch: Path) -> None:
        common = {
            "spark.master": f"local[{setup.cores}]",
            "spark.driver.memory": f"{setup.memory_gb}g",
            "spark.local.dir": str(scratch),
            "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        }
        settings = {**common, **self.tuning(setup)}
        if isinstance(setup.dataset, IcebergTables):
            settings = setup.dataset.with_catalog(settings)
        self.session = start_spark({**settings, **dict(setup.settings)})
        setup.dataset.register(self.session)

    def tuning(self, setup: Setup) -> dict[str, str]:
        return {}

    def run(self, query: Query) -> Outcome:
        return query.run(self.session)


class Sne(Spark):
    title = "SNE"
    package = "spark-native-engine"

    def tuning(self, setup: Setup) -> dict[str, str]:
        return {"spark.jars": str(jar()), ENGINE: "true"}


class Comet(Spark):
    title = "Comet"

    @classmethod
    def version(cls) -> str:
        return COMET_VERSION

    def tuning(self, setup: Setup) -> dict[str, str]:
        comet = str(maven_jar("org.apache.datafusion", "comet-spark-spark4.1_2.13", COMET_VERSION))
        half = f"{setup.memory_gb * 512}m"
        return {
            "spark.driver.extraClassPath": comet,
            "spark.plugins": "org.apache.spark.CometPlugin",
            "spark.driver.memory": half,
            "spark.memory.offHeap.enabled": "true",
            "spark.memory.offHeap.size": half,
            "spark.shuffle.manager": (
                "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager"
            ),
            "spark.comet.exec.forceShuffledHashJoin": "true",
            "spark.comet.scan.icebergNative.enabled": "true",
            "spark.comet.nativeLoadRequired": "true",  # never time plain Spark under Comet's name
        }


class Database(Engine):
    """An in-process database that reads the same Parquet files and answers in Arrow."""

    has_spark_types = False
    dialect: str

    @abstractmethod
    def fetch(self, text: str) -> pyarrow.Table: ...

    def run(self, query: Query) -> Outcome:
        try:
            text = sqlglot.transpile(query.text, "spark", self.dialect, identify=True)[0]
            started = time.perf_counter()
            table = self.fetch(text)
        except Exception as error:
            return Outcome(error=type(error).__name__, message=str(error))
        seconds = time.perf_counter() - started
        columns = [map(_like_spark, column.to_pylist()) for column in table.columns]
        return Outcome(rows=list(zip(*columns, strict=True)), seconds=seconds)


def _like_spark(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime.date) else value


class DuckDb(Database):
    title = "DuckDB"
    package = dialect = "duckdb"

    def __init__(self, setup: Setup, scratch: Path) -> None:
        import duckdb  # each library is loaded only in its own engine's process

        self.connection = duckdb.connect(
            config={
                "threads": setup.cores,
                "memory_limit": f"{setup.memory_gb}GiB",
                "temp_directory": str(scratch),
                "autoinstall_known_extensions": False,
                **dict(setup.settings),
            }
        )
        self.connection.execute("SET enable_progress_bar = false")
        for table, folder in setup.dataset.tables().items():
            files = str(folder / "**/*.parquet")
            by_date = bool(setup.dataset.partition_column(table))
            self.connection.read_parquet(files, hive_partitioning=by_date).create_view(table)

    def fetch(self, text: str) -> pyarrow.Table:
        return self.connection.sql(text).to_arrow_table()


class ClickHouse(Database):
    title = "chDB"
    package = "chdb"
    dialect = "clickhouse"

    def __init__(self, setup: Setup, scratch: Path) -> None:
        from chdb.session import Session

        self.session = Session(str(scratch))
        settings = {
            "max_threads": setup.cores,
            "max_memory_usage": setup.memory_gb << 30,
            "use_query_condition_cache": 0,  # nothing is carried from one query to the next
            "use_hive_partitioning": 0,  # it cannot read the folder of a null partition value
            # Standard SQL, where ClickHouse's defaults depart from it.
            "aggregate_functions_null_for_empty": 1,
            "cast_keep_nullable": 1,
            "except_default_mode": "DISTINCT",
            "group_by_use_nulls": 1,
            "intersect_default_mode": "DISTINCT",
            "join_use_nulls": 1,
            "joined_subquery_requires_alias": 0,
            "union_default_mode": "DISTINCT",
            **dict(setup.settings),
        }
        for key, value in settings.items():
            self.session.query(f"SET {key} = {_literal(value)}")
        for table, folder in setup.dataset.tables().items():
            source = f"file({_literal(folder / '**/*.parquet')}, Parquet)"
            columns = "*"
            if by_date := setup.dataset.partition_column(table):
                columns += f", toInt32OrNull(extract(_path, '{by_date}=([0-9]+)')) AS {by_date}"
            self.session.query(f"CREATE VIEW {table} AS SELECT {columns} FROM {source}")

    def fetch(self, text: str) -> pyarrow.Table:
        return self.session.query(text, "ArrowTable")


def _literal(value: object) -> str:
    return sqlglot.exp.Literal.string(value).sql(dialect="clickhouse")


# In running order: Spark comes first because its results are the answers.
ENGINES: dict[str, type[Engine]] = {
    "spark": Spark,
    "sne": Sne,
    "comet": Comet,
    "duckdb": DuckDb,
    "chdb": ClickHouse,
}

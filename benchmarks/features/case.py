"""What a case is, and how it runs at one size."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from string import Template

import pandas
from pyspark.sql import DataFrame, SparkSession

from benchmarks.features.tables import SIZES, views
from sne.settings import configured
from sne_dev import tpc
from sne_dev.execution import Fetch, Outcome, Row, execute, fetch_internal_rows

Tables = Callable[[str], DataFrame]

TINY_RUNS = 21


@dataclass(frozen=True)
class Case:
    """SQL in which `$table` is a table of the size being run, or a function of those tables."""

    source: str | Callable[[Tables], DataFrame]
    settings: Mapping[str, str] = field(default_factory=dict)
    fetch: Fetch = fetch_internal_rows
    sizes: tuple[str, ...] = tuple(SIZES)
    calls_python: bool = False

    @property
    def is_mostly_sparks(self) -> bool:
        """Then SNE need only be no slower."""
        is_shared = self.calls_python or "spark.sne.sparkOperators" in self.settings
        return is_shared or self.fetch is not fetch_internal_rows

    def at(self, name: str, size: str) -> "SizedCase":
        code = self.source if isinstance(self.source, str) else inspect.getsource(self.source)
        text = f"{code}\n{size} {self.fetch.__name__} {self.settings}"
        return SizedCase("features", f"{name}.{size}", text, self, size)


@dataclass(frozen=True)
class SizedCase(tpc.Query):
    """Its `text` only identifies stored answers and times."""

    case: Case
    size: str

    may_tie = False

    @property
    def least_runs(self) -> int:
        return TINY_RUNS if self.size == "tiny" else 1

    def run(self, spark: SparkSession) -> Outcome:
        source, view = self.case.source, views(self.size)
        with configured(spark, self.case.settings):
            if isinstance(source, str):
                return execute(spark, Template(source).safe_substitute(view), self.case.fetch)
            build = partial(source, lambda table: spark.table(view[table]))
            return execute(spark, build, self.case.fetch)


def collect(frame: DataFrame) -> Callable[[], list[Row]]:
    rows = frame.collect()
    return lambda: _digest(pandas.DataFrame(rows))


def to_pandas(frame: DataFrame) -> Callable[[], list[Row]]:
    return partial(_digest, frame.toPandas())


def _digest(result: pandas.DataFrame) -> list[Row]:
    """One row that stands for a large result, whatever its order."""
    checksum = int(pandas.util.hash_pandas_object(result, index=False).sum())
    return [(len(result), checksum, *map(str, result.dtypes))]

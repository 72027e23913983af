"""Plain Spark's answers to queries: computed once, stored, and used to judge other runs."""

import hashlib
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import pyspark
from pyspark.sql import SparkSession

from sne.jvm import frame_of
from sne.settings import ENGINE, configured
from sne.verify.ordering import Ordering
from sne_dev import compare
from sne_dev.execution import Outcome, Row, execute
from sne_dev.tpc import Dataset, Query
from sne_dev.workspace import BUILD, load, store

T = TypeVar("T")


def fingerprint(*parts: object) -> str:
    """A short name for the inputs of a stored result."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class Answers:
    """The answers on one data set. `session` gives Spark with its tables, when one is missing."""

    def __init__(self, dataset: Dataset, session: Callable[[], SparkSession]) -> None:
        self._folder = BUILD / "answers" / dataset.name
        self._session = session

    def record(self, query: Query, outcome: Outcome) -> None:
        """Keep a successful run on plain Spark as the answer."""
        store(self._path(query, "outcome"), outcome)

    def expected(self, query: Query) -> Outcome:
        return self._stored(query, "outcome", lambda: _succeeded(query.run(self._spark)))

    def difference(
        self, query: Query, got: Outcome, equal: compare.Equality = compare.closely
    ) -> str:
        """Say how `got` is not a right answer; '' if it is one."""
        want = self.expected(query)
        if difference := compare.shape_difference(want, got):
            return difference
        difference = compare.ordered_difference(want.rows, got.rows, equal)
        if not (difference and query.may_tie):
            return difference
        ties = self._stored(
            query, "ties", lambda: tie_groups(self._spark, query.text, len(want.rows))
        )
        return compare.tied_difference(ties, got.rows, equal)

    @cached_property
    def _spark(self) -> SparkSession:
        return self._session()

    def _path(self, query: Query, kind: str) -> Path:
        inputs = fingerprint(query.text, pyspark.__version__)
        return self._folder / f"{query.name}-{inputs}.{kind}.pickle"

    def _stored(self, query: Query, kind: str, compute: Callable[[], T]) -> T:
        path = self._path(query, kind)
        if not path.exists():
            with configured(self._spark, {ENGINE: "false"}):
                store(path, compute())
        value: T = load(path)
        return value


def tie_groups(spark: SparkSession, text: str, count: int) -> list[list[Row]]:
    """A query's rows grouped by equal sort keys, whole up to the group that holds row `count`."""
    query = spark.sql(text)
    width = len(query.columns)
    keyed = Ordering.of(query).unlimited
    fetch = 10 * count
    while True:
        rows = _succeeded(execute(spark, partial(frame_of(spark, keyed).limit, fetch))).rows
        groups: list[list[Row]] = []
        for position, row in enumerate(rows):
            if not groups or not compare.same(groups[-1][0][width:], row[width:], compare.closely):
                if position >= count:
                    break
                groups.append([])
            groups[-1].append(row)
        if sum(map(len, groups)) < fetch:
            return [[row[:width] for row in group] for group in groups]
        fetch *= 10


def _succeeded(outcome: Outcome) -> Outcome:
    if outcome.error:
        raise RuntimeError(f"Plain Spark failed: {outcome.message}")
    return outcome

"""Where SNE would run a query or an expression. Nothing is executed."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import TypeVar

from py4j.java_gateway import JavaObject
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sne.jvm import elements, java
from sne_dev.session import sne_settings

Item = TypeVar("Item")
Result = TypeVar("Result")

OPTIMISER = "org.apache.spark.sql.catalyst.optimizer"
SETTINGS = {
    **sne_settings(fallback=True),
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.geospatial.enabled": "true",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.optimizer.excludedRules": (
        f"{OPTIMISER}.ConvertToLocalRelation,{OPTIMISER}.PropagateEmptyRelation"
    ),
}
SparkError = (PySparkException, Py4JJavaError)
# Spark takes as long over one expression as over dozens.
BATCH = 64


class Status(IntEnum):
    """From best to worst."""

    NATIVE = 0
    BRIDGED = 1
    UNSUPPORTED = 2


class NotAProjectionError(Exception):
    """Some expression needs an operator, such as an aggregate."""


def in_batches(
    work: Callable[[Sequence[Item]], list[Result | None]], items: Sequence[Item]
) -> list[Result | None]:
    """Gives None for each item that Spark rejects."""
    if len(items) <= BATCH:
        try:
            return work(items) if items else []
        except (*SparkError, NotAProjectionError):
            if len(items) == 1:
                return [None]
    half = len(items) // 2
    return in_batches(work, items[:half]) + in_batches(work, items[half:])


class Planner:
    """Needs a session with SETTINGS."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        state = spark._jsparkSession.sessionState()
        self._parser = state.sqlParser()
        self._analyser = state.analyzer()
        self._optimiser = state.optimizer()
        sql = java(spark).org.apache.spark.sql
        self._support = sql.sne.translate.ExpressionSupport
        self._project = sql.catalyst.plans.logical.Project
        self._relation = sql.catalyst.plans.logical.LocalRelation
        self._none = java(spark).scala.Option.empty()
        self._to_sequence = java(spark).PythonUtils.toSeq

    def plan_of(self, query: str) -> str:
        return str(self.spark.sql(query)._jdf.queryExecution().executedPlan().toString())

    def status_of(self, query: str) -> Status:
        plan = self.plan_of(query)
        if "Fallback" in plan:
            return Status.UNSUPPORTED
        return Status.BRIDGED if "bridged=[" in plan else Status.NATIVE

    def columns(self, values: Sequence[str]) -> list[JavaObject | None]:
        """For each named value, a column of its name and type."""
        resolved = self._resolve(values, None)
        return [value and value.toAttribute().withNullability(True) for value in resolved]

    def statuses(self, calls: Sequence[str], columns: Sequence[JavaObject]) -> list[Status | None]:
        """Of each named call over the columns; None for one that Spark rejects or folds."""
        table = self._relation(self._to_sequence(columns), self._to_sequence([]), False, self._none)
        resolved = self._resolve(calls, table)
        valid = [call for call in resolved if call]
        optimised = self._optimiser.execute(self._project(self._to_sequence(valid), table))
        statuses = map(self._status, self._projected(optimised))
        return [call and next(statuses) for call in resolved]

    def _resolve(self, values: Sequence[str], table: JavaObject | None) -> list[JavaObject | None]:
        plan = self._parser.parsePlan(f"SELECT {', '.join(values)}")
        if table:
            plan = self._project(plan.projectList(), table)
        analysed = self._projected(self._analyser.execute(plan))
        if len(analysed) != len(values):
            raise NotAProjectionError
        return [value if value.resolved() else None for value in analysed]

    @staticmethod
    def _projected(plan: JavaObject) -> list[JavaObject]:
        if plan.nodeName() != "Project":
            raise NotAProjectionError
        return elements(plan.projectList())

    def _status(self, call: JavaObject) -> Status | None:
        if call.child().nodeName() == "Literal":  # folded away, as with a null argument
            return None
        if self._support.refusal(call).isDefined():
            return Status.UNSUPPORTED
        return Status.NATIVE if self._support.bridged(call).isEmpty() else Status.BRIDGED

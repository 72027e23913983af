"""Deciding, from what Spark's parser makes of a statement, how much of it may run.

Only what is known to be harmless runs: queries, and the commands listed here, whose effects end
with the session. Nothing else gets as far as analysis, which already runs scripts, CALL and
EXECUTE IMMEDIATE.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from py4j.java_gateway import JavaObject
from pyspark.sql import DataFrame, SparkSession

from sne.errors import InputError
from sne.jvm import SPARK_ERRORS, class_name, elements, frame_of, sequence_of

_CACHING = {"CacheTable", "CacheTableAsSelect"}
_SESSION_COMMANDS = {
    *_CACHING,
    "AddArchivesCommand",
    "AddFilesCommand",
    "AddJarsCommand",
    "CreateTempViewUsing",
    "CreateVariable",
    "DropVariable",
    "ResetCommand",
    "SetCatalogAndNamespace",
    "SetCatalogCommand",
    "SetCommand",
    "SetNamespaceCommand",
    "SetVariable",
    "UncacheTable",
}
# Commands that have a temporary form and a lasting one.
_IS_TEMPORARY: dict[str, Callable[[JavaObject, JavaObject], bool]] = {
    "CreateViewCommand": lambda plan, _: class_name(plan.viewType()) != "PersistedView$",
    "CreateFunctionCommand": lambda plan, _: plan.isTemp(),
    "CreateSQLFunctionCommand": lambda plan, _: plan.isTemp(),
    "DropFunctionCommand": lambda plan, _: plan.isTemp(),
    "DropView": lambda plan, catalog: (
        class_name(plan.child()) == "UnresolvedIdentifier"
        and catalog.isTempView(plan.child().nameParts())
    ),
}
# Writes whose rows come from a query, and the member that holds it.
_WRITES = {
    "CreateTableAsSelect": "query",
    "InsertIntoDir": "child",
    "InsertIntoStatement": "query",
    "OverwriteByExpression": "query",
    "ReplaceTableAsSelect": "query",
}


class Kind(Enum):
    QUERY = auto()
    WRITE = auto()  # of a query's rows; the query alone may run
    SET_UP = auto()
    OTHER = auto()


def parser_of(spark: SparkSession) -> JavaObject:
    return spark._jsparkSession.sessionState().sqlParser()


@dataclass(frozen=True)
class Statement:
    """It is parsed anew for each use, since settings and `${variables}` change what it means."""

    name: str
    text: str

    def kind(self, spark: SparkSession) -> Kind:
        return self._parse(spark)[0]

    def query(self, spark: SparkSession) -> DataFrame:
        """The query that the statement is, or whose rows it would write."""
        return frame_of(spark, self._plan(spark, Kind.QUERY, Kind.WRITE))

    def set_up(self, spark: SparkSession, *, may_read: bool) -> bool:
        """Run a command of the session, unless it would read tables and may not."""
        plan = self._plan(spark, Kind.SET_UP)
        if not may_read and class_name(plan) == "SetVariable" and _reads(plan.child()):
            return False
        if not may_read and class_name(plan) in _CACHING and not plan.isLazy():
            lazy = Statement(self.name, f"CACHE LAZY {self.text[len('CACHE') :]}")
            plan = lazy._plan(spark, Kind.SET_UP)
        frame_of(spark, plan)
        return True

    def _plan(self, spark: SparkSession, *kinds: Kind) -> JavaObject:
        kind, plan = self._parse(spark)
        if kind not in kinds:
            raise InputError(f"{self.name} is another kind of statement with SNE off and on.")
        return plan

    def _parse(self, spark: SparkSession) -> tuple[Kind, JavaObject]:
        plan = parser_of(spark).parsePlan(self.text)
        name = class_name(plan)
        catalog = spark._jsparkSession.sessionState().catalog()
        if name in _SESSION_COMMANDS or (
            name in _IS_TEMPORARY and _IS_TEMPORARY[name](plan, catalog)
        ):
            return Kind.SET_UP, plan
        if (written := _written_query(spark, plan)) is not None:
            return Kind.WRITE, written
        try:
            # This rule of the grammar has no place for a command.
            return Kind.QUERY, parser_of(spark).parseQuery(self.text)
        except SPARK_ERRORS:
            return Kind.OTHER, None


def _written_query(spark: SparkSession, plan: JavaObject) -> JavaObject | None:
    name = class_name(plan)
    if name == "UnresolvedWith":
        query = _written_query(spark, plan.child())
        return None if query is None else plan.withNewChildren(sequence_of(spark, [query]))
    if name not in _WRITES:
        return None
    query = getattr(plan, _WRITES[name])()
    is_values = class_name(query).endswith(("InlineTable", "LocalRelation"))
    return None if is_values else query


def _reads(plan: JavaObject) -> bool:
    """Whether a plan or its subqueries have any source but the one row of a SELECT without FROM."""
    inputs = elements(plan.children()) + elements(plan.subqueries())
    return any(map(_reads, inputs)) if inputs else class_name(plan) != "OneRowRelation"

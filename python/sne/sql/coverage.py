"""Which operators of a query SNE would run, and why not the rest. Nothing is executed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from py4j.java_gateway import JavaObject
from pyspark.sql import SparkSession

from sne.jvm import class_name, elements
from sne.settings import ENGINE, FALLBACK, configured
from sne.sql.statements import Statement


@dataclass(frozen=True)
class Fallback:
    operator: str
    reason: str
    count: int


@dataclass(frozen=True)
class Coverage:
    native_operators: int
    spark_operators: int
    fallbacks: list[Fallback]
    bridged: list[str]  # functions that Spark evaluates for native operators
    plan: str

    def share(self) -> str:
        return f"{self.native_operators} of {self.native_operators + self.spark_operators}"

    def remarks(self) -> list[str]:
        """A line for each thing that is left to Spark."""
        lines = [
            f"{left.operator}{f' ({left.count} times)' * (left.count > 1)}: {left.reason}"
            for left in self.fallbacks
        ]
        if self.bridged:
            lines.append(f"Spark evaluates these functions: {', '.join(self.bridged)}")
        return lines


def coverage(spark: SparkSession, statement: Statement) -> Coverage:
    with configured(spark, {ENGINE: "true", FALLBACK: "true"}):
        plan = statement.query(spark)._jdf.queryExecution().executedPlan()
        nodes, text = list(_walk(plan)), plan.toString()
    native = 0
    bridged: set[str] = set()
    left: Counter[tuple[str, str]] = Counter()
    for node in nodes:
        kind = class_name(node)
        if kind == "FallbackExec":
            operator, _, reason = node.reason().partition(": ")
            left[operator, reason] += 1
        elif kind.startswith("Sne"):
            native += 1
            if note := node.simpleStringWithNodeId().partition(" bridged=[")[2]:
                bridged.update(note.removesuffix("]").split(", "))
        elif _is_source(node):
            left[node.nodeName().strip(), "Spark reads this source"] += 1
    fallbacks = [Fallback(*key, count) for key, count in left.items()]
    return Coverage(native, left.total(), fallbacks, sorted(bridged), text)


def _walk(node: JavaObject) -> Iterator[JavaObject]:
    match class_name(node):
        case "AdaptiveSparkPlanExec":
            yield from _walk(node.executedPlan())
        case "PreviewExec":
            yield from _walk(node.converted())
        case "ReusedExchangeExec" | "ReusedSubqueryExec" | "SubqueryAdaptiveBroadcastExec":
            pass  # each repeats another part of the plan
        case _:
            yield node
            if not _is_explained_source(node):
                for below in elements(node.children()) + elements(node.subqueries()):
                    yield from _walk(below)


def _is_source(node: JavaObject) -> bool:
    return bool(node.children().isEmpty())


def _is_explained_source(node: JavaObject) -> bool:
    return class_name(node) == "FallbackExec" and _is_source(node.child())

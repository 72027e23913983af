"""A query's outermost ORDER BY and LIMIT, which say how its rows are to be compared."""

from dataclasses import dataclass, replace

from py4j.java_gateway import JavaObject
from pyspark.sql import DataFrame, SparkSession

from sne.jvm import class_name, elements, java, sequence_of


@dataclass(frozen=True)
class Ordering:
    """Both plans have the sort keys as further columns."""

    keyed: JavaObject
    unlimited: JavaObject
    has_limit: bool = False

    @staticmethod
    def of(query: DataFrame) -> "Ordering":
        return _ordering(query.sparkSession, query._jdf.queryExecution().analyzed())


def _ordering(spark: SparkSession, plan: JavaObject) -> Ordering:
    kind = class_name(plan)
    if kind == "WithCTE":
        inner = _ordering(spark, plan.plan())
        keyed, unlimited = plan.withNewPlan(inner.keyed), plan.withNewPlan(inner.unlimited)
        return replace(inner, keyed=keyed, unlimited=unlimited)
    if kind in ("GlobalLimit", "LocalLimit", "Offset"):
        inner = _ordering(spark, plan.child())
        keyed = plan.withNewChildren(sequence_of(spark, [inner.keyed]))
        return replace(inner, keyed=keyed, has_limit=True)
    # A projection above the sort drops the keys that the query does not select.
    sort = plan.child() if kind == "Project" else plan
    if class_name(sort) != "Sort" or not getattr(sort, "global")():
        return Ordering(plan, plan)
    catalyst, none = java(spark).org.apache.spark.sql.catalyst, java(spark).scala.Option.empty()
    columns = elements(plan.projectList() if kind == "Project" else plan.output())
    keys = [catalyst.analysis.UnresolvedAlias(key.child(), none) for key in elements(sort.order())]
    keyed = catalyst.plans.logical.Project(sequence_of(spark, columns + keys), sort)
    return Ordering(keyed, keyed)

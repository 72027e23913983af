"""Running one query on Spark and recording what happened: rows, error, time and plan.

PySpark's `collect` replaces malformed UTF-8, refuses dates outside years 1 to 9999, and spends
time in Python. So a query runs as `collect` runs it but stops at Spark's internal rows, and those
are brought to Python afterwards, off the clock and without loss.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from py4j.java_gateway import JavaObject, is_instance_of
from pyspark.sql import Column, DataFrame, SparkSession, functions, types

from sne.jvm import SPARK_ERRORS, call_as_query, causes_of, elements, frame_of, java
from sne.settings import ENGINE, configured

Row = tuple[Any, ...]
Runnable = str | Callable[[], DataFrame]
# Runs a frame, and returns a function that gives its rows once the clock has stopped.
Fetch = Callable[[DataFrame], Callable[[], list[Row]]]

# Spark's operators that do work on rows. Plan wrappers, conversions between rows and batches,
# and sources that only the JVM can read are not fallback.
SPARK_OPERATOR = re.compile(
    r"(?!Sne|Comet)(Scan parquet\b.*|Filter|Project|Sort|Expand|Generate|CartesianProduct"
    r"|Sample|Coalesce|TakeOrderedAndProject|Window(GroupLimit)?|(Broadcast)?Exchange|\w+Aggregate"
    r"|\w+Join(\(skew=true\))?)"
)


@dataclass
class Outcome:
    """What one run of a query gave.

    In `rows`, strings and binaries are `str` (malformed bytes as surrogate escapes), timestamps
    are microseconds, dates and intervals are Spark's text, and maps are lists of entries.
    """

    rows: list[Row] = field(default_factory=list)
    schema: str = ""
    seconds: float = 0.0
    error: str = ""  # Spark's error class, else the name of the exception; empty on success
    message: str = ""
    plan: str = ""
    nodes: list[str] = field(default_factory=list)  # names in the final plan and its subqueries
    files_read: int = 0  # of partitioned tables, which pruning can spare
    host_rows: int = 0  # rows that native operators handed to Spark

    @property
    def spark_operators(self) -> list[str]:
        """What Spark ran itself."""
        return sorted(set(filter(SPARK_OPERATOR.fullmatch, self.nodes)))


def fetch_internal_rows(frame: DataFrame) -> Callable[[], list[Row]]:
    spark = frame.sparkSession
    internal_rows = _collect_internal_rows(spark, frame._jdf.queryExecution())
    return lambda: _to_python(spark, frame, internal_rows)


def execute(spark: SparkSession, query: Runnable, fetch: Fetch = fetch_internal_rows) -> Outcome:
    """Run SQL text, or the DataFrame that a function builds, under the session's settings."""
    started = time.perf_counter()
    try:
        frame = spark.sql(query) if isinstance(query, str) else query()
        rows = fetch(frame)
    except SPARK_ERRORS as error:
        return _failure(spark, causes_of(error))
    seconds = time.perf_counter() - started
    execution = frame._jdf.queryExecution()
    nodes = list(_walk(execution.executedPlan()))
    partitioned = [
        (name, node)
        for name, node in nodes
        if "Scan" in name and node.metrics().contains("numPartitions")
    ]
    return Outcome(
        rows=rows(),
        schema=frame.schema.simpleString(),
        seconds=seconds,
        plan=execution.executedPlan().toString(),
        nodes=[name for name, _ in nodes],
        files_read=_total(partitioned, "Scan", "numFiles"),
        host_rows=_total(nodes, "Sne", "hostRows"),
    )


def _collect_internal_rows(spark: SparkSession, execution: JavaObject) -> JavaObject:
    return call_as_query(spark, execution, execution.executedPlan(), "executeCollect")


def _failure(spark: SparkSession, causes: list[JavaObject]) -> Outcome:
    gateway = spark.sparkContext._gateway
    conditions = [
        cause.getErrorClass()
        for cause in causes
        if is_instance_of(gateway, cause, "org.apache.spark.SparkThrowable")
    ]
    return Outcome(
        error=next(filter(None, conditions), causes[-1].getClass().getSimpleName()),
        message="\nCaused by: ".join(cause.toString() for cause in causes),
    )


def _walk(node: JavaObject) -> Iterator[tuple[str, JavaObject]]:
    name = node.nodeName().strip()
    yield name, node
    if name == "AdaptiveSparkPlan":
        below = [node.executedPlan()]
    elif name.endswith("QueryStage"):
        below = [node.plan()]
    else:
        below = elements(node.children()) + elements(node.subqueries())
    for child in below:
        yield from _walk(child)


def _total(nodes: list[tuple[str, JavaObject]], name_part: str, key: str) -> int:
    found = [node.metrics().get(key) for name, node in nodes if name_part in name]
    metrics = [option.get() for option in found if option.isDefined()]
    return sum({metric.id(): metric.value() for metric in metrics}.values())


def _to_python(spark: SparkSession, frame: DataFrame, internal_rows: JavaObject) -> list[Row]:
    jvm = java(spark)
    if spark.version.startswith("3."):
        contents = [jvm.scala.collection.mutable.WrappedArray.make(internal_rows), False]
    else:
        data = jvm.scala.collection.immutable.ArraySeq.unsafeWrapArray(internal_rows)
        contents = [data, False, jvm.scala.Option.empty()]
    relation = jvm.org.apache.spark.sql.catalyst.plans.logical.LocalRelation(
        frame._jdf.queryExecution().analyzed().output(), *contents
    )
    shape = _numbered(frame.schema)
    columns = [_lossless(functions.col(f.name), f.dataType) for f in shape]
    with configured(spark, {ENGINE: "false"}):
        rows = frame_of(spark, relation).toDF(*shape.names).select(*columns).collect()
    return [_plain(row) for row in rows]


def _lossless(value: Column, kind: types.DataType) -> Column:
    """Turn `value` into types that PySpark carries over exactly."""
    match kind:
        case types.StringType() | types.CharType() | types.VarcharType():
            return value.cast("binary")
        case types.TimestampType():
            return functions.unix_micros(value)
        case types.ArrayType(elementType=element):
            return functions.transform(value, lambda item: _lossless(item, element))
        case types.MapType():
            entry = types.StructType().add("key", kind.keyType).add("value", kind.valueType)
            return _lossless(functions.map_entries(value), types.ArrayType(entry))
        case types.StructType():
            shape = _numbered(kind)
            fields = [_lossless(value.cast(shape)[f.name], f.dataType) for f in shape]
            return functions.when(value.isNotNull(), functions.struct(*fields))
        case types.NumericType() | types.BooleanType() | types.BinaryType():
            return value
        case _:
            return value.cast("string")


def _numbered(struct: types.StructType) -> types.StructType:
    """The same fields named by position, since names can repeat."""
    return types.StructType([types.StructField(f"c{i}", f.dataType) for i, f in enumerate(struct)])


def _plain(value: Any) -> Any:
    if isinstance(value, bytes | bytearray):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, list):
        return list(map(_plain, value))
    return value

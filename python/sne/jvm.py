"""Reaching Spark's plans and errors in the JVM, on every Spark version that SNE supports."""

from collections.abc import Sequence
from typing import Any

from py4j.java_gateway import JavaObject
from py4j.protocol import Py4JJavaError, Py4JNetworkError
from pyspark.errors.exceptions.captured import CapturedException
from pyspark.sql import DataFrame, SparkSession

SPARK_ERRORS = (CapturedException, Py4JJavaError)
JVM_ENDED = (ConnectionError, Py4JNetworkError)


def java(spark: SparkSession) -> Any:
    """The JVM's root package."""
    return spark._jvm


def elements(sequence: JavaObject) -> list[JavaObject]:
    """The items of a Scala `Seq`."""
    return [sequence.apply(i) for i in range(sequence.size())]


def sequence_of(spark: SparkSession, items: Sequence[JavaObject]) -> JavaObject:
    return java(spark).PythonUtils.toSeq(list(items))


def class_name(value: JavaObject) -> str:
    return str(value.getClass().getSimpleName())


def frame_of(spark: SparkSession, logical_plan: JavaObject) -> DataFrame:
    sql = java(spark).org.apache.spark.sql
    dataset = sql.Dataset if spark.version.startswith("3.") else sql.classic.Dataset
    return DataFrame(dataset.ofRows(spark._jsparkSession, logical_plan), spark)


def call_as_query(
    spark: SparkSession, execution: JavaObject, target: JavaObject, method: str
) -> JavaObject:
    """Call `target.method()` as an action would: its tasks get the session's settings."""
    jvm = java(spark)
    # Scala's by-name argument, which Python has no way to spell.
    invoke = jvm.java.lang.invoke
    found = target.getClass().getMethod(method, None)
    handle = invoke.MethodHandles.publicLookup().unreflect(found).bindTo(target)
    body = invoke.MethodHandleProxies.asInterfaceInstance(
        jvm.scala.Function0._java_lang_class, handle
    )
    sql_execution = jvm.org.apache.spark.sql.execution.SQLExecution
    return sql_execution.withNewExecutionId(execution, jvm.scala.Some("collect"), body)


def causes_of(error: CapturedException | Py4JJavaError) -> list[JavaObject]:
    """The JVM's exception and those that caused it."""
    throwable = error._origin if isinstance(error, CapturedException) else error.java_exception
    chain = []
    while throwable is not None:
        if class_name(throwable) != "UndeclaredThrowableException":  # from `call_as_query`
            chain.append(throwable)
        throwable = throwable.getCause()
    return chain


def summary(error: CapturedException | Py4JJavaError) -> str:
    """An error in one line: the first cause that has an error class, else the last cause."""
    chain = causes_of(error)
    messages = (str(cause.getMessage()).strip() for cause in chain)
    message = next((text for text in messages if text.startswith("[")), chain[-1].toString())
    return message.splitlines()[0]

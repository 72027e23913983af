"""Python functions. Each does little, so that the time is the exchange's.

The functions are local, so that they travel by value to workers that cannot import this module.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as f
from pyspark.sql.pandas.functions import pandas_udf

from benchmarks.features.case import Case, Tables


def checksum(rows: DataFrame) -> DataFrame:
    return rows.selectExpr("sum(hash(*))")


def vectorised(function: Callable[..., Any], result: str) -> Callable[..., Column]:
    return pandas_udf(function, result)  # type: ignore[call-overload, no-any-return]


def largest() -> Callable[..., Column]:
    def of(values: pandas.Series) -> float:
        return float(values.max())

    return vectorised(of, "double")


def scalar_numbers(table: Tables) -> DataFrame:
    product = vectorised(lambda left, right: left * right, "double")
    return checksum(table("events").select("id", "kind", product("score", "code")))


def scalar_strings(table: Tables) -> DataFrame:
    shout = vectorised(lambda texts: texts + "!", "string")
    return checksum(table("texts").select("id", shout("url")))


def map_pandas(table: Tables) -> DataFrame:
    def halved(frames: Iterable[Any]) -> Iterator[Any]:
        return (frame[frame.few < 8] for frame in frames)

    rows = table("events").select("id", "few", "code", "score")
    return checksum(rows.mapInPandas(halved, rows.schema))


def map_arrow_nested(table: Tables) -> DataFrame:
    rows = table("records").select("tags", "scores", "address", "lines")
    return checksum(rows.mapInArrow(lambda batches: batches, rows.schema))


def groups(table: Tables) -> DataFrame:
    rows = table("events").select("few", "id", "score")
    return checksum(rows.groupBy("few").applyInPandas(lambda x: x[x.score > 500], rows.schema))


def aggregate(table: Tables) -> DataFrame:
    return checksum(table("events").groupBy("code").agg(largest()("score")))


def window(table: Tables) -> DataFrame:
    return checksum(
        table("events").select("id", largest()("score").over(Window.partitionBy("few")))
    )


def plain_function(table: Tables) -> DataFrame:
    doubled = f.udf(lambda number: 2 * number, "long", useArrow=False)
    return checksum(table("events").where("few < 4").select("kind", doubled("id")))


CASES: dict[str, str | Case] = {
    f"python-{build.__name__.replace('_', '-')}": Case(build, calls_python=True)
    for build in (
        scalar_numbers,
        scalar_strings,
        map_pandas,
        map_arrow_nested,
        groups,
        aggregate,
        window,
        plain_function,
    )
}

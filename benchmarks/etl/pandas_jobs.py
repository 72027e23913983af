"""Jobs that call pandas, with the query's own work before and after.

The functions are local, so that they travel by value to workers that cannot import this module.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

import pandas
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.pandas.functions import pandas_udf

from sne_dev import tpc
from sne_dev.execution import Outcome, execute


def scoring(spark: SparkSession) -> DataFrame:
    """Score each click with a small model, and report on the scores."""

    def score(millis: pandas.Series, hour: pandas.Series, depth: pandas.Series) -> pandas.Series:
        odds = 2 ** (1 - millis.fillna(600) / 800 - (hour - 20).abs() / 12 + depth / 80)
        return (1000 * odds / (1 + odds)).astype("int32")

    model = pandas_udf(score, "int")  # type: ignore[call-overload]
    clicks = spark.table("clicks").where("action != 'search'")
    scored = clicks.withColumn("score", model("millis", f.hour("time"), f.length("url")))
    return scored.groupBy(f.to_date("time"), "action").agg(f.sum("score"), f.max("score"))


def outliers(spark: SparkSession) -> DataFrame:
    """Find the clicks that were slow for their day."""

    def slowest(day: pandas.DataFrame) -> pandas.DataFrame:
        low, high = day.millis.quantile([0.25, 0.75])
        return day[day.millis > high + 1.5 * (high - low)]

    clicks = spark.table("clicks").where("action != 'view'")
    days = clicks.select(f.dayofyear("time").alias("day"), "id", "user_id", "millis")
    slow = days.groupBy("day").applyInPandas(slowest, days.schema)
    return slow.groupBy("day").agg(f.count("user_id"), f.max("millis"), f.sum("id"))


@dataclass(frozen=True)
class PandasJob(tpc.Query):
    """Its `text` only identifies stored answers and times."""

    build: Callable[[SparkSession], DataFrame]

    may_tie = False

    def run(self, spark: SparkSession) -> Outcome:
        return execute(spark, lambda: self.build(spark).selectExpr("count(*)", "sum(hash(*))"))


def queries() -> dict[str, PandasJob]:
    jobs = {f"pandas-{build.__name__}": build for build in (scoring, outliers)}
    return {name: PandasJob("etl", name, inspect.getsource(job), job) for name, job in jobs.items()}

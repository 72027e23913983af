"""Caching a table for the length of one measurement."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import SparkSession


@contextmanager
def cached(spark: SparkSession, query: str, *, lazily: bool = False) -> Iterator[None]:
    """Make the rows of `query` the view `cached`. Lazily, its first reader fills the cache."""
    spark.sql(f"CACHE {'LAZY' * lazily} TABLE cached AS {query}")
    try:
        yield
    finally:
        spark.catalog.dropTempView("cached")

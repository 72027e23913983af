"""`sne demo`: a few TPC-DS queries and their tables."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError

import platformdirs
from pyspark.sql import SparkSession

from sne.cli.session import CATALOG
from sne.errors import InputError, SneError
from sne.files import ensure
from sne.jars import DIST
from sne.settings import FALLBACK
from sne.sql.statements import Statement
from sne.tpcgen import generate_table

CACHE = platformdirs.user_cache_path("sne")
QUERIES = ("q3", "q7", "q17", "q27", "q28", "q67")
TABLES = (
    "catalog_sales",
    "customer_demographics",
    "date_dim",
    "item",
    "promotion",
    "store",
    "store_returns",
    "store_sales",
)
SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.memory": "2g",
    CATALOG: "in-memory",
    FALLBACK: "false",
}


def queries() -> list[Statement]:
    folder = DIST / "tpcds"
    if not folder.is_dir():
        raise SneError(f"{folder} is missing: run `make demo`.")
    return [Statement(name, (folder / f"{name}.sql").read_text("utf-8")) for name in QUERIES]


def generate(tables: Iterable[str], scale: float, data: Path) -> list[Path]:
    """Each table's folder. Those that an earlier run made are kept."""
    folder = data.resolve() / f"tpcds-sf{scale:g}"
    try:
        return [ensure(folder / t, partial(generate_table, "tpcds", scale, t)) for t in tables]
    except (OSError, CalledProcessError) as error:
        raise InputError(f"Cannot make the tables in {data}; --data moves them. {error}") from error


def register(spark: SparkSession, folders: Iterable[Path]) -> None:
    for folder in folders:
        spark.read.parquet(f"file:{folder}").createOrReplaceTempView(folder.name)

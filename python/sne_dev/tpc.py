"""TPC-DS and TPC-H: tables from `tpcgen-cli`, query texts from Spark's own test jar.

`python -m sne_dev.tpc tpcds 10` generates a data set ahead of need.
"""

import argparse
import re
import sys
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from sne.files import ensure
from sne.tpcgen import generate_table
from sne_dev.execution import Outcome, execute
from sne_dev.workspace import BUILD, maven_jar

DATA = BUILD / "data"

TABLES = {
    "tpcds": (
        "call_center",
        "catalog_page",
        "catalog_returns",
        "catalog_sales",
        "customer",
        "customer_address",
        "customer_demographics",
        "date_dim",
        "household_demographics",
        "income_band",
        "inventory",
        "item",
        "promotion",
        "reason",
        "ship_mode",
        "store",
        "store_returns",
        "store_sales",
        "time_dim",
        "warehouse",
        "web_page",
        "web_returns",
        "web_sales",
        "web_site",
    ),
    "tpch": ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"),
}

PARTITION_COLUMNS = {
    "catalog_returns": "cr_returned_date_sk",
    "catalog_sales": "cs_sold_date_sk",
    "inventory": "inv_date_sk",
    "store_returns": "sr_returned_date_sk",
    "store_sales": "ss_sold_date_sk",
    "web_returns": "wr_returned_date_sk",
    "web_sales": "ws_sold_date_sk",
}

# Each suite of query texts, named as its folder in Spark's test jar, and the tables it reads.
SUITES = {"tpcds": "tpcds", "tpcds-v2.7.0": "tpcds", "tpch": "tpch"}


@dataclass(frozen=True)
class Dataset:
    """A benchmark's tables at one scale: a folder of Snappy Parquet for each."""

    benchmark: str
    scale: float
    partitioned: bool = False

    @property
    def name(self) -> str:
        return f"{self.benchmark}-sf{self.scale:g}" + "-partitioned" * self.partitioned

    def tables(self) -> dict[str, Path]:
        """Each table's folder. Generates those that are missing, so an interrupted run resumes."""
        return {
            table: ensure(DATA / self.name / table, partial(self._generate, table))
            for table in TABLES[self.benchmark]
        }

    def register(self, spark: SparkSession) -> None:
        """Make the tables temporary views of the session."""
        # Above this many folders Spark lists them in a job of one task each: slow on a local disk.
        threshold = "spark.sql.sources.parallelPartitionDiscovery.threshold"
        spark.conf.set(threshold, 1_000_000)
        for table, folder in self.tables().items():
            spark.read.parquet(str(folder)).createOrReplaceTempView(table)
        spark.conf.unset(threshold)

    def partition_column(self, table: str) -> str | None:
        return PARTITION_COLUMNS.get(table) if self.partitioned else None

    def _generate(self, table: str, folder: Path) -> None:
        print(f"Generating {self.name}/{table}", file=sys.stderr)
        by_date = self.partition_column(table)
        output = folder.with_name("flat") if by_date else folder
        generate_table(self.benchmark, self.scale, table, output)
        if by_date:
            _partition(output / f"{table}.parquet", by_date, folder)


def _partition(source: Path, column: str, folder: Path) -> None:
    import duckdb  # slow to import, and seldom needed

    with duckdb.connect(config={"temp_directory": str(folder.with_name("spill"))}) as database:
        rows = database.read_parquet(str(source)).order(column)  # sorted: one file per date
        rows.write_parquet(str(folder), partition_by=[column], compression="snappy")


@dataclass(frozen=True)
class Query:
    suite: str
    name: str
    text: str

    may_tie = True  # its ORDER BY can leave the order of some rows open

    @property
    def least_runs(self) -> int:
        """How many runs it takes to time it."""
        return 1

    def run(self, spark: SparkSession) -> Outcome:
        return execute(spark, self.text)


def queries(suite: str, scale: float = 1) -> dict[str, Query]:
    """A suite's queries by name, in the order of their numbers."""
    folder = ensure(DATA / "queries" / suite, partial(_extract_queries, suite))
    paths = sorted(folder.glob("*.sql"), key=lambda path: (int(re.sub(r"\D", "", path.stem)), path))
    found = {path.stem: Query(suite, path.stem, path.read_text("utf-8")) for path in paths}
    if suite == "tpch":  # the specification divides this one parameter by the scale
        text = found["q11"].text.replace("0.0001000000", f"{0.0001 / scale:.10f}")
        found["q11"] = Query(suite, "q11", text)
    return found


def _extract_queries(suite: str, folder: Path) -> None:
    folder.mkdir()
    jar = maven_jar("org.apache.spark", "spark-sql_2.13", pyspark.__version__, "tests")
    for entry in zipfile.Path(jar, f"{suite}/").iterdir():
        # Spark's text of q30 predates the specification's renaming of this column.
        text = re.sub(r"\bc_last_review_date\b", "c_last_review_date_sk", entry.read_text("utf-8"))
        (folder / entry.name).write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate TPC tables and query texts.")
    parser.add_argument("benchmark", choices=TABLES)
    parser.add_argument("scale", type=float)
    parser.add_argument("--partitioned", action="store_true", help="TPC-DS facts by date")
    args = parser.parse_args()
    Dataset(args.benchmark, args.scale, args.partitioned).tables()
    for suite, benchmark in SUITES.items():
        if benchmark == args.benchmark:
            queries(suite)


if __name__ == "__main__":
    main()

"""What each `--suite` runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.engines import ENGINES
from benchmarks.etl import cached, formats, jobs, pandas_jobs, writes
from benchmarks.etl.tables import EtlTables
from benchmarks.features import cases
from benchmarks.features.ranking import ranking
from benchmarks.features.tables import FeatureTables
from benchmarks.iceberg import IcebergTables
from benchmarks.report import Results
from sne_dev import tpc

NAMES = (*tpc.SUITES, "etl", "features")
FORMATS = {"parquet": "Parquet files", "iceberg": "Iceberg tables"}

# Short queries that between them scan, join, aggregate, sort and use a window.
WARM_UP = {
    "tpcds": ("q3", "q15", "q96", "q98"),
    "tpch": ("q6", "q14", "q22"),
    "etl": ("funnel",),
    "features": ("frame-aggregate.small", "frame-join.small", "frame-latest-per-key.small"),
}


@dataclass(frozen=True)
class Suite:
    title: str
    dataset: tpc.Dataset
    queries: Mapping[str, tpc.Query]
    warm_up: Sequence[tpc.Query]
    engines: Sequence[str]
    details: Callable[[Results], str] | None = None  # Markdown to follow the summary


def load(name: str, scale: float, partitioned: bool, table_format: str = "parquet") -> Suite:
    on_spark = [engine for engine in ENGINES if ENGINES[engine].has_spark_types]
    if name == "etl":
        etl: dict[str, tpc.Query] = {**jobs.queries(), **pandas_jobs.queries(), **cached.queries()}
        etl |= writes.queries()
        etl |= formats.queries()
        warm_jobs = [etl[query] for query in WARM_UP[name]]
        return Suite("ETL", EtlTables(name, scale), etl, warm_jobs, on_spark)
    if name == "features":
        queries = cases.queries()
        warm_up = [queries[query] for query in WARM_UP[name]]
        return Suite("Features", FeatureTables(name, scale), queries, warm_up, on_spark, ranking)
    benchmark = tpc.SUITES[name]
    standard = tpc.queries(benchmark, scale)
    is_iceberg = table_format == "iceberg"
    return Suite(
        name.replace("tpcds", "TPC-DS").replace("tpch", "TPC-H").replace("-v", " "),
        (IcebergTables if is_iceberg else tpc.Dataset)(benchmark, scale, partitioned),
        tpc.queries(name, scale),
        [standard[query] for query in WARM_UP[benchmark]],
        on_spark if is_iceberg else list(ENGINES),
    )

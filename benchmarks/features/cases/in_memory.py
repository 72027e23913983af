"""Cached tables, ranges and local tables; samples and coalesced partitions."""

from dataclasses import dataclass
from string import Template

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f

from benchmarks.caching import cached
from benchmarks.features.case import Case, SizedCase, Tables
from benchmarks.features.cases.sql import checksum, grouped, sums
from benchmarks.features.tables import views
from sne_dev.execution import Outcome


@dataclass(frozen=True)
class Cached(Case):
    """A case in which the view `cached` has the rows of `rows`."""

    rows: str = ""
    times_caching: bool = False

    @property
    def is_mostly_sparks(self) -> bool:
        return self.times_caching

    def at(self, name: str, size: str) -> SizedCase:
        sized = super().at(name, size)
        return SizedCached(sized.suite, sized.name, f"{sized.text}\n{self.rows}", self, size)


@dataclass(frozen=True)
class SizedCached(SizedCase):
    case: Cached

    def run(self, spark: SparkSession) -> Outcome:
        rows = Template(self.case.rows).safe_substitute(views(self.size))
        with cached(spark, rows, lazily=self.case.times_caching):
            return super().run(spark)


def range_aggregate(table: Tables) -> DataFrame:
    numbers = table("numbers")
    ids = numbers.sparkSession.range(5 * numbers.count())
    return ids.groupBy((f.col("id") % 1000).alias("key")).agg(f.sum("id")).orderBy("key")


def sample_with_replacement(table: Tables) -> DataFrame:
    return table("numbers").sample(True, 0.8, 7).agg(f.sum("i64"), f.sum("price"))


def random_split(table: Tables) -> DataFrame:
    training, _ = table("events").select("many", "id", "kind").randomSplit([0.8, 0.2], 7)
    return training.agg(f.sum("id"), f.max("kind"))


def observe(table: Tables) -> DataFrame:
    return table("events").select("id", "code").observe("seen", f.max("code")).agg(f.sum("id"))


NUMBERS = "SELECT id, i64, f64, half_null, flag FROM $numbers"
TINY = ("tiny",)

# fmt: off
CASES: dict[str, str | Case] = {
    "cache-numbers": Cached(sums("cached WHERE flag", "id", "i64", "f64", "half_null"),
                            rows=NUMBERS),
    "cache-strings": Cached(grouped("cached", "kind", "count(*), max(account), sum(price)"),
                            rows="SELECT kind, account, price FROM $events"),
    "cache-nested": Cached(sums("cached", "size(tags)", "address.zip", "lines[0].quantity"),
                           rows="SELECT tags, address, lines FROM $records"),
    "cache-build": Cached(checksum("cached"), rows="SELECT * FROM $events", times_caching=True),
    "cache-lookup": Cached("SELECT kind FROM cached WHERE id = 42", sizes=TINY,
                           rows="SELECT * FROM tiny"),
    "range": Case(range_aggregate),
    "sample": sums("$numbers TABLESAMPLE (10 PERCENT) REPEATABLE (7)", "i64", "price"),
    "sample-with-replacement": Case(sample_with_replacement),
    "sample-random-split": Case(random_split),
    "coalesce": sums("(SELECT /*+ COALESCE(1) */ * FROM $numbers WHERE flag)", "i64", "price"),
    "observe": Case(observe),
    "range-few": Case("SELECT id * 2 FROM range(10)", sizes=TINY),
    "local-table": Case("SELECT * FROM VALUES (1, 'a'), (2, 'b')", sizes=TINY),
    "local-table-aggregate": Case("SELECT sum(x) FROM VALUES 1, 2, 3 AS v(x)", sizes=TINY),
    "one-row": Case("SELECT 1 + 1", sizes=TINY),
}
# fmt: on

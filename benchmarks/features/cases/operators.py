"""Scans, operators and the interfaces that users call."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as f

from benchmarks.features.case import Case, Tables, collect, to_pandas
from benchmarks.features.cases.sql import checksum, counts, grouped, sums


def joined(hint: str, kind: str, on: str, values: str = "e.score, a.rating") -> str:
    tables = f"$events e {kind} JOIN $accounts a ON {on}"
    return checksum(f"(SELECT /*+ {hint}(a) */ {values} FROM {tables})")


def ordered(table: str, keys: str) -> str:
    """Spark drops a sort below an aggregate, unless the aggregate depends on the order."""
    return f"SELECT first(id), last(id), count(*) FROM (SELECT * FROM {table} ORDER BY {keys}, id)"


def windowed(window: str, *calls: str) -> str:
    values = ", ".join(f"{call} OVER ({window})" for call in calls)
    return checksum(f"(SELECT id, {values} FROM $events)")


def shuffled(table: str, hint: str) -> str:
    return checksum(f"(SELECT /*+ {hint} */ * FROM {table})")


def tiny(sql: str) -> Case:
    return Case(sql, sizes=("tiny",))


def frame_aggregate(table: Tables) -> DataFrame:
    return (
        table("numbers")
        .where(f.col("i32") > 0)
        .withColumn("year", f.year("day"))
        .groupBy("year", "kind")
        .agg(f.sum("price"), f.avg("f64"), f.count("half_null"))
        .orderBy("year", "kind")
    )


def frame_join(table: Tables) -> DataFrame:
    events = table("events").join(table("accounts"), "account").join(table("codes"), "code")
    return events.groupBy("label").agg(f.sum(f.col("score") * f.col("rating"))).orderBy("label")


def frame_latest_per_key(table: Tables) -> DataFrame:
    newest_first = Window.partitionBy("many").orderBy(f.desc("time"), "id")
    latest = table("events").withColumn("place", f.row_number().over(newest_first))
    return latest.where("place = 1").agg(f.sum("id"), f.sum("price"))


BLOOM_FILTERS = {
    "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold": "0",
    "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold": "1g",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
}
ARROW = {
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.execution.arrow.pyspark.fallback.enabled": "false",
}
BETWEEN_SPARK = {"spark.sne.sparkOperators": "FileSourceScan,HashAggregate"}
RESULT = "SELECT id, sparse, kind, account, score, time FROM $events WHERE few < {}"

# fmt: off
CASES: dict[str, str | Case] = {
    # Scans
    "scan-numbers": sums("$numbers", "id", "i8", "i16", "i32", "i64", "f32", "f64"),
    "scan-nulls": sums("$numbers", "half_null", "mostly_null"),
    "scan-selective": checksum("$numbers WHERE code = 7"),
    "scan-duckdb": checksum("$events"),
    "scan-pyarrow": checksum("$by_pyarrow"),
    "scan-spark": checksum("$by_spark"),
    "scan-zstd": checksum("$zstd"),
    "scan-gzip": checksum("$gzip"),
    "scan-small-files": checksum("$small_files"),
    "scan-200-columns": checksum("$wide"),
    "scan-dynamic-pruning": sums("$partitioned JOIN codes USING (code) WHERE class < 5", "price"),

    # Filter, union, expand and limits
    "filter": sums("$numbers WHERE (i32 % 3 = 0 OR flag) AND f32 * 2 < code", "i64", "f64"),
    "union": sums("(SELECT i32 AS x, f32 FROM $numbers UNION ALL SELECT code, i16 FROM $numbers)",
                  "x", "f32"),
    "expand": checksum("(SELECT few, kind, year(day), grouping(few), count(*), max(score)"
                       " FROM $events GROUP BY CUBE (few, kind, year(day)))"),
    "limit": counts("(SELECT * FROM $numbers WHERE i32 % 50 = 0 LIMIT 1000000000)", "i64 > id"),
    "limit-collect": "SELECT few FROM $numbers WHERE few = 3 AND (i64 + i32) % 99991 = 0 LIMIT 500",

    # Aggregates
    "aggregate-no-keys": "SELECT count(half_null), avg(i32), avg(price), min(f64), max(day),"
                         " sum(i64) FILTER (WHERE flag) FROM $numbers",
    "aggregate-moments": "SELECT few, stddev(f64), stddev_pop(f32), variance(i32), var_pop(i64)"
                         " FROM $numbers GROUP BY few ORDER BY few",
    "aggregate-first-last": grouped("$numbers", "code", "first(code | 1), last(~code, true)"),
    "aggregate-few-keys": grouped("$numbers", "kind, few", "count(*), sum(i64), max(f64)"),
    "aggregate-many-keys": grouped("$events", "many"),
    "aggregate-string-keys": grouped("$events", "account"),
    "aggregate-skewed-keys": grouped("$events", "skewed, few"),
    "aggregate-null-keys": grouped("$events", "sparse"),
    "aggregate-long-keys": grouped("$documents", "body", "count(*)"),
    "aggregate-distinct": "SELECT count(DISTINCT many), sum(DISTINCT code) FROM $events",
    "aggregate-decimal-38": "SELECT few, sum(a), avg(b), min(a), max(b)"
                            " FROM $decimals GROUP BY few ORDER BY few",

    # Joins
    "join-broadcast-few-keys": checksum("$numbers JOIN codes USING (code)", "i32, label"),
    "join-broadcast-many-keys": joined("BROADCAST", "INNER", "e.many = a.id"),
    "join-hash": joined("SHUFFLE_HASH", "INNER", "e.many = a.id"),
    "join-hash-string-keys": joined("SHUFFLE_HASH", "INNER", "e.account = a.account"),
    "join-hash-skewed-keys": joined("SHUFFLE_HASH", "LEFT", "e.skewed = a.id"),
    "join-hash-semi": joined("SHUFFLE_HASH", "SEMI", "e.many = a.id AND few < rating", "e.id"),
    "join-merge": joined("MERGE", "INNER", "e.many = a.id"),
    "join-merge-null-keys": joined("MERGE", "FULL", "e.sparse = a.id"),
    "join-merge-anti": joined("MERGE", "ANTI", "e.many = a.id AND rating < 50", "e.id"),
    "join-bloom-filter": Case(sums("$events e JOIN $accounts a ON many = a.id WHERE rating = 1",
                                   "score"), BLOOM_FILTERS),
    "join-nested-loop": sums("$events e JOIN codes c ON c.code < 50 AND e.code < c.code * 2", "id"),
    "join-cartesian": "SELECT /*+ SHUFFLE_REPLICATE_NL(c) */ sum(id * class)"
                      " FROM $events CROSS JOIN codes c WHERE c.code < 5",
    "subquery-scalar": "SELECT (SELECT avg(f64) FROM $numbers), (SELECT max(i64) FROM $numbers),"
                       " code FROM codes WHERE code = 1",

    # Sorts, windows and shuffles
    "sort-numbers": ordered("$events", "score DESC"),
    "sort-strings": ordered("$texts", "phrase"),
    "sort-few-keys-and-nulls": ordered("$events", "few, sparse NULLS LAST"),
    "sort-long-strings": ordered("$documents", "body"),
    "sort-decimal-38": ordered("$decimals", "a"),
    "top-n": "SELECT id, kind, f64 FROM $numbers ORDER BY f64 DESC, id LIMIT 100",
    "window-ranks": windowed("PARTITION BY code ORDER BY day", "rank()", "dense_rank()"),
    "window-offsets": windowed("PARTITION BY many ORDER BY id",
                               "row_number()", "lag(score)", "lead(score)"),
    "window-running": windowed("PARTITION BY skewed ORDER BY id", "sum(code)", "max(score)"),
    "window-sliding": windowed("PARTITION BY few ORDER BY id ROWS 9 PRECEDING", "sum(code)"),
    "shuffle-hash": shuffled("$events", "REPARTITION(200, many)"),
    "shuffle-200-columns": shuffled("$wide", "REPARTITION(16, l0)"),

    # The DataFrame API, and results handed to Python
    "frame-aggregate": Case(frame_aggregate),
    "frame-join": Case(frame_join),
    "frame-latest-per-key": Case(frame_latest_per_key),
    "collect": Case(RESULT.format(1), fetch=collect),
    "to-pandas": Case(RESULT.format(8), ARROW, fetch=to_pandas),

    # Between two of Spark's operators, where rows are converted both ways
    "between-spark-light": Case(sums("$events WHERE few + code > 9", "id", "many"), BETWEEN_SPARK),
    "between-spark-text": Case(sums("$texts WHERE instr(url, 'tag=') > 50", "id"), BETWEEN_SPARK),
    "between-spark-regex": Case(sums("$texts WHERE upper(url) RLIKE '[0-9]7[?]'", "id"),
                                BETWEEN_SPARK),

    # Fixed cost
    "lookup": tiny("SELECT kind, price FROM tiny WHERE id = 42"),
    "report": tiny("SELECT label, sum(price) FROM tiny JOIN codes USING (code)"
                   " GROUP BY label ORDER BY label"),
}
# fmt: on

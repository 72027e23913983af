"""Every operator that holds rows finishes in little memory, and leaves nothing behind."""

import resource
from functools import partial

import pytest

import harness
from applications import stages_of
from executor import (
    MB,
    assert_all_is_released,
    limited,
    little_memory,
    nodes_below,
    spark_env,
    spill_files,
)
from sne_dev.execution import execute

BUDGET = 8 * MB
DOTS = "rpad('', 5000, '.')"  # Spark is slow to pad with one character
# 48 MB in one file. Half the rows have the key 0.
BIG = f"""SELECT id, IF(id % 2 = 0, 0, id) AS k, rpad(string(id * 7919 % 100003), 1200, {DOTS}) AS s
FROM range(0, 40000, 1, 1)"""
# 400 MB in values of 2 MB.
HUGE = f"SELECT id, id % 2 AS k, rpad(string(id * 79 % 211), 2000000, {DOTS}) AS s FROM ids"

# By test: the operator that has to spill, and a query with `{t}` for the table.
QUERIES = {
    "aggregate": (
        "SneHashAggregate",
        "SELECT hash(s, n) AS h FROM (SELECT s, count(*) AS n FROM {t} GROUP BY s)",
    ),
    "aggregate-states": (
        "SneHashAggregate",
        "SELECT hash(max(concat(s, rpad('', 24000, s)))) AS h FROM {t} "
        "WHERE id < 2000 GROUP BY id % 1999",
    ),
    "aggregate-lists": (
        "SneHashAggregate",
        "SELECT size(collect_list(s)) AS h FROM {t} GROUP BY id % 50",
    ),
    "hash-join": (
        "SneShuffledHashJoin",
        "SELECT hash(a.id, b.s) AS h FROM {t} a FULL JOIN {t} b ON a.s = b.s",
    ),
    "merge-join": (
        "SneSortMergeJoin",
        "SELECT /*+ MERGE(b) */ hash(a.id, b.s) AS h "
        "FROM (SELECT * FROM ids WHERE id < 4) a LEFT JOIN {t} b ON a.id = b.k",
    ),
    "cartesian-product": (
        "SneCartesianProduct",
        "SELECT /*+ SHUFFLE_REPLICATE_NL(a) */ hash(a.s, b.s) AS h "
        "FROM (SELECT id, rpad(s, 60000, s) AS s FROM {t} WHERE id < 500) a "
        "JOIN (SELECT id, rpad(s, 60000, s) AS s FROM {t} WHERE id < 400) b ON a.id + b.id = 450",
    ),
    "window": (
        "SneWindow",
        "SELECT hash(s, lag(s) OVER w, max(s) OVER w) AS h FROM {t} "
        "WINDOW w AS (PARTITION BY k ORDER BY id)",
    ),
    "sort": (
        "SneSort",
        "SELECT hash(id, r) AS h FROM "
        "(SELECT id, rank() OVER (PARTITION BY k % 2 ORDER BY s) AS r FROM {t}) WHERE r < 900",
    ),
    "top-n": (
        "SneTakeOrderedAndProject",
        "SELECT hash(id, s) AS h FROM (SELECT * FROM {t} ORDER BY s LIMIT 30000)",
    ),
    "shuffle": (
        "SneShuffleExchange",
        "SELECT hash(a, b, c) AS h FROM (SELECT /*+ REPARTITION(3, a) */ xxhash64(id) AS a, "
        "xxhash64(id, 1) AS b, xxhash64(id, 2) AS c FROM range(0, 1500000, 1, 1))",
    ),
}


@pytest.fixture(scope="module")
def tables(root_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spilling")
    root_session.sql(BIG).write.parquet(str(folder / "big"))
    root_session.range(0, 200, 1, 1).write.parquet(str(folder / "ids"))
    return folder


@pytest.fixture(autouse=True)
def views(spark, tables):
    for name in ("big", "ids"):
        spark.read.parquet(str(tables / name)).createTempView(name)
    spark.sql(HUGE).createTempView("huge")
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.conf.set("spark.sql.shuffle.partitions", "2")
    spark.conf.set("spark.sne.rewrites", "false")


def metric(frame, operator, key):
    nodes = nodes_below(frame._jdf.queryExecution().executedPlan())
    return [
        node.metrics().apply(key)
        for node in nodes
        if node.nodeName().startswith(operator) and node.metrics().contains(key)
    ]


def run_in(spark, budget, query, *, fallback=False):
    """Assert that SNE gives Spark's answer in little memory, and return its DataFrame."""
    total = f"SELECT count(*), sum(h) FROM ({query})"
    want = execute(spark, total)
    frames = []
    with little_memory(spark, budget):
        got = harness.run_on_sne(
            spark, lambda: frames.append(spark.sql(total)) or frames[0], fallback=fallback
        )
    assert got.rows == want.rows != [], got.message or want.message
    assert not spill_files(spark)
    return frames[0]


def spilled(frame, operator):
    return sum(size.value() for size in metric(frame, operator, "spillSize"))


@pytest.mark.parametrize("name", QUERIES)
def test_operator_spills(spark, name):
    operator, query = QUERIES[name]
    assert spilled(run_in(spark, BUDGET, query.format(t="big")), operator) > 0


@pytest.mark.full
@pytest.mark.parametrize("name", sorted(QUERIES.keys() - {"cartesian-product", "shuffle"}))
def test_large_values_are_held_a_few_at_a_time(spark, name):
    operator, query = QUERIES[name]
    frame = run_in(spark, BUDGET, query.format(t="huge"))
    assert spilled(frame, operator) > 0
    # A metric is the sum over at most two tasks.
    assert max(peak.value() for peak in metric(frame, "Sne", "peakMemory")) < 128 * MB


def test_a_group_forgets_the_values_that_it_replaces(spark):
    frame = run_in(spark, BUDGET, "SELECT hash(last(s)) AS h FROM huge WHERE id < 60")
    assert max(peak.value() for peak in metric(frame, "SneHashAggregate", "peakMemory")) < 40 * MB


def test_a_batch_of_long_values_is_never_made_whole(spark):
    """As one batch, each query's values would take 600 MB."""
    spark.range(0, 2048, 1, 1).createTempView("many")
    made = "SELECT sum(ascii(rpad('', 300000, string(id % 2)))) FROM many"
    repeated = (
        "SELECT /*+ BROADCAST(one) */ sum(ascii(concat(string(many.id % 2), s))) "
        "FROM many, (SELECT rpad('', 300000, string(id)) AS s FROM ids WHERE id = 7) one"
    )
    for query in (made, repeated):
        outcome, stages = stages_of(spark, partial(harness.run_on_sne, spark, query))
        assert outcome.rows == [(1024 * (ord("0") + ord("1")),)]
        assert 0 < max(stage.peakExecutionMemory() for stage in stages) < 64 * MB


def test_the_engine_spills_for_an_operator_of_sparks(spark):
    """Spark's aggregate cannot start without a page, and the sort below it holds all there is."""
    spark.conf.set("spark.sne.sparkOperators", "HashAggregate")
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    query = (
        "SELECT hash(count(*), sum(length(s) + r)) AS h FROM "
        "(SELECT id, s, row_number() OVER (PARTITION BY id ORDER BY s) AS r FROM big) GROUP BY id"
    )
    page = spark_env(spark).memoryManager().pageSizeBytes()
    frame = run_in(spark, page + 32 * MB, query, fallback=True)
    assert spilled(frame, "SneSort") > 0


def test_a_disk_that_takes_no_more_fails_the_query_with_the_cause(spark):
    query = f"SELECT sum(h) FROM ({QUERIES['shuffle'][1].format(t='big')})"
    with little_memory(spark, BUDGET), limited(spark, resource.RLIMIT_FSIZE, MB):
        outcome = harness.run_on_sne(spark, query)
    assert "File too large" in outcome.message
    assert_all_is_released(spark)

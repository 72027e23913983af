"""Queries and tables that are large in some way other than their number of rows."""

from functools import partial

import pyarrow
import pyarrow.parquet
import pytest

import harness
from applications import QUICK_JIT, application, stages_of
from executor import MB
from harness import assert_native, run_on_sne


@pytest.fixture(scope="module")
def tables(root_session):
    root_session.sql("""
        CREATE TABLE default.shapes USING parquet AS
        SELECT id, CAST(id % 700 AS INT) AS k, concat('s', id * 7 % 30011) AS s
        FROM range(0, 30000, 1, 2)""")


@pytest.fixture
def check(spark, tables, check):
    """Also requires that the query gives rows."""
    spark.sql("CREATE TEMPORARY VIEW t AS SELECT * FROM default.shapes")

    def check_rows(query, **options):
        outcome = check(query, **options)
        assert outcome.rows, outcome.message
        return outcome

    return check_rows


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(i) for i in range(count))


@pytest.mark.full
@pytest.mark.parametrize(
    "query",
    [
        "SELECT max(n) FROM (SELECT s, count(*) AS n FROM t GROUP BY s)",
        "SELECT /*+ MERGE(x) */ count(*), max(x.s) FROM t x JOIN t y ON x.id = y.id + 1",
        "SELECT id FROM t ORDER BY s, id",
    ],
    ids=["aggregate", "join", "sort"],
)
def test_10000_partitions(spark, check, query):
    spark.conf.set("spark.sql.shuffle.partitions", "10000")
    assert "SneShuffleExchange" in check(query, ordered=True).nodes


@pytest.mark.full
def test_10000_reducing_tasks(spark):
    query = """
        SELECT count_if(pmod(hash(id), 10000) = part) FROM (
          SELECT id, spark_partition_id() AS part
          FROM (SELECT /*+ REPARTITION(10000, id) */ id FROM range(0, 30000, 1, 2)))"""
    outcome = run_on_sne(spark, query, fallback=True)
    assert outcome.rows == [(30000,)], outcome.message
    assert "SneShuffleExchange" in outcome.nodes


@pytest.mark.full
def test_1000_columns(spark, check):
    columns = listed("id % ({0} + 2) AS n{0}, IF(id % 9 = 0, NULL, string(id % 5)) AS s{0}", 500)
    spark.sql(f"CREATE TABLE wide USING parquet AS SELECT id, {columns} FROM range(0, 5000, 1, 2)")
    digest = "SELECT count(*), sum(hash(*)) FROM ({})"
    for query in (
        "SELECT /*+ REPARTITION(3) */ * FROM wide",
        "SELECT DISTINCT * FROM wide",
        "SELECT /*+ MERGE(x) */ * FROM wide x JOIN (SELECT id + 1 AS next FROM wide) ON id = next",
        "SELECT *, rank() OVER (PARTITION BY n5 ORDER BY id) FROM wide",
        f"SELECT n1, {listed('sum(n{0}), count(s{0})', 500)} FROM wide GROUP BY n1",
    ):
        check(digest.format(query))


@pytest.mark.parametrize(
    "condition",
    [
        f"id IN ({listed('{}0', 10000)})",
        pytest.param("s IN (" + listed("'s{}1'", 10000) + ")", marks=pytest.mark.full),
        pytest.param(f"k + 1 NOT IN ({listed('{}3', 10000)})", marks=pytest.mark.full),
        pytest.param(f"id IN ({listed('k + {}', 1000)})", marks=pytest.mark.full),
    ],
    ids=["numbers", "strings", "computed", "columns"],
)
def test_long_in_lists(check, condition):
    assert check(f"SELECT count(*), sum(id) FROM t WHERE {condition}").rows[0][0] > 0


@pytest.mark.parametrize(
    "case",
    [
        f"CASE {listed('WHEN k = {0} THEN id + {0}', 500, ' ')} ELSE -1 END",
        pytest.param(
            "CASE s " + listed("WHEN 's{0}' THEN 'v{0}'", 500, " ") + " END", marks=pytest.mark.full
        ),
    ],
    ids=["numbers", "strings"],
)
def test_500_branches(check, case):
    check(f"SELECT sum(hash({case})) FROM t")


def check_depth_limit(spark, nest, limit):
    """`nest` is an expression around `{}`, which is put in itself up to and past the limit."""

    def query(depth):
        before, after = nest.split("{}")
        rows = f"SELECT {before * depth}id{after * depth} AS x FROM range(100) DISTRIBUTE BY id"
        return f"SELECT sum(hash(x)) FROM ({rows})"

    assert harness.check(spark, query(limit - 5)).rows
    reason = f"nested more than {limit} levels deep"
    past = harness.check(spark, query(limit + 5), fallback=True)
    assert past.rows, past.message
    assert reason in past.plan
    refused, stages = stages_of(spark, partial(run_on_sne, spark, query(limit + 5)))
    assert reason in refused.message
    assert not stages


def test_the_limit_on_a_types_depth(spark):
    check_depth_limit(spark, "array({})", 40)


@pytest.mark.full
def test_the_limit_on_an_expressions_depth(tmp_path):
    # With the default stack, Spark itself overflows near this depth.
    with application(tmp_path, {"spark.driver.extraJavaOptions": f"{QUICK_JIT} -Xss16m"}) as run:
        run(check_depth_limit, "{} + id", 500)


def write_long_strings(spark, folder, count, size):
    """A view `long` of one file, whose strings differ only at their ends."""
    schema = pyarrow.schema({"id": pyarrow.int64(), "s": pyarrow.string()})
    options = {"compression": "zstd", "use_dictionary": False, "write_batch_size": 1}
    path = folder / "long.parquet"
    with pyarrow.parquet.ParquetWriter(path, schema, write_statistics=False, **options) as writer:
        group = min(count, 1100)
        for first in range(0, count, group):
            ids = range(first, first + group)
            strings = [f"{i * 7 % count:06}".rjust(size, "x") for i in ids]
            writer.write_table(pyarrow.table([ids, strings], schema=schema))
    spark.read.parquet(str(path)).createOrReplaceTempView("long")


# With their results for `n` strings of `size` bytes.
LONG_STRING_QUERIES = {
    "scan": ("SELECT sum(length(s)) FROM long", lambda n, size: n * size),
    "project": (
        "SELECT sum(length(upper(concat(s, 'y')))) FROM long",
        lambda n, size: n * (size + 1),
    ),
    "shuffle": (
        "SELECT sum(length(s)) FROM (SELECT /*+ REPARTITION(2) */ s FROM long)",
        lambda n, size: n * size,
    ),
    "aggregate": ("SELECT count(DISTINCT s) FROM long", lambda n, size: n),
    "sort": (
        "SELECT sum(IF(int(right(s, 6)) = r - 1, 1, 0)) "
        "FROM (SELECT s, row_number() OVER (ORDER BY s) AS r FROM long)",
        lambda n, size: n,
    ),
    "join": (
        "SELECT /*+ SHUFFLE_HASH(y) */ count(*) FROM long x JOIN long y ON x.s = y.s",
        lambda n, size: n,
    ),
}


@pytest.mark.parametrize(
    ("count", "size"),
    [(6, 5 * MB), pytest.param(2200, MB, marks=pytest.mark.full)],
    ids=["5MB-each", "2GB-in-all"],
)
def test_long_strings(spark, tmp_path, count, size):
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    write_long_strings(spark, tmp_path, count, size)
    for name, (query, result) in LONG_STRING_QUERIES.items():
        outcome = run_on_sne(spark, query)
        assert outcome.rows == [(result(count, size),)], f"{name}: {outcome.message}"
        assert_native(outcome)


@pytest.mark.full
def test_rows_that_a_bridged_function_inflates(spark):
    """As one batch, Spark's results would not fit in an array."""
    text = "elt(1, collate(concat(repeat('x', 1000000), id % 10), 'UTF8_LCASE'))"
    outcome = run_on_sne(
        spark, f"SELECT sum(octet_length({text})) FROM range(0, 2200, 1, 1)", fallback=True
    )
    assert outcome.rows == [(2200 * 1000001,)], outcome.message
    assert outcome.host_rows >= 2200


@pytest.mark.full
def test_thousands_of_tiny_files(spark, check, tmp_path):
    for i in range(3000):
        table = pyarrow.table({"id": [i, -i], "s": [str(i % 7), None]})
        pyarrow.parquet.write_table(table, tmp_path / f"{i}.parquet")
    spark.read.parquet(str(tmp_path)).createOrReplaceTempView("tiny")
    assert len(check("SELECT s, count(*), sum(id) FROM tiny GROUP BY s").rows) == 8

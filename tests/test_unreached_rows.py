"""A row that Spark never reaches raises no error, and looking out for that costs little."""

import pytest
from pyspark.errors import ArithmeticException

from harness import assert_native, create_database, run_on_sne
from sne.settings import configured
from sne_dev.execution import execute
from sne_dev.session import sne_settings

BROADCAST_LIMIT = "spark.sql.autoBroadcastJoinThreshold"
TABLES = {
    "t": (5000, "id", "100 - id AS d"),
    # Its keys descend, so a hash join meets the row that fails long before a merge join does.
    "falling": (5000, "4999 - id AS k", "id - 3 AS e"),
    # Three rows for each key. `first` is 0 in the first, and `last` in the last.
    "trios": (3000, "id DIV 3 AS k", "id % 3 AS first", "2 - id % 3 AS last"),
}
# Bridged, and an error where `d` is 0.
PARSED = "xpath_int(concat('<a>', id, IF(d = 0, '', '</a>')), 'a')"


@pytest.fixture(scope="module")
def database(root_session):
    return create_database(root_session, "unreached", TABLES)


@pytest.fixture(autouse=True)
def tables(spark, database):
    spark.sql(f"USE {database}")


def first_rows(spark, query, count):
    """Reads as `mapPartitions` or `rdd.take` does in Scala: the plan has no limit."""
    return [row.toString() for row in spark.sql(query)._jdf.javaRDD().take(count)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id DIV d FROM t",
        "SELECT id FROM t WHERE id DIV d >= 0",
        "SELECT rand(1), IF(id % 3 = 0, rand(2), 0), uuid(3), id DIV d FROM t",
        "SELECT /*+ BROADCAST(f) */ id, k FROM t LEFT JOIN falling f ON id = k AND e DIV d > 99",
        "SELECT /*+ BROADCAST(r) */ id FROM t SEMI JOIN trios r ON id = k AND last DIV d >= 0",
        "SELECT rand(1), id DIV d FROM t UNION ALL SELECT 0, k FROM falling",
    ],
    ids=["project", "filter", "volatile", "outer-join", "semi-join", "volatile-union"],
)
def test_reader_may_stop_just_before_a_failing_row(spark, query):
    want = first_rows(spark, query, 100)
    with configured(spark, sne_settings(fallback=True)):
        assert first_rows(spark, query, 100) == want
        with pytest.raises(ArithmeticException):
            first_rows(spark, query, 101)
    assert_native(run_on_sne(spark, query.replace("DIV", "+"), fallback=True))


def test_copies_of_a_row_come_before_the_next_row(spark):
    query = """SELECT id, name, id DIV v FROM (SELECT id, d, nullif(id + 1, 5) AS e FROM t)
               UNPIVOT INCLUDE NULLS (v FOR name IN (d, e))"""
    want = first_rows(spark, query, 200)
    with configured(spark, sne_settings(fallback=False)):
        assert first_rows(spark, query, 200) == want


def test_bridged_function_sees_few_rows_past_a_limit(check):
    exact = check(f"SELECT {PARSED} FROM t LIMIT 7", fallback=True)
    assert exact.host_rows == 7
    filtered = f"SELECT id FROM t WHERE {PARSED} % 10 = 0 LIMIT {{}}"
    assert 21 <= check(filtered.format(3), fallback=True).host_rows <= 2 * 21
    assert len(check(filtered.format(10), fallback=True).rows) == 10
    assert check(filtered.format(11), fallback=True).error


def test_volatile_function_that_fails_keeps_its_values(check):
    text = "concat('<a>', int(rand(3) * 999), IF(d = 0, '', '</a>'))"
    parsed = f"SELECT xpath_int({text}, 'a') AS x FROM t"
    assert len(check(f"SELECT * FROM ({parsed}) WHERE x > 300 LIMIT 60", fallback=True).rows) == 60


@pytest.mark.parametrize(
    ("values", "condition"), [("id DIV e", "true"), ("id", "d DIV e < 9999")], ids=["above", "in"]
)
def test_limit_over_a_join_in_another_order(spark, values, condition):
    spark.conf.set(BROADCAST_LIMIT, "-1")
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    join = f"t JOIN falling ON id = k AND {condition}"
    query = f"SELECT {values} FROM {join} LIMIT {{}}"
    assert len(execute(spark, query.format(20)).rows) == 20
    outcome = run_on_sne(spark, query.format(20))
    assert len(outcome.rows) == 20, outcome.message
    assert "SneShuffledHashJoin" in outcome.nodes
    assert run_on_sne(spark, query.format(5000)).error == "DIVIDE_BY_ZERO"


def test_broadcast_gives_matches_in_sparks_order(check):
    query = "SELECT /*+ BROADCAST(r) */ id, last FROM t JOIN trios r ON id = k LIMIT 2"
    assert check(query, ordered=True).rows == [(0, 0), (0, 1)]


@pytest.mark.parametrize("kind", ["SEMI", "ANTI"])
@pytest.mark.parametrize("left_rows", [300, 5000], ids=["left-built", "right-built"])
def test_any_match_settles_a_row(check, kind, left_rows):
    """Spark's hash table tries the last candidate first."""
    query = f"""SELECT /*+ SHUFFLE_HASH(r) */ count(*) FROM (SELECT * FROM t WHERE id < {left_rows})
                {kind} JOIN trios r ON id = k AND d DIV first >= {{}}"""
    assert not check(query.format(-9999)).error
    assert check(query.format(0)).error == "DIVIDE_BY_ZERO"


def test_having_evaluates_a_function_once_for_each_group(check):
    parsed = "xpath_int(concat('<a>', sum(id), '</a>'), 'a')"
    query = f"SELECT {parsed} AS x FROM t GROUP BY id % 10 HAVING x IS NULL OR x > 0"
    assert check(query, fallback=True).host_rows == 10


@pytest.mark.parametrize("test", ["RLIKE '('", "LIKE '_!a' ESCAPE '!'"])
def test_malformed_pattern_fails_though_no_row_reaches_it(check, test):
    assert check(f"SELECT string(id) {test} FROM t WHERE id % 2 = 5", fallback=True).error

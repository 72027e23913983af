"""Each rewrite fires where it should, keeps Spark's answer and errors, and yields to hints."""

import re

import pytest

from harness import create_database, run_on_sne
from sne.settings import configured
from sne_dev.session import sne_settings

BROADCAST_LIMIT = "spark.sql.autoBroadcastJoinThreshold"
ROWS = 20_000
TABLES = {
    "sales": (ROWS, "id", "id % 100 AS shop", "id % 7 AS country", "id % 10 AS d"),
    "returns": (ROWS, "id AS sale", "id % 13 AS amount", "id % 11 AS reason"),
    "users": (ROWS, "id AS user", "id % 7 AS home"),
    "shops": (100, "id AS shop_id", "id % 10 AS kind", "id % 7 AS land"),
}
# The rewrites go by estimates, so this makes small files stand for large ones.
SIZE_FACTOR = 1000


@pytest.fixture(scope="module")
def database(root_session):
    return create_database(root_session, "rewrites", TABLES)


@pytest.fixture(autouse=True)
def tables(spark, database):
    spark.sql(f"USE {database}")
    spark.conf.set("spark.sql.sources.fileCompressionFactor", SIZE_FACTOR)


def join_order(spark, query):
    """The tables in the order in which SNE's optimised plan joins them, the first two as a set."""
    with configured(spark, sne_settings(fallback=False)):
        plan = spark.sql(query)._jdf.queryExecution().optimizedPlan().toString()
    joins, depths = [], {}
    for line in plan.splitlines():
        indent = re.search(r"\w", line).start()
        joins = [above for above in joins if above < indent]
        if line[indent:].startswith("Join"):
            joins.append(indent)
        elif table := re.search(r"Relation \S+\.(\w+)\[", line):
            depths[table[1]] = len(joins)
    first, second, *others = sorted(depths, key=depths.get, reverse=True)
    return [{first, second}, *others]


def final_plan(outcome):
    return outcome.plan.split("== Initial Plan ==")[0]


# Join order

SELECTIVE = "JOIN shops ON shop = shop_id AND kind = 3"


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "LEFT ANTI"])
def test_selective_join_goes_first(spark, check, kind):
    query = f"""SELECT * FROM sales {kind} JOIN returns ON id = sale AND amount > 3 AND d < amount
                {SELECTIVE}"""
    assert join_order(spark, query) == [{"sales", "shops"}, "returns"]
    assert check(query).rows


def test_condition_on_a_lifted_left_join_stays_above_it(spark, check):
    query = f"""SELECT id, amount FROM sales LEFT JOIN returns ON id = sale AND amount > 3
                {SELECTIVE} AND coalesce(amount, 0) <= land"""
    assert join_order(spark, query) == [{"sales", "shops"}, "returns"]
    assert None in {amount for _, amount in check(query).rows}


@pytest.mark.parametrize(
    "query",
    [
        # Only sales whose d is 3 can fail, and the first join drops them.
        f"""SELECT id FROM sales JOIN returns ON id = sale AND (d != 3 OR amount > 99)
            {SELECTIVE} AND id DIV (d - kind) > 0""",
        """SELECT q FROM (SELECT *, id DIV d AS q FROM sales)
           JOIN shops ON shop = shop_id AND kind != 0 AND kind IS NOT NULL
           JOIN users ON id = user JOIN returns ON id = sale AND amount = 1 AND sale IN (1, 14)""",
    ],
    ids=["condition", "column"],
)
def test_what_can_fail_sees_no_new_rows(check, query):
    assert not check(query).error


def test_pruning_that_spares_a_failing_partition_is_kept(spark, check, tmp_path):
    rows = spark.sql("SELECT id, d, d AS part FROM sales")
    rows.write.partitionBy("part").parquet(f"{tmp_path}/t")
    query = f"""SELECT id FROM parquet.`{tmp_path}/t`
                JOIN shops near ON part = near.shop_id AND near.kind = 3
                JOIN returns ON id = sale JOIN users ON user = near.land
                JOIN shops far ON reason = far.shop_id AND far.kind = 4 WHERE id DIV d > 0"""
    assert check(query).files_read == 1


def test_subquery_filter_stays_next_to_a_column_that_can_fail(check):
    totals = "SELECT shop, max(d) AS m, sum(id) DIV max(d) AS q FROM sales GROUP BY id, shop"
    query = f"""SELECT q FROM ({totals})
                JOIN shops ON shop = shop_id AND land = 3 AND coalesce(q, 0) > kind
                WHERE m IN (SELECT kind FROM shops WHERE kind > 0)"""
    assert not check(query).error


def test_part_of_a_key_is_not_joined_early(spark, check):
    query = """SELECT id FROM sales JOIN returns ON id = sale
               JOIN users ON sale = user JOIN shops ON shop = shop_id AND home = land
               WHERE kind = 3"""
    assert join_order(spark, query)[0] != {"users", "shops"}
    assert check(query).rows


def test_hinted_join_keeps_its_place_and_kind(spark, check):
    query = f"SELECT /*+ MERGE(returns) */ id FROM sales JOIN returns ON id = sale {SELECTIVE}"
    assert join_order(spark, query) == [{"sales", "returns"}, "shops"]
    assert "SneSortMergeJoin" in check(query).nodes


# Small side first

FEW = "(SELECT * FROM returns WHERE amount = 1 AND reason = 1) few"
SMALL_RIGHT = f"SELECT {{}} count(*), sum(id) FROM sales {{}} JOIN {FEW} ON id = sale"
SMALL_LEFT = f"SELECT count(*), sum(sale) FROM {FEW} {{}} JOIN sales ON id = sale AND d < 5"


@pytest.mark.parametrize(
    "query",
    [SMALL_RIGHT.format("", kind) for kind in ("INNER", "LEFT", "LEFT SEMI", "LEFT ANTI")]
    + [SMALL_LEFT.format(kind) for kind in ("INNER", "RIGHT")],
    ids=["inner", "left", "semi", "anti", "inner-small-left", "right"],
)
def test_small_side_is_sent_and_large_side_never_shuffled(check, query):
    outcome = check(query)
    assert "SneBroadcastHashJoin" in outcome.nodes
    assert "hashpartitioning(id" not in final_plan(outcome)


@pytest.mark.parametrize(
    "query",
    [SMALL_LEFT.format(kind) for kind in ("LEFT", "LEFT SEMI", "LEFT ANTI")]
    + [
        f"SELECT count(*), sum(id) FROM sales RIGHT JOIN {FEW} ON id = sale AND d < 5",
        f"""SELECT sale FROM {FEW}
            WHERE sale < 50 OR EXISTS (SELECT 1 FROM sales WHERE id = sale AND d < 5)""",
        f"SELECT sale, id FROM {FEW} LEFT JOIN sales ON nullif(id, 144) <=> nullif(sale, 144)",
    ],
    ids=["left", "semi", "anti", "right", "existence", "null-safe"],
)
def test_keys_of_a_side_that_cannot_be_sent_filter_the_other(check, query):
    outcome = check(query)
    assert "SneShuffledHashJoin" in outcome.nodes
    assert re.search("SneBroadcastHashJoin.*LeftSemi", final_plan(outcome))


@pytest.mark.parametrize(
    ("hint", "kind", "join"),
    [
        ("", "FULL", "SneShuffledHashJoin"),
        ("/*+ MERGE(few) */", "INNER", "SneSortMergeJoin"),
        ("/*+ SHUFFLE_HASH(few) */", "INNER", "SneShuffledHashJoin"),
    ],
)
def test_nothing_is_sent_under_a_hint_or_for_a_full_join(check, hint, kind, join):
    outcome = check(SMALL_RIGHT.format(hint, kind))
    assert [node for node in outcome.nodes if node.endswith("Join")] == [join]


@pytest.mark.parametrize(
    "setting", [BROADCAST_LIMIT, "spark.sql.adaptive.autoBroadcastJoinThreshold"]
)
def test_nothing_is_sent_where_broadcasts_are_off(spark, check, setting):
    spark.conf.set(setting, "-1")
    assert "SneBroadcastHashJoin" not in check(SMALL_RIGHT.format("", "INNER")).nodes


def test_limit_on_the_size_of_a_broadcast_holds(spark, check):
    spark.conf.set("spark.sql.maxBroadcastTableSize", "1k")
    assert check("SELECT count(*) FROM sales JOIN shops ON shop = shop_id").error


@pytest.mark.parametrize(
    "key", ["string({}) COLLATE UTF8_LCASE", "named_struct('a', double({}), 'b', array(1))"]
)
def test_small_side_with_collated_or_nested_keys(check, key):
    sides = f"{FEW} LEFT JOIN sales ON {key.format('id')} = {key.format('sale')}"
    assert check(f"SELECT count(id) FROM {sides}", fallback=True).rows == [(140,)]


@pytest.mark.parametrize(
    ("kind", "join"), [("INNER", "SneBroadcastHashJoin"), ("LEFT", "SneShuffledHashJoin")]
)
def test_waiting_join_resumes_when_its_small_side_is_reused(check, kind, join):
    """The subquery runs only when the scan does: after the outer query has shuffled `few`."""
    total = f"SELECT {{}}(id) FROM {FEW} {kind} JOIN (SELECT * FROM sales WHERE {{}}) ON id = sale"
    outcome = check(total.format("sum", f"d < ({total.format('max', 'd < 5')})"))
    assert not outcome.error
    assert "ReusedExchange" in outcome.nodes
    assert outcome.nodes.count(join) == 2
    assert "WaitingJoin" not in outcome.nodes


def test_side_that_spark_broadcast_is_not_read_for_its_keys(spark, check):
    """Its estimate is under the threshold, and its rows are far over it."""
    spark.conf.set(BROADCAST_LIMIT, "3m")
    wide = "(SELECT shop_id, repeat(string(kind), 600000) AS text FROM shops)"
    query = f"SELECT count_if(startswith(text, string(d))) FROM sales JOIN {wide} ON shop = shop_id"
    assert check(query, fallback=True).rows == [(ROWS,)]


def test_rewritten_plan_can_be_cached_and_fall_back(spark, check):
    query = f"SELECT id, array(kind) FROM sales JOIN {FEW} ON id = sale {SELECTIVE}"
    want = check(query, fallback=True).rows
    with configured(spark, sne_settings(fallback=True)):
        spark.sql(f"CACHE LAZY TABLE kept AS {query}")
    try:
        # The cache is filled with SNE off, from the plan that was made with it on.
        assert sorted(check("SELECT * FROM kept", fallback=True).rows) == sorted(want)
        joined = check("SELECT d FROM kept LEFT JOIN sales USING (id)", fallback=True)
        assert len(joined.rows) == len(want) > 0
    finally:
        spark.sql("UNCACHE TABLE kept")


# Small tables read in place


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "LEFT SEMI", "LEFT ANTI"])
def test_small_table_is_read_in_place(check, kind):
    outcome = check(f"SELECT sum(id) FROM sales {kind} JOIN shops ON shop = shop_id AND kind = 3")
    assert "SneReplicate" in outcome.nodes
    assert "SneBroadcastExchange" not in outcome.nodes


def test_small_table_that_spark_computes_is_broadcast(spark, check):
    query = "SELECT count(*) FROM sales JOIN (SELECT * FROM shops WHERE {}) ON shop = shop_id"
    foreign = check(query.format("size(sentences(string(kind))) = 1"), fallback=True)
    random = run_on_sne(spark, query.format("rand() < 2 - rand()"), fallback=True)
    assert random.rows == [(ROWS,)]
    assert "SneReplicate" not in foreign.nodes + random.nodes


def test_empty_small_table_leaves_the_other_side_unevaluated(check):
    query = "SELECT id FROM sales JOIN shops ON shop = shop_id WHERE kind = 99 AND id DIV d > 0"
    outcome = check(query)
    assert (outcome.error, outcome.rows) == ("", [])


# Aggregate before Expand


def groups_before_expanding(outcome):
    return "SneHashAggregate" in outcome.nodes[outcome.nodes.index("SneExpand") :]


@pytest.mark.parametrize(
    "grouping", ["ROLLUP (country, d)", "CUBE (country, d)", "GROUPING SETS (country, d, d, ())"]
)
def test_rows_are_grouped_before_they_are_copied(check, grouping):
    outcome = check(
        f"""SELECT country, d, grouping_id(), count(*), min(d), avg(id), sum(int(id)),
                   sum(decimal(id)), max(id) FILTER (WHERE shop < 9),
                   max(id) FILTER (WHERE shop > 9)
            FROM sales GROUP BY {grouping}"""
    )
    assert groups_before_expanding(outcome)


def test_roll_up_of_no_rows_is_empty(check):
    assert check("SELECT d, count(*) FROM sales WHERE shop < 0 GROUP BY ROLLUP (d)").rows == []


def test_sum_that_could_overflow_keeps_its_order(spark, check):
    big = 2**62
    rows = f"(0, 0, {big}), (0, 1, -{big}), (1, 0, -{big}), (0, 0, {big})"
    spark.sql(f"CREATE TABLE big USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES {rows}")
    outcome = check("SELECT col1, col2, sum(col3) FROM big GROUP BY GROUPING SETS (col1, col2)")
    assert not outcome.error
    assert not groups_before_expanding(outcome)


def test_roll_up_of_equal_values_has_sparks_variance(spark, check):
    rows = "SELECT id % 100 AS k, int(sqrt(id)) AS g, 127 AS v FROM range(0, 9000, 1, 1)"
    spark.sql(f"CREATE TABLE level USING parquet AS {rows}")
    outcome = check(
        "SELECT k, g, stddev(v) > 0, covar_pop(v, v) > 0 FROM level GROUP BY CUBE (k, g)"
    )
    assert outcome.rows
    assert not groups_before_expanding(outcome)

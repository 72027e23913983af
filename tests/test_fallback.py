"""The settings, what EXPLAIN shows, and handing any operator back to Spark."""

import re

import pytest
from pyspark.sql import functions

from harness import run_on_sne
from sne.settings import configured
from sne_dev.session import sne_settings

ADAPTIVE = "spark.sql.adaptive.enabled"
SPARK_OPERATORS = "spark.sne.sparkOperators"
UNSUPPORTED = """SELECT k, sum(r) FROM (
    SELECT k, rank() OVER (ORDER BY s COLLATE UTF8_LCASE) r FROM t) GROUP BY k"""
REASON = "Window: a key of type STRING COLLATE UTF8_LCASE is not supported"

AGGREGATES = """SELECT k, sum(m), avg(m), avg(id), sum(id), try_sum(id), stddev(id), count(s),
    count(DISTINCT id % 9) FROM t GROUP BY k"""
ROLLUP = "SELECT k, count(*) FROM (SELECT * FROM t UNION ALL SELECT * FROM t) GROUP BY ROLLUP(k)"
JOIN = "SELECT /*+ {}(b) */ a.s, b.m FROM t a JOIN t b ON a.id {} b.k WHERE a.id < 20"
RANKED = "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY m) r FROM t) WHERE r < 3"
LIMITED = "SELECT count(*) FROM (SELECT id FROM t LIMIT 7)"
QUERY_WITH = {
    "BroadcastExchange": JOIN.format("BROADCAST", "="),
    "BroadcastHashJoin": JOIN.format("BROADCAST", "="),
    "BroadcastNestedLoopJoin": JOIN.format("BROADCAST", "<"),
    "CartesianProduct": JOIN.format("SHUFFLE_REPLICATE_NL", "<"),
    "CollectLimit": "SELECT k % 1 FROM t LIMIT 3",
    "Expand": ROLLUP,
    "FileSourceScan": RANKED,
    "Filter": RANKED,
    "GlobalLimit": LIMITED,
    "HashAggregate": AGGREGATES,
    "LocalLimit": LIMITED,
    "Project": RANKED,
    "ShuffleExchange": AGGREGATES,
    "ShuffledHashJoin": JOIN.format("SHUFFLE_HASH", "="),
    "Sort": JOIN.format("MERGE", "="),
    "SortAggregate": "SELECT k, max(s) FROM t GROUP BY k",
    "SortMergeJoin": JOIN.format("MERGE", "="),
    "TakeOrderedAndProject": "SELECT id FROM t ORDER BY s LIMIT 3",
    "Union": ROLLUP,
    "Window": RANKED,
    "WindowGroupLimit": RANKED,
}


@pytest.fixture(scope="module")
def table_path(root_session, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("fallback") / "t")
    columns = ["id", "id % 7 AS k", "concat('s', id) AS s", "CAST(id / 4 AS DECIMAL(20,2)) AS m"]
    root_session.range(0, 200, 1, 2).selectExpr(*columns).write.parquet(path)
    return path


@pytest.fixture(autouse=True)
def table(spark, table_path):
    spark.read.parquet(table_path).createTempView("t")


def explain(spark, query, mode=""):
    with configured(spark, sne_settings(fallback=True)):
        return spark.sql(f"EXPLAIN {mode} {query}").first()[0]


def test_plans_are_untouched_by_default(spark):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    frame = spark.sql("SELECT * FROM t a JOIN t b USING (id)")
    frame.collect()
    plan = frame._jdf.queryExecution().executedPlan().toString()
    assert "SortMergeJoin" in plan
    assert "Sne" not in plan
    assert spark.conf.get("spark.sql.execution.clickhouse") == "false"


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("mode", ["", "FORMATTED", "EXTENDED"])
def test_explain_shows_native_nodes_and_reasons_before_execution(spark, mode):
    plan = explain(spark, UNSUPPORTED, mode)
    assert "SneHashAggregate" in plan
    assert "SneScan" in plan
    assert REASON in plan
    assert "unknown" not in plan


def test_formatted_explain_names_subquery_hosts_and_bridged_functions(spark):
    query = "SELECT xpath_int(s, 'a') FROM t WHERE id > (SELECT max(k) FROM t)"
    plan = explain(spark, query, "FORMATTED")
    host = re.search(r"Hosting operator id = (\d+)", plan)[1]
    assert f"({host}) SneScan" in plan
    assert "bridged=[XPathInt" in plan


@pytest.mark.usefixtures("either_execution")
def test_reason_stays_in_the_final_plan(check):
    plan = check(UNSUPPORTED, fallback=True).plan.split("== Initial Plan ==")[0]
    assert f"Fallback {REASON}" in plan
    assert "SneHashAggregate" in plan


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize(
    "query",
    [
        "SELECT reflect('java.lang.Math', 'abs', count(*)) FROM t GROUP BY k",
        "SELECT id, (SELECT reflect('java.lang.Math', 'abs', max(k)) FROM t) FROM t",
    ],
)
def test_forbidden_fallback_fails_before_the_first_task(spark, request, query):
    spark.sparkContext.setJobGroup(request.node.name, "")
    outcome = run_on_sne(spark, query)
    assert "SNE cannot run HashAggregate: the function reflect" in outcome.message
    assert not spark.sparkContext.statusTracker().getJobIdsForGroup(request.node.name)


def test_jvm_sources_and_user_functions_are_not_fallback(spark, tmp_path):
    spark.range(6).write.json(str(tmp_path / "json"))
    spark.udf.register("twice", lambda x: 2 * x, "long")
    for source in (f"json.`{tmp_path}/json`", "range(6)", "VALUES 0, 5, 10 AS v(id)"):
        outcome = run_on_sne(spark, f"SELECT sum(twice(id)) FROM {source}")
        assert outcome.rows == [(30,)], outcome.message
        assert "SneHashAggregate" in outcome.nodes


@pytest.mark.usefixtures("either_execution")
@pytest.mark.parametrize("operator", QUERY_WITH)
def test_operator_left_to_spark(spark, check, operator):
    spark.conf.set(SPARK_OPERATORS, operator)
    outcome = check(QUERY_WITH[operator], approximate=True, fallback=True)
    assert outcome.rows
    assert f"Fallback {operator}: listed in {SPARK_OPERATORS}" in outcome.plan


@pytest.mark.parametrize("half", ["PartialAggregate", "FinalAggregate"])
def test_either_half_of_an_aggregate_may_fall_back(spark, check, half):
    spark.conf.set(SPARK_OPERATORS, half)
    functions_of_t = "sum(m), avg(m), avg(id), try_sum(id), var_pop(id), min(s), count(*)"
    for rest in ("GROUP BY k", "WHERE k % 7 = 9"):
        query = f"SELECT {functions_of_t} FROM t {rest}"
        nodes = check(query, approximate=True, fallback=True).nodes
        assert (nodes.count("SneHashAggregate"), nodes.count("SortAggregate")) == (1, 1)


@pytest.mark.parametrize("hint", ["SHUFFLE_HASH", "MERGE"])
def test_one_side_of_a_join_is_shuffled_by_spark(spark, check, hint):
    """The engine carries no type this deep, so Spark keeps that side's shuffle and the join."""
    spark.conf.set(ADAPTIVE, "false")
    deep = "array(" * 41 + "id" + ")" * 41
    query = f"""SELECT /*+ {hint}(b) */ a.s, hash(deep) FROM t a
                JOIN (SELECT /*+ REPARTITION(5, s, m) */ s, m, {deep} AS deep FROM t) b
                ON a.s = b.s AND a.m = b.m"""
    outcome = check(query, fallback=True)
    assert len(outcome.rows) == 200
    assert {"Exchange", "SneShuffleExchange"} <= set(outcome.nodes)


def test_non_deterministic_join_condition_is_left_to_spark(check):
    query = "SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t WHERE k = a.k AND rand(1) * a.id < 1)"
    assert "a non-deterministic condition" in check(query, fallback=True).plan


def test_commands_need_no_fallback(spark):
    with configured(spark, sne_settings(fallback=False)):
        spark.sql("CREATE TABLE copy USING parquet PARTITIONED BY (k) AS SELECT id, k FROM t")
        spark.sql("INSERT OVERWRITE copy PARTITION (k = 0) SELECT id FROM t WHERE id < 3")
        spark.sql("ALTER TABLE copy DROP PARTITION (k = 1)")
        spark.sql("ANALYZE TABLE copy COMPUTE STATISTICS")
        spark.sql("DECLARE total = 0")
        spark.sql("SET VARIABLE total = (SELECT count(*) FROM copy)")
        assert len(spark.sql("SHOW PARTITIONS copy").collect()) == 6
        details = dict(row[:2] for row in spark.sql("DESCRIBE EXTENDED copy").collect())
    kept = 3 + sum(i % 7 > 1 for i in range(200))
    assert spark.sql("SELECT total").first()[0] == kept
    assert details["Statistics"].endswith(f" {kept} rows")


def test_stream_may_join_a_table_and_run_native_batches(spark, table_path):
    totals = []

    def add_up(batch, _):
        totals.append(run_on_sne(batch.sparkSession, lambda: batch.agg(functions.sum("n"))))

    stream = spark.readStream.schema(spark.table("t").schema).parquet(table_path)
    joined = stream.join(spark.sql("SELECT k, count(*) AS n FROM t GROUP BY k"), "k")
    with configured(spark, sne_settings(fallback=False)):
        joined.writeStream.foreachBatch(add_up).trigger(
            availableNow=True
        ).start().awaitTermination()
    assert [total.rows for total in totals] == [[(4 * 29**2 + 3 * 28**2,)]]
    assert "SneHashAggregate" in totals[0].nodes


def test_streams_are_left_alone(spark, table_path):
    stream = spark.readStream.schema(spark.table("t").schema).parquet(table_path)
    writer = stream.agg(functions.sum("id")).writeStream.format("memory").queryName("total")
    with configured(spark, sne_settings(fallback=False)):
        query = writer.outputMode("complete").trigger(availableNow=True).start()
        query.awaitTermination()
    assert spark.table("total").first()[0] == sum(range(200))
    assert "Sne" not in query._jsq.explainInternal(False)

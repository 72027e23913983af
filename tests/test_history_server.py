"""Spark's history server, which has no SNE jar, opens the event log of a job that ran on SNE."""

import pytest

from applications import QUICK_JIT, SPARK_HOME, application, wait_until
from browser import chromium, sound_page
from servers import LOCALHOST, free_port, serving, spark_environment
from sne.settings import ENGINE

QUERY = "SELECT a.k, count(*) FROM t a JOIN t b ON a.id = b.k GROUP BY a.k ORDER BY a.k"


def run_and_stop(spark, location):
    spark.range(0, 2000, 1, 2).selectExpr("id", "id % 7 AS k").write.parquet(str(location))
    spark.read.parquet(str(location)).createTempView("t")
    spark.sparkContext.setJobDescription(QUERY)
    assert len(spark.sql(QUERY).collect()) == 7
    application_id = spark.sparkContext.applicationId
    spark.stop()
    return application_id


@pytest.fixture
def history(tmp_path):
    """The address of a history server, and the ID of the one application in its logs."""
    logs = tmp_path / "events"
    logs.mkdir()
    settings = {
        ENGINE: "true",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(logs),
        "spark.sne.sparkOperators": "Sort",
    }
    with application(tmp_path, settings) as run:
        application_id = run(run_and_stop, tmp_path / "t")
    port = free_port()
    options = f"{QUICK_JIT} -Dspark.history.fs.logDirectory={logs} -Dspark.history.ui.port={port}"
    command = [SPARK_HOME / "bin" / "spark-class", "org.apache.spark.deploy.history.HistoryServer"]
    environment = {**spark_environment(), "SPARK_HISTORY_OPTS": options}
    with serving(command, port, tmp_path / "history.log", environment):
        yield f"http://{LOCALHOST}:{port}", application_id


def test_sql_tab_has_native_plans_and_metrics(history, tmp_path):
    address, application_id = history
    applications = f"{address}/api/v1/applications"
    with chromium() as browser, sound_page(browser) as page:
        wait_until(lambda: application_id in page.request.get(applications).text(), "the log")
        executions = page.request.get(f"{applications}/{application_id}/sql", timeout=0).json()
        [query] = [execution for execution in executions if execution["description"] == QUERY]
        page.goto(f"{address}/history/{application_id}/SQL/execution/?id={query['id']}")
        graph = page.locator("#plan-viz-graph")
        graph.get_by_text("SneHashAggregate").first.wait_for()
        assert "native time" in graph.text_content()
        assert page.get_by_role("link", name="SNE", exact=True).count() == 0

    assert query["status"] == "COMPLETED"
    assert "Sort: listed in spark.sne.sparkOperators" in query["planDescription"]
    aggregate = min(
        (node for node in query["nodes"] if node["nodeName"] == "SneHashAggregate"),
        key=lambda node: node["nodeId"],
    )
    metrics = {metric["name"]: metric["value"] for metric in aggregate["metrics"]}
    assert metrics["number of output rows"] in ("7", "14")  # a sort first samples its input
    assert {"native time", "peak memory", "spill size"} <= set(metrics)
    # Spark skips an event whose class it lacks, and says so only here.
    assert "sql.sne" not in (tmp_path / "history.log").read_text()

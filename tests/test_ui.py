"""The SNE tab of Spark's UI, as a browser shows it."""

import re
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from applications import application, wait_until
from browser import chromium, sound_page, table_rows
from executor import MB, little_memory
from servers import LOCALHOST
from sne.jvm import elements
from sne.settings import ENGINE, configured

NONE = "\N{EN DASH}"
TOTALS = "SELECT k, sum(id) FROM t GROUP BY k"
RANKED = """SELECT k, sum(r) FROM (
    SELECT k, rank() OVER (ORDER BY s COLLATE UTF8_LCASE) AS r FROM t) GROUP BY k"""
SPARK_OPERATORS = "spark.sne.sparkOperators"
MARKUP = """</pre></a>"'><b id="markup">R&amp;D</b> <a href="/jobs">ü</a>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = {ENGINE: "true", "spark.ui.enabled": "true", "spark.ui.port": "0"}
    with application(tmp_path_factory.mktemp("ui"), settings) as run_job:
        run_job(create_table)
        yield run_job


@pytest.fixture(scope="module")
def address(run):
    return run(ui_address)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with sound_page(browser) as opened:
        yield opened


@pytest.fixture
def show(run, address, page):
    """Runs a job that gives a query's ID, and opens that query's page from its row of the list."""

    def run_and_open(job, *arguments):
        query_id = str(run(job, *arguments))
        page.goto(f"{address}/sne/")
        [row] = [row for row in table_rows(page, "sne-queries") if row["ID"] == query_id]
        page.locator(f"#sne-queries td:first-child a[href$='id={query_id}']").click()
        page.wait_for_load_state()
        return row

    return run_and_open


def ui_address(spark):
    return spark.sparkContext.uiWebUrl


def create_table(spark):
    spark.sql("""CREATE TABLE t USING parquet AS
        SELECT id, id % 7 AS k, concat('<a>', id, '</a>') AS s FROM range(0, 2000, 1, 2)""")


def latest_query(spark):
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(120_000)
    return spark._jsparkSession.sharedState().statusStore().executionsList().last()


def recorded_query(spark):
    """The ID of the latest query, once its metrics are final."""
    wait_until(lambda: latest_query(spark).metricValues() is not None, "the query's metrics")
    return latest_query(spark).executionId()


def run_query(spark, query, settings=None):
    """Run it, described by its text as in `spark-sql`, and give its ID."""
    spark.sparkContext.setJobDescription(query)
    with configured(spark, settings or {}), suppress(PySparkException, Py4JJavaError):
        spark.sql(query).collect()
    return recorded_query(spark)


def cards(page):
    texts = page.locator(".sne-card").all_inner_texts()
    return {label: rest for label, *rest in map(str.splitlines, texts)}


def operators(page):
    """The rows of the operators, each with its `name`."""
    rows = table_rows(page, "sne-operators")
    return [{**row, "name": row["Operator"].splitlines()[0]} for row in rows]


def left_to_spark(page):
    return [row["name"] for row in operators(page) if row["Ran on"] == "Spark"]


def test_one_tab_serves_all_sessions(run, address, page):
    for _ in range(2):
        run(run_query, TOTALS)
    page.goto(address)
    page.get_by_role("link", name="SNE", exact=True).click()  # fails if there are several
    page.wait_for_url("**/sne/")
    assert [row["Ran natively"] for row in table_rows(page, "sne-queries")[:2]] == ["100%"] * 2


def test_native_query_shows_what_each_operator_cost(show, page):
    row = show(run_query, TOTALS)
    assert row["Query"].splitlines() == [TOTALS, "default.t"]
    assert (row["Fallbacks"], row["Bridged"], row["Spill"]) == (NONE, NONE, NONE)
    assert [(o["name"].split()[0], o["Ran on"], o["Rows"]) for o in operators(page)] == [
        ("SneHashAggregate", "SNE", "7"),
        ("SneShuffleExchange", "SNE", "14"),
        ("SneHashAggregate", "SNE", "14"),
        ("SneScan", "SNE", "2,000"),
    ]
    assert all(re.fullmatch(r"(< )?[\d.]+ m?s", o["Time"]) for o in operators(page))
    assert cards(page)["Ran natively"] == ["100%", "4 of 4 operators"]
    assert cards(page)["Peak memory"][0] == row["Peak memory"] != NONE


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_fallbacks_have_their_reasons(show, page, adaptive):
    row = show(run_query, RANKED, {"spark.sql.adaptive.enabled": adaptive})
    reasons = {r["Operator"]: r["Why Spark ran it"] for r in table_rows(page, "sne-fallbacks")}
    assert reasons["Window"] == "a key of type STRING COLLATE UTF8_LCASE is not supported"
    assert left_to_spark(page) == list(reasons)
    assert row["Fallbacks"] == str(len(reasons))
    count = len(operators(page))
    assert row["Ran natively"] == f"{100 * (count - len(reasons)) // count}%"


def test_each_reason_stands_at_its_own_operator(show, page):
    show(run_query, TOTALS, {SPARK_OPERATORS: "ShuffleExchange,FileSourceScan"})
    explained = [o["name"] for o in operators(page) if SPARK_OPERATORS in o["Operator"]]
    assert explained == left_to_spark(page) == ["Exchange", "Scan parquet spark_catalog.default.t"]


def test_reused_parts_of_a_plan_count_once(show, page):
    show(run_query, f"{TOTALS} UNION ALL {TOTALS}")
    assert [o["name"] for o in operators(page)].count("SneShuffleExchange") == 1
    assert left_to_spark(page) == []


def write_json(spark, path):
    spark.sql(TOTALS).write.json(str(path))
    return recorded_query(spark)


def test_write_that_spark_does_counts_as_its_own(show, page, tmp_path):
    show(write_json, tmp_path / "totals")
    assert left_to_spark(page) == ["WriteFiles"]


def test_bridged_functions_are_named(show, page):
    row = show(run_query, "SELECT xpath_int(s, 'a') FROM t WHERE id < 100")
    [function] = table_rows(page, "sne-bridged")
    assert (row["Bridged"], function["Spark evaluated it inside"]) == ("1", "SneProject")
    assert function["Function"].startswith("XPathInt")
    assert operators(page)[0]["Handed to Spark"] == "100"


def sort_in_little_memory(spark):
    wide = "SELECT id, rpad(s, 12000, concat(s, rpad('', 2000, '.'))) AS s FROM t DISTRIBUTE BY k"
    query = f"SELECT max(r) FROM (SELECT rank() OVER (ORDER BY s) AS r FROM ({wide}))"
    with little_memory(spark, 8 * MB):
        return run_query(spark, query)


def sql_tab_metric(spark, query_id, node_name, label):
    """The text that Spark's SQL tab has for a metric."""
    store = spark._jsparkSession.sharedState().statusStore()
    [node] = [n for n in elements(store.planGraph(query_id).allNodes()) if n.name() == node_name]
    [metric] = [m for m in elements(node.metrics()) if m.name() == label]
    lines = store.executionMetrics(query_id).mkString("\0").split("\0")
    return dict(line.split(" -> ") for line in lines)[str(metric.accumulatorId())]


def test_spill_and_memory_are_those_of_the_sql_tab(run, show, page):
    row = show(sort_in_little_memory)
    [sort] = [o for o in operators(page) if o["name"] == "SneSort"]
    for heading, label in [("Spill", "spill size"), ("Peak memory", "peak memory")]:
        assert sort[heading] == run(sql_tab_metric, int(row["ID"]), "SneSort", label)
    assert cards(page)["Spill"][0] == row["Spill"] != NONE


def test_sum_and_largest_task_are_told_apart(run, show, page):
    query_id = int(show(run_query, "SELECT * FROM t SORT BY s")["ID"])
    [sort] = [o for o in operators(page) if o["name"] == "SneSort"]
    memory, time = (
        run(sql_tab_metric, query_id, "SneSort", label).splitlines()[1]
        for label in ("peak memory", "native time")
    )
    assert f", {sort['Peak memory']} (stage" in memory
    assert time.startswith(sort["Time"].replace("< 1", "0"))


def test_query_with_sne_off_says_so(show, page):
    assert show(run_query, TOTALS, {ENGINE: "false"})["Ran natively"] == "not on SNE"
    assert f"{ENGINE}=true" in page.locator(".sne-notice").inner_text()


def fail_with_markup_everywhere(spark):
    quoted = MARKUP.replace("'", "\\'")
    return run_query(spark, f"SELECT raise_error(concat('{quoted}', s)) AS `{MARKUP}` FROM t")


def test_query_text_names_and_errors_stay_text(show, address, page):
    row = show(fail_with_markup_everywhere)
    assert row["Query"].startswith("failed")
    assert MARKUP in row["Query"]
    for part in ("#sne-description", "#sne-error", "#sne-operators"):
        assert MARKUP in page.locator(part).inner_text()
    assert page.locator("#markup").count() == 0
    page.goto(f"{address}/sne/")
    assert page.locator("#markup").count() == 0
    assert MARKUP in page.locator("#sne-queries .sne-line").first.get_attribute("title")


def start_slow_query(spark):
    before = latest_query(spark).executionId()
    slow = "SELECT count(*) FROM t WHERE reflect('java.lang.Thread', 'sleep', 1000 + k) = 'null'"
    frame = spark.sql(slow)

    def collect():
        with suppress(PySparkException, Py4JJavaError):
            frame.collect()

    threading.Thread(target=collect, daemon=True).start()
    wait_until(spark.sparkContext.statusTracker().getActiveJobsIds, "the query to start")
    wait_until(lambda: latest_query(spark).executionId() > before, "its record")
    return latest_query(spark).executionId()


def cancel_queries(spark):
    spark.sparkContext.cancelAllJobs()
    wait_until(lambda: latest_query(spark).completionTime().isDefined(), "the query to end")


def test_stages_yet_to_start_are_not_taken_for_fallbacks(run, show, page):
    try:
        assert show(start_slow_query)["Query"].startswith("running")
        assert left_to_spark(page) == []
        assert cards(page)["Ran natively"][0] == "100%"
    finally:
        run(cancel_queries)


def run_commands(spark, count):
    for _ in range(count):
        spark.sql("SET a=1")
    return run_query(spark, TOTALS)


def test_pages_hold_every_query_once(run, address, page):
    newest = run(run_commands, 55)
    page.goto(f"{address}/sne/")
    first = [int(row["ID"]) for row in table_rows(page, "sne-queries")]
    page.get_by_role("link", name="Older").click()
    page.wait_for_url("**page=2")
    second = [int(row["ID"]) for row in table_rows(page, "sne-queries")]
    assert len(first) == 50
    assert first + second == list(range(newest, -1, -1))


@pytest.mark.parametrize("value", ["", "-1", "x", "99999999999", "9" * 30])
def test_bad_address_gets_a_page(address, page, value):
    page.goto(f"{address}/sne/query/?id={value}")
    assert "no such query" in page.locator(".sne-notice").inner_text()
    page.goto(f"{address}/sne/?page={value}")
    assert table_rows(page, "sne-queries")


@contextmanager
def gateway(address, base):
    """A proxy like Knox, which serves the UI under `base` and nowhere else."""

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(f"{base}/"):
                self.send_error(404)
                return
            ui = HTTPConnection(urlsplit(address).netloc)
            ui.request("GET", self.path.removeprefix(base), headers={"X-Forwarded-Context": base})
            response = ui.getresponse()
            self.send_response(response.status)
            self.send_header("Content-Type", response.getheader("Content-Type"))
            self.end_headers()
            self.wfile.write(response.read())

    with ThreadingHTTPServer((LOCALHOST, 0), Forwarder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOCALHOST}:{server.server_port}{base}"
        finally:
            server.shutdown()


def test_links_work_behind_a_proxy(run, address, page):
    query_id = run(run_query, TOTALS)
    with gateway(address, "/gateway/spark") as proxied:
        page.goto(f"{proxied}/sne/")
        for name, target in [
            (TOTALS, f"sne/query/?id={query_id}"),
            ("All queries", "sne/?page=1"),
            (TOTALS, f"sne/query/?id={query_id}"),
            ("Plan and all metrics", f"SQL/execution/?id={query_id}"),
        ]:
            page.get_by_role("link", name=name).first.click()
            page.wait_for_url(f"{proxied}/{target}")
        page.locator("#plan-viz-graph").get_by_text("SneShuffleExchange").first.wait_for()

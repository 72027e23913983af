"""Runs the SQL tests in Spark's own `tests` jar with SNE on, and counts what ran natively.

A query passes if it gives the golden result. Some of those depend on Spark's test fixtures, so one
that does not is compared with live Spark. Spark is kept from folding queries away: VALUES stay
relations, and the literals of a query without FROM become columns.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sne.jars import jar
from sne.jvm import java
from sne.settings import configured
from sne_dev import compare, sql_text
from sne_dev.execution import Outcome, execute
from sne_dev.session import sne_settings, start_spark
from sne_dev.workspace import maven_jar

RESULTS = "sql-tests/results/"
# These need the suite's own functions, or show plans, which SNE is meant to change.
LEFT_OUT = re.compile(r"(udf|udaf|udtf|scripting)/|explain|transform")
QUERY = re.compile(r"(--.*\n|\s)*(\(|select|with|values|from|table)", re.IGNORECASE)
REJECTED = re.compile(r"org\.apache\.spark\.sql\.\S*(Analysis|Parse)Exception")
SETTINGS = {
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.session.timeZone": "America/Los_Angeles",
    "spark.sql.optimizer.excludedRules": (
        "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation"
    ),
}
FOLDER_SETTINGS = {
    "nonansi": {"spark.sql.ansi.enabled": "false"},
    "postgreSQL": {"spark.sql.legacy.interval.enabled": "true"},
    "timestampNTZ": {"spark.sql.timestampType": "TIMESTAMP_NTZ"},
}
BENCHMARK_COLUMNS = """unique1 INT, unique2 INT, two INT, four INT, ten INT, twenty INT,
    hundred INT, thousand INT, twothousand INT, fivethous INT, tenthous INT, odd INT, even INT,
    stringu1 STRING, stringu2 STRING, string4 STRING"""
DATA_TABLES = {
    "aggtest": ("agg", "a INT, b FLOAT"),
    "onek": ("onek", BENCHMARK_COLUMNS),
    "tenk1": ("tenk", BENCHMARK_COLUMNS),
}
QUERY_TABLES = {
    "testdata": "SELECT int(id) AS key, string(id) AS value FROM range(1, 101, 1, 1)",
    "arraydata": """SELECT array(i, i + 1, i + 2) AS arraycol,
        array(array(i, i + 1, i + 2)) AS nestedarraycol FROM VALUES 1, 2 AS t(i)""",
}
SparkError = (PySparkException, Py4JJavaError)


@dataclass(frozen=True)
class Statement:
    text: str
    output: str

    @property
    def error(self) -> str:
        found = re.search(r'"errorClass" : "(.*)"', self.output)
        return found[1] if found else ""


def statements(tests: ZipFile, name: str) -> Iterator[Statement]:
    golden = tests.read(f"{RESULTS}{name}.sql.out").decode(errors="replace")
    parts = [part.strip() for part in re.split(r"-- !query.*\n", golden)]
    return map(Statement, parts[1::3], parts[3::3])


def settings_of(tests: ZipFile, name: str) -> dict[str, str]:
    source = tests.read(f"sql-tests/inputs/{name}.sql").decode(errors="replace")
    own = dict(re.findall(r"^--SET (\S+?) ?= ?(\S+)", source, re.MULTILINE))
    return FOLDER_SETTINGS.get(name.split("/")[0], {}) | own


def create_tables(spark: SparkSession, tests: ZipFile, folder: Path) -> None:
    for table, (file, columns) in DATA_TABLES.items():
        path = tests.extract(f"test-data/postgresql/{file}.data", folder)
        spark.read.csv(path, columns, sep="\t").write.saveAsTable(table)
    for table, query in QUERY_TABLES.items():
        spark.sql(query).write.saveAsTable(table)


def unfolded(spark: SparkSession, query: str) -> str:
    """A query without FROM, with its literals as columns if Spark allows that."""
    spans = sql_text.literals(query)
    is_plain = query.lower().startswith("select") and query.lower().count("select") == 1
    if not spans or not is_plain or sql_text.keyword_at(query, "from") is not None:
        return query
    values = ", ".join(query[start:end] for start, end in spans)
    columns = {span: f"col{number}" for number, span in enumerate(spans, 1)}
    rewritten = f"{sql_text.replace(query, columns)}\nFROM VALUES ({values})"
    try:
        spark.sql(rewritten)
    except SparkError:
        return query
    return rewritten


def run_query(spark: SparkSession, query: str, golden: Statement) -> tuple[str, bool]:
    """The query's plan, and whether it gives the golden result."""
    plan = ""
    try:
        execution = spark.sql(query)._jdf.queryExecution()
        plan = execution.executedPlan().toString()
        results = java(spark).org.apache.spark.sql.execution.HiveResult
        output = results.hiveResultString(execution.executedPlan()).mkString("\n")
    except SparkError as error:
        return plan, bool(golden.error) and golden.error in str(error)
    rows = output.split("\n")
    # The golden rows are sorted, unless the query orders them.
    if sql_text.keyword_at(query, "order") is None:
        rows.sort()
    return plan, "\n".join(rows).split() == golden.output.split()


def difference_from_spark(spark: SparkSession, query: str) -> str:
    def between(want: Outcome, got: Outcome) -> str:
        # An order that differs from the golden one here does so among ties.
        return compare.outcome_difference(want, got, ordered=False, equal=compare.closely)

    want = execute(spark, query)
    with configured(spark, sne_settings(fallback=True)):
        difference = between(want, execute(spark, query))
    is_repeatable = not difference or not between(want, execute(spark, query))
    return difference if is_repeatable else ""


def run_command(spark: SparkSession, statement: Statement) -> str:
    """Gives SNE's error, if Spark has none."""

    def error() -> str:
        try:
            spark.sql(statement.text)
        except SparkError as failure:
            return str(failure)
        return ""

    with configured(spark, sne_settings(fallback=True)):
        on_sne = error()
    return on_sne if on_sne and not statement.error and not error() else ""


def where_it_ran(plan: str) -> str:
    if "Fallback" in plan:
        return "fell back"
    if "bridged=[" in plan:
        return "bridged"
    return "native" if "Sne" in plan else "without work for SNE"


def run_file(spark: SparkSession, tests: ZipFile, name: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for statement in statements(tests, name):
        text = statement.text
        if REJECTED.match(statement.output):
            continue
        if QUERY.match(text):
            text = unfolded(spark, text)
            with configured(spark, sne_settings(fallback=True)):
                plan, is_golden = run_query(spark, text, statement)
            counts[where_it_ran(plan)] += 1
            difference = "" if is_golden else difference_from_spark(spark, text)
        else:
            difference = run_command(spark, statement)
        if difference:
            counts["wrong"] += 1
            print(f"WRONG in {name}: {text}\n    {difference[:500]}")
    return counts


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.most_common())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["*"], help="such as having or 'subquery/*'")
    parser.add_argument("--conf", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    tests = ZipFile(maven_jar("org.apache.spark", "spark-sql_2.13", version("pyspark"), "tests"))
    known = re.findall(rf"^{RESULTS}(.*)\.sql\.out$", "\n".join(tests.namelist()), re.MULTILINE)
    names = [name for glob in options.files for name in sorted(known) if fnmatch(name, glob)]
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        root = start_spark(
            {
                "spark.master": "local[1]",
                "spark.jars": str(jar()),
                "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"
                " -XX:ReservedCodeCacheSize=256m -Duser.timezone=America/Los_Angeles",
                "spark.sql.warehouse.dir": f"{folder}/warehouse",
                "spark.sql.ui.retainedExecutions": "20",
                **SETTINGS,
                **dict(setting.split("=", 1) for setting in options.conf),
            }
        )
        create_tables(root, tests, Path(folder))
        for name in dict.fromkeys(name for name in names if not LEFT_OUT.match(name)):
            spark = root.newSession()
            java(spark).SparkSession.setActiveSession(spark._jsparkSession)
            with configured(spark, settings_of(tests, name)):
                counts = run_file(spark, tests, name)
            print(f"{name}: {describe(counts)}", flush=True)
            total += counts
    print(f"All: {describe(total)}")
    return 1 if total["wrong"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())

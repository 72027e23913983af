"""The text of docs/compatibility.md."""

import re
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pyspark.sql import SparkSession

from sne.settings import configured
from sne_dev.compatibility.functions import Function, survey
from sne_dev.compatibility.planning import SETTINGS, Planner, SparkError, Status
from sne_dev.workspace import ROOT

PATH = ROOT / "docs" / "compatibility.md"

INTRODUCTION = """\
# Compatibility

`make compatibility` writes this page by planning queries on Spark {version}, with ANSI mode on.

- **Native:** the engine does the work.
- **Bridged:** Spark evaluates the expression, a batch at a time, inside the native pipeline.
- **Unsupported:** Spark runs the operator, and the rest of the plan stays native.

Results are Spark's in each case. `EXPLAIN` shows what applies to your own query.
[Sources](sources.md), [writes](writing.md) and [Python](python.md) have their own pages."""

FUNCTIONS = """\
These are all the functions in Spark's registry. Each is planned as in the examples of Spark's
documentation, with columns for its arguments, or for one of them where the others must be constant.
A star marks a native function of which some example is not native. Other arguments, types or
settings than the examples' may also be bridged."""

TYPES = [
    *("BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(38,10)"),
    *("STRING", "STRING COLLATE UTF8_LCASE", "BINARY"),
    *("DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "TIME"),
    *("INTERVAL YEAR TO MONTH", "INTERVAL DAY TO SECOND"),
    *("ARRAY<INT>", "MAP<STRING,INT>", "STRUCT<a:INT,b:STRING>", "VARIANT"),
]
READ = "Read from Parquet"
TYPE_USES = {
    READ: "SELECT c FROM t",
    "Carried": "SELECT * FROM t ORDER BY k",
    "As a key": "SELECT * FROM t ORDER BY c",
}

JOIN = "SELECT /*+ {}(b) */ a.k FROM t a JOIN t b ON a.k {} b.c"
OPERATORS = {
    "Filter, project": "SELECT k + 1 FROM t WHERE c > 0",
    "Aggregate": "SELECT k, sum(c) FROM t GROUP BY k",
    "Roll-up, cube, unpivot": "SELECT * FROM t UNPIVOT INCLUDE NULLS (v FOR n IN (k, c))",
    "Sort": "SELECT * FROM t SORT BY k",
    "Top-N": "SELECT * FROM t ORDER BY k LIMIT 5",
    "Limit": "SELECT * FROM t LIMIT 5",
    "Union": "SELECT * FROM t UNION ALL SELECT * FROM t",
    "Window": "SELECT * FROM (SELECT rank() OVER (PARTITION BY k ORDER BY c) r FROM t) WHERE r < 3",
    "Generator": "SELECT explode(array(k, c)) FROM t",
    "Broadcast hash join": JOIN.format("BROADCAST", "="),
    "Shuffled hash join": JOIN.format("SHUFFLE_HASH", "="),
    "Sort-merge join": JOIN.format("MERGE", "="),
    "Nested-loop join": JOIN.format("BROADCAST", "<"),
    "Cartesian product": JOIN.format("SHUFFLE_REPLICATE_NL", "<"),
    "Correlated scalar subquery": "SELECT (SELECT c FROM t b WHERE a.k = b.k) FROM t a",
    "Repartition": "SELECT /*+ REPARTITION(3) */ * FROM t",
    "Coalesce": "SELECT /*+ COALESCE(1) */ * FROM t",
    "Sample": "SELECT * FROM t TABLESAMPLE (10 PERCENT)",
    "Range": "SELECT * FROM range(5)",
    "Local table": "VALUES 1, 2",
}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def word(status: Status) -> str:
    return status.name.lower()


def create_view(spark: SparkSession, kind: str, empty_folder: str) -> None:
    spark.read.schema(f"k INT, c {kind}").parquet(empty_folder).createOrReplaceTempView("t")


def type_rows(planner: Planner, empty_folder: str) -> Iterator[list[str]]:
    def status(query: str) -> str:
        try:
            is_decoded = query == TYPE_USES[READ] and "DecodedBySpark" in planner.plan_of(query)
            return "decoded by Spark" if is_decoded else word(planner.status_of(query))
        except SparkError:
            return "not allowed by Spark"

    for kind in TYPES:
        create_view(planner.spark, kind, empty_folder)
        yield [f"`{kind}`", *map(status, TYPE_USES.values())]


def operator_rows(planner: Planner, empty_folder: str) -> Iterator[list[str]]:
    create_view(planner.spark, "INT", empty_folder)
    for name, query in {"Parquet scan": TYPE_USES[READ], **OPERATORS}.items():
        plan = planner.plan_of(query)
        nodes = ", ".join(f"`{node}`" for node in sorted(set(re.findall(r"\bSne\w+", plan))))
        yield [name, word(Status.UNSUPPORTED) if "Fallback" in plan else nodes]


def setting_rows(spark: SparkSession) -> list[list[str]]:
    """Of a session that has changed none."""
    ours = spark.sql("SET -v").where(r"key RLIKE 'clickhouse|^spark\\.sne\\.'").collect()
    return [[f"`{key}`", value and f"`{value}`", meaning] for key, value, meaning, _ in ours]


def status_of(function: Function) -> Status:
    return min(function.statuses)


def group_of(function: Function) -> str:
    name = function.group.removesuffix("_funcs").replace("agg", "aggregate") or "misc"
    return name.upper() if name in ("csv", "json", "st", "url", "xml") else name.capitalize()


def function_sections(registered: Sequence[Function]) -> Iterator[str]:
    functions = [function for function in registered if function.statuses]
    unplanned = [f"`{function.name}`" for function in registered if not function.statuses]

    def counts(members: Sequence[Function]) -> list[int]:
        found = Counter(map(status_of, members))
        return [found[status] for status in Status]

    def name(function: Function) -> str:
        is_partly = status_of(function) == Status.NATIVE and len(function.statuses) > 1
        return f"`{function.name}`" + "\\*" * is_partly

    by_group = groupby(sorted(functions, key=group_of), group_of)
    groups = {group: list(members) for group, members in by_group}
    rows = [[group, *counts(members)] for group, members in {**groups, "All": functions}.items()]
    yield table(["Group", *(word(status).capitalize() for status in Status)], rows)
    if unplanned:
        note = f"Stock Spark cannot plan the examples of {', '.join(unplanned)}."
        yield textwrap.fill(note, 100)
    for group, members in groups.items():
        lists = [
            f"- **{word(status).capitalize()}:** {', '.join(names)}"
            for status in Status
            if (names := [name(function) for function in members if status_of(function) == status])
        ]
        yield f"### {group}"
        yield "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lists)


def render(spark: SparkSession) -> str:
    settings = setting_rows(spark)
    with configured(spark, SETTINGS), tempfile.TemporaryDirectory() as empty_folder:
        planner = Planner(spark)
        sections = [
            INTRODUCTION.format(version=spark.version),
            "## Types",
            table(["Type", *TYPE_USES], type_rows(planner, empty_folder)),
            "## Operators",
            table(["Operation", "Nodes in the plan"], operator_rows(planner, empty_folder)),
            "## Settings",
            table(["Setting", "Default", "Meaning"], settings),
            "## Functions",
            FUNCTIONS,
            *function_sections(survey(planner, "t")),
        ]
    return "\n\n".join(sections) + "\n"

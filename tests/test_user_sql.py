"""Users' SQL files: how they are read, what of them runs, and what is reported."""

from functools import partial

import pytest

from applications import stages_of
from sne.cli.compare import compare_query
from sne.cli.explain import explain_query
from sne.cli.report import render
from sne.cli.results import ExitCode, Result, exit_code
from sne.cli.statements import work_through
from sne.cli.terminal import show_comparison
from sne.errors import InputError
from sne.sql.files import SqlFile

SCRIPT = """-- first; a comment
SELECT 'a;\\'😀', `b;` /* c; /* nested; */ */ FROM t;;
  /* only a comment */ ;
select r'\\', "two
lines" -- no semicolon
"""


@pytest.fixture
def table(spark):
    spark.sql("CREATE TABLE t USING parquet AS SELECT id, id % 3 AS k FROM range(100)")


def explain(spark, text):
    statements = SqlFile("f", text).statements(spark)
    return list(work_through(spark, statements, partial(explain_query, spark), may_read=False))


def compare(spark, text, runs=0):
    statements, examine = SqlFile("f", text).statements(spark), partial(compare_query, runs=runs)
    return list(work_through(spark, statements, partial(examine, spark), may_read=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(spark, tmp_path, encoding, newline):
    path = tmp_path / "q.sql"
    path.write_text(SCRIPT, encoding, newline=newline)
    assert [(s.name, s.text) for s in SqlFile.read(path).statements(spark)] == [
        (f"{path}:2", "SELECT 'a;\\'😀', `b;` /* c; /* nested; */ */ FROM t"),
        (f"{path}:4", "select r'\\', \"two\nlines\""),
    ]


def test_unreadable_files_name_the_cause(spark, tmp_path):
    path = tmp_path / "q.sql"
    path.write_text("SELECT 1;\nSELECT 'é'", "cp1252")
    with pytest.raises(InputError, match=r"q\.sql:2 is not UTF-8"):
        SqlFile.read(path)
    with pytest.raises(InputError, match="does not close it"):
        explain(spark, "SELECT 1; /* SELECT 2;")


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize("command", [compare, explain])
def test_no_table_changes(spark, tmp_path, command):
    spark.sql("CREATE VIEW lasting AS SELECT 1")
    only_their_query = [
        "INSERT INTO t SELECT * FROM t",
        "WITH s AS (SELECT * FROM t) INSERT OVERWRITE t SELECT * FROM s WHERE k = 0",
        "CREATE TABLE u USING parquet AS SELECT * FROM t",
        f"INSERT OVERWRITE DIRECTORY '{tmp_path}/out' USING parquet SELECT * FROM t",
    ]
    skipped = [
        "/* SELECT */ INSERT INTO t VALUES (1, 1)",
        "FROM t INSERT INTO t SELECT * INSERT INTO t SELECT *",
        "INSERT INTO IDENTIFIER('t' || '') SELECT * FROM t",
        "EXECUTE IMMEDIATE 'TRUNCATE TABLE t'",
        "BEGIN SELECT CASE WHEN true THEN 1 END; BEGIN TRUNCATE TABLE t; END; SELECT 1; END",
        "CALL some.procedure()",
        "EXPLAIN EXECUTE IMMEDIATE 'DROP TABLE t'",
        "WITH s AS (SELECT 1) DELETE FROM t",
        "MERGE INTO t USING t s ON true WHEN MATCHED THEN DELETE",
        "${verb} TABLE t",
        "ALTER TABLE t RENAME TO u",
        "CREATE OR REPLACE VIEW lasting AS SELECT 2",
        "DROP VIEW lasting",
        "CREATE FUNCTION f() RETURNS INT RETURN 1",
    ]
    results = command(spark, ";\n".join(["SET verb=DROP", *only_their_query, *skipped]))
    examined = "same" if command is compare else "native"
    assert [r.status for r in results] == [examined] * 4 + ["skipped"] * len(skipped)
    assert spark.table("t").count() == 100
    assert spark.table("lasting").first()[0] == 1
    assert {table.name for table in spark.catalog.listTables()} == {"t", "lasting"}
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("table")
def test_set_up_runs_and_queries_are_timed(spark):
    [result] = compare(
        spark,
        f"""USE {spark.catalog.currentDatabase()}; SET least=10; SET TIME ZONE 'Asia/Tokyo';
        DECLARE most BIGINT; SET VAR most = (SELECT max(id) - 80 FROM t);
        CREATE TEMP FUNCTION twice(x BIGINT) RETURNS BIGINT RETURN 2 * x;
        CREATE TEMP VIEW v AS SELECT 1; DROP VIEW v;
        CREATE TEMP VIEW v AS SELECT id FROM t WHERE id >= ${{least}};
        SELECT id, id, twice(id) FROM v WHERE id <= most""",
        runs=2,
    )
    assert (result.name, result.status, result.rows) == ("f:6", "same", 10)
    assert result.speed_up == result.spark_seconds / result.sne_seconds
    assert result.coverage.native_operators > 0


def test_a_failure_does_not_stop_the_rest(spark):
    results = compare(
        spark, "SELEC 1; SELECT * FROM missing; SELECT 1 / id FROM range(2); SELECT 1"
    )
    assert [r.detail.partition("]")[0] for r in results] == [
        "[PARSE_SYNTAX_ERROR",
        "[TABLE_OR_VIEW_NOT_FOUND",
        "[DIVIDE_BY_ZERO",
        "",
    ]
    assert exit_code(results) == exit_code([]) == ExitCode.FAILED


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_explain_gives_reasons_and_runs_nothing(spark, adaptive):
    text = f"""SET spark.sql.adaptive.enabled={adaptive}; SET spark.sne.sparkOperators=Sort;
        CACHE TABLE c AS SELECT raise_error('ran') FROM t;
        DECLARE x BIGINT; SET VAR x = (SELECT max(id) FROM t);
        SELECT k, count(*) FROM t WHERE id > (SELECT avg(id) FROM t) GROUP BY k;
        SELECT * FROM t ORDER BY k;
        SELECT sentences(string(id)) FROM t"""
    (variable, native, sort, bridged), stages = stages_of(spark, lambda: explain(spark, text))
    spark.catalog.clearCache()
    assert stages == []
    assert variable.status == "skipped"
    assert (native.status, native.remarks()) == ("native", [])
    assert (sort.status, sort.remarks()) == (
        "partial",
        ["Sort: listed in spark.sne.sparkOperators"],
    )
    assert (bridged.status, len(bridged.coverage.bridged)) == ("partial", 1)


def test_users_text_stays_text(capsys):
    text = '"><script>alert(1)</script>[/bold]{{ 7 }}\x1b[2J'
    results = [Result(text, "same", text, text, None, 1, 2.0, 0.5)]
    setting = {"sne_version": "1", "spark_version": "4", "master": text, "runs": 3}
    page = render(results, setting)
    assert "<script" not in page
    assert page.count("&#34;&gt;&lt;script&gt;alert(1)&lt;/script&gt;[/bold]{{ 7 }}") == 5
    assert 'width="25.00%"' in page
    show_comparison(results)
    assert text.replace("\x1b", "\\x1b") in capsys.readouterr().out

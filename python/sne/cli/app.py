"""The subcommands: their options, their output and their exit codes."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pyspark.sql import SparkSession

from sne import jars
from sne.cli import demo as demo_data
from sne.cli import terminal
from sne.cli.compare import compare_query
from sne.cli.doctor import examine
from sne.cli.explain import explain_query
from sne.cli.report import render
from sne.cli.results import ExitCode, Result, exit_code, timed_total
from sne.cli.session import CATALOG, spark_session
from sne.cli.statements import work_through
from sne.errors import InputError, SneError
from sne.jvm import SPARK_ERRORS, summary
from sne.sql.files import SqlFile
from sne.sql.statements import Statement

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they show local variables, and settings can be secret
    context_settings={"help_option_names": ["-h", "--help"]},
)

Files = Annotated[list[Path], typer.Argument(help="SQL files, run in order in one session.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Master = Annotated[str | None, typer.Option(metavar="URL", help="As for spark-submit.")]
Conf = Annotated[
    list[str] | None,
    typer.Option("--conf", "-c", metavar="KEY=VALUE", help="A Spark setting. Can be repeated."),
]
Hive = Annotated[
    bool | None, typer.Option(help="Use the Hive metastore. By default, if one is configured.")
]
Runs = Annotated[int, typer.Option(min=0, help="Timed runs on each side. 0 only checks results.")]
Report = Annotated[
    Path | None, typer.Option("--report", "--html", dir_okay=False, help="Write an HTML report.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(jars.sne_version())
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print SNE's version.")
    ] = False,
) -> None:
    """SNE, the Spark Native Engine: try it on this machine, and on your own queries."""


@app.command()
def doctor(master: Master = None, conf: Conf = None, as_json: AsJson = False) -> None:
    """Say whether SNE is usable here, and if not, why."""
    with _reporting_errors(as_json), terminal.steps() as steps:
        settings = _settings(master, conf, hive=False)
        steps.begin("Trying SNE")
        checks = list(examine(settings))
    if as_json:
        terminal.show_json({"usable": checks[-1].ok, "checks": list(map(asdict, checks))})
    else:
        terminal.show_checks(checks)
    raise typer.Exit(ExitCode.OK if checks[-1].ok else ExitCode.UNUSABLE)


@app.command()
def jar(as_json: AsJson = False) -> None:
    """Print the path of the jar for the installed Spark."""
    with _reporting_errors(as_json):
        path = jars.jar()
    if as_json:
        terminal.show_json({"jar": str(path)})
    else:
        print(path)


@app.command()
def demo(
    scale: Annotated[float, typer.Option(min=0.01, help="TPC-DS's scale factor.")] = 1,
    data: Annotated[Path, typer.Option(help="Where the tables are kept.")] = demo_data.CACHE,
    runs: Runs = 1,
    report: Report = None,
    conf: Conf = None,
    as_json: AsJson = False,
) -> None:
    """Run a few TPC-DS queries in local Spark with SNE off and on."""
    with _reporting_errors(as_json), terminal.steps() as steps:
        settings = demo_data.SETTINGS | _settings(None, conf, hive=None)
        queries = demo_data.queries()
        _check_report(report, [])
        steps.begin("Starting Spark")
        with spark_session(settings) as spark:
            tables = steps.over(demo_data.TABLES, lambda table: f"Preparing {table} in {data}")
            demo_data.register(spark, demo_data.generate(tables, scale, data))
            results, setting = _compare(spark, queries, runs, steps)
    _show_comparison(results, setting, report, as_json)


@app.command()
def explain(
    files: Files,
    plan: Annotated[bool, typer.Option("--plan", help="Print each query's plan too.")] = False,
    master: Master = None,
    conf: Conf = None,
    hive: Hive = None,
    as_json: AsJson = False,
) -> None:
    """Say what would run natively, and why the rest would not, without running it."""
    with (
        _reporting_errors(as_json),
        terminal.steps() as steps,
        _opened(files, _settings(master, conf, hive), steps) as (spark, statements),
    ):
        todo = steps.over(statements, _doing("Planning"))
        results = list(work_through(spark, todo, partial(explain_query, spark), may_read=False))
    if as_json:
        terminal.show_json({"statements": list(map(_as_json, results))})
    else:
        terminal.show_explanations(results, plans=plan)
    raise typer.Exit(exit_code(results))


@app.command()
def compare(
    files: Files,
    runs: Runs = 3,
    report: Report = None,
    master: Master = None,
    conf: Conf = None,
    hive: Hive = None,
    as_json: AsJson = False,
) -> None:
    """Run your queries with SNE off and on, and compare results and times. Changes no table."""
    with _reporting_errors(as_json), terminal.steps() as steps:
        _check_report(report, files)
        with _opened(files, _settings(master, conf, hive), steps) as (spark, statements):
            results, setting = _compare(spark, statements, runs, steps)
    _show_comparison(results, setting, report, as_json)


def _settings(master: str | None, conf: list[str] | None, hive: bool | None) -> dict[str, str]:
    settings = {}
    for pair in conf or []:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError(f"--conf takes KEY=VALUE, not {pair}")
        settings[key] = value
    if master:
        settings["spark.master"] = master
    if hive is not None:
        settings[CATALOG] = "hive" if hive else "in-memory"
    return settings


@contextmanager
def _opened(
    paths: Sequence[Path], settings: Mapping[str, str], steps: terminal.Steps
) -> Iterator[tuple[SparkSession, list[Statement]]]:
    files = [SqlFile.read(path) for path in paths]
    steps.begin("Starting Spark")
    with spark_session(settings) as spark:
        yield spark, [statement for file in files for statement in file.statements(spark)]


def _doing(verb: str) -> Callable[[Statement], str]:
    return lambda statement: f"{verb} {statement.name}"


def _compare(
    spark: SparkSession, statements: Sequence[Statement], runs: int, steps: terminal.Steps
) -> tuple[list[Result], dict[str, object]]:
    """The results, and what they were measured on."""
    setting: dict[str, object] = {
        "sne_version": jars.sne_version(),
        "spark_version": spark.version,
        "master": spark.sparkContext.master,
        "runs": runs,
    }
    todo = steps.over(statements, _doing("Running"))
    compared = partial(compare_query, spark, runs=runs)
    return list(work_through(spark, todo, compared, may_read=True)), setting


def _check_report(report: Path | None, inputs: Sequence[Path]) -> None:
    """Refuses now what would otherwise fail, or do harm, after a long run."""
    if report is None:
        return
    if report.suffix.lower() == ".sql" or report.resolve() in map(Path.resolve, inputs):
        raise InputError(f"The report would overwrite the SQL file {report}.")
    if not os.access(report if report.exists() else report.parent, os.W_OK):
        raise InputError(f"Cannot write {report}: its folder is missing, or it is read-only.")


def _show_comparison(
    results: Sequence[Result], setting: Mapping[str, object], report: Path | None, as_json: bool
) -> None:
    if as_json:
        total = timed_total(results)
        overall = {"speed_up": total and total.speed_up}
        terminal.show_json({**setting, **overall, "statements": list(map(_as_json, results))})
    else:
        terminal.show_comparison(results)
    if report:
        report.write_text(render(results, setting), "utf-8", "backslashreplace")
        terminal.note(f"Wrote {report}")
    raise typer.Exit(exit_code(results))


def _as_json(result: Result) -> dict[str, object]:
    return {**asdict(result), "speed_up": result.speed_up}


@contextmanager
def _reporting_errors(as_json: bool) -> Iterator[None]:
    try:
        try:
            yield
        except SPARK_ERRORS as error:
            raise SneError(summary(error)) from error
    except (InputError, SneError) as error:
        if as_json:
            terminal.show_json({"error": str(error)})
        terminal.note(str(error), "red")
        is_input = isinstance(error, InputError)
        raise typer.Exit(ExitCode.BAD_INPUT if is_input else ExitCode.UNUSABLE) from error

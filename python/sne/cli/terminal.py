"""Showing results and progress. Results go to standard output, and all else to standard error."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.padding import Padding
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from sne.cli.doctor import Check
from sne.cli.results import Result, tally, timed_total

Item = TypeVar("Item")

_COLOURS = {
    **dict.fromkeys(("ok", "same", "equivalent", "native"), "green"),
    **dict.fromkeys(("undecided", "partial", "fallback", "skipped"), "yellow"),
    **dict.fromkeys(("different", "failed"), "bold red"),
}
_output = Console(highlight=False)
_messages = Console(stderr=True, highlight=False)


class Steps:
    """Says what the command is doing: on one live line of a terminal, or a line each in a log."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("", total=None)

    def begin(self, work: str) -> None:
        self._progress.update(self._task, description=_text(work).plain)
        if self._progress.disable:
            note(work)

    def over(self, items: Sequence[Item], describe: Callable[[Item], str]) -> Iterator[Item]:
        for number, item in enumerate(items, 1):
            self.begin(f"{describe(item)} ({number} of {len(items)})")
            yield item


@contextmanager
def steps() -> Iterator[Steps]:
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns,
        console=_messages,
        transient=True,
        disable=not _messages.is_terminal,
        refresh_per_second=4,  # it shares the machine with what is being timed
    ) as progress:
        yield Steps(progress)


def note(message: str, style: str = "") -> None:
    _messages.print(_text(message, style), soft_wrap=True)


def show_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def show_checks(checks: Sequence[Check]) -> None:
    for check in checks:
        status = "ok" if check.ok else "failed"
        _line(_text(f"{status:7}", _COLOURS[status]), _text(f"{check.name:10} {check.detail}"))
    _line(_text("SNE is usable here." if checks[-1].ok else "SNE is not usable here.", "bold"))


def show_explanations(results: Sequence[Result], *, plans: bool) -> None:
    for result in results:
        share = f", {_share(result)} operators native" if result.coverage else ""
        _line(_text(f"{result.name}: ", "bold"), _status(result), _text(share))
        _show_remarks(result)
        if plans and result.coverage:
            _line(_text(f"\n{result.coverage.plan}"))
    _line(_text(f"\n{tally(results)}"))


def show_comparison(results: Sequence[Result]) -> None:
    numbers = ("Rows", "Native", "Spark", "SNE", "Speed-up")
    table = Table(
        Column("Query", overflow="fold"),
        Column("Result", no_wrap=True),
        *(Column(title, justify="right", no_wrap=True) for title in numbers),
        box=None,
        pad_edge=False,
    )
    for result in results:
        rows = "" if result.rows is None else f"{result.rows:,}"
        table.add_row(_text(result.name), _status(result), rows, _share(result), *_times(result))
    if total := timed_total(results):
        table.add_row("Total", "", "", "", *_times(total), style="bold")
    _output.print(Padding(table, (1, 0), expand=False))
    for result in results:
        if result.remarks():
            _line(_text(result.name, "bold"))
            _show_remarks(result)
    _line(_text(tally(results)))


def _show_remarks(result: Result) -> None:
    for remark in result.remarks():
        _line(_text(f"  {remark}"))


def _share(result: Result) -> str:
    return result.coverage.share() if result.coverage else ""


def _times(result: Result) -> list[str]:
    if not result.speed_up:
        return []
    seconds = (f"{time:.2f} s" for time in (result.spark_seconds, result.sne_seconds))
    return [*seconds, f"{result.speed_up:.1f}x"]


def _status(result: Result) -> Text:
    return _text(result.status, _COLOURS[result.status])


def _line(*parts: Text) -> None:
    _output.print(*parts, sep="", soft_wrap=True)


def _text(text: str, style: str = "") -> Text:
    """Users' text stays text: it is neither Rich's markup nor the terminal's control codes."""
    shown = (c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
    return Text("".join(shown), style)

"""A comparison as one HTML file, which loads nothing and runs no script."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from sne.cli.results import Result, tally, timed_total


def render(results: Sequence[Result], setting: Mapping[str, object]) -> str:
    environment = Environment(
        loader=PackageLoader("sne.cli", "."), autoescape=True, undefined=StrictUndefined
    )
    timed = [result for result in results if result.speed_up]
    return environment.get_template("report.html").render(
        results=results,
        timed=timed,
        longest=max((max(r.spark_seconds or 0, r.sne_seconds or 0) for r in timed), default=0),
        total=timed_total(results),
        tally=tally(results),
        any_different=any(result.status == "different" for result in results),
        setting=setting,
        date=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
    )

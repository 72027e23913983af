"""A run's files: times per query as CSV, a Markdown summary and a chart."""

import csv
import statistics
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.engines import ENGINES
from benchmarks.measure import Measurement

Results = dict[str, list[Measurement]]  # by engine; every list has the same queries in order

QUERIES_PER_PANEL = 35


def write_csv(results: Results, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        fields = ("seconds", "status", "reused")
        writer.writerow(["query", *(f"{engine}_{name}" for engine in results for name in fields)])
        for row in zip(*results.values(), strict=True):
            cells = [row[0].query.name]
            for one in row:
                seconds = "" if one.outcome.error else f"{one.outcome.seconds:.3f}"
                cells += [seconds, one.status, str(one.reused).lower()]
            writer.writerow(cells)


def baselines(results: Results) -> list[str]:
    return [engine for engine in ("spark", "comet") if engine in results]


def is_slower(ours: float, theirs: float, slack_seconds: float = 0.1) -> bool:
    """By more than noise: over 10%, and over the slack."""
    return ours > max(1.1 * theirs, theirs + slack_seconds)


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    alignment = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignment, *rows))


def summary(results: Results, heading: str, method: str) -> str:
    peers = baselines(results)
    header = ["Engine", "Right", "Total (s)", "Geometric mean (s)"]
    header += [f"Speed-up over {ENGINES[engine].title}" for engine in peers]
    header.append("Peak memory (GiB)")
    table = []
    notes = []
    for engine, measurements in results.items():
        title = ENGINES[engine].title
        seconds = [m.outcome.seconds for m in measurements if not m.outcome.error]
        table.append(
            [
                f"{title} {ENGINES[engine].version()}"
                + " (stored)" * any(m.reused for m in measurements),
                f"{sum(m.status == 'ok' for m in measurements)} of {len(measurements)}",
                f"{sum(seconds):.1f}",
                f"{statistics.geometric_mean(seconds):.2f}" if seconds else "",
                *(_speed_up(measurements, results[baseline]) for baseline in peers),
                f"{max(m.peak_bytes for m in measurements) / 2**30:.1f}",
            ]
        )
        for status in ("differs", "failed", "timeout"):
            if names := [m.query.name for m in measurements if m.status == status]:
                notes.append(f"- {title}, {status}: {', '.join(names)}")
        names = [m.query.name for m in measurements if m.outcome.spark_operators]
        if names and engine != "spark":
            notes.append(f"- {title} left operators to Spark: {', '.join(names)}")
    if "sne" in results:
        for baseline in peers:
            slower = ", ".join(_slower(results["sne"], results[baseline])) or "none"
            title = ENGINES[baseline].title
            notes.append(f"- SNE slower than {title} by over 10% and over 100 ms: {slower}")
    if any(m.outcome.error for measurements in results.values() for m in measurements):
        notes.append("- Totals cover the queries an engine finished; ratios, those both finished.")
    if any(m.reused for measurements in results.values() for m in measurements):
        notes.append("- **Times marked stored come from an earlier run: not for publishing.**")
    rows = markdown_table(header, table)
    return "\n\n".join(filter(None, [f"### {heading}", method, rows, "\n".join(notes)])) + "\n"


def _finished(
    ours: Sequence[Measurement], theirs: Sequence[Measurement]
) -> dict[str, tuple[float, float]]:
    return {
        a.query.name: (a.outcome.seconds, b.outcome.seconds)
        for a, b in zip(ours, theirs, strict=True)
        if not (a.outcome.error or b.outcome.error)
    }


def _speed_up(ours: Sequence[Measurement], theirs: Sequence[Measurement]) -> str:
    pairs = _finished(ours, theirs).values()
    return f"{sum(b for _, b in pairs) / sum(a for a, _ in pairs):.2f}x" if pairs else ""


def _slower(ours: Sequence[Measurement], theirs: Sequence[Measurement]) -> list[str]:
    return [name for name, (a, b) in _finished(ours, theirs).items() if is_slower(a, b)]


def draw_chart(results: Results, heading: str, path: Path) -> None:
    names = [m.query.name for m in next(iter(results.values()))]
    starts = range(0, len(names), QUERIES_PER_PANEL)
    figure = Figure(figsize=(14, 0.8 + 3.5 * len(starts)), layout="constrained")
    figure.suptitle(heading)
    panels = figure.subplots(len(starts), sharey=True, squeeze=False)[:, 0]
    width = 0.8 / len(results)
    for panel, start in zip(panels, starts, strict=True):
        shown = slice(start, start + QUERIES_PER_PANEL)
        for slot, (engine, measurements) in enumerate(results.items()):
            panel.bar(
                [i - 0.4 + (slot + 0.5) * width for i in range(len(names[shown]))],
                [
                    float("nan") if m.outcome.error else m.outcome.seconds
                    for m in measurements[shown]
                ],
                width,
                color=f"C{list(ENGINES).index(engine)}",
                label=ENGINES[engine].title + " (stored)" * any(m.reused for m in measurements),
            )
        panel.set_xticks(range(len(names[shown])), names[shown], fontsize=8)
        if max(map(len, names)) > 5:
            panel.tick_params(axis="x", labelrotation=90)
        panel.set(yscale="log", ylabel="seconds (log scale)", axisbelow=True)
        panel.grid(axis="y", alpha=0.3)
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=len(results))
    figure.savefig(path, dpi=100)

"""The suite's report: every case by SNE's speed-up, the worst first, and the targets it misses."""

from benchmarks.engines import ENGINES
from benchmarks.features.case import SizedCase
from benchmarks.features.tables import SIZES
from benchmarks.report import Results, baselines, is_slower, markdown_table

LEAST_SPEED_UP = 2  # over Spark, on large input
MOST_GROWTH = 1.2 * SIZES["large"] / SIZES["small"]  # in proportion to the rows, give or take noise
TINY_SLACK_SECONDS = 0.02


def ranking(results: Results) -> str:
    """Markdown. Only right answers have a time; a case without SNE's comes first."""
    if "sne" not in results:
        return ""
    seconds = {
        engine: {m.query.name: m.outcome.seconds for m in measurements if m.status == "ok"}
        for engine, measurements in results.items()
    }
    ours, peers = seconds["sne"], baselines(results)
    queries = [m.query for m in results["sne"] if isinstance(m.query, SizedCase)]

    def speed_up(name: str, peer: str) -> float | None:
        return _ratio(seconds[peer].get(name), ours.get(name))

    def worst(name: str) -> float:
        return min(filter(None, (speed_up(name, peer) for peer in peers)), default=0)

    def growth(name: str) -> float | None:
        return _ratio(ours.get(name), ours.get(name.removesuffix(".large") + ".small"))

    def misses(query: SizedCase) -> list[str]:
        mine, sparks = ours.get(query.name), seconds.get("spark", {}).get(query.name)
        if mine is None:
            return ["no right answer"]
        missed = ["outgrows its input"] * ((growth(query.name) or 0) > MOST_GROWTH)
        if sparks is None:
            return missed
        if is_slower(mine, sparks, TINY_SLACK_SECONDS if query.size == "tiny" else 0.1):
            return [*missed, "slower than Spark"]
        computes = query.size == "large" and not query.case.is_mostly_sparks
        if computes and sparks < LEAST_SPEED_UP * mine:
            missed.append(f"under {LEAST_SPEED_UP}x Spark")
        return missed

    sections = []
    for size in ("large", "small", "tiny"):
        header = ["Case", *(f"Speed-up over {ENGINES[peer].title}" for peer in peers)]
        header += [f"{ENGINES[engine].title} (ms)" for engine in results]
        header += ["SNE's time over small"] * (size == "large") + ["Misses"]
        rows = []
        for query in sorted((q for q in queries if q.size == size), key=lambda q: worst(q.name)):
            times = [seconds[engine].get(query.name) for engine in results]
            rows.append(
                [
                    query.name.removesuffix(f".{size}"),
                    *(_factor(speed_up(query.name, peer)) for peer in peers),
                    *(f"{1000 * time:.0f}" if time else "" for time in times),
                    *[_factor(growth(query.name))] * (size == "large"),
                    ", ".join(misses(query)),
                ]
            )
        if rows:
            sections.append(f"\n#### {size.title()} input\n\n{markdown_table(header, rows)}\n")
    return "".join(sections)


def _ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def _factor(ratio: float | None) -> str:
    return f"{ratio:.2f}x" if ratio else ""

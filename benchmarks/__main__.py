"""Time a suite of queries on SNE and its peers, one engine at a time, and check every result.

Writes queries.csv, summary.md, chart.png and each final plan to the output folder.
Exits with 1 if SNE fails a query or differs from Spark.
"""

import argparse
import fnmatch
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import report, suites
from benchmarks.engines import ENGINES, Setup, Spark
from benchmarks.measure import Measurement, measure
from sne.jars import jar
from sne.settings import FALLBACK
from sne_dev import compare, tpc
from sne_dev.answers import Answers
from sne_dev.workspace import BUILD

MEMORY_GB = 8


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--suite", choices=suites.NAMES, default="tpcds")
    add("--scale", type=float, default=10, help="default: 10")
    add("--partitioned", action="store_true", help="TPC-DS fact tables partitioned by date")
    add("--format", choices=suites.FORMATS, default="parquet", help="of the TPC tables")
    add("--engines", default="*", help=f"of {','.join(ENGINES)}; default: all that run the suite")
    add("--queries", default="*", help="such as q3,q14a or join-*.large; default: all")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="default: all")
    add("--memory", type=int, default=MEMORY_GB, metavar="GIB", help="per engine; default: 8")
    add("--runs", type=int, default=1, help="take the median of this many runs of each query")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="per query; default: 600")
    add("--reuse", action="store_true", help="use the peers' stored times where there are any")
    add("--no-fallback", action="store_true", help="fail what SNE cannot run natively")
    add(
        "--conf",
        action="append",
        default=[],
        metavar="[ENGINE:]KEY=VALUE",
        help="a setting for one engine, SNE unless named; repeatable",
    )
    add("--output", type=Path, help="default: build/bench/SUITE-sfSCALE")
    args = parser.parse_args()

    def choose(option: str, known: Sequence[str]) -> list[str]:
        matches = {pattern: fnmatch.filter(known, pattern) for pattern in option.split(",")}
        if unknown := [pattern for pattern, names in matches.items() if not names]:
            parser.error(f"unknown: {', '.join(unknown)}; choose from {', '.join(known)}")
        return [name for name in known if any(name in names for names in matches.values())]

    if args.partitioned and tpc.SUITES.get(args.suite) != "tpcds":
        parser.error("only TPC-DS has a partitioned form")
    if args.format != "parquet" and args.suite not in tpc.SUITES:
        parser.error("only TPC-DS and TPC-H have other formats")
    if min(args.scale, args.cores, args.memory, args.runs, args.timeout) <= 0:
        parser.error("scale, cores, memory, runs and timeout must be positive")
    folder = f"{args.suite}-sf{args.scale:g}" + "-partitioned" * args.partitioned
    folder += f"-{args.format}" * (args.format != "parquet")
    args.output = args.output or BUILD / "bench" / folder
    args.suite = suite = suites.load(args.suite, args.scale, args.partitioned, args.format)
    args.engines = choose(args.engines, suite.engines)
    args.queries = [suite.queries[name] for name in choose(args.queries, list(suite.queries))]
    args.settings = {engine: {} for engine in ENGINES}
    for setting in args.conf + [f"{FALLBACK}=false"] * args.no_fallback:
        match = re.fullmatch(rf"(?:({'|'.join(ENGINES)}):)?([\w.-]+)=(.*)", setting)
        if not match:
            parser.error(f"--conf {setting}: expected [ENGINE:]KEY=VALUE")
        args.settings[match[1] or "sne"][match[2]] = match[3]
    return args


def run_engine(setup: Setup, args: argparse.Namespace, plans: Path) -> Iterator[Measurement]:
    """Measure one engine, showing progress and saving its plans."""
    reuse = args.reuse and setup.engine != "sne"
    measurements = measure(
        setup, args.suite.warm_up, args.queries, runs=args.runs, timeout=args.timeout, reuse=reuse
    )
    width = max(len(query.name) for query in args.queries)
    for number, one in enumerate(measurements, 1):
        if one.outcome.plan:
            plans.mkdir(parents=True, exist_ok=True)
            (plans / f"{one.query.name}.txt").write_text(one.outcome.plan, "utf-8")
        result = f"{one.outcome.seconds:8.2f} s {len(one.outcome.rows):6} rows"
        if one.outcome.error:
            result = f"{one.outcome.error}: {' '.join(one.outcome.message.split())[:300]}"
        if not one.reused:
            position = f"{number}/{len(args.queries)}"
            print(f"{setup.engine} {position:>7} {one.query.name:{width}} {result}", flush=True)
        yield one


def check_results(results: report.Results, answers: Answers) -> None:
    """Judge every result. Runs after all timing, since it may need to start Spark."""
    for engine, measurements in results.items():
        equal = compare.closely if ENGINES[engine].has_spark_types else compare.numerically
        for one in measurements:
            if not one.outcome.error:
                one.problem = answers.difference(one.query, one.outcome, equal)
            if one.problem:
                print(f"{engine} {one.query.name} differs: {one.problem[:600]}", flush=True)


def describe_method(args: argparse.Namespace) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = models[0] if models else os.uname().machine
    timing = "One run" if args.runs == 1 else f"The median of {args.runs} runs"
    extra = [
        f" {ENGINES[engine].title} ran with `{key}={value}`."
        for engine in args.engines
        for key, value in args.settings[engine].items()
    ]
    return (
        f"{args.cores} cores of {machine} and {args.memory} GiB for each engine,"
        f" on {suites.FORMATS[args.format]}."
        f" {timing} of each query, after a short warm-up.{''.join(extra)}"
    )


def main() -> int:
    args = parse_arguments()
    if "sne" in args.engines:
        jar()  # fail now rather than after Spark's run
    suite, dataset, output = args.suite, args.suite.dataset, args.output
    dataset.tables()
    output.mkdir(parents=True, exist_ok=True)

    results: report.Results = {}
    with tempfile.TemporaryDirectory(dir=BUILD, prefix="scratch-") as scratch:
        plain_spark = Setup("spark", dataset, args.cores, args.memory)
        # Spark may fail with less memory, where SNE still needs checking.
        roomy_spark = replace(plain_spark, memory_gb=max(args.memory, MEMORY_GB))
        answers = Answers(dataset, lambda: Spark(roomy_spark, Path(scratch)).session)
        for engine in args.engines:
            settings = tuple(sorted(args.settings[engine].items()))
            setup = replace(plain_spark, engine=engine, settings=settings)
            results[engine] = []
            for one in run_engine(setup, args, output / "plans" / engine):
                results[engine].append(one)
                if setup == plain_spark and not one.outcome.error:
                    answers.record(one.query, one.outcome)
        check_results(results, answers)

    heading = f"{suite.title} at scale {args.scale:g}" + ", partitioned by date" * args.partitioned
    summary = report.summary(results, heading, describe_method(args))
    if suite.details:
        summary += suite.details(results)
    (output / "summary.md").write_text(summary, "utf-8")
    report.write_csv(results, output / "queries.csv")
    if any(not one.outcome.error for measurements in results.values() for one in measurements):
        report.draw_chart(results, heading, output / "chart.png")
    print(f"\n{summary}\nTimes, chart and plans: {output}")
    return int(any(one.status != "ok" for one in results.get("sne", [])))


if __name__ == "__main__":
    sys.exit(main())

"""Run random queries on plain Spark and on SNE, and print each difference as a small SQL case.

A seed repeats its queries as long as the options and the signatures stay the same.
"""

import argparse
import itertools
import sys
import tempfile
import time

from sne.jars import jar
from sne_dev.session import start_spark

from .campaign import Campaign, Plan

PROGRESS_SECONDS = 120
# Most generated code runs once, so the optimising compiler's work would be lost.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the first seed")
    parser.add_argument("--seconds", type=float, default=60, help="0 runs the first seed alone")
    for name in ("families", "shapes"):
        choices = getattr(Plan, name)
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    parser.add_argument("--only", default="", help="a regex that picks among the signatures")
    parser.add_argument(
        "--queries", type=int, default=Plan.queries, help="for each seed, besides projections"
    )
    parser.add_argument("--master", default="local[1]")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    plan = Plan(arguments.families, arguments.shapes, arguments.only, queries=arguments.queries)
    with tempfile.TemporaryDirectory() as warehouse:
        spark = start_spark(
            {
                "spark.master": arguments.master,
                "spark.jars": str(jar()),
                "spark.driver.memory": "1500m",
                "spark.driver.extraJavaOptions": JAVA_OPTIONS,
                "spark.sql.warehouse.dir": warehouse,
                "spark.sql.ui.retainedExecutions": "5",
            }
        )
        return run(Campaign(spark, plan), arguments.seed, arguments.seconds)


def run(campaign, first_seed, seconds):
    started = reported = time.monotonic()
    failures = 0
    for seed in itertools.count(first_seed):
        try:
            for failure in campaign.failures(seed):
                failures += 1
                print(f"{failure}\n", flush=True)
        except BaseException:
            print(f"Stopped at seed {seed}", flush=True)
            raise
        now = time.monotonic()
        is_done = now - started >= seconds
        if is_done or now - reported >= PROGRESS_SECONDS:
            reported = now
            counts = ", ".join(f"{n} {route}" for route, n in campaign.oracle.tally.most_common())
            summary = f"{failures} failures; queries: {counts}"
            print(f"Seeds {first_seed} to {seed} in {now - started:.0f} s: {summary}", flush=True)
        if is_done:
            break
    for reason, count in campaign.oracle.reasons.most_common(15):
        print(f"{count:6} {reason}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Timing one engine on a list of queries, or reusing the times it gave before."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.engines import ENGINES, Setup
from benchmarks.worker import Worker
from sne_dev import tpc
from sne_dev.answers import fingerprint
from sne_dev.execution import Outcome
from sne_dev.workspace import BUILD, load, store


@dataclass
class Measurement:
    query: tpc.Query
    outcome: Outcome
    peak_bytes: int  # of the engine's process, up to the end of this query
    reused: bool = False
    problem: str = ""  # why the outcome is not Spark's answer

    @property
    def status(self) -> str:
        if self.outcome.error:
            return "timeout" if self.outcome.error == "TIMEOUT" else "failed"
        return "differs" if self.problem else "ok"


def measure(
    setup: Setup,
    warm_up: Sequence[tpc.Query],
    queries: Sequence[tpc.Query],
    *,
    runs: int,
    timeout: float,
    reuse: bool,
) -> Iterator[Measurement]:
    """Yield each query's measurement as it is taken; every one is stored for later reuse."""
    dataset = setup.dataset
    worker = Worker(setup, warm_up, timeout)
    try:
        for query in queries:
            inputs = fingerprint(setup, ENGINES[setup.engine].version(), query.text)
            path = BUILD / "timings" / dataset.name / setup.engine / f"{query.name}-{inputs}.pickle"
            if reuse and path.exists():
                yield replace(load(path), reused=True)
                continue
            outcome = _median_run(worker, query, max(runs, query.least_runs))
            measurement = Measurement(query, outcome, worker.peak_resident_bytes())
            store(path, measurement)
            yield measurement
    finally:
        worker.stop()


def _median_run(worker: Worker, query: tpc.Query, runs: int) -> Outcome:
    seconds = []
    for _ in range(runs):
        outcome = worker.run(query)
        if outcome.error:
            return outcome
        seconds.append(outcome.seconds)
    return replace(outcome, seconds=statistics.median(seconds))

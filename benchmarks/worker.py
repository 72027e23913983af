"""One engine in a process of its own, replaced whenever it hangs or dies."""

import multiprocessing
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil

from benchmarks.engines import ENGINES, Setup
from sne_dev.execution import Outcome
from sne_dev.tpc import Query
from sne_dev.workspace import BUILD

START_SECONDS = 600
PROBE = Query("", "probe", "SELECT 1")


class Worker:
    """Starts on the first query, and runs the `warm_up` queries before it."""

    def __init__(self, setup: Setup, warm_up: Sequence[Query], timeout: float) -> None:
        self._setup = setup
        self._warm_up = warm_up
        self._timeout = timeout
        self._process: BaseProcess | None = None

    def run(self, query: Query) -> Outcome:
        if self._process is None:
            self._start()
        outcome = self._ask(query)
        # Some failures, such as running out of heap, leave an engine unable to go on.
        if outcome.error and self._process and self._ask(PROBE).error:
            self.stop()
        return outcome

    def peak_resident_bytes(self) -> int:
        """The high-water mark of the engine's largest process: the JVM, where there is one."""
        peaks = [0]
        for process in self._family():
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks += [int(kb) << 10 for kb in re.findall(r"VmHWM:\s*(\d+)", status)]
        return max(peaks)

    def stop(self) -> None:
        if self._process is None:
            return
        family = self._family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.join()
        psutil.wait_procs(family, timeout=5)
        self._process = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _family(self) -> list[psutil.Process]:
        if self._process is None or not self._process.is_alive():
            return []
        process = psutil.Process(self._process.pid)
        return [process, *process.children(recursive=True)]

    def _start(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(dir=BUILD, prefix="scratch-"))
        context = multiprocessing.get_context("spawn")
        self._pipe, remote = context.Pipe()
        arguments = (self._setup, self._warm_up, self._scratch, remote)
        self._process = context.Process(target=_serve, args=arguments)
        self._process.start()
        remote.close()
        if failure := self._receive(START_SECONDS + self._timeout).message:
            raise RuntimeError(f"{self._setup.engine} did not start: {failure}")

    def _ask(self, query: Query) -> Outcome:
        self._pipe.send(query)
        return self._receive(self._timeout)

    def _receive(self, timeout: float) -> Outcome:
        try:
            if self._pipe.poll(timeout):
                outcome: Outcome = self._pipe.recv()
                return outcome
            failure = Outcome(error="TIMEOUT", message=f"no answer in {timeout:g} s")
        except EOFError:
            failure = Outcome(error="CRASH", message="the engine's process ended")
        self.stop()
        return failure


def _serve(setup: Setup, warm_up: Sequence[Query], scratch: Path, pipe: Connection) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: setup.cores])
    engine = ENGINES[setup.engine](setup, scratch)
    for query in warm_up:
        engine.run(query)
    pipe.send(Outcome())
    with suppress(EOFError):
        while True:
            pipe.send(engine.run(pipe.recv()))

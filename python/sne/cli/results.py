"""What the command found out about each statement, and the exit code that follows from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from sne.sql.coverage import Coverage
from sne.verify.verdict import Finding

Status = Finding | Literal["native", "partial", "fallback", "skipped", "failed"]


class ExitCode(IntEnum):
    OK = 0
    DIFFERENT = 1
    BAD_INPUT = 2
    UNUSABLE = 3
    FAILED = 4


@dataclass(frozen=True)
class Result:
    name: str
    status: Status
    detail: str = ""
    sql: str = ""  # of queries only: other statements can hold credentials
    coverage: Coverage | None = None
    rows: int | None = None
    spark_seconds: float | None = None
    sne_seconds: float | None = None

    @property
    def speed_up(self) -> float | None:
        if self.spark_seconds and self.sne_seconds:
            return self.spark_seconds / self.sne_seconds
        return None

    def remarks(self) -> list[str]:
        left_to_spark = self.coverage.remarks() if self.coverage else []
        return [self.detail, *left_to_spark] if self.detail else left_to_spark


def timed_total(results: Sequence[Result]) -> Result | None:
    """The summed times of the queries that SNE answered rightly, as far as is known."""
    timed = [r for r in results if r.speed_up and r.status != "different"]
    if not timed:
        return None
    return Result(
        "total",
        "same",
        spark_seconds=sum(r.spark_seconds or 0 for r in timed),
        sne_seconds=sum(r.sne_seconds or 0 for r in timed),
    )


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{count} {status}" for status, count in counts.items()) or "no queries"


def exit_code(results: Sequence[Result]) -> ExitCode:
    statuses = {result.status for result in results}
    if "different" in statuses:
        return ExitCode.DIFFERENT
    return ExitCode.FAILED if "failed" in statuses or statuses <= {"skipped"} else ExitCode.OK

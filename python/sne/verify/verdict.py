"""Running a query with SNE off and on, and judging the two results.

Equal digests settle most queries in one pass. Only results that differ are looked at more closely.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pyspark.sql import DataFrame, SparkSession

from sne.jvm import SPARK_ERRORS, frame_of, summary
from sne.settings import ENGINE, configured
from sne.verify.freedom import OpenResultError, freedom_of_columns
from sne.verify.ordering import Ordering
from sne.verify.rows import Rows

Finding = Literal["same", "equivalent", "undecided", "different"]


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    detail: str
    rows: int  # in Spark's result
    sne_failed: bool = False


def verify(spark: SparkSession, query: Callable[[], DataFrame]) -> Verdict:
    """Raises Spark's error if the query fails without SNE."""
    with configured(spark, {ENGINE: "false"}):
        want = _run(spark, query, engine="false")
        count = want.digest.count
        try:
            got = _run(spark, query, engine="true")
            if got.digest == want.digest and got.types == want.types:
                return Verdict("same", "", count)
        except SPARK_ERRORS as error:
            return Verdict("different", f"Only SNE fails: {summary(error)}", count, sne_failed=True)
        try:
            judge = _Judge(spark, query(), want)
            finding, detail = judge.judge(got)
            # A table that is being written, or a function that wrongly claims to be deterministic.
            if finding == "different":
                again = _run(spark, query, engine="false")
                if again.digest != want.digest and judge.judge(again)[0] == "different":
                    raise OpenResultError("Spark's own result changes from run to run")
        except OpenResultError as cause:
            return Verdict("undecided", f"The results differ, but {cause}.", count)
        return Verdict(finding, detail, count)


def _run(spark: SparkSession, query: Callable[[], DataFrame], engine: str) -> Rows:
    with configured(spark, {ENGINE: engine}):
        frame = query()
        return Rows(spark, Ordering.of(frame).keyed, len(frame._jdf.columns()))


class _Judge:
    """Tells whether a result that is not Spark's is still a right one."""

    def __init__(self, spark: SparkSession, query: DataFrame, want: Rows) -> None:
        self._spark, self._want = spark, want
        self._names: list[str] = list(query._jdf.columns())
        self._ordering = Ordering.of(query)
        unlimited = frame_of(spark, self._ordering.unlimited)._jdf.queryExecution().analyzed()
        freedoms = freedom_of_columns(unlimited)
        self._open = {i: f.reason for i, f in enumerate(freedoms) if f and not f.is_rounding}
        self._fixed = [i for i in range(len(freedoms)) if i not in self._open]
        self._open_keys = [why for i, why in self._open.items() if i >= len(self._names)]
        # Terms that cancel leave a sum whose error is large beside the sum itself.
        self._floor = 1.0 if any(f and f.is_rounding for f in freedoms) else 1e-300

    def judge(self, got: Rows) -> tuple[Finding, str]:
        want, columns = self._want, [i for i in self._fixed if i < len(self._names)]
        if got.types != want.types:
            return "different", "The columns have other types."
        if got.digest.count != want.digest.count:
            return "different", f"SNE gives {got.digest.count:,} rows, not {want.digest.count:,}."
        stray = got.unmatched(want, columns, self._floor)
        if stray and self._ordering.has_limit:
            stray, why = self._outside_unlimited(got), "LIMIT leaves open which rows it takes."
        else:
            why = "Floats differ in their last bits."
        if stray:
            missing = want.unmatched(got, columns, self._floor)
            return "different", f"Only SNE gives {stray}. Only Spark gives {missing}."
        if got.digest.order != want.digest.order and not self._open_keys:
            return "different", "The sort keys come in another order, or are other ones."
        if self._open:
            return "undecided", self._what_is_open()
        return "equivalent", why

    def _outside_unlimited(self, got: Rows) -> str | None:
        try:
            everything = Rows(self._spark, self._ordering.unlimited, len(self._names))
            return got.outside(everything, self._fixed)
        except SPARK_ERRORS as error:
            raise OpenResultError("LIMIT can take other rows, and Spark fails on some") from error

    def _what_is_open(self) -> str:
        names = self._names
        parts = {names[i] if i < len(names) else "the order": why for i, why in self._open.items()}
        listed = "; ".join(f"{part} ({why})" for part, why in parts.items())
        return f"Not compared: {listed}. The rest agrees."

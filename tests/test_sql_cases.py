"""Every file in cases/, against live Spark. CONTRIBUTING.md describes the format."""

import re
from contextlib import nullcontext, suppress
from pathlib import Path

import pyspark
import pytest
from pyspark.errors import PySparkException

from sne.settings import configured

CASES = sorted((Path(__file__).parent / "cases").glob("*.sql"))
SLOW_CASES = {"order-at-scale"}
SET_UP_WORDS = {"ALTER", "ANALYZE", "CACHE", "CREATE", "DROP", "INSERT", "RESET", "SET", "UNCACHE"}

# Functions whose floats depend on the order of rows, or whose last bit Java leaves open.
ORDER_DEPENDENT = (
    "(try_)?(sum|avg)|mean|std.*|var(iance|_.*)|corr|covar_.*|regr_.*|skewness|kurtosis"
)
LOOSELY_SPECIFIED = "a?(sin|cos|tan)h?|atan2|cot|csc|sec|cbrt|hypot"
APPROXIMATE_FUNCTION = re.compile(f"{ORDER_DEPENDENT}|{LOOSELY_SPECIFIED}", re.IGNORECASE)

# A query that Spark rejects before planning compares equal without reaching SNE.
MISTAKE = re.compile(r"PARSE_SYNTAX_ERROR|UNRESOLVED_|TABLE_OR_VIEW_NOT_FOUND|WRONG_NUM_ARGS")
# The cases are written for Spark 4. What Spark 3 lacks must fail alike with SNE off and on.
IS_SPARK_3 = pyspark.__version__.startswith("3.")
# SNE leaves to Spark what this release computes in a way of its own.
INEXACT = "has no kernel that is exact for Spark"


def statements(path):
    """Yield each statement's line number, text, and whether it is marked `-- ordered`."""
    lines, ordered = [], False
    for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
        if line.strip().startswith("--"):
            ordered |= line.strip() == "-- ordered"
        elif line.strip():
            lines.append(line)
            if line.rstrip().endswith(";"):
                yield number, "\n".join(lines).strip().removesuffix(";"), ordered
                lines, ordered = [], False
    assert not lines, f"{path.name} ends without a semicolon"


def check_on_this_release(check, text, fallback, **options):
    try:
        return check(text, fallback=fallback, **options)
    except AssertionError as failure:
        if INEXACT not in str(failure):
            raise
        return check(text, fallback=True, **options)


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=pytest.mark.full if path.stem in SLOW_CASES else ())
        for path in CASES
    ],
)
def test_case(spark, check, path):
    fallback = path.name.startswith("wide-")
    if IS_SPARK_3:  # which would refuse to write early dates
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED")
    failures, checks = [], 0
    for line, text, ordered in statements(path):
        if text.split()[0].upper() in SET_UP_WORDS:
            with suppress(PySparkException) if IS_SPARK_3 else nullcontext():
                spark.sql(text)
            continue
        approximate = any(map(APPROXIMATE_FUNCTION.fullmatch, re.findall(r"(\w+)\s*\(", text)))
        for ansi in ("true", "false"):
            checks += 1
            try:
                with configured(spark, {"spark.sql.ansi.enabled": ansi}):
                    got = check_on_this_release(
                        check, text, fallback, ordered=ordered, approximate=approximate
                    )
                assert IS_SPARK_3 or not MISTAKE.match(got.error), got.message
            except AssertionError as failure:
                reason = str(failure).splitlines()[0][:1000]
                failures.append(f"{path.name}:{line} ansi={ansi}: {reason}\n    {text[:300]}")
    assert checks, "the case has no query"
    if failures:
        pytest.fail(f"{len(failures)} of {checks} failed\n" + "\n".join(failures), pytrace=False)

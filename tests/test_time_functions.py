"""Parsing by pattern, and zone rules, against Spark on many seeded inputs."""

import random
import re
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sne.settings import configured

# Each pattern, with the strftime format of text that comes close to matching it.
PATTERNS = {
    "yyyy-MM-dd HH:mm:ss": "%Y-%m-%d %H:%M:%S",
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX": "%Y-%m-%dT%H:%M:%S.%f+05:30",
    "yyyy-MM-dd['T'HH:mm[:ss[.SSS]]][X]": "%Y-%m-%dT%H:%M:%S.12Z",
    "[yyyy-MM-dd][dd/MM/yyyy]": "%d/%m/%Y",
    "yyyyMMddHHmmss": "%Y%m%d%H%M%S",
    "yyyyMMddHHmmssS": "%Y%m%d%H%M%S1",
    "yyyyMMddHHmmssSSS": "%Y%m%d%H%M%S123",
    "dMMyy": "%-d%m%y",
    "ddMMyyyy": "%d%m%Y",
    "M/d/y h:mm a": "%-m/%-d/%Y %-I:%M %p",
    "dd/MMM/yyyy:HH:mm:ss Z": "%d/%b/%Y:%H:%M:%S -0700",
    "MMMM d, yyyy": "%B %-d, %Y",
    "yyyyDDD": "%Y%j",
    "yy-D k": "%y-%-j %-H",
    "DD K x": "%j %-I +0030",
    "MM-dd": "%m-%d",
    "HH:mm a": "%H:%M %p",
    "HH ss a": "%H %S %p",
    "hh:mm xxx": "%I:%M -00:30",
    "yyyy年M月d日": "%Y年%-m月%-d日",
}
NOISE = [*"0012345699-+: .TtZz/", "", "", "\u017f", "é"]


@pytest.fixture
def texts(spark, tmp_path):
    """Makes the view `t` from lists of strings."""

    def make(**columns):
        pq.write_table(pa.table(columns), tmp_path / "t.parquet")
        spark.read.parquet(str(tmp_path / "t.parquet")).createTempView("t")
        spark.conf.set("spark.sql.ansi.enabled", "false")

    return make


def near_matches(rng, form, count):
    for _ in range(count):
        text = (datetime(1965, 1, 1) + timedelta(seconds=rng.uniform(0, 3e9))).strftime(form)
        for _ in range(rng.choice([0, 1, 1, 2])):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 1, 1, 1, 99]) :]
        yield text.swapcase() if rng.random() < 0.1 else text


def test_patterns_parse_as_java_does(spark, check, texts):
    rng = random.Random(1)
    columns = {f"c{i}": list(near_matches(rng, f, 400)) for i, f in enumerate(PATTERNS.values())}
    # A year of six digits can overflow, which fails the query.
    for name, pattern in zip(columns, PATTERNS, strict=True):
        if "yyyy" in pattern:
            columns[name] = [re.sub(r"[+-](?=\d{6})", "", text) for text in columns[name]]
    texts(**columns)
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    for function in ("to_timestamp", "to_timestamp_ntz", "unix_timestamp"):
        calls = [f'{function}(c{i}, "{pattern}")' for i, pattern in enumerate(PATTERNS)]
        outcome = check(f"SELECT *, {', '.join(calls)} FROM t")
        assert not outcome.error, outcome.message
        assert outcome.host_rows < 400


@pytest.mark.parametrize(("policy", "deferred"), [("CORRECTED", 0), ("EXCEPTION", 2)])
def test_dirty_text_stays_native(spark, check, texts, policy, deferred):
    texts(s=["2020-02-29", "", "N/A", "null", "-", "2021-02-29", "20200229"])
    spark.conf.set("spark.sql.legacy.timeParserPolicy", policy)
    outcome = check("SELECT s, to_date(s, 'yyyy-MM-dd') FROM t")
    assert (outcome.error, outcome.host_rows) == ("", deferred)


def test_parser_policies(spark, check, texts):
    texts(s=["2020-2-9 extra"])
    query = "SELECT to_date(s, 'yyyy-MM-dd') FROM t"
    with configured(spark, {"spark.sql.legacy.timeParserPolicy": "EXCEPTION"}):
        assert check(query).error.startswith("INCONSISTENT_BEHAVIOR_CROSS_VERSION")
    with configured(spark, {"spark.sql.legacy.timeParserPolicy": "LEGACY"}):
        assert not check(query, fallback=True).error


def test_every_zone_as_a_column(spark, check, texts):
    texts(zone=[*spark._jvm.java.util.TimeZone.getAvailableIDs(), "Z", "+05:30", "GMT-8", "-0700"])
    instants = "SELECT timestamp_seconds(pmod(xxhash64(id), 2500000000)) AS ts FROM range(200)"
    spark.sql(f"CREATE TABLE instants USING parquet AS {instants}")
    shifts = "from_utc_timestamp(ts, zone), to_utc_timestamp(ts, zone)"
    outcome = check(f"SELECT zone, sum(hash({shifts})) FROM t, instants GROUP BY zone")
    assert (outcome.error, outcome.host_rows) == ("", 0)

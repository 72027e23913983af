"""Functions of dates, timestamps and intervals."""

from datetime import timedelta

from .. import values

FORMATS = ["yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss.SSSSSS", "y/M/d H:m:s", "EEE MMM dd yy", "D Q G"]
FORMATS += ["hh:mm a", "MMMM EEEE", "yyyyMMdd'T'HHmmssXXX", "Z VV", "zzz", "w"]


def time_text(rng):
    moment = values.EPOCH + timedelta(microseconds=values.ordinary_micros(rng))
    text = rng.choice([str(moment), moment.isoformat(), rng.choice(values.MOMENTS)])
    zone = rng.choice(["", "", "", "Z", "+05:30", "-8", " UTC", " America/Los_Angeles"])
    return values.mutated(rng, text[: rng.choice([4, 10, 16, 30, 30])] + zone, " -+:.T0139")


SIGNATURES = [
    "int = {year|quarter|month|day|dayofweek|dayofyear|weekofyear}({TIME})",
    "int = {hour|minute|second}({TIME})",
    "string = date_format({TIME}, {=time_format})",
    "date = {date_add|date_sub|add_months}({date}, {int})",
    "int = datediff({TIME}, {TIME})",
    "TIME = ({TIME} + {=months})",
    "timestamp = ({timestamp} {+|-} {=duration})",
    "timestamp_ntz = ({timestamp_ntz} {+|-} {=duration})",
    "TIME = ({TIME} + make_interval(0, {=small}, 0, {=small}))",
    "TIME = {CAST|try_cast}({TIME2} AS {@TIME})",
    "TIME = {CAST|try_cast}({time_text} AS {@TIME})",
    "string = string({TIME})",
    "timestamp = {CAST|try_cast}({NUMBER} AS timestamp)",
    "NUMBER = {CAST|try_cast}({timestamp} AS {@NUMBER})",
]

DOMAINS = {"time_text": ("string", time_text), "time_format": ("string", FORMATS)}

SETTINGS = {"spark.sql.datetime.java8API.enabled": ["true"]}

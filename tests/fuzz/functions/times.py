"""Functions of dates, timestamps and intervals."""

from datetime import timedelta

from .. import values

FORMATS = ["yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss.SSSSSS", "y/M/d H:m:s", "EEE MMM dd yy", "D Q G"]
FORMATS += ["hh:mm a", "MMMM EEEE", "yyyyMMdd'T'HHmmssXXX", "Z VV", "zzz", "w", "yyyy[-MM[-dd]]"]
PATTERNS = ["yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "y-M-d[ H:m[:s[.SSSSSS]]][XXX]", "yyyy", "yyMM"]
PATTERNS += ["yyyy-MM-dd['T'][ ][kk:mm][:ss][.SSSSSSSSS][X]", "yyyy-dd-MM[ hh:mm]", "yyyy-MM-dd z"]
ZONES = ["UTC", "America/Los_Angeles", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"]
ZONES += ["Africa/Casablanca", "Europe/Dublin", "IST", "+05:45", "-8:00", "GMT+1:07"]
LEVELS = ["microsecond", "MILLISECOND", "second", "minute", "Hour", "day", "week", "mm", "quarter"]
LEVELS += ["year", "decade"]
UNITS = "{MICROSECOND|MILLISECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR}"
CLOCK = "{small}, {small}, {small}, {small}, {60|59.999999|60.5|0.25|-1}"
SPANS = "{DAY|DAY TO HOUR|DAY TO MINUTE|HOUR|HOUR TO SECOND|MINUTE|MINUTE TO SECOND|SECOND}"


def time_text(rng):
    moment = values.EPOCH + timedelta(microseconds=values.ordinary_micros(rng))
    text = rng.choice([str(moment), moment.isoformat(), rng.choice(values.MOMENTS)])
    zone = rng.choice(["", "", "", "Z", "+05:30", "-8", " UTC", " America/Los_Angeles"])
    return values.mutated(rng, text[: rng.choice([4, 10, 16, 30, 30])] + zone, " -+:.T0139")


SIGNATURES = [
    "int = {year|quarter|month|day|dayofweek|weekday|dayofyear|weekofyear}({TIME})",
    "int = {hour|minute|second}({TIME})",
    "int = extract({YEAROFWEEK|DOW_ISO} FROM {TIME})",
    "other = extract(SECOND FROM {TIME})",
    "string = {dayname|monthname}({TIME})",
    "string = date_format({TIME}, {=time_format})",
    "string = from_unixtime({INTEGRAL}, {=time_format})",
    "bigint = unix_timestamp({TIME})",
    "bigint = unix_timestamp({time_text}, {=time_pattern})",
    "date = {to_date|try_to_date}({time_text}, {=time_pattern})",
    "timestamp = {to_timestamp|try_to_timestamp}({time_text}, {=time_pattern})",
    "timestamp_ntz = to_timestamp_ntz({time_text}, {=time_pattern})",
    "timestamp_ntz = to_timestamp_ntz({TIME}, 'y')",
    "date = {date_add|date_sub|add_months}({date}, {int})",
    "date = last_day({date})",
    "date = next_day({date}, {'mo'|'THU'|'Sunday'})",
    "date = trunc({date}, {=time_level})",
    "timestamp = date_trunc({=time_level}, {TIME})",
    "timestamp = {from_utc_timestamp|to_utc_timestamp}({TIME}, {time_zone})",
    "timestamp_ntz = convert_timezone({time_zone}, {time_zone}, {timestamp_ntz})",
    "date = make_date({int}, {small}, {small})",
    "timestamp = {make_timestamp_ltz|try_make_timestamp_ltz}({int}, " + CLOCK + ")",
    "timestamp = try_make_timestamp_ltz(2000 + {small}, " + CLOCK + ", {time_zone})",
    "timestamp_ntz = try_make_timestamp_ntz({int}, 2, {small} + 20, 23, 59, {NUMBER})",
    "int = datediff({TIME}, {TIME})",
    "double = months_between({TIME}, {TIME2}, {boolean})",
    "bigint = timestampdiff(" + UNITS + ", {TIME}, {TIME2})",
    "timestamp = timestampadd(" + UNITS + ", {INTEGRAL}, {timestamp})",
    "timestamp_ntz = timestampadd(" + UNITS + ", {INTEGRAL}, {timestamp_ntz})",
    "other = ({TIME} - {TIME2})",
    "TIME = ({TIME} {+|-} {months})",
    "timestamp = ({timestamp} {+|-} {duration})",
    "timestamp_ntz = ({timestamp_ntz} {+|-} {duration})",
    "TIME = ({TIME} {+|-} make_interval(0, {small}, {small}, {int}, {0|0|5}))",
    "int = unix_date({date})",
    "date = date_from_unix_date({int})",
    "bigint = {unix_seconds|unix_millis|unix_micros}({timestamp})",
    "timestamp = timestamp_seconds({NUMBER})",
    "timestamp = {timestamp_millis|timestamp_micros}({INTEGRAL})",
    "TIME = {CAST|try_cast}({TIME2} AS {@TIME})",
    "TIME = {CAST|try_cast}({time_text} AS {@TIME})",
    "string = string({TIME})",
    "timestamp = {CAST|try_cast}({NUMBER} AS timestamp)",
    "NUMBER = {CAST|try_cast}({timestamp} AS {@NUMBER})",
    "months = make_ym_interval({int}, {int})",
    "duration = make_dt_interval({int}, {int}, {int}, {NUMBER})",
    "INTERVAL = ({INTERVAL} {+|-} {INTERVAL})",
    "INTERVAL = {negative|abs}({INTERVAL})",
    "INTERVAL = ({INTERVAL} {*|/} {NUMBER})",
    "other = extract({YEAR|MONTH} FROM {months})",
    "other = extract({DAY|HOUR|MINUTE|SECOND} FROM {duration})",
    "INTEGRAL = {CAST|try_cast}({INTERVAL} AS {@INTEGRAL})",
    "decimal = {CAST|try_cast}({INTERVAL} AS {@decimal})",
    "other = {CAST|try_cast}({INTEGRAL} AS INTERVAL " + SPANS + ")",
    "other = {CAST|try_cast}({decimal} AS INTERVAL {YEAR|MONTH|DAY|SECOND})",
    "string = string({INTERVAL})",
    "string = string(CAST({months} AS INTERVAL {YEAR|MONTH}))",
    "string = string(CAST({duration} AS INTERVAL " + SPANS + "))",
]

DOMAINS = {
    "time_text": ("string", time_text),
    "time_format": ("string", FORMATS),
    "time_pattern": ("string", PATTERNS),
    "time_zone": ("string", ZONES),
    "time_level": ("string", LEVELS),
}

SETTINGS = {
    "spark.sql.datetime.java8API.enabled": ["true"],
    "spark.sql.legacy.interval.enabled": ["true"],
    "spark.sql.legacy.timeParserPolicy": ["EXCEPTION", "LEGACY"],
}

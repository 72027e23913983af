"""Functions of dates and times."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, sums

NEW_YORK = {"spark.sql.session.timeZone": "America/New_York"}

# fmt: off
CASES: dict[str, str | Case] = {
    "date-fields": sums("$numbers", "year(day)", "quarter(day)", "month(day)", "dayofmonth(day)",
                        "dayofweek(day)", "dayofyear(day)", "weekofyear(day)"),
    "date-arithmetic": checksum("$numbers", "datediff(day, DATE '2020-01-01'), date_add(day, code),"
                                " date_sub(day, few), add_months(day, few)"),
    "time-fields": Case(sums("$events", "hour(time)", "minute(time)", "second(time)", "year(time)"),
                        NEW_YORK),
    "date-format": checksum("$events", "date_format(time, 'yyyy-MM-dd HH:mm:ss')"),
    "date-parse": Case(checksum("$texts", "to_timestamp(time_text, 'yyyy-MM-dd HH:mm:ss'),"
                                " to_date(date_text, 'yyyy-MM-dd')"), NEW_YORK),
    "date-parse-dirty": checksum("$texts", "try_to_timestamp(date_text, 'yyyy-dd-MM')"),
    "date-truncation": checksum("$numbers", "trunc(day, 'month'), trunc(day, 'week'),"
                                " last_day(day), next_day(day, 'Fri')"),
    "time-truncation": Case(checksum("$events", "date_trunc('hour', time), date_trunc('day', time),"
                                     " date_trunc('month', time)"), NEW_YORK),
    "time-arithmetic": Case(checksum("$events", "timestampadd(DAY, code, time), time - day,"
                                     " timestampdiff(MONTH, day, time), months_between(time, day)"),
                            NEW_YORK),
    "time-zones": checksum("$events", "from_utc_timestamp(time, 'Europe/Berlin'),"
                           " to_utc_timestamp(time, IF(few < 8, 'Asia/Tokyo', 'America/Chicago'))"),
    "time-making": checksum("$events", "make_date(2000 + few, 1 + code % 12, 1 + few),"
                            " make_timestamp(2000 + few, 6, 1 + few, few, code % 60, few)"),
    "time-epochs": checksum("$events", "unix_timestamp(time), unix_millis(time),"
                            " timestamp_seconds(many), unix_date(day)"),
    "time-buckets": "SELECT max(n) FROM"
                    " (SELECT count(*) AS n FROM $events GROUP BY window(time, '6 hours'))",
    "intervals": checksum("$events", "make_dt_interval(few, code) / 7, INTERVAL 1 MONTH * few,"
                          " extract(HOUR FROM make_dt_interval(few, code))"),
}
# fmt: on

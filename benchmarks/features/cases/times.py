"""Functions of dates and times."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, sums

# fmt: off
CASES: dict[str, str | Case] = {
    "date-fields": sums("$numbers", "year(day)", "quarter(day)", "month(day)", "dayofmonth(day)",
                        "dayofweek(day)", "dayofyear(day)", "weekofyear(day)"),
    "date-arithmetic": checksum("$numbers", "datediff(day, DATE '2020-01-01'), date_add(day, code),"
                                " date_sub(day, few), add_months(day, few)"),
    "time-fields": Case(sums("$events", "hour(time)", "minute(time)", "second(time)", "year(time)"),
                        {"spark.sql.session.timeZone": "America/New_York"}),
    "date-format": checksum("$events", "date_format(time, 'yyyy-MM-dd HH:mm:ss')"),
}
# fmt: on

// The fields of dates and timestamps.
#include "function/time/time_zone.h"

SNE_INLINE int32_t year_of(int32_t days) { return sne_date_of(days).year; }
SNE_INLINE uint32_t quarter_of(int32_t days) { return (sne_date_of(days).month + 2) / 3; }
SNE_INLINE uint32_t month_of(int32_t days) { return sne_date_of(days).month; }
SNE_INLINE uint32_t day_of(int32_t days) { return sne_date_of(days).day; }
SNE_INLINE uint32_t day_of_year_of(int32_t days) { return sne_day_of_year(sne_date_of(days)); }
SNE_INLINE uint32_t day_of_week_of(int32_t days) { return (sne_weekday(days) + 1) % 7 + 1; }
SNE_INLINE uint32_t weekday_of(int32_t days) { return sne_weekday(days); }

SNE_INLINE int32_t last_day_of(int32_t days) {
  const sne_date date = sne_date_of(days);
  return days + (int32_t)(sne_days_in_month(date.year, date.month) - date.day);
}

// An ISO week belongs to the year of its Thursday. This one is an era closer to 1970, which avoids
// overflow.
SNE_INLINE int32_t nearer_thursday(int32_t days) {
  days += days < 0 ? (int32_t)SNE_DAYS_PER_ERA : -(int32_t)SNE_DAYS_PER_ERA;
  return days + 3 - (int32_t)sne_weekday(days);
}

SNE_INLINE uint32_t week_of_year_of(int32_t days) {
  return (day_of_year_of(nearer_thursday(days)) + 6) / 7;
}

SNE_INLINE int32_t year_of_week_of(int32_t days) {
  return year_of(nearer_thursday(days)) + (days < 0 ? -400 : 400);
}

#define DATE_FIELD(name)                                                          \
  SNE_VECTORISED static sne_status name(sne_call *call) {                         \
    const int32_t *restrict days = call->arguments[0].values;                     \
    int32_t *restrict fields = call->values;                                      \
    const uint32_t count = call->count;                                           \
    for (uint32_t i = 0; i < count; i++) fields[i] = (int32_t)name##_of(days[i]); \
    return SNE_OK;                                                                \
  }
DATE_FIELD(year)
DATE_FIELD(quarter)
DATE_FIELD(month)
DATE_FIELD(day)
DATE_FIELD(day_of_year)
DATE_FIELD(day_of_week)
DATE_FIELD(weekday)
DATE_FIELD(last_day)
DATE_FIELD(week_of_year)
DATE_FIELD(year_of_week)

SNE_INLINE sne_row_outcome clock_field(sne_call *call, uint32_t row, uint32_t unit,
                                       uint32_t limit) {
  SNE_RESULT(uint32_t, call, row) = sne_call_local_time(call, 0, row).second / unit % limit;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome hour_row(sne_call *call, uint32_t row) {
  return clock_field(call, row, 3600, 24);
}
SNE_ROW_KERNEL(hour)

SNE_INLINE sne_row_outcome minute_row(sne_call *call, uint32_t row) {
  return clock_field(call, row, 60, 60);
}
SNE_ROW_KERNEL(minute)

SNE_INLINE sne_row_outcome second_row(sne_call *call, uint32_t row) {
  return clock_field(call, row, 1, 60);
}
SNE_ROW_KERNEL(second)

// A decimal with six places.
SNE_INLINE sne_row_outcome second_with_fraction_row(sne_call *call, uint32_t row) {
  const sne_local_time time = sne_call_local_time(call, 0, row);
  SNE_RESULT(int64_t, call, row) = time.second % 60 * SNE_MICROS_PER_SECOND + time.micros;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(second_with_fraction)

const sne_function sne_time_field_functions[] = {
    {"year", year},
    {"quarter", quarter},
    {"month", month},
    {"day", day},
    {"day_of_year", day_of_year},
    {"day_of_week", day_of_week},
    {"weekday", weekday},
    {"last_day", last_day},
    {"week_of_year", week_of_year},
    {"year_of_week", year_of_week},
    {"hour", hour},
    {"minute", minute},
    {"second", second},
    {"second_with_fraction", second_with_fraction},
    {NULL},
};

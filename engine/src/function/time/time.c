// The fields of dates and timestamps, and arithmetic on them.
#include "function/time/time_zone.h"

SNE_INLINE int32_t year_of(int32_t days) { return sne_date_of(days).year; }
SNE_INLINE uint32_t quarter_of(int32_t days) { return (sne_date_of(days).month + 2) / 3; }
SNE_INLINE uint32_t month_of(int32_t days) { return sne_date_of(days).month; }
SNE_INLINE uint32_t day_of(int32_t days) { return sne_date_of(days).day; }
SNE_INLINE uint32_t day_of_year_of(int32_t days) { return sne_day_of_year(sne_date_of(days)); }
SNE_INLINE uint32_t day_of_week_of(int32_t days) { return (sne_weekday(days) + 1) % 7 + 1; }

// An ISO week belongs to the year of its Thursday. Moving an era towards 1970 avoids overflow.
SNE_INLINE uint32_t week_of_year_of(int32_t days) {
  days += days < 0 ? (int32_t)SNE_DAYS_PER_ERA : -(int32_t)SNE_DAYS_PER_ERA;
  return (day_of_year_of(days + 3 - (int32_t)sne_weekday(days)) + 6) / 7;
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
DATE_FIELD(week_of_year)

SNE_INLINE sne_row_outcome clock_field(sne_call *call, uint32_t row, uint32_t unit,
                                       uint32_t limit) {
  const sne_local_time time = sne_zone_local_time(call->plan, SNE_ARGUMENT(int64_t, call, 0, row));
  SNE_RESULT(uint32_t, call, row) = time.second / unit % limit;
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

SNE_INLINE void add_days(const int32_t *restrict days, const void *restrict amounts, int32_t sign,
                         uint32_t count, int32_t *restrict out, uint32_t width) {
  for (uint32_t i = 0; i < count; i++) {
    out[i] = days[i] + sign * (int32_t)sne_integer_at(amounts, i, width);
  }
}

// add_days(date, integer or date), which wraps in every mode. The option is 1, or -1 to subtract.
SNE_VECTORISED static sne_status date_add(sne_call *call) {
  const sne_vector *amounts = &call->arguments[1];
  SNE_WITH_WIDTH(amounts->type->width, add_days, call->arguments[0].values, amounts->values,
                 (int32_t)call->plan->options[0], call->count, call->values)
  return SNE_OK;
}

// add_months(date, months). The option is a number of days to add after that.
SNE_INLINE sne_row_outcome add_months_row(sne_call *call, uint32_t row) {
  const int64_t days =
      sne_add_months(SNE_ARGUMENT(int32_t, call, 0, row), SNE_ARGUMENT(int32_t, call, 1, row)) +
      call->plan->options[0];
  SNE_RESULT(int32_t, call, row) = (int32_t)days;
  return days == (int32_t)days ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}
SNE_ROW_KERNEL(add_months)

// Moves to the same time of another day. If that occurs twice, the offset is kept where it can be.
static int64_t instant_on_day(const sne_call *call, sne_local_time time, int64_t days) {
  const int64_t local = days * SNE_SECONDS_PER_DAY + time.second;
  const sne_zone_offsets offsets = sne_zone_offsets_for(call->plan, local);
  const bool keeps_offset = offsets.before > offsets.after && offsets.after == time.offset;
  return local - (keeps_offset ? offsets.after : offsets.before);
}

// add_interval(timestamp). The options are months and days, which move the local date in turn, and
// microseconds, which move the instant.
SNE_INLINE sne_row_outcome add_interval_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const int64_t steps[] = {options[0], options[1]};
  int64_t timestamp = SNE_ARGUMENT(int64_t, call, 0, row);
  for (size_t i = 0; i < SNE_LENGTH(steps); i++) {
    if (!steps[i]) continue;
    const sne_local_time time = sne_zone_local_time(call->plan, timestamp);
    const int64_t days =
        i == 0 ? sne_add_months(time.days, (int32_t)steps[i]) : time.days + steps[i];
    if (sne_call_put_timestamp(call, row, instant_on_day(call, time, days), time.micros)) {
      return SNE_ROW_DEFERRED;
    }
    timestamp = SNE_RESULT(int64_t, call, row);
  }
  const bool overflows =
      __builtin_add_overflow(timestamp, options[2], &SNE_RESULT(int64_t, call, row));
  return overflows ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(add_interval)

const sne_function sne_time_functions[] = {
    {"year", year},
    {"quarter", quarter},
    {"month", month},
    {"day", day},
    {"day_of_year", day_of_year},
    {"day_of_week", day_of_week},
    {"week_of_year", week_of_year},
    {"hour", hour},
    {"minute", minute},
    {"second", second},
    {"add_days", date_add},
    {"add_months", add_months},
    {"add_interval", add_interval},
    {NULL},
};

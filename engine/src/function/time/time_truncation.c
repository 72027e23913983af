// Moving dates and timestamps to the start of a period, or on to a day of the week.
#include "function/time/time_zone.h"

// The option of a truncation, numbered as Spark does.
typedef enum level {
  MILLISECOND = 1,
  SECOND,
  MINUTE,
  HOUR,
  DAY,
  WEEK,
  MONTH,
  QUARTER,
  YEAR,
} level;

// Weekdays count from Thursday here, as in Spark, whose arithmetic wraps at the ends of the range.
#define MONDAY 4

SNE_INLINE int32_t next_weekday(int32_t days, int32_t weekday) {
  return days + 1 + ((weekday - 1 - days) % 7 + 7) % 7;
}

// next_day(date). The option is the weekday.
SNE_VECTORISED static sne_status next_day(sne_call *call) {
  const int32_t *restrict days = call->arguments[0].values;
  int32_t *restrict out = call->values;
  const int32_t weekday = (int32_t)call->plan->options[0];
  const uint32_t count = call->count;
  for (uint32_t i = 0; i < count; i++) out[i] = next_weekday(days[i], weekday);
  return SNE_OK;
}

SNE_INLINE int32_t first_day(int32_t days, level period) {
  if (period == WEEK) return next_weekday(days - 7, MONDAY);
  const sne_date date = sne_date_of(days);
  if (period == MONTH) return days - (int32_t)date.day + 1;
  const sne_date first = {date.year, period == YEAR ? 1 : (date.month - 1) / 3 * 3 + 1, 1};
  return days - (int32_t)(sne_day_of_year(date) - sne_day_of_year(first));
}

SNE_INLINE void first_days(const int32_t *restrict days, uint32_t count, int32_t *restrict out,
                           level period) {
  for (uint32_t i = 0; i < count; i++) out[i] = first_day(days[i], period);
}

SNE_VECTORISED static sne_status truncate_date(sne_call *call) {
  const int32_t *days = call->arguments[0].values;
  int32_t *out = call->values;
  switch (call->plan->options[0]) {
    case WEEK: first_days(days, call->count, out, WEEK); return SNE_OK;
    case MONTH: first_days(days, call->count, out, MONTH); return SNE_OK;
    case YEAR: first_days(days, call->count, out, YEAR); return SNE_OK;
    default: first_days(days, call->count, out, QUARTER);
  }
  // Only for quarters does Spark check for a start before the first date.
  for (uint32_t row = 0; row < call->count; row++) {
    if (SNE_UNLIKELY(out[row] > days[row])) SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
  }
  return SNE_OK;
}

// Offsets are whole seconds, so the zone plays no part.
SNE_INLINE sne_row_outcome truncate_instant(sne_call *call, uint32_t row, int64_t unit) {
  SNE_RESULT(int64_t, call, row) =
      sne_floor_divide(SNE_ARGUMENT(int64_t, call, 0, row), unit) * unit;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome truncate_clock(sne_call *call, uint32_t row, uint32_t unit_seconds) {
  const sne_local_time time = sne_call_local_time(call, 0, row);
  const int64_t local =
      time.days * SNE_SECONDS_PER_DAY + (time.second - time.second % unit_seconds);
  return sne_call_put_timestamp(call, row, sne_zone_moved_instant(call->plan, local, time.offset),
                                0);
}

SNE_INLINE sne_row_outcome truncate_calendar(sne_call *call, uint32_t row, level period) {
  const int32_t days = first_day(sne_call_local_time(call, 0, row).days, period);
  return sne_call_put_timestamp(call, row, sne_zone_start_of_day(call->plan, days), 0);
}

// X(level, name, how it is truncated, to what)
#define LEVELS(X)                                            \
  X(MILLISECOND, millisecond, truncate_instant, 1000)        \
  X(SECOND, second, truncate_instant, SNE_MICROS_PER_SECOND) \
  X(MINUTE, minute, truncate_clock, 60)                      \
  X(HOUR, hour, truncate_clock, 3600)                        \
  X(DAY, day, truncate_clock, SNE_SECONDS_PER_DAY)           \
  X(WEEK, week, truncate_calendar, WEEK)                     \
  X(MONTH, month, truncate_calendar, MONTH)                  \
  X(QUARTER, quarter, truncate_calendar, QUARTER)            \
  X(YEAR, year, truncate_calendar, YEAR)

#define DEFINE_KERNEL(level, name, method, unit)                             \
  SNE_INLINE sne_row_outcome to_##name##_row(sne_call *call, uint32_t row) { \
    return method(call, row, unit);                                          \
  }                                                                          \
  SNE_ROW_KERNEL(to_##name)
LEVELS(DEFINE_KERNEL)

static sne_status bind_truncate_timestamp(sne_binding *binding) {
#define KERNEL_ROW(level, name, method, unit) [level] = to_##name,
  static const sne_kernel kernels[] = {LEVELS(KERNEL_ROW)};
  binding->kernel = kernels[binding->plan->options[0]];
  return SNE_OK;
}

const sne_function sne_time_truncation_functions[] = {
    {"next_day", next_day},
    {"truncate_date", truncate_date},
    {"truncate_timestamp", .bind = bind_truncate_timestamp},
    {NULL},
};

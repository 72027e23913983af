// Adding to dates and timestamps, and the differences between them.
#include <math.h>

#include "function/time/interval.h"
#include "function/time/time_zone.h"
#include "function/time/units.h"

// What an amount counts. The plugin passes these as options.
typedef enum measure {
  MONTHS,
  DAYS,
  MICROS,
  DAYS_AND_MICROS,  // microseconds, of which whole days are days of the calendar
} measure;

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

// add_months(date, months)
SNE_INLINE sne_row_outcome add_months_row(sne_call *call, uint32_t row) {
  return sne_call_put_date(
      call, row,
      sne_add_months(SNE_ARGUMENT(int32_t, call, 0, row), SNE_ARGUMENT(int32_t, call, 1, row)));
}
SNE_ROW_KERNEL(add_months)

// add_interval_to_date(date, calendar interval)
SNE_INLINE sne_row_outcome add_interval_to_date_row(sne_call *call, uint32_t row) {
  const sne_calendar_interval interval = sne_call_calendar_interval(call, 1, row);
  if (interval.micros) return SNE_ROW_DEFERRED;
  const int32_t days = SNE_ARGUMENT(int32_t, call, 0, row);
  const int64_t moved = interval.months ? sne_add_months(days, interval.months) : days;
  return sne_call_put_date(call, row, moved + interval.days);
}
SNE_ROW_KERNEL(add_interval_to_date)

// Stores the same time of another day.
SNE_INLINE sne_row_outcome put_on_day(sne_call *call, uint32_t row, sne_local_time time,
                                      int64_t days) {
  const int64_t local = days * SNE_SECONDS_PER_DAY + time.second;
  return sne_call_put_timestamp(call, row, sne_zone_moved_instant(call->plan, local, time.offset),
                                time.micros);
}

// Months and days move the local date in turn, and then microseconds move the instant.
SNE_INLINE sne_row_outcome put_sum(sne_call *call, uint32_t row, int64_t timestamp,
                                   sne_calendar_interval interval) {
  if (interval.months) {
    const sne_local_time time = sne_zone_local_time(call->plan, timestamp);
    if (put_on_day(call, row, time, sne_add_months(time.days, interval.months))) {
      return SNE_ROW_DEFERRED;
    }
    timestamp = SNE_RESULT(int64_t, call, row);
  }
  sne_int128 sum = (sne_int128)timestamp + interval.micros;
  if (call->plan->n_tables == 0) {
    sum += (sne_int128)interval.days * SNE_MICROS_PER_DAY;
  } else if (interval.days) {
    const sne_local_time time = sne_zone_local_time(call->plan, timestamp);
    if (put_on_day(call, row, time, (int64_t)time.days + interval.days)) return SNE_ROW_DEFERRED;
    sum = (sne_int128)SNE_RESULT(int64_t, call, row) + interval.micros;
  }
  SNE_RESULT(int64_t, call, row) = (int64_t)sum;
  return sum == (int64_t)sum ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

// add_interval(timestamp, calendar interval)
SNE_INLINE sne_row_outcome add_interval_row(sne_call *call, uint32_t row) {
  return put_sum(call, row, SNE_ARGUMENT(int64_t, call, 0, row),
                 sne_call_calendar_interval(call, 1, row));
}
SNE_ROW_KERNEL(add_interval)

// add_units(timestamp, amount). The options are the measure, how many of it make a unit, and 1 if
// the arguments are the other way round.
SNE_INLINE sne_row_outcome add_units_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const int64_t timestamp = SNE_ARGUMENT(int64_t, call, options[2], row);
  int64_t amount = (int64_t)sne_call_integer(call, !options[2], row);
  if (__builtin_mul_overflow(amount, options[1], &amount)) return SNE_ROW_DEFERRED;
  if (options[0] <= DAYS && amount != (int32_t)amount) return SNE_ROW_DEFERRED;
  sne_calendar_interval interval = {0};
  switch (options[0]) {
    case MONTHS: interval.months = (int32_t)amount; break;
    case DAYS: interval.days = (int32_t)amount; break;
    case MICROS: interval.micros = amount; break;
    default:
      interval.days = (int32_t)(amount / SNE_MICROS_PER_DAY);
      interval.micros = amount % SNE_MICROS_PER_DAY;
  }
  return put_sum(call, row, timestamp, interval);
}
SNE_ROW_KERNEL(add_units)

// subtract_dates(end, start), as a day-time interval.
SNE_INLINE sne_row_outcome subtract_dates_row(sne_call *call, uint32_t row) {
  const int64_t days =
      (int64_t)SNE_ARGUMENT(int32_t, call, 0, row) - SNE_ARGUMENT(int32_t, call, 1, row);
  return sne_call_put_timestamp(call, row, days * SNE_SECONDS_PER_DAY, 0);
}
SNE_ROW_KERNEL(subtract_dates)

SNE_INLINE int64_t months_since_year_0(sne_date date) {
  return (int64_t)date.year * 12 + date.month;
}

// A last day counts only once its clock has reached the first day's.
static int64_t whole_months(sne_local_time start, sne_local_time end) {
  const int64_t clock_lead = ((int64_t)end.second - start.second) * SNE_MICROS_PER_SECOND +
                             ((int64_t)end.micros - start.micros);
  const sne_date from = sne_date_of(start.days);
  const sne_date to = sne_date_of(end.days - (end.days > start.days && clock_lead < 0) +
                                  (end.days < start.days && clock_lead > 0));
  return ((months_since_year_0(to) - months_since_year_0(from)) * 32 + to.day - from.day) / 32;
}

SNE_INLINE int64_t offset_micros(const sne_call *call, int64_t timestamp) {
  const int64_t instant = sne_floor_divide(timestamp, SNE_MICROS_PER_SECOND);
  return sne_zone_offset_at(call->plan, instant) * SNE_MICROS_PER_SECOND;
}

// units_between(start, end) on the wall clock, rounded towards 0. The options are as add_units's,
// and the measure is MONTHS or MICROS.
SNE_INLINE sne_row_outcome units_between_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const int64_t start = SNE_ARGUMENT(int64_t, call, options[2], row);
  const int64_t end = SNE_ARGUMENT(int64_t, call, !options[2], row);
  sne_int128 amount;
  if (options[0] == MONTHS) {
    amount =
        whole_months(sne_zone_local_time(call->plan, start), sne_zone_local_time(call->plan, end));
  } else {
    amount = (sne_int128)end - start + (offset_micros(call, end) - offset_micros(call, start));
  }
  SNE_RESULT(int64_t, call, row) = sne_units_in((int64_t)amount, *(const sne_unit *)call->state);
  return amount == (int64_t)amount ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}
SNE_ROW_KERNEL(units_between)

static sne_status bind_units_between(sne_binding *binding) {
  sne_unit *unit;
  SNE_NEW(unit, binding->memory, 1);
  *unit = sne_unit_of(binding->plan->options[1]);
  binding->state = unit;
  return SNE_OK;
}

SNE_INLINE bool is_last_day(sne_date date) {
  return date.day == sne_days_in_month(date.year, date.month);
}

// The seconds that have passed since the day started, which its clock need not show. False if
// that start is before every timestamp.
SNE_INLINE bool seconds_into_day(const sne_call *call, sne_local_time time, int64_t *seconds) {
  const int64_t start = sne_zone_start_of_day(call->plan, time.days);
  *seconds = time.days * SNE_SECONDS_PER_DAY + time.second - time.offset - start;
  return *seconds >= 0 && start >= INT64_MIN / SNE_MICROS_PER_SECOND;
}

// months_between(end, start, whether to round to eight places), with 31 days to a month.
SNE_INLINE sne_row_outcome months_between_row(sne_call *call, uint32_t row) {
  const sne_local_time end = sne_call_local_time(call, 0, row);
  const sne_local_time start = sne_call_local_time(call, 1, row);
  const sne_date to = sne_date_of(end.days);
  const sne_date from = sne_date_of(start.days);
  double months = (double)(months_since_year_0(to) - months_since_year_0(from));
  if (to.day != from.day && !(is_last_day(to) && is_last_day(from))) {
    int64_t end_seconds;
    int64_t start_seconds;
    if (!seconds_into_day(call, end, &end_seconds) ||
        !seconds_into_day(call, start, &start_seconds)) {
      return SNE_ROW_DEFERRED;
    }
    const int64_t seconds =
        ((int64_t)to.day - from.day) * SNE_SECONDS_PER_DAY + end_seconds - start_seconds;
    months += (double)seconds / (31 * SNE_SECONDS_PER_DAY);
    if (SNE_ARGUMENT(uint8_t, call, 2, row)) months = floor(months * 1e8 + 0.5) / 1e8;
  }
  SNE_RESULT(double, call, row) = months;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(months_between)

const sne_function sne_time_arithmetic_functions[] = {
    {"add_days", date_add},
    {"add_months", add_months},
    {"add_interval_to_date", add_interval_to_date},
    {"add_interval", add_interval},
    {"add_units", add_units},
    {"subtract_dates", subtract_dates},
    {"units_between", units_between, bind_units_between},
    {"months_between", months_between},
    {NULL},
};

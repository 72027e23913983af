// Making, scaling and printing intervals. Their sums are the number family's, and their fields and
// most casts are changes of unit.
#include "function/time/interval.h"

#include <math.h>

#include "function/exact.h"
#include "function/text/text.h"
#include "function/text/write.h"
#include "function/time/calendar.h"

// The most bytes that an interval prints before the names of its fields.
#define MAX_PRINTED_SIZE 48

// Adds that many units to a count, and tells whether every step fitted.
SNE_INLINE bool add_small(int32_t *total, int32_t amount, int32_t unit) {
  int32_t product;
  return !__builtin_mul_overflow(amount, unit, &product) &&
         !__builtin_add_overflow(*total, product, total);
}

SNE_INLINE bool add_large(int64_t *total, int32_t amount, int64_t unit) {
  int64_t product;
  return !__builtin_mul_overflow((int64_t)amount, unit, &product) &&
         !__builtin_add_overflow(*total, product, total);
}

// Adds the last three arguments: hours, minutes, and the seconds that `micros` started as.
SNE_INLINE bool add_clock(int64_t *micros, const sne_call *call, uint32_t row) {
  const uint32_t first = call->argument_count - 3;
  return add_large(micros, SNE_ARGUMENT(int32_t, call, first, row), SNE_MICROS_PER_HOUR) &&
         add_large(micros, SNE_ARGUMENT(int32_t, call, first + 1, row), SNE_MICROS_PER_MINUTE);
}

// make_year_month(years, months)
SNE_INLINE sne_row_outcome make_year_month_row(sne_call *call, uint32_t row) {
  int32_t months = SNE_ARGUMENT(int32_t, call, 1, row);
  const bool fits = add_small(&months, SNE_ARGUMENT(int32_t, call, 0, row), 12);
  SNE_RESULT(int32_t, call, row) = months;
  return fits ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}
SNE_ROW_KERNEL(make_year_month)

// make_day_time(days, hours, minutes, seconds with six places)
SNE_INLINE sne_row_outcome make_day_time_row(sne_call *call, uint32_t row) {
  int64_t micros = SNE_ARGUMENT(int64_t, call, 3, row);
  const bool fits = add_large(&micros, SNE_ARGUMENT(int32_t, call, 0, row), SNE_MICROS_PER_DAY) &&
                    add_clock(&micros, call, row);
  SNE_RESULT(int64_t, call, row) = micros;
  return fits ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}
SNE_ROW_KERNEL(make_day_time)

SNE_INLINE sne_row_outcome put_calendar_interval(sne_call *call, uint32_t row,
                                                 sne_calendar_interval interval) {
  uint8_t *start = sne_text_reserve(call, sizeof interval);
  if (!start) return SNE_ROW_NO_MEMORY;
  memcpy(start, &interval, sizeof interval);
  return sne_text_put(call, row, start, start + sizeof interval);
}

// make_calendar_interval(years, months, weeks, days, hours, minutes, seconds with six places)
SNE_INLINE sne_row_outcome make_calendar_interval_row(sne_call *call, uint32_t row) {
  sne_calendar_interval interval = {SNE_ARGUMENT(int32_t, call, 1, row),
                                    SNE_ARGUMENT(int32_t, call, 3, row),
                                    SNE_ARGUMENT(int64_t, call, 6, row)};
  const bool fits = add_small(&interval.months, SNE_ARGUMENT(int32_t, call, 0, row), 12) &&
                    add_small(&interval.days, SNE_ARGUMENT(int32_t, call, 2, row), 7) &&
                    add_clock(&interval.micros, call, row);
  return fits ? put_calendar_interval(call, row, interval) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(make_calendar_interval)

SNE_INLINE sne_row_outcome negate_calendar_interval_row(sne_call *call, uint32_t row) {
  const sne_calendar_interval interval = sne_call_calendar_interval(call, 0, row);
  if (interval.months == INT32_MIN || interval.days == INT32_MIN || interval.micros == INT64_MIN) {
    return SNE_ROW_DEFERRED;
  }
  return put_calendar_interval(
      call, row, (sne_calendar_interval){-interval.months, -interval.days, -interval.micros});
}
SNE_ROW_KERNEL(negate_calendar_interval)

SNE_INLINE sne_row_outcome put_count(sne_call *call, uint32_t row, sne_int128 count) {
  return sne_call_put_integer(call, row, count) == SNE_ROW_DONE ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

// The product or quotient of an interval and any number, rounded half up.
SNE_INLINE sne_row_outcome scale(sne_call *call, uint32_t row, bool divides) {
  const int64_t count = (int64_t)sne_call_integer(call, 0, row);
  const sne_type *type = call->arguments[1].type;
  if (sne_type_is_floating(type)) {
    const double number = sne_call_floating(call, 1, row);
    const double result = round(divides ? (double)count / number : (double)count * number);
    return fabs(result) < 0x1p63 ? put_count(call, row, (int64_t)result) : SNE_ROW_DEFERRED;
  }
  const sne_int128 number = sne_call_integer(call, 1, row);
  if (!divides && type->kind != SNE_DECIMAL) {
    return put_count(call, row, (sne_int128)count * (int64_t)number);
  }
  if (divides && number == 0) return SNE_ROW_DEFERRED;
  const sne_uint128 one = (sne_uint128)sne_powers_of_ten[type->scale];
  const sne_uint128 magnitude =
      divides ? sne_multiply_divide(sne_magnitude(count), one, sne_magnitude(number))
              : sne_multiply_divide(sne_magnitude(count), sne_magnitude(number), one);
  if (magnitude >> 64) return SNE_ROW_DEFERRED;
  return put_count(call, row,
                   (count < 0) != (number < 0) ? -(sne_int128)magnitude : (sne_int128)magnitude);
}

SNE_INLINE sne_row_outcome multiply_interval_row(sne_call *call, uint32_t row) {
  return scale(call, row, false);
}
SNE_ROW_KERNEL(multiply_interval)

SNE_INLINE sne_row_outcome divide_interval_row(sne_call *call, uint32_t row) {
  return scale(call, row, true);
}
SNE_ROW_KERNEL(divide_interval)

// The options are a unit to count in, and the power of ten that one such unit stands for.
SNE_INLINE sne_row_outcome interval_to_decimal_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const int64_t units = (int64_t)sne_call_integer(call, 0, row) / options[0];
  return sne_call_put_decimal(call, row, units, (int32_t)options[1]);
}
SNE_ROW_KERNEL(interval_to_decimal)

// The fields from `first` to `last`, of year and month.
SNE_INLINE uint8_t *write_months(uint8_t *out, uint64_t months, int64_t first, int64_t last) {
  if (first == 1) return sne_text_write_number(out, months, 1);
  out = sne_text_write_number(out, months / 12, 1);
  return last == 0 ? out : sne_text_write_number(sne_text_write_word(out, "-"), months % 12, 1);
}

// The same, of day, hour, minute and second.
SNE_INLINE uint8_t *write_micros(uint8_t *out, uint64_t micros, int64_t first, int64_t last) {
  const uint64_t seconds = micros / SNE_MICROS_PER_SECOND;
  const uint64_t totals[] = {seconds / SNE_SECONDS_PER_DAY, seconds / 3600, seconds / 60, seconds};
  out = sne_text_write_number(out, totals[first], first == 0 ? 1 : 2);
  for (int64_t field = first + 1; field <= last; field++) {
    *out++ = field == 1 ? ' ' : ':';
    out = sne_text_write_digits(out, totals[field] - totals[field - 1] * (field == 1 ? 24 : 60), 2);
  }
  return last < 3 ? out : sne_text_write_micros(out, micros % SNE_MICROS_PER_SECOND);
}

// The options are the type's first and last fields, and the table is what follows the numbers.
SNE_INLINE sne_row_outcome print_interval_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const sne_bytes ending = {call->plan->tables[0].data, call->plan->tables[0].len};
  const int64_t count = (int64_t)sne_call_integer(call, 0, row);
  if (count == INT64_MIN) return SNE_ROW_DEFERRED;
  uint8_t *start = sne_text_reserve(call, MAX_PRINTED_SIZE + ending.size);
  if (!start) return SNE_ROW_NO_MEMORY;
  uint8_t *out = sne_text_write_word(start, "INTERVAL '-") - (count >= 0);
  const uint64_t magnitude = (uint64_t)sne_magnitude(count);
  out = call->arguments[0].type->kind == SNE_INT
            ? write_months(out, magnitude, options[0], options[1])
            : write_micros(out, magnitude, options[0], options[1]);
  return sne_text_put(call, row, start, sne_text_write(out, ending));
}
SNE_ROW_KERNEL(print_interval)

const sne_function sne_interval_functions[] = {
    {"make_year_month", make_year_month},
    {"make_day_time", make_day_time},
    {"make_calendar_interval", make_calendar_interval},
    {"negate_calendar_interval", negate_calendar_interval},
    {"multiply_interval", multiply_interval},
    {"divide_interval", divide_interval},
    {"interval_to_decimal", interval_to_decimal},
    {"print_interval", print_interval},
    {NULL},
};

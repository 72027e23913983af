// Dates and timestamps from their fields: year, month and day, then hour, minute, and seconds with
// six places.
#include "function/time/zone_names.h"

// As far as java.time goes.
#define MAX_YEAR 999999999

#define ZONE_ARGUMENT 6

SNE_INLINE bool read_days(const sne_call *call, uint32_t row, int64_t *days) {
  const sne_date date = {SNE_ARGUMENT(int32_t, call, 0, row), SNE_ARGUMENT(uint32_t, call, 1, row),
                         SNE_ARGUMENT(uint32_t, call, 2, row)};
  if (date.year < -MAX_YEAR || date.year > MAX_YEAR || !sne_date_is_valid(date)) return false;
  *days = sne_days_of(date);
  return true;
}

SNE_INLINE sne_row_outcome make_date_row(sne_call *call, uint32_t row) {
  int64_t days;
  return read_days(call, row, &days) ? sne_call_put_date(call, row, days) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(make_date)

SNE_INLINE sne_row_outcome put_timestamp(sne_call *call, uint32_t row, bool names_zone) {
  const uint32_t hour = SNE_ARGUMENT(uint32_t, call, 3, row);
  const uint32_t minute = SNE_ARGUMENT(uint32_t, call, 4, row);
  const int64_t micros = SNE_ARGUMENT(int64_t, call, 5, row);
  const int64_t second = sne_floor_divide(micros, SNE_MICROS_PER_SECOND);
  // Spark keeps the low bits: of the seconds in generated code, and of the micros if interpreted.
  if (micros != (int32_t)micros) return SNE_ROW_DEFERRED;
  int64_t days;
  // Exactly 60 seconds are the start of the next minute.
  if (!read_days(call, row, &days) || hour > 23 || minute > 59 || micros < 0 ||
      micros > SNE_MICROS_PER_MINUTE) {
    return SNE_ROW_INVALID;
  }
  int64_t seconds = days * SNE_SECONDS_PER_DAY + hour * 3600 + minute * 60 + second;
  if (names_zone) {
    sne_zone_rules rules;
    if (!sne_call_zone_rules(call, ZONE_ARGUMENT, row, seconds, &rules)) return SNE_ROW_DEFERRED;
    seconds -= sne_zone_rules_offsets_for(rules, seconds).before;
  } else {
    seconds = sne_zone_instant(call->plan, seconds);
  }
  return sne_call_put_timestamp(call, row, seconds, micros % SNE_MICROS_PER_SECOND);
}

SNE_INLINE sne_row_outcome make_timestamp_row(sne_call *call, uint32_t row) {
  return put_timestamp(call, row, false);
}
SNE_ROW_KERNEL(make_timestamp)

SNE_INLINE sne_row_outcome make_timestamp_in_zone_row(sne_call *call, uint32_t row) {
  return put_timestamp(call, row, true);
}
SNE_ROW_KERNEL(make_timestamp_in_zone)

const sne_function sne_make_time_functions[] = {
    {"make_date", make_date},
    {"make_timestamp", make_timestamp},
    {"make_timestamp_in_zone", make_timestamp_in_zone, sne_zone_names_bind},
    {NULL},
};

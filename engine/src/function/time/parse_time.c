// Casts from strings to dates and timestamps:
//   [+-]yyyy[-m[-d[( |T)h[:m[:s[.fraction][zone]]]]]]
#include "function/cast/text_cast.h"
#include "function/text/cursor.h"
#include "function/time/time_zone.h"

// Reads one or two digits that make at most `most`.
SNE_INLINE bool read_field(sne_cursor *in, uint32_t most, uint32_t *field) {
  uint64_t value;
  const size_t digits = sne_cursor_take_digits(in, &value);
  *field = (uint32_t)value;
  return (digits == 1 || digits == 2) && value <= most;
}

// Succeeds at the end of the text, or just past the separator that follows a whole date.
SNE_INLINE bool read_date(sne_cursor *in, size_t most_year_digits, int64_t *days, bool *has_more) {
  const bool is_negative = sne_cursor_take_minus(in);
  uint64_t year;
  const size_t digits = sne_cursor_take_digits(in, &year);
  if (digits < 4 || digits > most_year_digits) return false;
  sne_date date = {is_negative ? -(int32_t)year : (int32_t)year, 1, 1};
  *has_more = false;
  if (sne_cursor_take(in, '-')) {
    if (!read_field(in, 12, &date.month) || date.month == 0) return false;
    if (sne_cursor_take(in, '-')) {
      const uint32_t last = sne_days_in_month(date.year, date.month);
      if (!read_field(in, last, &date.day) || date.day == 0) return false;
      *has_more = sne_cursor_take(in, ' ') || sne_cursor_take(in, 'T');
    }
  }
  *days = sne_days_of(date);
  return *has_more || sne_cursor_is_done(in);
}

SNE_INLINE sne_row_outcome date_row(sne_call *call, uint32_t row) {
  sne_cursor in = sne_trimmed_argument(call, row, true);
  int64_t days;
  bool has_more;
  if (!read_date(&in, 7, &days, &has_more)) return SNE_ROW_INVALID;
  SNE_RESULT(int32_t, call, row) = (int32_t)days;
  return days == (int32_t)days ? SNE_ROW_DONE : SNE_ROW_INVALID;
}

sne_status sne_parse_dates(sne_call *call) { return sne_call_each_row(call, date_row); }

// Succeeds at the end of the text, or at a zone.
SNE_INLINE bool read_clock(sne_cursor *in, uint32_t *seconds, uint32_t *micros) {
  uint32_t field;
  if (!read_field(in, 23, &field)) return false;
  *seconds = field * 3600;
  if (!sne_cursor_take(in, ':')) return sne_cursor_is_done(in);
  if (!read_field(in, 59, &field)) return false;
  *seconds += field * 60;
  if (!sne_cursor_take(in, ':')) return sne_cursor_is_done(in);
  if (!read_field(in, 59, &field)) return false;
  *seconds += field;
  if (!sne_cursor_take(in, '.')) return true;
  for (uint32_t unit = SNE_MICROS_PER_SECOND / 10; sne_is_digit(sne_cursor_peek(in)); unit /= 10) {
    *micros += (uint32_t)(*in->at++ - '0') * unit;
  }
  return true;
}

// Reads Z, UTC, +hh, +hhmm or +hh:mm. Other zones are Spark's to look up.
static bool read_offset(sne_cursor in, int64_t *offset) {
  while (sne_cursor_take(&in, ' ')) continue;
  *offset = 0;
  if (sne_text_is(sne_cursor_rest(in), "Z") || sne_text_is(sne_cursor_rest(in), "UTC")) return true;
  const bool is_negative = sne_cursor_take(&in, '-');
  if (!is_negative && !sne_cursor_take(&in, '+')) return false;
  uint64_t hours;
  uint64_t minutes = 0;
  const size_t digits = sne_cursor_take_digits(&in, &hours);
  if (digits == 4) {
    minutes = hours % 100;
    hours /= 100;
  } else if (digits != 2 ||
             (sne_cursor_take(&in, ':') && sne_cursor_take_digits(&in, &minutes) != 2)) {
    return false;
  }
  *offset = (is_negative ? -60 : 60) * (int64_t)(hours * 60 + minutes);
  return sne_cursor_is_done(&in) && hours < 18 && minutes < 60;
}

// A time without a date is on the current day.
static bool may_be_time_alone(sne_cursor in) {
  uint64_t hour;
  if (sne_cursor_take(&in, 'T')) return true;
  return sne_cursor_take_digits(&in, &hour) && sne_cursor_take(&in, ':');
}

SNE_INLINE sne_row_outcome timestamp_row(sne_call *call, uint32_t row) {
  const sne_cursor text = sne_trimmed_argument(call, row, true);
  sne_cursor in = text;
  int64_t days;
  bool has_clock;
  if (!read_date(&in, 6, &days, &has_clock)) {
    return may_be_time_alone(text) ? SNE_ROW_DEFERRED : SNE_ROW_INVALID;
  }
  uint32_t seconds = 0;
  uint32_t micros = 0;
  if (has_clock && !read_clock(&in, &seconds, &micros)) return SNE_ROW_INVALID;
  const int64_t local = days * SNE_SECONDS_PER_DAY + seconds;
  if (sne_cursor_is_done(&in)) {
    return sne_call_put_timestamp(call, row, sne_zone_instant(call->plan, local), micros);
  }
  int64_t offset;
  if (!read_offset(in, &offset)) return SNE_ROW_DEFERRED;
  if (call->type->kind == SNE_TIMESTAMP_NTZ) offset = 0;
  return sne_call_put_timestamp(call, row, local - offset, micros);
}

sne_status sne_parse_timestamps(sne_call *call) { return sne_call_each_row(call, timestamp_row); }

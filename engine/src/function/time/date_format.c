// date_format(timestamp or seconds since 1970, pattern), and the names of months and weekdays.
// The zone's name is in date_format's option list, a character to an option.
#include <stdlib.h>

#include "function/text/write.h"
#include "function/time/pattern.h"
#include "function/time/time_zone.h"

// The most bytes that one letter of a pattern prints, other than the zone's name.
#define MAX_LETTER_SIZE 8

// Seconds are dropped. Returns NULL for a small offset that has them, whose sign Java may drop too.
static uint8_t *write_offset(uint8_t *out, sne_pattern_item item, int32_t offset) {
  if (offset % 60 && abs(offset) < 3600) return NULL;
  if (offset == 0 && item.letter == 'X') return sne_text_write_word(out, "Z");
  const uint32_t minutes = (uint32_t)abs(offset) / 60;
  const uint32_t form = item.letter == 'Z' ? 2 : item.count;
  *out++ = offset < 0 ? '-' : '+';
  out = sne_text_write_digits(out, minutes / 60, 2);
  if (form == 1 && minutes % 60 == 0) return out;
  if (form == 3) *out++ = ':';
  return sne_text_write_digits(out, minutes % 60, 2);
}

SNE_INLINE uint8_t *write_item(uint8_t *out, sne_pattern_item item, sne_date date,
                               sne_local_time time, const Sne__Plan__Call *plan) {
  const uint32_t hour = time.second / 3600;
  uint32_t number;
  switch (item.letter) {
    case '[':
    case ']': return out;
    case 'G': return sne_text_write_word(out, "AD");
    case 'y': number = (uint32_t)(item.count == 2 ? date.year % 100 : date.year); break;
    case 'Q':
    case 'q':
      number = (date.month + 2) / 3;
      if (item.count == 3) return sne_text_write_digits(sne_text_write_word(out, "Q"), number, 1);
      break;
    case 'M':
    case 'L':
      if (item.count >= 3)
        return sne_text_write(out, sne_pattern_name(sne_month_names[date.month - 1], item.count));
      number = date.month;
      break;
    case 'D': number = sne_day_of_year(date); break;
    case 'd': number = date.day; break;
    case 'E':
      return sne_text_write(
          out, sne_pattern_name(sne_weekday_names[sne_weekday(time.days)], item.count));
    case 'a': return sne_text_write_word(out, hour < 12 ? "AM" : "PM");
    case 'H': number = hour; break;
    case 'h': number = (hour + 11) % 12 + 1; break;
    case 'K': number = hour % 12; break;
    case 'k': number = hour ? hour : 24; break;
    case 'm': number = time.second / 60 % 60; break;
    case 's': number = time.second % 60; break;
    case 'S': number = time.micros * 1000 / (uint32_t)sne_powers_of_ten[9 - item.count]; break;
    case 'V':
      for (size_t i = 0; i < plan->n_options; i++) *out++ = (uint8_t)plan->options[i];
      return out;
    default: return write_offset(out, item, time.offset);
  }
  if (item.count == 2 && number < 100) return sne_text_write_digits(out, number, 2);
  return sne_text_write_number(out, number, item.count);
}

// The latest pattern of a batch.
typedef struct format_state {
  const sne_string *source;
  sne_pattern pattern;
  size_t most_bytes;
} format_state;

static SNE_STATUS change_pattern(const sne_call *call, const sne_string *source,
                                 format_state *state) {
  *state = (format_state){source, .most_bytes = (size_t)source->length * MAX_LETTER_SIZE};
  SNE_TRY(sne_pattern_compile(source, call->scratch, &state->pattern));
  for (size_t i = 0; i < state->pattern.count; i++) {
    if (state->pattern.items[i].letter == 'V') state->most_bytes += call->plan->n_options;
  }
  return SNE_OK;
}

SNE_INLINE sne_row_outcome date_format_row(sne_call *call, uint32_t row) {
  format_state *state = call->state;
  const sne_string *source = &SNE_ARGUMENT(sne_string, call, 1, row);
  if (!state->source || !sne_string_equal(state->source, source)) {
    if (change_pattern(call, source, state)) return SNE_ROW_NO_MEMORY;
  }
  const sne_pattern pattern = state->pattern;
  // The product wraps, as it does in Spark.
  const int64_t unit = call->arguments[0].type->kind == SNE_LONG ? SNE_MICROS_PER_SECOND : 1;
  const sne_local_time time =
      sne_zone_local_time(call->plan, SNE_ARGUMENT(int64_t, call, 0, row) * unit);
  const sne_date date = sne_date_of(time.days);
  if (!pattern.items || date.year < 1 || date.year > 9999) return SNE_ROW_DEFERRED;
  uint8_t *start = sne_text_reserve(call, state->most_bytes);
  if (!start) return SNE_ROW_NO_MEMORY;
  uint8_t *out = start;
  for (size_t i = 0; i < pattern.count; i++) {
    const sne_pattern_item item = pattern.items[i];
    if (item.count == 0) {
      *out++ = item.letter;
      continue;
    }
    out = write_item(out, item, date, time, call->plan);
    if (!out) return SNE_ROW_DEFERRED;
  }
  return sne_text_put(call, row, start, out);
}

static sne_status date_format(sne_call *call) {
  SNE_ASSIGN(call->state, sne_arena_allocate_zeroed(call->scratch, sizeof(format_state)));
  return sne_call_each_row(call, date_format_row);
}

SNE_INLINE sne_row_outcome put_short_name(sne_call *call, uint32_t row, const char *name) {
  SNE_RESULT(sne_string, call, row) = sne_string_view_unpadded(name, SNE_SHORT_NAME_SIZE);
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome month_name_row(sne_call *call, uint32_t row) {
  const sne_date date = sne_date_of(SNE_ARGUMENT(int32_t, call, 0, row));
  return put_short_name(call, row, sne_month_names[date.month - 1]);
}
SNE_ROW_KERNEL(month_name)

SNE_INLINE sne_row_outcome day_name_row(sne_call *call, uint32_t row) {
  const uint32_t weekday = sne_weekday(SNE_ARGUMENT(int32_t, call, 0, row));
  return put_short_name(call, row, sne_weekday_names[weekday]);
}
SNE_ROW_KERNEL(day_name)

const sne_function sne_date_format_functions[] = {
    {"date_format", date_format},
    {"month_name", month_name},
    {"day_name", day_name},
    {NULL},
};

// date_format(timestamp, pattern), for the common letters of java.time's patterns, in US English.
// The zone's name is in the option list, a character to an option.
#include <stdlib.h>

#include "function/text/text.h"
#include "function/time/time_zone.h"

// The most bytes that one letter of a pattern prints, other than the zone's name.
#define MAX_LETTER_SIZE 8

// A run of one letter or, if `count` is 0, a literal byte.
typedef struct format_item {
  uint8_t letter;
  uint8_t count;
} format_item;

typedef struct format {
  format_item *items;  // NULL if the pattern is left to Spark
  size_t count;
  size_t most_bytes;
} format;

static bool is_supported(uint8_t letter, size_t count) {
  static const uint8_t longest[128] = {
      ['G'] = 3, ['y'] = 6, ['Q'] = 3, ['q'] = 2, ['M'] = 4, ['L'] = 2, ['D'] = 3,
      ['d'] = 2, ['E'] = 4, ['a'] = 1, ['H'] = 2, ['h'] = 2, ['K'] = 2, ['k'] = 2,
      ['m'] = 2, ['s'] = 2, ['S'] = 9, ['X'] = 3, ['x'] = 3, ['Z'] = 3,
  };
  return letter == 'V' ? count == 2 : count <= longest[letter];
}

// Two quotes stand for one, within quotes or outside them.
static sne_status compile(const sne_string *source, size_t zone_size, sne_arena *arena,
                          format *compiled) {
  *compiled = (format){0};
  if (!sne_text_is_valid(source)) return SNE_OK;
  format_item *items;
  SNE_SCRATCH(items, arena, source->length);
  bool is_quoted = false;
  size_t count = 0;
  size_t most_bytes = (size_t)source->length * MAX_LETTER_SIZE;
  for (sne_cursor in = sne_cursor_over(sne_text_of(source)); !sne_cursor_is_done(&in);) {
    const uint8_t byte = *in.at++;
    size_t run = 0;
    if (byte == '\'') {
      const bool is_doubled = sne_cursor_take(&in, '\'');
      // Java takes a third quote as part of one literal that the first opened.
      if (is_doubled && !is_quoted && sne_cursor_peek(&in) == '\'') return SNE_OK;
      is_quoted ^= !is_doubled;
      if (!is_doubled) continue;
    } else if (!is_quoted && sne_is_letter(byte)) {
      for (run = 1; sne_cursor_take(&in, byte);) run++;
      if (!is_supported(byte, run)) return SNE_OK;
      if (byte == 'V') most_bytes += zone_size;
    } else if (!is_quoted && sne_is_one_of(byte, "[]{}#")) {
      return SNE_OK;
    }
    items[count++] = (format_item){byte, (uint8_t)run};
  }
  if (!is_quoted) *compiled = (format){items, count, most_bytes};
  return SNE_OK;
}

static uint8_t *write_name(uint8_t *out, const char *name, uint32_t count) {
  return sne_text_write(out, (sne_bytes){(const uint8_t *)name, count == 4 ? strlen(name) : 3});
}

// Seconds are dropped. Returns NULL for a small offset that has them, whose sign Java may drop too.
static uint8_t *write_offset(uint8_t *out, format_item item, int32_t offset) {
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

SNE_INLINE uint8_t *write_item(uint8_t *out, format_item item, sne_date date, sne_local_time time,
                               const Sne__Plan__Call *plan) {
  static const char *const months[] = {"January",   "February", "March",    "April",
                                       "May",       "June",     "July",     "August",
                                       "September", "October",  "November", "December"};
  static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                         "Friday", "Saturday", "Sunday"};
  const uint32_t hour = time.second / 3600;
  uint32_t number;
  switch (item.letter) {
    case 'G': return sne_text_write_word(out, "AD");
    case 'y': number = (uint32_t)(item.count == 2 ? date.year % 100 : date.year); break;
    case 'Q':
    case 'q':
      number = (date.month + 2) / 3;
      if (item.count == 3) return sne_text_write_digits(sne_text_write_word(out, "Q"), number, 1);
      break;
    case 'M':
    case 'L':
      if (item.count >= 3) return write_name(out, months[date.month - 1], item.count);
      number = date.month;
      break;
    case 'D': number = sne_day_of_year(date); break;
    case 'd': number = date.day; break;
    case 'E': return write_name(out, weekdays[sne_weekday(time.days)], item.count);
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

static sne_row_outcome put_formatted(sne_call *call, uint32_t row, const format *compiled) {
  const sne_local_time time = sne_zone_local_time(call->plan, SNE_ARGUMENT(int64_t, call, 0, row));
  const sne_date date = sne_date_of(time.days);
  if (!compiled->items || date.year < 1 || date.year > 9999) return SNE_ROW_DEFERRED;
  uint8_t *start = sne_text_reserve(call, compiled->most_bytes);
  if (!start) return SNE_ROW_NO_MEMORY;
  uint8_t *out = start;
  for (size_t i = 0; i < compiled->count; i++) {
    const format_item item = compiled->items[i];
    if (item.count == 0) {
      *out++ = item.letter;
      continue;
    }
    out = write_item(out, item, date, time, call->plan);
    if (!out) return SNE_ROW_DEFERRED;
  }
  return sne_text_put(call, row, start, out);
}

// The latest pattern of a batch.
typedef struct format_state {
  const sne_string *source;
  format compiled;
} format_state;

SNE_INLINE sne_row_outcome date_format_row(sne_call *call, uint32_t row) {
  format_state *state = call->state;
  const sne_string *source = &SNE_ARGUMENT(sne_string, call, 1, row);
  if (!state->source || !sne_string_equal(state->source, source)) {
    state->source = source;
    if (compile(source, call->plan->n_options, call->scratch, &state->compiled)) {
      return SNE_ROW_NO_MEMORY;
    }
  }
  return put_formatted(call, row, &state->compiled);
}

static sne_status date_format(sne_call *call) {
  SNE_ASSIGN(call->state, sne_arena_allocate_zeroed(call->scratch, sizeof(format_state)));
  return sne_call_each_row(call, date_format_row);
}

const sne_function sne_date_format_functions[] = {
    {"date_format", date_format},
    {NULL},
};

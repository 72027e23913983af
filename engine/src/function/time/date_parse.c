// date_parse(text, constant pattern): a timestamp or, if the result is a long, seconds since 1970.
// It reads as java.time does when strict and blind to case, and fills in absent fields as Spark
// does. The option is 1 if rejected text is an error whenever java.text would have taken it.
#include "function/text/cursor.h"
#include "function/time/pattern.h"
#include "function/time/time_zone.h"

// A longer number may not fit Java's long.
#define MAX_DIGITS 18
// More than any field may be, other than the nanoseconds.
#define MAX_FIELD 1000000000U

typedef enum field {
  YEAR,
  MONTH,
  DAY,
  DAY_OF_YEAR,
  HOUR,  // as the pattern's letter counts it
  IS_PM,
  MINUTE,
  SECOND,
  NANOS,
  OFFSET,
  FIELD_COUNT,
} field;

typedef enum action { LITERAL, PAIR, NUMBER, FRACTION, NAME, ZONE_OFFSET, OPEN, CLOSE } action;

typedef struct step {
  action action;
  field field;
  sne_pattern_item item;
  uint8_t least_digits;
  uint8_t most_digits;
  uint32_t reserved_digits;  // left for the numbers of fixed width that follow at once
} step;

typedef struct parser {
  step *steps;  // the last is a CLOSE
  uint8_t hour_letter;
  bool has_number;
} parser;

typedef struct reading {
  sne_cursor in;
  uint32_t present;  // a bit for each field
  int32_t fields[FIELD_COUNT];
} reading;

// Preparing a pattern.

static step number_step(sne_pattern_item item, field target) {
  if (item.count == 2 && target != DAY_OF_YEAR) return (step){PAIR, target, item, 2, 2};
  const bool is_bounded = target == DAY_OF_YEAR && item.count > 1;
  return (step){NUMBER, target, item, item.count, is_bounded ? 3 : MAX_DIGITS + 1};
}

// False for an item that is left to Spark.
static bool step_for(sne_pattern_item item, step *out) {
  switch (item.count ? item.letter : 0) {
    case 0:
      *out = (step){LITERAL, .item = item};
      // Spark has its own reading of doubled quotes in a pattern with a fraction.
      return item.letter != '\'';
    case '[': *out = (step){OPEN}; break;
    case ']': *out = (step){CLOSE}; break;
    case 'y': *out = number_step(item, YEAR); break;
    case 'M':
    case 'L': *out = item.count > 2 ? (step){NAME, MONTH, item} : number_step(item, MONTH); break;
    case 'd': *out = number_step(item, DAY); break;
    case 'D': *out = number_step(item, DAY_OF_YEAR); break;
    case 'H':
    case 'h':
    case 'K':
    case 'k': *out = number_step(item, HOUR); break;
    case 'a': *out = (step){NAME, IS_PM, item}; break;
    case 'm': *out = number_step(item, MINUTE); break;
    case 's': *out = number_step(item, SECOND); break;
    case 'S': *out = (step){FRACTION, NANOS, item, 1, item.count}; break;
    case 'X':
    case 'x':
    case 'Z': *out = (step){ZONE_OFFSET, OFFSET, item}; break;
    default: return false;
  }
  return true;
}

// In a run of numbers, the last of variable width leaves digits for those after it.
static void reserve_digits(step *steps, size_t count) {
  step *variable = NULL;
  for (step *at = steps; at < steps + count; at++) {
    if (at->least_digits && at->least_digits == at->most_digits) {
      if (variable) variable->reserved_digits += at->most_digits;
      continue;
    }
    if (variable && at->action == NUMBER) variable->reserved_digits = 0;
    variable = at->action == NUMBER ? at : NULL;
  }
}

// False for a pattern that is left to Spark, such as one that gives a field in two ways.
static bool prepare(sne_pattern pattern, parser *prepared) {
  uint32_t fields = 0;
  for (size_t i = 0; i < pattern.count; i++) {
    step *next = &prepared->steps[i];
    if (!step_for(pattern.items[i], next)) return false;
    if (next->item.count == 0) continue;
    fields |= 1U << next->field;
    prepared->has_number |= next->least_digits > 0;
    if (next->field != HOUR) continue;
    if (prepared->hour_letter && prepared->hour_letter != next->item.letter) return false;
    prepared->hour_letter = next->item.letter;
  }
  prepared->steps[pattern.count] = (step){CLOSE};
  reserve_digits(prepared->steps, pattern.count);
  return !(fields & 1U << DAY_OF_YEAR && fields & (1U << MONTH | 1U << DAY));
}

// Reading text. SNE_ROW_INVALID means that it does not match.

SNE_INLINE bool has(const reading *state, field which) { return state->present >> which & 1; }

SNE_INLINE sne_row_outcome set(reading *state, field which, int32_t value) {
  if (SNE_UNLIKELY(has(state, which)) && state->fields[which] != value) return SNE_ROW_INVALID;
  state->present |= 1U << which;
  state->fields[which] = value;
  return SNE_ROW_DONE;
}

// Java also matches letters outside ASCII with their other case, which can be an ASCII letter.
SNE_INLINE sne_row_outcome read_byte(sne_cursor *in, uint8_t wanted) {
  if (SNE_LIKELY(sne_cursor_take(in, wanted))) return SNE_ROW_DONE;
  if (sne_cursor_is_done(in)) return SNE_ROW_INVALID;
  if (!sne_is_letter(wanted)) return wanted < 0x80 ? SNE_ROW_INVALID : SNE_ROW_DEFERRED;
  if (sne_cursor_take(in, wanted ^ 0x20)) return SNE_ROW_DONE;
  return *in->at < 0x80 ? SNE_ROW_INVALID : SNE_ROW_DEFERRED;
}

SNE_INLINE bool take_pair(sne_cursor *in, int32_t *value) {
  if (in->end - in->at < 2 || !sne_is_digit(in->at[0]) || !sne_is_digit(in->at[1])) return false;
  *value = (in->at[0] - '0') * 10 + in->at[1] - '0';
  in->at += 2;
  return true;
}

SNE_INLINE size_t count_digits(sne_cursor in, size_t most) {
  most = SNE_MIN(most, (size_t)(in.end - in.at));
  size_t count = 0;
  while (count < most && sne_is_digit(in.at[count])) count++;
  return count;
}

SNE_INLINE int32_t take_number(sne_cursor *in, size_t digits) {
  uint64_t value = 0;
  for (size_t i = 0; i < digits; i++) value = value * 10 + (*in->at++ - '0');
  return (int32_t)SNE_MIN(value, MAX_FIELD);
}

SNE_INLINE sne_row_outcome read_pair(const step *number, reading *state) {
  int32_t value;
  if (!take_pair(&state->in, &value)) return SNE_ROW_INVALID;
  return set(state, number->field, number->field == YEAR ? 2000 + value : value);
}

SNE_INLINE sne_row_outcome read_number(const step *number, reading *state) {
  const size_t least = number->least_digits;
  size_t digits = count_digits(state->in, number->most_digits + number->reserved_digits);
  if (digits < least) {
    sne_cursor rest = state->in;
    const bool is_signed = sne_cursor_take(&rest, '-') || sne_cursor_take(&rest, '+');
    return is_signed && count_digits(rest, least) == least ? SNE_ROW_DEFERRED : SNE_ROW_INVALID;
  }
  digits -= SNE_MIN(digits - least, number->reserved_digits);
  // A year that outgrows four or more letters needs a sign.
  if (least >= 4 && digits > least) return SNE_ROW_INVALID;
  if (digits > MAX_DIGITS) return SNE_ROW_DEFERRED;
  return set(state, number->field, take_number(&state->in, digits));
}

SNE_INLINE sne_row_outcome read_fraction(const step *fraction, reading *state) {
  const size_t digits = count_digits(state->in, fraction->most_digits);
  if (digits == 0) return SNE_ROW_INVALID;
  return set(state, NANOS,
             take_number(&state->in, digits) * (int32_t)sne_powers_of_ten[9 - digits]);
}

static sne_row_outcome read_word(sne_cursor *in, sne_bytes word) {
  sne_cursor rest = *in;
  for (size_t i = 0; i < word.size; i++) {
    const sne_row_outcome outcome = read_byte(&rest, word.data[i]);
    if (outcome != SNE_ROW_DONE) return outcome;
  }
  *in = rest;
  return SNE_ROW_DONE;
}

static sne_row_outcome read_name(const step *name, reading *state) {
  static const sne_bytes halves[] = {{(const uint8_t *)"AM", 2}, {(const uint8_t *)"PM", 2}};
  const bool is_month = name->field == MONTH;
  for (int32_t i = 0; i < (is_month ? 12 : 2); i++) {
    const sne_row_outcome outcome = read_word(
        &state->in, is_month ? sne_pattern_name(sne_month_names[i], name->item.count) : halves[i]);
    if (outcome == SNE_ROW_DONE) return set(state, name->field, i + is_month);
    if (outcome == SNE_ROW_DEFERRED) return outcome;
  }
  return SNE_ROW_INVALID;
}

static sne_row_outcome read_offset(sne_pattern_item item, reading *state) {
  sne_cursor *in = &state->in;
  if (item.letter == 'X' && (sne_cursor_take(in, 'Z') || sne_cursor_take(in, 'z'))) {
    return set(state, OFFSET, 0);
  }
  const uint32_t form = item.letter == 'Z' ? 2 : item.count;
  const bool is_negative = sne_cursor_take(in, '-');
  int32_t hours;
  if ((!is_negative && !sne_cursor_take(in, '+')) || !take_pair(in, &hours)) return SNE_ROW_INVALID;
  if (hours >= 18) return SNE_ROW_DEFERRED;
  // To one x, +00 is a word for UTC, after which it looks no further.
  if (item.letter == 'x' && form == 1 && hours == 0 && !is_negative) return set(state, OFFSET, 0);
  sne_cursor rest = *in;
  int32_t minutes;
  if ((form != 3 || sne_cursor_take(&rest, ':')) && take_pair(&rest, &minutes) && minutes < 60) {
    *in = rest;
  } else if (form == 1) {
    minutes = 0;
  } else {
    return SNE_ROW_INVALID;
  }
  return set(state, OFFSET, (is_negative ? -60 : 60) * (hours * 60 + minutes));
}

static const step *end_of_section(const step *open) {
  for (int32_t depth = 1; depth > 0;) {
    open++;
    depth += (open->action == OPEN) - (open->action == CLOSE);
  }
  return open;
}

static sne_row_outcome read_optional(const step *first, reading *state);

// Reads the steps up to the end of their section.
SNE_INLINE sne_row_outcome read_section(const step *at, reading *state) {
  for (;; at++) {
    sne_row_outcome outcome;
    switch (at->action) {
      case LITERAL: outcome = read_byte(&state->in, at->item.letter); break;
      case PAIR: outcome = read_pair(at, state); break;
      case NUMBER: outcome = read_number(at, state); break;
      case FRACTION: outcome = read_fraction(at, state); break;
      case NAME: outcome = read_name(at, state); break;
      case ZONE_OFFSET: outcome = read_offset(at->item, state); break;
      case OPEN:
        outcome = read_optional(at + 1, state);
        at = end_of_section(at);
        break;
      default: return SNE_ROW_DONE;
    }
    if (outcome != SNE_ROW_DONE) return outcome;
  }
}

// A section that does not match leaves no trace.
static sne_row_outcome read_optional(const step *first, reading *state) {
  reading attempt = *state;
  const sne_row_outcome outcome = read_section(first, &attempt);
  if (outcome == SNE_ROW_DONE) *state = attempt;
  return outcome == SNE_ROW_INVALID ? SNE_ROW_DONE : outcome;
}

// Turning fields into a timestamp.

SNE_INLINE sne_row_outcome resolve_days(const reading *state, int64_t *days) {
  const int32_t *fields = state->fields;
  const sne_date date = {fields[YEAR], (uint32_t)fields[MONTH], (uint32_t)fields[DAY]};
  if (date.year > 9999) return SNE_ROW_DEFERRED;
  if (!sne_date_is_valid(date) || fields[DAY_OF_YEAR] < 1 ||
      fields[DAY_OF_YEAR] > 365 + sne_is_leap_year(date.year)) {
    return SNE_ROW_INVALID;
  }
  *days = sne_days_of(date) + fields[DAY_OF_YEAR] - 1;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome resolve_hour(const reading *state, uint8_t letter, int32_t *hour) {
  const bool is_half_day = !has(state, HOUR) || letter == 'h' || letter == 'K';
  const int32_t hours = is_half_day ? 12 : 24;
  const int32_t first = has(state, HOUR) && (letter == 'h' || letter == 'k');
  const int32_t value = state->fields[HOUR];
  if (value < first || value >= first + hours) return SNE_ROW_INVALID;
  *hour = value == hours ? 0 : value;
  if (is_half_day) {
    *hour += 12 * state->fields[IS_PM];
  } else if (has(state, IS_PM) && state->fields[IS_PM] != *hour / 12) {
    // Java notices the conflict only if the clock's fields have no hole.
    const bool is_whole = has(state, MINUTE) && (has(state, SECOND) || !has(state, NANOS));
    return is_whole ? SNE_ROW_INVALID : SNE_ROW_DEFERRED;
  }
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome put_parsed(sne_call *call, uint32_t row) {
  const parser *prepared = call->state;
  reading state = {sne_cursor_over(sne_text_argument(call, 0, row)),
                   .fields = {[YEAR] = 1970, [MONTH] = 1, [DAY] = 1, [DAY_OF_YEAR] = 1}};
  sne_row_outcome outcome = read_section(prepared->steps, &state);
  if (outcome != SNE_ROW_DONE) return outcome;
  const int32_t *fields = state.fields;
  if (!sne_cursor_is_done(&state.in) || fields[MINUTE] > 59 || fields[SECOND] > 59) {
    return SNE_ROW_INVALID;
  }
  int64_t days;
  outcome = resolve_days(&state, &days);
  if (outcome != SNE_ROW_DONE) return outcome;
  int32_t hour;
  outcome = resolve_hour(&state, prepared->hour_letter, &hour);
  if (outcome != SNE_ROW_DONE) return outcome;

  int64_t seconds = days * SNE_SECONDS_PER_DAY + hour * 3600 + fields[MINUTE] * 60 + fields[SECOND];
  if (call->type->kind != SNE_TIMESTAMP_NTZ) {
    seconds =
        has(&state, OFFSET) ? seconds - fields[OFFSET] : sne_zone_instant(call->plan, seconds);
  }
  const int64_t micros = seconds * SNE_MICROS_PER_SECOND + fields[NANOS] / 1000;
  SNE_RESULT(int64_t, call, row) =
      call->type->kind == SNE_LONG ? micros / SNE_MICROS_PER_SECOND : micros;
  return SNE_ROW_DONE;
}

// java.text takes much that java.time rejects, but it too needs a number where the pattern has one.
static bool old_parser_may_take(const parser *prepared, const sne_string *string) {
  if (!prepared->has_number || !sne_text_is_ascii(string)) return true;
  const sne_bytes text = sne_text_of(string);
  for (size_t i = 0; i < text.size; i++) {
    if (sne_is_digit(text.data[i])) return true;
  }
  return sne_text_find(text, 0, (sne_bytes){(const uint8_t *)"NaN", 3}) != SNE_NOT_FOUND;
}

SNE_INLINE sne_row_outcome date_parse_row(sne_call *call, uint32_t row) {
  const sne_row_outcome outcome = put_parsed(call, row);
  if (outcome == SNE_ROW_INVALID && call->plan->options[0] &&
      old_parser_may_take(call->state, &SNE_ARGUMENT(sne_string, call, 0, row))) {
    return SNE_ROW_DEFERRED;
  }
  return outcome;
}
SNE_ROW_KERNEL(date_parse)

static sne_status bind_date_parse(sne_binding *binding) {
  const sne_vector *source = &binding->arguments[1];
  if (!source->is_constant) return SNE_OK;
  sne_arena arena = {.memory = binding->memory};
  sne_pattern pattern;
  SNE_TRY(sne_pattern_compile(source->values, &arena, &pattern));
  parser *prepared;
  SNE_SCRATCH_ZEROED(prepared, &arena, 1);
  SNE_SCRATCH(prepared->steps, &arena, pattern.count + 1);
  binding->state = prepared;
  if (pattern.items && prepare(pattern, prepared)) binding->kernel = date_parse;
  return SNE_OK;
}

const sne_function sne_date_parse_functions[] = {
    {"date_parse", .bind = bind_date_parse},
    {NULL},
};

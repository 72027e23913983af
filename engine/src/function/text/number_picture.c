// to_char and to_number. The call's table is a picture that Spark has checked, a byte per element:
//
//   0 9  a digit, required or not    , .  themselves       $  itself
//   S    a plus or a minus           M    a minus, if any  < >  around a negative number
//
// The digits between two separators are all of one kind, and 9 after the point.
#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

SNE_INLINE sne_bytes picture_of(const sne_call *call) {
  return (sne_bytes){call->plan->tables[0].data, call->plan->tables[0].len};
}

// The options are the numbers of digits in the picture.
enum { DIGITS_BEFORE_POINT, DIGITS_AFTER_POINT };
#define MAX_PICTURE_DIGITS 100

// Gives each of the picture's digits a character: spaces before the number, or all `#` if it does
// not fit.
static void spread_digits(sne_uint128 magnitude, size_t scale, size_t before, size_t after,
                          uint8_t *spread) {
  uint8_t digits[SNE_MAX_PRECISION + 2];
  const uint8_t *point = sne_text_write_wide_number(digits, magnitude, (uint32_t)scale + 1) - scale;
  const size_t whole = digits[0] == '0' ? 0 : (size_t)(point - digits);
  while (scale && point[scale - 1] == '0') scale--;
  if (whole > before || scale > after) {
    memset(spread, '#', before + after);
    return;
  }
  memset(spread, ' ', before);
  memset(spread + before, '0', after);
  memcpy(spread + before - whole, point - whole, whole + scale);
}

// Writes a sign before any spaces that end the text so far.
static uint8_t *write_sign(const uint8_t *start, uint8_t *out, uint8_t sign) {
  uint8_t *place = out;
  while (place > start && place[-1] == ' ') place--;
  *out = ' ';
  *place = sign;
  return out + 1;
}

// Writes a space before any signs that end the text so far, which so stay beside the digits.
static uint8_t *write_space(const uint8_t *start, uint8_t *out) {
  uint8_t *place = out;
  for (; place > start && sne_is_one_of(place[-1], "+-<"); place--) *place = place[-1];
  *place = ' ';
  return out + 1;
}

static void blank_lone_point(uint8_t *start, const uint8_t *end) {
  uint8_t *point = memchr(start, '.', (size_t)(end - start));
  if (point && (point + 1 == end || point[1] == ' ')) *point = ' ';
}

static uint8_t *write_symbol(uint8_t *start, uint8_t *out, uint8_t element, bool is_negative) {
  const uint8_t last = out > start ? out[-1] : 0;
  switch (element) {
    case ',': return sne_is_digit(last) ? sne_text_write_word(out, ",") : write_space(start, out);
    case '.':
      return last == ' ' ? sne_text_write_word(out - 1, "0.") : sne_text_write_word(out, ".");
    case '$': return sne_text_write_word(out, "$");
    case '<': return is_negative ? sne_text_write_word(out, "<") : out;
    default: break;
  }
  if (element == 'M' && !is_negative) return sne_text_write_word(out, " ");
  blank_lone_point(start, out);
  if (element != '>') return write_sign(start, out, is_negative ? '-' : '+');
  return is_negative ? write_sign(start, out, '>') : sne_text_write_word(out, "  ");
}

// to_char(decimal)
static sne_row_outcome to_char_row(sne_call *call, uint32_t row) {
  const sne_bytes picture = picture_of(call);
  const size_t before = (size_t)call->plan->options[DIGITS_BEFORE_POINT];
  const size_t after = (size_t)call->plan->options[DIGITS_AFTER_POINT];
  if (before + after > MAX_PICTURE_DIGITS) return SNE_ROW_DEFERRED;
  const sne_int128 value = sne_call_integer(call, 0, row);
  uint8_t spread[MAX_PICTURE_DIGITS] = {0};
  spread_digits((sne_uint128)(value < 0 ? -value : value), (size_t)call->arguments[0].type->scale,
                before, after, spread);
  SNE_TEXT_RESERVE(start, call, picture.size + 1);
  uint8_t *out = start;
  const uint8_t *digit = spread;
  for (size_t i = 0; i < picture.size; i++) {
    const uint8_t element = picture.data[i];
    if (!sne_is_digit(element)) {
      out = write_symbol(start, out, element, value < 0);
    } else if (*digit++ != ' ') {
      *out++ = digit[-1];
    } else {
      out = element == '0' ? sne_text_write_word(out, "0") : write_space(start, out);
    }
  }
  blank_lone_point(start, out);
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(to_char)

SNE_INLINE bool is_in_run(uint8_t byte) { return sne_is_digit(byte) || byte == ','; }

// Steps back over one group of a run and any comma before it, and returns its number of digits.
SNE_INLINE size_t take_last_group(sne_cursor *run, bool *has_more) {
  size_t digits = 0;
  *has_more = false;
  while (!*has_more && !sne_cursor_is_done(run)) {
    *has_more = *--run->end == ',';
    digits += sne_is_digit(*run->end);
  }
  return digits;
}

// Whether a run of digits and commas fits that of the picture, group by group from the right.
static bool run_fits(sne_cursor run, sne_cursor pictured) {
  bool has_more = true;
  for (bool pictures_more = true; pictures_more;) {
    const bool is_exact = pictured.end[-1] == '0';
    const size_t allowed = take_last_group(&pictured, &pictures_more);
    const size_t present = take_last_group(&run, &has_more);
    if (is_exact ? present != allowed : present > allowed) return false;
  }
  return !has_more;
}

typedef struct parsed_number {
  sne_uint128 magnitude;
  uint32_t digits;
  uint32_t places;
  bool has_point;
  bool is_negative;
  bool is_in_brackets;
} parsed_number;

// Takes a run from the text, where it may hold white space too, and one from the picture.
static bool take_run(sne_cursor *in, sne_cursor *picture, parsed_number *number) {
  sne_cursor run = *in;
  sne_cursor pictured = *picture;
  while (is_in_run(sne_cursor_peek(picture))) picture->at++;
  for (uint8_t byte; is_in_run(byte = sne_cursor_peek(in)) || sne_text_is_whitespace(byte);
       in->at++) {
    if (!sne_is_digit(byte)) continue;
    number->magnitude = number->magnitude * 10 + (byte - '0');
    number->digits++;
    number->places += number->has_point;
  }
  run.end = in->at;
  pictured.end = picture->at;
  return run_fits(run, pictured);
}

static bool take_symbol(sne_cursor *in, uint8_t element, parsed_number *number) {
  switch (element) {
    case '.': number->has_point = sne_cursor_take(in, '.'); return true;
    case '$': return sne_cursor_take(in, '$') || sne_cursor_is_done(in);
    case 'S': number->is_negative ^= sne_cursor_take_minus(in); return true;
    case 'M': number->is_negative ^= sne_cursor_take(in, '-'); return true;
    case '<': number->is_in_brackets = sne_cursor_take(in, '<'); return true;
    default:
      number->is_negative ^= number->is_in_brackets;
      return sne_cursor_take(in, '>') == number->is_in_brackets;
  }
}

// to_number(text)
static sne_row_outcome to_number_row(sne_call *call, uint32_t row) {
  // Java takes the digits and spaces of every script.
  if (!sne_text_is_ascii(sne_string_argument(call, 0, row))) return SNE_ROW_DEFERRED;
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  parsed_number number = {0};
  for (sne_cursor picture = sne_cursor_over(picture_of(call)); !sne_cursor_is_done(&picture);) {
    const bool fits = sne_is_digit(*picture.at) ? take_run(&in, &picture, &number)
                                                : take_symbol(&in, *picture.at++, &number);
    if (!fits) return SNE_ROW_INVALID;
  }
  if (!sne_cursor_is_done(&in) || !number.digits) return SNE_ROW_INVALID;
  // With no point in the text, Spark takes the digits that it pictured after one as whole.
  if (number.digits - number.places > call->plan->options[DIGITS_BEFORE_POINT])
    return SNE_ROW_DEFERRED;
  const sne_int128 value = (sne_int128)number.magnitude;
  return sne_call_put_decimal(call, row, number.is_negative ? -value : value,
                              -(int32_t)number.places);
}
SNE_ROW_KERNEL(to_number)

const sne_function sne_number_picture_functions[] = {
    {"to_char", to_char},
    {"to_number", to_number},
    {NULL},
};

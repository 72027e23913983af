// Casts from strings to booleans and numbers.
#include <math.h>
#include <stdlib.h>

#include "function/cast/text_cast.h"
#include "function/text/cursor.h"
#include "function/text/write.h"

// Compares with a word in lower case.
static bool is_word(sne_cursor in, const char *word) {
  for (; *word; word++, in.at++) {
    const uint8_t byte = sne_cursor_peek(&in);
    if ((sne_is_letter(byte) ? byte | 0x20 : byte) != *word) return false;
  }
  return sne_cursor_is_done(&in);
}

SNE_INLINE sne_row_outcome boolean_row(sne_call *call, uint32_t row) {
  static const char *const false_then_true[] = {"false", "true", "0", "1",  "f",
                                                "t",     "n",    "y", "no", "yes"};
  const sne_cursor in = sne_trimmed_argument(call, row, true);
  for (size_t i = 0; i < SNE_LENGTH(false_then_true); i++) {
    if (is_word(in, false_then_true[i])) return sne_call_put_integer(call, row, i % 2);
  }
  return SNE_ROW_INVALID;
}

sne_status sne_parse_booleans(sne_call *call) { return sne_call_each_row(call, boolean_row); }

SNE_INLINE sne_row_outcome integer_row(sne_call *call, uint32_t row) {
  sne_cursor in = sne_trimmed_argument(call, row, true);
  const bool is_negative = sne_cursor_take_minus(&in);
  if (sne_cursor_is_done(&in)) return SNE_ROW_INVALID;
  while (sne_cursor_take(&in, '0')) continue;
  uint64_t magnitude;
  uint64_t fraction;
  const size_t digits = sne_cursor_take_digits(&in, &magnitude);
  if (call->plan->options[0] && sne_cursor_take(&in, '.')) sne_cursor_take_digits(&in, &fraction);
  if (digits > 19 || !sne_cursor_is_done(&in)) return SNE_ROW_INVALID;
  return sne_call_put_integer(call, row, is_negative ? -(sne_int128)magnitude : magnitude);
}

sne_status sne_parse_integers(sne_call *call) { return sne_call_each_row(call, integer_row); }

// digits * 10^exponent
typedef struct number {
  sne_int128 digits;
  int32_t exponent;
} number;

// Reads digits with an optional point and exponent, to the end. Defers one too long to hold.
SNE_INLINE sne_row_outcome read_number(sne_cursor in, number *read) {
  const uint8_t *start = in.at;
  uint64_t whole;
  uint64_t fraction = 0;
  const size_t whole_digits = sne_cursor_take_digits(&in, &whole);
  const size_t scale = sne_cursor_take(&in, '.') ? sne_cursor_take_digits(&in, &fraction) : 0;
  const uint8_t *digits_end = in.at;
  if (whole_digits + scale == 0) return SNE_ROW_INVALID;
  int32_t exponent = 0;
  if (sne_cursor_take(&in, 'e') || sne_cursor_take(&in, 'E')) {
    const bool is_negative = sne_cursor_take_minus(&in);
    uint64_t magnitude;
    const size_t count = sne_cursor_take_digits(&in, &magnitude);
    if (count == 0) return SNE_ROW_INVALID;
    if (count > 3) return SNE_ROW_DEFERRED;
    exponent = is_negative ? -(int32_t)magnitude : (int32_t)magnitude;
  }
  if (!sne_cursor_is_done(&in)) return SNE_ROW_INVALID;
  if (scale > 999) return SNE_ROW_DEFERRED;
  *read = (number){0, exponent - (int32_t)scale};
  if (whole_digits + scale <= 19) {
    read->digits = whole * (uint64_t)sne_powers_of_ten[scale] + fraction;
    return SNE_ROW_DONE;
  }
  for (const uint8_t *at = start; at < digits_end; at++) {
    if (*at == '.') continue;
    if (read->digits >= sne_powers_of_ten[SNE_MAX_PRECISION - 1]) return SNE_ROW_DEFERRED;
    read->digits = read->digits * 10 + (*at - '0');
  }
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome decimal_row(sne_call *call, uint32_t row) {
  sne_cursor in = sne_trimmed_argument(call, row, false);
  const bool is_negative = sne_cursor_take_minus(&in);
  number read;
  const sne_row_outcome outcome = read_number(in, &read);
  // Java also reads the digits of other scripts.
  if (outcome != SNE_ROW_DONE) {
    return sne_text_is_ascii(&SNE_ARGUMENT(sne_string, call, 0, row)) ? outcome : SNE_ROW_DEFERRED;
  }
  // Spark rejects even a zero whose exponent is too large.
  if (read.exponent >= SNE_MAX_PRECISION) return SNE_ROW_DEFERRED;
  return sne_call_put_decimal(call, row, is_negative ? -read.digits : read.digits, read.exponent);
}

sne_status sne_parse_decimals(sne_call *call) { return sne_call_each_row(call, decimal_row); }

// The C library reads a number without a point alike in every locale.
static double convert_slowly(number read, bool is_double) {
  const uint64_t split = (uint64_t)sne_powers_of_ten[19];
  uint8_t text[SNE_PRINTED_SIZE];
  uint8_t *out = sne_text_write_digits(text, (uint64_t)(read.digits / split), 19);
  out = sne_text_write_digits(out, (uint64_t)(read.digits % split), 19);
  out = sne_text_write_word(out, read.exponent < 0 ? "e-" : "e");
  *sne_text_write_digits(out, (uint64_t)abs(read.exponent), 4) = 0;
  return is_double ? strtod((const char *)text, NULL) : strtof((const char *)text, NULL);
}

// A quotient of at least 63 bits, the last of which shows any remainder, rounds correctly.
static double divide_exactly(uint64_t digits, uint64_t power, bool is_double) {
  const int shift = 127 - (int)sne_bit_width(digits | 1);
  const sne_uint128 dividend = (sne_uint128)digits << shift;
  const sne_uint128 quotient = dividend / power;
  const sne_uint128 marked = quotient | (quotient * power != dividend);
  return ldexp(is_double ? (double)marked : (float)marked, -shift);
}

// When the digits and the power of ten are both exact, one operation rounds correctly.
SNE_INLINE double convert(number read, bool is_double) {
  const int32_t places = abs(read.exponent);
  if (read.digits >> (is_double ? 53 : 24) || places > (is_double ? 18 : 10)) {
    if (read.digits >> 64 || read.exponent > 0 || places > 19)
      return convert_slowly(read, is_double);
    return divide_exactly((uint64_t)read.digits, (uint64_t)sne_powers_of_ten[places], is_double);
  }
  const double digits = (double)(int64_t)read.digits;
  const double power = (double)(int64_t)sne_powers_of_ten[places];
  // Rounding this again, to a float, gives what float arithmetic would.
  return read.exponent < 0 ? digits / power : digits * power;
}

// What Java and Spark accept besides plain numbers. `in` is past any sign.
static sne_row_outcome read_special(sne_cursor in, bool has_sign, double *value) {
  if (is_word(in, "inf") || is_word(in, "infinity")) {
    *value = INFINITY;
    return SNE_ROW_DONE;
  }
  if (is_word(in, "nan")) {
    *value = NAN;
    return has_sign ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
  }
  const uint8_t last = sne_cursor_is_done(&in) ? 0 : in.end[-1];
  const bool has_suffix = sne_is_one_of(last, "fFdD") && sne_cursor_peek(&in) <= '9';
  const bool is_hexadecimal = sne_cursor_take(&in, '0') && (sne_cursor_peek(&in) | 0x20) == 'x';
  return has_suffix || is_hexadecimal ? SNE_ROW_DEFERRED : SNE_ROW_INVALID;
}

SNE_INLINE sne_row_outcome float_row(sne_call *call, uint32_t row) {
  const bool is_double = call->type->kind == SNE_DOUBLE;
  sne_cursor in = sne_trimmed_argument(call, row, false);
  const uint8_t *start = in.at;
  const bool is_negative = sne_cursor_take_minus(&in);
  number read;
  double value = 0;
  sne_row_outcome outcome = read_number(in, &read);
  if (outcome == SNE_ROW_DONE) value = convert(read, is_double);
  if (outcome == SNE_ROW_INVALID) outcome = read_special(in, in.at != start, &value);
  if (is_negative) value = -value;
  if (is_double) {
    SNE_RESULT(double, call, row) = value;
  } else {
    SNE_RESULT(float, call, row) = (float)value;
  }
  return outcome;
}

sne_status sne_parse_floats(sne_call *call) { return sne_call_each_row(call, float_row); }

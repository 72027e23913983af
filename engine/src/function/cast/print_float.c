// Java's printing of floats and doubles. JDK 19 and later print the fewest digits that identify a
// value, and the nearest such. Earlier ones mostly do; this file declines the values for which they
// may not, so its output does not depend on the JDK.
#include <math.h>

#include "function/cast/text_cast.h"
#include "function/text/write.h"

// Ten times a fraction of this many bits fits in 128.
#define MAX_FRACTION_BITS 123

// Before JDK 19, digits come from 32-bit or 64-bit arithmetic where the operands just fit, and a
// sum in its last step can overflow. `scale_bits` is the size of those operands.
static bool may_overflow_old_jdk(int32_t scale_bits, sne_uint128 sum, sne_uint128 one) {
  const bool is_tight =
      (scale_bits >= 26 && scale_bits <= 28) || (scale_bits >= 58 && scale_bits <= 60);
  return is_tight && sum >= one + one / 2;
}

// Adds the digits of the fraction until the rest is within half a unit in the last binary place.
// No shorter decimal lies exactly on that bound, since it has more places than the value itself.
bool sne_float_digits(double magnitude, bool is_double, sne_digits *found) {
  const int32_t precision = is_double ? 53 : 24;
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  const uint64_t leading_one = UINT64_C(1) << 52;
  const uint64_t significand = ((bits & (leading_one - 1)) | leading_one) >> (53 - precision);
  // The value is twice the significand over 2^fraction_bits, which makes the bound 1.
  const int32_t fraction_bits = precision - ((int32_t)(bits >> 52) - 1023);
  if (fraction_bits < 1 || fraction_bits > MAX_FRACTION_BITS) return false;
  const sne_uint128 one = (sne_uint128)1 << fraction_bits;
  sne_uint128 rest = (sne_uint128)significand * 2;
  sne_uint128 bound = 1;
  uint64_t digits = (uint64_t)(rest >> fraction_bits);
  int32_t places = 0;
  for (rest &= one - 1; rest >= bound && rest + bound <= one; rest &= one - 1) {
    rest *= 10;
    bound *= 10;
    digits = digits * 10 + (uint64_t)(rest >> fraction_bits);
    places++;
  }
  // The gap below a power of two is half as wide.
  if (rest && (bits & (leading_one - 1)) == 0) return false;
  const int32_t first_place = places - (int32_t)sne_digit_count(digits) + 1;
  if (may_overflow_old_jdk(fraction_bits - first_place, rest + bound, one)) return false;
  digits += rest * 2 > one || (rest * 2 == one && digits % 2);
  for (; digits % 10 == 0; digits /= 10) places--;
  *found = (sne_digits){digits, places};
  return true;
}

// At least one digit follows the point.
static uint8_t *write_fixed(uint8_t *out, uint64_t digits, int32_t places) {
  if (places <= 0) {
    out = sne_text_write_number(out, digits * (uint64_t)sne_powers_of_ten[-places], 1);
    return sne_text_write_word(out, ".0");
  }
  out =
      sne_text_write_number(out, places < 19 ? digits / (uint64_t)sne_powers_of_ten[places] : 0, 1);
  *out++ = '.';
  return sne_text_write_digits(out, digits, (uint32_t)places);
}

uint8_t *sne_print_float(uint8_t *out, double value, bool is_double) {
  if (isnan(value)) return sne_text_write_word(out, "NaN");
  if (signbit(value)) *out++ = '-';
  if (isinf(value)) return sne_text_write_word(out, "Infinity");
  if (value == 0) return sne_text_write_word(out, "0.0");
  sne_digits found;
  if (!sne_float_digits(fabs(value), is_double, &found)) return NULL;
  const int32_t after_first = (int32_t)sne_digit_count(found.digits) - 1;
  const int32_t exponent = after_first - found.places;
  if (exponent >= -3 && exponent < 7) return write_fixed(out, found.digits, found.places);
  out = sne_text_write_word(write_fixed(out, found.digits, after_first), exponent < 0 ? "E-" : "E");
  return sne_text_write_number(out, (uint64_t)(exponent < 0 ? -exponent : exponent), 1);
}

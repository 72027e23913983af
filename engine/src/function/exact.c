#include "function/exact.h"

#define TOO_LARGE ((sne_uint128)1 << 127)

// One step of long division in base 2^64: divides `*rest` and then `digit` by a divisor that has
// its top bit set and is above `*rest`.
static uint64_t divide_step(sne_uint128 *rest, uint64_t digit, sne_uint128 divisor) {
  const uint64_t high = (uint64_t)(divisor >> 64);
  const uint64_t low = (uint64_t)divisor;
  // An estimate from the divisor's high word is at most 2 too large.
  uint64_t quotient = *rest >> 64 >= high ? UINT64_MAX : (uint64_t)(*rest / high);
  sne_uint128 spare = *rest - (sne_uint128)quotient * high;
  while (spare >> 64 == 0 && (sne_uint128)quotient * low > (spare << 64 | digit)) {
    quotient--;
    spare += high;
  }
  *rest = (*rest << 64 | digit) - quotient * divisor;
  return quotient;
}

sne_uint128 sne_multiply_divide_wide(sne_uint128 a, sne_uint128 b, sne_uint128 divisor) {
  const sne_uint128 lows = (sne_uint128)(uint64_t)a * (uint64_t)b;
  const sne_uint128 first_cross = (a >> 64) * (uint64_t)b + (lows >> 64);
  const sne_uint128 second_cross = (b >> 64) * (uint64_t)a + (uint64_t)first_cross;
  sne_uint128 high = (a >> 64) * (b >> 64) + (first_cross >> 64) + (second_cross >> 64);
  sne_uint128 low = second_cross << 64 | (uint64_t)lows;
  if (high >= divisor) return TOO_LARGE;

  const uint32_t shift = 128 - sne_wide_bit_width(divisor);
  if (shift) {
    divisor <<= shift;
    high = high << shift | low >> (128 - shift);
    low <<= shift;
  }
  sne_uint128 quotient = (sne_uint128)divide_step(&high, (uint64_t)(low >> 64), divisor) << 64;
  quotient |= divide_step(&high, (uint64_t)low, divisor);
  return quotient >= TOO_LARGE ? TOO_LARGE : quotient + (high >= divisor - high);
}

uint64_t sne_leading_quotient_bits(sne_uint128 dividend, sne_uint128 divisor, int *exponent) {
  // Neither is 0, so the added bit changes no width. It shows that the shifts are below 128.
  const int dividend_width = (int)sne_wide_bit_width(dividend | 1);
  const int divisor_width = (int)sne_wide_bit_width(divisor | 1);
  *exponent = dividend_width - divisor_width - 63;
  dividend <<= 128 - dividend_width;
  sne_uint128 rest = dividend >> 1;
  const uint64_t bits =
      divide_step(&rest, (uint64_t)dividend << 63, divisor << (128 - divisor_width));
  return bits | (rest != 0);
}

// Single exact numbers: rounding, range checks, and arithmetic that passes through 256 bits.
#ifndef SNE_FUNCTION_EXACT_H
#define SNE_FUNCTION_EXACT_H

#include "function/passes.h"
#include "function/row_kernel.h"

// The plugin passes these as options.
typedef enum sne_rounding {
  SNE_HALF_UP,
  SNE_HALF_EVEN,
  SNE_DOWN,
  SNE_FLOOR,
  SNE_CEILING,
  SNE_DOWN_AS_DOUBLE,  // down, from the nearest double
} sne_rounding;

// Whether a magnitude divided into `quotient` and `rest` rounds to the next one.
SNE_INLINE bool sne_rounds_away(sne_rounding rounding, sne_uint128 quotient, sne_uint128 rest,
                                sne_uint128 divisor, bool is_negative) {
  switch (rounding) {
    case SNE_HALF_UP: return rest >= divisor - rest;
    case SNE_HALF_EVEN: return rest + (quotient & 1) > divisor - rest;
    case SNE_FLOOR: return (rest != 0) & is_negative;
    case SNE_CEILING: return (rest != 0) & !is_negative;
    default: return false;
  }
}

SNE_INLINE sne_uint128 sne_magnitude(sne_int128 value) {
  return value < 0 ? -(sne_uint128)value : (sne_uint128)value;
}

// Takes the processor's own division where it can.
SNE_INLINE sne_uint128 sne_wide_divide(sne_uint128 dividend, sne_uint128 divisor) {
  if (SNE_LIKELY((dividend | divisor) >> 64 == 0)) return (uint64_t)dividend / (uint64_t)divisor;
  return dividend / divisor;
}

// a * b / divisor, rounded half up, or a value above every decimal if that needs over 127 bits.
sne_uint128 sne_multiply_divide_wide(sne_uint128 a, sne_uint128 b, sne_uint128 divisor);

SNE_INLINE sne_uint128 sne_multiply_divide(sne_uint128 a, sne_uint128 b, sne_uint128 divisor) {
  if (SNE_UNLIKELY((a | b) >> 64)) return sne_multiply_divide_wide(a, b, divisor);
  const sne_uint128 product = (sne_uint128)(uint64_t)a * (uint64_t)b;
  const sne_uint128 quotient = sne_wide_divide(product, divisor);
  const sne_uint128 rest = product - quotient * divisor;
  return quotient + (rest >= divisor - rest);
}

// The leading 63 or 64 bits of a quotient that is not 0. The last is set if any later one is, so
// they round to a float or a double as the whole would. It is about `bits * 2^exponent`.
uint64_t sne_leading_quotient_bits(sne_uint128 dividend, sne_uint128 divisor, int *exponent);

// Stores a row of a decimal result, or rejects the row if the value has too many digits.
SNE_INLINE SNE_STATUS sne_store_decimal(sne_call *call, uint32_t row, sne_uint128 magnitude,
                                        bool is_negative) {
  const bool fits = magnitude < (sne_uint128)sne_powers_of_ten[call->type->precision];
  const sne_int128 value = fits ? (sne_int128)magnitude : 0;
  const sne_int128 sign = -(sne_int128)is_negative;
  sne_exact_store(call->values, row, (value ^ sign) - sign, call->type->width);
  return SNE_LIKELY(fits) ? SNE_OK : sne_call_mark(call, row, SNE_ROW_INVALID);
}

#endif

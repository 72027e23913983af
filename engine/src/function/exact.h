// Helpers for exact numbers: integers, and decimals as their unscaled values.
#ifndef SNE_FUNCTION_EXACT_H
#define SNE_FUNCTION_EXACT_H

#include "function/row_kernel.h"

// In the order of the plugin's `Rounding`.
typedef enum sne_rounding {
  SNE_HALF_UP,
  SNE_HALF_EVEN,
  SNE_DOWN,
  SNE_FLOOR,
  SNE_CEILING,
  SNE_DOWN_AS_DOUBLE,  // of the nearest double
} sne_rounding;

SNE_INLINE sne_uint128 sne_magnitude(sne_int128 value) {
  return value < 0 ? -(sne_uint128)value : (sne_uint128)value;
}

// Division of 128 bits is a slow library call, and most values have 64.
SNE_INLINE sne_uint128 sne_divide(sne_uint128 dividend, sne_uint128 divisor) {
  return (dividend | divisor) >> 64 ? dividend / divisor : (uint64_t)dividend / (uint64_t)divisor;
}

// Multiplies by a power of ten. False if the result has more than 38 digits.
SNE_INLINE bool sne_append_zeros(sne_int128 *value, int64_t zeros) {
  if (!zeros || !*value) return true;
  if (zeros > SNE_MAX_PRECISION ||
      sne_magnitude(*value) >= (sne_uint128)sne_powers_of_ten[SNE_MAX_PRECISION - zeros]) {
    return false;
  }
  *value *= sne_powers_of_ten[zeros];
  return true;
}

// An argument's values as 64-bit integers, or NULL if one is too large.
SNE_STATUS sne_call_narrow(sne_call *call, uint32_t index, const int64_t **values);

#endif

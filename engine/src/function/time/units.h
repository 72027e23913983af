// Dividing by a unit of time that is known only when a call runs, at the cost of a multiplication.
#ifndef SNE_FUNCTION_TIME_UNITS_H
#define SNE_FUNCTION_TIME_UNITS_H

#include "base/platform.h"

typedef struct sne_unit {
  int64_t size;
  uint64_t reciprocal;  // times 2^shift, rounded up
  uint32_t shift;
} sne_unit;

// For a positive size.
SNE_INLINE sne_unit sne_unit_of(int64_t size) {
  const uint32_t shift = 63 + sne_bit_width((uint64_t)size - 1);
  return (sne_unit){size, (uint64_t)((((sne_uint128)1 << shift) - 1) / (uint64_t)size + 1), shift};
}

// The whole units in `value`, rounded towards 0.
SNE_INLINE int64_t sne_units_in(int64_t value, sne_unit unit) {
  const int64_t sign = value >> 63;
  const uint64_t magnitude = (uint64_t)((value ^ sign) - sign);
  return ((int64_t)((sne_uint128)magnitude * unit.reciprocal >> unit.shift) ^ sign) - sign;
}

#endif

// Sorting unsigned words, and numbers as such words.
#ifndef SNE_VECTOR_RADIX_SORT_H
#define SNE_VECTOR_RADIX_SORT_H

#include "base/platform.h"

#define SNE_SIGN_BIT ((uint64_t)1 << 63)

// `spare` has room for `count`. The sort is stable, so the low `row_bits`, which must already be in
// order, take no pass.
void sne_radix_sort(uint64_t *entries, uint64_t *spare, uint32_t count, uint32_t row_bits);

// In the order of Java's Double.compare: -0.0 is less than 0.0, and NaN is the greatest.
SNE_INLINE uint64_t sne_double_to_word(double value) {
  const uint64_t bits = __builtin_isnan(value) ? 0x7ff8000000000000 : sne_load64(&value);
  return bits & SNE_SIGN_BIT ? ~bits : bits | SNE_SIGN_BIT;
}

SNE_INLINE double sne_word_to_double(uint64_t word) {
  double value;
  sne_store64(&value, word & SNE_SIGN_BIT ? word ^ SNE_SIGN_BIT : ~word);
  return value;
}

#endif

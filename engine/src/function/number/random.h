// Spark's XORShiftRandom, and the state of the kernels that depend on a row's place.
#ifndef SNE_FUNCTION_NUMBER_RANDOM_H
#define SNE_FUNCTION_NUMBER_RANDOM_H

#include "base/platform.h"

// The state of every volatile kernel. Copying it back rewinds the kernel, to try rows again.
typedef struct sne_row_sequence {
  uint64_t state;
  double spare;  // the second of a pair of normal values
  bool has_spare;
} sne_row_sequence;

// The first state of a partition's generator.
uint64_t sne_xorshift_seed(int64_t seed, int32_t partition);

SNE_INLINE uint64_t sne_xorshift_next(uint64_t *state, int bit_count) {
  *state ^= *state << 21;
  *state ^= *state >> 35;
  *state ^= *state << 4;
  return *state & ((UINT64_C(1) << bit_count) - 1);
}

// The next uniform double, times 2^53.
SNE_INLINE uint64_t sne_xorshift_next53(uint64_t *state) {
  const uint64_t high = sne_xorshift_next(state, 26);
  return high << 27 | sne_xorshift_next(state, 27);
}

#endif

// A run-time filter on one integer column: a join's build keys, or a top-N's bound, handed down to
// the scan. It is only an optimisation: whoever made it still rejects what it lets through, so the
// holder may apply it to some rows, or stop when it rejects too little.
#ifndef SNE_EXPR_KEY_FILTER_H
#define SNE_EXPR_KEY_FILTER_H

#include "vector/vector.h"

typedef struct sne_key_filter {
  int64_t min;  // inclusive; above `max` if no value passes
  int64_t max;
  const uint32_t *bitmap;  // NULL, or a bit for each value from `min` to `max`
  const uint64_t *bloom;   // NULL, or a Bloom filter with blocks of one word
  uint32_t bloom_shift;
  bool keeps_nulls;
  bool is_narrowing;  // the range shrinks between batches, so it is worth keeping
  double density;     // the share of the values from `min` to `max` that pass
} sne_key_filter;

// Makes the filter that passes the non-null values of a flat vector of any length.
SNE_STATUS sne_key_filter_build(sne_key_filter *filter, const sne_vector *keys, uint32_t count,
                                sne_memory *memory);
// Flags each value that passes. For a dictionary's entries, or a batch's values.
void sne_key_filter_test(const sne_key_filter *filter, const void *values, uint32_t width,
                         uint32_t count, uint8_t *passes);
// Lists the rows of a batch's column that pass, ascending.
uint32_t sne_key_filter_select(const sne_key_filter *filter, const sne_vector *keys, uint32_t count,
                               uint32_t *rows);
// False only if no value from `min` to `max` passes.
bool sne_key_filter_overlaps(const sne_key_filter *filter, int64_t min, int64_t max);

#endif

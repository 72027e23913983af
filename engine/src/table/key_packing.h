// Packs integer fields into 64-bit words, each as its offset in a range that covers its values.
#ifndef SNE_TABLE_KEY_PACKING_H
#define SNE_TABLE_KEY_PACKING_H

#include "vector/vector.h"

typedef struct sne_field {
  // The range that the field's bits can hold: `min` and the `mask` values above it, wrapping.
  int64_t min;
  uint64_t mask;
  uint32_t word;
  uint32_t shift;
  // The range that it has to hold; `low` is above `high` before the first value.
  int64_t low;
  int64_t high;
  int64_t filler;  // stands in for nulls; never changes once there are values
  bool is_flag;    // holds only 0 and 1
} sne_field;

typedef struct sne_packing {
  sne_field *fields;
  uint32_t field_count;
  uint32_t word_count;  // at least 1
  uint32_t bits;        // in all fields
} sne_packing;

// One field's values in a batch. Without `values`, they are all 0.
typedef struct sne_field_values {
  const void *values;
  uint32_t width;
  const uint8_t *nulls;
} sne_field_values;

// Extends the range that a field has to hold.
void sne_field_include(sne_field *field, sne_field_values input, size_t count);

// Gives each field bits for its range, and, if `has_room`, for values somewhat beyond it.
void sne_packing_plan(sne_packing *packing, bool has_room);
// Shares out the bits that the words have to spare, to put off the next change of layout. A key
// of up to 32 bits stays within them.
void sne_packing_spread(sne_packing *packing);

// Packs a batch: word `w` of row `r` goes to `words[w * count + r]`. Returns whether all values
// were in range. If `misses` is given, rows that were not, or have a null, are flagged there.
bool sne_packing_pack(const sne_packing *packing, const sne_field_values *inputs, uint32_t count,
                      uint64_t *words, uint8_t *misses);
// Reads a field of `count` keys that lie one after another, each `word_count` words long.
void sne_field_unpack(const sne_field *field, const uint64_t *keys, uint32_t word_count,
                      uint32_t count, uint32_t width, void *values);

#endif

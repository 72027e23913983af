// A column chunk's dictionary: codes for its distinct values, which are equal if their bits are.
#ifndef SNE_FORMAT_PARQUET_WRITE_DICTIONARY_H
#define SNE_FORMAT_PARQUET_WRITE_DICTIONARY_H

#include "table/string_table.h"

// Start it as `{.entries.memory = memory}`.
typedef struct sne_parquet_dictionary {
  sne_buffer entries;  // as a vector holds them
  uint32_t count;

  // For numbers: a hash table of codes plus one, at most a quarter full.
  uint32_t *slots;
  uint32_t slot_bits;

  // For strings. The table always numbers the empty one, which here takes a code only if it occurs.
  sne_string_table strings;
  uint32_t empty_code;
} sne_parquet_dictionary;

// Takes any number of values without nulls: strings, or flat numbers of 4 or 8 bytes.
SNE_STATUS sne_parquet_dictionary_encode(sne_parquet_dictionary *dictionary,
                                         const sne_vector *values, size_t count, uint32_t *codes);
// Leaves it empty and usable.
void sne_parquet_dictionary_free(sne_parquet_dictionary *dictionary);

#endif

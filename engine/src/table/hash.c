#include "table/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t sne_hash_bytes(const void *data, size_t size) { return XXH3_64bits(data, size); }

static uint64_t word_of(const sne_vector *column, uint32_t row) {
  if (sne_vector_is_null(column, row)) return 0x5851F42D4C957F2DU;
  const uint8_t *value = sne_vector_at(column, row);
  if (column->type->storage == SNE_VIEW) return sne_hash_string((const sne_string *)value);
  if (column->type->width == 16) return sne_hash_word(sne_load64(value + 8), 0) ^ sne_load64(value);
  return (uint64_t)sne_integer_at(value, 0, column->type->width);
}

void sne_hash_rows(const sne_batch *keys, uint64_t seed, uint64_t *hashes) {
  const uint64_t start = sne_hash_word(0, seed);
  for (uint32_t row = 0; row < keys->count; row++) hashes[row] = start;
  for (uint32_t i = 0; i < keys->column_count; i++) {
    for (uint32_t row = 0; row < keys->count; row++) {
      hashes[row] = sne_hash_word(hashes[row], word_of(&keys->columns[i], row));
    }
  }
}

// The engine's own hash of keys. It is unrelated to Spark's partitioning hash, whose low bits are
// the same for all rows of a task.
#ifndef SNE_TABLE_HASH_H
#define SNE_TABLE_HASH_H

#include "vector/vector.h"

// Adds a word to a hash.
SNE_INLINE uint64_t sne_hash_word(uint64_t hash, uint64_t word) {
  const sne_uint128 product =
      (sne_uint128)(hash ^ word ^ 0x2D358DCCAA6C78A5U) * 0x9E3779B97F4A7C15U;
  return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xD6E8FEB86659FD93U;
}

uint64_t sne_hash_bytes(const void *data, size_t size);

SNE_INLINE uint64_t sne_hash_string(const sne_string *string) {
  if (string->length > SNE_STRING_INLINE) return sne_hash_bytes(string->pointer, string->length);
  return sne_hash_word(string->words[0] * 0x8BB84B93962EACC9U, string->words[1]);
}

// Hashes each row by the values of all its columns. The top bits are the best.
void sne_hash_rows(const sne_batch *keys, uint64_t seed, uint64_t *hashes);

#endif

// Spark's two hash functions, bit for bit. A row's hash starts as a seed and takes in one column
// after another; a null leaves it as it is.
#ifndef SNE_FUNCTION_HASH_SPARK_HASH_H
#define SNE_FUNCTION_HASH_SPARK_HASH_H

#include "vector/vector.h"

// The seed of `hash`, of `xxhash64` and of hash partitioning.
#define SNE_SPARK_HASH_SEED 42U

// These take a vector of any encoding, and update `count` hashes in place.
void sne_spark_murmur3(const sne_vector *vector, uint32_t count, uint32_t *hashes);
void sne_spark_xxhash64(const sne_vector *vector, uint32_t count, uint64_t *hashes);

// Also the `hashCode` of a string, an array or a row.
uint32_t sne_spark_murmur3_bytes(sne_bytes bytes);

SNE_INLINE uint32_t sne_murmur3_mix(uint32_t hash, uint32_t word) {
  word *= 0xcc9e2d51;
  hash ^= (word << 15 | word >> 17) * 0x1b873593;
  return (hash << 13 | hash >> 19) * 5 + 0xe6546b64;
}

SNE_INLINE uint32_t sne_murmur3_finish(uint32_t hash, uint32_t length) {
  hash ^= length;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

SNE_INLINE uint32_t sne_murmur3_long(uint64_t value, uint32_t seed) {
  const uint32_t low = sne_murmur3_mix(seed, (uint32_t)value);
  return sne_murmur3_finish(sne_murmur3_mix(low, (uint32_t)(value >> 32)), 8);
}

#endif

// Spark hashes every value as one of three things: an int, a long or a run of bytes.
#include "function/spark_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "vector/selection.h"

// Rows hashed at a time: their gathered values fit on the stack.
#define CHUNK_ROWS 256U

// The int or long that stands for a number. Both zeros hash alike, and so do all NaNs.
SNE_INLINE uint64_t word_at(const void *values, uint32_t row, sne_storage storage) {
  switch (storage) {
    case SNE_INT8: return (uint32_t)((const int8_t *)values)[row];
    case SNE_INT16: return (uint32_t)((const int16_t *)values)[row];
    case SNE_INT32: return ((const uint32_t *)values)[row];
    case SNE_FLOAT32: {
      const uint32_t bits = ((const uint32_t *)values)[row];
      const int32_t magnitude = (int32_t)(bits & INT32_MAX);
      return magnitude > 0x7f800000 ? 0x7fc00000 : magnitude ? bits : 0;
    }
    case SNE_FLOAT64: {
      const uint64_t bits = ((const uint64_t *)values)[row];
      const int64_t magnitude = (int64_t)(bits & INT64_MAX);
      return magnitude > 0x7ff0000000000000 ? 0x7ff8000000000000 : magnitude ? bits : 0;
    }
    default: return ((const uint64_t *)values)[row];
  }
}

SNE_INLINE bool is_long(sne_storage storage) {
  return storage == SNE_INT64 || storage == SNE_FLOAT64;
}

SNE_INLINE bool is_bytes(sne_storage storage) {
  return storage == SNE_INT128 || storage == SNE_VIEW;
}

// A string's bytes, or a long decimal's as BigInteger has them: big-endian, and the fewest.
SNE_INLINE sne_bytes bytes_at(const void *values, uint32_t row, sne_storage storage,
                              uint64_t buffer[2]) {
  if (storage == SNE_VIEW) {
    const sne_string *string = (const sne_string *)values + row;
    return (sne_bytes){sne_string_data(string), string->length};
  }
  const sne_int128 value = ((const sne_int128 *)values)[row];
  const sne_uint128 magnitude = (sne_uint128)(value < 0 ? ~value : value);
  const uint64_t high = (uint64_t)(magnitude >> 64);
  const size_t size =
      (high ? 64 + sne_bit_width(high) : sne_bit_width((uint64_t)magnitude)) / 8 + 1;
  buffer[0] = __builtin_bswap64((uint64_t)(value >> 64));
  buffer[1] = __builtin_bswap64((uint64_t)value);
  return (sne_bytes){(const uint8_t *)buffer + sizeof value - size, size};
}

// Unlike standard Murmur3, Spark's mixes each trailing byte as a signed word of its own.
SNE_INLINE uint32_t murmur3_bytes(sne_bytes bytes, uint32_t hash) {
  size_t at = 0;
  for (; at + 4 <= bytes.size; at += 4) hash = sne_murmur3_mix(hash, sne_load32(bytes.data + at));
  for (; at < bytes.size; at++) hash = sne_murmur3_mix(hash, (uint32_t)(int8_t)bytes.data[at]);
  return sne_murmur3_finish(hash, (uint32_t)bytes.size);
}

SNE_INLINE uint32_t murmur3_at(const void *values, uint32_t row, uint32_t seed,
                               sne_storage storage) {
  uint64_t buffer[2];
  if (is_bytes(storage)) return murmur3_bytes(bytes_at(values, row, storage, buffer), seed);
  const uint64_t word = word_at(values, row, storage);
  if (is_long(storage)) return sne_murmur3_long(word, seed);
  return sne_murmur3_finish(sne_murmur3_mix(seed, (uint32_t)word), 4);
}

SNE_INLINE uint64_t xxhash64_at(const void *values, uint32_t row, uint64_t seed,
                                sne_storage storage) {
  uint64_t buffer[2];
  if (is_bytes(storage)) {
    const sne_bytes bytes = bytes_at(values, row, storage, buffer);
    return XXH64(bytes.data, bytes.size, seed);
  }
  buffer[0] = word_at(values, row, storage);
  return XXH64(buffer, is_long(storage) ? 8 : 4, seed);
}

SNE_INLINE void murmur3_loop(const void *restrict values, const uint8_t *restrict nulls,
                             uint32_t count, uint32_t *restrict hashes, sne_storage storage) {
  if (!nulls) {
    for (uint32_t i = 0; i < count; i++) hashes[i] = murmur3_at(values, i, hashes[i], storage);
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t change = murmur3_at(values, i, hashes[i], storage) ^ hashes[i];
    hashes[i] ^= change & (nulls[i] - 1U);
  }
}

SNE_INLINE void xxhash64_loop(const void *restrict values, const uint8_t *restrict nulls,
                              uint32_t count, uint64_t *restrict hashes, sne_storage storage) {
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t hash = xxhash64_at(values, i, hashes[i], storage);
    hashes[i] = nulls && nulls[i] ? hashes[i] : hash;
  }
}

#define HASHED_STORAGES(X) SNE_NUMBER_STORAGES(X) X(SNE_VIEW, sne_string, view)

SNE_VECTORISED static void murmur3_flat(const sne_vector *flat, uint32_t count, uint32_t *hashes) {
#define CASE(storage, type, name) \
  case storage: murmur3_loop(flat->values, flat->nulls, count, hashes, storage); break;
  switch (flat->type->storage) {
    HASHED_STORAGES(CASE)
    default: break;
  }
#undef CASE
}

// Flattened so that XXH64 is specialised for its constant sizes.
__attribute__((flatten)) static void xxhash64_flat(const sne_vector *flat, uint32_t count,
                                                   uint64_t *hashes) {
#define CASE(storage, type, name) \
  case storage: xxhash64_loop(flat->values, flat->nulls, count, hashes, storage); break;
  switch (flat->type->storage) {
    HASHED_STORAGES(CASE)
    default: break;
  }
#undef CASE
}

static sne_vector flat_chunk(const sne_vector *vector, uint32_t start, uint32_t count,
                             void *buffer) {
  sne_vector chunk = sne_vector_slice(vector, start);
  if (chunk.indices) {
    sne_gather(chunk.values, chunk.type->width, chunk.indices, count, buffer);
    chunk.values = buffer;
  }
  return chunk;
}

void sne_spark_murmur3(const sne_vector *vector, uint32_t count, uint32_t *hashes) {
  if (vector->type->kind == SNE_NULL) return;
  sne_int128 buffer[CHUNK_ROWS];
  for (uint32_t start = 0; start < count; start += CHUNK_ROWS) {
    const uint32_t rows = SNE_MIN(count - start, CHUNK_ROWS);
    const sne_vector chunk = flat_chunk(vector, start, rows, buffer);
    murmur3_flat(&chunk, rows, hashes + start);
  }
}

void sne_spark_xxhash64(const sne_vector *vector, uint32_t count, uint64_t *hashes) {
  if (vector->type->kind == SNE_NULL) return;
  sne_int128 buffer[CHUNK_ROWS];
  for (uint32_t start = 0; start < count; start += CHUNK_ROWS) {
    const uint32_t rows = SNE_MIN(count - start, CHUNK_ROWS);
    const sne_vector chunk = flat_chunk(vector, start, rows, buffer);
    xxhash64_flat(&chunk, rows, hashes + start);
  }
}

// Spark hashes every value as one of three things: an int, a long or a run of bytes.
#include "function/hash/spark_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "vector/nested.h"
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
  return (sne_bytes){(const uint8_t *)buffer,
                     sne_wide_decimal_write(((const sne_int128 *)values)[row], buffer)};
}

// Unlike standard Murmur3, Spark's mixes each trailing byte as a signed word of its own.
SNE_INLINE uint32_t murmur3_bytes(sne_bytes bytes, uint32_t hash) {
  size_t at = 0;
  for (; at + 4 <= bytes.size; at += 4) hash = sne_murmur3_mix(hash, sne_load32(bytes.data + at));
  for (; at < bytes.size; at++) hash = sne_murmur3_mix(hash, (uint32_t)(int8_t)bytes.data[at]);
  return sne_murmur3_finish(hash, (uint32_t)bytes.size);
}

uint32_t sne_spark_murmur3_bytes(sne_bytes bytes) {
  return murmur3_bytes(bytes, SNE_SPARK_HASH_SEED);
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

SNE_INLINE uint32_t mix_if(bool is_wanted, uint32_t hash, uint32_t word) {
  return hash ^ ((hash ^ sne_murmur3_mix(hash, word)) & -(uint32_t)is_wanted);
}

// Lengths vary from row to row, so branches on them are mispredicted. Strings within their views
// take every step, masked, which also vectorises; longer ones are left for a second pass.
SNE_INLINE void murmur3_strings(const sne_string *restrict strings, const uint8_t *restrict nulls,
                                uint32_t count, uint32_t *restrict hashes) {
  const uint32_t *words = (const uint32_t *)strings;
  uint32_t longest = 0;
  for (size_t i = 0; i < count; i++) {
    const uint32_t length = words[4 * i], a = words[4 * i + 1], b = words[4 * i + 2];
    const uint32_t c = words[4 * i + 3];
    const int32_t tail = (int32_t)(length < 4 ? a : length < 8 ? b : c);
    uint32_t hash =
        mix_if(length >= 12, mix_if(length >= 8, mix_if(length >= 4, hashes[i], a), b), c);
    hash = mix_if(length % 4 > 0, hash, (uint32_t)((int32_t)((uint32_t)tail << 24) >> 24));
    hash = mix_if(length % 4 > 1, hash, (uint32_t)((int32_t)((uint32_t)tail << 16) >> 24));
    hash = mix_if(length % 4 > 2, hash, (uint32_t)((int32_t)((uint32_t)tail << 8) >> 24));
    const uint32_t is_done = (length <= SNE_STRING_INLINE) & (nulls[i] ^ 1U);
    hashes[i] ^= (hashes[i] ^ sne_murmur3_finish(hash, length)) & -is_done;
    longest = SNE_MAX(longest, length);
  }
  for (uint32_t i = 0; longest > SNE_STRING_INLINE && i < count; i++) {
    if (strings[i].length <= SNE_STRING_INLINE || nulls[i]) continue;
    hashes[i] = murmur3_bytes((sne_bytes){strings[i].pointer, strings[i].length}, hashes[i]);
  }
}

SNE_INLINE void murmur3_loop(const void *restrict values, const uint8_t *restrict nulls,
                             uint32_t count, uint32_t *restrict hashes, sne_storage storage) {
  if (storage == SNE_VIEW) {
    murmur3_strings(values, sne_flags_or_none(nulls), count, hashes);
    return;
  }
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

// A nested value hashes as its items do, in turn; a map's are each key and then its value.
static uint64_t hash_nested(const sne_string *value, const sne_type *type, uint64_t hash,
                            bool is_murmur3);

static uint64_t hash_item(const sne_items *items, uint32_t index, const sne_type *type,
                          uint64_t hash, bool is_murmur3) {
  if (sne_items_is_null(items, index)) return hash;
  sne_value item = {0};
  sne_items_read(items, index, type, &item);
  if (sne_type_is_nested(type)) return hash_nested(&item.string, type, hash, is_murmur3);
  return is_murmur3 ? murmur3_at(&item, 0, (uint32_t)hash, type->storage)
                    : xxhash64_at(&item, 0, hash, type->storage);
}

static uint64_t hash_nested(const sne_string *value, const sne_type *type, uint64_t hash,
                            bool is_murmur3) {
  if (type->kind == SNE_MAP) {
    const sne_string arrays[] = {sne_map_part(value, 0), sne_map_part(value, 1)};
    for (uint32_t i = 0; i < sne_array_length(arrays); i++) {
      for (uint32_t part = 0; part < 2; part++) {
        const sne_items items = sne_array_items(&arrays[part], &type->children[part]);
        hash = hash_item(&items, i, type->children[part].children, hash, is_murmur3);
      }
    }
    return hash;
  }
  const bool is_array = type->kind == SNE_ARRAY;
  const sne_items items = is_array ? sne_array_items(value, type) : sne_struct_items(value, type);
  for (uint32_t i = 0; i < items.count; i++) {
    hash = hash_item(&items, i, &type->children[is_array ? 0 : i], hash, is_murmur3);
  }
  return hash;
}

// `hashes` are 32 bits wide for Murmur3, and otherwise 64.
SNE_INLINE void hash_vector(const sne_vector *vector, uint32_t count, void *hashes,
                            bool is_murmur3) {
  uint32_t *narrow = hashes;
  uint64_t *wide = hashes;
  if (sne_type_is_nested(vector->type)) {
    for (uint32_t row = 0; row < count; row++) {
      if (sne_vector_is_null(vector, row)) continue;
      const sne_string *value = sne_vector_at(vector, row);
      if (is_murmur3) {
        narrow[row] = (uint32_t)hash_nested(value, vector->type, narrow[row], true);
      } else {
        wide[row] = hash_nested(value, vector->type, wide[row], false);
      }
    }
    return;
  }
  sne_int128 buffer[CHUNK_ROWS];
  for (uint32_t start = 0; vector->type->kind != SNE_NULL && start < count; start += CHUNK_ROWS) {
    const uint32_t rows = SNE_MIN(count - start, CHUNK_ROWS);
    const sne_vector chunk = flat_chunk(vector, start, rows, buffer);
    if (is_murmur3) {
      murmur3_flat(&chunk, rows, narrow + start);
    } else {
      xxhash64_flat(&chunk, rows, wide + start);
    }
  }
}

void sne_spark_murmur3(const sne_vector *vector, uint32_t count, uint32_t *hashes) {
  hash_vector(vector, count, hashes, true);
}

void sne_spark_xxhash64(const sne_vector *vector, uint32_t count, uint64_t *hashes) {
  hash_vector(vector, count, hashes, false);
}

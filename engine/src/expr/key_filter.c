#include "expr/key_filter.h"

#include "vector/selection.h"

// A bitmap serves spans up to this, or longer ones that are dense enough to beat a Bloom filter.
#define MAX_BITMAP_SPAN ((uint64_t)1 << 26)
#define BLOOM_BITS_PER_KEY 12

SNE_INLINE uint64_t bloom_hash(int64_t value) {
  const uint64_t product = (uint64_t)value * 0x9E3779B97F4A7C15U;
  return (product ^ product >> 32) * 0xD6E8FEB86659FD93U;
}

// Three bits of one word. The word is chosen by the hash's top bits.
SNE_INLINE uint64_t bloom_bits(uint64_t hash) {
  return (uint64_t)1 << (hash >> 12 & 63) | (uint64_t)1 << (hash >> 18 & 63) |
         (uint64_t)1 << (hash >> 24 & 63);
}

static SNE_STATUS build_bitmap(sne_key_filter *filter, const sne_vector *keys, uint32_t count,
                               uint64_t span, sne_memory *memory) {
  uint32_t *bitmap;
  SNE_NEW(bitmap, memory, span / 32 + 1);
  uint64_t distinct = 0;
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(keys, row)) continue;
    const uint64_t bit =
        (uint64_t)(sne_integer_at(keys->values, row, keys->type->width) - filter->min);
    distinct += ~bitmap[bit / 32] >> bit % 32 & 1;
    bitmap[bit / 32] |= 1U << bit % 32;
  }
  filter->density = (double)distinct / ((double)span + 1);
  if (distinct <= span) {
    filter->bitmap = bitmap;
  } else {
    sne_memory_free(memory, bitmap);  // the range says it all
  }
  return SNE_OK;
}

static SNE_STATUS build_bloom(sne_key_filter *filter, const sne_vector *keys, uint32_t count,
                              uint64_t span, sne_memory *memory) {
  const size_t word_count = sne_next_power_of_two((size_t)count * BLOOM_BITS_PER_KEY / 64 + 2);
  uint64_t *bloom;
  SNE_NEW(bloom, memory, word_count);
  filter->bloom = bloom;
  filter->bloom_shift = 65 - sne_bit_width(word_count);
  filter->density = SNE_MIN(1.0, count / ((double)span + 1));
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(keys, row)) continue;
    const uint64_t hash = bloom_hash(sne_integer_at(keys->values, row, keys->type->width));
    bloom[hash >> filter->bloom_shift] |= bloom_bits(hash);
  }
  return SNE_OK;
}

sne_status sne_key_filter_build(sne_key_filter *filter, const sne_vector *keys, uint32_t count,
                                sne_memory *memory) {
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(keys, row)) continue;
    const int64_t value = sne_integer_at(keys->values, row, keys->type->width);
    min = SNE_MIN(min, value);
    max = SNE_MAX(max, value);
  }
  *filter = (sne_key_filter){.min = min, .max = max};
  if (min > max) return SNE_OK;
  const uint64_t span = (uint64_t)max - (uint64_t)min;
  // Clearing a long bitmap for a few keys would cost more than it saves.
  const uint64_t worthwhile = SNE_MIN(MAX_BITMAP_SPAN, ((uint64_t)count + 256) * 4096);
  if (span < SNE_MAX(worthwhile, (uint64_t)count * BLOOM_BITS_PER_KEY) && span < INT32_MAX) {
    return build_bitmap(filter, keys, count, span, memory);
  }
  return build_bloom(filter, keys, count, span, memory);
}

SNE_INLINE void test(const sne_key_filter *filter, const void *values, size_t row, size_t count,
                     uint8_t *restrict passes, uint32_t width) {
  const uint64_t min = (uint64_t)filter->min;
  const uint64_t span = (uint64_t)filter->max - min;
  const uint32_t *bitmap = filter->bitmap;
  const uint64_t *bloom = filter->bloom;
  const uint32_t shift = filter->bloom_shift;
  if (bitmap) {
    for (; row < count; row++) {
      const uint64_t offset = (uint64_t)sne_integer_at(values, row, width) - min;
      const uint64_t bit = SNE_MIN(offset, span);
      passes[row] = (offset <= span) & bitmap[bit / 32] >> bit % 32;
    }
  } else if (bloom) {
    for (; row < count; row++) {
      const uint64_t hash = bloom_hash(sne_integer_at(values, row, width));
      passes[row] = (bloom_bits(hash) & ~bloom[hash >> shift]) == 0;
    }
  } else {
    for (; row < count; row++) {
      passes[row] = (uint64_t)sne_integer_at(values, row, width) - min <= span;
    }
  }
}

#ifdef __x86_64__
#include <immintrin.h>

// The commonest filter of all, eight keys at a time. Returns how many values it has tested.
SNE_AVX2 static uint32_t test_bitmap_int32(const sne_key_filter *filter, const int32_t *values,
                                           uint32_t count, uint8_t *passes) {
  const __m256i min = _mm256_set1_epi32((int32_t)filter->min);
  const __m256i span = _mm256_set1_epi32((int32_t)(filter->max - filter->min));
  uint32_t row = 0;
  for (; row + 8 <= count; row += 8) {
    const __m256i offset =
        _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(values + row)), min);
    const __m256i bit = _mm256_min_epu32(offset, span);
    const __m256i word =
        _mm256_i32gather_epi32((const int *)filter->bitmap, _mm256_srli_epi32(bit, 5), 4);
    // Move the key's bit into the sign.
    const __m256i found = _mm256_sllv_epi32(word, _mm256_andnot_si256(bit, _mm256_set1_epi32(31)));
    const __m256i passed = _mm256_and_si256(found, _mm256_cmpeq_epi32(bit, offset));
    const uint64_t flags =
        _pdep_u64((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(passed)), 0x0101010101010101U);
    memcpy(passes + row, &flags, sizeof flags);
  }
  return row;
}
#endif

SNE_VECTORISED void sne_key_filter_test(const sne_key_filter *filter, const void *values,
                                        uint32_t width, uint32_t count, uint8_t *passes) {
  if (filter->min > filter->max) {
    memset(passes, 0, count);
    return;
  }
  uint32_t tested = 0;
#ifdef __x86_64__
  if (sne_use_avx2 && width == 4 && filter->bitmap && filter->min >= INT32_MIN &&
      filter->max <= INT32_MAX) {
    tested = test_bitmap_int32(filter, values, count, passes);
  }
#endif
  SNE_WITH_WIDTH(width, test, filter, values, tested, count, passes);
}

SNE_VECTORISED uint32_t sne_key_filter_select(const sne_key_filter *filter, const sne_vector *keys,
                                              uint32_t count, uint32_t *rows) {
  int64_t gathered[SNE_BATCH_ROWS];
  uint8_t passes[SNE_BATCH_ROWS];
  const void *values = keys->values;
  if (keys->indices) {
    sne_gather(keys->values, keys->type->width, keys->indices, count, gathered);
    values = gathered;
  }
  sne_key_filter_test(filter, values, keys->type->width, count, passes);
  const uint8_t *nulls = keys->nulls;
  const uint8_t null_passes = filter->keeps_nulls;
  for (size_t row = 0; nulls && row < count; row++) {
    passes[row] = (passes[row] & ~nulls[row]) | (nulls[row] & null_passes);
  }
  return sne_flags_to_rows(passes, count, true, rows);
}

bool sne_key_filter_overlaps(const sne_key_filter *filter, int64_t min, int64_t max) {
  min = SNE_MAX(min, filter->min);
  max = SNE_MIN(max, filter->max);
  if (min > max) return false;
  if (!filter->bitmap) return true;
  const uint64_t first = (uint64_t)(min - filter->min);
  const uint64_t last = (uint64_t)(max - filter->min);
  for (uint64_t word = first / 32; word <= last / 32; word++) {
    uint32_t bits = filter->bitmap[word];
    if (word == first / 32) bits &= UINT32_MAX << first % 32;
    if (word == last / 32) bits &= UINT32_MAX >> (31 - last % 32);
    if (bits) return true;
  }
  return false;
}

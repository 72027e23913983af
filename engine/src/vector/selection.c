#include "vector/selection.h"

#include "vector/vector.h"

static uint32_t all_rows[SNE_BATCH_ROWS + SNE_PADDING];
static const uint8_t no_flags[SNE_BATCH_ROWS + SNE_PADDING];
// For each byte, the positions of its set bits.
static uint8_t set_bits[256][8];

__attribute__((constructor)) static void fill_tables(void) {
  for (uint32_t row = 0; row < SNE_LENGTH(all_rows); row++) all_rows[row] = row;
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t found = 0;
    for (uint8_t bit = 0; bit < 8; bit++) {
      if (byte >> bit & 1) set_bits[byte][found++] = bit;
    }
  }
}

const uint32_t *sne_all_rows(void) { return all_rows; }

const uint8_t *sne_flags_or_none(const uint8_t *flags) { return flags ? flags : no_flags; }

// Finishes a listing from `row` on, without branches.
static uint32_t list_rows(const uint8_t *flags, uint32_t row, uint32_t count, bool wanted,
                          uint32_t *rows, uint32_t found) {
  for (; row < count; row++) {
    rows[found] = row;
    found += flags[row] == wanted;
  }
  return found;
}

#ifdef __x86_64__
#include <immintrin.h>

SNE_AVX2 static uint32_t list_rows_avx2(const uint8_t *flags, uint32_t count, bool wanted,
                                        uint32_t *rows) {
  const __m256i wanted_flags = _mm256_set1_epi8((char)wanted);
  uint32_t found = 0;
  uint32_t row = 0;
  for (; row + 32 <= count; row += 32) {
    const __m256i loaded = _mm256_loadu_si256((const __m256i *)(flags + row));
    const uint32_t mask = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(loaded, wanted_flags));
    if (!mask) continue;
    for (uint32_t offset = 0; offset < 32; offset += 8) {
      const uint32_t byte = mask >> offset & 255;
      const __m256i bits = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)set_bits[byte]));
      _mm256_storeu_si256((__m256i *)(rows + found),
                          _mm256_add_epi32(bits, _mm256_set1_epi32((int)(row + offset))));
      found += (uint32_t)__builtin_popcount(byte);
    }
  }
  return list_rows(flags, row, count, wanted, rows, found);
}
#endif

uint32_t sne_flags_to_rows(const uint8_t *flags, uint32_t count, bool wanted, uint32_t *rows) {
#ifdef __x86_64__
  if (sne_use_avx2) return list_rows_avx2(flags, count, wanted, rows);
#endif
  return list_rows(flags, 0, count, wanted, rows, 0);
}

bool sne_flags_any(const uint8_t *flags, size_t count) { return flags && memchr(flags, 1, count); }

SNE_VECTORISED size_t sne_flags_count(const uint8_t *flags, size_t count) {
  if (!flags) return 0;
  size_t total = 0;
  size_t row = 0;
  for (; row + 128 <= count; row += 128) {  // short enough runs to be summed in bytes
    uint8_t run = 0;
    for (size_t i = 0; i < 128; i++) run += flags[row + i];
    total += run;
  }
  for (; row < count; row++) total += flags[row];
  return total;
}

SNE_VECTORISED void sne_flags_invert(const uint8_t *flags, size_t count, uint8_t *out) {
  for (size_t row = 0; row < count; row++) out[row] = flags[row] ^ 1;
}

SNE_VECTORISED void sne_flags_remove(const uint8_t *removed, size_t count, uint8_t *flags) {
  for (size_t row = 0; row < count; row++) flags[row] &= ~removed[row];
}

SNE_VECTORISED static void unite(const uint8_t *left, const uint8_t *right, size_t count,
                                 uint8_t *restrict either) {
  for (size_t row = 0; row < count; row++) either[row] = left[row] | right[row];
}

sne_status sne_flags_union(const uint8_t *left, const uint8_t *right, uint32_t count,
                           sne_arena *arena, const uint8_t **either) {
  if (!left || !right || left == right) {
    *either = left ? left : right;
    return SNE_OK;
  }
  uint8_t *united;
  SNE_SCRATCH(united, arena, count);
  unite(left, right, count, united);
  *either = united;
  return SNE_OK;
}

SNE_INLINE void gather(const uint8_t *values, const uint32_t *rows, size_t count,
                       uint8_t *restrict out, size_t width) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) memcpy(out + i * width, values + rows[i] * width, width);
}

void sne_gather(const void *values, uint32_t width, const uint32_t *rows, size_t count, void *out) {
  SNE_WITH_WIDTH(width, gather, values, rows, count, out);
}

SNE_INLINE void scatter(const uint8_t *values, const uint32_t *rows, size_t count,
                        uint8_t *restrict out, size_t width) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) memcpy(out + rows[i] * width, values + i * width, width);
}

void sne_scatter(const void *values, uint32_t width, const uint32_t *rows, size_t count,
                 void *out) {
  SNE_WITH_WIDTH(width, scatter, values, rows, count, out);
}

SNE_INLINE void fill(const uint8_t *value, size_t count, uint8_t *out, size_t width) {
  uint8_t pattern[32];
  for (size_t at = 0; at < sizeof pattern; at += width) memcpy(pattern + at, value, width);
  const size_t size = count * width;
  size_t at = 0;
  for (; at + sizeof pattern <= size; at += sizeof pattern)
    memcpy(out + at, pattern, sizeof pattern);
  for (; at < size; at += width) memcpy(out + at, pattern, width);
}

SNE_VECTORISED void sne_fill(const void *value, uint32_t width, size_t count, void *out) {
  SNE_WITH_WIDTH(width, fill, value, count, out);
}

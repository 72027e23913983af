#include "format/parquet/nulls.h"

#include "format/parquet/rle.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

// What one unaligned store can append to a bitmap, in whole bytes.
#define MAX_APPEND 56U

// Appends to a zeroed bitmap. It never reads the bitmap, which would stall on the last store.
typedef struct bit_writer {
  uint8_t *bytes;
  uint64_t position;
  uint64_t pending;  // the bits of the unfinished byte
} bit_writer;

// `bits` has at most MAX_APPEND bits; `count` may be more.
SNE_INLINE void append(bit_writer *writer, uint64_t bits, uint64_t count) {
  const uint64_t word = writer->pending | bits << writer->position % 8;
  memcpy(writer->bytes + writer->position / 8, &word, sizeof word);
  const uint64_t finished = (writer->position % 8 + count) & ~(uint64_t)7;
  writer->pending = word >> SNE_MIN(finished, 63);
  writer->position += count;
}

// Scattered nulls are written as a few packed groups, then a run without nulls, over and over.
// This takes such pairs for as long as they last, and says where they end.
SNE_INLINE const uint8_t *append_pairs(bit_writer *writer, const uint8_t *at, const uint8_t *end,
                                       uint64_t row_count) {
  enum { MAX_PAIR_SIZE = 1 + MAX_APPEND / 8 + 3 };
  while (end - at >= MAX_PAIR_SIZE) {
    const uint64_t packed_header = *at;
    if ((packed_header & ~(uint64_t)14) != 1) break;
    const uint64_t groups = packed_header >> 1;
    const uint32_t run = sne_load32(at + 1 + groups);
    // The run's header has one byte or two.
    const uint32_t is_long = run >> 7 & 1;
    const uint32_t rest = run >> 8 * is_long;
    const uint64_t length = (run & 127) >> 1 | ((rest & 127) << 6 & -is_long);
    const uint64_t count = 8 * groups + length;
    if (((rest & 0xFF80) | (run & 1)) != 0x100 || writer->position + count > row_count) break;
    append(writer, ~sne_load64(at + 1) & (((uint64_t)1 << 8 * groups) - 1), count);
    at += 3 + groups + is_long;
  }
  return at;
}

SNE_INLINE void append_run(bit_writer *writer, const sne_rle *levels, uint64_t count) {
  if (!levels->stride && *levels->run & 1) {
    append(writer, 0, count);
    return;
  }
  for (uint64_t done = 0; done < count; done += MAX_APPEND) {
    const uint64_t size = SNE_MIN(count - done, MAX_APPEND);
    const uint64_t is_present = levels->stride ? sne_load64(levels->run + done / 8) : 0;
    append(writer, ~is_present & (((uint64_t)1 << size) - 1), size);
  }
}

SNE_VECTORISED static bool decode_bits(sne_rle levels, uint64_t row_count, uint64_t *bits) {
  bit_writer writer = {0};
  writer.bytes = (uint8_t *)bits;
  for (;;) {
    levels.next = append_pairs(&writer, levels.next, levels.end, row_count);
    if (writer.position == row_count) return true;
    if (!sne_rle_next_run(&levels)) return false;
    append_run(&writer, &levels,
               SNE_MIN(levels.run_end - levels.run_start, row_count - writer.position));
  }
}

// For the field of a struct, which has a level for each way of being null.
SNE_VECTORISED static bool decode_wide_levels(sne_rle levels, uint32_t max_level,
                                              uint32_t row_count, uint64_t *bits) {
  enum { BLOCK = 1024 };
  uint32_t block[BLOCK + SNE_RLE_SLACK];
  for (uint32_t first = 0; first < row_count; first += BLOCK) {
    const uint32_t size = SNE_MIN(row_count - first, BLOCK);
    if (!sne_rle_decode(&levels, first, size, block)) return false;
    uint8_t flags[BLOCK] = {0};
    for (size_t i = 0; i < size; i++) flags[i] = block[i] != max_level;
    for (size_t i = 0; i < size; i += 8) {
      ((uint8_t *)bits)[(first + i) / 8] = sne_load64(flags + i) * 0x0102040810204080ULL >> 56;
    }
  }
  return true;
}

SNE_VECTORISED static uint32_t count_before(const uint64_t *bits, size_t word_count,
                                            uint32_t *before) {
  uint32_t count = 0;
  for (size_t i = 0; i < word_count; i++) {
    before[i] = count;
    count += (uint32_t)__builtin_popcountll(bits[i]);
  }
  return count;
}

sne_status sne_parquet_nulls_decode(sne_parquet_nulls *nulls, sne_bytes levels, uint32_t max_level,
                                    uint32_t row_count) {
  nulls->count = 0;
  const sne_rle start = sne_rle_over(levels, sne_bit_width(max_level));
  sne_rle first = start;
  if (sne_rle_next_run(&first) && !first.stride && *first.run == max_level &&
      first.run_end >= row_count) {
    return SNE_OK;
  }
  const size_t word_count = row_count / 64 + 2;
  SNE_TRY(sne_buffer_reserve(&nulls->storage, word_count * (sizeof(uint64_t) + sizeof(uint32_t))));
  uint64_t *bits = memset(nulls->storage.data, 0, word_count * sizeof *bits);
  uint32_t *before = (uint32_t *)(bits + word_count);
  if (!(max_level == 1 ? decode_bits(start, row_count, bits)
                       : decode_wide_levels(start, max_level, row_count, bits))) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page has too few definition levels");
  }
  nulls->count = count_before(bits, word_count, before);
  nulls->bits = bits;
  nulls->before = before;
  return SNE_OK;
}

SNE_INLINE uint32_t position_of(const uint64_t *bits, const uint32_t *before, uint32_t row) {
  const uint64_t earlier = bits[row / 64] & (((uint64_t)1 << row % 64) - 1);
  return row - before[row / 64] - (uint32_t)__builtin_popcountll(earlier);
}

uint32_t sne_parquet_nulls_position(const sne_parquet_nulls *nulls, uint32_t row) {
  return position_of(nulls->bits, nulls->before, row);
}

SNE_VECTORISED void sne_parquet_nulls_locate(const sne_parquet_nulls *nulls, uint32_t base,
                                             const uint32_t *rows, uint32_t count,
                                             uint32_t max_position, uint32_t *positions,
                                             uint8_t *flags) {
  const uint64_t *bits = nulls->bits;
  const uint32_t *before = nulls->before;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t row = base + rows[i];
    const uint32_t position = position_of(bits, before, row);
    const uint8_t is_null = bits[row / 64] >> row % 64 & 1;
    positions[i] = SNE_MIN(position, max_position);
    flags[i] = is_null;
  }
}

SNE_INLINE uint32_t eight_bits(const uint64_t *bits, uint32_t row) {
  return sne_load32((const uint8_t *)bits + row / 8) >> row % 8 & 255;
}

#define EACH_BYTE 0x0101010101010101ULL

SNE_INLINE uint64_t bits_to_bytes(uint32_t eight) {
  const uint64_t own_bit = eight * EACH_BYTE & 0x8040201008040201ULL;
  return (own_bit + 127 * EACH_BYTE) >> 7 & EACH_BYTE;
}

void sne_parquet_nulls_flags(const sne_parquet_nulls *nulls, uint32_t first, uint32_t count,
                             uint8_t *flags) {
  const uint64_t *bits = nulls->bits;
  for (uint32_t i = 0; i < count; i += 8) {
    const uint64_t bytes = bits_to_bytes(eight_bits(bits, first + i));
    memcpy(flags + i, &bytes, sizeof bytes);
  }
}

#ifdef __x86_64__
// For each pattern of eight rows, a byte per row: which value it takes, or negative if it is null.
static uint64_t spread_sources[256];

__attribute__((constructor)) static void make_spread_sources(void) {
  for (uint32_t pattern = 0; pattern < SNE_LENGTH(spread_sources); pattern++) {
    const uint64_t is_null = bits_to_bytes(pattern);
    spread_sources[pattern] = (is_null ^ EACH_BYTE) * (EACH_BYTE << 8) | is_null << 7;
  }
}

SNE_AVX2 static void spread_avx2(const uint64_t *bits, uint32_t first, uint32_t count,
                                 const uint32_t *values, uint32_t filler, uint32_t *spread) {
  const __m256 fillers = _mm256_castsi256_ps(_mm256_set1_epi32((int)filler));
  const uint8_t *patterns = (const uint8_t *)bits + first / 8;
  for (uint32_t i = 0; i < count; i += 8) {
    const uint32_t pattern = sne_load32(patterns++) >> first % 8 & 255;
    const __m256i sources =
        _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i_u *)&spread_sources[pattern]));
    const __m256 taken = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)values), sources);
    _mm256_storeu_ps((float *)spread + i,
                     _mm256_blendv_ps(taken, fillers, _mm256_castsi256_ps(sources)));
    values += 8 - __builtin_popcount(pattern);
  }
}
#endif

void sne_parquet_nulls_spread(const sne_parquet_nulls *nulls, uint32_t first, uint32_t count,
                              const uint32_t *values, uint32_t filler, uint32_t *spread) {
  const uint64_t *bits = nulls->bits;
#ifdef __x86_64__
  if (sne_use_avx2) {
    spread_avx2(bits, first, count, values, filler, spread);
    return;
  }
#endif
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t is_null = bits[(first + i) / 64] >> (first + i) % 64 & 1;
    const uint32_t value = *values;
    spread[i] = is_null ? filler : value;
    values += 1 - is_null;
  }
}

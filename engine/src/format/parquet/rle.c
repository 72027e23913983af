#include "format/parquet/rle.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

SNE_INLINE uint32_t value_mask(const sne_rle *rle) {
  return (uint32_t)(((uint64_t)1 << rle->width) - 1);
}

SNE_INLINE uint32_t value_at(const sne_rle *rle, uint64_t position, uint32_t mask) {
  const uint64_t bit = (position - rle->run_start) * rle->stride;
  return (uint32_t)(sne_load64(rle->run + bit / 8) >> bit % 8) & mask;
}

SNE_INLINE bool seek(sne_rle *rle, uint64_t position) {
  while (position >= rle->run_end) {
    if (SNE_UNLIKELY(!sne_rle_next_run(rle))) return false;
  }
  return true;
}

static bool decode_portable(sne_rle *cursor, uint64_t position, uint64_t end, uint32_t *values) {
  sne_rle rle = *cursor;
  const uint32_t mask = value_mask(&rle);
  while (position < end) {
    if (!seek(&rle, position)) return false;
    const uint64_t count = SNE_MIN(rle.run_end, end) - position;
    if (rle.stride) {
      for (uint64_t i = 0; i < count; i++) values[i] = value_at(&rle, position + i, mask);
    } else {
      const uint32_t value = value_at(&rle, position, mask);
      for (uint64_t i = 0; i < count; i++) values[i] = value;
    }
    values += count;
    position += count;
  }
  *cursor = rle;
  return true;
}

#ifdef __x86_64__
// A value and the bits before it in its first byte must fit a 32-bit lane.
#define MAX_AVX2_WIDTH 25

// How to spread a group of eight values over the lanes. Each half loads its own 16 bytes.
typedef struct unpacker {
  __m256i bytes;
  __m256i shifts;
} unpacker;

SNE_AVX2 SNE_INLINE unpacker make_unpacker(uint32_t stride) {
  const int skew = (int)(stride * 4 % 8);
  const __m256i bits = _mm256_add_epi32(
      _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32((int)stride)),
      _mm256_setr_epi32(0, 0, 0, 0, skew, skew, skew, skew));
  const __m256i first_bytes =
      _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101));
  return (unpacker){_mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x03020100)),
                    _mm256_and_si256(bits, _mm256_set1_epi32(7))};
}

SNE_AVX2 SNE_INLINE void unpack_group(unpacker how, const uint8_t *group, size_t stride,
                                      __m256i mask, uint32_t *values) {
  const __m256i bytes =
      _mm256_loadu2_m128i((const __m128i_u *)(group + stride / 2), (const __m128i_u *)group);
  const __m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, how.bytes), how.shifts);
  _mm256_storeu_si256((__m256i_u *)values, _mm256_and_si256(lanes, mask));
}

// A repeated value is unpacked like a packed run with a stride of zero, so that a short run of
// either kind takes the same instructions.
SNE_AVX2 static bool decode_avx2(sne_rle *cursor, uint64_t position, uint64_t end,
                                 uint32_t *values) {
  sne_rle rle = *cursor;
  if (!seek(&rle, position)) return false;
  while ((position - rle.run_start) % 8 && position < SNE_MIN(rle.run_end, end)) {
    *values++ = value_at(&rle, position++, value_mask(&rle));
  }
  const unpacker unpackers[2] = {make_unpacker(0), make_unpacker(rle.width)};
  const __m256i mask = _mm256_set1_epi32((int)value_mask(&rle));
  const uint8_t *group = rle.run + (position - rle.run_start) / 8 * rle.stride;
  for (;;) {
    const unpacker how = unpackers[rle.stride != 0];
    const size_t stride = rle.stride;
    const uint64_t count = SNE_MIN(rle.run_end, end) - position;
    uint64_t done = 0;
    do {
      unpack_group(how, group, stride, mask, values + done);
      unpack_group(how, group + stride, stride, mask, values + done + 8);
      group += 2 * stride;
      done += 16;
    } while (done < count);
    values += count;
    position += count;
    if (position == end) break;
    if (SNE_UNLIKELY(!sne_rle_next_run(&rle))) return false;
    group = rle.run;
  }
  *cursor = rle;
  return true;
}
#endif

bool sne_rle_decode(sne_rle *rle, uint32_t first, uint32_t count, uint32_t *values) {
  if (!count) return true;
#ifdef __x86_64__
  if (sne_use_avx2 && rle->width <= MAX_AVX2_WIDTH) {
    return decode_avx2(rle, first, (uint64_t)first + count, values);
  }
#endif
  return decode_portable(rle, first, (uint64_t)first + count, values);
}

SNE_VECTORISED bool sne_rle_pick(sne_rle *rle, const uint32_t *positions, uint32_t count,
                                 uint32_t *values) {
  sne_rle cursor = *rle;
  const uint32_t mask = value_mask(&cursor);
  for (uint32_t i = 0; i < count; i++) {
    if (!seek(&cursor, positions[i])) return false;
    values[i] = value_at(&cursor, positions[i], mask);
  }
  *rle = cursor;
  return true;
}

SNE_VECTORISED uint32_t sne_rle_count_decoded(const uint32_t *values, uint32_t count,
                                              uint32_t value) {
  uint32_t matches = 0;
  for (size_t i = 0; i < count; i++) matches += values[i] == value;
  return matches;
}

bool sne_rle_count(sne_rle rle, uint32_t count, uint32_t value, uint32_t *matches) {
  enum { BLOCK = 1024 };
  uint32_t block[BLOCK + SNE_RLE_SLACK];
  *matches = 0;
  for (uint32_t first = 0, size; first < count; first += size) {
    if (!seek(&rle, first)) return false;
    size = (uint32_t)(SNE_MIN(rle.run_end, count) - first);
    if (!rle.stride && size >= BLOCK) {
      *matches += value_at(&rle, first, value_mask(&rle)) == value ? size : 0;
      continue;
    }
    size = SNE_MIN(count - first, BLOCK);
    if (!sne_rle_decode(&rle, first, size, block)) return false;
    *matches += sne_rle_count_decoded(block, size, value);
  }
  return true;
}

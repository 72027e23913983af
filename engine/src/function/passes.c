#include "function/passes.h"

// Folding a negative value onto its complement lets OR find the highest bit of all.
#define DEFINE_FOLD(storage, type, name)                              \
  SNE_INLINE uint64_t fold_##name(const type *values, size_t count) { \
    type all = 0;                                                     \
    for (size_t row = 0; row < count; row++) {                        \
      all |= (type)(values[row] ^ -(type)(values[row] < 0));          \
    }                                                                 \
    return (uint64_t)all;                                             \
  }
SNE_INTEGER_STORAGES(DEFINE_FOLD)

SNE_INLINE uint32_t wide_bits(const int64_t *words, size_t count) {
  int64_t low = 0;
  int64_t high = 0;
  for (size_t row = 0; row < count; row++) {
    const int64_t sign = -(int64_t)(words[2 * row + 1] < 0);
    low |= words[2 * row] ^ sign;
    high |= words[2 * row + 1] ^ sign;
  }
  return high ? 64 + sne_bit_width((uint64_t)high) : sne_bit_width((uint64_t)low);
}

SNE_VECTORISED uint32_t sne_exact_bits(const sne_vector *flat, size_t count) {
  if (flat->is_constant) count = 1;
  switch (flat->type->width) {
    case 1: return sne_bit_width(fold_int8(flat->values, count));
    case 2: return sne_bit_width(fold_int16(flat->values, count));
    case 4: return sne_bit_width(fold_int32(flat->values, count));
    case 8: return sne_bit_width(fold_int64(flat->values, count));
    default: return wide_bits(flat->values, count);
  }
}

SNE_INLINE void convert(const void *values, size_t count, void *restrict out, uint32_t out_width,
                        uint32_t width) {
  if (width == out_width) {
    memcpy(out, values, count * width);
    return;
  }
  // One side has at most 64 bits, so of a wide value only the low word matters.
  const size_t step = width == sizeof(sne_int128) ? 2 : 1;
  for (size_t row = 0; row < count; row++) {
    const int64_t value = sne_integer_at(values, row * step, width);
    if (out_width == sizeof(sne_int128)) {
      ((int64_t *)out)[2 * row] = value;
      ((int64_t *)out)[2 * row + 1] = value >> 63;
    } else {
      sne_exact_store(out, row, value, out_width);
    }
  }
}

SNE_INLINE void convert_to(const void *values, uint32_t width, size_t count, void *out,
                           uint32_t out_width) {
  SNE_WITH_WIDTH(width, convert, values, count, out, out_width);
}

SNE_VECTORISED void sne_exact_convert(const void *values, uint32_t width, size_t count, void *out,
                                      uint32_t out_width) {
  SNE_WITH_WIDTH(out_width, convert_to, values, width, count, out);
}

sne_status sne_exact_resized(const sne_vector *flat, size_t count, uint32_t width, sne_arena *arena,
                             const void **values) {
  *values = flat->values;
  if (flat->type->width == width) return SNE_OK;
  void *resized;
  SNE_ASSIGN(resized, sne_arena_allocate(arena, count * width));
  sne_exact_convert(flat->values, flat->type->width, count, resized, width);
  *values = resized;
  return SNE_OK;
}

SNE_INLINE void blend(const void *values, const uint8_t *flags, size_t count, void *restrict out,
                      uint32_t width) {
  const uint32_t word_width = SNE_MIN(width, 8);
  const size_t words = width / word_width;
  for (size_t row = 0; row < count; row++) {
    for (size_t at = row * words; at < (row + 1) * words; at++) {
      const int64_t old = sne_integer_at(out, at, word_width);
      const int64_t change = (old ^ sne_integer_at(values, at, word_width)) & -(int64_t)flags[row];
      sne_exact_store(out, at, old ^ change, word_width);
    }
  }
}

SNE_VECTORISED void sne_blend(const void *values, uint32_t width, const uint8_t *flags,
                              size_t count, void *out) {
  SNE_WITH_WIDTH(width, blend, values, flags, count, out);
}

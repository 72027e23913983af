// Vectorised passes over flat values, shared by the number kernels and the evaluator.
#ifndef SNE_FUNCTION_PASSES_H
#define SNE_FUNCTION_PASSES_H

#include "vector/vector.h"

// Runs `body(arguments..., width)` with the width of an integer of up to 64 bits as a constant.
#define SNE_WITH_INTEGER_WIDTH(width, body, ...) \
  switch (width) {                               \
    case 1: body(__VA_ARGS__, 1); break;         \
    case 2: body(__VA_ARGS__, 2); break;         \
    case 4: body(__VA_ARGS__, 4); break;         \
    default: body(__VA_ARGS__, 8); break;        \
  }

// An exact number is an integer, or a decimal's unscaled value, of any width.
SNE_INLINE sne_int128 sne_exact_load(const void *values, size_t row, uint32_t width) {
  if (width < sizeof(sne_int128)) return sne_integer_at(values, row, width);
  sne_int128 value;
  memcpy(&value, (const uint8_t *)values + row * sizeof value, sizeof value);
  return value;
}

SNE_INLINE sne_int128 sne_exact_at(const sne_vector *flat, size_t row) {
  return sne_exact_load(flat->values, row, flat->type->width);
}

// Keeps the low bits of the value.
SNE_INLINE void sne_exact_store(void *values, size_t row, sne_int128 value, uint32_t width) {
  switch (width) {
    case 1: ((int8_t *)values)[row] = (int8_t)value; break;
    case 2: ((int16_t *)values)[row] = (int16_t)value; break;
    case 4: ((int32_t *)values)[row] = (int32_t)value; break;
    case 8: ((int64_t *)values)[row] = (int64_t)value; break;
    default:
      ((int64_t *)values)[2 * row] = (int64_t)value;
      ((int64_t *)values)[2 * row + 1] = (int64_t)(value >> 64);
  }
}

// The least b such that all the exact numbers, those of null rows too, are in [-2^b, 2^b). It lets
// a kernel rule out overflow for a whole batch, or work in fewer bits than its types have.
uint32_t sne_exact_bits(const sne_vector *flat, size_t count);
// Widens exact numbers, or keeps their low bits.
void sne_exact_convert(const void *values, uint32_t width, size_t count, void *out,
                       uint32_t out_width);
// The same into an arena, without a copy if the width stays.
SNE_STATUS sne_exact_resized(const sne_vector *flat, size_t count, uint32_t width, sne_arena *arena,
                             const void **values);

// out[i] = flags[i] ? values[i] : out[i]
void sne_blend(const void *values, uint32_t width, const uint8_t *flags, size_t count, void *out);
#endif

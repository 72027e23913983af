#include "format/packing.h"

#include "vector/type.h"

typedef uint16_t unaligned16 __attribute__((aligned(1)));
typedef uint32_t unaligned32 __attribute__((aligned(1)));
typedef uint64_t unaligned64 __attribute__((aligned(1)));

// Of a distance of `size` bytes, the size of the first plane. The second has the rest.
SNE_INLINE uint32_t low_plane_size(uint32_t size) {
  return size == 3 ? 2 : size == 5 || size == 6 ? 4 : size;
}

SNE_INLINE void store_unsigned(void *plane, size_t index, uint64_t value, uint32_t size) {
  if (size == 1) ((uint8_t *)plane)[index] = (uint8_t)value;
  if (size == 2) ((unaligned16 *)plane)[index] = (uint16_t)value;
  if (size == 4) ((unaligned32 *)plane)[index] = (uint32_t)value;
  if (size == 8) ((unaligned64 *)plane)[index] = value;
}

SNE_INLINE uint64_t load_unsigned(const void *plane, size_t index, uint32_t size) {
  switch (size) {
    case 1: return ((const uint8_t *)plane)[index];
    case 2: return ((const unaligned16 *)plane)[index];
    case 4: return ((const unaligned32 *)plane)[index];
    case 8: return ((const unaligned64 *)plane)[index];
    default: return 0;
  }
}

// Runs `body(arguments..., size)` with each size that a value of `width` can pack to as a constant.
#define WITH_PACKED_SIZE(size, width, body, ...) \
  switch (size) {                                \
    case 0: body(__VA_ARGS__, 0); break;         \
    case 1: body(__VA_ARGS__, 1); break;         \
    case 2:                                      \
      if ((width) >= 2) body(__VA_ARGS__, 2);    \
      break;                                     \
    case 3:                                      \
      if ((width) >= 4) body(__VA_ARGS__, 3);    \
      break;                                     \
    case 4:                                      \
      if ((width) >= 4) body(__VA_ARGS__, 4);    \
      break;                                     \
    case 5:                                      \
      if ((width) == 8) body(__VA_ARGS__, 5);    \
      break;                                     \
    case 6:                                      \
      if ((width) == 8) body(__VA_ARGS__, 6);    \
      break;                                     \
    default:                                     \
      if ((width) == 8) body(__VA_ARGS__, 8);    \
      break;                                     \
  }

// The bounds are found in the values' own type, which packs the most into a register.
#define DEFINE_BOUNDS(storage, type, name)                                                      \
  SNE_INLINE void bounds_##name(const type *values, size_t count, int64_t *min, int64_t *max) { \
    type least = values[0];                                                                     \
    type most = values[0];                                                                      \
    for (size_t i = 0; i < count; i++) {                                                        \
      least = SNE_MIN(least, values[i]);                                                        \
      most = SNE_MAX(most, values[i]);                                                          \
    }                                                                                           \
    *min = (int64_t)least;                                                                      \
    *max = (int64_t)most;                                                                       \
  }
SNE_INTEGER_STORAGES(DEFINE_BOUNDS)

SNE_INLINE void write_planes(const void *restrict values, uint32_t width, size_t count,
                             uint64_t base, uint8_t *restrict out, uint32_t size) {
  const uint32_t low = low_plane_size(size);
  for (size_t i = 0; i < count; i++) {
    store_unsigned(out, i, load_unsigned(values, i, width) - base, low);
  }
  if (low == size) return;
  for (size_t i = 0; i < count; i++) {
    const uint64_t distance = load_unsigned(values, i, width) - base;
    const uint64_t high = width == 4 ? (uint32_t)distance >> 16 : distance >> 8 * low;
    store_unsigned(out + count * low, i, high, size - low);
  }
}

SNE_INLINE uint8_t *pack(const void *values, uint32_t count, uint8_t *out, uint32_t width) {
  int64_t min;
  int64_t max;
  switch (width) {
    case 1: bounds_int8(values, count, &min, &max); break;
    case 2: bounds_int16(values, count, &min, &max); break;
    case 4: bounds_int32(values, count, &min, &max); break;
    default: bounds_int64(values, count, &min, &max); break;
  }
  uint32_t size = (sne_bit_width((uint64_t)max - (uint64_t)min) + 7) / 8;
  if (size == 7) size = 8;
  const uint64_t zigzag = (uint64_t)min << 1 ^ (uint64_t)(min >> 63);
  const uint32_t base_size = (sne_bit_width(zigzag) + 7) / 8;
  *out++ = (uint8_t)(base_size << 4 | size);
  memcpy(out, &zigzag, sizeof zigzag);
  out += base_size;
  WITH_PACKED_SIZE(size, width, write_planes, values, width, count, (uint64_t)min, out)
  return out + (size_t)count * size;
}

SNE_VECTORISED
uint8_t *sne_pack_integers(const void *values, uint32_t width, uint32_t count, uint8_t *out) {
  switch (width) {
    case 1: return pack(values, count, out, 1);
    case 2: return pack(values, count, out, 2);
    case 4: return pack(values, count, out, 4);
    default: return pack(values, count, out, 8);
  }
}

SNE_INLINE void read_planes(const uint8_t *restrict in, uint32_t width, size_t count, uint64_t base,
                            void *restrict values, uint32_t size) {
  const uint32_t low = low_plane_size(size);
  for (size_t i = 0; i < count; i++) {
    uint64_t distance = load_unsigned(in, i, low);
    if (low != size) distance |= load_unsigned(in + count * low, i, size - low) << 8 * low;
    store_unsigned(values, i, base + distance, width);
  }
}

SNE_INLINE void unpack(const uint8_t *in, uint32_t size, uint32_t count, uint64_t base,
                       void *values, uint32_t width){
    WITH_PACKED_SIZE(size, width, read_planes, in, width, count, base, values)}

SNE_VECTORISED
    bool sne_unpack_integers(sne_bytes *in, uint32_t width, uint32_t count, void *values) {
  const uint8_t *tag = sne_bytes_take(in, 1);
  if (!tag) return false;
  const uint32_t base_size = *tag >> 4;
  const uint32_t size = *tag & 15;
  if (base_size > 8 || size > width || size == 7) return false;
  const uint8_t *data = sne_bytes_take(in, base_size + (size_t)count * size);
  if (!data) return false;
  const uint64_t zigzag = base_size ? sne_load64(data) & UINT64_MAX >> (64 - 8 * base_size) : 0;
  const uint64_t base = zigzag >> 1 ^ -(zigzag & 1);
  switch (width) {
    case 1: unpack(data + base_size, size, count, base, values, 1); break;
    case 2: unpack(data + base_size, size, count, base, values, 2); break;
    case 4: unpack(data + base_size, size, count, base, values, 4); break;
    default: unpack(data + base_size, size, count, base, values, 8); break;
  }
  return true;
}

#define LOW_BITS 0x0101010101010101ULL

uint8_t *sne_pack_bits(const uint8_t *flags, uint32_t count, uint8_t *out) {
  uint32_t i = 0;
  // The product gathers the low bit of each byte in the top byte.
  for (; i + 8 <= count; i += 8) {
    *out++ = (uint8_t)((sne_load64(flags + i) & LOW_BITS) * 0x0102040810204080ULL >> 56);
  }
  if (i == count) return out;
  uint32_t last = 0;
  for (; i < count; i++) last |= (flags[i] & 1U) << i % 8;
  *out++ = (uint8_t)last;
  return out;
}

bool sne_unpack_bits(sne_bytes *in, uint32_t count, uint8_t *flags) {
  const uint8_t *bits = sne_bytes_take(in, (count + 7) / 8);
  if (!bits) return false;
  uint32_t i = 0;
  // Each byte keeps its own bit of a copy, and the sum carries that to the byte's top.
  for (; i + 8 <= count; i += 8) {
    const uint64_t kept = bits[i / 8] * LOW_BITS & 0x8040201008040201ULL;
    store_unsigned(flags + i, 0, (kept + 0x7f * LOW_BITS) >> 7 & LOW_BITS, 8);
  }
  for (; i < count; i++) flags[i] = bits[i / 8] >> i % 8 & 1;
  return true;
}

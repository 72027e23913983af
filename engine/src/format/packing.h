// The encodings of a block's numbers, chosen to vectorise in both directions.
//
// Integers are a tag (the base's size << 4 | the bytes per value), the least value as a zigzag base
// in as few bytes as hold it, and each value's distance from that. A distance of 3, 5 or 6 bytes
// lies in two planes of 4, 2 or 1; a constant has none. Bits are flags, eight to a byte.
#ifndef SNE_FORMAT_PACKING_H
#define SNE_FORMAT_PACKING_H

#include "base/platform.h"
#include "sne.h"

// The most that packing writes beyond the size of its input.
#define SNE_PACKING_OVERHEAD 9

// These return the end of what they wrote. `count` is at least 1, and `width` 1, 2, 4 or 8.
uint8_t *sne_pack_integers(const void *values, uint32_t width, uint32_t count, uint8_t *out);
uint8_t *sne_pack_bits(const uint8_t *flags, uint32_t count, uint8_t *out);

// These consume from `in`, which must be padded, and return false if it is malformed.
bool sne_unpack_integers(sne_bytes *in, uint32_t width, uint32_t count, void *values);
bool sne_unpack_bits(sne_bytes *in, uint32_t count, uint8_t *flags);

// Consumes `size` bytes and gives their start, or NULL if there are too few.
SNE_INLINE const uint8_t *sne_bytes_take(sne_bytes *in, size_t size) {
  if (size > in->size) return NULL;
  const uint8_t *start = in->data;
  *in = (sne_bytes){start + size, in->size - size};
  return start;
}

#endif

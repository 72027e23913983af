// Values are taken in groups of eight. A group of equal ones starts a repeating run; any other is
// bit-packed.
#include "format/parquet/write/runs.h"

#include "format/parquet/write/thrift_output.h"

#define GROUP 8
// The most that a header of one byte can count.
#define MAX_PACKED_GROUPS 63
// For a group's header, and for stores of whole words.
#define GROUP_OVERHEAD 2
#define SLACK 64

// In all that follow, `size` is the bytes of a value in memory: 1 or 4.
SNE_INLINE uint64_t value_at(const uint8_t *values, size_t index, uint32_t size) {
  return size == 1 ? values[index] : sne_load32(values + index * 4);
}

SNE_INLINE bool group_is_all(const uint8_t *group, uint64_t value, uint32_t size) {
  const uint64_t word = value * (size == 1 ? 0x0101010101010101ULL : 0x100000001ULL);
  uint64_t difference = 0;
  for (size_t i = 0; i < size; i++) difference |= sne_load64(group + i * 8) ^ word;
  return !difference;
}

SNE_INLINE uint64_t pack_four(const uint8_t *values, uint32_t width, uint32_t size) {
  const uint64_t low = value_at(values, 0, size) | value_at(values, 1, size) << width;
  const uint64_t high = value_at(values, 2, size) | value_at(values, 3, size) << width;
  return low | high << 2 * width;
}

// A group takes `width` bytes.
SNE_INLINE void pack_group(const uint8_t *group, uint32_t width, uint8_t *out, uint32_t size) {
  if (size == 1 || width <= 16) {
    const uint64_t low = pack_four(group, width, size);
    const uint64_t high = pack_four(group + 4 * size, width, size);
    if (size == 1 || width <= 8) {
      sne_store64(out, low | high << 4 * width);
    } else {
      sne_store64(out, low | high << (4 * width - 1) << 1);
      sne_store64(out + 8, high >> (64 - 4 * width));
    }
    return;
  }
  uint64_t pending = 0;
  for (uint32_t i = 0, bits = 0; i < GROUP; i++) {
    pending |= value_at(group, i, size) << bits;
    bits += width;
    sne_store64(out, pending);
    out += bits / 8;
    pending >>= bits & ~7U;
    bits %= 8;
  }
}

SNE_INLINE size_t end_of_repeats(const uint8_t *values, size_t at, size_t count, uint32_t size) {
  const uint64_t value = value_at(values, at, size);
  while (at + GROUP <= count && group_is_all(values + at * size, value, size)) at += GROUP;
  while (at < count && value_at(values, at, size) == value) at++;
  return at;
}

SNE_INLINE uint8_t *write_runs(const uint8_t *values, size_t count, uint32_t width, uint8_t *out,
                               uint32_t size) {
  for (size_t at = 0; at < count;) {
    const size_t end = end_of_repeats(values, at, count, size);
    if (end - at >= GROUP || end == count) {
      out = sne_varint_write((end - at) << 1, out);
      sne_store64(out, value_at(values, at, size));
      out += (width + 7) / 8;
      at = end;
      continue;
    }
    uint8_t *header = out++;
    uint32_t groups = 0;
    for (; groups < MAX_PACKED_GROUPS && at + GROUP <= count; groups++) {
      if (group_is_all(values + at * size, value_at(values, at, size), size)) break;
      pack_group(values + at * size, width, out, size);
      out += width;
      at += GROUP;
    }
    if (groups < MAX_PACKED_GROUPS && at < count && count - at < GROUP) {
      uint8_t last[GROUP * sizeof(uint32_t)] = {0};
      memcpy(last, values + at * size, (count - at) * size);
      pack_group(last, width, out, size);
      out += width;
      at = count;
      groups++;
    }
    *header = (uint8_t)(groups << 1 | 1);
  }
  return out;
}

SNE_VECTORISED static uint8_t *write_any(const void *values, size_t count, uint32_t width,
                                         uint8_t *out, uint32_t size) {
  return size == 1 ? write_runs(values, count, width, out, 1)
                   : write_runs(values, count, width, out, 4);
}

static sne_status append(const void *values, size_t count, uint32_t width, sne_buffer *out,
                         uint32_t size) {
  SNE_TRY(sne_buffer_reserve(out, count / GROUP * (width + GROUP_OVERHEAD) + SLACK));
  out->size = (size_t)(write_any(values, count, width, out->data + out->size, size) - out->data);
  return SNE_OK;
}

sne_status sne_runs_write_levels(const uint8_t *levels, size_t count, uint32_t width,
                                 sne_buffer *out) {
  return append(levels, count, width, out, sizeof *levels);
}

sne_status sne_runs_write_codes(const uint32_t *codes, size_t count, uint32_t width,
                                sne_buffer *out) {
  return append(codes, count, width, out, sizeof *codes);
}

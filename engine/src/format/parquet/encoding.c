#include "format/parquet/encoding.h"

#include "format/parquet/rle.h"
#include "vector/string.h"

static sne_status malformed(void) {
  return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's values are malformed");
}

static sne_status too_large(void) {
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a page decodes to over %zu MB",
                  SNE_PARQUET_MAX_PAGE_SIZE / SNE_MB);
}

uint32_t sne_parquet_decoded_width(sne_parquet_physical physical) {
  switch (physical) {
    case SNE_PARQUET_BOOLEAN: return 1;
    case SNE_PARQUET_INT32:
    case SNE_PARQUET_FLOAT: return 4;
    case SNE_PARQUET_INT64:
    case SNE_PARQUET_DOUBLE: return 8;
    case SNE_PARQUET_INT96: return 12;
    default: return sizeof(sne_string);
  }
}

static sne_status decode_plain_booleans(sne_bytes input, uint32_t count, uint8_t *values) {
  if (count > input.size * 8) return malformed();
  for (uint32_t i = 0; i < count; i++) values[i] = input.data[i / 8] >> i % 8 & 1;
  return SNE_OK;
}

static sne_status decode_rle_booleans(sne_bytes input, uint32_t count, uint8_t *values) {
  enum { BLOCK = 1024 };
  if (input.size < 4 || sne_load32(input.data) > input.size - 4) return malformed();
  sne_rle rle = sne_rle_over((sne_bytes){input.data + 4, sne_load32(input.data)}, 1);
  uint32_t block[BLOCK + SNE_RLE_SLACK];
  for (uint32_t first = 0; first < count; first += BLOCK) {
    const uint32_t size = SNE_MIN(count - first, BLOCK);
    if (!sne_rle_decode(&rle, first, size, block)) return malformed();
    for (uint32_t i = 0; i < size; i++) values[first + i] = (uint8_t)block[i];
  }
  return SNE_OK;
}

static sne_status decode_plain_strings(sne_bytes input, uint32_t count, sne_string *strings) {
  size_t at = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t length = sne_load32(input.data + at);
    const uint8_t *data = input.data + at + 4;
    at += (size_t)length + 4;
    if (SNE_UNLIKELY(at > input.size)) return malformed();
    strings[i] = sne_string_view(data, length);
  }
  return SNE_OK;
}

static sne_status decode_fixed_strings(sne_bytes input, uint32_t count, uint32_t length,
                                       sne_string *strings) {
  if ((uint64_t)count * length > input.size) return malformed();
  for (size_t i = 0; i < count; i++) strings[i] = sne_string_view(input.data + i * length, length);
  return SNE_OK;
}

// Adds up one miniblock's deltas. Sums wrap, so 32-bit values are the low halves of 64-bit ones.
SNE_INLINE void sum_deltas(const uint8_t *packed, uint32_t bits, uint64_t min_delta, size_t count,
                           uint64_t *last, uint8_t *values, uint32_t width) {
  const uint64_t mask = bits == 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
  uint64_t value = *last;
  for (size_t i = 0; i < count; i++) {
    const uint8_t *at = packed + i * bits / 8;
    const uint32_t shift = i * bits % 8;
    uint64_t delta = sne_load64(at) >> shift;
    if (SNE_UNLIKELY(bits + shift > 64)) delta |= (uint64_t)at[8] << (64 - shift);
    value += min_delta + (delta & mask);
    memcpy(values + i * width, &value, width);
  }
  *last = value;
}

// Leaves `in` after the last miniblock that has a value.
static sne_status decode_deltas(sne_thrift *in, uint32_t count, uint32_t width, void *values) {
  const uint64_t block_size = sne_thrift_varint(in);
  const uint64_t miniblocks = sne_thrift_varint(in);
  const uint64_t total = sne_thrift_varint(in);
  uint64_t last = (uint64_t)sne_thrift_zigzag(in);
  if (in->failed || total != count || !block_size || block_size > INT32_MAX || !miniblocks ||
      block_size % miniblocks || block_size / miniblocks % 8) {
    return malformed();
  }
  const uint64_t miniblock_size = block_size / miniblocks;
  memcpy(values, &last, width);
  for (size_t done = 1; done < count;) {
    const uint64_t min_delta = (uint64_t)sne_thrift_zigzag(in);
    const sne_bytes widths = sne_thrift_take(in, miniblocks);
    if (in->failed) return malformed();
    for (size_t i = 0; i < widths.size && done < count; i++) {
      const uint32_t bits = widths.data[i];
      const sne_bytes packed = sne_thrift_take(in, miniblock_size * bits / 8);
      if (in->failed || bits > 64) return malformed();
      const size_t size = SNE_MIN(miniblock_size, count - done);
      uint8_t *out = (uint8_t *)values + done * width;
      if (width == 4) {
        sum_deltas(packed.data, bits, min_delta, size, &last, out, 4);
      } else {
        sum_deltas(packed.data, bits, min_delta, size, &last, out, 8);
      }
      done += size;
    }
  }
  return SNE_OK;
}

static sne_status decode_delta_lengths(sne_thrift *in, uint32_t count, sne_arena *arena,
                                       sne_string *strings) {
  uint32_t *lengths;
  SNE_SCRATCH(lengths, arena, count);
  SNE_TRY(decode_deltas(in, count, sizeof *lengths, lengths));
  for (uint32_t i = 0; i < count; i++) {
    const sne_bytes text = sne_thrift_take(in, lengths[i]);
    strings[i] = sne_string_view(text.data, (uint32_t)text.size);
  }
  return in->failed ? malformed() : SNE_OK;
}

// Each value is a prefix of the one before it, and a suffix.
static sne_status decode_delta_strings(sne_thrift *in, uint32_t count, sne_arena *arena,
                                       sne_string *strings) {
  uint32_t *prefixes;
  SNE_SCRATCH(prefixes, arena, count);
  SNE_TRY(decode_deltas(in, count, sizeof *prefixes, prefixes));
  SNE_TRY(decode_delta_lengths(in, count, arena, strings));
  uint64_t size = 0;
  uint64_t length = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (prefixes[i] > length) return malformed();
    length = (uint64_t)prefixes[i] + strings[i].length;
    size += length;
  }
  if (size > SNE_PARQUET_MAX_PAGE_SIZE) return too_large();
  uint8_t *text;
  SNE_SCRATCH(text, arena, size);
  const uint8_t *previous = text;
  for (uint32_t i = 0; i < count; i++) {
    memcpy(text, previous, prefixes[i]);
    memcpy(text + prefixes[i], sne_string_data(&strings[i]), strings[i].length);
    strings[i] = sne_string_view(text, prefixes[i] + strings[i].length);
    previous = text;
    text += strings[i].length;
  }
  return SNE_OK;
}

static sne_status decode_byte_arrays(const sne_parquet_field *field, sne_parquet_encoding encoding,
                                     sne_bytes input, uint32_t count, sne_arena *arena,
                                     sne_string *strings) {
  const bool is_fixed = field->physical == SNE_PARQUET_FIXED_BYTES;
  sne_thrift in = sne_thrift_over(input);
  if (encoding == SNE_PARQUET_PLAIN) {
    return is_fixed ? decode_fixed_strings(input, count, field->fixed_size, strings)
                    : decode_plain_strings(input, count, strings);
  }
  if (encoding == SNE_PARQUET_DELTA_BYTE_ARRAY) {
    return decode_delta_strings(&in, count, arena, strings);
  }
  return decode_delta_lengths(&in, count, arena, strings);
}

// BYTE_STREAM_SPLIT is absent because Spark's vectorised reader rejects it: its error must stand.
static bool is_readable(sne_parquet_physical physical, sne_parquet_encoding encoding) {
  switch (encoding) {
    case SNE_PARQUET_PLAIN: return true;
    case SNE_PARQUET_RLE: return physical == SNE_PARQUET_BOOLEAN;
    case SNE_PARQUET_DELTA_BINARY_PACKED:
      return physical == SNE_PARQUET_INT32 || physical == SNE_PARQUET_INT64;
    case SNE_PARQUET_DELTA_LENGTH_BYTE_ARRAY: return physical == SNE_PARQUET_BYTES;
    case SNE_PARQUET_DELTA_BYTE_ARRAY: return physical >= SNE_PARQUET_BYTES;
    default: return false;
  }
}

sne_status sne_parquet_decode(const sne_parquet_field *field, sne_parquet_encoding encoding,
                              sne_bytes input, uint32_t count, sne_arena *arena,
                              const void **values) {
  const sne_parquet_physical physical = field->physical;
  if (!is_readable(physical, encoding)) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "encoding %d of physical type %d", (int)encoding,
                    (int)physical);
  }
  const uint32_t width = sne_parquet_decoded_width(physical);
  const size_t size = (size_t)count * width;
  const bool is_number = physical != SNE_PARQUET_BOOLEAN && physical < SNE_PARQUET_BYTES;
  if (!count || (is_number && encoding == SNE_PARQUET_PLAIN)) {
    *values = input.data;
    return size <= input.size ? SNE_OK : malformed();
  }
  if (size > SNE_PARQUET_MAX_PAGE_SIZE) return too_large();
  void *decoded;
  SNE_ASSIGN(decoded, sne_arena_allocate(arena, size));
  *values = decoded;
  if (is_number) {
    sne_thrift in = sne_thrift_over(input);
    return decode_deltas(&in, count, width, decoded);
  }
  if (physical != SNE_PARQUET_BOOLEAN) {
    return decode_byte_arrays(field, encoding, input, count, arena, decoded);
  }
  return encoding == SNE_PARQUET_RLE ? decode_rle_booleans(input, count, decoded)
                                     : decode_plain_booleans(input, count, decoded);
}

#include "format/parquet/write/plain.h"

#include "format/parquet/calendar.h"
#include "function/time/calendar.h"
#include "vector/record.h"

#define INT96_SIZE 12
#define LENGTH_SIZE 4
// Short strings and decimals are stored as this many bytes, of which the next value takes some.
#define WIDE_STORE 16

size_t sne_parquet_plain_size(const sne_parquet_field *leaf, const sne_vector *values,
                              size_t count) {
  switch (leaf->physical) {
    case SNE_PARQUET_INT32: return count * sizeof(int32_t);
    case SNE_PARQUET_INT96: return count * INT96_SIZE;
    case SNE_PARQUET_FIXED_BYTES: return count * leaf->fixed_size;
    case SNE_PARQUET_BYTES: break;
    default: return count * values->type->width;
  }
  const sne_string *strings = values->values;
  size_t size = count * LENGTH_SIZE;
  if (values->indices) {
    for (size_t i = 0; i < count; i++) size += strings[values->indices[i]].length;
  } else {
    for (size_t i = 0; i < count; i++) size += strings[i].length;
  }
  return size;
}

SNE_VECTORISED static void write_narrowed(const int64_t *restrict values, size_t count,
                                          uint8_t *restrict out) {
  for (size_t i = 0; i < count; i++) {
    const int32_t value = (int32_t)values[i];
    memcpy(out + i * sizeof value, &value, sizeof value);
  }
}

// Nanoseconds of the day, then a Julian day. The sum wraps and the division truncates, as Spark's.
static void write_int96(const int64_t *micros, size_t count, uint8_t *out) {
  for (size_t i = 0; i < count; i++, out += INT96_SIZE) {
    const int64_t julian = micros[i] + SNE_PARQUET_JULIAN_DAY_OF_1970 * SNE_MICROS_PER_DAY;
    const int32_t day = (int32_t)(julian / SNE_MICROS_PER_DAY);
    sne_store64(out, (uint64_t)(julian % SNE_MICROS_PER_DAY * 1000));
    memcpy(out + 8, &day, sizeof day);
  }
}

static void write_big_endian(const sne_vector *decimals, size_t count, uint32_t size,
                             uint8_t *out) {
  const bool is_wide = decimals->type->storage == SNE_INT128;
  for (size_t i = 0; i < count; i++, out += size) {
    const sne_int128 value = is_wide ? ((const sne_int128 *)decimals->values)[i]
                                     : ((const int64_t *)decimals->values)[i];
    const sne_uint128 bytes = sne_reverse_bytes128((sne_uint128)value << (128 - 8 * size));
    memcpy(out, &bytes, WIDE_STORE);
  }
}

SNE_VECTORISED static void write_strings(const sne_string *strings, size_t count, uint8_t *out) {
  for (size_t i = 0; i < count; i++) {
    const uint32_t length = strings[i].length;
    // A short string's view is its encoding.
    memcpy(out, &strings[i], WIDE_STORE);
    out += LENGTH_SIZE;
    if (length > SNE_STRING_INLINE) memcpy(out, strings[i].pointer, length);
    out += length;
  }
}

sne_status sne_parquet_plain_write(const sne_parquet_field *leaf, const sne_vector *values,
                                   size_t count, sne_buffer *out) {
  if (!count) return SNE_OK;
  const size_t size = sne_parquet_plain_size(leaf, values, count);
  SNE_TRY(sne_buffer_reserve(out, size + WIDE_STORE));
  uint8_t *start = out->data + out->size;
  out->size += size;
  if (leaf->physical == SNE_PARQUET_BYTES) {
    write_strings(values->values, count, start);
  } else if (leaf->physical == SNE_PARQUET_FIXED_BYTES) {
    write_big_endian(values, count, leaf->fixed_size, start);
  } else if (leaf->physical == SNE_PARQUET_INT96) {
    write_int96(values->values, count, start);
  } else if (size < count * values->type->width) {
    write_narrowed(values->values, count, start);
  } else {
    memcpy(start, values->values, size);
  }
  return SNE_OK;
}

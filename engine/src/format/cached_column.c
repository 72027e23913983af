#include "format/cached_column.h"

#include "format/packing.h"
#include "vector/record.h"
#include "vector/selection.h"

#define INTERVAL_SIZE 16
// In place of a difference, says that a whole value follows.
#define DELTA_ESCAPE INT8_MIN

enum scheme { PLAIN, RUN_LENGTH, DICTIONARY, BIT_SET, INT_DELTA, LONG_DELTA };

typedef struct decoder {
  sne_bytes in;
  const sne_type *type;
  bool is_interval;
  sne_arena *arena;
} decoder;

static sne_status damaged(void) {
  return SNE_FAIL(SNE_ERROR_CORRUPT, "a column of a cached table is damaged");
}

SNE_INLINE bool take_count(sne_bytes *in, uint32_t *count) {
  const uint8_t *bytes = sne_bytes_take(in, sizeof *count);
  if (bytes) *count = sne_load32(bytes);
  return bytes;
}

// Plain values

static bool take_strings(sne_bytes *from, uint32_t count, sne_string *strings) {
  sne_bytes in = *from;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t size;
    if (!take_count(&in, &size) || size > in.size) return false;
    strings[i] = sne_string_view(sne_bytes_take(&in, size), size);
  }
  *from = in;
  return true;
}

static bool take_wide_decimals(sne_bytes *in, uint32_t count, sne_int128 *decimals) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t size;
    if (!take_count(in, &size) || size > SNE_MIN(in->size, SNE_WIDE_DECIMAL_SIZE)) return false;
    decimals[i] = sne_wide_decimal_read(sne_bytes_take(in, size), size);
  }
  return true;
}

static bool take_intervals(sne_bytes *in, uint32_t count, sne_string *intervals) {
  const uint8_t *bytes = sne_bytes_take(in, (size_t)count * INTERVAL_SIZE);
  for (size_t i = 0; bytes && i < count; i++) {
    intervals[i] = sne_string_view(bytes + i * INTERVAL_SIZE, INTERVAL_SIZE);
  }
  return bytes;
}

static bool take_plain(decoder *self, uint32_t count, void *values) {
  const sne_type *type = self->type;
  if (type->storage == SNE_INT128) return take_wide_decimals(&self->in, count, values);
  if (type->storage == SNE_VIEW) {
    return (self->is_interval ? take_intervals : take_strings)(&self->in, count, values);
  }
  const size_t size = (size_t)count * type->width;
  const uint8_t *bytes = sne_bytes_take(&self->in, size);
  if (!bytes) return false;
  if (type->kind == SNE_BOOLEAN) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)values)[i] = bytes[i] == 1;
  } else {
    memcpy(values, bytes, size);
  }
  return true;
}

static SNE_STATUS decode_plain(decoder *self, uint32_t count, const void **values) {
  const sne_type *type = self->type;
  if (count > self->in.size) return damaged();
  const size_t size = (size_t)count * type->width;
  const bool is_as_in_vector = type->width <= sizeof(int64_t) && type->kind != SNE_BOOLEAN;
  if (is_as_in_vector && (uintptr_t)self->in.data % type->width == 0) {
    *values = sne_bytes_take(&self->in, size);
    return *values ? SNE_OK : damaged();
  }
  void *copy;
  SNE_ASSIGN(copy, sne_arena_allocate(self->arena, size));
  *values = copy;
  return take_plain(self, count, copy) ? SNE_OK : damaged();
}

// Compressed values

// Only strings gain enough from work that is done once per entry, in so small a dictionary.
static void set_entries(sne_vector *vector, const uint32_t *indices, uint32_t entry_count) {
  vector->indices = indices;
  if (vector->type->storage != SNE_VIEW) return;
  vector->dictionary_id = sne_dictionary_new_id();
  vector->dictionary_size = entry_count;
}

// Each run is a plain value and then its length:i32.
static SNE_STATUS decode_runs(decoder *self, uint32_t count, sne_vector *vector) {
  const size_t width = self->type->width;
  uint8_t *values;
  uint32_t *indices;
  SNE_SCRATCH(values, self->arena, SNE_MIN(count, self->in.size / sizeof(uint32_t) + 1) * width);
  SNE_SCRATCH(indices, self->arena, count);
  uint32_t run = 0;
  for (uint32_t filled = 0; filled < count; run++) {
    uint32_t length;
    if (!take_plain(self, 1, values + run * width) || !take_count(&self->in, &length) || !length ||
        length > count - filled) {
      return damaged();
    }
    sne_fill(&run, sizeof run, length, indices + filled);
    filled += length;
  }
  vector->values = values;
  set_entries(vector, indices, run);
  return SNE_OK;
}

// Gives the largest.
SNE_VECTORISED static uint16_t widen_codes(const uint8_t *codes, size_t count,
                                           uint32_t *restrict indices) {
  uint16_t largest = 0;
  for (size_t i = 0; i < count; i++) {
    uint16_t code;
    memcpy(&code, codes + i * sizeof code, sizeof code);
    indices[i] = code;
    largest = SNE_MAX(largest, code);
  }
  return largest;
}

// The number of entries:i32, their plain values, and a code:i16 for each value.
static SNE_STATUS decode_dictionary(decoder *self, uint32_t count, sne_vector *vector) {
  uint32_t entry_count;
  if (!take_count(&self->in, &entry_count)) return damaged();
  SNE_TRY(decode_plain(self, entry_count, &vector->values));
  const uint8_t *codes = sne_bytes_take(&self->in, (size_t)count * sizeof(uint16_t));
  uint32_t *indices;
  SNE_SCRATCH(indices, self->arena, count);
  if (!codes || widen_codes(codes, count, indices) >= entry_count) return damaged();
  set_entries(vector, indices, entry_count);
  return SNE_OK;
}

// The number of values:i32, and a bit for each.
static bool take_bits(sne_bytes *in, uint32_t count, uint8_t *flags) {
  uint32_t stated;
  return take_count(in, &stated) && stated == count && sne_unpack_bits(in, count, flags);
}

// Each value is a byte's difference from the one before, or an escape and the whole value.
SNE_INLINE bool take_deltas(sne_bytes in, uint32_t count, uint8_t *restrict values, size_t width) {
  size_t at = 0;
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++) {
    // An escape may lead past the end, but only into the padding.
    if (SNE_UNLIKELY(at >= in.size)) return false;
    const int8_t delta = (int8_t)in.data[at++];
    if (SNE_LIKELY(delta != DELTA_ESCAPE)) {
      value += (uint64_t)delta;
    } else {
      value = sne_load64(in.data + at);
      at += width;
    }
    memcpy(values + i * width, &value, width);
  }
  return at <= in.size;
}

static bool take_packed(decoder *self, uint32_t scheme, uint32_t count, uint8_t *values) {
  const sne_type *type = self->type;
  switch (scheme) {
    case BIT_SET: return type->kind == SNE_BOOLEAN && take_bits(&self->in, count, values);
    case INT_DELTA:
      return type->storage == SNE_INT32 && take_deltas(self->in, count, values, sizeof(int32_t));
    case LONG_DELTA:
      return type->storage == SNE_INT64 && take_deltas(self->in, count, values, sizeof(int64_t));
    default: return false;
  }
}

static SNE_STATUS decode_values(decoder *self, uint32_t count, sne_vector *vector) {
  const sne_type *type = self->type;
  uint32_t scheme = PLAIN;
  const bool has_scheme = type->width <= sizeof(int64_t) || type->kind == SNE_STRING;
  if (has_scheme && !take_count(&self->in, &scheme)) return damaged();
  if (scheme == PLAIN) return decode_plain(self, count, &vector->values);
  if (scheme == RUN_LENGTH) return decode_runs(self, count, vector);
  if (scheme == DICTIONARY) return decode_dictionary(self, count, vector);
  uint8_t *values;
  SNE_SCRATCH(values, self->arena, (size_t)count * type->width);
  vector->values = values;
  return take_packed(self, scheme, count, values) ? SNE_OK : damaged();
}

// Nulls

// Makes a vector of `value_count` values one of all rows. Like a filter, it leaves indices, so
// that only the values of rows that get anywhere are copied.
static SNE_STATUS add_nulls(const uint8_t *null_rows, uint32_t value_count, uint32_t row_count,
                            sne_arena *arena, sne_vector *vector) {
  uint8_t *nulls;
  SNE_SCRATCH_ZEROED(nulls, arena, row_count);
  for (uint32_t i = 0, least = 0; i < row_count - value_count; i++) {
    const uint32_t row = sne_load32(null_rows + i * sizeof row);
    if (row < least || row >= row_count) return damaged();
    nulls[row] = 1;
    least = row + 1;
  }
  uint32_t *indices;
  SNE_SCRATCH(indices, arena, row_count);
  const uint32_t *dense = vector->indices;
  // A null row borrows the next value, or after the last one, the first entry.
  uint32_t row = 0;
  for (uint32_t position = 0; position < value_count; position += nulls[row++] ^ 1) {
    indices[row] = dense ? dense[position] : position;
  }
  memset(indices + row, 0, (row_count - row) * sizeof *indices);
  vector->nulls = nulls;
  vector->indices = indices;
  return SNE_OK;
}

sne_status sne_cached_column_decode(sne_bytes column, const sne_type *type, bool is_interval,
                                    uint32_t row_count, sne_arena *arena, sne_vector *vector) {
  decoder self = {column, type, is_interval, arena};
  uint32_t null_count;
  if (!take_count(&self.in, &null_count) || null_count > row_count) return damaged();
  const uint8_t *null_rows = sne_bytes_take(&self.in, null_count * sizeof(uint32_t));
  if (!null_rows) return damaged();
  const uint32_t value_count = row_count - null_count;
  if (!value_count) return sne_vector_constant(type, NULL, row_count, arena, vector);
  *vector = (sne_vector){type};
  SNE_TRY(decode_values(&self, value_count, vector));
  return null_count ? add_nulls(null_rows, value_count, row_count, arena, vector) : SNE_OK;
}

// A row is a null bit per field in whole words, an 8-byte slot per field, and then the values that
// fit no slot, each padded to 8 bytes. Their slots hold `offset << 32 | size`.
#include "format/unsafe_row.h"

#include "vector/selection.h"

#define FRAME_SIZE sizeof(int64_t)
// A wide decimal takes this much even when it is null.
#define WIDE_DECIMAL_SIZE 16

static size_t null_bits_size(uint32_t column_count) { return ((size_t)column_count + 63) / 64 * 8; }

static size_t slot_offset(uint32_t column_count, uint32_t column) {
  return null_bits_size(column_count) + (size_t)column * 8;
}

static size_t fixed_size(uint32_t column_count) { return slot_offset(column_count, column_count); }

SNE_INLINE void store64(uint8_t *address, uint64_t value) { memcpy(address, &value, sizeof value); }

SNE_INLINE size_t padded_length(const sne_vector *strings, uint32_t row) {
  const sne_string *values = strings->values;
  const size_t length = values[strings->indices ? strings->indices[row] : row].length;
  return sne_vector_is_null(strings, row) ? 0 : sne_round_up(length, 8);
}

uint64_t sne_unsafe_rows_size(const sne_batch *batch) {
  uint64_t size = (uint64_t)batch->count * fixed_size(batch->column_count);
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    if (column->type->storage == SNE_INT128) size += (uint64_t)batch->count * WIDE_DECIMAL_SIZE;
    if (column->type->storage != SNE_VIEW) continue;
    for (uint32_t i = 0; i < batch->count; i++) size += padded_length(column, i);
  }
  return size;
}

// Writing

// The structs of a column that are not null, as rows of their own.
typedef struct nested_rows {
  sne_batch fields;
  const uint32_t *parents;
  size_t *sizes;
} nested_rows;

// Rows being written, and where the next long value goes in each.
typedef struct row_cursors {
  uint8_t *const *starts;
  uint32_t *ends;
  uint32_t count;
} row_cursors;

static sne_status measure_rows(const sne_batch *batch, sne_arena *scratch, size_t **sizes);
static sne_status write_rows(const sne_batch *batch, uint8_t *const *starts, sne_arena *scratch);

static sne_status unnest(const sne_vector *structs, uint32_t count, sne_arena *scratch,
                         nested_rows *nested) {
  uint32_t *parents;
  uint32_t *positions;
  SNE_SCRATCH(parents, scratch, count);
  SNE_SCRATCH(positions, scratch, count);
  uint32_t present = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (sne_vector_is_null(structs, i)) continue;
    parents[present] = i;
    positions[present++] = sne_load32(sne_vector_at(structs, i));
  }
  *nested = (nested_rows){.parents = parents};
  if (!present) return SNE_OK;
  const sne_batch children = {structs->children, structs->type->child_count, count};
  SNE_TRY(sne_batch_select(&children, positions, present, scratch, &nested->fields));
  return measure_rows(&nested->fields, scratch, &nested->sizes);
}

static sne_status measure_rows(const sne_batch *batch, sne_arena *scratch, size_t **sizes) {
  size_t least = fixed_size(batch->column_count);
  for (uint32_t c = 0; c < batch->column_count; c++) {
    if (batch->columns[c].type->storage == SNE_INT128) least += WIDE_DECIMAL_SIZE;
  }
  size_t *size;
  SNE_SCRATCH(size, scratch, batch->count);
  for (uint32_t i = 0; i < batch->count; i++) size[i] = least;
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    if (column->type->storage == SNE_VIEW) {
      for (uint32_t i = 0; i < batch->count; i++) size[i] += padded_length(column, i);
    } else if (column->type->storage == SNE_NESTED) {
      nested_rows nested;
      SNE_TRY(unnest(column, batch->count, scratch, &nested));
      for (uint32_t i = 0; i < nested.fields.count; i++) size[nested.parents[i]] += nested.sizes[i];
    }
  }
  *sizes = size;
  return SNE_OK;
}

SNE_INLINE void write_slots(const sne_vector *column, const row_cursors *rows, size_t slot,
                            uint32_t width) {
  const uint8_t *values = column->values;
  const uint32_t *indices = column->indices ? column->indices : sne_all_rows();
  uint8_t *const *starts = rows->starts;
  for (uint32_t i = 0, count = rows->count; i < count; i++) {
    uint64_t value = 0;
    memcpy(&value, values + (size_t)indices[i] * width, SNE_MIN(width, sizeof value));
    store64(starts[i] + slot, value);
  }
}

// Points a slot at the next `padded` bytes of its row, and gives their address.
SNE_INLINE uint8_t *claim(const row_cursors *rows, uint32_t row, size_t slot, size_t size,
                          size_t padded) {
  const uint64_t offset = rows->ends[row];
  store64(rows->starts[row] + slot, offset << 32 | size);
  rows->ends[row] += (uint32_t)padded;
  return rows->starts[row] + offset;
}

static void write_strings(const sne_vector *column, const row_cursors *rows, size_t slot) {
  for (uint32_t i = 0; i < rows->count; i++) {
    if (sne_vector_is_null(column, i)) continue;
    const sne_string *string = sne_vector_at(column, i);
    const size_t padded = sne_round_up(string->length, 8);
    uint8_t *out = claim(rows, i, slot, string->length, padded);
    if (string->length > SNE_STRING_INLINE) {
      store64(out + padded - 8, 0);
      memcpy(out, string->pointer, string->length);
      continue;
    }
    if (padded > 0) store64(out, sne_load64(string->inlined));
    if (padded > 8) store64(out + 8, sne_load32(string->inlined + 8));
  }
}

SNE_INLINE sne_uint128 reverse_bytes(sne_uint128 value) {
  return (sne_uint128)__builtin_bswap64((uint64_t)value) << 64 |
         __builtin_bswap64((uint64_t)(value >> 64));
}

// As BigInteger.toByteArray: the fewest big-endian bytes that hold the sign too.
static void write_wide_decimals(const sne_vector *column, const row_cursors *rows, size_t slot) {
  for (uint32_t i = 0; i < rows->count; i++) {
    uint32_t size = 0;
    sne_uint128 bytes = 0;
    if (!sne_vector_is_null(column, i)) {
      sne_int128 value;
      memcpy(&value, sne_vector_at(column, i), sizeof value);
      const sne_uint128 magnitude = (sne_uint128)(value < 0 ? ~value : value);
      const uint64_t high = (uint64_t)(magnitude >> 64);
      size = (high ? 64 + sne_bit_width(high) : sne_bit_width((uint64_t)magnitude)) / 8 + 1;
      bytes = reverse_bytes((sne_uint128)value << (128 - 8 * size));
    }
    memcpy(claim(rows, i, slot, size, WIDE_DECIMAL_SIZE), &bytes, sizeof bytes);
  }
}

static sne_status write_structs(const sne_vector *column, const row_cursors *rows, size_t slot,
                                sne_arena *scratch) {
  nested_rows nested;
  SNE_TRY(unnest(column, rows->count, scratch, &nested));
  uint8_t **starts;
  SNE_SCRATCH(starts, scratch, rows->count);
  for (uint32_t i = 0; i < nested.fields.count; i++) {
    starts[i] = claim(rows, nested.parents[i], slot, nested.sizes[i], nested.sizes[i]);
  }
  return write_rows(&nested.fields, starts, scratch);
}

static sne_status write_rows(const sne_batch *batch, uint8_t *const *starts, sne_arena *scratch) {
  row_cursors rows = {starts, NULL, batch->count};
  uint32_t *null_rows;
  SNE_SCRATCH(rows.ends, scratch, batch->count);
  SNE_SCRATCH(null_rows, scratch, batch->count);
  for (uint32_t i = 0; i < rows.count; i++)
    rows.ends[i] = (uint32_t)fixed_size(batch->column_count);
  for (size_t word = 0; word < null_bits_size(batch->column_count); word += 8) {
    for (uint32_t i = 0; i < rows.count; i++) store64(starts[i] + word, 0);
  }
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    const size_t slot = slot_offset(batch->column_count, c);
    const sne_storage storage = column->type->storage;
    if (storage == SNE_VIEW) {
      write_strings(column, &rows, slot);
    } else if (storage == SNE_INT128) {
      write_wide_decimals(column, &rows, slot);
    } else if (storage == SNE_NESTED) {
      SNE_TRY(write_structs(column, &rows, slot, scratch));
    } else {
      SNE_WITH_WIDTH(column->type->width, write_slots, column, &rows, slot)
    }
    if (!column->nulls) continue;
    const uint32_t null_count = sne_flags_to_rows(column->nulls, rows.count, true, null_rows);
    for (uint32_t i = 0; i < null_count; i++) {
      uint8_t *row = starts[null_rows[i]];
      row[c / 8] |= (uint8_t)(1U << c % 8);
      if (storage != SNE_INT128) store64(row + slot, 0);
    }
  }
  return SNE_OK;
}

sne_status sne_unsafe_rows_write(const sne_batch *batch, sne_arena *scratch, sne_buffer *rows) {
  size_t *sizes;
  SNE_TRY(measure_rows(batch, scratch, &sizes));
  size_t total = 0;
  for (uint32_t i = 0; i < batch->count; i++) {
    if (sizes[i] > INT32_MAX - FRAME_SIZE) {
      return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a row of %zu bytes exceeds Spark's 2 GB", sizes[i]);
    }
    total += FRAME_SIZE + sizes[i];
  }
  SNE_TRY(sne_buffer_reserve(rows, total));
  uint8_t **starts;
  SNE_SCRATCH(starts, scratch, batch->count);
  size_t position = rows->size;
  for (uint32_t i = 0; i < batch->count; i++) {
    store64(rows->data + position, sizes[i]);
    starts[i] = rows->data + position + FRAME_SIZE;
    position += FRAME_SIZE + sizes[i];
  }
  rows->size = position;
  return write_rows(batch, starts, scratch);
}

// Reading

static sne_status malformed(void) {
  return SNE_FAIL(SNE_ERROR_INTERNAL, "the host's rows do not match the plan's types");
}

SNE_INLINE void read_slots(const uint8_t *const *starts, uint32_t count, size_t slot,
                           uint8_t *restrict values, uint32_t width) {
  for (uint32_t i = 0; i < count; i++) memcpy(values + (size_t)i * width, starts[i] + slot, width);
}

static sne_status read_long_values(const uint8_t *const *starts, uint32_t count, size_t slot,
                                   const sne_vector *column, void *values) {
  const bool is_string = column->type->storage == SNE_VIEW;
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t location = sne_vector_is_null(column, i) ? 0 : sne_load64(starts[i] + slot);
    const uint32_t size = (uint32_t)location;
    if ((location >> 32) + size > sne_load64(starts[i] - FRAME_SIZE)) return malformed();
    const uint8_t *data = starts[i] + (location >> 32);
    if (is_string) {
      ((sne_string *)values)[i] = sne_string_view(data, size);
      continue;
    }
    if (size > WIDE_DECIMAL_SIZE) return malformed();
    sne_uint128 bytes;
    memcpy(&bytes, data, sizeof bytes);
    ((sne_int128 *)values)[i] = size ? (sne_int128)reverse_bytes(bytes) >> (128 - 8 * size) : 0;
  }
  return SNE_OK;
}

static sne_status read_columns(const uint8_t *const *starts, uint32_t count, const sne_type *types,
                               uint32_t column_count, sne_arena *arena, sne_vector *columns) {
  uint64_t any_null = 0;
  for (uint32_t c = 0; c < column_count; c++) {
    if (c % 64 == 0) {
      any_null = 0;
      for (uint32_t i = 0; i < count; i++) any_null |= sne_load64(starts[i] + c / 8);
    }
    uint8_t *values;
    SNE_SCRATCH(values, arena, (size_t)count * types[c].width);
    columns[c] = (sne_vector){.type = &types[c], .values = values};
    if (any_null >> c % 64 & 1) {
      uint8_t *nulls;
      SNE_SCRATCH(nulls, arena, count);
      for (uint32_t i = 0; i < count; i++) nulls[i] = starts[i][c / 8] >> c % 8 & 1;
      columns[c].nulls = nulls;
    }
    const size_t slot = slot_offset(column_count, c);
    if (types[c].storage == SNE_NESTED) return malformed();
    if (types[c].storage == SNE_VIEW || types[c].storage == SNE_INT128) {
      SNE_TRY(read_long_values(starts, count, slot, &columns[c], values));
    } else {
      SNE_WITH_WIDTH(types[c].width, read_slots, starts, count, slot, values)
    }
  }
  return SNE_OK;
}

sne_status sne_unsafe_rows_read(sne_bytes *rows, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch) {
  const uint8_t **starts;
  SNE_SCRATCH(starts, arena, SNE_BATCH_ROWS);
  const size_t least = fixed_size(column_count);
  sne_bytes rest = *rows;
  uint32_t count = 0;
  while (count < SNE_BATCH_ROWS && rest.size >= FRAME_SIZE) {
    const uint64_t size = sne_load64(rest.data);
    if (size > rest.size - FRAME_SIZE) break;
    if (size < least) return malformed();
    starts[count++] = rest.data + FRAME_SIZE;
    rest = (sne_bytes){rest.data + FRAME_SIZE + size, rest.size - FRAME_SIZE - size};
  }
  *rows = rest;
  sne_vector *columns;
  SNE_SCRATCH(columns, arena, column_count);
  *batch = (sne_batch){columns, column_count, count};
  return read_columns(starts, count, types, column_count, arena, columns);
}

sne_status sne_unsafe_rows_next(sne_stream *stream, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch) {
  sne_bytes rows;
  SNE_TRY(sne_stream_peek(stream, FRAME_SIZE, &rows));
  *batch = (sne_batch){.column_count = column_count};
  if (!rows.size) return SNE_OK;
  if (rows.size < FRAME_SIZE) return malformed();
  // Aim for a full batch of rows like the first, within what the cache holds.
  const size_t first = FRAME_SIZE + (sne_load64(rows.data) & INT32_MAX);
  SNE_TRY(sne_stream_peek(stream, SNE_MAX(first, SNE_MIN(first * SNE_BATCH_ROWS, 256 * SNE_KB)),
                          &rows));
  const size_t available = rows.size;
  SNE_TRY(sne_unsafe_rows_read(&rows, types, column_count, arena, batch));
  sne_stream_consume(stream, available - rows.size);
  return batch->count ? SNE_OK : malformed();
}

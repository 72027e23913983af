#include "vector/record.h"

#include "vector/selection.h"

SNE_INLINE size_t padded_length(const sne_vector *strings, uint32_t row) {
  const sne_string *values = strings->values;
  const size_t length = values[strings->indices ? strings->indices[row] : row].length;
  return sne_vector_is_null(strings, row) ? 0 : sne_round_up(length, 8);
}

uint64_t sne_records_size(const sne_batch *batch) {
  uint64_t size = (uint64_t)batch->count * sne_record_fixed_size(batch->column_count);
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    if (column->type->storage == SNE_INT128) size += (uint64_t)batch->count * SNE_WIDE_DECIMAL_SIZE;
    if (column->type->storage != SNE_VIEW) continue;
    for (uint32_t i = 0; i < batch->count; i++) size += padded_length(column, i);
  }
  return size;
}

// Rows being written, and where the next long value goes in each.
typedef struct row_cursors {
  uint8_t *const *starts;
  uint32_t *ends;
  uint32_t count;
} row_cursors;

sne_status sne_records_measure(const sne_batch *batch, sne_arena *scratch, size_t **sizes) {
  size_t least = sne_record_fixed_size(batch->column_count);
  for (uint32_t c = 0; c < batch->column_count; c++) {
    if (batch->columns[c].type->storage == SNE_INT128) least += SNE_WIDE_DECIMAL_SIZE;
  }
  size_t *size;
  SNE_SCRATCH(size, scratch, batch->count);
  for (uint32_t i = 0; i < batch->count; i++) size[i] = least;
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    if (column->type->storage != SNE_VIEW) continue;
    for (uint32_t i = 0; i < batch->count; i++) size[i] += padded_length(column, i);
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
    sne_store64(starts[i] + slot, value);
  }
}

// Points a slot at the next `padded` bytes of its row, and gives their address.
SNE_INLINE uint8_t *claim(const row_cursors *rows, uint32_t row, size_t slot, size_t size,
                          size_t padded) {
  const uint64_t offset = rows->ends[row];
  sne_store64(rows->starts[row] + slot, offset << 32 | size);
  rows->ends[row] += (uint32_t)padded;
  return rows->starts[row] + offset;
}

static void write_strings(const sne_vector *column, const row_cursors *rows, size_t slot) {
  for (uint32_t i = 0; i < rows->count; i++) {
    if (sne_vector_is_null(column, i)) continue;
    const sne_string *string = sne_vector_at(column, i);
    const size_t padded = sne_round_up(string->length, 8);
    sne_string_write_padded(string, claim(rows, i, slot, string->length, padded));
  }
}

static void write_wide_decimals(const sne_vector *column, const row_cursors *rows, size_t slot) {
  for (uint32_t i = 0; i < rows->count; i++) {
    uint32_t size = 0;
    uint8_t bytes[SNE_WIDE_DECIMAL_SIZE] = {0};
    if (!sne_vector_is_null(column, i)) {
      sne_int128 value;
      memcpy(&value, sne_vector_at(column, i), sizeof value);
      size = sne_wide_decimal_write(value, bytes);
    }
    memcpy(claim(rows, i, slot, size, sizeof bytes), bytes, sizeof bytes);
  }
}

sne_status sne_records_write(const sne_batch *batch, uint8_t *const *starts, sne_arena *scratch) {
  row_cursors rows = {starts, NULL, batch->count};
  uint32_t *null_rows;
  SNE_SCRATCH(rows.ends, scratch, batch->count);
  SNE_SCRATCH(null_rows, scratch, batch->count);
  for (uint32_t i = 0; i < rows.count; i++)
    rows.ends[i] = (uint32_t)sne_record_fixed_size(batch->column_count);
  for (size_t word = 0; word < sne_null_bits_size(batch->column_count); word += 8) {
    for (uint32_t i = 0; i < rows.count; i++) sne_store64(starts[i] + word, 0);
  }
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    const size_t slot = sne_record_slot(batch->column_count, c);
    const sne_storage storage = column->type->storage;
    if (storage == SNE_VIEW) {
      write_strings(column, &rows, slot);
    } else if (storage == SNE_INT128) {
      write_wide_decimals(column, &rows, slot);
    } else {
      SNE_WITH_WIDTH(column->type->width, write_slots, column, &rows, slot)
    }
    if (!column->nulls) continue;
    const uint32_t null_count = sne_flags_to_rows(column->nulls, rows.count, true, null_rows);
    for (uint32_t i = 0; i < null_count; i++) {
      uint8_t *row = starts[null_rows[i]];
      row[c / 8] |= (uint8_t)(1U << c % 8);
      if (storage != SNE_INT128) sne_store64(row + slot, 0);
    }
  }
  return SNE_OK;
}

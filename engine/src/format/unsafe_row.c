#include "format/unsafe_row.h"

#define FRAME_SIZE sizeof(int64_t)

sne_status sne_unsafe_rows_write(const sne_batch *batch, sne_arena *scratch, sne_buffer *rows) {
  size_t *sizes;
  SNE_TRY(sne_records_measure(batch, scratch, &sizes));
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
    sne_store64(rows->data + position, sizes[i]);
    starts[i] = rows->data + position + FRAME_SIZE;
    position += FRAME_SIZE + sizes[i];
  }
  rows->size = position;
  return sne_records_write(batch, starts, scratch);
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
    if (size > SNE_WIDE_DECIMAL_SIZE) return malformed();
    ((sne_int128 *)values)[i] = sne_wide_decimal_read(data, size);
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
    const size_t slot = sne_record_slot(column_count, c);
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
  const size_t least = sne_record_fixed_size(column_count);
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

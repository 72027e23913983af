#include "operator/scan_column.h"

#include "vector/selection.h"

// Moves the values that were read for the wanted rows to those rows' places in the span.
static sne_status place(const void *read, uint32_t width, sne_scan_span *span, void **placed) {
  SNE_ASSIGN(*placed, sne_arena_allocate(&span->arena, (size_t)span->size * width));
  sne_scatter(read, width, span->rows, span->count, *placed);
  return SNE_OK;
}

sne_status sne_scan_column_load(sne_scan_column *column, sne_scan_span *span) {
  if (column->is_constant || column->is_loaded) return SNE_OK;
  column->is_loaded = true;
  sne_parquet_column *reader = &column->reader;
  sne_parquet_rows *loaded = &column->loaded;
  // Picking out a good part of the rows costs more than decoding them all.
  if (span->count * 3 >= span->size) {
    return sne_parquet_column_read(reader, span->start, NULL, span->size, &span->arena, loaded);
  }
  SNE_TRY(
      sne_parquet_column_read(reader, span->start, span->rows, span->count, &span->arena, loaded));
  if (loaded->codes) return place(loaded->codes, sizeof(uint32_t), span, (void **)&loaded->codes);
  if (loaded->has_nulls) SNE_TRY(place(loaded->nulls, 1, span, (void **)&loaded->nulls));
  return place(loaded->values, column->type->width, span, &loaded->values);
}

sne_status sne_scan_column_vector(sne_scan_column *column, const sne_scan_span *span,
                                  uint32_t offset, uint32_t count, sne_arena *arena,
                                  sne_vector *vector) {
  if (column->is_constant) {
    *vector = column->constant;
    return SNE_OK;
  }
  const uint32_t *rows = span->count < span->size ? span->rows + offset : NULL;
  if (column->is_loaded) {
    return sne_parquet_column_vector(&column->reader, &column->loaded, rows, offset, count, arena,
                                     vector);
  }
  sne_parquet_rows read;
  SNE_TRY(sne_parquet_column_read(&column->reader, span->start + (rows ? 0 : offset), rows, count,
                                  arena, &read));
  return sne_parquet_column_vector(&column->reader, &read, NULL, 0, count, arena, vector);
}

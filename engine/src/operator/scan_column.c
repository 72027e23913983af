#include "operator/scan_column.h"

#include "vector/selection.h"

static bool is_row_index(const sne_parquet_request *request) {
  return request->plan->meaning == SNE__PLAN__FIELD__MEANING__ROW_INDEX &&
         request->type->kind == SNE_LONG;
}

sne_status sne_scan_column_open(sne_scan_column *column, const Sne__Plan__Scan__Path *path,
                                const sne_parquet_request *row, sne_parquet_source *source,
                                size_t leaf_budget, sne_arena *lasting) {
  const sne_parquet_request *request = row;
  for (size_t i = 0; i < SNE_MAX(path->n_positions, 1); i++) {
    if (!path->n_positions || request->type->kind != SNE_STRUCT ||
        path->positions[i] >= request->child_count) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan's column is not a field of its row");
    }
    request = &request->children[path->positions[i]];
  }
  column->type = request->type;
  column->path = path;
  if (sne_type_is_nested(column->type)) {
    return sne_parquet_nested_open(&column->nested, request, source, leaf_budget, lasting);
  }
  column->is_testable = !is_row_index(request);
  sne_parquet_column_init(&column->reader, source, lasting->memory);
  return SNE_OK;
}

sne_status sne_scan_column_start_file(sne_scan_column *column, const sne_parquet_request *row,
                                      sne_arena *arena) {
  const sne_parquet_request *request = row;
  size_t depth = 0;
  while (depth < column->path->n_positions && request->is_present) {
    request = &request->children[column->path->positions[depth++]];
  }
  const bool is_own = request->type == column->type;
  if (is_own && is_row_index(request)) {
    column->origin = SNE_SCAN_ROW_INDEX;
  } else if (!request->is_present || column->type->kind == SNE_NULL) {
    column->origin = SNE_SCAN_CONSTANT;
    const Sne__Plan__Value *value = is_own ? request->plan->default_value : NULL;
    return value
               ? sne_plan_value(value, column->type, SNE_BATCH_ROWS, arena, &column->constant)
               : sne_vector_constant(column->type, NULL, SNE_BATCH_ROWS, arena, &column->constant);
  } else if (sne_type_is_nested(column->type)) {
    column->origin = SNE_SCAN_NESTED;
  } else {
    column->origin = SNE_SCAN_FLAT;
    column->reader.conversion = request->conversion;
  }
  return SNE_OK;
}

static void add_chunk(const sne_parquet_chunk *chunk, sne_scan_chunks *chunks) {
  chunks->start = SNE_MIN(chunks->start, chunk->pages.offset);
  chunks->end = SNE_MAX(chunks->end, chunk->pages.offset + chunk->pages.size);
  chunks->size += chunk->pages.size;
  chunks->uncompressed_size += (double)chunk->uncompressed_size;
}

sne_status sne_scan_column_start_group(sne_scan_column *column, const sne_parquet_footer *footer,
                                       const sne_parquet_row_group *group,
                                       sne_scan_chunks *chunks) {
  if (column->origin == SNE_SCAN_FLAT) {
    sne_parquet_column *reader = &column->reader;
    SNE_TRY(sne_parquet_footer_chunk(footer, group, reader->conversion.field, &reader->chunk));
    sne_parquet_column_start(reader);
    add_chunk(&reader->chunk, chunks);
  } else if (column->origin == SNE_SCAN_NESTED) {
    SNE_TRY(sne_parquet_nested_start(&column->nested, footer, group));
    for (uint32_t i = 0; i < column->nested.leaf_count; i++) {
      add_chunk(&column->nested.leaves[i].column.chunk, chunks);
    }
  }
  return SNE_OK;
}

// Moves the values that were read for the wanted rows to those rows' places in the span.
static sne_status place(const void *read, uint32_t width, sne_scan_span *span, void **placed) {
  SNE_ASSIGN(*placed, sne_arena_allocate(&span->arena, (size_t)span->size * width));
  sne_scatter(read, width, span->rows, span->count, *placed);
  return SNE_OK;
}

sne_status sne_scan_column_load(sne_scan_column *column, sne_scan_span *span) {
  if (column->origin == SNE_SCAN_CONSTANT || column->is_loaded) return SNE_OK;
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

// Some of a span's wanted rows, as a reader takes them.
typedef struct chosen_rows {
  uint64_t first;
  const uint32_t *rows;
} chosen_rows;

static chosen_rows choose(const sne_scan_span *span, uint32_t offset) {
  if (span->count == span->size) return (chosen_rows){span->start + offset};
  return (chosen_rows){span->start, span->rows + offset};
}

sne_status sne_scan_column_limit(sne_scan_column *column, const sne_scan_span *span,
                                 uint32_t offset, uint32_t *count) {
  if (column->origin != SNE_SCAN_NESTED) return SNE_OK;
  const chosen_rows chosen = choose(span, offset);
  return sne_parquet_nested_gather(&column->nested, chosen.first, chosen.rows, count);
}

static sne_status number_rows(uint64_t first, const uint32_t *rows, uint32_t count,
                              sne_arena *arena, sne_vector *vector) {
  uint64_t *numbers;
  SNE_SCRATCH(numbers, arena, count);
  for (size_t i = 0; i < count; i++) numbers[i] = first + (rows ? rows[i] : i);
  *vector = (sne_vector){sne_type_of(SNE_LONG), numbers};
  return SNE_OK;
}

sne_status sne_scan_column_vector(sne_scan_column *column, const sne_scan_span *span,
                                  uint32_t offset, uint32_t count, sne_arena *arena,
                                  sne_vector *vector) {
  const chosen_rows chosen = choose(span, offset);
  switch (column->origin) {
    case SNE_SCAN_CONSTANT: *vector = column->constant; return SNE_OK;
    case SNE_SCAN_NESTED: return sne_parquet_nested_take(&column->nested, count, arena, vector);
    case SNE_SCAN_ROW_INDEX:
      return number_rows(span->first_file_row + chosen.first, chosen.rows, count, arena, vector);
    case SNE_SCAN_FLAT: break;
  }
  if (column->is_loaded) {
    return sne_parquet_column_vector(&column->reader, &column->loaded, chosen.rows, offset, count,
                                     arena, vector);
  }
  sne_parquet_rows read;
  SNE_TRY(sne_parquet_column_read(&column->reader, chosen.first, chosen.rows, count, arena, &read));
  return sne_parquet_column_vector(&column->reader, &read, NULL, 0, count, arena, vector);
}

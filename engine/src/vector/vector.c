#include "vector/vector.h"

#include <stdatomic.h>

#include "vector/selection.h"

uint64_t sne_dictionary_new_id(void) {
  static atomic_uint_fast64_t latest;
  return ++latest;
}

sne_vector sne_vector_slice(const sne_vector *vector, uint32_t offset) {
  sne_vector slice = *vector;
  if (slice.nulls) slice.nulls += offset;
  if (slice.indices) {
    slice.indices += offset;
  } else if (offset) {
    slice.values = (const uint8_t *)slice.values + (size_t)offset * slice.type->width;
  }
  return slice;
}

void sne_vector_copy(const sne_vector *vector, uint32_t count, void *out) {
  if (vector->indices) {
    sne_gather(vector->values, vector->type->width, vector->indices, count, out);
  } else {
    memcpy(out, vector->values, (size_t)count * vector->type->width);
  }
}

sne_status sne_vector_flatten(const sne_vector *vector, uint32_t count, sne_arena *arena,
                              sne_vector *flat) {
  if (!vector->indices) {
    *flat = *vector;
    return SNE_OK;
  }
  void *values;
  SNE_ASSIGN(values, sne_arena_allocate(arena, (size_t)count * vector->type->width));
  sne_gather(vector->values, vector->type->width, vector->indices, count, values);
  *flat = (sne_vector){vector->type, values, vector->nulls};
  return SNE_OK;
}

// `composed` is NULL, or the vector's indices at `rows`.
static SNE_STATUS select_rows(const sne_vector *vector, const uint32_t *rows, uint32_t count,
                              const uint32_t *composed, sne_arena *arena, sne_vector *selected) {
  if (vector->is_constant && count) {
    const void *value = sne_vector_is_null(vector, 0) ? NULL : vector->values;
    return sne_vector_constant(vector->type, value, count, arena, selected);
  }
  sne_vector result = *vector;
  result.is_constant = false;
  result.indices = composed ? composed : rows;
  if (vector->indices && !composed) {
    uint32_t *indices;
    SNE_SCRATCH(indices, arena, count);
    sne_gather(vector->indices, sizeof *indices, rows, count, indices);
    result.indices = indices;
  }
  if (vector->nulls) {
    uint8_t *nulls;
    SNE_SCRATCH(nulls, arena, count);
    sne_gather(vector->nulls, 1, rows, count, nulls);
    result.nulls = sne_flags_any(nulls, count) ? nulls : NULL;
  }
  *selected = result;
  return SNE_OK;
}

sne_status sne_vector_select(const sne_vector *vector, const uint32_t *rows, uint32_t count,
                             sne_arena *arena, sne_vector *selected) {
  return select_rows(vector, rows, count, NULL, arena, selected);
}

sne_status sne_vector_constant(const sne_type *type, const void *value, uint32_t count,
                               sne_arena *arena, sne_vector *constant) {
  static const sne_string zero;
  void *values;
  uint8_t *nulls = NULL;
  SNE_ASSIGN(values, sne_arena_allocate(arena, (size_t)count * type->width));
  sne_fill(value ? value : &zero, type->width, count, values);
  if (!value) {
    SNE_SCRATCH(nulls, arena, count);
    memset(nulls, 1, count);
  }
  *constant = (sne_vector){type, values, nulls, .is_constant = true};
  return SNE_OK;
}

sne_status sne_batch_select(const sne_batch *batch, const uint32_t *rows, uint32_t count,
                            sne_arena *arena, sne_batch *selected) {
  sne_vector *columns;
  SNE_SCRATCH(columns, arena, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    // Neighbouring columns often went through the same filter or join, and share their indices.
    const sne_vector *column = &batch->columns[i];
    const bool shares = i && column->indices && column->indices == batch->columns[i - 1].indices;
    SNE_TRY(select_rows(column, rows, count, shares ? columns[i - 1].indices : NULL, arena,
                        &columns[i]));
  }
  *selected = (sne_batch){columns, batch->column_count, count};
  return SNE_OK;
}

sne_status sne_batch_slice(const sne_batch *batch, uint32_t offset, uint32_t count,
                           sne_arena *arena, sne_batch *slice) {
  sne_vector *columns;
  SNE_SCRATCH(columns, arena, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    columns[i] = sne_vector_slice(&batch->columns[i], offset);
  }
  *slice = (sne_batch){columns, batch->column_count, count};
  return SNE_OK;
}

sne_status sne_batch_project(const sne_batch *batch, const uint32_t *columns, uint32_t column_count,
                             sne_arena *arena, sne_batch *projected) {
  sne_vector *chosen;
  SNE_SCRATCH(chosen, arena, column_count);
  for (uint32_t i = 0; i < column_count; i++) chosen[i] = batch->columns[columns[i]];
  *projected = (sne_batch){chosen, column_count, batch->count};
  return SNE_OK;
}

sne_status sne_batch_flatten(const sne_batch *batch, sne_arena *arena, sne_batch *flat) {
  sne_vector *columns;
  SNE_SCRATCH(columns, arena, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    SNE_TRY(sne_vector_flatten(&batch->columns[i], batch->count, arena, &columns[i]));
  }
  *flat = (sne_batch){columns, batch->column_count, batch->count};
  return SNE_OK;
}

#include "vector/store.h"

#include "vector/selection.h"

sne_status sne_store_init(sne_store *store, sne_memory *memory, const sne_type *types,
                          uint32_t column_count) {
  *store = (sne_store){.memory = memory, .column_count = column_count, .strings.memory = memory};
  sne_type *own_types;
  SNE_NEW(own_types, memory, column_count);
  SNE_NEW(store->columns, memory, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    own_types[i] = types[i];
    store->columns[i].type = &own_types[i];
  }
  return SNE_OK;
}

static SNE_STATUS grow(sne_store *store, size_t needed) {
  if (needed > SNE_STORE_MAX_ROWS) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "one table holds at most %u rows", SNE_STORE_MAX_ROWS);
  }
  const size_t capacity = SNE_MIN(SNE_MAX(needed, 2 * (size_t)store->capacity), SNE_STORE_MAX_ROWS);
  for (uint32_t i = 0; i < store->column_count; i++) {
    sne_vector *column = &store->columns[i];
    SNE_ASSIGN(column->values, sne_memory_resize(store->memory, (void *)column->values,
                                                 capacity * column->type->width));
    if (!column->nulls) continue;
    SNE_ASSIGN(column->nulls, sne_memory_resize(store->memory, (void *)column->nulls, capacity));
  }
  store->capacity = (uint32_t)capacity;
  return SNE_OK;
}

static SNE_STATUS append_nulls(sne_store *store, sne_vector *column, const uint8_t *nulls,
                               uint32_t count) {
  if (!column->nulls) {
    if (!sne_flags_any(nulls, count)) return SNE_OK;
    SNE_NEW(column->nulls, store->memory, store->capacity);
  }
  uint8_t *out = (uint8_t *)column->nulls + store->count;
  if (nulls) {
    memcpy(out, nulls, count);
  } else {
    memset(out, 0, count);
  }
  return SNE_OK;
}

static SNE_STATUS keep_strings(sne_string *strings, const uint8_t *nulls, uint32_t count,
                               sne_arena *arena) {
  for (uint32_t row = 0; row < count; row++) {
    if (nulls && nulls[row]) strings[row] = (sne_string){0};
    SNE_TRY(sne_string_keep(&strings[row], arena));
  }
  return SNE_OK;
}

sne_status sne_store_append(sne_store *store, const sne_batch *batch) {
  const uint32_t count = batch->count;
  if (!count) return SNE_OK;
  if (count > store->capacity - store->count) SNE_TRY(grow(store, (size_t)store->count + count));
  for (uint32_t i = 0; i < store->column_count; i++) {
    const sne_vector *source = &batch->columns[i];
    sne_vector *column = &store->columns[i];
    const uint32_t width = column->type->width;
    void *out = (uint8_t *)column->values + (size_t)store->count * width;
    sne_vector_copy(source, count, out);
    SNE_TRY(append_nulls(store, column, source->nulls, count));
    if (column->type->storage == SNE_VIEW) {
      SNE_TRY(keep_strings(out, source->nulls, count, &store->strings));
    }
  }
  store->count += count;
  return SNE_OK;
}

sne_status sne_store_keep_last(sne_store *store, const sne_batch *batch, sne_arena *scratch) {
  sne_batch last;
  SNE_TRY(sne_batch_slice(batch, batch->count - 1, 1, scratch, &last));
  sne_store_reset(store);
  return sne_store_append(store, &last);
}

void sne_store_replace(sne_store *store, sne_store *spare) {
  const sne_store old = *store;
  *store = *spare;
  *spare = old;
  sne_store_reset(spare);
}

sne_status sne_store_slice(const sne_store *store, uint32_t first, sne_arena *arena,
                           sne_batch *slice) {
  const sne_batch all = sne_store_rows(store);
  return sne_batch_slice(&all, first, SNE_MIN(all.count - first, SNE_BATCH_ROWS), arena, slice);
}

void sne_store_reset(sne_store *store) {
  store->count = 0;
  sne_arena_reset(&store->strings);
}

void sne_store_clear(sne_store *store) {
  for (uint32_t i = 0; store->columns && i < store->column_count; i++) {
    sne_vector *column = &store->columns[i];
    sne_memory_free(store->memory, (void *)column->values);
    sne_memory_free(store->memory, (void *)column->nulls);
    *column = (sne_vector){.type = column->type};
  }
  store->count = 0;
  store->capacity = 0;
  sne_arena_free(&store->strings);
}

size_t sne_store_size(const sne_store *store) {
  size_t row_size = 0;
  for (uint32_t i = 0; i < store->column_count; i++) {
    row_size += store->columns[i].type->width + (store->columns[i].nulls != NULL);
  }
  return row_size * store->capacity + store->strings.size;
}

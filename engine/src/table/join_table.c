#include "table/join_table.h"

static SNE_STATUS start_index(sne_join_table *table, const sne_batch *keys, sne_arena *scratch) {
  sne_store *rows = &table->rows;
  SNE_NEW(table->dictionary_ids, rows->memory, rows->column_count);
  for (uint32_t i = 0; i < rows->column_count; i++) {
    if (rows->columns[i].type->storage == SNE_VIEW)
      table->dictionary_ids[i] = sne_dictionary_new_id();
  }
  sne_type *types;
  SNE_SCRATCH(types, scratch, keys->column_count);
  for (uint32_t i = 0; i < keys->column_count; i++) types[i] = *keys->columns[i].type;
  SNE_TRY(sne_key_table_new(rows->memory, types, keys->column_count, &table->keys));
  SNE_TRY(sne_key_table_expect(table->keys, keys));
  SNE_RESIZE(table->members, rows->memory, rows->count);
  return SNE_OK;
}

// Until now `members` has held each row's key. A counting sort turns that into each key's rows.
static SNE_STATUS finish_index(sne_join_table *table) {
  sne_memory *memory = table->rows.memory;
  const uint32_t row_count = table->rows.count;
  const uint32_t key_count = sne_key_table_count(table->keys);
  uint32_t *key_of = table->members;
  table->members = NULL;
  if (key_count < row_count) {
    SNE_NEW(table->starts, memory, (size_t)key_count + 1);
    SNE_RESIZE(table->members, memory, row_count);
    uint32_t *starts = table->starts;
    for (uint32_t row = 0; row < row_count; row++) starts[key_of[row]]++;
    for (uint32_t key = 1; key <= key_count; key++) starts[key] += starts[key - 1];
    for (uint32_t row = row_count; row-- > 0;) table->members[--starts[key_of[row]]] = row;
  }
  sne_memory_free(memory, key_of);
  return SNE_OK;
}

sne_status sne_join_table_index(sne_join_table *table, const uint32_t *key_columns,
                                uint32_t key_count, uint32_t first, sne_arena *scratch) {
  const sne_batch rows = sne_store_rows(&table->rows);
  sne_batch keys;
  SNE_TRY(sne_batch_project(&rows, key_columns, key_count, scratch, &keys));
  if (first == 0) SNE_TRY(start_index(table, &keys, scratch));
  const uint32_t count = SNE_MIN(SNE_BATCH_ROWS, rows.count - first);
  SNE_TRY(sne_batch_slice(&keys, first, count, scratch, &keys));
  SNE_TRY(sne_key_table_insert(table->keys, &keys, scratch, table->members + first));
  return first + count == rows.count ? finish_index(table) : SNE_OK;
}

sne_status sne_join_table_column(const sne_join_table *table, uint32_t column, const uint32_t *rows,
                                 uint32_t count, sne_arena *scratch, sne_vector *selected) {
  SNE_TRY(sne_vector_select(&table->rows.columns[column], rows, count, scratch, selected));
  selected->dictionary_id = table->dictionary_ids[column];
  selected->dictionary_size = table->rows.count;
  return SNE_OK;
}

void sne_join_table_clear(sne_join_table *table) {
  sne_memory_free(table->rows.memory, table->dictionary_ids);
  sne_key_table_free(table->keys);
  sne_memory_free(table->rows.memory, table->starts);
  sne_memory_free(table->rows.memory, table->members);
  sne_store_clear(&table->rows);
  *table = (sne_join_table){table->rows};
}

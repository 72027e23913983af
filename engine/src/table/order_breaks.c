#include "table/order_breaks.h"

#include "table/order.h"

sne_status sne_order_breaks_init(sne_order_breaks *breaks, sne_memory *memory,
                                 const sne_type *types, const uint32_t *partition_keys,
                                 uint32_t partition_key_count,
                                 Sne__Plan__SortKey *const *order_keys, uint32_t order_key_count) {
  const uint32_t key_count = partition_key_count + order_key_count;
  sne_type *key_types;
  SNE_NEW(key_types, memory, key_count);
  SNE_NEW(breaks->columns, memory, key_count);
  breaks->partition_key_count = partition_key_count;
  for (uint32_t key = 0; key < key_count; key++) {
    breaks->columns[key] = key < partition_key_count
                               ? partition_keys[key]
                               : order_keys[key - partition_key_count]->column;
    key_types[key] = types[breaks->columns[key]];
  }
  return sne_store_init(&breaks->last_row, memory, key_types, key_count);
}

SNE_INLINE bool differs_from_previous(const void *values, size_t row, sne_storage storage) {
  if (storage == SNE_VIEW) {
    const sne_string *string = (const sne_string *)values + row;
    return !sne_string_equal(string - 1, string);
  }
  if (storage == SNE_INT128) {
    return ((const sne_int128 *)values)[row - 1] != ((const sne_int128 *)values)[row];
  }
  return sne_order_of_number(values, row - 1, storage) != sne_order_of_number(values, row, storage);
}

SNE_INLINE void mark_values(const void *values, const uint8_t *nulls, size_t count, uint8_t mark,
                            uint8_t *restrict marks, sne_storage storage) {
  if (!nulls) {
    for (size_t row = 1; row < count; row++) {
      marks[row] = differs_from_previous(values, row, storage) ? mark : marks[row];
    }
    return;
  }
  for (size_t row = 1; row < count; row++) {
    const uint8_t differs = differs_from_previous(values, row, storage);
    marks[row] = (nulls[row] ^ nulls[row - 1]) | (differs & ~nulls[row]) ? mark : marks[row];
  }
}

SNE_VECTORISED static void mark_column(const sne_vector *flat, uint32_t count, uint8_t mark,
                                       uint8_t *marks) {
  SNE_WITH_ORDERED_STORAGE(flat->type->storage, mark_values, flat->values, flat->nulls, count, mark,
                           marks);
}

sne_status sne_order_breaks_mark(sne_order_breaks *breaks, const sne_batch *batch,
                                 sne_arena *scratch, uint8_t *marks) {
  sne_store *last_row = &breaks->last_row;
  Sne__Plan__SortKey any_order = SNE__PLAN__SORT_KEY__INIT;
  Sne__Plan__SortKey *equality = &any_order;
  sne_batch keys;
  SNE_TRY(sne_batch_project(batch, breaks->columns, last_row->column_count, scratch, &keys));
  SNE_TRY(sne_batch_flatten(&keys, scratch, &keys));
  memset(marks, SNE_BREAK_NONE, batch->count);
  // Backwards, so that a partition key's mark replaces an order key's.
  for (uint32_t key = keys.column_count; key-- > 0;) {
    const uint8_t mark = key < breaks->partition_key_count ? SNE_BREAK_PARTITION : SNE_BREAK_PEERS;
    mark_column(&keys.columns[key], keys.count, mark, marks);
    if (last_row->count &&
        sne_order_compare(&equality, 1, &last_row->columns[key], 0, &keys.columns[key], 0)) {
      marks[0] = mark;
    }
  }
  if (last_row->count == 0) marks[0] = SNE_BREAK_PARTITION;

  return sne_store_keep_last(last_row, &keys, scratch);
}

// Rows that outlive their batch: flat columns, each in one growing array, that own their strings.
// A join's build side, a sort's input and a window's partition are stores.
//
// Appending copies the values and may move the arrays, which ends earlier views; string bytes
// never move. Arrays double, so `sne_store_size` is also about the most that one append adds.
#ifndef SNE_VECTOR_STORE_H
#define SNE_VECTOR_STORE_H

#include "vector/vector.h"

// Far above what a memory budget allows; row numbers must fit a signed 32-bit integer.
#define SNE_STORE_MAX_ROWS ((uint32_t)INT32_MAX - SNE_BATCH_ROWS)

typedef struct sne_store {
  sne_memory *memory;
  sne_vector *columns;  // each a flat view of all `count` rows
  uint32_t column_count;
  uint32_t count;
  uint32_t capacity;
  sne_arena strings;
} sne_store;

// Copies `types`, but not their children.
SNE_STATUS sne_store_init(sne_store *store, sne_memory *memory, const sne_type *types,
                          uint32_t column_count);
// Takes the batch's first `column_count` columns.
SNE_STATUS sne_store_append(sne_store *store, const sne_batch *batch);
// Leaves only the last row of a batch, which must have some.
SNE_STATUS sne_store_keep_last(sne_store *store, const sne_batch *batch, sne_arena *scratch);
// Gives `store` the rows of `spare`, and leaves that empty, with the arrays of the old rows.
void sne_store_replace(sne_store *store, sne_store *spare);
// Drops the rows and frees their memory.
void sne_store_clear(sne_store *store);
// Drops the rows and keeps the arrays for the next ones.
void sne_store_reset(sne_store *store);
// The bytes held.
size_t sne_store_size(const sne_store *store);

// What a store may take to add a batch: its arrays double when they are full.
SNE_INLINE size_t sne_store_growth(const sne_store *store) {
  const bool will_double = store->capacity - store->count < SNE_BATCH_ROWS;
  return will_double ? sne_store_size(store) - store->strings.size : 0;
}

// All rows as one oversized batch, to be cut down by sne_batch_slice or sne_batch_select.
SNE_INLINE sne_batch sne_store_rows(const sne_store *store) {
  return (sne_batch){store->columns, store->column_count, store->count};
}

// The rows from `first` on, a batch at most.
SNE_STATUS sne_store_slice(const sne_store *store, uint32_t first, sne_arena *arena,
                           sne_batch *slice);

#endif

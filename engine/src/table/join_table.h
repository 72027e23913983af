// The build side of a join: its rows, and for each key the rows that have it.
//
// Append to `rows`, then index. From then on it is read-only, and threads may share it.
#ifndef SNE_TABLE_JOIN_TABLE_H
#define SNE_TABLE_JOIN_TABLE_H

#include "table/key_table.h"
#include "vector/store.h"

typedef struct sne_join_table {
  sne_store rows;
  uint64_t *dictionary_ids;  // for each string column, which serves as a dictionary of its rows
  sne_key_table *keys;
  // Key `k` has the rows `members[starts[k]]` up to `members[starts[k + 1]]`, in order. Both are
  // NULL if every row has a key of its own, whose number is then the row's.
  uint32_t *starts;
  uint32_t *members;
} sne_join_table;

// About how many bytes indexing takes for each row.
#define SNE_JOIN_INDEX_BYTES 40

// Indexes the next batch's worth of rows; call it for `first` = 0, SNE_BATCH_ROWS … and at least
// once. `key_columns` are columns of the rows.
SNE_STATUS sne_join_table_index(sne_join_table *table, const uint32_t *key_columns,
                                uint32_t key_count, uint32_t first, sne_arena *scratch);
// Some rows of a column, without copying them.
SNE_STATUS sne_join_table_column(const sne_join_table *table, uint32_t column, const uint32_t *rows,
                                 uint32_t count, sne_arena *scratch, sne_vector *selected);
// Drops the index and the rows.
void sne_join_table_clear(sne_join_table *table);

SNE_INLINE uint32_t sne_join_table_start(const sne_join_table *table, uint32_t key) {
  return table->starts ? table->starts[key] : key;
}

SNE_INLINE uint32_t sne_join_table_member(const sne_join_table *table, uint32_t position) {
  return table->members ? table->members[position] : position;
}

#endif

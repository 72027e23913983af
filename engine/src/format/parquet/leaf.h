// Reads chosen rows of one leaf of a nested column, as entries: a row has one for each value, and
// for each null or empty collection that stands in the place of values.
//
// How large rows are shows only once they are read, and all leaves must give the same rows. So a
// leaf first gathers as many as its budget allows, and keeps those that are then not taken.
//
// Call order: init; for each chunk, start and then gather and take in turn.
#ifndef SNE_FORMAT_PARQUET_LEAF_H
#define SNE_FORMAT_PARQUET_LEAF_H

#include "format/parquet/column_pages.h"
#include "format/parquet/statistics.h"

typedef struct sne_parquet_entries {
  const uint8_t *repetitions;
  const uint8_t *definitions;
  uint32_t count;
  // One for each entry that is fully defined, and one more that may be read. A leaf of the null
  // type has none.
  const uint8_t *values;
  uint32_t value_count;
} sne_parquet_entries;

typedef struct sne_parquet_leaf {
  sne_parquet_column column;
  size_t budget;  // roughly, the bytes that its entries may add to a batch

  sne_parquet_levels levels;
  uint32_t next_entry;  // both in the current page
  uint32_t next_value;
  uint64_t next_row;  // the rows that have begun before that entry

  bool is_index_read;
  bool has_jumped;  // over pages, so that the column's count of entries is too low
  sne_parquet_page_bounds *pages;
  uint32_t page_count;
  uint32_t next_page;
  sne_arena index_memory;

  sne_buffer repetitions;
  sne_buffer definitions;
  sne_buffer values;
  size_t size;               // what all that was last gathered counts against the budget
  sne_parquet_entries rest;  // gathered and not yet taken
  uint32_t rest_rows;
} sne_parquet_leaf;

void sne_parquet_leaf_init(sne_parquet_leaf *leaf, sne_parquet_source *source, size_t budget,
                           sne_memory *memory);
// The caller has set the column's chunk and conversion.
void sne_parquet_leaf_start(sne_parquet_leaf *leaf);
// Makes ready the first `*count` rows that are yet to be taken, chosen as by
// sne_parquet_column_read, or lowers `*count` to no less than one.
SNE_STATUS sne_parquet_leaf_gather(sne_parquet_leaf *leaf, uint64_t first, const uint32_t *rows,
                                   uint32_t *count);
// The entries last until the next gathering.
sne_parquet_entries sne_parquet_leaf_take(sne_parquet_leaf *leaf, uint32_t count);

#endif

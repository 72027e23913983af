// One of a scan's columns, as the scan's filters, its pruning and its output see it.
//
// A row group is read in spans of many batches, so that the few rows that pass a selective filter
// still make batches worth handing on. Rows are numbered from the start of their span.
#ifndef SNE_OPERATOR_SCAN_COLUMN_H
#define SNE_OPERATOR_SCAN_COLUMN_H

#include "expr/key_filter.h"
#include "format/parquet/column.h"

#define SNE_SCAN_SPAN_ROWS (16 * SNE_BATCH_ROWS)
#define SNE_SCAN_MAX_KEY_FILTERS 4

// The rows of a span that are still wanted.
typedef struct sne_scan_span {
  uint64_t start;  // in the row group
  uint32_t size;
  uint32_t count;
  uint32_t *rows;   // `count` of them, ascending; not filled in while that is all of them
  sne_arena arena;  // lasts as long as the span
} sne_scan_span;

typedef struct sne_scan_column {
  const sne_type *type;
  // A partition column, or one that the file lacks, is `constant` throughout a split.
  bool is_constant;
  sne_vector constant;
  sne_parquet_column reader;

  // A column that a filter reads is kept for the span. Only rows wanted at that time are valid.
  bool is_loaded;
  sne_parquet_rows loaded;

  const sne_key_filter *key_filters[SNE_SCAN_MAX_KEY_FILTERS];
  uint32_t key_filter_count;
} sne_scan_column;

// Does nothing if the column is constant or loaded.
SNE_STATUS sne_scan_column_load(sne_scan_column *column, sne_scan_span *span);
// Gives up to a batch of the wanted rows, from the `offset`th on. Unless the column is loaded, each
// call must ask for later rows than the one before.
SNE_STATUS sne_scan_column_vector(sne_scan_column *column, const sne_scan_span *span,
                                  uint32_t offset, uint32_t count, sne_arena *arena,
                                  sne_vector *vector);

#endif

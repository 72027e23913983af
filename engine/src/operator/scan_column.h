// One of a scan's columns, as the scan's filters, its pruning and its output see it.
//
// A row group is read in spans of many batches, so that the few rows that pass a selective filter
// still make batches worth handing on. Rows are numbered from the start of their span.
#ifndef SNE_OPERATOR_SCAN_COLUMN_H
#define SNE_OPERATOR_SCAN_COLUMN_H

#include "expr/key_filter.h"
#include "format/parquet/nested.h"

#define SNE_SCAN_SPAN_ROWS (16 * SNE_BATCH_ROWS)
#define SNE_SCAN_MAX_KEY_FILTERS 4
// Spans and batches of very large rows are shortened to about this size.
#define SNE_SCAN_MAX_SIZE (8 * SNE_MB)

// The rows of a span that are still wanted.
typedef struct sne_scan_span {
  uint64_t first_file_row;  // the row group's
  uint64_t start;           // in the row group
  uint32_t size;
  uint32_t count;
  uint32_t *rows;   // `count` of them, ascending; not filled in while that is all of them
  sne_arena arena;  // lasts as long as the span
} sne_scan_span;

// Where a column's values come from in the current split. Filters read only the first two kinds.
typedef enum sne_scan_origin {
  SNE_SCAN_CONSTANT,  // from the split, or a field that the file lacks
  SNE_SCAN_FLAT,
  SNE_SCAN_NESTED,
  SNE_SCAN_ROW_INDEX,
} sne_scan_origin;

typedef struct sne_scan_column {
  const sne_type *type;
  const Sne__Plan__Scan__Path *path;  // NULL if it is not a file column
  bool is_testable;                   // whether filters may read it

  sne_scan_origin origin;
  sne_vector constant;
  sne_parquet_column reader;
  sne_parquet_nested nested;

  // A column that a filter reads is kept for the span. Only rows wanted at that time are valid.
  bool is_loaded;
  sne_parquet_rows loaded;

  const sne_key_filter *key_filters[SNE_SCAN_MAX_KEY_FILTERS];
  uint32_t key_filter_count;
} sne_scan_column;

// Opens a file column. Each leaf may add `leaf_budget` bytes to a batch.
SNE_STATUS sne_scan_column_open(sne_scan_column *column, const Sne__Plan__Scan__Path *path,
                                const sne_parquet_request *row, sne_parquet_source *source,
                                size_t leaf_budget, sne_arena *lasting);
// Moves to the file that `row` is now bound to. `arena` lasts as long as that.
SNE_STATUS sne_scan_column_start_file(sne_scan_column *column, const sne_parquet_request *row,
                                      sne_arena *arena);

// The chunks of a row group that a scan reads.
typedef struct sne_scan_chunks {
  uint64_t start;  // in the file
  uint64_t end;
  uint64_t size;
  double uncompressed_size;
} sne_scan_chunks;

// Moves to a row group, and adds the column's chunks to `chunks`.
SNE_STATUS sne_scan_column_start_group(sne_scan_column *column, const sne_parquet_footer *footer,
                                       const sne_parquet_row_group *group, sne_scan_chunks *chunks);

// Does nothing if the column is constant or loaded.
SNE_STATUS sne_scan_column_load(sne_scan_column *column, sne_scan_span *span);
// Lowers `*count`, to no less than one, if so many wanted rows from the `offset`th on are too large
// for a batch. A nested column can give only rows that it has been asked this about.
SNE_STATUS sne_scan_column_limit(sne_scan_column *column, const sne_scan_span *span,
                                 uint32_t offset, uint32_t *count);
// Gives up to a batch of the wanted rows, from the `offset`th on. Unless the column is loaded, each
// call must ask for later rows than the one before.
SNE_STATUS sne_scan_column_vector(sne_scan_column *column, const sne_scan_span *span,
                                  uint32_t offset, uint32_t count, sne_arena *arena,
                                  sne_vector *vector);

#endif

// What a file's statistics say for certain about the values in a chunk or a page.
#ifndef SNE_FORMAT_PARQUET_STATISTICS_H
#define SNE_FORMAT_PARQUET_STATISTICS_H

#include "format/parquet/column.h"

// Room for one value of any type.
typedef union sne_parquet_bound {
  sne_int128 number;
  sne_string string;
} sne_parquet_bound;

typedef struct sne_parquet_bounds {
  bool may_have_nulls;
  bool may_have_values;
  // Whether `min` and `max`, of the column's type, enclose all values but NaNs. Statistics never
  // rule out a NaN.
  bool has_range;
  sne_parquet_bound min;
  sne_parquet_bound max;
} sne_parquet_bounds;

typedef struct sne_parquet_page_bounds {
  uint64_t offset;  // of the page's header
  uint64_t start;   // its rows
  uint64_t end;
  sne_parquet_bounds bounds;
} sne_parquet_page_bounds;

// These describe `column->chunk`.
sne_parquet_bounds sne_parquet_chunk_bounds(const sne_parquet_footer *footer,
                                            const sne_parquet_column *column);
// Reads the page index. Gives no pages if there is none that can be used.
SNE_STATUS sne_parquet_page_index_read(const sne_parquet_footer *footer,
                                       const sne_parquet_column *column, sne_arena *arena,
                                       sne_parquet_page_bounds **pages, uint32_t *page_count);
// Likewise, but reads only where the pages are, and not their bounds.
SNE_STATUS sne_parquet_offset_index_read(const sne_parquet_column *column, sne_arena *arena,
                                         sne_parquet_page_bounds **pages, uint32_t *page_count);

#endif

// The part of the column reader that finds, decompresses and opens pages. The leaves of nested
// columns use it too.
#ifndef SNE_FORMAT_PARQUET_COLUMN_PAGES_H
#define SNE_FORMAT_PARQUET_COLUMN_PAGES_H

#include "format/parquet/column.h"

// Makes the page that has `row`, which is past the current page, the current one. Strings of the
// page before stay valid if `keeps_strings`, until sne_parquet_column_free_earlier_pages.
SNE_STATUS sne_parquet_column_seek(sne_parquet_column *column, uint64_t row, bool keeps_strings);
void sne_parquet_column_free_earlier_pages(sne_parquet_column *column);

// Moves past the next page's header, which ends the current page.
SNE_STATUS sne_parquet_column_next_page(sne_parquet_column *column, bool keeps_strings,
                                        sne_parquet_page *page);

typedef struct sne_parquet_levels {
  sne_rle repetitions;
  sne_rle definitions;
} sne_parquet_levels;

// Makes that page the current one, but gives its levels in place of finding its nulls. A column of
// the null type has only levels.
SNE_STATUS sne_parquet_column_open_levels(sne_parquet_column *column, const sne_parquet_page *page,
                                          sne_parquet_levels *levels);
// Reads some of a batch's worth of such a page's values, each call later ones: those at
// `positions`, or if that is NULL those from `first` on.
SNE_STATUS sne_parquet_column_read_values(sne_parquet_column *column, uint32_t first,
                                          const uint32_t *positions, uint32_t count, void *values);

// The bytes per value in a sne_parquet_values of this column.
SNE_INLINE uint32_t sne_parquet_column_held_width(const sne_parquet_column *column) {
  const sne_parquet_conversion *conversion = &column->conversion;
  return conversion->method == SNE_PARQUET_FROM_INT32 ? sizeof(int32_t) : conversion->type->width;
}

#endif

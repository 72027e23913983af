// The part of the column reader that finds, decompresses and opens pages.
#ifndef SNE_FORMAT_PARQUET_COLUMN_PAGES_H
#define SNE_FORMAT_PARQUET_COLUMN_PAGES_H

#include "format/parquet/column.h"

// Makes the page that has `row`, which is past the current page, the current one. Strings of the
// page before stay valid if `keeps_strings`, until sne_parquet_column_free_earlier_pages.
SNE_STATUS sne_parquet_column_seek(sne_parquet_column *column, uint64_t row, bool keeps_strings);
void sne_parquet_column_free_earlier_pages(sne_parquet_column *column);

// The bytes per value in a sne_parquet_values of this column.
SNE_INLINE uint32_t sne_parquet_column_held_width(const sne_parquet_column *column) {
  const sne_parquet_conversion *conversion = &column->conversion;
  return conversion->method == SNE_PARQUET_FROM_INT32 ? sizeof(int32_t) : conversion->type->width;
}

#endif

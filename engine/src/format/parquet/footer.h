// A Parquet file's footer. Reading it checks each column chunk's metadata but keeps only its place;
// it is decoded again for the chunks that a scan wants. The tasks that read one local file share a
// large footer.
#ifndef SNE_FORMAT_PARQUET_FOOTER_H
#define SNE_FORMAT_PARQUET_FOOTER_H

#include "base/shared.h"
#include "format/codec.h"
#include "format/file.h"
#include "format/parquet/calendar.h"
#include "format/parquet/schema.h"

typedef struct sne_parquet_row_group {
  uint64_t first_row;  // in the file
  uint64_t row_count;
  uint64_t midpoint;  // the offset that decides which split has the row group
  uint32_t *chunks;   // for each leaf, the position of its metadata in the footer
} sne_parquet_row_group;

typedef struct sne_parquet_footer {
  sne_bytes bytes;
  uint64_t file_size;
  sne_parquet_schema schema;
  sne_parquet_row_group *row_groups;
  uint32_t row_group_count;
  sne_parquet_calendar datetime_calendar;
  sne_parquet_calendar int96_calendar;
  sne_bytes time_zone;      // of a writer that used the legacy calendar; no data if unstated
  bool has_type_orders;     // statistics are ordered by each column's logical type
  bool misorders_decimals;  // the writer compared the bytes of decimals wrongly
} sne_parquet_footer;

// Plain-encoded bounds, without data if absent.
typedef struct sne_parquet_statistics {
  sne_bytes min;
  sne_bytes max;
  bool has_type_order;  // otherwise values were compared as signed numbers or bytes
  int64_t null_count;   // negative if unknown
} sne_parquet_statistics;

typedef struct sne_parquet_range {
  uint64_t offset;
  uint64_t size;
} sne_parquet_range;

typedef struct sne_parquet_chunk {
  sne_parquet_range pages;
  uint64_t uncompressed_size;
  uint64_t row_count;
  uint64_t entry_count;  // values and nulls: more than the rows only in a repeated column
  sne_codec codec;
  bool is_all_dictionary;  // every data page is known to use the dictionary
  sne_parquet_statistics statistics;
  sne_parquet_range column_index;  // empty if absent
  sne_parquet_range offset_index;
} sne_parquet_chunk;

// The footer lives in `arena` or else in `*shared`, which the caller releases.
SNE_STATUS sne_parquet_footer_read(sne_file *file, sne_file_window *window, sne_arena *arena,
                                   sne_shared **shared, const sne_parquet_footer **footer);
SNE_STATUS sne_parquet_footer_chunk(const sne_parquet_footer *footer,
                                    const sne_parquet_row_group *row_group,
                                    const sne_parquet_field *field, sne_parquet_chunk *chunk);

#endif

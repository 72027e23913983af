// Reads chosen rows of a column chunk that is not repeated. It holds the chunk's dictionary and one
// page; pages without a chosen row are neither read nor decompressed.
//
// Call order: init; for each chunk, start and then reads of ever later rows. A read's result lasts
// until the next. It stays as dictionary codes where it can, so that filters test the codes and
// only the rows that pass are looked up.
#ifndef SNE_FORMAT_PARQUET_COLUMN_H
#define SNE_FORMAT_PARQUET_COLUMN_H

#include "format/parquet/conversion.h"
#include "format/parquet/footer.h"
#include "format/parquet/nulls.h"
#include "format/parquet/page.h"
#include "format/parquet/rle.h"
#include "vector/vector.h"

// What the columns of one scan share.
typedef struct sne_parquet_source {
  sne_file file;
  sne_file_window window;  // for bytes that are used at once
  sne_decompressor decompressor;
} sne_parquet_source;

typedef struct sne_parquet_rows {
  uint32_t *codes;  // NULL if the rows are in `values`; a null's code is the dictionary's size
  void *values;
  uint8_t *nulls;  // of `values`
  bool has_nulls;  // if false, no row is null
} sne_parquet_rows;

// Decoded values, of a page or a dictionary.
typedef struct sne_parquet_values {
  const uint8_t *data;  // of the column's type, but 32 bits wide under SNE_PARQUET_FROM_INT32
  uint32_t count;
} sne_parquet_values;

typedef struct sne_parquet_column {
  sne_parquet_source *source;
  sne_parquet_conversion conversion;
  sne_parquet_chunk chunk;
  sne_file_window window;
  uint64_t next_header;

  sne_parquet_values dictionary;  // followed by a zeroed entry for nulls
  uint64_t dictionary_id;         // 0 if there is no dictionary, or it is not read yet
  sne_arena dictionary_memory;

  uint64_t page_start;  // the entries of the current page, which are rows unless they repeat
  uint64_t page_end;
  bool is_page_coded;
  sne_rle codes;
  sne_parquet_values values;  // of a coded page, only the count
  sne_parquet_nulls nulls;
  sne_arena page_memory;
  sne_buffer earlier_pages;  // the arenas of pages that the latest read's strings point into
} sne_parquet_column;

void sne_parquet_column_init(sne_parquet_column *column, sne_parquet_source *source,
                             sne_memory *memory);
// Moves to `column->chunk`, which the caller has set, as it has `column->conversion`.
void sne_parquet_column_start(sne_parquet_column *column);
// Reads the chunk's dictionary, if it has one, ahead of the first rows.
SNE_STATUS sne_parquet_column_read_dictionary(sne_parquet_column *column);

// Reads the chunk's rows `first + rows[i]`, which ascend, or if `rows` is NULL `count` rows from
// `first` on.
SNE_STATUS sne_parquet_column_read(sne_parquet_column *column, uint64_t first, const uint32_t *rows,
                                   uint32_t count, sne_arena *arena, sne_parquet_rows *result);

// Makes a vector of `count` rows of a result: those at `rows`, or if that is NULL those from
// `offset` on. Strings stay a dictionary vector; numbers are flat.
SNE_STATUS sne_parquet_column_vector(const sne_parquet_column *column, const sne_parquet_rows *read,
                                     const uint32_t *rows, uint32_t offset, uint32_t count,
                                     sne_arena *arena, sne_vector *vector);
// Makes a flat vector of dictionary entries. The one after the last is null.
SNE_STATUS sne_parquet_column_entries(const sne_parquet_column *column, uint32_t first,
                                      uint32_t count, sne_arena *arena, sne_vector *vector);

#endif

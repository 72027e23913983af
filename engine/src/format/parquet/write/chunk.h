// A column chunk's finished pages, and the metadata that describes them.
#ifndef SNE_FORMAT_PARQUET_WRITE_CHUNK_H
#define SNE_FORMAT_PARQUET_WRITE_CHUNK_H

#include "format/parquet/page.h"
#include "format/parquet/write/extremes.h"
#include "format/parquet/write/workshop.h"

// A page, as its header and the indexes describe it.
typedef struct sne_parquet_written_page {
  sne_parquet_extremes extremes;
  sne_parquet_page_type type;
  sne_parquet_encoding encoding;
  uint32_t count;  // values and nulls, or a dictionary's entries
  uint32_t null_count;
  uint64_t first_row;
  uint32_t size;  // with the header
} sne_parquet_written_page;

typedef struct sne_parquet_written_chunk {
  const sne_parquet_field *leaf;
  sne_type type;          // of its values
  const sne_bytes *path;  // the names of the leaf's ancestors and its own
  uint32_t path_length;
  sne_arena *arena;  // for the row group's pages

  sne_buffer pages;  // a sne_parquet_written_page for each data page
  sne_buffer parts;  // sne_bytes: the data pages as stored, and then the dictionary page
  size_t data_part_count;
  uint64_t data_size;
  uint64_t dictionary_size;
  uint64_t uncompressed_size;
  sne_parquet_extremes extremes;
  sne_buffer kept[2];
} sne_parquet_written_chunk;

// The parts of a file that follow its row groups.
typedef struct sne_parquet_trailer {
  sne_buffer column_indexes;
  sne_buffer offset_indexes;
  sne_buffer metadata;  // a ColumnMetaData for each chunk
} sne_parquet_trailer;

// Compresses and adds the workshop's `body`. The dictionary page comes last.
SNE_STATUS sne_parquet_chunk_add_page(sne_parquet_written_chunk *chunk,
                                      sne_parquet_workshop *workshop,
                                      sne_parquet_written_page page);
// Adds the chunk's parts to `output` in the file's order, and what describes a chunk at `offset`
// to the trailer. Leaves the chunk empty.
SNE_STATUS sne_parquet_chunk_finish(sne_parquet_written_chunk *chunk,
                                    sne_parquet_workshop *workshop, uint64_t offset,
                                    sne_buffer *output, sne_parquet_trailer *trailer);

#endif

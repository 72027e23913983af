// The end of a file: its column indexes, offset indexes and footer. The host supplies all that does
// not depend on the rows, as the footer of an empty file.
#ifndef SNE_FORMAT_PARQUET_WRITE_FOOTER_WRITER_H
#define SNE_FORMAT_PARQUET_WRITE_FOOTER_WRITER_H

#include "format/parquet/write/chunk.h"

#define SNE_PARQUET_MAGIC ((sne_bytes){(const uint8_t *)"PAR1", 4})

typedef struct sne_parquet_written_group {
  uint64_t row_count;
  uint64_t offset;
  uint64_t size;
  uint64_t uncompressed_size;
} sne_parquet_written_group;

typedef struct sne_parquet_footer_writer {
  sne_parquet_schema schema;
  sne_bytes head;  // the empty footer's fields before its row count
  sne_bytes tail;  // and those after its row groups

  sne_parquet_trailer trailer;
  sne_buffer chunks;  // where each one's parts of the trailer end
  sne_buffer groups;
  sne_buffer encoded;
} sne_parquet_footer_writer;

// The schema lives in `arena`, and refers to `empty_footer`.
SNE_STATUS sne_parquet_footer_writer_init(sne_parquet_footer_writer *writer, sne_bytes empty_footer,
                                          sne_arena *arena);
// Notes a chunk that has just been added to the trailer, and a row group after its chunks.
SNE_STATUS sne_parquet_footer_writer_add_chunk(sne_parquet_footer_writer *writer);
SNE_STATUS sne_parquet_footer_writer_add_group(sne_parquet_footer_writer *writer,
                                               sne_parquet_written_group group);
// Adds the sne_bytes that follow the row groups, which end at `offset`, to `output`. They are valid
// until the next file's first chunk.
SNE_STATUS sne_parquet_footer_writer_finish(sne_parquet_footer_writer *writer, uint64_t offset,
                                            sne_buffer *output);

#endif

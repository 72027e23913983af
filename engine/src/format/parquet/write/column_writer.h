// Turns one leaf's levels and values into pages.
//
// As in parquet-java, whose sizes users know, a chunk starts with a dictionary. It goes on in the
// plain encoding if that would make its first page smaller, or once the dictionary is too large.
#ifndef SNE_FORMAT_PARQUET_WRITE_COLUMN_WRITER_H
#define SNE_FORMAT_PARQUET_WRITE_COLUMN_WRITER_H

#include "format/parquet/write/chunk.h"
#include "format/parquet/write/dictionary.h"

// In place of the definition level of an entry that has a value.
#define SNE_PARQUET_DEFINED UINT8_MAX

// Whole rows of one field: an entry for each of its values, and for each null or empty list that
// stands in the way of one.
typedef struct sne_parquet_entries {
  uint32_t row_count;
  uint32_t count;
  const uint8_t *repetition;  // NULL outside lists
  const uint8_t *definition;  // NULL if all have values
  uint32_t value_count;
  sne_vector values;
} sne_parquet_entries;

typedef struct sne_parquet_column_writer {
  sne_parquet_workshop *workshop;
  sne_parquet_written_chunk chunk;
  uint64_t row_count;  // of the chunk

  sne_parquet_dictionary dictionary;
  bool is_plain;
  size_t dictionary_bytes;  // in the plain encoding

  // The page being filled.
  sne_parquet_written_page page;
  sne_buffer repetition;
  sne_buffer definition;  // empty while every entry has a value
  sne_buffer values;      // codes, or plain
  size_t plain_bytes;     // what the values would take in that encoding
  sne_buffer kept[2];
} sne_parquet_column_writer;

void sne_parquet_column_writer_init(sne_parquet_column_writer *writer,
                                    sne_parquet_workshop *workshop, const sne_parquet_field *leaf,
                                    const sne_bytes *path, uint32_t path_length, sne_arena *arena);
// The values have no nulls, and integers other than booleans have at least 32 bits. Ends the page
// if it is then full.
SNE_STATUS sne_parquet_column_writer_add(sne_parquet_column_writer *writer,
                                         const sne_parquet_entries *entries);
SNE_STATUS sne_parquet_column_writer_end_page(sne_parquet_column_writer *writer);
// Frees the buffers of a page that has ended.
void sne_parquet_column_writer_trim(sne_parquet_column_writer *writer);
// Completes `chunk`, which has rows, and frees all else.
SNE_STATUS sne_parquet_column_writer_end_chunk(sne_parquet_column_writer *writer);

// About what the page being filled takes before compression.
SNE_INLINE size_t sne_parquet_column_writer_page_bytes(const sne_parquet_column_writer *writer) {
  return writer->plain_bytes + (writer->repetition.size + writer->definition.size) / 2;
}

#endif

// Writes Parquet files, one after another, as bytes for the caller to store.
//
// For each file: add any number of times, then end_file. After each call that changes the writer,
// take its bytes until there are none. A row group is held in memory, compressed, until it ends.
#ifndef SNE_FORMAT_PARQUET_WRITE_WRITER_H
#define SNE_FORMAT_PARQUET_WRITE_WRITER_H

#include "format/parquet/write/workshop.h"

typedef struct sne_parquet_writer sne_parquet_writer;

// The writer lives in the workshop's memory.
SNE_STATUS sne_parquet_writer_new(sne_parquet_workshop *workshop, sne_parquet_writer **writer);
uint32_t sne_parquet_writer_leaf_count(const sne_parquet_writer *writer);

// The most rows that may be added next: few enough for pages and row groups to end near their size.
uint32_t sne_parquet_writer_room(const sne_parquet_writer *writer);
SNE_STATUS sne_parquet_writer_add(sne_parquet_writer *writer, const sne_batch *rows);
SNE_STATUS sne_parquet_writer_end_group(sne_parquet_writer *writer);
SNE_STATUS sne_parquet_writer_end_file(sne_parquet_writer *writer);
// The next bytes, valid until the next are taken from any of the workshop's writers.
SNE_STATUS sne_parquet_writer_take(sne_parquet_writer *writer, sne_bytes *bytes);

// About the most memory that adding rows may take.
size_t sne_parquet_writer_growth(const sne_parquet_writer *writer);
// Ends the pages or the row group early, if that frees enough memory to be worth it.
SNE_STATUS sne_parquet_writer_shrink(sne_parquet_writer *writer);

#endif

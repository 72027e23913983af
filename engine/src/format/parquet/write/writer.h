// Writes Parquet files, one after another, as bytes for the caller to store.
//
// For each file: add any number of times, then end_file. After each call that changes the writer,
// take its bytes until there are none. A row group is held in memory, compressed, until it ends.
#ifndef SNE_FORMAT_PARQUET_WRITE_WRITER_H
#define SNE_FORMAT_PARQUET_WRITE_WRITER_H

#include "expr/expr.h"

typedef struct sne_parquet_writer sne_parquet_writer;

// The writer lives in the scope's memory. Close it even if this fails.
SNE_STATUS sne_parquet_writer_new(const Sne__Plan__ParquetOutput *plan, const sne_expr_scope *scope,
                                  sne_parquet_writer **writer);
void sne_parquet_writer_close(sne_parquet_writer *writer);

// The most rows that may be added next: few enough for pages and row groups to end near their size.
uint32_t sne_parquet_writer_room(const sne_parquet_writer *writer);
SNE_STATUS sne_parquet_writer_add(sne_parquet_writer *writer, const sne_batch *rows);
SNE_STATUS sne_parquet_writer_end_file(sne_parquet_writer *writer);
// The next bytes, valid until the next call.
SNE_STATUS sne_parquet_writer_take(sne_parquet_writer *writer, sne_bytes *bytes);

// About the most memory that adding rows may take.
size_t sne_parquet_writer_growth(const sne_parquet_writer *writer);
// Ends the pages or the row group early, if that frees enough memory to be worth it.
SNE_STATUS sne_parquet_writer_shrink(sne_parquet_writer *writer);

#endif

// What the writers of one task share: their settings, and the buffers that one page needs.
#ifndef SNE_FORMAT_PARQUET_WRITE_WORKSHOP_H
#define SNE_FORMAT_PARQUET_WRITE_WORKSHOP_H

#include "expr/expr.h"
#include "format/compressor.h"

typedef struct sne_parquet_workshop {
  const Sne__Plan__ParquetOutput *plan;
  const sne_expr_scope *scope;  // for its bridge
  sne_memory *memory;
  sne_compressor compressor;  // the owner closes it
  sne_arena scratch;          // reset between columns
  sne_buffer body;            // of the page being finished
  sne_buffer header;          // likewise
  sne_buffer taken;           // the bytes that were last handed out
} sne_parquet_workshop;

// Bytes are handed out this many at a time, to stay in cache on their way to the file system.
#define SNE_PARQUET_TAKEN_BYTES (256 * SNE_KB)

SNE_INLINE sne_parquet_workshop sne_parquet_workshop_for(const Sne__Plan__ParquetOutput *plan,
                                                         const sne_expr_scope *scope) {
  const sne_buffer empty = {.memory = scope->memory};
  return (sne_parquet_workshop){.plan = plan,
                                .scope = scope,
                                .memory = scope->memory,
                                .compressor = {plan->codec, plan->zstd_level, empty},
                                .scratch.memory = scope->memory,
                                .body = empty,
                                .header = empty,
                                .taken = empty};
}

#endif

// Blocks: batches as bytes, for shuffles, broadcasts and spills. They end with the application, so
// the format has no versions; and they have no schema, which the plan gives to both sides.
//
// A block frames itself and has a checksum, so blocks can be concatenated freely. It holds at most
// a batch of rows and, unless it is one row, a few megabytes. Nested values are kept as binary
// ones. format/block_layout.h has the layout.
#ifndef SNE_FORMAT_BLOCK_H
#define SNE_FORMAT_BLOCK_H

#include "format/stream.h"
#include "vector/vector.h"

// What a writer remembers of one column: for how many more blocks to skip an encoding that did not
// pay. Starts zeroed.
typedef struct sne_block_hints {
  uint8_t without_dictionary;
  uint8_t without_lz4;
} sne_block_hints;

// Appends one block with the first of the rows from `*offset` to `end`, and advances `*offset` past
// them. `hints` has an element for each column.
SNE_STATUS sne_block_write(const sne_batch *batch, uint32_t *offset, uint32_t end,
                           sne_block_hints *hints, sne_buffer *out);

// Decodes blocks, from any number of streams, into one batch: begin, fill until `is_full`, finish.
typedef struct sne_block_reader {
  sne_arena *arena;  // holds the whole batch, strings too
  struct sne_block_column *columns;
  uint32_t column_count;
  uint32_t count;
  uint32_t capacity;
  size_t string_bytes;
  bool is_full;
} sne_block_reader;

SNE_STATUS sne_block_reader_begin(sne_block_reader *reader, const sne_type *types,
                                  uint32_t column_count, sne_arena *arena);
// Returns when the batch is full or the stream has ended. Damage is reported to the host.
SNE_STATUS sne_block_reader_fill(sne_block_reader *reader, sne_stream *stream);
SNE_STATUS sne_block_reader_finish(const sne_block_reader *reader, sne_batch *batch);

#endif

// Spark's UnsafeRow, to and from batches, a column at a time. Rows are framed as in sne.h: each
// follows its size as an int64. What is written equals Spark's own writer's output byte for byte,
// because Spark hashes and compares rows as bytes. Structs can be written but not read.
#ifndef SNE_FORMAT_UNSAFE_ROW_H
#define SNE_FORMAT_UNSAFE_ROW_H

#include "format/stream.h"
#include "vector/vector.h"

// Appends the batch's rows to `rows`, whose size must be a multiple of 8.
SNE_STATUS sne_unsafe_rows_write(const sne_batch *batch, sne_arena *scratch, sne_buffer *rows);
// The bytes that those rows take, without their frames. Does not descend into structs.
uint64_t sne_unsafe_rows_size(const sne_batch *batch);

// Takes whole rows, up to a batch, off the front of `rows`, which must come from a sne_memory or
// an arena. The batch is flat, lives in `arena`, and its strings point into `rows`.
SNE_STATUS sne_unsafe_rows_read(sne_bytes *rows, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch);
// The same from a stream. The batch is valid until the stream's next use, and empty at its end.
SNE_STATUS sne_unsafe_rows_next(sne_stream *stream, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch);

#endif

// Batches to and from Spark's UnsafeRows (vector/record.h), framed as in sne.h: each row follows
// its size as an int64.
#ifndef SNE_FORMAT_UNSAFE_ROW_H
#define SNE_FORMAT_UNSAFE_ROW_H

#include "format/stream.h"
#include "vector/record.h"

// Appends the batch's rows to `rows`, whose size must be a multiple of 8.
SNE_STATUS sne_unsafe_rows_write(const sne_batch *batch, sne_arena *scratch, sne_buffer *rows);

// Takes whole rows, up to a batch, off the front of `rows`, which must come from a sne_memory or
// an arena. The batch is flat, lives in `arena`, and its strings point into `rows`.
SNE_STATUS sne_unsafe_rows_read(sne_bytes *rows, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch);
// The same from a stream. The batch is valid until the stream's next use, and empty at its end.
SNE_STATUS sne_unsafe_rows_next(sne_stream *stream, const sne_type *types, uint32_t column_count,
                                sne_arena *arena, sne_batch *batch);

#endif

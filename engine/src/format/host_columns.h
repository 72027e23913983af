// Batches that the host has as columns. Each is framed by two int32s: the size of what follows, and
// its rows, of which there is at least one. A column is then
//
// - a byte for each row, 1 if it is null;
// - its values as a vector holds them, with zero for a null; or, for strings, each one's length as
//   an int32, followed by all their bytes.
//
// Nothing is aligned, and no column is nested.
#ifndef SNE_FORMAT_HOST_COLUMNS_H
#define SNE_FORMAT_HOST_COLUMNS_H

#include "format/stream.h"
#include "vector/vector.h"

// The batch is valid until the stream's next use, and empty at its end.
SNE_STATUS sne_host_columns_next(sne_stream *stream, const sne_type *types, uint32_t column_count,
                                 sne_arena *arena, sne_batch *batch);

#endif

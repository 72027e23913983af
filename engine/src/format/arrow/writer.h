// Vectors to Arrow's layout (format/arrow/layout.h).
#ifndef SNE_FORMAT_ARROW_WRITER_H
#define SNE_FORMAT_ARROW_WRITER_H

#include "format/arrow/layout.h"

// Appends flat columns of any length to `out`, whose size must be a multiple of 8. A null row gets
// zeros, or no bytes or elements, as from Spark's own writer.
SNE_STATUS sne_arrow_write(const sne_batch *batch, sne_arrow_variants variants,
                           bool has_large_offsets, sne_arena *scratch, sne_buffer *out);

#endif

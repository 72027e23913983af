// Encoding levels and dictionary codes in the hybrid that format/parquet/rle.h decodes.
#ifndef SNE_FORMAT_PARQUET_WRITE_RUNS_H
#define SNE_FORMAT_PARQUET_WRITE_RUNS_H

#include "base/memory.h"

// Both append to `out`. Each value fits `width` bits.
SNE_STATUS sne_runs_write_levels(const uint8_t *levels, size_t count, uint32_t width,
                                 sne_buffer *out);
SNE_STATUS sne_runs_write_codes(const uint32_t *codes, size_t count, uint32_t width,
                                sne_buffer *out);

#endif

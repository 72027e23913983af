// A leaf's values in Parquet's plain encoding. Until then they stay as vectors hold them, so a
// decimal is a number and an INT96 is microseconds. A boolean is written as a byte, as in bounds.
#ifndef SNE_FORMAT_PARQUET_WRITE_PLAIN_H
#define SNE_FORMAT_PARQUET_WRITE_PLAIN_H

#include "format/parquet/schema.h"
#include "vector/vector.h"

// The values have no nulls, and may be any number.
size_t sne_parquet_plain_size(const sne_parquet_field *leaf, const sne_vector *values,
                              size_t count);
// Appends flat values.
SNE_STATUS sne_parquet_plain_write(const sne_parquet_field *leaf, const sne_vector *values,
                                   size_t count, sne_buffer *out);

#endif

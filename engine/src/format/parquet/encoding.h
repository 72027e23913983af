// Decodes all of a page's values, in any encoding but a dictionary's codes, into one array.
#ifndef SNE_FORMAT_PARQUET_ENCODING_H
#define SNE_FORMAT_PARQUET_ENCODING_H

#include "base/arena.h"
#include "format/parquet/page.h"
#include "format/parquet/schema.h"

// The array has a byte for each boolean, a sne_string for each byte array of either kind, and
// numbers as the plain encoding has them, perhaps unaligned. It lives in `arena` or in the input,
// which must be followed by SNE_PADDING readable bytes.
SNE_STATUS sne_parquet_decode(const sne_parquet_field *field, sne_parquet_encoding encoding,
                              sne_bytes input, uint32_t count, sne_arena *arena,
                              const void **values);

// The bytes that one value takes in that array.
uint32_t sne_parquet_decoded_width(sne_parquet_physical physical);

#endif

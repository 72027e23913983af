// One column of a batch in Spark's table cache, as Spark's default serializer writes it.
//
//   column  null count:i32, the row of each null:i32, the values of the other rows
//   values  of a number or a string: a compression scheme:i32, then its data; otherwise plain
//   plain   each value as a vector holds it, or else its size:i32 and the bytes of an UnsafeRow's
#ifndef SNE_FORMAT_CACHED_COLUMN_H
#define SNE_FORMAT_CACHED_COLUMN_H

#include "vector/vector.h"

// Decodes all `row_count` rows, which may be more than a batch. The vector lives in `arena` and
// refers to `column`, which must be padded. A calendar interval is a binary value to the engine,
// but the cache holds it without a size.
SNE_STATUS sne_cached_column_decode(sne_bytes column, const sne_type *type, bool is_interval,
                                    uint32_t row_count, sne_arena *arena, sne_vector *vector);

#endif

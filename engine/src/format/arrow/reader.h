// Arrow's layout (format/arrow/layout.h) to vectors. A user's code made the batch, and Arrow's
// libraries pass on whatever it made, so all of it is checked before any is read.
#ifndef SNE_FORMAT_ARROW_READER_H
#define SNE_FORMAT_ARROW_READER_H

#include "format/arrow/layout.h"

// A column that has been checked. Its buffers point into the batch's bytes.
typedef struct sne_arrow_column {
  const sne_type *type;
  bool is_variant;
  bool has_large_offsets;
  const uint8_t *validity;  // NULL if no row is null
  const uint8_t *offsets;
  const uint8_t *values;
  // A struct's fields, an array's elements, a map's keys and values, or a variant's parts.
  struct sne_arrow_column *children;
} sne_arrow_column;

typedef struct sne_arrow_batch {
  sne_arrow_column *columns;
  uint32_t column_count;
  uint32_t count;
} sne_arrow_batch;

// `bytes` must be the start of an allocation. Damage is SNE_ERROR_CORRUPT: a buffer that is too
// short, offsets that go back or past the end, or a decimal with more digits than its type.
SNE_STATUS sne_arrow_check(sne_bytes bytes, const sne_type *types, uint32_t column_count,
                           sne_arrow_variants variants, sne_arena *arena, sne_arrow_batch *batch);

// Gives some of a column's rows, as a flat vector that refers to `arena` and the batch's bytes.
SNE_STATUS sne_arrow_read(const sne_arrow_column *column, uint32_t first, uint32_t count,
                          sne_arena *arena, sne_vector *vector);

#endif

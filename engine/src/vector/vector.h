// Vectors and batches: read-only views of columns, passed by value. They own nothing.
//
// Row `i` holds `values[indices ? indices[i] : i]`, and is null if `nulls && nulls[i]`. A null
// row still has a value that is safe to read and compute on (an index in range, a valid string),
// but which value is unspecified.
//
// A filter copies no values: it leaves `indices` on each column, and whoever needs the column flat
// gathers it then. Dictionaries are the same indirection with an identity, which lets a consumer
// work once per entry and remember the answers from batch to batch.
#ifndef SNE_VECTOR_VECTOR_H
#define SNE_VECTOR_VECTOR_H

#include "base/arena.h"
#include "vector/string.h"
#include "vector/type.h"

// The most rows in a batch.
#define SNE_BATCH_ROWS 2048U

typedef struct sne_vector {
  const sne_type *type;
  const void *values;
  const uint8_t *nulls;     // 0 or 1 for each row, never indirect; NULL if no row is null
  const uint32_t *indices;  // NULL in a flat vector
  // Non-zero if `indices` lead into a dictionary. Under one id an entry never changes, though
  // more may be added and `values` may move. No row need use an entry, so work that can fail is
  // done only for the entries of rows that are not null.
  uint64_t dictionary_id;
  uint32_t dictionary_size;
  bool is_constant;  // a hint on a flat vector: every row, null or not, equals the first
} sne_vector;

typedef struct sne_batch {
  const sne_vector *columns;
  uint32_t column_count;
  uint32_t count;
} sne_batch;

// An id that no other dictionary in this process has had.
uint64_t sne_dictionary_new_id(void);

SNE_INLINE bool sne_vector_is_null(const sne_vector *vector, size_t row) {
  return vector->nulls && vector->nulls[row];
}

// The address of a row's value. For code that is not per row; kernels flatten first.
SNE_INLINE const void *sne_vector_at(const sne_vector *vector, size_t row) {
  const size_t index = vector->indices ? vector->indices[row] : row;
  return (const uint8_t *)vector->values + index * vector->type->width;
}

// The rows from `offset` on.
sne_vector sne_vector_slice(const sne_vector *vector, uint32_t offset);

// Writes the values of the first `count` rows, flat.
void sne_vector_copy(const sne_vector *vector, uint32_t count, void *out);

// In all that follow, results live in `arena` and go on referring to the inputs, `rows` included.
// An output may be the same object as an input.

SNE_STATUS sne_vector_flatten(const sne_vector *vector, uint32_t count, sne_arena *arena,
                              sne_vector *flat);
// The given rows, in any order and with repeats. Copies no values.
SNE_STATUS sne_vector_select(const sne_vector *vector, const uint32_t *rows, uint32_t count,
                             sne_arena *arena, sne_vector *selected);
// `count` copies of a value, or of null if `value` is NULL.
SNE_STATUS sne_vector_constant(const sne_type *type, const void *value, uint32_t count,
                               sne_arena *arena, sne_vector *constant);

SNE_STATUS sne_batch_select(const sne_batch *batch, const uint32_t *rows, uint32_t count,
                            sne_arena *arena, sne_batch *selected);
SNE_STATUS sne_batch_slice(const sne_batch *batch, uint32_t offset, uint32_t count,
                           sne_arena *arena, sne_batch *slice);
// The given columns, in that order.
SNE_STATUS sne_batch_project(const sne_batch *batch, const uint32_t *columns, uint32_t column_count,
                             sne_arena *arena, sne_batch *projected);
SNE_STATUS sne_batch_flatten(const sne_batch *batch, sne_arena *arena, sne_batch *flat);

#endif

// Comparing rows in Spark's order: NaN is the greatest number, -0.0 equals 0.0, and strings are
// ordered by their bytes.
//
// A side of a comparison is an array with the vector of each key, in any encoding, so the `column`
// of a key is not used. Results are negative if the left row comes first, and zero for a tie.
#ifndef SNE_TABLE_ORDER_H
#define SNE_TABLE_ORDER_H

#include "plan/plan.h"

int sne_order_compare(Sne__Plan__SortKey *const *keys, uint32_t key_count, const sne_vector *left,
                      uint32_t left_row, const sne_vector *right, uint32_t right_row);

// Compares each row `i` of a batch's keys with row `right_rows[i]` of `right`.
void sne_order_compare_batch(Sne__Plan__SortKey *const *keys, uint32_t key_count,
                             const sne_vector *left, uint32_t count, const sne_vector *right,
                             const uint32_t *right_rows, int8_t *orders);

// Gives each row of a batch's keys the number of `bounds`, which are sorted and of any length, that
// come strictly before it. That is its partition under Spark's range partitioning.
void sne_order_search(Sne__Plan__SortKey *const *keys, uint32_t key_count, const sne_vector *rows,
                      uint32_t count, const sne_vector *bounds, uint32_t bound_count,
                      uint32_t *positions);

// Makes a side of a comparison from the columns that the keys name.
SNE_INLINE void sne_order_side(Sne__Plan__SortKey *const *keys, uint32_t key_count,
                               const sne_vector *columns, sne_vector *side) {
  for (uint32_t key = 0; key < key_count; key++) side[key] = columns[keys[key]->column];
}

// An integer that is ordered as the number is.
SNE_INLINE int64_t sne_order_of_double(double value) {
  if (value != value) return INT64_MAX;
  value += 0.0;  // turns -0.0 into 0.0
  const int64_t bits = (int64_t)sne_load64(&value);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

// The same for a value of any storage up to 64 bits wide.
SNE_INLINE int64_t sne_order_of_number(const void *values, size_t index, sne_storage storage) {
  switch (storage) {
    case SNE_INT8: return ((const int8_t *)values)[index];
    case SNE_INT16: return ((const int16_t *)values)[index];
    case SNE_INT32: return ((const int32_t *)values)[index];
    case SNE_FLOAT32: return sne_order_of_double(((const float *)values)[index]);
    case SNE_FLOAT64: return sne_order_of_double(((const double *)values)[index]);
    default: return ((const int64_t *)values)[index];
  }
}

// Compares two values, ascending, giving -1, 0 or 1.
SNE_INLINE int sne_order_compare_values(const void *left, size_t left_index, const void *right,
                                        size_t right_index, sne_storage storage) {
  if (storage == SNE_VIEW) {
    const sne_string *a = (const sne_string *)left + left_index;
    const sne_string *b = (const sne_string *)right + right_index;
    if (a->words[0] == b->words[0] && a->words[1] == b->words[1]) return 0;
    const int order = sne_string_compare(a, b);
    return (order > 0) - (order < 0);
  }
  if (storage == SNE_INT128) {
    const sne_int128 a = ((const sne_int128 *)left)[left_index];
    const sne_int128 b = ((const sne_int128 *)right)[right_index];
    return (a > b) - (a < b);
  }
  const int64_t a = sne_order_of_number(left, left_index, storage);
  const int64_t b = sne_order_of_number(right, right_index, storage);
  return (a > b) - (a < b);
}

// Runs `body(arguments..., storage)` with a storage that has an order as a constant.
#define SNE_WITH_ORDERED_STORAGE(storage, body, ...)         \
  switch (storage) {                                         \
    case SNE_INT8: body(__VA_ARGS__, SNE_INT8); break;       \
    case SNE_INT16: body(__VA_ARGS__, SNE_INT16); break;     \
    case SNE_INT32: body(__VA_ARGS__, SNE_INT32); break;     \
    case SNE_INT64: body(__VA_ARGS__, SNE_INT64); break;     \
    case SNE_INT128: body(__VA_ARGS__, SNE_INT128); break;   \
    case SNE_FLOAT32: body(__VA_ARGS__, SNE_FLOAT32); break; \
    case SNE_FLOAT64: body(__VA_ARGS__, SNE_FLOAT64); break; \
    default: body(__VA_ARGS__, SNE_VIEW); break;             \
  }

#endif

#include "table/order.h"

#include "vector/selection.h"

// For rows of which at least one is null.
SNE_INLINE int compare_nulls(const Sne__Plan__SortKey *key, bool left_null, bool right_null) {
  return key->nulls_first ? right_null - left_null : left_null - right_null;
}

SNE_INLINE int compare_key(const Sne__Plan__SortKey *key, const sne_vector *left, uint32_t left_row,
                           const sne_vector *right, uint32_t right_row, sne_storage storage) {
  const bool left_null = sne_vector_is_null(left, left_row);
  const bool right_null = sne_vector_is_null(right, right_row);
  if (left_null || right_null) return compare_nulls(key, left_null, right_null);
  const int order = sne_order_compare_values(
      left->values, left->indices ? left->indices[left_row] : left_row, right->values,
      right->indices ? right->indices[right_row] : right_row, storage);
  return key->descending ? -order : order;
}

int sne_order_compare(Sne__Plan__SortKey *const *keys, uint32_t key_count, const sne_vector *left,
                      uint32_t left_row, const sne_vector *right, uint32_t right_row) {
  for (uint32_t key = 0; key < key_count; key++) {
    const int order = compare_key(keys[key], &left[key], left_row, &right[key], right_row,
                                  left[key].type->storage);
    if (order) return order;
  }
  return 0;
}

// The key and vectors are copies, which the compiler knows that `orders` cannot overwrite.
SNE_INLINE void compare_rows(Sne__Plan__SortKey key, sne_vector left, const uint32_t *rows,
                             uint32_t count, sne_vector right, const uint32_t *right_rows,
                             int8_t *orders, sne_storage storage) {
  if (!left.nulls && !right.nulls && !left.indices && !right.indices) {
    const int sign = key.descending ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
      const uint32_t row = rows[i];
      orders[row] = (int8_t)(sign * sne_order_compare_values(left.values, row, right.values,
                                                             right_rows[row], storage));
    }
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t row = rows[i];
    orders[row] = (int8_t)compare_key(&key, &left, row, &right, right_rows[row], storage);
  }
}

void sne_order_compare_batch(Sne__Plan__SortKey *const *keys, uint32_t key_count,
                             const sne_vector *left, uint32_t count, const sne_vector *right,
                             const uint32_t *right_rows, int8_t *orders) {
  uint32_t still_tied[SNE_BATCH_ROWS];
  const uint32_t *tied = sne_all_rows();
  if (key_count == 0) memset(orders, 0, count);
  for (uint32_t key = 0; key < key_count && count; key++) {
    SNE_WITH_ORDERED_STORAGE(left[key].type->storage, compare_rows, *keys[key], left[key], tied,
                             count, right[key], right_rows, orders);
    if (key + 1 == key_count) break;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
      const uint32_t row = tied[i];
      still_tied[kept] = row;
      kept += orders[row] == 0;
    }
    tied = still_tied;
    count = kept;
  }
}

// All rows take each step of a binary search together, so no branch depends on the data.
void sne_order_search(Sne__Plan__SortKey *const *keys, uint32_t key_count, const sne_vector *rows,
                      uint32_t count, const sne_vector *bounds, uint32_t bound_count,
                      uint32_t *positions) {
  uint32_t probes[SNE_BATCH_ROWS];
  int8_t orders[SNE_BATCH_ROWS];
  if (count == 0) return;
  memset(positions, 0, count * sizeof *positions);
  for (uint32_t candidates = bound_count + 1; candidates > 1; candidates -= candidates / 2) {
    const uint32_t half = candidates / 2;
    for (uint32_t i = 0; i < count; i++) probes[i] = positions[i] + half - 1;
    sne_order_compare_batch(keys, key_count, rows, count, bounds, probes, orders);
    for (uint32_t i = 0; i < count; i++) positions[i] += orders[i] > 0 ? half : 0;
  }
}

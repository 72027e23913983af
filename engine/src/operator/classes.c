#include "operator/classes.h"

// X(case of the plan's `Node.operator`, name of the class)
#define OPERATORS(X)                        \
  X(SCAN, scan)                             \
  X(ROW_INPUT, row_input)                   \
  X(BLOCK_INPUT, block_input)               \
  X(ARROW_INPUT, arrow_input)               \
  X(ARROW_OUTPUT, arrow_output)             \
  X(CACHE_SCAN, cache_scan)                 \
  X(RANGE, range)                           \
  X(COLUMN_INPUT, column_input)             \
  X(FILTER, filter)                         \
  X(SAMPLE, sample)                         \
  X(RESAMPLE, resample)                     \
  X(PROJECT, project)                       \
  X(EXPAND, expand)                         \
  X(GENERATE, generate)                     \
  X(UNION_ALL, union)                       \
  X(LIMIT, limit)                           \
  X(AGGREGATE, aggregate)                   \
  X(HASH_JOIN, hash_join)                   \
  X(MERGE_JOIN, merge_join)                 \
  X(SORT, sort)                             \
  X(TOP_N, top_n)                           \
  X(WINDOW, window)                         \
  X(WINDOW_GROUP_LIMIT, window_group_limit) \
  X(ROW_FINGERPRINT, row_fingerprint)       \
  X(PARQUET_OUTPUT, parquet_output)         \
  X(ROW_OUTPUT, row_output)                 \
  X(BLOCK_OUTPUT, block_output)             \
  X(SHUFFLE_OUTPUT, shuffle_output)

#define DECLARE(KIND, name) extern const sne_operator_class sne_##name##_class;
OPERATORS(DECLARE)

#define ROW(KIND, name) [SNE__PLAN__NODE__OPERATOR_##KIND] = &sne_##name##_class,
static const sne_operator_class *const classes[] = {OPERATORS(ROW)};

const sne_operator_class *sne_operator_class_of(const Sne__Plan__Node *node) {
  return (size_t)node->operator_case < SNE_LENGTH(classes) ? classes[node->operator_case] : NULL;
}

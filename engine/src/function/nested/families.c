#include "function/function.h"

// clang-format off
#define LIST(X) X(struct) X(order_key) X(lookup) X(array) X(array_join) X(array_order) \
  X(array_set) X(sequence) X(map)
// clang-format on

SNE_FAMILIES(nested, LIST);

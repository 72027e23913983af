#include "function/function.h"

// clang-format off
#define LIST(X) X(struct) X(order_key)
// clang-format on

SNE_FAMILIES(nested, LIST);

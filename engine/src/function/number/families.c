#include "function/function.h"

// clang-format off
#define LIST(X) X(comparison) X(set) X(arithmetic) X(decimal) X(rescale) X(floating) X(math) \
  X(logarithm) X(power) X(random)
// clang-format on

SNE_FAMILIES(number, LIST);

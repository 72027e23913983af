#include "function/function.h"

// clang-format off
#define LIST(X) X(hash)
// clang-format on

SNE_FAMILIES(hash, LIST);

#include "function/function.h"

// clang-format off
#define LIST(X) X(text_cast)
// clang-format on

SNE_FAMILIES(cast, LIST);

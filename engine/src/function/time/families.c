#include "function/function.h"

// clang-format off
#define LIST(X) X(time) X(date_format) X(time_cast)
// clang-format on

SNE_FAMILIES(time, LIST);

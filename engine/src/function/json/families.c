#include "function/function.h"

// clang-format off
#define LIST(X) X(json_tape) X(json_extract) X(from_json) X(to_json)
// clang-format on

SNE_FAMILIES(json, LIST);

#include "function/function.h"

// clang-format off
#define LIST(X) X(string) X(like) X(letter_case) X(regex) X(url)
// clang-format on

SNE_FAMILIES(text, LIST);

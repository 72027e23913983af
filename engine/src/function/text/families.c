#include "function/function.h"

// clang-format off
#define LIST(X) X(string) X(compose) X(substitute) X(letter_case) X(like) X(regex) X(split) X(similarity) \
  X(url) X(codec) X(charset) X(digest) X(radix) X(format) X(number_picture)
// clang-format on

SNE_FAMILIES(text, LIST);

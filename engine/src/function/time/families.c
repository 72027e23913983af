#include "function/function.h"

// clang-format off
#define LIST(X) \
  X(time_field) X(time_arithmetic) X(time_truncation) X(make_time) X(zone_shift) X(time_cast) \
  X(date_format) X(date_parse) X(units) X(interval)
// clang-format on

SNE_FAMILIES(time, LIST);

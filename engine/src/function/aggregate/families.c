// The scalar functions that turn an aggregate's outputs into its result, or into Spark's buffer.
#include "function/function.h"

// clang-format off
#define LIST(X) X(frequency) X(quantile) X(hyperloglog) X(list_agg)
// clang-format on

SNE_FAMILIES(aggregate, LIST);

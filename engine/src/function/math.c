// Functions of floats.
#include <math.h>

#include "function/row_kernel.h"
#include "vector/selection.h"

SNE_INLINE sne_status apply(sne_call *call, double (*function)(double)) {
  const double *values = call->arguments->values;
  double *restrict out = call->values;
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = function(values[row]);
  return SNE_OK;
}

SNE_VECTORISED static sne_status square_root(sne_call *call) { return apply(call, sqrt); }

// Java leaves the last bit of these two open.
static sne_status cube_root(sne_call *call) { return apply(call, cbrt); }
static sne_status cosine(sne_call *call) { return apply(call, cos); }

// A null is not NaN.
static sne_status is_nan(sne_call *call) {
  const uint8_t *nulls = sne_flags_or_none(call->arguments->nulls);
  const bool is_double = call->arguments->type->storage == SNE_FLOAT64;
  for (uint32_t row = 0; row < call->count; row++) {
    const double value =
        is_double ? SNE_ARGUMENT(double, call, 0, row) : SNE_ARGUMENT(float, call, 0, row);
    SNE_RESULT(uint8_t, call, row) = isnan(value) && !nulls[row];
  }
  return SNE_OK;
}

// Gives equal floats equal bits: one NaN, and no -0.0.
SNE_VECTORISED static sne_status normalize(sne_call *call) {
#define NORMALIZE(which, Type, name)                                     \
  if (call->type->storage == (which)) {                                  \
    const Type *values = call->arguments->values;                        \
    Type *restrict out = call->values;                                   \
    for (size_t row = 0, count = call->count; row < count; row++) {      \
      out[row] = isnan(values[row]) ? (Type)NAN : values[row] + (Type)0; \
    }                                                                    \
  }
  SNE_FLOAT_STORAGES(NORMALIZE)
  return SNE_OK;
}

const sne_function sne_math_functions[] = {
    {"sqrt", square_root},    {"cbrt", cube_root},
    {"cos", cosine},          {"is_nan", is_nan, .handles_nulls = true},
    {"normalize", normalize}, {0},
};

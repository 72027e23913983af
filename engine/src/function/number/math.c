// Roots, logarithms, powers and the cosine, with the bits that the JVM gives.
#include <math.h>

#include "function/number/strict_math.h"
#include "function/row_kernel.h"

SNE_VECTORISED static sne_status square_root(sne_call *call) {
  const double *values = call->arguments[0].values;
  double *restrict out = call->values;
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = sqrt(values[row]);
  return SNE_OK;
}

static sne_status cube_root(sne_call *call) {
  const double *values = call->arguments[0].values;
  double *out = call->values;
  for (uint32_t row = 0; row < call->count; row++) out[row] = sne_strict_cbrt(values[row]);
  return SNE_OK;
}

// Null for a value that is not above 0, in every mode.
static SNE_STATUS logarithm(sne_call *call, double (*function)(double), double divisor) {
  const double *values = call->arguments[0].values;
  double *out = call->values;
  uint8_t *nulls;
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t row = 0; row < call->count; row++) {
    nulls[row] |= values[row] <= 0;
    out[row] = nulls[row] ? 0 : function(values[row]) / divisor;
  }
  return SNE_OK;
}

static sne_status log_base_e(sne_call *call) { return logarithm(call, sne_strict_log, 1); }
static sne_status log_base_2(sne_call *call) { return logarithm(call, sne_strict_log, M_LN2); }
static sne_status log_base_10(sne_call *call) { return logarithm(call, sne_strict_log10, 1); }

static sne_status power(sne_call *call) {
  const double *bases = call->arguments[0].values;
  const double *exponents = call->arguments[1].values;
  double *out = call->values;
  for (uint32_t row = 0; row < call->count; row++) {
    if (!sne_strict_pow(bases[row], exponents[row], &out[row])) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
  }
  return SNE_OK;
}

// Spark's cosine is the JVM's own routine, which Java only holds to within one unit in the last
// place. HotSpot's for x86-64 measures within 0.52, so it gives the nearest double unless the
// true value is close to a tie. Those rows are deferred, and on other processors all are.
#ifdef __x86_64__
static sne_status cosine(sne_call *call) {
  const double *values = call->arguments[0].values;
  double *out = call->values;
  for (uint32_t row = 0; row < call->count; row++) {
    const long double precise = cosl(values[row]);
    out[row] = (double)precise;
    // An error of more than 0.46 units, enlarged by this much, rounds the other way.
    const long double pushed = out[row] + (precise - out[row]) * (0.5L / 0.46L);
    if ((double)pushed != out[row] && !isnan(out[row])) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
  }
  return SNE_OK;
}
#else
#define cosine NULL
#endif

const sne_function sne_math_functions[] = {
    {"sqrt", square_root, .is_cheap = true},
    {"cbrt", cube_root},
    {"log", log_base_e},
    {"log2", log_base_2},
    {"log10", log_base_10},
    {"pow", power},
    {"cos", cosine},
    {0},
};

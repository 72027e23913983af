// Trigonometry, and the small functions of numbers.
//
// Spark's trigonometry is Java's `Math`, whose last bit differs between JVMs and processors. So
// the C library's will do.
#include "function/number/strict_math.h"
#include "function/passes.h"

#define LARGEST_FACTORIAL 20  // in a long

SNE_INLINE double cotangent(double x) { return 1 / tan(x); }
SNE_INLINE double secant(double x) { return 1 / cos(x); }
SNE_INLINE double cosecant(double x) { return 1 / sin(x); }
SNE_INLINE double sign(double x) { return sne_pick(fabs(x) > 0, copysign(1, x), x); }

// X(name, function, whether it is cheap)
// clang-format off
#define OF_ONE_DOUBLE(X) \
  X(sqrt, sqrt, true) X(rint, rint, true) X(signum, sign, true) X(sin, sin, false) \
  X(cos, cos, false) X(tan, tan, false) X(cot, cotangent, false) X(sec, secant, false) \
  X(csc, cosecant, false) X(asin, asin, false) X(acos, acos, false) X(atan, atan, false) \
  X(sinh, sinh, false) X(cosh, cosh, false) X(tanh, tanh, false)
// clang-format on

#define DEFINE_KERNEL(name, function, cheap) SNE_DOUBLE_KERNEL(name##_kernel, function)
OF_ONE_DOUBLE(DEFINE_KERNEL)

// Spark makes both zeros positive.
SNE_INLINE sne_row_outcome angle_row(sne_call *call, uint32_t row) {
  SNE_RESULT(double, call, row) =
      atan2(SNE_ARGUMENT(double, call, 0, row) + 0.0, SNE_ARGUMENT(double, call, 1, row) + 0.0);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(angle)

SNE_INLINE sne_row_outcome hypotenuse_row(sne_call *call, uint32_t row) {
  SNE_RESULT(double, call, row) =
      hypot(SNE_ARGUMENT(double, call, 0, row), SNE_ARGUMENT(double, call, 1, row));
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(hypotenuse)

static sne_status factorial(sne_call *call) {
  int64_t products[LARGEST_FACTORIAL + 1] = {1};
  for (int64_t n = 1; n <= LARGEST_FACTORIAL; n++) products[n] = n * products[n - 1];
  uint8_t *nulls;
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t n = SNE_ARGUMENT(uint32_t, call, 0, row);
    nulls[row] |= n > LARGEST_FACTORIAL;
    SNE_RESULT(int64_t, call, row) = products[SNE_MIN(n, LARGEST_FACTORIAL)];
  }
  return SNE_OK;
}

SNE_INLINE sne_row_outcome width_bucket_row(sne_call *call, uint32_t row) {
  const double start = SNE_ARGUMENT(double, call, 1, row);
  const double end = SNE_ARGUMENT(double, call, 2, row);
  const int64_t count = SNE_ARGUMENT(int64_t, call, 3, row);
  const double value = SNE_ARGUMENT(double, call, 0, row);
  if (count <= 0 || count == INT64_MAX || isnan(value) || start == end || !isfinite(start) ||
      !isfinite(end)) {
    return SNE_ROW_NULL;
  }
  const double place = (double)count * (value - start) / (end - start);
  int64_t before = place < 0x1p63 ? (int64_t)fmax(place, 0) : isnan(place) ? 0 : INT64_MAX;
  if (start < end ? value < start : value > start) before = -1;
  if (start < end ? value >= end : value <= end) before = count;
  SNE_RESULT(int64_t, call, row) = before + 1;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(width_bucket)

// As in Spark, a negative value counts the bits of its long.
SNE_VECTORISED static sne_status bit_count(sne_call *call) {
  const void *values;
  SNE_TRY(
      sne_exact_resized(&call->arguments[0], call->count, sizeof(int64_t), call->scratch, &values));
  int32_t *restrict out = call->values;
  for (size_t row = 0, count = call->count; row < count; row++) {
    out[row] = __builtin_popcountll(((const uint64_t *)values)[row]);
  }
  return SNE_OK;
}

SNE_INLINE sne_row_outcome bit_get_row(sne_call *call, uint32_t row) {
  const uint32_t position = SNE_ARGUMENT(uint32_t, call, 1, row);
  const uint32_t width = call->arguments[0].type->width;
  if (position >= 8 * width) return SNE_ROW_DEFERRED;
  const uint8_t byte = SNE_ARGUMENT(uint8_t, call, 0, row * width + position / 8);
  SNE_RESULT(uint8_t, call, row) = byte >> position % 8 & 1;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(bit_get)

#define FUNCTION_ROW(name, function, cheap) {#name, name##_kernel, .is_cheap = (cheap)},
const sne_function sne_math_functions[] = {
    {"atan2", angle},
    {"hypot", hypotenuse},
    {"factorial", factorial, .is_cheap = true},
    {"width_bucket", width_bucket},
    {"bit_count", bit_count, .is_cheap = true},
    {"bit_get", bit_get, .is_cheap = true},
    OF_ONE_DOUBLE(FUNCTION_ROW){0},
};

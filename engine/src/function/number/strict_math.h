// Tools for the functions with the bits of Java's StrictMath, which are not always the nearest and
// so not those of the C library. Java defines them by the algorithms of fdlibm 5.3, so the
// constants and the order of the operations are fixed: regrouping a formula changes results.
//
// The algorithms compute every alternative and `pick` one, so that loops over them vectorise.
#ifndef SNE_FUNCTION_NUMBER_STRICT_MATH_H
#define SNE_FUNCTION_NUMBER_STRICT_MATH_H

#include <float.h>
#include <math.h>

#include "function/row_kernel.h"

#define SNE_LN2_HEAD 0x1.62e42feep-1
#define SNE_LN2_TAIL 0x1.a39ef35793c76p-33

// Defines the kernel `name` from a function of one double.
#define SNE_DOUBLE_KERNEL(name, function)                         \
  SNE_VECTORISED static sne_status name(sne_call *call) {         \
    const double *values = call->arguments[0].values;             \
    double *restrict out = call->values;                          \
    for (size_t row = 0, count = call->count; row < count; row++) \
      out[row] = function(values[row]);                           \
    return SNE_OK;                                                \
  }

// Takes a value above 0.
double sne_strict_log(double x);

SNE_INLINE uint64_t sne_double_bits(double x) { return sne_load64(&x); }

SNE_INLINE double sne_double_of(uint64_t bits) {
  double x;
  sne_store64(&x, bits);
  return x;
}

SNE_INLINE double sne_pick(bool condition, double if_so, double otherwise) {
  const uint64_t mask = -(uint64_t)condition;
  return sne_double_of((sne_double_bits(if_so) & mask) | (sne_double_bits(otherwise) & ~mask));
}

// The sign, the exponent and 20 bits of the fraction, by which fdlibm tells its cases apart.
SNE_INLINE int64_t sne_high_word(double x) { return (int64_t)(sne_double_bits(x) >> 32); }
SNE_INLINE int64_t sne_high_fraction(double x) { return sne_high_word(x) & 0xFFFFF; }

// Takes a positive, finite x apart into a mantissa in [1, 2) and an exponent.
SNE_INLINE double sne_mantissa(double x, double *exponent) {
  const bool is_subnormal = x < DBL_MIN;
  const uint64_t bits = sne_double_bits(x * sne_pick(is_subnormal, 0x1p54, 1));
  const double biased = sne_double_of(sne_double_bits(0x1p52) | bits >> 52) - 0x1p52;
  *exponent = biased - sne_pick(is_subnormal, 1023 + 54, 1023);
  return sne_double_of(bits << 12 >> 12 | sne_double_bits(1));
}

SNE_INLINE double sne_horner(double x, const double *coefficients, size_t count) {
  double sum = coefficients[count - 1];
  for (size_t i = count - 1; i > 0; i--) sum = coefficients[i - 1] + x * sum;
  return sum;
}
#define SNE_POLYNOMIAL(x, ...) \
  sne_horner(x, (const double[]){__VA_ARGS__}, SNE_LENGTH(((const double[]){__VA_ARGS__})))

#endif

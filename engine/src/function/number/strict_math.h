// Functions with the bits of Java's StrictMath, which are not always the nearest and so not those
// of the C library. Java defines them by the algorithms of fdlibm 5.3, so the constants and the
// order of the operations here are fixed: regrouping a formula changes results.
#ifndef SNE_FUNCTION_NUMBER_STRICT_MATH_H
#define SNE_FUNCTION_NUMBER_STRICT_MATH_H

#include "base/platform.h"

// These two take values above 0, and NaN.
double sne_strict_log(double x);
double sne_strict_log10(double x);
double sne_strict_cbrt(double x);
// False for the extremes: a subnormal base, an exponent past 2^31, a result near either end.
bool sne_strict_pow(double base, double exponent, double *power);

#endif

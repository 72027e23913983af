// Logarithms, and the inverse hyperbolic functions that Spark makes of them.
#include "function/number/strict_math.h"

// Of the series for log((1 + s) / (1 - s)).
#define L1 0x1.5555555555593p-1
#define L2 0x1.999999997fa04p-2
#define L3 0x1.2492494229359p-2
#define L4 0x1.c71c51d8e78afp-3
#define L5 0x1.7466496cb03dep-3
#define L6 0x1.39a09d078c69fp-3
#define L7 0x1.2f112df3e5244p-3

// Spark's hyperbolic functions change their formulas here, where a square would overflow.
#define ROOT_OF_LARGEST 0x1.fffffffffffffp511

// Gives a logarithm its value at the pole, below it, and for what is not finite.
SNE_INLINE double with_edges(double x, double pole, double logarithm) {
  const double outside = sne_pick(x == pole, -INFINITY, sne_pick(x == INFINITY, x, NAN));
  return sne_pick((x > pole) & (x < INFINITY), logarithm, outside);
}

SNE_INLINE double natural_log(double x) {
  double exponent;
  const double mantissa = sne_mantissa(x, &exponent);
  const int64_t fraction = sne_high_fraction(mantissa);
  const bool is_past_root_two = fraction >= 0x6A09C;
  const double f = mantissa * sne_pick(is_past_root_two, 0.5, 1) - 1;
  const double twos = exponent + sne_pick(is_past_root_two, 1, 0);
  const double tail = twos * SNE_LN2_TAIL;

  const double s = f / (2 + f);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double series =
      s2 * SNE_POLYNOMIAL(s4, L1, L3, L5, L7) + s4 * SNE_POLYNOMIAL(s4, L2, L4, L6);
  const double half_square = 0.5 * f * f;
  // How far log(1 + f) and the tail fall short of f.
  double shortfall =
      sne_pick((fraction >= 0x6147A) & (fraction <= 0x6B851),
               half_square - (s * (half_square + series) + tail), s * (f - series) - tail);
  shortfall =
      sne_pick(((fraction + 2) & 0xFFFFF) < 3, f * f * (0.5 - 1.0 / 3 * f) - tail, shortfall);
  return with_edges(x, 0, twos * SNE_LN2_HEAD - (shortfall - f));
}

double sne_strict_log(double x) { return natural_log(x); }

SNE_INLINE double binary_log(double x) { return natural_log(x) / M_LN2; }

SNE_INLINE double common_log(double x) {
  double exponent;
  const double mantissa = sne_mantissa(x, &exponent);
  const double twos = exponent + sne_pick(exponent < 0, 1, 0);
  const double rest = natural_log(mantissa * sne_pick(exponent < 0, 0.5, 1));
  return with_edges(
      x, 0, twos * 0x1.9fef311f12b36p-42 + 0x1.bcb7b1526e50ep-2 * rest + twos * 0x1.34413509f6p-2);
}

SNE_INLINE double log_of_one_plus(double x) {
  const bool is_reduced = (x >= 0x1.a827ap-2) | (x <= -0x1.2bec4p-2);
  const double sum = sne_pick(x < 0x1p53, 1 + x, x);
  double exponent;
  const double mantissa = sne_mantissa(sum, &exponent);
  const int64_t fraction = sne_high_fraction(mantissa);
  const bool is_past_root_two = fraction >= 0x6A09E;
  const double f = sne_pick(is_reduced, mantissa * sne_pick(is_past_root_two, 0.5, 1) - 1, x);
  const double twos = sne_pick(is_reduced, exponent + sne_pick(is_past_root_two, 1, 0), 0);
  const double lost = sne_pick(exponent > 0, 1 - (sum - x), x - (sum - 1)) / sum;
  const double tail = twos * SNE_LN2_TAIL + sne_pick((twos != 0) & (x < 0x1p53), lost, 0);

  const double s = f / (2 + f);
  const double series = s * s * SNE_POLYNOMIAL(s * s, L1, L2, L3, L4, L5, L6, L7);
  const double half_square = 0.5 * f * f;
  const double shortfall = sne_pick(is_reduced & (((fraction + 3) & 0xFFFFF) < 4),
                                    half_square * (1 - 2.0 / 3 * f) - tail,
                                    half_square - (s * (half_square + series) + tail));
  const double logarithm = twos * SNE_LN2_HEAD - (shortfall - f);
  return with_edges(x, -1, sne_pick(fabs(x) < 0x1p-29, x - x * x * 0.5, logarithm));
}

SNE_INLINE double area_sine(double x) {
  const bool is_huge = fabs(x) >= ROOT_OF_LARGEST;
  const double logarithm = natural_log(sne_pick(is_huge, fabs(x), x + sqrt(x * x + 1)));
  return sne_pick(is_huge, copysign(logarithm + M_LN2, x), logarithm);
}

SNE_INLINE double area_cosine(double x) {
  const bool is_huge = x >= ROOT_OF_LARGEST;
  const double logarithm = natural_log(sne_pick(is_huge, x, x + sqrt(x * x - 1)));
  return sne_pick(x < 1, NAN, logarithm + sne_pick(is_huge, M_LN2, 0));
}

SNE_INLINE double area_tangent(double x) {
  return 0.5 * (log_of_one_plus(x) - log_of_one_plus(-x));
}

SNE_DOUBLE_KERNEL(natural_logs, natural_log)
SNE_DOUBLE_KERNEL(binary_logs, binary_log)
SNE_DOUBLE_KERNEL(common_logs, common_log)
SNE_DOUBLE_KERNEL(logs_of_one_plus, log_of_one_plus)
SNE_DOUBLE_KERNEL(area_sines, area_sine)
SNE_DOUBLE_KERNEL(area_cosines, area_cosine)
SNE_DOUBLE_KERNEL(area_tangents, area_tangent)

SNE_VECTORISED static sne_status logs_to_base(sne_call *call) {
  const double *bases = call->arguments[0].values;
  const double *values = call->arguments[1].values;
  double *restrict out = call->values;
  const size_t count = call->count;
  if (call->arguments[0].is_constant) {
    const double divisor = natural_log(bases[0]);
    for (size_t row = 0; row < count; row++) out[row] = natural_log(values[row]) / divisor;
  } else {
    for (size_t row = 0; row < count; row++) {
      out[row] = natural_log(values[row]) / natural_log(bases[row]);
    }
  }
  return SNE_OK;
}

SNE_VECTORISED static void mark_not_above(double pole, const double *values, size_t count,
                                          uint8_t *restrict flags) {
  for (size_t row = 0; row < count; row++) flags[row] |= values[row] <= pole;
}

// A logarithm is null, in every mode, if an argument is not above the pole.
static SNE_STATUS above(double pole, sne_kernel kernel, sne_call *call) {
  uint8_t *nulls;
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t i = 0; i < call->argument_count; i++) {
    mark_not_above(pole, call->arguments[i].values, call->count, nulls);
  }
  return kernel(call);
}

static sne_status log_base_e(sne_call *call) { return above(0, natural_logs, call); }
static sne_status log_base_2(sne_call *call) { return above(0, binary_logs, call); }
static sne_status log_base_10(sne_call *call) { return above(0, common_logs, call); }
static sne_status log_any_base(sne_call *call) { return above(0, logs_to_base, call); }
static sne_status log_one_plus(sne_call *call) { return above(-1, logs_of_one_plus, call); }

const sne_function sne_logarithm_functions[] = {
    {"log", log_base_e},        {"log2", log_base_2},     {"log10", log_base_10},
    {"log_base", log_any_base}, {"log1p", log_one_plus},  {"asinh", area_sines},
    {"acosh", area_cosines},    {"atanh", area_tangents}, {0},
};

#include "function/number/strict_math.h"

#include <float.h>
#include <math.h>

#define ONE_HIGH_WORD 0x3FF00000U
#define EXPONENT_UNIT 0x00100000U  // in the high word

// A number as a head of few bits, whose products are exact, and the rest.
typedef struct split {
  double head;
  double tail;
} split;

static uint32_t high_word(double x) { return (uint32_t)(sne_load64(&x) >> 32); }

static double with_high_word(double x, uint32_t word) {
  const uint64_t bits = (uint64_t)word << 32 | sne_load32(&x);
  memcpy(&x, &bits, sizeof x);
  return x;
}

static double head_of(double x) { return with_high_word(0, high_word(x)); }

SNE_INLINE double horner(double x, const double *coefficients, size_t count) {
  double sum = coefficients[count - 1];
  for (size_t i = count - 1; i > 0; i--) sum = coefficients[i - 1] + x * sum;
  return sum;
}
#define POLYNOMIAL(x, ...) \
  horner(x, (const double[]){__VA_ARGS__}, SNE_LENGTH(((const double[]){__VA_ARGS__})))

// Takes a positive, finite x apart into a mantissa in [1, 2) and an exponent.
static double mantissa_of(double x, int *exponent) {
  const int lift = x < DBL_MIN ? 54 : 0;
  if (lift) x *= 0x1p54;
  *exponent = (int)(high_word(x) / EXPONENT_UNIT) - 1023 - lift;
  return with_high_word(x, high_word(x) % EXPONENT_UNIT | ONE_HIGH_WORD);
}

double sne_strict_log(double x) {
  if (!isfinite(x)) return x;
  int exponent;
  const double mantissa = mantissa_of(x, &exponent);
  const uint32_t fraction = high_word(mantissa) % EXPONENT_UNIT;
  const bool is_past_root_two = fraction >= 0x6A09C;
  const double f = (is_past_root_two ? mantissa / 2 : mantissa) - 1;
  const double twos = exponent + is_past_root_two;
  const split of_twos = {twos * 0x1.62e42feep-1, twos * 0x1.a39ef35793c76p-33};

  double shortfall;  // of log(1 + f) from f, less the tail
  if ((fraction + 2) % EXPONENT_UNIT < 3) {
    shortfall = f * f * (0.5 - 1.0 / 3 * f) - of_twos.tail;
  } else {
    const double s = f / (2 + f);
    const double s2 = s * s;
    const double s4 = s2 * s2;
    const double series =
        s2 * POLYNOMIAL(s4, 0x1.5555555555593p-1, 0x1.2492494229359p-2, 0x1.7466496cb03dep-3,
                        0x1.2f112df3e5244p-3) +
        s4 * POLYNOMIAL(s4, 0x1.999999997fa04p-2, 0x1.c71c51d8e78afp-3, 0x1.39a09d078c69fp-3);
    const double half_square = 0.5 * f * f;
    shortfall = fraction >= 0x6147A && fraction <= 0x6B851
                    ? half_square - (s * (half_square + series) + of_twos.tail)
                    : s * (f - series) - of_twos.tail;
  }
  return of_twos.head - (shortfall - f);
}

double sne_strict_log10(double x) {
  if (!isfinite(x)) return x;
  int exponent;
  const double mantissa = mantissa_of(x, &exponent);
  const double twos = exponent + (exponent < 0);
  const double rest = sne_strict_log(exponent < 0 ? mantissa / 2 : mantissa);
  return twos * 0x1.9fef311f12b36p-42 + 0x1.bcb7b1526e50ep-2 * rest + twos * 0x1.34413509f6p-2;
}

double sne_strict_cbrt(double x) {
  if (x == 0 || !isfinite(x)) return x;
  const double cube = fabs(x);
  // A third of the bits is a guess; a rational function and a Newton step refine it.
  const double lifted = cube * 0x1p54;
  const double guess = cube < DBL_MIN ? with_high_word(lifted, high_word(lifted) / 3 + 696219795)
                                      : with_high_word(0, high_word(cube) / 3 + 715094163);
  const double s = 19.0 / 35 + guess * guess / cube * guess;
  const double better = guess * (5.0 / 14 + 45.0 / 28 / (s + 99.0 / 70 + -864.0 / 1225 / s));
  const double root = with_high_word(0, high_word(better) + 1);
  const double other = cube / (root * root);
  return copysign(root + root * ((other - root) / (root + root + other)), x);
}

// The logarithm to base 2 of a positive, normal number, with extra precision.
static split precise_log2(double x) {
  int exponent;
  double mantissa = mantissa_of(x, &exponent);
  const uint32_t fraction = high_word(mantissa) % EXPONENT_UNIT;
  // The series is taken around 1 or 1.5, whichever is nearer in ratio.
  const bool is_middle = fraction > 0x3988E && fraction < 0xBB67A;
  if (fraction >= 0xBB67A) {
    mantissa /= 2;
    exponent++;
  }
  const double centre = is_middle ? 1.5 : 1;
  const split of_centre = is_middle ? (split){0x1.2b8034p-1, 0x1.cfdeb43cfd006p-27} : (split){0, 0};

  // s = (mantissa - centre) / (mantissa + centre)
  const double difference = mantissa - centre;
  const double reciprocal = 1 / (mantissa + centre);
  const double s = difference * reciprocal;
  const double s_head = head_of(s);
  const double sum_head =
      with_high_word(0, (high_word(mantissa) / 2 | 0x20000000) + (is_middle ? 0xC0000 : 0x80000));
  const double sum_tail = mantissa - (sum_head - centre);
  const double s_tail = reciprocal * ((difference - s_head * sum_head) - s_head * sum_tail);

  // log2 = 2 / (3 log 2) * s * (3 + s^2 + higher terms)
  const double s2 = s * s;
  const double higher =
      s2 * s2 *
          POLYNOMIAL(s2, 0x1.3333333333303p-1, 0x1.b6db6db6fabffp-2, 0x1.55555518f264dp-2,
                     0x1.17460a91d4101p-2, 0x1.d864a93c9db65p-3, 0x1.a7e284a454eefp-3) +
      s_tail * (s_head + s);
  const double series_head = head_of(3 + s_head * s_head + higher);
  const double series_tail = higher - ((series_head - 3) - s_head * s_head);
  const split product = {s_head * series_head, s_tail * series_head + series_tail * s};
  const double product_head = head_of(product.head + product.tail);
  const double product_tail = product.tail - (product_head - product.head);
  const split near = {
      0x1.ec709ep-1 * product_head,
      -0x1.e2fe0145b01f5p-28 * product_head + product_tail * 0x1.ec709dc3a03fdp-1 + of_centre.tail};
  const double head = head_of(near.head + near.tail + of_centre.head + exponent);
  return (split){head, near.tail - (head - exponent - of_centre.head - near.head)};
}

// 2 to a power well within the range of doubles.
static double precise_exp2(split power) {
  const double rough = head_of(power.head + power.tail);
  const int twos = fabs(rough) > 0.5 ? (int)(rough + copysign(0.5, rough)) : 0;
  const double fraction = power.head - twos;
  const double head = head_of(power.tail + fraction);
  const split natural = {head * 0x1.62e43p-1,
                         (power.tail - (head - fraction)) * M_LN2 + head * -0x1.05c610ca86c39p-29};
  const double z = natural.head + natural.tail;
  const double error = natural.tail - (z - natural.head);
  const double z2 = z * z;
  const double c =
      z - z2 * POLYNOMIAL(z2, 0x1.555555555553ep-3, -0x1.6c16c16bebd93p-9, 0x1.1566aaf25de2cp-14,
                          -0x1.bbd41c5d26bf1p-20, 0x1.6376972bea4d0p-25);
  const double scale = with_high_word(0, (uint32_t)(twos + 1023) * EXPONENT_UNIT);
  return (1 - (z * c / (c - 2) - (error + z * error) - z)) * scale;
}

bool sne_strict_pow(double base, double exponent, double *power) {
  const double magnitude = fabs(base);
  if (exponent == 2) {
    *power = base * base;
  } else if (exponent == 1 || exponent == -1) {
    *power = exponent > 0 ? base : 1 / base;
  } else if (magnitude == 1 && !isfinite(exponent)) {
    *power = NAN;  // where Java and C differ
  } else if (magnitude == 0 || magnitude == 1 || !isfinite(base) || exponent == 0 ||
             !isfinite(exponent) || (base < 0 && exponent != floor(exponent))) {
    *power = pow(base, exponent);  // always exact
  } else if (exponent == 0.5) {
    *power = sqrt(base);
  } else {
    *power = 0;
    if (magnitude < DBL_MIN || fabs(exponent) > 0x1p31) return false;
    const split logarithm = precise_log2(magnitude);
    const double head = head_of(exponent);
    const split product = {head * logarithm.head,
                           (exponent - head) * logarithm.head + exponent * logarithm.tail};
    if (fabs(product.head + product.tail) > 1020) return false;
    const bool is_negative = base < 0 && (int64_t)exponent & 1;
    *power = is_negative ? -precise_exp2(product) : precise_exp2(product);
  }
  return true;
}

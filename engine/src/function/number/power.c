// Exponentials, powers and cube roots.
#include "function/number/strict_math.h"

// A number as a head of few bits, whose products are exact, and the rest.
typedef struct split {
  double head;
  double tail;
} split;

SNE_INLINE double from_high_word(int64_t word) { return sne_double_of((uint64_t)word << 32); }
SNE_INLINE double head_of(double x) { return from_high_word(sne_high_word(x)); }

// Takes a whole exponent of a normal number.
SNE_INLINE double power_of_two(double exponent) {
  return sne_double_of(sne_double_bits(exponent + (0x1p52 + 1023)) << 52);
}

// In two steps, which reach subnormal and infinite results with one rounding.
SNE_INLINE double times_power_of_two(double x, double exponent) {
  const double first = sne_pick(exponent < 0, -500, 500);
  return x * power_of_two(first) * power_of_two(exponent - first);
}

// Ties go away from zero. The value is within the range of an int.
SNE_INLINE double nearest_whole(double x) { return (int32_t)(x + copysign(0.5, x)); }

// The c for which exp(r) = 1 + r + r * c / (2 - c).
SNE_INLINE double exp_series(double r) {
  return r - r * r *
                 SNE_POLYNOMIAL(r * r, 0x1.555555555553ep-3, -0x1.6c16c16bebd93p-9,
                                0x1.1566aaf25de2cp-14, -0x1.bbd41c5d26bf1p-20,
                                0x1.6376972bea4d0p-25);
}

// Writes x as twos * log(2) + head - tail. Past 746 or so, all exponentials are the same.
SNE_INLINE split reduce(double x, double *twos) {
  const double bounded = sne_pick(fabs(x) < 750, x, copysign(750, x));
  const int64_t word = sne_high_word(fabs(x));
  *twos = sne_pick(word < 0x3FF0A2B2, copysign(1, x), nearest_whole(M_LOG2E * bounded));
  *twos = sne_pick(word > 0x3FD62E42, *twos, 0);
  return (split){bounded - *twos * SNE_LN2_HEAD, *twos * SNE_LN2_TAIL};
}

SNE_INLINE double exponential(double x) {
  double twos;
  const split rest = reduce(x, &twos);
  const double r = rest.head - rest.tail;
  const double c = exp_series(r);
  const double power = times_power_of_two(1 - ((rest.tail - r * c / (2 - c)) - rest.head), twos);
  return sne_pick(fabs(x) >= 0x1p-28, power, 1 + x);
}

SNE_INLINE double exponential_less_one(double x) {
  double twos;
  const split rest = reduce(x, &twos);
  const double r = rest.head - rest.tail;
  const double lost = (rest.head - r) - rest.tail;
  const double half_square = r * (0.5 * r);
  const double series =
      SNE_POLYNOMIAL(half_square, 1, -0x1.11111111110f4p-5, 0x1.a01a019fe5585p-10,
                     -0x1.4ce199eaadbb7p-14, 0x1.0cfca86e65239p-18, -0x1.afdb76e09c32dp-23);
  const double t = 3 - series * (0.5 * r);
  const double ratio = half_square * ((series - t) / (6 - r * t));
  const double e = (r * (ratio - lost) - lost) - half_square;  // exp(r) = 1 + r - e

  // Where the 1 is taken off depends on its size beside the rest.
  const bool is_far = (twos < -1) | (twos > 56);
  const double one = power_of_two(-sne_pick(is_far, 0, twos));
  const double near = sne_pick(twos < 20, (1 - one) - (e - r), (r - (e + one)) + 1);
  double result =
      times_power_of_two(sne_pick(is_far, 1 - (e - r), near), twos) - sne_pick(is_far, 1, 0);
  const double doubled = sne_pick(r < -0.25, -2 * (e - (r + 0.5)), 1 + 2 * (r - e));
  result = sne_pick(twos == 1, doubled, sne_pick(twos == -1, 0.5 * (r - e) - 0.5, result));
  return sne_pick(fabs(x) >= 0x1p-54, sne_pick(twos == 0, r - e, result), x);
}

// A third of the bits is a guess; a rational function and a Newton step refine it.
SNE_INLINE double cube_root(double x) {
  const double cube = fabs(x);
  const bool is_subnormal = cube < DBL_MIN;
  const double lifted = sne_pick(is_subnormal, cube * 0x1p54, cube);
  const int64_t third = (int64_t)((uint64_t)sne_high_word(lifted) * 0xAAAAAAABU >> 33);
  const uint64_t low_word = sne_double_bits(lifted) & UINT32_MAX;
  const double guess =
      sne_pick(is_subnormal, sne_double_of((uint64_t)(third + 696219795) << 32 | low_word),
               from_high_word(third + 715094163));
  const double s = 19.0 / 35 + guess * guess / cube * guess;
  const double better = guess * (5.0 / 14 + 45.0 / 28 / (s + 99.0 / 70 + -864.0 / 1225 / s));
  const double root = from_high_word(sne_high_word(better) + 1);
  const double other = cube / (root * root);
  const double best = root + root * ((other - root) / (root + root + other));
  return sne_pick((cube > 0) & (cube < INFINITY), copysign(best, x), x);
}

SNE_DOUBLE_KERNEL(exponentials, exponential)
SNE_DOUBLE_KERNEL(exponentials_less_one, exponential_less_one)
SNE_DOUBLE_KERNEL(cube_roots, cube_root)

// The logarithm to base 2 of a positive, finite number, with extra precision.
SNE_INLINE split precise_log2(double x) {
  double exponent;
  double mantissa = sne_mantissa(x, &exponent);
  const int64_t fraction = sne_high_fraction(mantissa);
  // The series is taken around 1 or 1.5, whichever is nearer in ratio.
  const bool is_middle = (fraction > 0x3988E) & (fraction < 0xBB67A);
  mantissa *= sne_pick(fraction >= 0xBB67A, 0.5, 1);
  exponent += sne_pick(fraction >= 0xBB67A, 1, 0);
  const double centre = sne_pick(is_middle, 1.5, 1);
  const split of_centre = {sne_pick(is_middle, 0x1.2b8034p-1, 0),
                           sne_pick(is_middle, 0x1.cfdeb43cfd006p-27, 0)};

  // s = (mantissa - centre) / (mantissa + centre)
  const double difference = mantissa - centre;
  const double reciprocal = 1 / (mantissa + centre);
  const double s = difference * reciprocal;
  const double s_head = head_of(s);
  const int64_t half_word = (int64_t)(sne_double_bits(mantissa) >> 33) | 0x20000000;
  const double sum_head =
      sne_pick(is_middle, from_high_word(half_word + 0xC0000), from_high_word(half_word + 0x80000));
  const double sum_tail = mantissa - (sum_head - centre);
  const double s_tail = reciprocal * ((difference - s_head * sum_head) - s_head * sum_tail);

  // log2 = 2 / (3 log 2) * s * (3 + s^2 + higher terms)
  const double s2 = s * s;
  const double higher =
      s2 * s2 *
          SNE_POLYNOMIAL(s2, 0x1.3333333333303p-1, 0x1.b6db6db6fabffp-2, 0x1.55555518f264dp-2,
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

// 2 to a power; NaN if the result would be near either end of the doubles.
SNE_INLINE double precise_exp2(split power) {
  const double rough = head_of(power.head + power.tail);
  const bool is_in_range = fabs(rough) <= 1020;
  const double twos = nearest_whole(sne_pick(is_in_range & (fabs(rough) > 0.5), rough, 0));
  const double fraction = power.head - twos;
  const double head = head_of(power.tail + fraction);
  const split natural = {head * 0x1.62e43p-1,
                         (power.tail - (head - fraction)) * M_LN2 + head * -0x1.05c610ca86c39p-29};
  const double z = natural.head + natural.tail;
  const double error = natural.tail - (z - natural.head);
  const double c = exp_series(z);
  const double result = (1 - (z * c / (c - 2) - (error + z * error) - z)) * power_of_two(twos);
  return sne_pick(is_in_range, result, NAN);
}

// The powers of the bases' magnitudes; NaN for the extremes.
SNE_VECTORISED static void general_powers(const double *bases, const double *exponents,
                                          size_t count, double *restrict out) {
  for (size_t row = 0; row < count; row++) {
    const double magnitude = fabs(bases[row]);
    const double exponent = exponents[row];
    const split logarithm = precise_log2(magnitude);
    const double head = head_of(exponent);
    const double power = precise_exp2((split){
        head * logarithm.head, (exponent - head) * logarithm.head + exponent * logarithm.tail});
    const bool is_ordinary =
        (magnitude >= DBL_MIN) & (magnitude < INFINITY) & (fabs(exponent) <= 0x1p31);
    out[row] = sne_pick(is_ordinary, power, NAN);
  }
}

SNE_INLINE bool has_own_formula(double exponent) {
  return (exponent == 2) | (fabs(exponent) == 1) | (exponent == 0.5);
}

// Puts right what `general_powers` gave. False for a result that is left to Spark.
SNE_INLINE bool special_power(double base, double exponent, double *power) {
  const double magnitude = fabs(base);
  if (exponent == 2) {
    *power = base * base;
  } else if (fabs(exponent) == 1) {
    *power = exponent > 0 ? base : 1 / base;
  } else if (magnitude == 1 && !isfinite(exponent)) {
    *power = NAN;  // where Java and C differ
  } else if (magnitude == 0 || magnitude == 1 || !isfinite(base) || exponent == 0 ||
             !isfinite(exponent) || (base < 0 && exponent != floor(exponent))) {
    *power = pow(base, exponent);  // always exact
  } else if (exponent == 0.5) {
    *power = sqrt(base);
  } else if (isnan(*power)) {
    return false;
  } else if (base < 0 && (int64_t)exponent & 1) {
    *power = -*power;
  }
  return true;
}

static sne_status powers(sne_call *call) {
  const double *bases = call->arguments[0].values;
  const double *exponents = call->arguments[1].values;
  double *out = call->values;
  if (!call->arguments[1].is_constant || !has_own_formula(exponents[0])) {
    general_powers(bases, exponents, call->count, out);
  }
  for (uint32_t row = 0; row < call->count; row++) {
    if (!has_own_formula(exponents[row]) && bases[row] > 0 && !isnan(out[row])) continue;
    if (!special_power(bases[row], exponents[row], &out[row])) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
  }
  return SNE_OK;
}

const sne_function sne_power_functions[] = {
    {"exp", exponentials},
    {"expm1", exponentials_less_one},
    {"cbrt", cube_roots},
    {"pow", powers},
    {0},
};

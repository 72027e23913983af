// Casts to and from floats and doubles, and their rounding.
//
// Spark rounds a double by its printed digits: 2.675 rounds up, though the double is a little
// less. Those digits seldom need be made. A number of up to 15 digits is printed exactly if it is
// the double's nearest, so comparing the double with the one nearest the tie gives the same answer.
#include <math.h>

#include "function/cast/text_cast.h"
#include "function/exact.h"
#include "vector/selection.h"

#define MAX_EXACT_POWER 22  // of ten, in a double
#define TIE_LIMIT 1e14      // below it, a tie has at most 15 digits

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

SNE_INLINE void store_floating(sne_call *call, size_t row, double value) {
  if (call->type->storage == SNE_FLOAT32) {
    ((float *)call->values)[row] = (float)value;
  } else {
    ((double *)call->values)[row] = value;
  }
}

// The double nearest to value * 10^exponent.
SNE_INLINE double times_power_of_ten(double value, int exponent) {
  return exponent < 0 ? value / powers_of_ten[-exponent] : value * powers_of_ten[exponent];
}

// AVX2 cannot convert 64-bit integers, but one of up to 51 bits can be added into a mantissa.
SNE_VECTORISED static void small_to_doubles(const int64_t *values, size_t step, double divisor,
                                            size_t count, double *restrict out) {
  const double offset = 0x1.8p52;
  const int64_t offset_bits = (int64_t)sne_load64(&offset);
  int64_t *bits = (int64_t *)out;
  if (step == 1) {
    for (size_t row = 0; row < count; row++) bits[row] = values[row] + offset_bits;
  } else {
    for (size_t row = 0; row < count; row++) bits[row] = values[2 * row] + offset_bits;
  }
  if (divisor == 1) {
    for (size_t row = 0; row < count; row++) out[row] -= offset;
  } else {
    for (size_t row = 0; row < count; row++) out[row] = (out[row] - offset) / divisor;
  }
}

static double exact_to_floating(sne_int128 value, int scale, bool to_float) {
  if (!scale && value == (int64_t)value) {
    return to_float ? (float)(int64_t)value : (double)(int64_t)value;
  }
  if (!value) return 0;
  const sne_uint128 magnitude = sne_magnitude(value);
  if (!to_float && magnitude >> 53 == 0 && scale <= MAX_EXACT_POWER) {
    return (double)(int64_t)value / powers_of_ten[scale];
  }
  int exponent;
  const uint64_t bits =
      sne_leading_quotient_bits(magnitude, (sne_uint128)sne_powers_of_ten[scale], &exponent);
  const double rounded = ldexp(to_float ? (float)bits : (double)bits, exponent);
  return value < 0 ? -rounded : rounded;
}

SNE_VECTORISED static void change_width(const sne_vector *input, size_t count, void *restrict out) {
  if (input->type->storage == SNE_FLOAT32) {
    const float *values = input->values;
    for (size_t row = 0; row < count; row++) ((double *)out)[row] = values[row];
  } else {
    const double *values = input->values;
    for (size_t row = 0; row < count; row++) ((float *)out)[row] = (float)values[row];
  }
}

static sne_status to_floating(sne_call *call) {
  const sne_vector *input = &call->arguments[0];
  if (input->type->storage >= SNE_FLOAT32) {
    change_width(input, call->count, call->values);
    return SNE_OK;
  }
  const int scale = input->type->kind == SNE_DECIMAL ? input->type->scale : 0;
  const bool to_float = call->type->storage == SNE_FLOAT32;
  const uint32_t width = SNE_MAX(input->type->width, sizeof(int64_t));
  if (!to_float && scale <= MAX_EXACT_POWER &&
      (input->type->width < sizeof(int64_t) || sne_exact_bits(input, call->count) <= 51)) {
    const void *values;
    SNE_TRY(sne_exact_resized(input, call->count, width, call->scratch, &values));
    small_to_doubles(values, width / sizeof(int64_t), powers_of_ten[scale], call->count,
                     call->values);
    return SNE_OK;
  }
  for (uint32_t row = 0; row < call->count; row++) {
    store_floating(call, row, exact_to_floating(sne_exact_at(input, row), scale, to_float));
  }
  return SNE_OK;
}

// Options: the rounding, and whether a value out of range saturates instead of being invalid.
SNE_VECTORISED static sne_status floating_to_integer(sne_call *call) {
  const sne_rounding rounding = (sne_rounding)call->plan->options[0];
  const bool saturates = call->plan->options[1];
  const uint32_t width = call->type->width;
  const double bound = ldexp(1, 8 * (int)width - 1);
  // Java saturates to an int, and a smaller type takes the low bits of that.
  const int64_t saturated = width == sizeof(int64_t) ? INT64_MAX : INT32_MAX;
  for (uint32_t row = 0; row < call->count; row++) {
    const double value = sne_call_floating(call, 0, row);
    const double whole = rounding == SNE_FLOOR     ? floor(value)
                         : rounding == SNE_CEILING ? ceil(value)
                                                   : trunc(value);
    int64_t result = 0;
    if (SNE_LIKELY(fabs(whole) < (double)saturated)) {
      result = (int64_t)whole;
    } else if (!isnan(whole)) {
      result = whole > 0 ? saturated : ~saturated;
    }
    sne_exact_store(call->values, row, result, width);
    // As in Spark, the largest long rounds up to 2^63 here.
    if (!saturates && !(whole >= -bound && whole <= bound - 1)) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
    }
  }
  return SNE_OK;
}

// Rounds the printed digits of a magnitude to a count of units of 10^-places. False if the
// count is too large to tell.
SNE_INLINE bool round_printed(double magnitude, int places, sne_rounding rounding, double *units) {
  const double below = floor(times_power_of_ten(magnitude, places));
  if (!(below < TIE_LIMIT)) return false;
  const double tie = times_power_of_ten(below + 0.5, -places);
  const bool tie_rounds_up = rounding == SNE_HALF_UP || (int64_t)below & 1;
  *units = below + ((magnitude > tie) | ((magnitude == tie) & tie_rounds_up));
  return true;
}

// Finds the printed digits of a magnitude as `digits * 10^-places`, if there are at most 15.
static bool find_printed(double magnitude, int most_places, double *digits, int *places) {
  *places = SNE_MIN(most_places, MAX_EXACT_POWER);
  while (*places > 0 && times_power_of_ten(magnitude, *places) >= 1e15) --*places;
  *digits = rint(times_power_of_ten(magnitude, *places));
  return *digits < 1e15 && times_power_of_ten(*digits, -*places) == magnitude;
}

// Rounds the printed digits of any length, to at most `places`. False if they are not known.
static bool round_digits(double magnitude, int places, sne_rounding rounding, sne_digits *rounded) {
  if (!sne_float_digits(magnitude, true, rounded)) return false;
  if (rounded->places <= places) return true;
  // At most 17 digits, so dropping 18 leaves nothing.
  const uint64_t divisor = (uint64_t)sne_powers_of_ten[SNE_MIN(rounded->places - places, 18)];
  const uint64_t kept = rounded->digits / divisor;
  const bool is_up = sne_rounds_away(rounding, kept, rounded->digits % divisor, divisor, false);
  *rounded = (sne_digits){kept + is_up, places};
  return true;
}

SNE_VECTORISED static sne_status floating_to_decimal(sne_call *call) {
  const int scale = call->type->scale;
  for (uint32_t row = 0; row < call->count; row++) {
    const double value = sne_call_floating(call, 0, row);
    double units;
    int places;
    sne_digits printed;
    if (scale <= MAX_EXACT_POWER && round_printed(fabs(value), scale, SNE_HALF_UP, &units)) {
      SNE_TRY(sne_store_decimal(call, row, (uint64_t)(int64_t)units, value < 0));
      continue;
    }
    if (find_printed(fabs(value), scale, &units, &places)) {
      printed = (sne_digits){(uint64_t)(int64_t)units, places};
    } else if (!round_digits(fabs(value), scale, SNE_HALF_UP, &printed)) {
      // Spark gives null for these in every mode.
      SNE_TRY(sne_call_mark(call, row, isfinite(value) ? SNE_ROW_DEFERRED : SNE_ROW_NULL));
      continue;
    }
    const sne_int128 digits = value < 0 ? -(sne_int128)printed.digits : printed.digits;
    const sne_row_outcome outcome = sne_call_put_decimal(call, row, digits, -printed.places);
    if (outcome != SNE_ROW_DONE) SNE_TRY(sne_call_mark(call, row, outcome));
  }
  return SNE_OK;
}

// Whether a double lies midway between two floats, where rounding it again could go wrong.
SNE_INLINE bool is_float_tie(double value) {
  return (sne_load64(&value) & 0x1FFFFFFF) == 0x10000000;
}

// False for what is left to Spark.
SNE_INLINE bool round_value(double value, int64_t places, sne_rounding rounding, double *rounded) {
  const double magnitude = fabs(value);
  const bool is_to_nearest = rounding == SNE_HALF_UP || rounding == SNE_HALF_EVEN;
  double units;
  // Java does not always print the fewest digits of a large number.
  if (is_to_nearest && places >= -MAX_EXACT_POWER && places <= MAX_EXACT_POWER &&
      magnitude < 1e15 && round_printed(magnitude, (int)places, rounding, &units)) {
    *rounded = copysign(times_power_of_ten(units, (int)-places), value) + 0.0;
    return true;
  }
  *rounded = value + 0.0;
  if (!isfinite(value)) return true;
  if (places < 0) return false;
  // A value stays as it is if all its digits are kept. Java prints at most 18.
  const int kept = (int)SNE_MIN(places, MAX_EXACT_POWER);
  int needed;
  if (magnitude == floor(magnitude) || times_power_of_ten(magnitude, kept) >= 1e18 ||
      find_printed(magnitude, kept, &units, &needed)) {
    return true;
  }
  sne_digits printed;
  if (!is_to_nearest || places > SNE_MAX_PRECISION ||
      !round_digits(magnitude, (int)places, rounding, &printed)) {
    return false;
  }
  *rounded = copysign(exact_to_floating(printed.digits, printed.places, false), value) + 0.0;
  return true;
}

// Options: the places, and the rounding.
SNE_VECTORISED static sne_status round_floating(sne_call *call) {
  const int64_t places = call->plan->options[0];
  const sne_rounding rounding = (sne_rounding)call->plan->options[1];
  const bool is_float = call->type->storage == SNE_FLOAT32;
  for (uint32_t row = 0; row < call->count; row++) {
    double rounded;
    if (!round_value(sne_call_floating(call, 0, row), places, rounding, &rounded) ||
        (is_float && is_float_tie(rounded))) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
    store_floating(call, row, rounded);
  }
  return SNE_OK;
}

#define DEFINE_SPECIAL_VALUE_LOOPS(storage, type, name)                          \
  SNE_VECTORISED static void normalize_##name(const type *values, size_t count,  \
                                              type *restrict out) {              \
    for (size_t row = 0; row < count; row++) {                                   \
      const type value = values[row] + (type)0;                                  \
      out[row] = isnan(value) ? (type)NAN : value;                               \
    }                                                                            \
  }                                                                              \
  SNE_VECTORISED static void mark_nans_##name(const type *values, size_t count,  \
                                              uint8_t *restrict out) {           \
    for (size_t row = 0; row < count; row++) out[row] = isnan(values[row]) != 0; \
  }
SNE_FLOAT_STORAGES(DEFINE_SPECIAL_VALUE_LOOPS)

// Gives all NaNs the same bits, and both zeros too.
static sne_status normalize(sne_call *call) {
  if (call->type->storage == SNE_FLOAT32) {
    normalize_float32(call->arguments[0].values, call->count, call->values);
  } else {
    normalize_float64(call->arguments[0].values, call->count, call->values);
  }
  return SNE_OK;
}

static sne_status is_nan(sne_call *call) {
  const sne_vector *input = &call->arguments[0];
  if (input->type->storage == SNE_FLOAT32) {
    mark_nans_float32(input->values, call->count, call->values);
  } else {
    mark_nans_float64(input->values, call->count, call->values);
  }
  if (input->nulls) sne_flags_remove(input->nulls, call->count, call->values);
  return SNE_OK;
}

const sne_function sne_floating_functions[] = {
    {"to_floating", to_floating, .is_cheap = true},
    {"floating_to_integer", floating_to_integer},
    {"floating_to_decimal", floating_to_decimal},
    {"round_floating", round_floating},
    {"normalize", normalize, .is_cheap = true},
    {"is_nan", is_nan, .handles_nulls = true, .is_cheap = true},
    {0},
};

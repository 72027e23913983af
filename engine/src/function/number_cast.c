// Casts among numbers and booleans, and rounding.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "function/exact.h"

// The largest powers of ten that a double and a float hold exactly.
#define MAX_DOUBLE_EXPONENT 22
#define MAX_FLOAT_EXPONENT 10

static sne_status retype(sne_call *call) {
  call->values = (void *)call->arguments->values;
  return SNE_OK;
}

// rescale, of exact numbers. Its options:
enum { DROPPED_DIGITS, APPENDED_ZEROS, ROUNDING, WRAPS };

static bool fits(const sne_type *type, sne_int128 value) {
  if (type->kind == SNE_DECIMAL)
    return sne_magnitude(value) < (sne_uint128)sne_powers_of_ten[type->precision];
  return value >> (8 * type->width - 1) == value >> 127;
}

SNE_INLINE bool rounds_away(sne_rounding rounding, bool is_negative, bool is_odd, bool is_exact,
                            int against_half) {
  switch (rounding) {
    case SNE_HALF_UP: return against_half >= 0;
    case SNE_HALF_EVEN: return against_half > 0 || (against_half == 0 && is_odd);
    case SNE_FLOOR: return is_negative && !is_exact;
    case SNE_CEILING: return !is_negative && !is_exact;
    default: return false;
  }
}

static sne_row_outcome rescale_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const sne_rounding rounding = (sne_rounding)options[ROUNDING];
  sne_int128 value = sne_call_integer(call, 0, row);
  if (options[DROPPED_DIGITS]) {
    // Twice the largest power stands for all greater ones: every value is under half of it.
    const bool drops_all = options[DROPPED_DIGITS] > SNE_MAX_PRECISION;
    const sne_uint128 divisor =
        (sne_uint128)sne_powers_of_ten[SNE_MIN(options[DROPPED_DIGITS], SNE_MAX_PRECISION)]
        << drops_all;
    sne_uint128 whole = sne_divide(sne_magnitude(value), divisor);
    const sne_uint128 rest = sne_magnitude(value) - whole * divisor;
    // A double could round such a fraction up to the next integer.
    if (rounding == SNE_DOWN_AS_DOUBLE && divisor - rest <= divisor >> 20) return SNE_ROW_DEFERRED;
    whole += rounds_away(rounding, value < 0, whole & 1, !rest,
                         (rest > divisor / 2) - (rest < divisor / 2));
    value = value < 0 ? -(sne_int128)whole : (sne_int128)whole;
  }
  if (!sne_append_zeros(&value, options[APPENDED_ZEROS])) return SNE_ROW_INVALID;
  if (!options[WRAPS] && !fits(call->type, value)) return SNE_ROW_INVALID;
  sne_call_put_integer(call, row, value);
  return SNE_ROW_DONE;
}

SNE_INLINE void store_scaled(const int64_t *values, int64_t factor, size_t count,
                             uint8_t *restrict out, size_t width) {
  for (size_t row = 0; row < count; row++) {
    if (width == 16) {
      ((sne_int128 *)out)[row] = (sne_int128)values[row] * factor;
    } else {
      const int64_t value = factor == 1 ? values[row] : values[row] * factor;
      memcpy(out + row * width, &value, width);
    }
  }
}

// If no digits are dropped and a batch's extremes fit, so do all its values.
SNE_VECTORISED static sne_status rescale(sne_call *call) {
  const int64_t *options = call->plan->options;
  const int64_t *values = NULL;
  if (!options[DROPPED_DIGITS] && options[APPENDED_ZEROS] <= SNE_MAX_INT64_PRECISION) {
    SNE_TRY(sne_call_narrow(call, 0, &values));
  }
  if (!values) return sne_call_each_row(call, rescale_row);
  const int64_t factor = (int64_t)sne_powers_of_ten[options[APPENDED_ZEROS]];
  int64_t bound = 0;  // at least as far from 0 as any value
  for (size_t row = 0, count = call->count; row < count; row++)
    bound |= values[row] < 0 ? ~values[row] : values[row];
  if (!options[WRAPS] && !fits(call->type, ((sne_int128)bound + 1) * factor)) {
    return sne_call_each_row(call, rescale_row);
  }
  SNE_WITH_WIDTH(call->type->width, store_scaled, values, factor, call->count, call->values);
  return SNE_OK;
}

// To floats

// Stores the float or double nearest to `value` / 10^`scale`.
SNE_INLINE void put_floating(sne_call *call, uint32_t row, sne_int128 value, int32_t scale) {
  const bool is_double = call->type->storage == SNE_FLOAT64;
  const sne_uint128 magnitude = sne_magnitude(value);
  // One division of exact operands is correctly rounded.
  if (is_double && magnitude >> 53 == 0 && scale >= 0 && scale <= MAX_DOUBLE_EXPONENT) {
    const double power = scale <= SNE_MAX_INT64_PRECISION
                             ? (double)(int64_t)sne_powers_of_ten[scale]
                             : (double)sne_powers_of_ten[scale];
    SNE_RESULT(double, call, row) = (double)(int64_t)value / power;
    return;
  }
  if (!is_double && magnitude >> 24 == 0 && scale >= 0 && scale <= MAX_FLOAT_EXPONENT) {
    SNE_RESULT(float, call, row) = (float)(int32_t)value / (float)(int64_t)sne_powers_of_ten[scale];
    return;
  }
  const sne_uint128 split = (sne_uint128)sne_powers_of_ten[19];
  char text[64];
  (void)snprintf(text, sizeof text, "%s%" PRIu64 "%019" PRIu64 "e%d", value < 0 ? "-" : "",
                 (uint64_t)(magnitude / split), (uint64_t)(magnitude % split), -scale);
  if (is_double) {
    SNE_RESULT(double, call, row) = strtod(text, NULL);
  } else {
    SNE_RESULT(float, call, row) = strtof(text, NULL);
  }
}

static sne_row_outcome decimal_to_floating_row(sne_call *call, uint32_t row) {
  put_floating(call, row, sne_call_integer(call, 0, row), call->arguments->type->scale);
  return SNE_ROW_DONE;
}

SNE_VECTORISED static sne_status to_floating(sne_call *call) {
  const sne_vector *source = call->arguments;
  if (source->type->kind == SNE_DECIMAL) return sne_call_each_row(call, decimal_to_floating_row);
  const size_t count = call->count;
  double *doubles = call->type->storage == SNE_FLOAT64 ? call->values : NULL;
  float *floats = call->values;
  switch (source->type->storage) {
#define CASE(storage, Type, name)                                 \
  case storage:                                                   \
    for (size_t row = 0; doubles && row < count; row++)           \
      doubles[row] = (double)((const Type *)source->values)[row]; \
    for (size_t row = 0; !doubles && row < count; row++)          \
      floats[row] = (float)((const Type *)source->values)[row];   \
    return SNE_OK;
    SNE_INTEGER_STORAGES(CASE)
    SNE_FLOAT_STORAGES(CASE)
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "only a number can become a float");
  }
}

// From floats

SNE_INLINE double floating_argument(const sne_call *call, uint32_t row) {
  return call->arguments->type->storage == SNE_FLOAT64 ? SNE_ARGUMENT(double, call, 0, row)
                                                       : SNE_ARGUMENT(float, call, 0, row);
}

// Rounds to a scale as Spark does, by the digits that Java prints. With at most 15 of them, those
// are on the same side of a tie as the double is of the tie's own double. False for longer ones.
SNE_INLINE bool round_printed(double value, int64_t scale, sne_rounding rounding,
                              int64_t *unscaled) {
  if (scale < 0 || scale > SNE_MAX_INT64_PRECISION || rounding > SNE_HALF_EVEN) return false;
  const double power = (double)(int64_t)sne_powers_of_ten[scale];
  const double magnitude = fabs(value);
  if (!(magnitude * power < 1e14)) return false;
  int64_t whole = (int64_t)(magnitude * power);
  const double tie = (double)(10 * whole + 5) / (10 * power);
  whole +=
      rounds_away(rounding, value < 0, whole & 1, false, (magnitude > tie) - (magnitude < tie));
  *unscaled = value < 0 ? -whole : whole;
  return true;
}

static sne_row_outcome floating_to_decimal_row(sne_call *call, uint32_t row) {
  int64_t unscaled;
  if (!round_printed(floating_argument(call, row), call->type->scale, SNE_HALF_UP, &unscaled))
    return SNE_ROW_DEFERRED;
  return fits(call->type, unscaled) ? sne_call_put_integer(call, row, unscaled) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(floating_to_decimal)

// The options are the places and the rounding.
static sne_row_outcome round_floating_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  int64_t unscaled;
  if (!round_printed(floating_argument(call, row), options[0], (sne_rounding)options[1], &unscaled))
    return SNE_ROW_DEFERRED;
  put_floating(call, row, unscaled, (int32_t)options[0]);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(round_floating)

// The options are the rounding, and whether a value out of range saturates, as in Java: to a long
// or an int, and from an int to anything narrower by wrapping.
static sne_row_outcome floating_to_integer_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  double value = floating_argument(call, row);
  value = options[0] == SNE_FLOOR     ? floor(value)
          : options[0] == SNE_CEILING ? ceil(value)
                                      : trunc(value);
  const int64_t max = INT64_MAX >> (64 - 8 * call->type->width);
  if (!options[1] && !(value <= (double)max && value >= (double)~max)) return SNE_ROW_INVALID;
  const int64_t limit = SNE_MAX(max, INT32_MAX);
  sne_call_put_integer(call, row,
                       isnan(value)              ? 0
                       : value >= (double)limit  ? limit
                       : value <= (double)~limit ? ~limit
                                                 : (int64_t)value);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(floating_to_integer)

const sne_function sne_number_cast_functions[] = {
    {"retype", retype},
    {"rescale", rescale},
    {"to_floating", to_floating},
    {"floating_to_decimal", floating_to_decimal},
    {"floating_to_integer", floating_to_integer},
    {"round_floating", round_floating},
    {0},
};

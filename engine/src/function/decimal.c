// Decimal arithmetic. Results are exact, and then rounded half up to their type. An intermediate
// value of over 38 digits is deferred.
//
// Most values fit 64 bits whatever their type. Then, if the result keeps all its scale, a sum or
// product can neither overflow nor need rounding, and a batch is one plain loop.
#include "function/exact.h"

// The plugin gives Spark's form only to calls whose operands can be that large; for any other, too
// many digits can only mean an overflow.
SNE_INLINE sne_row_outcome too_long(const sne_call *call) {
  return call->plan->n_host_function ? SNE_ROW_DEFERRED : SNE_ROW_INVALID;
}

SNE_INLINE int32_t scale_of(const sne_call *call, uint32_t index) {
  return call->arguments[index].type->scale;
}
SNE_INLINE int32_t common_scale(const sne_call *call) {
  return SNE_MAX(scale_of(call, 0), scale_of(call, 1));
}

// Reads both operands at their common scale.
SNE_INLINE bool align(const sne_call *call, uint32_t row, sne_int128 *a, sne_int128 *b) {
  *a = sne_call_integer(call, 0, row);
  *b = sne_call_integer(call, 1, row);
  return sne_append_zeros(a, common_scale(call) - scale_of(call, 0)) &&
         sne_append_zeros(b, common_scale(call) - scale_of(call, 1));
}

SNE_INLINE sne_row_outcome put(sne_call *call, uint32_t row, sne_int128 value, int32_t scale) {
  if (sne_magnitude(value) >= (sne_uint128)sne_powers_of_ten[SNE_MAX_PRECISION])
    return too_long(call);
  return sne_call_put_decimal(call, row, value, -scale);
}

SNE_INLINE sne_row_outcome sum_row(sne_call *call, uint32_t row, bool subtracts) {
  sne_int128 a;
  sne_int128 b;
  if (!align(call, row, &a, &b) || __builtin_add_overflow(a, subtracts ? -b : b, &a))
    return too_long(call);
  return put(call, row, a, common_scale(call));
}

static sne_row_outcome add_row(sne_call *call, uint32_t row) { return sum_row(call, row, false); }
static sne_row_outcome subtract_row(sne_call *call, uint32_t row) {
  return sum_row(call, row, true);
}

static sne_row_outcome multiply_row(sne_call *call, uint32_t row) {
  sne_int128 product;
  if (__builtin_mul_overflow(sne_call_integer(call, 0, row), sne_call_integer(call, 1, row),
                             &product)) {
    return too_long(call);
  }
  return put(call, row, product, scale_of(call, 0) + scale_of(call, 1));
}

// Gives both operands in 64 bits, or leaves `right` NULL.
static SNE_STATUS narrow_operands(sne_call *call, int32_t exact_scale, const int64_t **left,
                                  const int64_t **right) {
  *right = NULL;
  if (call->type->scale != exact_scale) return SNE_OK;
  SNE_TRY(sne_call_narrow(call, 0, left));
  return *left ? sne_call_narrow(call, 1, right) : SNE_OK;
}

#define FOR_EACH_RESULT(call, expression)                                                    \
  if ((call)->type->storage == SNE_INT64) {                                                  \
    typedef int64_t result;                                                                  \
    result *restrict out = (call)->values;                                                   \
    for (size_t row = 0, count = (call)->count; row < count; row++) out[row] = (expression); \
  } else {                                                                                   \
    typedef sne_int128 result;                                                               \
    result *restrict out = (call)->values;                                                   \
    for (size_t row = 0, count = (call)->count; row < count; row++) out[row] = (expression); \
  }

SNE_VECTORISED static sne_status sum(sne_call *call, bool subtracts) {
  const int32_t left_zeros = common_scale(call) - scale_of(call, 0);
  const int32_t right_zeros = common_scale(call) - scale_of(call, 1);
  const int64_t *a;
  const int64_t *b;
  SNE_TRY(narrow_operands(call, common_scale(call), &a, &b));
  if (!b || left_zeros + right_zeros > SNE_MAX_INT64_PRECISION) {
    return sne_call_each_row(call, subtracts ? subtract_row : add_row);
  }
  const int64_t left_factor = (int64_t)sne_powers_of_ten[left_zeros];
  const int64_t right_factor = (int64_t)sne_powers_of_ten[right_zeros] * (subtracts ? -1 : 1);
  FOR_EACH_RESULT(call, (result)a[row] * left_factor + (result)b[row] * right_factor)
  return SNE_OK;
}

static sne_status add(sne_call *call) { return sum(call, false); }
static sne_status subtract(sne_call *call) { return sum(call, true); }
static sne_status add_sums(sne_call *call) { return sne_call_each_row(call, add_row); }

SNE_VECTORISED static sne_status multiply(sne_call *call) {
  const int64_t *a;
  const int64_t *b;
  SNE_TRY(narrow_operands(call, scale_of(call, 0) + scale_of(call, 1), &a, &b));
  if (!b) return sne_call_each_row(call, multiply_row);
  FOR_EACH_RESULT(call, (result)a[row] * b[row])
  return SNE_OK;
}

// How many zeros can be appended to a value without passing 2^127.
SNE_INLINE int32_t room_for_zeros(sne_uint128 value) {
  const uint32_t bits =
      value >> 64 ? 64 + sne_bit_width((uint64_t)(value >> 64)) : sne_bit_width((uint64_t)value);
  return (int32_t)((127 - bits) * 3 / 10);
}

// Long division, bringing down as many zeros at a time as fit.
static sne_row_outcome divide_row(sne_call *call, uint32_t row) {
  const sne_int128 a = sne_call_integer(call, 0, row);
  sne_int128 b = sne_call_integer(call, 1, row);
  if (!b) return SNE_ROW_INVALID;
  int32_t zeros = call->type->scale - scale_of(call, 0) + scale_of(call, 1);
  if (zeros < 0 && !sne_append_zeros(&b, -zeros)) return too_long(call);
  const sne_uint128 divisor = sne_magnitude(b);
  sne_uint128 remainder = sne_magnitude(a);
  sne_int128 quotient = 0;
  for (zeros = SNE_MAX(zeros, 0);;) {
    const int32_t step = SNE_MIN(zeros, room_for_zeros(remainder));
    if (zeros && !step && remainder < divisor) return too_long(call);
    remainder *= (sne_uint128)sne_powers_of_ten[step];
    const sne_uint128 digits = sne_divide(remainder, divisor);
    remainder -= digits * divisor;
    if (!sne_append_zeros(&quotient, step) ||
        __builtin_add_overflow(quotient, (sne_int128)digits, &quotient)) {
      return SNE_ROW_INVALID;
    }
    zeros -= step;
    if (!zeros) break;
  }
  if (quotient >= sne_powers_of_ten[call->type->precision] - (2 * remainder >= divisor))
    return SNE_ROW_INVALID;
  quotient += 2 * remainder >= divisor;
  return sne_call_put_integer(call, row, (a < 0) != (b < 0) ? -quotient : quotient);
}
SNE_ROW_KERNEL(divide)

// A null sum has overflowed.
static sne_row_outcome average_row(sne_call *call, uint32_t row) {
  if (sne_vector_is_null(&call->arguments[0], row)) return SNE_ROW_INVALID;
  return sne_vector_is_null(&call->arguments[1], row) ? SNE_ROW_NULL : divide_row(call, row);
}
SNE_ROW_KERNEL(average)

static sne_row_outcome check_sum_row(sne_call *call, uint32_t row) {
  const sne_int128 value = sne_call_integer(call, 0, row);
  const bool fits = sne_magnitude(value) < (sne_uint128)sne_powers_of_ten[call->type->precision];
  return fits && !sne_vector_is_null(call->arguments, row) ? sne_call_put_integer(call, row, value)
                                                           : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(check_sum)

static sne_row_outcome quotient_row(sne_call *call, uint32_t row) {
  sne_int128 a;
  sne_int128 b;
  if (!align(call, row, &a, &b)) return too_long(call);
  if (!b) return SNE_ROW_INVALID;
  SNE_RESULT(int64_t, call, row) = (int64_t)(a / b);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(quotient)

SNE_INLINE sne_row_outcome any_remainder(sne_call *call, uint32_t row, bool is_positive) {
  sne_int128 a;
  sne_int128 b;
  if (!align(call, row, &a, &b)) return too_long(call);
  if (!b) return SNE_ROW_INVALID;
  const sne_int128 r = a % b;
  return put(call, row, is_positive && r < 0 && b > 0 ? r + b : r, common_scale(call));
}

static sne_row_outcome modulo_row(sne_call *call, uint32_t row) {
  return any_remainder(call, row, false);
}
static sne_row_outcome pmod_row(sne_call *call, uint32_t row) {
  return any_remainder(call, row, true);
}
SNE_ROW_KERNEL(modulo)
SNE_ROW_KERNEL(pmod)

const sne_function sne_decimal_functions[] = {
    {"decimal_add", add},
    {"decimal_subtract", subtract},
    {"decimal_multiply", multiply},
    {"decimal_divide", divide},
    {"decimal_quotient", quotient},
    {"decimal_remainder", modulo},
    {"decimal_pmod", pmod},
    {"decimal_add_sums", add_sums},
    {"decimal_average", average, .handles_nulls = true},
    {"check_sum", check_sum, .handles_nulls = true},
    {0},
};

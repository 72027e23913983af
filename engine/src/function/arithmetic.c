// Arithmetic and bit operations on integers and floats. Plain ones wrap, as Java's do; checked ones
// find overflow invalid. Division by zero is always invalid.
#include <math.h>

#include "function/row_kernel.h"

// Sets each row to an expression of `a` and `b`, if the result has the given storage.
#define LOOP(which, Type, Right, expression)                               \
  if (call->type->storage == (which)) {                                    \
    const Type *left = call->arguments[0].values;                          \
    const Right *right = call->arguments[call->argument_count - 1].values; \
    Type *restrict out = call->values;                                     \
    for (size_t row = 0, count = call->count; row < count; row++) {        \
      const Type a = left[row];                                            \
      SNE_UNUSED const Right b = right[row];                               \
      out[row] = (Type)(expression);                                       \
    }                                                                      \
  }
#define INTEGERS(expression)                    \
  LOOP(SNE_INT8, int8_t, int8_t, expression)    \
  LOOP(SNE_INT16, int16_t, int16_t, expression) \
  LOOP(SNE_INT32, int32_t, int32_t, expression) \
  LOOP(SNE_INT64, int64_t, int64_t, expression)
#define WIDE_DECIMALS(expression) LOOP(SNE_INT128, sne_int128, sne_int128, expression)
#define FLOATS(expression)                    \
  LOOP(SNE_FLOAT32, float, float, expression) \
  LOOP(SNE_FLOAT64, double, double, expression)
#define SHIFT(Int, Long, OPERATOR)                  \
  LOOP(SNE_INT32, Int, int32_t, a OPERATOR(b & 31)) \
  LOOP(SNE_INT64, Long, int32_t, a OPERATOR(b & 63))
#define KERNEL(name, loops)                               \
  SNE_VECTORISED static sne_status name(sne_call *call) { \
    loops;                                                \
    return SNE_OK;                                        \
  }

KERNEL(add, FLOATS(a + b) INTEGERS(a + b))
KERNEL(subtract, FLOATS(a - b) INTEGERS(a - b))
KERNEL(multiply, FLOATS((a) * (b)) INTEGERS((a) * (b)))
KERNEL(divide_floats, LOOP(SNE_FLOAT64, double, double, a / b))
KERNEL(negate_wrapping, FLOATS(-a) INTEGERS(-a) WIDE_DECIMALS(-a))
KERNEL(abs_wrapping, FLOATS(fabs(a)) INTEGERS(a < 0 ? -a : a) WIDE_DECIMALS(a < 0 ? -a : a))
KERNEL(bit_and, INTEGERS((a) & (b)))
KERNEL(bit_or, INTEGERS(a | b))
KERNEL(bit_xor, INTEGERS(a ^ b))
KERNEL(bit_not, INTEGERS(~a))
KERNEL(shift_left, SHIFT(uint32_t, uint64_t, <<))
KERNEL(shift_right, SHIFT(int32_t, int64_t, >>))
KERNEL(shift_right_unsigned, SHIFT(uint32_t, uint64_t, >>))

// Whether all of an argument's values have at most `bits` bits besides their sign.
SNE_INLINE void check_size(const void *values, size_t count, uint32_t bits, bool *is_small,
                           uint32_t width) {
  int64_t magnitudes = 0;
  for (size_t row = 0; row < count; row++) {
    const int64_t value = sne_integer_at(values, row, width);
    magnitudes |= value < 0 ? ~value : value;
  }
  *is_small &= sne_bit_width((uint64_t)magnitudes) <= bits;
}

SNE_VECTORISED static bool arguments_fit(const sne_call *call, uint32_t bits) {
  bool is_small = true;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    SNE_WITH_WIDTH(call->type->width, check_size, call->arguments[i].values, call->count, bits,
                   &is_small);
  }
  return is_small;
}

// Where the operands are too small to overflow, which is nearly always, the wrapping kernel serves.
#define CHECKED_KERNEL(name, OPERATOR, safe_bits)                                           \
  static sne_row_outcome checked_##name##_row(sne_call *call, uint32_t row) {               \
    return sne_call_put_integer(                                                            \
        call, row, sne_call_integer(call, 0, row) OPERATOR sne_call_integer(call, 1, row)); \
  }                                                                                         \
  static sne_status checked_##name(sne_call *call) {                                        \
    const uint32_t bits = 8U * call->type->width;                                           \
    return arguments_fit(call, safe_bits) ? name(call)                                      \
                                          : sne_call_each_row(call, checked_##name##_row);  \
  }
CHECKED_KERNEL(add, +, bits - 2)
CHECKED_KERNEL(subtract, -, bits - 2)
CHECKED_KERNEL(multiply, *, bits / 2 - 1)

// Spark rounds a decimal to this many digits when it negates it.
#define NEGATED_DIGITS 34

// Defers the rows where a change of sign overflows or, for a decimal, rounds.
static SNE_STATUS defer_extremes(sne_call *call) {
  if (!call->plan->n_host_function) return SNE_OK;
  const bool is_decimal = call->type->kind == SNE_DECIMAL;
  const sne_int128 limit =
      is_decimal ? sne_powers_of_ten[NEGATED_DIGITS] : (sne_int128)1 << (8 * call->type->width - 1);
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_int128 value = sne_call_integer(call, 0, row);
    if (value <= -limit || value >= limit) SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
  }
  return SNE_OK;
}

static sne_status negate(sne_call *call) {
  SNE_TRY(negate_wrapping(call));
  return defer_extremes(call);
}

static sne_status absolute(sne_call *call) {
  SNE_TRY(abs_wrapping(call));
  return defer_extremes(call);
}

static sne_status divide(sne_call *call) {
  SNE_TRY(divide_floats(call));
  const double *divisors = call->arguments[1].values;
  for (uint32_t row = 0; row < call->count; row++) {
    if (SNE_UNLIKELY(divisors[row] == 0)) SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
  }
  return SNE_OK;
}

static sne_row_outcome quotient_row(sne_call *call, uint32_t row) {
  const int64_t a = (int64_t)sne_call_integer(call, 0, row);
  const int64_t b = (int64_t)sne_call_integer(call, 1, row);
  if (b == 0 || (a == INT64_MIN && b == -1 && call->plan->ansi)) return SNE_ROW_INVALID;
  SNE_RESULT(int64_t, call, row) = b == -1 ? -a : a / b;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(quotient)

SNE_INLINE int64_t integer_remainder(int64_t a, int64_t b) { return b == -1 ? 0 : a % b; }

// With `is_positive`, Spark's pmod: a negative remainder has the divisor added, in Java's
// arithmetic.
SNE_INLINE sne_row_outcome any_remainder(sne_call *call, uint32_t row, bool is_positive) {
  if (call->type->storage == SNE_FLOAT64) {
    const double b = SNE_ARGUMENT(double, call, 1, row);
    const double r = fmod(SNE_ARGUMENT(double, call, 0, row), b);
    SNE_RESULT(double, call, row) = is_positive && r < 0 ? fmod(r + b, b) : r;
    return b == 0 ? SNE_ROW_INVALID : SNE_ROW_DONE;
  }
  if (call->type->storage == SNE_FLOAT32) {
    const float b = SNE_ARGUMENT(float, call, 1, row);
    const float r = fmodf(SNE_ARGUMENT(float, call, 0, row), b);
    SNE_RESULT(float, call, row) = is_positive && r < 0 ? fmodf(r + b, b) : r;
    return b == 0 ? SNE_ROW_INVALID : SNE_ROW_DONE;
  }
  const int64_t b = (int64_t)sne_call_integer(call, 1, row);
  if (b == 0) return SNE_ROW_INVALID;
  int64_t r = integer_remainder((int64_t)sne_call_integer(call, 0, row), b);
  if (is_positive && r < 0)
    r = integer_remainder(call->type->width == 8 ? r + b : (int32_t)(r + b), b);
  return sne_call_put_integer(call, row, r);
}

static sne_row_outcome modulo_row(sne_call *call, uint32_t row) {
  return any_remainder(call, row, false);
}
static sne_row_outcome pmod_row(sne_call *call, uint32_t row) {
  return any_remainder(call, row, true);
}
SNE_ROW_KERNEL(modulo)
SNE_ROW_KERNEL(pmod)

const sne_function sne_arithmetic_functions[] = {
    {"add", add},
    {"subtract", subtract},
    {"multiply", multiply},
    {"checked_add", checked_add},
    {"checked_subtract", checked_subtract},
    {"checked_multiply", checked_multiply},
    {"divide", divide},
    {"quotient", quotient},
    {"remainder", modulo},
    {"pmod", pmod},
    {"negate", negate},
    {"abs", absolute},
    {"bit_and", bit_and},
    {"bit_or", bit_or},
    {"bit_xor", bit_xor},
    {"bit_not", bit_not},
    {"shift_left", shift_left},
    {"shift_right", shift_right},
    {"shift_right_unsigned", shift_right_unsigned},
    {0},
};

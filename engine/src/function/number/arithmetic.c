// Arithmetic and bit operations on integers and floating-point numbers, as Java does them.
//
// Integer loops wrap. A checked function then bounds its operands for the whole batch, and looks
// at single rows only if that leaves room for an overflow.
#include <tgmath.h>

#include "function/passes.h"
#include "function/row_kernel.h"

// Spark negates a decimal with this many significant digits.
#define NEGATION_DIGITS 34

typedef enum operation {
  ADD,
  SUBTRACT,
  MULTIPLY,
  BIT_AND,
  BIT_OR,
  BIT_XOR,
  BIT_NOT,
  NEGATE,
  ABSOLUTE,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
  DIVIDE,
  REMAINDER,
  POSITIVE_REMAINDER,
} operation;

// The one loop shape: `a` and `b` stand for a row's operands.
#define EACH_ROW(type, right_type, formula)                           \
  for (size_t row = 0; row < count; row++) {                          \
    const type a = ((const type *)left)[row];                         \
    SNE_UNUSED const right_type b = ((const right_type *)right)[row]; \
    ((type *)out)[row] = (type)(formula);                             \
  }                                                                   \
  break

#define DEFINE_INTEGER_LOOPS(storage, type, name)                                           \
  SNE_VECTORISED static void loop_##name(operation op, const void *left, const void *right, \
                                         size_t count, void *restrict out) {                \
    switch (op) {                                                                           \
      case ADD: EACH_ROW(type, type, a + b);                                                \
      case SUBTRACT: EACH_ROW(type, type, a - b);                                           \
      case MULTIPLY: EACH_ROW(type, type, a *b);                                            \
      case BIT_AND: EACH_ROW(type, type, a &b);                                             \
      case BIT_OR: EACH_ROW(type, type, a | b);                                             \
      case BIT_XOR: EACH_ROW(type, type, a ^ b);                                            \
      case BIT_NOT: EACH_ROW(type, type, ~a);                                               \
      case NEGATE: EACH_ROW(type, type, -a);                                                \
      default: EACH_ROW(type, type, a < 0 ? -a : a);                                        \
    }                                                                                       \
  }
SNE_INTEGER_STORAGES(DEFINE_INTEGER_LOOPS)

static void loop_int128(operation op, const void *left, const void *right, size_t count,
                        void *restrict out) {
  switch (op) {
    case NEGATE: EACH_ROW(sne_int128, sne_int128, -a);
    default: EACH_ROW(sne_int128, sne_int128, a < 0 ? -a : a);
  }
}

#define DEFINE_FLOAT_LOOPS(storage, type, name)                                             \
  SNE_INLINE type positive_remainder_##name(type a, type b) {                               \
    const type rest = fmod(a, b);                                                           \
    return rest < 0 ? fmod(rest + b, b) : rest;                                             \
  }                                                                                         \
  SNE_VECTORISED static void loop_##name(operation op, const void *left, const void *right, \
                                         size_t count, void *restrict out) {                \
    switch (op) {                                                                           \
      case ADD: EACH_ROW(type, type, a + b);                                                \
      case SUBTRACT: EACH_ROW(type, type, a - b);                                           \
      case MULTIPLY: EACH_ROW(type, type, a *b);                                            \
      case DIVIDE: EACH_ROW(type, type, a / b);                                             \
      case REMAINDER: EACH_ROW(type, type, fmod(a, b));                                     \
      case POSITIVE_REMAINDER: EACH_ROW(type, type, positive_remainder_##name(a, b));       \
      case NEGATE: EACH_ROW(type, type, -a);                                                \
      default: EACH_ROW(type, type, fabs(a));                                               \
    }                                                                                       \
  }
SNE_FLOAT_STORAGES(DEFINE_FLOAT_LOOPS)

#define DEFINE_SHIFTS(name, type, unsigned_type, mask)                                             \
  SNE_VECTORISED static void name(operation op, const void *left, const void *right, size_t count, \
                                  void *restrict out) {                                            \
    switch (op) {                                                                                  \
      case SHIFT_LEFT: EACH_ROW(unsigned_type, int32_t, a << (b & (mask)));                        \
      case SHIFT_RIGHT: EACH_ROW(type, int32_t, a >> (b & (mask)));                                \
      default: EACH_ROW(unsigned_type, int32_t, a >> (b & (mask)));                                \
    }                                                                                              \
  }
DEFINE_SHIFTS(shift_int32, int32_t, uint32_t, 31)
DEFINE_SHIFTS(shift_int64, int64_t, uint64_t, 63)

static const sne_vector *last_argument(const sne_call *call) {
  return &call->arguments[call->argument_count - 1];
}

static sne_status apply(sne_call *call, operation op) {
  const void *left = call->arguments[0].values;
  const void *right = last_argument(call)->values;
  switch (call->type->storage) {
#define LOOP_CASE(storage, type, name) \
  case storage: loop_##name(op, left, right, call->count, call->values); return SNE_OK;
    SNE_NUMBER_STORAGES(LOOP_CASE)
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "%s takes numbers", call->plan->name);
  }
}

static sne_status shift(sne_call *call, operation op) {
  (call->type->storage == SNE_INT32 ? shift_int32 : shift_int64)(
      op, call->arguments[0].values, call->arguments[1].values, call->count, call->values);
  return SNE_OK;
}

static sne_int128 exact_result(operation op, sne_int128 a, sne_int128 b) {
  switch (op) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case NEGATE: return -a;
    default: return a < 0 ? -a : a;
  }
}

static sne_status apply_checked(sne_call *call, operation op) {
  SNE_TRY(apply(call, op));
  const sne_vector *left = &call->arguments[0];
  const sne_vector *right = last_argument(call);
  const uint32_t left_bits = sne_exact_bits(left, call->count);
  const uint32_t right_bits = right == left ? 0 : sne_exact_bits(right, call->count);
  const uint32_t bits = op == MULTIPLY ? left_bits + right_bits : SNE_MAX(left_bits, right_bits);
  if (bits + 1 < 8U * call->type->width) return SNE_OK;
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_int128 exact = exact_result(op, sne_exact_at(left, row), sne_exact_at(right, row));
    if (exact != sne_integer_at(call->values, row, call->type->width)) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
    }
  }
  return SNE_OK;
}

static sne_status change_sign(sne_call *call, operation op) {
  if (call->plan->ansi) return apply_checked(call, op);
  SNE_TRY(apply(call, op));
  if (call->type->kind != SNE_DECIMAL || call->type->precision <= NEGATION_DIGITS) return SNE_OK;
  const sne_int128 limit = sne_powers_of_ten[NEGATION_DIGITS];
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_int128 value = sne_exact_at(&call->arguments[0], row);
    if (value <= -limit || (value >= limit && op == NEGATE)) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
  }
  return SNE_OK;
}

#define DEFINE_MARK_ZEROS(storage, type, name)                                                   \
  SNE_INLINE void mark_zeros_##name(const type *values, size_t count, uint8_t *restrict flags) { \
    for (size_t row = 0; row < count; row++) flags[row] |= values[row] == 0;                     \
  }
SNE_NUMBER_STORAGES(DEFINE_MARK_ZEROS)

SNE_VECTORISED static void mark_zeros(const sne_vector *numbers, size_t count, uint8_t *flags) {
  switch (numbers->type->storage) {
#define MARK_ZEROS_CASE(storage, type, name) \
  case storage: mark_zeros_##name(numbers->values, count, flags); break;
    SNE_NUMBER_STORAGES(MARK_ZEROS_CASE)
    default: break;
  }
}

static SNE_STATUS reject_zero_divisors(sne_call *call) {
  const sne_vector *divisor = &call->arguments[1];
  if (divisor->is_constant) {
    uint8_t is_zero = 0;
    mark_zeros(divisor, 1, &is_zero);
    if (!is_zero) return SNE_OK;
  }
  uint8_t *invalid;
  SNE_TRY(sne_call_invalid(call, &invalid));
  mark_zeros(divisor, call->count, invalid);
  return SNE_OK;
}

// There is no vector instruction for integer division, but for operands of up to 30 bits that of
// doubles gives the same quotient. A divisor of 0 is taken as 1.
SNE_INLINE int32_t small_quotient(int32_t a, int32_t b) {
  return (int32_t)((double)a / (double)(b | (b == 0)));
}

SNE_INLINE int32_t small_positive_remainder(int32_t a, int32_t b) {
  const int32_t rest = a - small_quotient(a, b) * b;
  return rest + (b & -((rest < 0) & (b > 0)));
}

SNE_VECTORISED static void divide_small(operation op, const void *left, const void *right,
                                        size_t count, void *restrict out) {
  switch (op) {
    case DIVIDE: EACH_ROW(int32_t, int32_t, small_quotient(a, b));
    case REMAINDER: EACH_ROW(int32_t, int32_t, a - small_quotient(a, b) * b);
    default: EACH_ROW(int32_t, int32_t, small_positive_remainder(a, b));
  }
}

static SNE_STATUS divide_large(sne_call *call, operation op) {
  const uint32_t width = call->type->width;
  for (uint32_t row = 0; row < call->count; row++) {
    const int64_t a = sne_integer_at(call->arguments[0].values, row, width);
    const int64_t b = sne_integer_at(call->arguments[1].values, row, width);
    int64_t result;
    if (SNE_UNLIKELY(b == 0 || b == -1)) {
      result = op == DIVIDE ? -a : 0;
      if (result == INT64_MIN && call->plan->ansi)
        SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
    } else {
      result = op == DIVIDE ? a / b : a % b;
      // The sum wraps, as it does in Spark.
      if (op == POSITIVE_REMAINDER && result < 0) {
        result = (width == sizeof(int32_t) ? (int32_t)(result + b) : result + b) % b;
      }
    }
    sne_exact_store(call->values, row, result, width);
  }
  return SNE_OK;
}

static sne_status apply_division(sne_call *call, operation op) {
  SNE_TRY(reject_zero_divisors(call));
  if (!sne_type_is_integer(call->type)) return apply(call, op);
  const void *operands[2];
  for (uint32_t i = 0; i < 2; i++) {
    if (sne_exact_bits(&call->arguments[i], call->count) > 30) return divide_large(call, op);
    SNE_TRY(sne_exact_resized(&call->arguments[i], call->count, sizeof(int32_t), call->scratch,
                              &operands[i]));
  }
  int32_t *results;
  SNE_SCRATCH(results, call->scratch, call->count);
  divide_small(op, operands[0], operands[1], call->count, results);
  sne_exact_convert(results, sizeof *results, call->count, call->values, call->type->width);
  return SNE_OK;
}

// X(name, how it is applied, operation, whether it is cheap)
#define FUNCTIONS(X)                                 \
  X(add, apply, ADD, true)                           \
  X(subtract, apply, SUBTRACT, true)                 \
  X(multiply, apply, MULTIPLY, true)                 \
  X(checked_add, apply_checked, ADD, true)           \
  X(checked_subtract, apply_checked, SUBTRACT, true) \
  X(checked_multiply, apply_checked, MULTIPLY, true) \
  X(divide, apply_division, DIVIDE, true)            \
  X(quotient, apply_division, DIVIDE, false)         \
  X(remainder, apply_division, REMAINDER, false)     \
  X(pmod, apply_division, POSITIVE_REMAINDER, false) \
  X(negate, change_sign, NEGATE, true)               \
  X(abs, change_sign, ABSOLUTE, true)                \
  X(bit_and, apply, BIT_AND, true)                   \
  X(bit_or, apply, BIT_OR, true)                     \
  X(bit_xor, apply, BIT_XOR, true)                   \
  X(bit_not, apply, BIT_NOT, true)                   \
  X(shift_left, shift, SHIFT_LEFT, true)             \
  X(shift_right, shift, SHIFT_RIGHT, true)           \
  X(shift_right_unsigned, shift, SHIFT_RIGHT_UNSIGNED, true)

#define DEFINE_KERNEL(name, method, op, cheap) \
  static sne_status name##_kernel(sne_call *call) { return method(call, op); }
FUNCTIONS(DEFINE_KERNEL)

#define FUNCTION_ROW(name, method, op, cheap) {#name, name##_kernel, .is_cheap = (cheap)},
const sne_function sne_arithmetic_functions[] = {FUNCTIONS(FUNCTION_ROW){0}};

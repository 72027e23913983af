// Decimal arithmetic. The result is the exact one, rounded half up to its type: Spark first cuts
// products and quotients to 39 digits, but never the digit that decides the rounding.
//
// Wide columns mostly hold small values, so each batch is first tried with 64-bit operands, whose
// results need no check. A row is deferred if aligning its operands takes more than 128 bits.
#include "function/exact.h"

// The low words of a vector whose values all fit in them.
typedef struct small_operand {
  const int64_t *words;
  size_t step;
} small_operand;

static bool as_small(const sne_call *call, uint32_t position, small_operand *small) {
  const sne_vector *argument = &call->arguments[position];
  const size_t words = argument->type->width / sizeof(int64_t);
  *small = (small_operand){argument->values, argument->is_constant ? 0 : words};
  return words == 1 || sne_exact_bits(argument, call->count) < 64;
}

SNE_INLINE sne_int128 decimal_at(const sne_vector *flat, size_t row) {
  return flat->type->storage == SNE_INT64 ? sne_exact_load(flat->values, row, sizeof(int64_t))
                                          : sne_exact_load(flat->values, row, sizeof(sne_int128));
}

static int scale_of(const sne_call *call, uint32_t position) {
  return call->arguments[position].type->scale;
}

static int whole_digits(const sne_type *type) { return type->precision - type->scale; }

// Multiplies by a power of ten. False if the result does not fit.
SNE_INLINE bool append_zeros(sne_uint128 *magnitude, int zeros) {
  if (zeros <= 0) return true;
  return zeros <= SNE_MAX_PRECISION &&
         !__builtin_mul_overflow(*magnitude, (sne_uint128)sne_powers_of_ten[zeros], magnitude);
}

// A row's operands, and their magnitudes with zeros appended.
typedef struct operands {
  sne_int128 left, right;
  sne_uint128 a, b;
  bool fit;  // false if a magnitude takes more than 128 bits
} operands;

SNE_INLINE operands operands_at(const sne_call *call, uint32_t row, int left_zeros,
                                int right_zeros) {
  const sne_int128 left = decimal_at(&call->arguments[0], row);
  const sne_int128 right = decimal_at(&call->arguments[1], row);
  operands in = {left, right, sne_magnitude(left), sne_magnitude(right)};
  in.fit = append_zeros(&in.a, left_zeros) && append_zeros(&in.b, right_zeros);
  return in;
}

SNE_VECTORISED static void add_narrow(const int64_t *left, int64_t left_factor,
                                      const int64_t *right, int64_t right_factor, size_t count,
                                      int64_t *restrict out) {
  if (left_factor == 1 && right_factor == 1) {
    for (size_t row = 0; row < count; row++) out[row] = left[row] + right[row];
  } else if (left_factor == 1 && right_factor == -1) {
    for (size_t row = 0; row < count; row++) out[row] = left[row] - right[row];
  } else {
    for (size_t row = 0; row < count; row++) {
      out[row] = left[row] * left_factor + right[row] * right_factor;
    }
  }
}

static void add_small(small_operand left, int64_t left_factor, small_operand right,
                      int64_t right_factor, size_t count, sne_int128 *restrict out) {
  for (size_t row = 0; row < count; row++) {
    out[row] = (sne_int128)left.words[row * left.step] * left_factor +
               (sne_int128)right.words[row * right.step] * right_factor;
  }
}

static SNE_STATUS add_rows(sne_call *call, int scale, bool subtracts) {
  const int drops = scale - call->type->scale;
  for (uint32_t row = 0; row < call->count; row++) {
    const operands in =
        operands_at(call, row, scale - scale_of(call, 0), scale - scale_of(call, 1));
    if (!in.fit || in.a + in.b < in.a) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
      continue;
    }
    const bool is_right_negative = (in.right < 0) != subtracts;
    sne_uint128 sum = (in.left < 0) == is_right_negative
                          ? in.a + in.b
                          : SNE_MAX(in.a, in.b) - SNE_MIN(in.a, in.b);
    if (drops) sum = sne_multiply_divide(sum, 1, (sne_uint128)sne_powers_of_ten[drops]);
    SNE_TRY(sne_store_decimal(call, row, sum, in.a >= in.b ? in.left < 0 : is_right_negative));
  }
  return SNE_OK;
}

static SNE_STATUS add_or_subtract(sne_call *call, bool subtracts) {
  const sne_type *type = call->type;
  const int scale = SNE_MAX(scale_of(call, 0), scale_of(call, 1));
  const int left_zeros = scale - scale_of(call, 0);
  const int right_zeros = scale - scale_of(call, 1);
  const bool has_room = type->precision == SNE_MAX_PRECISION ||
                        whole_digits(type) > SNE_MAX(whole_digits(call->arguments[0].type),
                                                     whole_digits(call->arguments[1].type));
  small_operand left;
  small_operand right;
  if (!has_room || scale != type->scale || left_zeros + right_zeros > SNE_MAX_INT64_PRECISION ||
      !as_small(call, 0, &left) || !as_small(call, 1, &right)) {
    return add_rows(call, scale, subtracts);
  }
  const int64_t left_factor = (int64_t)sne_powers_of_ten[left_zeros];
  const int64_t right_factor = (int64_t)sne_powers_of_ten[right_zeros] * (subtracts ? -1 : 1);
  if (type->storage == SNE_INT64) {
    add_narrow(left.words, left_factor, right.words, right_factor, call->count, call->values);
  } else {
    add_small(left, left_factor, right, right_factor, call->count, call->values);
  }
  return SNE_OK;
}

static sne_status add(sne_call *call) { return add_or_subtract(call, false); }
static sne_status subtract(sne_call *call) { return add_or_subtract(call, true); }

SNE_VECTORISED static void multiply_narrow(const int64_t *left, const int64_t *right, size_t count,
                                           int64_t *restrict out) {
  for (size_t row = 0; row < count; row++) out[row] = left[row] * right[row];
}

static void multiply_small(small_operand left, small_operand right, size_t count,
                           sne_int128 *restrict out) {
  for (size_t row = 0; row < count; row++) {
    out[row] = (sne_int128)left.words[row * left.step] * right.words[row * right.step];
  }
}

static sne_status multiply(sne_call *call) {
  const int drops = scale_of(call, 0) + scale_of(call, 1) - call->type->scale;
  small_operand left;
  small_operand right;
  if (!drops && as_small(call, 0, &left) && as_small(call, 1, &right)) {
    if (call->type->storage == SNE_INT64) {
      multiply_narrow(left.words, right.words, call->count, call->values);
    } else {
      multiply_small(left, right, call->count, call->values);
    }
    return SNE_OK;
  }
  sne_uint128 divisor = 1;
  const bool has_divisor = append_zeros(&divisor, drops);
  for (uint32_t row = 0; row < call->count; row++) {
    if (!has_divisor) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
      continue;
    }
    const sne_int128 a = decimal_at(&call->arguments[0], row);
    const sne_int128 b = decimal_at(&call->arguments[1], row);
    const sne_uint128 product = sne_multiply_divide(sne_magnitude(a), sne_magnitude(b), divisor);
    SNE_TRY(sne_store_decimal(call, row, product, (a ^ b) < 0));
  }
  return SNE_OK;
}

static sne_status divide(sne_call *call) {
  const int zeros = call->type->scale - scale_of(call, 0) + scale_of(call, 1);
  const int factor_zeros = SNE_MIN(SNE_MAX(zeros, 0), SNE_MAX_PRECISION);
  const sne_uint128 factor = (sne_uint128)sne_powers_of_ten[factor_zeros];
  for (uint32_t row = 0; row < call->count; row++) {
    const operands in = operands_at(call, row, zeros - factor_zeros, -zeros);
    if (!in.right || !in.fit) {
      SNE_TRY(sne_call_mark(call, row, in.right ? SNE_ROW_DEFERRED : SNE_ROW_INVALID));
    } else {
      SNE_TRY(sne_store_decimal(call, row, sne_multiply_divide(in.a, factor, in.b),
                                (in.left ^ in.right) < 0));
    }
  }
  return SNE_OK;
}

// A sum and a count that is not 0. A null sum stands for an overflow.
static sne_status average(sne_call *call) {
  for (uint32_t row = 0; call->arguments[0].nulls && row < call->count; row++) {
    if (call->arguments[0].nulls[row]) SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
  }
  return divide(call);
}

typedef enum whole_division { QUOTIENT, REMAINDER, POSITIVE_REMAINDER } whole_division;

static SNE_STATUS divide_whole(sne_call *call, whole_division kind) {
  const int scale = SNE_MAX(scale_of(call, 0), scale_of(call, 1));
  const sne_uint128 limit = (sne_uint128)sne_powers_of_ten[SNE_MAX_PRECISION];
  for (uint32_t row = 0; row < call->count; row++) {
    const operands in =
        operands_at(call, row, scale - scale_of(call, 0), scale - scale_of(call, 1));
    if (!in.right || !in.fit) {
      SNE_TRY(sne_call_mark(call, row, in.right ? SNE_ROW_DEFERRED : SNE_ROW_INVALID));
      continue;
    }
    const sne_uint128 quotient = sne_wide_divide(in.a, in.b);
    const sne_uint128 rest = in.a - quotient * in.b;
    if (kind == QUOTIENT && quotient >= limit) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_INVALID));
    } else if (kind == QUOTIENT) {
      ((int64_t *)call->values)[row] = (int64_t)((in.left ^ in.right) < 0 ? -quotient : quotient);
    } else if (kind == POSITIVE_REMAINDER && rest && in.left < 0 && in.right > 0) {
      SNE_TRY(sne_store_decimal(call, row, in.b - rest, false));
    } else {
      SNE_TRY(sne_store_decimal(call, row, rest, in.left < 0));
    }
  }
  return SNE_OK;
}

static sne_status whole_quotient(sne_call *call) { return divide_whole(call, QUOTIENT); }
static sne_status signed_remainder(sne_call *call) { return divide_whole(call, REMAINDER); }
static sne_status pmod(sne_call *call) { return divide_whole(call, POSITIVE_REMAINDER); }

// A null sum stands for an overflow.
static sne_status check_sum(sne_call *call) {
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_int128 sum = decimal_at(&call->arguments[0], row);
    SNE_TRY(sne_vector_is_null(&call->arguments[0], row)
                ? sne_call_mark(call, row, SNE_ROW_INVALID)
                : sne_store_decimal(call, row, sne_magnitude(sum), sum < 0));
  }
  return SNE_OK;
}

const sne_function sne_decimal_functions[] = {
    {"decimal_add", add, .is_cheap = true},
    {"decimal_subtract", subtract, .is_cheap = true},
    {"decimal_multiply", multiply, .is_cheap = true},
    {"decimal_divide", divide},
    {"decimal_quotient", whole_quotient},
    {"decimal_remainder", signed_remainder},
    {"decimal_pmod", pmod},
    {"decimal_average", average, .handles_nulls = true},
    {"check_sum", check_sum, .handles_nulls = true, .is_cheap = true},
    {0},
};

// Comparisons of values of any type, in Spark's order: NaN equals itself and is the largest
// number, and the two zeros are equal. Every operator is `=` or `<`, swapped or negated.
#include "function/function.h"
#include "function/passes.h"
#include "vector/selection.h"

typedef enum relation { EQUAL, LESS } relation;

typedef struct operands {
  const void *left;
  const void *right;
  size_t count;
  uint8_t negation;
} operands;

#define DEFINE_INTEGER_TEST(storage, type, name)                                 \
  SNE_INLINE bool test_##name(const type *left, const type *right, relation r) { \
    return r == EQUAL ? *left == *right : *left < *right;                        \
  }
SNE_INTEGER_STORAGES(DEFINE_INTEGER_TEST)
DEFINE_INTEGER_TEST(SNE_INT128, sne_int128, int128)

#define DEFINE_FLOAT_TEST(storage, type, name)                                   \
  SNE_INLINE bool test_##name(const type *left, const type *right, relation r) { \
    const bool is_left_nan = __builtin_isnan(*left);                             \
    const bool is_right_nan = __builtin_isnan(*right);                           \
    return r == EQUAL ? (*left == *right) | (is_left_nan & is_right_nan)         \
                      : (*left < *right) | (is_right_nan & !is_left_nan);        \
  }
SNE_FLOAT_STORAGES(DEFINE_FLOAT_TEST)

SNE_INLINE bool test_view(const sne_string *left, const sne_string *right, relation r) {
  return r == EQUAL ? sne_string_equal(left, right) : sne_string_compare(left, right) < 0;
}

// A step of 0 repeats a constant.
#define DEFINE_COMPARE(storage, type, name)                                                      \
  SNE_INLINE void loop_##name(operands in, size_t left_step, size_t right_step, relation r,      \
                              uint8_t *restrict out) {                                           \
    const type *left = in.left;                                                                  \
    const type *right = in.right;                                                                \
    for (size_t row = 0; row < in.count; row++) {                                                \
      out[row] = test_##name(left + row * left_step, right + row * right_step, r) ^ in.negation; \
    }                                                                                            \
  }                                                                                              \
  SNE_VECTORISED static void compare_##name(operands in, bool is_left_constant,                  \
                                            bool is_right_constant, relation r,                  \
                                            uint8_t *restrict out) {                             \
    if (r == EQUAL) {                                                                            \
      is_right_constant ? loop_##name(in, 1, 0, EQUAL, out) : loop_##name(in, 1, 1, EQUAL, out); \
    } else if (is_left_constant) {                                                               \
      loop_##name(in, 0, 1, LESS, out);                                                          \
    } else {                                                                                     \
      is_right_constant ? loop_##name(in, 1, 0, LESS, out) : loop_##name(in, 1, 1, LESS, out);   \
    }                                                                                            \
  }
SNE_NUMBER_STORAGES(DEFINE_COMPARE)
DEFINE_COMPARE(SNE_VIEW, sne_string, view)

// A short string is all in its view, so this needs no branch.
SNE_VECTORISED static void equal_to_short(operands in, uint8_t *restrict out) {
  const uint64_t *words = in.left;
  const sne_string wanted = *(const sne_string *)in.right;
  for (size_t row = 0; row < in.count; row++) {
    const uint64_t difference =
        (words[2 * row] ^ wanted.words[0]) | (words[2 * row + 1] ^ wanted.words[1]);
    out[row] = (difference == 0) ^ in.negation;
  }
}

static void compare(const sne_vector *left, relation r, const sne_vector *right, bool is_negated,
                    size_t count, uint8_t *out) {
  const operands in = {left->values, right->values, count, is_negated};
  switch (left->type->storage) {
#define COMPARE_CASE(storage, type, name) \
  case storage: compare_##name(in, left->is_constant, right->is_constant, r, out); break;
    SNE_NUMBER_STORAGES(COMPARE_CASE)
    default:
      if (r == EQUAL && right->is_constant &&
          ((const sne_string *)right->values)->length <= SNE_STRING_INLINE) {
        equal_to_short(in, out);
      } else {
        compare_view(in, left->is_constant, right->is_constant, r, out);
      }
  }
}

static sne_status apply(sne_call *call, uint32_t first, relation r, bool is_negated) {
  if (r == EQUAL) first = call->arguments[0].is_constant;
  compare(&call->arguments[first], r, &call->arguments[1 - first], is_negated, call->count,
          call->values);
  return SNE_OK;
}

static sne_status equal(sne_call *call) { return apply(call, 0, EQUAL, false); }
static sne_status not_equal(sne_call *call) { return apply(call, 0, EQUAL, true); }
static sne_status less(sne_call *call) { return apply(call, 0, LESS, false); }
static sne_status greater_equal(sne_call *call) { return apply(call, 0, LESS, true); }
static sne_status greater(sne_call *call) { return apply(call, 1, LESS, false); }
static sne_status less_equal(sne_call *call) { return apply(call, 1, LESS, true); }

SNE_VECTORISED static void match_nulls(const uint8_t *left, const uint8_t *right, size_t count,
                                       uint8_t *restrict is_equal) {
  for (size_t row = 0; row < count; row++) {
    is_equal[row] = (is_equal[row] & ~(left[row] | right[row])) | (left[row] & right[row]);
  }
}

static sne_status null_safe_equal(sne_call *call) {
  SNE_TRY(equal(call));
  match_nulls(sne_flags_or_none(call->arguments[0].nulls),
              sne_flags_or_none(call->arguments[1].nulls), call->count, call->values);
  return SNE_OK;
}

static sne_status logical_not(sne_call *call) {
  sne_flags_invert(call->arguments[0].values, call->count, call->values);
  return SNE_OK;
}

// A null never wins, and anything else beats one.
SNE_VECTORISED static void settle_nulls(const uint8_t *candidate_nulls, size_t count,
                                        uint8_t *restrict wins, uint8_t *restrict best_nulls) {
  for (size_t row = 0; row < count; row++) {
    wins[row] = (wins[row] | best_nulls[row]) & ~candidate_nulls[row];
    best_nulls[row] &= candidate_nulls[row];
  }
}

static sne_status extreme(sne_call *call, bool is_least) {
  const size_t count = call->count;
  uint8_t *nulls;
  uint8_t *wins;
  SNE_TRY(sne_call_nulls(call, &nulls));
  SNE_SCRATCH(wins, call->scratch, count);
  memcpy(call->values, call->arguments[0].values, count * call->type->width);
  memcpy(nulls, sne_flags_or_none(call->arguments[0].nulls), count);
  const sne_vector best = {call->type, call->values};
  for (uint32_t i = 1; i < call->argument_count; i++) {
    const sne_vector *candidate = &call->arguments[i];
    compare(is_least ? candidate : &best, LESS, is_least ? &best : candidate, false, count, wins);
    settle_nulls(sne_flags_or_none(candidate->nulls), count, wins, nulls);
    sne_blend(candidate->values, call->type->width, wins, count, call->values);
  }
  return SNE_OK;
}

static sne_status least(sne_call *call) { return extreme(call, true); }
static sne_status greatest(sne_call *call) { return extreme(call, false); }

static sne_status assert_not_null(sne_call *call) {
  const sne_vector *argument = &call->arguments[0];
  memcpy(call->values, argument->values, (size_t)call->count * call->type->width);
  if (!argument->nulls) return SNE_OK;
  uint8_t *deferred;
  SNE_TRY(sne_call_deferred(call, &deferred));
  memcpy(deferred, argument->nulls, call->count);
  return SNE_OK;
}

const sne_function sne_comparison_functions[] = {
    {"equal", equal, .is_cheap = true},
    {"not_equal", not_equal, .is_cheap = true},
    {"less", less, .is_cheap = true},
    {"less_equal", less_equal, .is_cheap = true},
    {"greater", greater, .is_cheap = true},
    {"greater_equal", greater_equal, .is_cheap = true},
    {"null_safe_equal", null_safe_equal, .handles_nulls = true, .is_cheap = true},
    {"not", logical_not, .is_cheap = true},
    {"least", least, .handles_nulls = true, .is_cheap = true},
    {"greatest", greatest, .handles_nulls = true, .is_cheap = true},
    {"assert_not_null", assert_not_null, .handles_nulls = true, .is_cheap = true},
    {0},
};

// The aggregates that add: count, sum, try_sum and decimal_sum. Floats are added in row order, as
// Spark adds them, so that the bits agree.
#include "function/aggregate/loops.h"

// count

static uint32_t count_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(int64_t); }

static sne_status count_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                               uint32_t count, sne_states states) {
  const size_t argument_count = aggregate->plan->n_arguments;
  const uint8_t *nulls = argument_count ? arguments[0].nulls : NULL;
  uint8_t any_null[SNE_BATCH_ROWS];
  for (size_t i = 1; i < argument_count; i++) {
    const uint8_t *earlier = sne_flags_or_none(nulls);
    const uint8_t *these = sne_flags_or_none(arguments[i].nulls);
    for (uint32_t row = 0; row < count; row++) any_null[row] = earlier[row] | these[row];
    nulls = any_null;
  }
  if (!states.groups) {
    *(int64_t *)states.base += (int64_t)(count - sne_flags_count(nulls, count));
    return SNE_OK;
  }
  nulls = sne_flags_or_none(nulls);
  SNE_FOR_EACH_STATE(int64_t, states, count, *state += 1 - nulls[row]);
  return SNE_OK;
}

static sne_status count_merge(SNE_UNUSED const sne_aggregate *aggregate,
                              const sne_vector *arguments, uint32_t count, sne_states states) {
  const int64_t *counts = arguments[0].values;
  const uint8_t *nulls = sne_flags_or_none(arguments[0].nulls);
  SNE_FOR_EACH_STATE(int64_t, states, count, *state += counts[row] & (nulls[row] - 1));
  return SNE_OK;
}

static sne_status count_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                               sne_arena *scratch, sne_vector *outputs) {
  return sne_states_column(states, 0, count, aggregate->outputs, scratch, outputs);
}

const sne_aggregate_function sne_count_aggregate = {"count", count_size, count_update, count_merge,
                                                    count_finish};

// sum

typedef struct sum_state {
  union {
    int64_t integer;
    double real;
  };
  uint64_t has_value;
} sum_state;

static uint32_t sum_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(sum_state); }

// Has Spark add two longs that overflow, for its own error.
static SNE_STATUS raise_overflow(const sne_aggregate *aggregate) {
  static const int64_t row[] = {3 * sizeof(int64_t), 0, INT64_MAX, 1};
  const sne_host *host = aggregate->host;
  sne_handle results;
  SNE_TRY(host->evaluate(host->self, aggregate->plan->host_function[0],
                         (sne_bytes){(const uint8_t *)row, sizeof row}, &results));
  return SNE_FAIL(SNE_ERROR_INTERNAL, "a sum overflowed, and the host raised no error");
}

SNE_INLINE void add_integers(const sne_vector *column, size_t count, sne_states states,
                             bool *overflowed, uint32_t width) {
  const void *values = column->values;
  const uint8_t *nulls = sne_flags_or_none(column->nulls);
  bool overflow = false;
  SNE_FOR_EACH_STATE(sum_state, states, count, {
    const int64_t is_value = (int64_t)nulls[row] - 1;  // all ones, or 0
    overflow |= __builtin_add_overflow(
        state->integer, sne_integer_at(values, row, width) & is_value, &state->integer);
    state->has_value |= (uint64_t)is_value;
  });
  *overflowed = overflow;
}

// A sum starts at 0.0 and so is never -0.0: adding 0.0 for a null leaves it as it is.
SNE_INLINE void add_reals(const sne_vector *column, size_t count, sne_states states,
                          bool is_float) {
  const void *values = column->values;
  const uint8_t *nulls = sne_flags_or_none(column->nulls);
  SNE_FOR_EACH_STATE(sum_state, states, count, {
    const uint64_t is_value = (uint64_t)nulls[row] - 1;
    sum_state term = {.real =
                          is_float ? ((const float *)values)[row] : ((const double *)values)[row]};
    term.integer &= (int64_t)is_value;
    state->real += term.real;
    state->has_value |= is_value;
  });
}

static sne_status sum_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                             uint32_t count, sne_states states) {
  bool overflowed = false;
  if (arguments->type->storage == SNE_FLOAT64) {
    add_reals(arguments, count, states, false);
  } else if (arguments->type->storage == SNE_FLOAT32) {
    add_reals(arguments, count, states, true);
  } else {
    SNE_WITH_WIDTH(arguments->type->width, add_integers, arguments, count, states, &overflowed);
  }
  return overflowed && aggregate->plan->n_host_function ? raise_overflow(aggregate) : SNE_OK;
}

static sne_status sum_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                             sne_arena *scratch, sne_vector *outputs) {
  SNE_TRY(sne_states_column(states, 0, count, aggregate->outputs, scratch, outputs));
  return sne_states_nulls(states, offsetof(sum_state, has_value), count, scratch, outputs);
}

const sne_aggregate_function sne_sum_aggregate = {"sum", sum_size, sum_update, sum_update,
                                                  sum_finish};

// try_sum: a sum of integers and whether it is empty. One that has overflowed stays null.

typedef struct try_state {
  int64_t sum;
  uint8_t has_value;
  uint8_t has_overflowed;
} try_state;

static uint32_t try_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(try_state); }

static sne_status try_add(const sne_aggregate *aggregate, const sne_vector *arguments,
                          uint32_t count, sne_states states) {
  const uint8_t *nulls = sne_flags_or_none(arguments->nulls);
  const uint8_t *is_empty = aggregate->plan->merges ? arguments[1].values : nulls;
  const uint32_t width = arguments->type->width;
  SNE_FOR_EACH_STATE(try_state, states, count, {
    if (is_empty[row]) continue;
    const int64_t term = sne_integer_at(arguments->values, row, width);
    state->has_overflowed |= nulls[row] | __builtin_add_overflow(state->sum, term, &state->sum);
    state->has_value = 1;
  });
  return SNE_OK;
}

static sne_status try_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                             sne_arena *scratch, sne_vector *outputs) {
  SNE_TRY(sne_states_column(states, 0, count, aggregate->outputs, scratch, outputs));
  uint8_t *nulls;
  uint8_t *is_empty;
  SNE_SCRATCH(nulls, scratch, count);
  SNE_SCRATCH(is_empty, scratch, count);
  for (size_t row = 0; row < count; row++) {
    const try_state *state = (const try_state *)(states.base + row * states.stride);
    nulls[row] = state->has_overflowed;
    is_empty[row] = !state->has_value;
  }
  outputs[0].nulls = nulls;
  outputs[1] = (sne_vector){&aggregate->outputs[1], is_empty};
  return SNE_OK;
}

const sne_aggregate_function sne_try_sum_aggregate = {"try_sum", try_size, try_add, try_add,
                                                      try_finish};

// decimal_sum

typedef struct __attribute__((packed, aligned(8))) decimal_state {
  sne_int128 sum;
  int32_t wraps;  // how often the sum has passed 2^127 upwards, less how often downwards
  uint8_t has_value;
  uint8_t has_overflowed;
} decimal_state;

static uint32_t decimal_size(SNE_UNUSED const sne_aggregate *aggregate) {
  return sizeof(decimal_state);
}

SNE_INLINE bool exceeds(sne_int128 value, sne_int128 bound) {
  return (sne_uint128)value + (sne_uint128)(bound - 1) > 2 * (sne_uint128)(bound - 1);
}

static void add_decimals(const sne_aggregate *aggregate, const sne_vector *column, uint32_t count,
                         sne_states states) {
  const uint8_t *nulls = sne_flags_or_none(column->nulls);
  if (column->type->storage == SNE_INT64) {
    const int64_t *values = column->values;
    SNE_FOR_EACH_STATE(decimal_state, states, count, {
      state->sum += values[row] & ((int64_t)nulls[row] - 1);
      state->has_value |= nulls[row] ^ 1;
    });
    return;
  }
  // Spark keeps a group's sum in a row, where it turns null as soon as it is too long. It keeps a
  // lone sum exactly, and looks only at the end.
  const sne_int128 *values = column->values;
  const sne_int128 bound = sne_powers_of_ten[aggregate->outputs->precision];
  const bool checks_each_step = states.groups != NULL;
  SNE_FOR_EACH_STATE(decimal_state, states, count, {
    const sne_int128 value = values[row] & ((int64_t)nulls[row] - 1);
    sne_int128 sum;
    if (SNE_UNLIKELY(__builtin_add_overflow(state->sum, value, &sum)))
      state->wraps += value > 0 ? 1 : -1;
    if (checks_each_step && SNE_UNLIKELY(exceeds(sum, bound))) state->has_overflowed = 1;
    state->sum = sum;
    state->has_value |= nulls[row] ^ 1;
  });
}

static sne_status decimal_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                                 uint32_t count, sne_states states) {
  add_decimals(aggregate, arguments, count, states);
  return SNE_OK;
}

static sne_status decimal_merge(const sne_aggregate *aggregate, const sne_vector *arguments,
                                uint32_t count, sne_states states) {
  const uint8_t *is_empty =
      sne_flags_or_none(aggregate->output_count > 1 ? arguments[1].values : NULL);
  const uint8_t *nulls = sne_flags_or_none(arguments[0].nulls);
  uint8_t skipped[SNE_BATCH_ROWS];
  for (uint32_t row = 0; row < count; row++) skipped[row] = is_empty[row] | nulls[row];
  sne_vector sums = arguments[0];
  sums.nulls = skipped;
  add_decimals(aggregate, &sums, count, states);
  if (!arguments[0].nulls) return SNE_OK;
  SNE_FOR_EACH_STATE(decimal_state, states, count, {
    if (nulls[row] && !is_empty[row]) state->has_overflowed = state->has_value = 1;
  });
  return SNE_OK;
}

static sne_status decimal_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                                 sne_arena *scratch, sne_vector *outputs) {
  SNE_TRY(sne_states_column(states, 0, count, aggregate->outputs, scratch, outputs));
  const sne_int128 bound = sne_powers_of_ten[aggregate->outputs->precision];
  uint8_t *nulls;
  uint8_t *is_empty;
  SNE_SCRATCH(nulls, scratch, count);
  SNE_SCRATCH(is_empty, scratch, count);
  for (size_t row = 0; row < count; row++) {
    const decimal_state *state = (const decimal_state *)(states.base + row * states.stride);
    nulls[row] = state->has_overflowed | (state->wraps != 0) | exceeds(state->sum, bound);
    is_empty[row] = !state->has_value;
  }
  if (sne_flags_any(nulls, count)) outputs[0].nulls = nulls;
  if (aggregate->output_count > 1) outputs[1] = (sne_vector){&aggregate->outputs[1], is_empty};
  return SNE_OK;
}

const sne_aggregate_function sne_decimal_sum_aggregate = {
    "decimal_sum", decimal_size, decimal_update, decimal_merge, decimal_finish};

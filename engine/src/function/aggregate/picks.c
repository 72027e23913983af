// The aggregates that pick one of their values: min, max, first and last.
#include "function/aggregate/loops.h"

// A value of the argument's width follows it.
typedef struct pick_state {
  uint8_t is_set;
  uint8_t has_value;  // what was picked is not null
  uint8_t padding[6];
} pick_state;

SNE_INLINE uint8_t *value_of(pick_state *state) { return (uint8_t *)(state + 1); }

static uint32_t pick_size(const sne_aggregate *aggregate) {
  return (uint32_t)(sizeof(pick_state) + sne_round_up(aggregate->outputs->width, 8));
}

// Strings are picked as views of the batch, and only those that are left at its end are copied.
static SNE_STATUS keep_strings(const sne_aggregate *aggregate, const sne_vector *column,
                               uint32_t count, sne_states states) {
  if (column->type->storage != SNE_VIEW) return SNE_OK;
  const sne_string *strings = column->values;
  for (uint32_t row = 0; row < count; row++) {
    sne_string *picked = (sne_string *)value_of(sne_state_of(states, row));
    if (picked->words[1] == strings[row].words[1])
      SNE_TRY(sne_string_keep(picked, aggregate->heap));
  }
  return SNE_OK;
}

static sne_status pick_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                              sne_arena *scratch, sne_vector *outputs) {
  SNE_TRY(
      sne_states_column(states, sizeof(pick_state), count, aggregate->outputs, scratch, outputs));
  SNE_TRY(sne_states_nulls(states, offsetof(pick_state, has_value), count, scratch, outputs));
  if (aggregate->output_count == 1) return SNE_OK;
  return sne_states_column(states, offsetof(pick_state, is_set), count, &aggregate->outputs[1],
                           scratch, &outputs[1]);
}

// min and max. NaN is the greatest number, and of equal values the first stays.

#define DEFINE_EXTREME(name, Type, IS_LESS)                                                 \
  typedef struct __attribute__((packed, aligned(8))) {                                      \
    pick_state header;                                                                      \
    Type value;                                                                             \
  } name##_state;                                                                           \
  SNE_INLINE void extreme_##name(const sne_vector *column, size_t count, sne_states states, \
                                 bool is_max) {                                             \
    const Type *values = column->values;                                                    \
    const uint8_t *nulls = sne_flags_or_none(column->nulls);                                \
    SNE_FOR_EACH_STATE(name##_state, states, count, {                                       \
      const Type value = values[row];                                                       \
      const Type best = state->value;                                                       \
      const bool is_better = is_max ? IS_LESS(best, value) : IS_LESS(value, best);          \
      state->value = (is_better | !state->header.has_value) & !nulls[row] ? value : best;   \
      state->header.has_value |= !nulls[row];                                               \
    });                                                                                     \
  }

#define NUMBER_IS_LESS(a, b) ((a) < (b) || (is_nan((double)(b)) && !is_nan((double)(a))))
#define STRING_IS_LESS(a, b) (sne_string_compare(&(a), &(b)) < 0)

SNE_INLINE bool is_nan(double value) { return __builtin_isnan(value); }

#define DEFINE_NUMBER_EXTREME(storage, Type, name) DEFINE_EXTREME(name, Type, NUMBER_IS_LESS)
SNE_NUMBER_STORAGES(DEFINE_NUMBER_EXTREME)
DEFINE_EXTREME(string, sne_string, STRING_IS_LESS)

SNE_INLINE SNE_STATUS pick_extreme(const sne_aggregate *aggregate, const sne_vector *column,
                                   uint32_t count, sne_states states, bool is_max) {
  switch (column->type->storage) {
#define CASE(storage, Type, name) \
  case storage: extreme_##name(column, count, states, is_max); break;
    SNE_NUMBER_STORAGES(CASE)
    default: extreme_string(column, count, states, is_max);
  }
  return keep_strings(aggregate, column, count, states);
}

static sne_status min_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                             uint32_t count, sne_states states) {
  return pick_extreme(aggregate, arguments, count, states, false);
}

static sne_status max_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                             uint32_t count, sne_states states) {
  return pick_extreme(aggregate, arguments, count, states, true);
}

const sne_aggregate_function sne_min_aggregate = {"min", pick_size, min_update, min_update,
                                                  pick_finish};
const sne_aggregate_function sne_max_aggregate = {"max", pick_size, max_update, max_update,
                                                  pick_finish};

// first and last

// A row takes no part if its flag in `absent` equals `absent_flag`.
SNE_INLINE void pick_by_position(const sne_vector *column, const uint8_t *absent,
                                 uint8_t absent_flag, size_t count, sne_states states, bool is_last,
                                 size_t width) {
  for (size_t row = 0; row < count; row++) {
    pick_state *state = sne_state_of(states, (uint32_t)row);
    if (absent[row] == absent_flag || (state->is_set && !is_last)) continue;
    state->is_set = 1;
    state->has_value = !sne_vector_is_null(column, row);
    memcpy(value_of(state), (const uint8_t *)column->values + row * width, width);
  }
}

const sne_aggregate_function sne_last_aggregate;

static SNE_STATUS pick_position(const sne_aggregate *aggregate, const sne_vector *column,
                                const uint8_t *absent, uint8_t absent_flag, uint32_t count,
                                sne_states states) {
  const bool is_last = aggregate->function == &sne_last_aggregate;
  SNE_WITH_WIDTH(column->type->width, pick_by_position, column, absent, absent_flag, count, states,
                 is_last);
  return keep_strings(aggregate, column, count, states);
}

static sne_status position_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                                  uint32_t count, sne_states states) {
  const bool ignores_nulls = aggregate->plan->n_options && aggregate->plan->options[0];
  const uint8_t *ignored = sne_flags_or_none(ignores_nulls ? arguments->nulls : NULL);
  return pick_position(aggregate, arguments, ignored, 1, count, states);
}

static sne_status position_merge(const sne_aggregate *aggregate, const sne_vector *arguments,
                                 uint32_t count, sne_states states) {
  return pick_position(aggregate, arguments, arguments[1].values, 0, count, states);
}

const sne_aggregate_function sne_first_aggregate = {"first", pick_size, position_update,
                                                    position_merge, pick_finish};
const sne_aggregate_function sne_last_aggregate = {"last", pick_size, position_update,
                                                   position_merge, pick_finish};

// The aggregates that pick one of their values: min, max, extreme_by, first and last.
#include "function/aggregate/loops.h"

// A value of the argument's width follows it.
typedef struct pick_state {
  uint8_t is_set;
  uint8_t has_value;  // what was picked is not null
  uint8_t padding[6];
} pick_state;

SNE_INLINE uint8_t *value_of(pick_state *state) { return (uint8_t *)(state + 1); }

static uint32_t size_for(const sne_type *type) {
  return (uint32_t)(sizeof(pick_state) + sne_round_up(type->width, 8));
}

static uint32_t pick_size(const sne_aggregate *aggregate) { return size_for(aggregate->outputs); }

static SNE_STATUS picked_column(sne_states states, uint32_t count, const sne_type *type,
                                sne_arena *scratch, sne_vector *output) {
  SNE_TRY(sne_states_column(states, sizeof(pick_state), count, type, scratch, output));
  return sne_states_nulls(states, offsetof(pick_state, has_value), count, scratch, output);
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
  SNE_TRY(picked_column(states, count, aggregate->outputs, scratch, outputs));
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

// extreme_by(key, values...): the row with the least or the greatest key that is not null. The
// options are 1 for the greatest, and 1 if the last of equal keys wins. Its state is a pick for
// each argument.

static uint32_t extreme_by_size(const sne_aggregate *aggregate) {
  uint32_t size = 0;
  for (uint32_t i = 0; i < aggregate->output_count; i++) size += size_for(&aggregate->outputs[i]);
  return size;
}

SNE_INLINE bool is_less(const void *left, const void *right, sne_storage storage) {
  switch (storage) {
#define COMPARE(storage, Type, name) \
  case storage: {                    \
    Type a, b;                       \
    memcpy(&a, left, sizeof a);      \
    memcpy(&b, right, sizeof b);     \
    return NUMBER_IS_LESS(a, b);     \
  }
    SNE_NUMBER_STORAGES(COMPARE)
    default: return sne_string_compare(left, right) < 0;
  }
}

static sne_status extreme_by_add(const sne_aggregate *aggregate, const sne_vector *arguments,
                                 uint32_t count, sne_states states) {
  const bool takes_ties = aggregate->plan->options[1];
  const bool tests_best_first = aggregate->plan->options[0] != takes_ties;
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(arguments, row)) continue;
    pick_state *state = sne_state_of(states, row);
    const void *key = sne_vector_at(arguments, row);
    const void *best = value_of(state);
    if (state->has_value && is_less(tests_best_first ? best : key, tests_best_first ? key : best,
                                    arguments->type->storage) == takes_ties) {
      continue;
    }
    for (const sne_vector *column = arguments; column < arguments + aggregate->output_count;
         column++) {
      state->has_value = !sne_vector_is_null(column, row);
      SNE_WITH_WIDTH(column->type->width, memcpy, value_of(state), sne_vector_at(column, row));
      state = (pick_state *)((uint8_t *)state + size_for(column->type));
    }
  }
  for (uint32_t i = 0; i < aggregate->output_count; i++) {
    SNE_TRY(keep_strings(aggregate, &arguments[i], count, states));
    states.base += size_for(arguments[i].type);
  }
  return SNE_OK;
}

static sne_status extreme_by_finish(const sne_aggregate *aggregate, sne_states states,
                                    uint32_t count, sne_arena *scratch, sne_vector *outputs) {
  for (uint32_t i = 0; i < aggregate->output_count; i++) {
    SNE_TRY(picked_column(states, count, &aggregate->outputs[i], scratch, &outputs[i]));
    states.base += size_for(&aggregate->outputs[i]);
  }
  return SNE_OK;
}

const sne_aggregate_function sne_extreme_by_aggregate = {
    "extreme_by", extreme_by_size, extreme_by_add, extreme_by_add, extreme_by_finish};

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

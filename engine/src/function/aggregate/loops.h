// The loop shapes that aggregate functions share.
#ifndef SNE_FUNCTION_AGGREGATE_LOOPS_H
#define SNE_FUNCTION_AGGREGATE_LOOPS_H

#include "function/aggregate/aggregate.h"
#include "vector/selection.h"

// Runs a statement for each `row` with its `state`. A lone state is kept in registers meanwhile,
// so the statement must not leave the loop.
#define SNE_FOR_EACH_STATE(State, states, count, ...)                                     \
  do {                                                                                    \
    if ((states).groups) {                                                                \
      for (size_t row = 0; row < (count); row++) {                                        \
        State *state = (State *)((states).base + (states).groups[row] * (states).stride); \
        __VA_ARGS__;                                                                      \
      }                                                                                   \
    } else {                                                                              \
      State lone = *(State *)(states).base;                                               \
      State *state = &lone;                                                               \
      for (size_t row = 0; row < (count); row++) {                                        \
        __VA_ARGS__;                                                                      \
      }                                                                                   \
      *(State *)(states).base = lone;                                                     \
    }                                                                                     \
  } while (0)

// Makes a flat output of the values that lie at `offset` in consecutive states.
SNE_STATUS sne_states_column(sne_states states, size_t offset, uint32_t count, const sne_type *type,
                             sne_arena *scratch, sne_vector *output);
// Makes an output null where the byte at `offset` in the state is 0.
SNE_STATUS sne_states_nulls(sne_states states, size_t offset, uint32_t count, sne_arena *scratch,
                            sne_vector *output);

// The `state_size` and `finish` of a function whose state is its outputs, each of 8 bytes.
uint32_t sne_states_words_size(const sne_aggregate *aggregate);
SNE_STATUS sne_states_words(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                            sne_arena *scratch, sne_vector *outputs);

#endif

// Aggregate functions, for grouping and for windows.
//
// A state is a few plain bytes, all zero when empty; it may be copied or moved, though a copy of
// one that counts values is good only until the original changes. Its outputs, or a projection of
// them, are those of Spark's aggregation buffer, and `merge` reads them back, so one form serves
// shuffles, spills and stages that fall back.
#ifndef SNE_FUNCTION_AGGREGATE_AGGREGATE_H
#define SNE_FUNCTION_AGGREGATE_AGGREGATE_H

#include "plan/plan.h"

// Row `i` belongs to the state at `base + groups[i] * stride`; with no `groups`, all rows belong
// to the one at `base`. States are aligned to 8 bytes.
typedef struct sne_states {
  uint8_t *base;
  size_t stride;
  const uint32_t *groups;
} sne_states;

typedef struct sne_aggregate sne_aggregate;

// Adds `count` rows of flat arguments, in order.
typedef sne_status (*sne_aggregate_step)(const sne_aggregate *aggregate,
                                         const sne_vector *arguments, uint32_t count,
                                         sne_states states);

typedef struct sne_aggregate_function {
  const char *name;
  // Returns the state's size, a multiple of 8.
  uint32_t (*state_size)(const sne_aggregate *aggregate);
  sne_aggregate_step update;
  sne_aggregate_step merge;
  // Fills flat `outputs` from `count` consecutive states, and leaves those as they are.
  sne_status (*finish)(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                       sne_arena *scratch, sne_vector *outputs);
} sne_aggregate_function;

// A function bound to one call of the plan.
struct sne_aggregate {
  const sne_aggregate_function *function;
  const Sne__Plan__AggregateCall *plan;
  const sne_type *outputs;
  uint32_t output_count;
  uint32_t state_size;
  const sne_host *host;
  sne_arena *heap;  // for what states point to, such as strings; the caller resets it with them
};

// The output types go in `arena`.
SNE_STATUS sne_aggregate_bind(sne_aggregate *aggregate, const Sne__Plan__AggregateCall *plan,
                              const sne_host *host, sne_arena *arena, sne_arena *heap);
// Adds the rows of a node's input, as the plan says: its arguments, filter and mode.
SNE_STATUS sne_aggregate_add(const sne_aggregate *aggregate, const sne_batch *input,
                             sne_states states, sne_arena *scratch);

SNE_INLINE void *sne_state_of(sne_states states, uint32_t row) {
  return states.groups ? states.base + states.groups[row] * states.stride : states.base;
}

#endif

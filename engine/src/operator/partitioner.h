// Which partition of a shuffle each row goes to: the one that Spark would choose, so that native
// stages, fallen-back stages and bucketed files line up.
#ifndef SNE_OPERATOR_PARTITIONER_H
#define SNE_OPERATOR_PARTITIONER_H

#include "plan/plan.h"
#include "vector/store.h"

typedef struct sne_partitioner {
  const Sne__Plan__ShuffleOutput *plan;
  sne_store range_bounds;
  sne_vector *range_keys;
  uint32_t next_in_turn;
} sne_partitioner;

// `types` are those of the batches to come, and `task` is the task's index in its stage.
SNE_STATUS sne_partitioner_init(sne_partitioner *partitioner, const Sne__Plan__ShuffleOutput *plan,
                                const sne_type *types, int32_t task, sne_arena *arena);
void sne_partitioner_assign(sne_partitioner *partitioner, const sne_batch *batch,
                            uint32_t *partitions);

#endif

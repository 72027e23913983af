// The groups of an aggregation: a number for each key, and a row of function states for each
// number.
#ifndef SNE_OPERATOR_GROUPS_H
#define SNE_OPERATOR_GROUPS_H

#include "function/aggregate/aggregate.h"
#include "operator/operator.h"
#include "table/key_table.h"

typedef struct sne_groups {
  sne_operator *owner;  // an aggregate node
  uint32_t key_count;
  sne_aggregate *calls;
  uint32_t call_count;
  size_t state_size;  // of all calls

  sne_key_table *keys;  // NULL until there are rows
  sne_buffer states;
  sne_arena heap;
  uint32_t count;
} sne_groups;

// With no keys, there is one group from the start.
SNE_STATUS sne_groups_init(sne_groups *groups, sne_operator *owner);
// Drops all groups and frees their memory.
void sne_groups_clear(sne_groups *groups);

// Adds rows of the node's input.
SNE_STATUS sne_groups_add(sne_groups *groups, const sne_batch *input, sne_arena *scratch);
// Adds rows that sne_groups_read gave earlier.
SNE_STATUS sne_groups_merge(sne_groups *groups, const sne_batch *earlier, sne_arena *scratch);
// Some of the groups from `first` on, as rows of the node's output.
SNE_STATUS sne_groups_read(const sne_groups *groups, uint32_t first, sne_arena *scratch,
                           sne_batch *output);
// For one group: if its heap is mostly values that have been replaced, frees those.
SNE_STATUS sne_groups_compact(sne_groups *groups);
// Turns each row of input into a row of output, as a group of its own. There must be no groups.
SNE_STATUS sne_groups_bypass(sne_groups *groups, const sne_batch *input, sne_arena *scratch,
                             sne_batch *output);

#endif

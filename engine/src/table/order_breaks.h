// Finds where partitions and groups of peers begin in a stream of sorted batches.
#ifndef SNE_TABLE_ORDER_BREAKS_H
#define SNE_TABLE_ORDER_BREAKS_H

#include "plan/plan.h"
#include "vector/store.h"

// How a row differs from the one before it. The first row of all begins a partition.
typedef enum sne_break {
  SNE_BREAK_NONE,
  SNE_BREAK_PEERS,  // in an order key
  SNE_BREAK_PARTITION,
} sne_break;

typedef struct sne_order_breaks {
  uint32_t *columns;  // the partition keys, then the order keys
  uint32_t partition_key_count;
  sne_store last_row;  // of those columns
} sne_order_breaks;

// `types` are those of the stream's columns.
SNE_STATUS sne_order_breaks_init(sne_order_breaks *breaks, sne_memory *memory,
                                 const sne_type *types, const uint32_t *partition_keys,
                                 uint32_t partition_key_count,
                                 Sne__Plan__SortKey *const *order_keys, uint32_t order_key_count);
// Gives each row of the next batch, which must have some, its `sne_break`.
SNE_STATUS sne_order_breaks_mark(sne_order_breaks *breaks, const sne_batch *batch,
                                 sne_arena *scratch, uint8_t *marks);

// Makes the next batch the first of a stream.
SNE_INLINE void sne_order_breaks_restart(sne_order_breaks *breaks) {
  sne_store_reset(&breaks->last_row);
}

#endif

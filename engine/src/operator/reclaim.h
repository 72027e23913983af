// Taking memory back from operators that hold it while they wait: for another operator of the task,
// or for the host.
#ifndef SNE_OPERATOR_RECLAIM_H
#define SNE_OPERATOR_RECLAIM_H

#include "operator/operator.h"
#include "vector/store.h"

// What a store may take to add a batch: its arrays double when they are full.
SNE_INLINE size_t sne_store_growth(const sne_store *store) {
  const bool will_double = store->capacity - store->count < SNE_BATCH_ROWS;
  return will_double ? sne_store_size(store) - store->strings.size : 0;
}

// As sne_memory_may_grow, but operators that hold far more than this one spill before it has to.
SNE_STATUS sne_operator_may_grow(sne_operator *self, size_t extra, bool *may_grow);

// Returns to the host what is granted and not held, after spilling until that is `wanted` bytes.
SNE_STATUS sne_reclaim_for_host(sne_context *context, size_t wanted);

#endif

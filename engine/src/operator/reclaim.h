// Taking memory back from operators that hold it while they wait: for another operator of the task,
// or for the host.
#ifndef SNE_OPERATOR_RECLAIM_H
#define SNE_OPERATOR_RECLAIM_H

#include "operator/operator.h"
#include "vector/store.h"

// As sne_memory_may_grow, but operators that hold far more than this one spill before it has to.
SNE_STATUS sne_operator_may_grow(sne_operator *self, size_t extra, bool *may_grow);

// Returns to the host what is granted and not held, after spilling until that is `wanted` bytes.
SNE_STATUS sne_reclaim_for_host(sne_context *context, size_t wanted);

#endif

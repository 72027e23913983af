// The way from an expression to the host's functions: arguments go out as rows, and results come
// back as rows.
#ifndef SNE_TASK_BRIDGE_H
#define SNE_TASK_BRIDGE_H

#include "expr/expr.h"

// A `sne_bridge` whose `self` is the calling `sne_operator`.
SNE_STATUS sne_bridge_evaluate(void *self, uint32_t function, const sne_batch *arguments,
                               const sne_type *type, sne_arena *arena, sne_vector *result);

#endif

// One kernel's use of another, on vectors of its own making.
#ifndef SNE_FUNCTION_APPLY_H
#define SNE_FUNCTION_APPLY_H

#include "function/function.h"

// Runs the function that `plan` names on flat arguments of any length; a constant one has a whole
// batch of rows. Rows that it defers are flagged in `deferred`. All results live in `scratch`.
SNE_STATUS sne_function_apply(const Sne__Plan__Call *plan, const sne_batch *arguments,
                              const sne_type *type, sne_arena *scratch, sne_vector *result,
                              const uint8_t **deferred);

#endif

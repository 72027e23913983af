// What Project and Expand share: lists of expressions, each with one for every output column.
#ifndef SNE_OPERATOR_PROJECTION_H
#define SNE_OPERATOR_PROJECTION_H

#include "operator/operator.h"

typedef struct sne_projections {
  Sne__Plan__Project *const *lists;
  uint32_t list_count;
  sne_expr **expressions;  // list after list
} sne_projections;

SNE_STATUS sne_projections_bind(sne_projections *self, sne_operator *owner,
                                Sne__Plan__Project *const *lists, size_t list_count);
// Evaluates one list, into the owner's scratch.
SNE_STATUS sne_projections_apply(const sne_projections *self, sne_operator *owner, uint32_t list,
                                 const sne_batch *input, sne_batch *output);
// Whether every list has the same expression for an output column.
bool sne_projections_agree(const sne_projections *self, uint32_t column);
// Whether an output column is always the same column of the input, and which.
bool sne_projections_pass(const sne_projections *self, const sne_operator *owner, uint32_t column,
                          uint32_t *source);
// Does the work of the owner's `take_filter`.
SNE_STATUS sne_projections_take_filter(const sne_projections *self, sne_operator *owner,
                                       uint32_t column, const sne_key_filter *filter);

#endif

#include "operator/projection.h"

sne_status sne_projections_bind(sne_projections *self, sne_operator *owner,
                                Sne__Plan__Project *const *lists, size_t list_count) {
  *self = (sne_projections){lists, (uint32_t)list_count};
  SNE_SCRATCH(self->expressions, &owner->lasting, list_count * owner->column_count);
  sne_expr **bound = self->expressions;
  for (size_t list = 0; list < list_count; list++) {
    for (uint32_t i = 0; i < owner->column_count; i++) {
      SNE_TRY(sne_expr_bind(&owner->expressions, lists[list]->expressions[i], bound++));
    }
  }
  return SNE_OK;
}

sne_status sne_projections_apply(const sne_projections *self, sne_operator *owner, uint32_t list,
                                 const sne_batch *input, sne_batch *output) {
  const uint32_t width = owner->column_count;
  sne_vector *columns;
  SNE_SCRATCH(columns, &owner->scratch, width);
  SNE_TRY(sne_expr_evaluate_all(self->expressions + (size_t)list * width, width, input,
                                &owner->scratch, columns));
  *output = (sne_batch){columns, width, input->count};
  return SNE_OK;
}

bool sne_projections_agree(const sne_projections *self, uint32_t column) {
  for (uint32_t list = 1; list < self->list_count; list++) {
    if (self->lists[list]->expressions[column] != self->lists[0]->expressions[column]) return false;
  }
  return self->list_count > 0;
}

bool sne_projections_pass(const sne_projections *self, const sne_operator *owner, uint32_t column,
                          uint32_t *source) {
  if (!sne_projections_agree(self, column)) return false;
  const Sne__Plan__Expression *expression =
      owner->context->plan->message->expressions[self->lists[0]->expressions[column]];
  *source = expression->column;
  return expression->kind_case == SNE__PLAN__EXPRESSION__KIND_COLUMN;
}

sne_status sne_projections_take_filter(const sne_projections *self, sne_operator *owner,
                                       uint32_t column, const sne_key_filter *filter) {
  uint32_t source;
  if (!sne_projections_pass(self, owner, column, &source)) return SNE_OK;
  return sne_operator_offer_filter(owner->children[0], source, filter);
}

// Project and Expand: one list of expressions, or several in turn, applied to each batch.
#include "operator/row_map.h"

typedef struct project {
  sne_operator base;
  Sne__Plan__Project *const *lists;
  uint32_t list_count;
  sne_expr **expressions;  // list after list
  sne_row_map map;
  uint32_t next_list;
} project;

static sne_status open_project(sne_operator *base) {
  project *self = (project *)base;
  const Sne__Plan__Node *node = base->node;
  const bool is_expand = node->operator_case == SNE__PLAN__NODE__OPERATOR_EXPAND;
  self->lists = is_expand ? node->expand->projections : &node->project;
  self->list_count = is_expand ? (uint32_t)node->expand->n_projections : 1;
  SNE_SCRATCH(self->expressions, &base->lasting, (size_t)self->list_count * base->column_count);
  sne_expr **bound = self->expressions;
  for (uint32_t list = 0; list < self->list_count; list++) {
    for (uint32_t i = 0; i < base->column_count; i++) {
      SNE_TRY(sne_expr_bind(&base->expressions, self->lists[list]->expressions[i], bound++));
    }
  }
  return SNE_OK;
}

static sne_status apply_list(sne_operator *base, const sne_batch *input, sne_batch *output) {
  project *self = (project *)base;
  sne_vector *columns;
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  SNE_TRY(sne_expr_evaluate_all(self->expressions + (size_t)self->next_list * base->column_count,
                                base->column_count, input, &base->scratch, columns));
  self->next_list = (self->next_list + 1) % self->list_count;
  *output = (sne_batch){columns, base->column_count, input->count};
  return SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  project *self = (project *)base;
  if (self->list_count == 1) return sne_row_map_next(base, &self->map, apply_list, batch);
  if (!self->list_count) return SNE_OK;
  if (self->next_list == 0) SNE_TRY(sne_operator_next(base->children[0], &self->map.input));
  return self->map.input.count ? apply_list(base, &self->map.input, batch) : SNE_OK;
}

// A filter goes down if its column is the same input column in every list.
static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  const project *self = (project *)base;
  Sne__Plan__Expression *const *expressions = base->context->plan->message->expressions;
  uint32_t source = 0;
  for (uint32_t list = 0; list < self->list_count; list++) {
    const Sne__Plan__Expression *expression = expressions[self->lists[list]->expressions[column]];
    if (expression->kind_case != SNE__PLAN__EXPRESSION__KIND_COLUMN) return SNE_OK;
    if (list && expression->column != source) return SNE_OK;
    source = expression->column;
  }
  return self->list_count ? sne_operator_offer_filter(base->children[0], source, filter) : SNE_OK;
}

const sne_operator_class sne_project_class = {
    .size = sizeof(project), .open = open_project, .next = next, .take_filter = take_filter};
const sne_operator_class sne_expand_class = {
    .size = sizeof(project), .open = open_project, .next = next, .take_filter = take_filter};

// Project and Expand: one list of expressions, or several in turn, applied to each batch.
#include "operator/row_map.h"
#include "operator/trial.h"
#include "vector/store.h"

typedef struct project {
  sne_operator base;
  Sne__Plan__Project *const *lists;
  uint32_t list_count;
  sne_expr **expressions;  // list after list
  sne_row_map map;
  uint32_t next_list;
  bool goes_by_row;  // Spark's order, which decides what rows a limit leaves unevaluated
  bool has_started;
  sne_batch ahead;  // read from the child, and not yet projected
} project;

static sne_status open_project(sne_operator *base) {
  project *self = (project *)base;
  const Sne__Plan__Node *node = base->node;
  const bool is_expand = node->operator_case == SNE__PLAN__NODE__OPERATOR_EXPAND;
  self->lists = is_expand ? node->expand->projections : &node->project;
  self->list_count = is_expand ? (uint32_t)node->expand->n_projections : 1;
  self->goes_by_row = base->is_below_limit && sne_trial_is_needed(base->context->plan);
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

static SNE_STATUS expand_by_row(project *self, sne_batch *batch) {
  sne_row_map *map = &self->map;
  if (map->next_row == map->input.count) {
    map->next_row = 0;
    SNE_TRY(sne_operator_next(self->base.children[0], &map->input));
    if (!map->input.count) return SNE_OK;
  }
  sne_batch row;
  SNE_TRY(sne_batch_slice(&map->input, map->next_row, 1, &self->base.scratch, &row));
  SNE_TRY(apply_list(&self->base, &row, batch));
  if (self->next_list == 0) map->next_row++;
  return SNE_OK;
}

static SNE_STATUS pass_columns(const project *self, const sne_batch *row, sne_arena *scratch,
                               sne_batch *output) {
  const sne_operator *base = &self->base;
  Sne__Plan__Expression *const *expressions = base->context->plan->message->expressions;
  sne_vector *columns;
  SNE_SCRATCH(columns, scratch, base->column_count);
  for (uint32_t i = 0; i < base->column_count; i++) {
    const Sne__Plan__Expression *expression = expressions[self->lists[0]->expressions[i]];
    if (expression->kind_case == SNE__PLAN__EXPRESSION__KIND_COLUMN) {
      columns[i] = row->columns[expression->column];
    } else {
      SNE_TRY(sne_vector_constant(&base->types[i], NULL, 1, scratch, &columns[i]));
    }
  }
  *output = (sne_batch){columns, base->column_count, 1};
  return SNE_OK;
}

// For `spares_lone_row`: a first batch of one row is copied, to see whether another follows.
static SNE_STATUS start_looking_ahead(project *self, sne_batch *batch) {
  sne_operator *base = &self->base;
  sne_operator *child = base->children[0];
  self->has_started = true;
  sne_batch first;
  SNE_TRY(sne_operator_next(child, &first));
  if (first.count != 1) return first.count ? apply_list(base, &first, batch) : SNE_OK;
  sne_store *held;
  SNE_SCRATCH(held, &base->lasting, 1);
  SNE_TRY(sne_store_init(held, &base->memory, child->types, child->column_count));
  SNE_TRY(sne_store_append(held, &first));
  first = sne_store_rows(held);
  SNE_TRY(sne_operator_next(child, &self->ahead));
  if (self->ahead.count) return apply_list(base, &first, batch);
  return pass_columns(self, &first, &base->scratch, batch);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  project *self = (project *)base;
  if (self->list_count && self->lists[0]->spares_lone_row && !self->has_started) {
    return start_looking_ahead(self, batch);
  }
  if (self->ahead.count) {
    const sne_batch input = self->ahead;
    self->ahead.count = 0;
    return apply_list(base, &input, batch);
  }
  if (self->list_count == 1) return sne_row_map_next(base, &self->map, apply_list, batch);
  if (!self->list_count) return SNE_OK;
  if (self->goes_by_row) return expand_by_row(self, batch);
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

// Filter: keeps the rows where a condition is true, as a selection on each column.
#include "operator/row_map.h"

typedef struct filter {
  sne_operator base;
  sne_expr *condition;
  uint32_t *rows;
  sne_row_map map;
} filter;

static sne_status open_filter(sne_operator *base) {
  filter *self = (filter *)base;
  SNE_SCRATCH(self->rows, &base->lasting, SNE_BATCH_ROWS);
  return sne_expr_bind(&base->expressions, base->node->filter->condition, &self->condition);
}

static sne_status select_rows(sne_operator *base, const sne_batch *input, sne_batch *output) {
  const filter *self = (filter *)base;
  uint32_t count;
  SNE_TRY(sne_expr_select(self->condition, input, &base->scratch, self->rows, &count));
  if (count && count < input->count) {
    return sne_batch_select(input, self->rows, count, &base->scratch, output);
  }
  if (count) *output = *input;
  return SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  return sne_row_map_next(base, &((filter *)base)->map, select_rows, batch);
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *keys) {
  return sne_operator_offer_filter(base->children[0], column, keys);
}

const sne_operator_class sne_filter_class = {
    .size = sizeof(filter), .open = open_filter, .next = next, .take_filter = take_filter};

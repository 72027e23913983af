// Filter: keeps the rows where a condition is true, as a selection on each column.
#include "operator/operator.h"

typedef struct filter {
  sne_operator base;
  sne_expr *condition;
  uint32_t *rows;
} filter;

static sne_status open_filter(sne_operator *base) {
  filter *self = (filter *)base;
  SNE_SCRATCH(self->rows, &base->lasting, SNE_BATCH_ROWS);
  return sne_expr_bind(&base->expressions, base->node->filter->condition, &self->condition);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  const filter *self = (filter *)base;
  for (;;) {
    SNE_TRY(sne_operator_next(base->children[0], batch));
    if (!batch->count) return SNE_OK;
    uint32_t count;
    SNE_TRY(sne_expr_select(self->condition, batch, &base->scratch, self->rows, &count));
    if (count == batch->count) return SNE_OK;
    if (count) return sne_batch_select(batch, self->rows, count, &base->scratch, batch);
    sne_arena_reset(&base->scratch);
  }
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *keys) {
  return sne_operator_offer_filter(base->children[0], column, keys);
}

const sne_operator_class sne_filter_class = {
    .size = sizeof(filter), .open = open_filter, .next = next, .take_filter = take_filter};

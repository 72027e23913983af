// Union: the rows of each child in turn.
#include "operator/operator.h"

typedef struct union_all {
  sne_operator base;
  uint32_t current;
} union_all;

static sne_status next(sne_operator *base, sne_batch *batch) {
  union_all *self = (union_all *)base;
  for (; self->current < base->child_count; self->current++) {
    SNE_TRY(sne_operator_next(base->children[self->current], batch));
    if (batch->count) break;
  }
  return SNE_OK;
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  for (uint32_t i = 0; i < base->child_count; i++) {
    SNE_TRY(sne_operator_offer_filter(base->children[i], column, filter));
  }
  return SNE_OK;
}

const sne_operator_class sne_union_class = {
    .size = sizeof(union_all), .next = next, .take_filter = take_filter};

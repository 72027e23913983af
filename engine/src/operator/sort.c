// Gives all rows of its child in order.
#include "operator/sorter.h"

typedef struct sort {
  sne_operator base;
  sne_sorter sorter;
  bool has_read_input;
} sort;

static sne_status sort_open(sne_operator *base) {
  sort *self = (sort *)base;
  const Sne__Plan__Sort *plan = base->node->sort;
  return sne_sorter_init(&self->sorter, base, plan->keys, (uint32_t)plan->n_keys, SNE_NO_LIMIT);
}

static sne_status read_input(sort *self) {
  for (;;) {
    sne_batch input;
    SNE_TRY(sne_operator_next(self->base.children[0], &input));
    if (input.count == 0) break;
    SNE_TRY(sne_sorter_add(&self->sorter, &input));
  }
  self->has_read_input = true;
  return sne_sorter_finish(&self->sorter);
}

static sne_status sort_next(sne_operator *base, sne_batch *batch) {
  sort *self = (sort *)base;
  if (!self->has_read_input) SNE_TRY(read_input(self));
  return sne_sorter_next(&self->sorter, batch);
}

static sne_status sort_take_filter(sne_operator *base, uint32_t column,
                                   const sne_key_filter *filter) {
  return sne_operator_offer_filter(base->children[0], column, filter);
}

static sne_status sort_spill(sne_operator *base) {
  return sne_sorter_spill(&((sort *)base)->sorter);
}

static void sort_close(sne_operator *base) { sne_sorter_close(&((sort *)base)->sorter); }

const sne_operator_class sne_sort_class = {
    .size = sizeof(sort),
    .open = sort_open,
    .next = sort_next,
    .take_filter = sort_take_filter,
    .spill = sort_spill,
    .close = sort_close,
};

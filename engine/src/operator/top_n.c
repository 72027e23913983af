// Gives the first rows of its child in order.
//
// It collects candidates and now and then trims them to the limit. The last one left is the bound:
// a later row is a candidate only if it comes before it. Few do, so most rows cost one comparison,
// or none once the scan applies the bound as a key filter.
#include "operator/reclaim.h"
#include "operator/sorter.h"
#include "table/order.h"

// The fewest new candidates that are worth a trim.
#define MIN_TRIMMED_ROWS 256U

typedef struct top_n {
  sne_operator base;
  sne_sorter sorter;
  sne_store bound;  // no row at first, then one
  sne_key_filter filter;
  bool has_read_input;
} top_n;

static sne_status top_n_open(sne_operator *base) {
  top_n *self = (top_n *)base;
  const Sne__Plan__TopN *plan = base->node->top_n;
  SNE_TRY(sne_sorter_init(&self->sorter, base, plan->keys, (uint32_t)plan->n_keys, plan->limit));
  return sne_store_init(&self->bound, &base->memory, base->types, base->column_count);
}

static bool has_filter(const top_n *self) {
  return self->sorter.key_count &&
         sne_type_is_integer(&self->base.types[self->sorter.keys[0]->column]);
}

// Rows that tie with the bound on the first key pass, since later keys may put them before it.
static void narrow_filter(top_n *self) {
  const Sne__Plan__SortKey *key = self->sorter.keys[0];
  const sne_vector *bound = &self->bound.columns[key->column];
  sne_key_filter *filter = &self->filter;
  if (!sne_vector_is_null(bound, 0)) {
    *(key->descending ? &filter->min : &filter->max) =
        sne_integer_at(bound->values, 0, bound->type->width);
    filter->keeps_nulls = key->nulls_first;
  } else if (key->nulls_first) {
    filter->min = 1;
    filter->max = 0;
  }
}

static sne_status tighten_bound(top_n *self) {
  SNE_TRY(sne_sorter_trim(&self->sorter));
  const sne_batch kept = sne_store_rows(&self->sorter.rows);
  SNE_TRY(sne_store_keep_last(&self->bound, &kept, &self->base.scratch));
  if (has_filter(self)) narrow_filter(self);
  return SNE_OK;
}

static sne_status keep_candidates(top_n *self, sne_batch *batch) {
  static const uint32_t first_row[SNE_BATCH_ROWS] = {0};
  const sne_sorter *sorter = &self->sorter;
  sne_arena *scratch = &self->base.scratch;
  sne_vector *keys, *bound;
  int8_t *orders;
  uint32_t *rows;
  SNE_SCRATCH(keys, scratch, sorter->key_count);
  SNE_SCRATCH(bound, scratch, sorter->key_count);
  SNE_SCRATCH(orders, scratch, batch->count);
  SNE_SCRATCH(rows, scratch, batch->count);
  sne_order_side(sorter->keys, sorter->key_count, batch->columns, keys);
  sne_order_side(sorter->keys, sorter->key_count, self->bound.columns, bound);
  sne_order_compare_batch(sorter->keys, sorter->key_count, keys, batch->count, bound, first_row,
                          orders);
  uint32_t count = 0;
  for (uint32_t row = 0; row < batch->count; row++) {
    rows[count] = row;
    count += orders[row] < 0;
  }
  return sne_batch_select(batch, rows, count, scratch, batch);
}

static sne_status add_batch(top_n *self, sne_batch *batch) {
  const uint64_t limit = self->sorter.limit;
  sne_arena_reset(&self->base.scratch);
  if (self->bound.count) SNE_TRY(keep_candidates(self, batch));
  if (batch->count == 0) return SNE_OK;
  SNE_TRY(sne_sorter_add(&self->sorter, batch));
  const sne_store *rows = &self->sorter.rows;
  const uint32_t least = rows->strings.size > SNE_BATCH_BYTES ? 1 : MIN_TRIMMED_ROWS;
  if (rows->count < limit + SNE_MAX(limit, least)) return SNE_OK;
  // A trim copies what it keeps. Without room for that, the sorter's runs end at the limit.
  bool has_room;
  SNE_TRY(
      sne_operator_may_grow(&self->base, sne_store_size(rows) / rows->count * limit, &has_room));
  return has_room ? tighten_bound(self) : SNE_OK;
}

static sne_status read_input(top_n *self) {
  sne_operator *child = self->base.children[0];
  if (has_filter(self)) {
    self->filter = (sne_key_filter){.min = INT64_MIN,
                                    .max = INT64_MAX,
                                    .keeps_nulls = true,
                                    .is_narrowing = true,
                                    .density = 1};
    SNE_TRY(sne_operator_offer_filter(child, self->sorter.keys[0]->column, &self->filter));
  }
  for (;;) {
    sne_batch input;
    SNE_TRY(sne_operator_next(child, &input));
    if (input.count == 0) break;
    SNE_TRY(add_batch(self, &input));
  }
  self->has_read_input = true;
  return sne_sorter_finish(&self->sorter);
}

static sne_status top_n_next(sne_operator *base, sne_batch *batch) {
  top_n *self = (top_n *)base;
  if (self->sorter.limit == 0) return SNE_OK;
  if (!self->has_read_input) SNE_TRY(read_input(self));
  return sne_sorter_next(&self->sorter, batch);
}

static sne_status top_n_spill(sne_operator *base) {
  return sne_sorter_spill(&((top_n *)base)->sorter);
}

static void top_n_close(sne_operator *base) { sne_sorter_close(&((top_n *)base)->sorter); }

const sne_operator_class sne_top_n_class = {
    .size = sizeof(top_n),
    .open = top_n_open,
    .next = top_n_next,
    .spill = top_n_spill,
    .close = top_n_close,
};

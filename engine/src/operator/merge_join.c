// Merge join of two sorted inputs. It takes a run of one side, a batch's worth of whole keys, into
// a table, and probes that with the other side's rows up to the run's last key. So it holds little
// more than the rows of one key, and keeps the probing side's order.
#include "operator/join_probe.h"
#include "table/order.h"

// A child's current batch, less the rows already used.
typedef struct cursor {
  sne_batch rows;
  uint32_t used;
} cursor;

typedef struct merge_join {
  sne_operator base;
  sne_join_probe probe;
  uint32_t build_side;
  Sne__Plan__SortKey **order;
  cursor cursors[2];
  sne_join_table run;
  bool has_run;
  bool is_last_run;
  bool is_run_probed;
  sne_arena input_views;
} merge_join;

static sne_status open_join(sne_operator *base) {
  merge_join *self = (merge_join *)base;
  const Sne__Plan__Join *plan = base->node->merge_join;
  SNE_TRY(sne_join_probe_init(&self->probe, base, plan));
  self->build_side = plan->kind == SNE__PLAN__JOIN__KIND__RIGHT_OUTER ? SNE_LEFT : SNE_RIGHT;
  self->input_views.memory = &base->memory;

  static Sne__Plan__SortKey ascending = {.nulls_first = true};
  SNE_SCRATCH(self->order, &base->lasting, self->probe.key_count);
  for (uint32_t key = 0; key < self->probe.key_count; key++) self->order[key] = &ascending;
  const sne_operator *child = base->children[self->build_side];
  return sne_store_init(&self->run.rows, &base->memory, child->types, child->column_count);
}

// Leaves the cursor without rows only at the side's end.
static SNE_STATUS refill(merge_join *self, uint32_t side) {
  cursor *at = &self->cursors[side];
  if (at->used < at->rows.count) return SNE_OK;
  at->used = 0;
  return sne_operator_next(self->base.children[side], &at->rows);
}

static SNE_STATUS take(cursor *at, uint32_t count, sne_arena *arena, sne_batch *rows) {
  SNE_TRY(sne_batch_slice(&at->rows, at->used, count, arena, rows));
  at->used += count;
  return SNE_OK;
}

static SNE_STATUS keys_of(merge_join *self, uint32_t side, sne_batch rows, sne_batch *keys) {
  return sne_batch_project(&rows, self->probe.sides[side].keys, self->probe.key_count,
                           &self->base.scratch, keys);
}

// How many of a cursor's rows are at or before the run's last key.
static SNE_STATUS count_within_run(merge_join *self, uint32_t side, uint32_t *count) {
  const cursor *at = &self->cursors[side];
  sne_batch keys;
  sne_batch run_keys;
  SNE_TRY(keys_of(self, side, at->rows, &keys));
  SNE_TRY(keys_of(self, self->build_side, sne_store_rows(&self->run.rows), &run_keys));
  uint32_t low = at->used;
  for (uint32_t high = at->rows.count; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (sne_order_compare(self->order, self->probe.key_count, keys.columns, middle,
                          run_keys.columns, run_keys.count - 1) <= 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  *count = low - at->used;
  return SNE_OK;
}

// A key with a null matches nothing, so its rows need not be in one run.
static bool run_ends_with_null(const merge_join *self) {
  const sne_store *rows = &self->run.rows;
  const uint32_t *keys = self->probe.sides[self->build_side].keys;
  for (uint32_t key = 0; key < self->probe.key_count; key++) {
    if (sne_vector_is_null(&rows->columns[keys[key]], rows->count - 1)) return true;
  }
  return false;
}

static SNE_STATUS load_run(merge_join *self) {
  const uint32_t side = self->build_side;
  cursor *at = &self->cursors[side];
  sne_join_table_clear(&self->run);
  for (;;) {
    sne_arena_reset(&self->base.scratch);
    SNE_TRY(refill(self, side));
    self->is_last_run = !at->rows.count;
    if (self->is_last_run) break;
    uint32_t count = at->rows.count - at->used;
    if (self->run.rows.count) {
      if (run_ends_with_null(self)) break;
      SNE_TRY(count_within_run(self, side, &count));
    }
    sne_batch rows;
    SNE_TRY(take(at, count, &self->base.scratch, &rows));
    SNE_TRY(sne_store_append(&self->run.rows, &rows));
    if (at->used < at->rows.count) break;
  }
  self->has_run = true;
  self->is_run_probed = false;
  SNE_TRY(sne_join_probe_index(&self->probe, &self->run, side));
  return sne_join_probe_use(&self->probe, &self->run, side);
}

// Starts the probe on the next rows that belong to this run, or finds that there are none.
static SNE_STATUS next_input(merge_join *self) {
  const uint32_t side = !self->build_side;
  cursor *at = &self->cursors[side];
  SNE_TRY(refill(self, side));
  uint32_t count = at->rows.count - at->used;
  if (count && !self->is_last_run) SNE_TRY(count_within_run(self, side, &count));
  self->is_run_probed = !count;
  if (!count) return SNE_OK;
  sne_batch rows;
  sne_arena_reset(&self->input_views);
  SNE_TRY(take(at, count, &self->input_views, &rows));
  return sne_join_probe_start(&self->probe, &rows, NULL, true);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  merge_join *self = (merge_join *)base;
  if (!self->has_run) SNE_TRY(load_run(self));
  for (;;) {
    SNE_TRY(self->is_run_probed ? sne_join_probe_leftovers(&self->probe, batch)
                                : sne_join_probe_next(&self->probe, batch));
    if (batch->count) return SNE_OK;
    sne_arena_reset(&base->scratch);
    if (!self->is_run_probed) {
      SNE_TRY(next_input(self));
      continue;
    }
    const bool has_probe_ended = base->children[!self->build_side]->is_closed;
    if (self->is_last_run ||
        (has_probe_ended && sne_join_probe_drops_unmatched(&self->probe, self->build_side))) {
      return SNE_OK;
    }
    SNE_TRY(load_run(self));
  }
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  return sne_join_probe_pass_filter(&((merge_join *)base)->probe, column, filter,
                                    1U << SNE_LEFT | 1U << SNE_RIGHT);
}

const sne_operator_class sne_merge_join_class = {
    .size = sizeof(merge_join), .open = open_join, .next = next, .take_filter = take_filter};

// Merge join of two sorted inputs. It takes a run of one side, a batch's worth of whole keys, into
// a table, and probes that with the other side's rows up to the run's last key. So it holds little
// more than the rows of one key, and keeps the probing side's order.
//
// If a key outgrows memory, both sides' rows of it go to files and are joined after the rest of its
// run. The result is then still in the order of the keys.
#include "operator/join_spill.h"
#include "table/order.h"

// A child's current batch, less the rows already used.
typedef struct cursor {
  sne_batch rows;
  uint32_t used;
} cursor;

typedef enum run_phase { LOADING, PROBING, LEFTOVERS, LARGE_KEY, ENDED } run_phase;

typedef struct merge_join {
  sne_operator base;
  sne_join_probe probe;
  uint32_t build_side;
  Sne__Plan__SortKey **order;
  cursor cursors[2];
  sne_join_table tables[2];
  sne_join_table *run;  // the build side's table
  sne_store last_row;   // of the run, as it was before any rows spilled
  run_phase phase;
  bool is_last_run;
  sne_arena input_views;

  sne_join_files large_key;  // without files, unless the run's last key has spilled
  sne_join_spill *spill;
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
  SNE_TRY(sne_join_probe_init_tables(&self->probe, self->tables));
  self->run = &self->tables[self->build_side];
  const sne_operator *child = base->children[self->build_side];
  SNE_TRY(sne_store_init(&self->last_row, &base->memory, child->types, child->column_count));
  return sne_join_spill_new(&self->probe, self->tables, &self->spill);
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

// Moves `*row` past the rows of a side that come before the run's last key and, if `passes_ties`,
// those that have it.
static SNE_STATUS skip_to_last_key(merge_join *self, uint32_t side, sne_batch rows,
                                   bool passes_ties, uint32_t *row) {
  sne_batch keys;
  sne_batch last;
  SNE_TRY(keys_of(self, side, rows, &keys));
  SNE_TRY(keys_of(self, self->build_side, sne_store_rows(&self->last_row), &last));
  for (uint32_t high = rows.count; *row < high;) {
    const uint32_t middle = *row + (high - *row) / 2;
    if (sne_order_compare(self->order, self->probe.key_count, keys.columns, middle, last.columns,
                          0) < (int)passes_ties) {
      *row = middle + 1;
    } else {
      high = middle;
    }
  }
  return SNE_OK;
}

// Takes a side's next rows that are before the run's last key, or at it too: none if it has passed.
static SNE_STATUS take_within_run(merge_join *self, uint32_t side, bool takes_ties,
                                  sne_arena *arena, sne_batch *rows) {
  cursor *at = &self->cursors[side];
  SNE_TRY(refill(self, side));
  uint32_t end = at->used;
  if (at->rows.count) SNE_TRY(skip_to_last_key(self, side, at->rows, takes_ties, &end));
  return take(at, end - at->used, arena, rows);
}

// A key with a null matches nothing, so its rows need not be in one run.
static bool run_ends_with_null(const merge_join *self) {
  const uint32_t *keys = self->probe.sides[self->build_side].keys;
  for (uint32_t key = 0; key < self->probe.key_count; key++) {
    if (sne_vector_is_null(&self->last_row.columns[keys[key]], 0)) return true;
  }
  return false;
}

static SNE_STATUS new_file(merge_join *self, uint32_t side) {
  const sne_join_side *columns = &self->probe.sides[side];
  return sne_operator_new_spill(&self->base, columns->types, columns->column_count,
                                &self->large_key.sides[side]);
}

// Writes the rest of a side's rows with the run's last key.
static SNE_STATUS spill_rest(merge_join *self, uint32_t side) {
  for (;;) {
    sne_batch rows;
    sne_arena_reset(&self->base.scratch);
    SNE_TRY(take_within_run(self, side, true, &self->base.scratch, &rows));
    if (!rows.count) return sne_spill_rewind(self->large_key.sides[side]);
    SNE_TRY(sne_spill_write(self->large_key.sides[side], &rows));
  }
}

// Leaves in the run only the rows before its last key.
static SNE_STATUS spill_last_key(merge_join *self) {
  const uint32_t side = self->build_side;
  sne_batch rows = sne_store_rows(&self->run->rows);
  uint32_t first = 0;
  SNE_TRY(skip_to_last_key(self, side, rows, false, &first));
  SNE_TRY(sne_batch_slice(&rows, first, rows.count - first, &self->base.scratch, &rows));
  SNE_TRY(new_file(self, side));
  SNE_TRY(sne_spill_write(self->large_key.sides[side], &rows));
  self->run->rows.count = first;
  return spill_rest(self, side);
}

// Adds the rest of the rows with the run's last key.
static SNE_STATUS complete_run(merge_join *self) {
  for (bool is_full = false; !is_full;) {
    sne_batch rows;
    sne_arena_reset(&self->base.scratch);
    SNE_TRY(take_within_run(self, self->build_side, true, &self->base.scratch, &rows));
    if (!rows.count) return SNE_OK;
    SNE_TRY(sne_store_append(&self->run->rows, &rows));
    SNE_TRY(sne_join_is_full(&self->base, self->run, &is_full));
  }
  return spill_last_key(self);
}

// The last run is empty, and meets the rest of the other side.
static SNE_STATUS load_run(merge_join *self) {
  const uint32_t side = self->build_side;
  cursor *at = &self->cursors[side];
  sne_join_table_clear(self->run);
  SNE_TRY(refill(self, side));
  self->is_last_run = !at->rows.count;
  if (!self->is_last_run) {
    sne_batch rows;
    SNE_TRY(take(at, at->rows.count - at->used, &self->base.scratch, &rows));
    SNE_TRY(sne_store_append(&self->run->rows, &rows));
    SNE_TRY(sne_store_keep_last(&self->last_row, &rows, &self->base.scratch));
    if (!run_ends_with_null(self)) SNE_TRY(complete_run(self));
  }
  self->phase = PROBING;
  SNE_TRY(sne_join_probe_index(&self->probe, self->run, side));
  return sne_join_probe_use(&self->probe, self->run, side);
}

// Starts the probe on the next rows that belong to this run, or finds that there are none.
static SNE_STATUS next_input(merge_join *self) {
  const uint32_t side = !self->build_side;
  sne_batch rows;
  sne_arena_reset(&self->input_views);
  if (self->is_last_run) {
    if (!sne_join_probe_drops_unmatched(&self->probe, side)) SNE_TRY(refill(self, side));
    cursor *at = &self->cursors[side];
    SNE_TRY(take(at, at->rows.count - at->used, &self->input_views, &rows));
  } else {
    const bool has_last_key = !self->large_key.sides[self->build_side];
    SNE_TRY(take_within_run(self, side, has_last_key, &self->input_views, &rows));
  }
  if (rows.count) return sne_join_probe_start(&self->probe, &rows, NULL, true);
  self->phase = LEFTOVERS;
  return SNE_OK;
}

static SNE_STATUS start_large_key(merge_join *self) {
  sne_join_table_clear(self->run);
  SNE_TRY(new_file(self, !self->build_side));
  SNE_TRY(spill_rest(self, !self->build_side));
  sne_join_spill_add(self->spill, &self->large_key);
  self->phase = LARGE_KEY;
  return SNE_OK;
}

static void end_run(merge_join *self) {
  self->large_key = (sne_join_files){0};
  const bool has_probe_ended = self->base.children[!self->build_side]->is_closed;
  const bool is_rest_dropped =
      has_probe_ended && sne_join_probe_drops_unmatched(&self->probe, self->build_side);
  self->phase = self->is_last_run || is_rest_dropped ? ENDED : LOADING;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  merge_join *self = (merge_join *)base;
  for (;;) {
    if (self->phase == PROBING) SNE_TRY(sne_join_probe_next(&self->probe, batch));
    if (self->phase == LEFTOVERS) SNE_TRY(sne_join_probe_leftovers(&self->probe, batch));
    if (self->phase == LARGE_KEY) SNE_TRY(sne_join_spill_next(self->spill, batch));
    if (batch->count || self->phase == ENDED) return SNE_OK;
    sne_arena_reset(&base->scratch);
    if (self->phase == LOADING) {
      SNE_TRY(load_run(self));
    } else if (self->phase == PROBING) {
      SNE_TRY(next_input(self));
    } else if (self->phase == LEFTOVERS && self->large_key.sides[self->build_side]) {
      SNE_TRY(start_large_key(self));
    } else {
      end_run(self);
    }
  }
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  return sne_join_probe_pass_filter(&((merge_join *)base)->probe, column, filter,
                                    1U << SNE_LEFT | 1U << SNE_RIGHT);
}

const sne_operator_class sne_merge_join_class = {
    .size = sizeof(merge_join), .open = open_join, .next = next, .take_filter = take_filter};

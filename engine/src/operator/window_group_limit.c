// Keeps the rows of each partition whose row number, rank or dense rank is within a limit.
//
// Sorted input streams through. The partial form takes input in any order: it numbers partitions
// by their keys, collects candidates, and now and then sorts and trims them. The last candidate of
// a full partition is its bound, and later rows past that are dropped on arrival.
#include "operator/reclaim.h"
#include "table/key_table.h"
#include "table/order_breaks.h"
#include "table/sort.h"

// The fewest new candidates that are worth a trim.
#define MIN_TRIMMED_ROWS 8192U
// The partial form gives up if it still holds half its input after this many rows.
#define TRIAL_ROWS 200000U
#define NO_BOUND UINT32_MAX

typedef struct group_limit {
  sne_operator base;
  const Sne__Plan__WindowGroupLimit *plan;
  sne_order_breaks breaks;
  // Of the last row that was ranked.
  uint64_t row_number;
  uint64_t rank;

  // The rest is for the partial form. Candidates have their partition's number as a last column.
  sne_key_table *partitions;
  sne_store candidates;
  sne_store spare;
  Sne__Plan__SortKey number_key;
  Sne__Plan__SortKey **sort_keys;  // the number, then the order keys
  sne_buffer workspace;
  uint32_t *bounds;  // for the partitions known at the last trim: a candidate, or NO_BOUND
  uint32_t bound_count;
  uint32_t trimmed_count;  // candidates left by the last trim
  uint64_t input_rows;
  uint32_t given_count;
  bool has_stopped_collecting;
} group_limit;

// Lists the rows of a sorted batch that are within the limit. If `fills` is given, it says for each
// of them whether any row that is not its peer would be past the limit.
static sne_status rank_rows(group_limit *self, const sne_batch *batch, uint32_t *rows,
                            uint32_t *count, uint8_t *fills) {
  const Sne__Plan__Ranking__Kind ranking = self->plan->ranking;
  const bool counts_rows = ranking == SNE__PLAN__RANKING__KIND__ROW_NUMBER;
  const bool is_dense = ranking == SNE__PLAN__RANKING__KIND__DENSE_RANK;
  const uint64_t limit = self->plan->limit;
  uint8_t marks[SNE_BATCH_ROWS];
  SNE_TRY(sne_order_breaks_mark(&self->breaks, batch, &self->base.scratch, marks));
  uint64_t row_number = self->row_number, rank = self->rank;
  uint32_t kept = 0;
  for (uint32_t row = 0; row < batch->count; row++) {
    if (marks[row] == SNE_BREAK_PARTITION) row_number = rank = 0;
    row_number++;
    if (marks[row] || counts_rows) rank = is_dense ? rank + 1 : row_number;
    rows[kept] = row;
    if (fills) fills[kept] = (is_dense ? rank : row_number) >= limit;
    kept += rank <= limit;
  }
  self->row_number = row_number;
  self->rank = rank;
  *count = kept;
  return SNE_OK;
}

static sne_status next_of_sorted(group_limit *self, sne_batch *batch) {
  sne_arena *scratch = &self->base.scratch;
  while (batch->count == 0) {
    const bool is_only_partition_full =
        self->plan->n_partition_keys == 0 && self->rank > self->plan->limit;
    if (is_only_partition_full) return SNE_OK;
    sne_batch input;
    uint32_t *rows, count;
    SNE_TRY(sne_operator_next(self->base.children[0], &input));
    if (input.count == 0) return SNE_OK;
    sne_arena_reset(scratch);
    SNE_SCRATCH(rows, scratch, input.count);
    SNE_TRY(rank_rows(self, &input, rows, &count, NULL));
    SNE_TRY(sne_batch_select(&input, rows, count, scratch, batch));
  }
  return SNE_OK;
}

// Moves those of some sorted candidates that are within the limit to `spare`.
static sne_status trim_batch(group_limit *self, const uint32_t *order, uint32_t order_count) {
  sne_arena *scratch = &self->base.scratch;
  const sne_batch all = sne_store_rows(&self->candidates);
  const uint32_t *numbers = all.columns[self->number_key.column].values;
  uint32_t rows[SNE_BATCH_ROWS], count;
  uint8_t fills[SNE_BATCH_ROWS];
  sne_batch batch;
  sne_arena_reset(scratch);
  SNE_TRY(sne_operator_check_cancelled(&self->base));
  SNE_TRY(sne_batch_select(&all, order, order_count, scratch, &batch));
  SNE_TRY(rank_rows(self, &batch, rows, &count, fills));
  if (count == 0) return SNE_OK;
  for (uint32_t i = 0; i < count; i++) {
    self->bounds[numbers[order[rows[i]]]] = fills[i] ? self->spare.count + i : NO_BOUND;
  }
  SNE_TRY(sne_batch_select(&batch, rows, count, scratch, &batch));
  return sne_store_append(&self->spare, &batch);
}

static sne_status trim(group_limit *self) {
  const uint32_t count = self->candidates.count;
  const uint32_t *order;
  if (count == self->trimmed_count) return SNE_OK;
  SNE_TRY(sne_sort_rows(self->sort_keys, (uint32_t)self->plan->n_order_keys + 1,
                        self->candidates.columns, count, self->base.context->host, &self->workspace,
                        &order));
  self->bound_count = sne_key_table_count(self->partitions);
  SNE_RESIZE(self->bounds, &self->base.memory, self->bound_count);
  sne_order_breaks_restart(&self->breaks);
  for (uint32_t first = 0; first < count; first += SNE_BATCH_ROWS) {
    SNE_TRY(trim_batch(self, order + first, SNE_MIN(count - first, SNE_BATCH_ROWS)));
  }
  sne_store_replace(&self->candidates, &self->spare);
  self->trimmed_count = self->candidates.count;
  return SNE_OK;
}

// Drops the rows that come after their partition's bound.
static sne_status keep_candidates(group_limit *self, const uint32_t *numbers, sne_batch *batch) {
  Sne__Plan__SortKey *const *order_keys = self->plan->order_keys;
  const uint32_t key_count = (uint32_t)self->plan->n_order_keys;
  sne_arena *scratch = &self->base.scratch;
  sne_vector *keys, *bound_keys;
  uint32_t *rows, bounds[SNE_BATCH_ROWS];
  uint8_t is_unbounded[SNE_BATCH_ROWS];
  int8_t orders[SNE_BATCH_ROWS];
  SNE_SCRATCH(keys, scratch, key_count);
  SNE_SCRATCH(bound_keys, scratch, key_count);
  SNE_SCRATCH(rows, scratch, batch->count);
  for (uint32_t row = 0; row < batch->count; row++) {
    const uint32_t bound = numbers[row] < self->bound_count ? self->bounds[numbers[row]] : NO_BOUND;
    is_unbounded[row] = bound == NO_BOUND;
    bounds[row] = bound == NO_BOUND ? 0 : bound;
  }
  sne_order_side(order_keys, key_count, batch->columns, keys);
  sne_order_side(order_keys, key_count, self->candidates.columns, bound_keys);
  sne_order_compare_batch(order_keys, key_count, keys, batch->count, bound_keys, bounds, orders);
  const int keeps_ties = self->plan->ranking != SNE__PLAN__RANKING__KIND__ROW_NUMBER;
  uint32_t count = 0;
  for (uint32_t row = 0; row < batch->count; row++) {
    rows[count] = row;
    count += is_unbounded[row] | (orders[row] < keeps_ties);
  }
  return sne_batch_select(batch, rows, count, scratch, batch);
}

static sne_status add_candidates(group_limit *self, const sne_batch *input) {
  const uint32_t column_count = self->base.column_count;
  sne_arena *scratch = &self->base.scratch;
  sne_batch keys;
  sne_vector *columns;
  uint32_t *numbers;
  sne_arena_reset(scratch);
  SNE_SCRATCH(numbers, scratch, input->count);
  SNE_SCRATCH(columns, scratch, column_count + 1);
  SNE_TRY(sne_batch_project(input, self->plan->partition_keys,
                            (uint32_t)self->plan->n_partition_keys, scratch, &keys));
  SNE_TRY(sne_key_table_insert(self->partitions, &keys, scratch, numbers));
  for (uint32_t column = 0; column < column_count; column++)
    columns[column] = input->columns[column];
  columns[column_count] = (sne_vector){.type = sne_type_of(SNE_INT), .values = numbers};
  sne_batch numbered = {columns, column_count + 1, input->count};
  if (self->trimmed_count) SNE_TRY(keep_candidates(self, numbers, &numbered));
  self->input_rows += input->count;
  return numbered.count ? sne_store_append(&self->candidates, &numbered) : SNE_OK;
}

// Reads until the input ends, or until collecting is not worth it or would take too much memory.
static sne_status collect(group_limit *self) {
  const sne_store *candidates = &self->candidates;
  for (;;) {
    sne_batch input;
    SNE_TRY(sne_operator_next(self->base.children[0], &input));
    if (input.count == 0) return trim(self);
    SNE_TRY(add_candidates(self, &input));

    bool has_room;
    const size_t to_trim =
        sne_store_size(candidates) + (size_t)candidates->count * SNE_SORT_ROW_BYTES;
    SNE_TRY(sne_operator_may_grow(&self->base, to_trim, &has_room));
    if (!has_room || candidates->count > SNE_STORE_MAX_ROWS / 2) return SNE_OK;
    const uint32_t untrimmed = candidates->count - self->trimmed_count;
    if (untrimmed < SNE_MAX(self->trimmed_count, MIN_TRIMMED_ROWS)) continue;
    SNE_TRY(trim(self));
    if (self->input_rows >= TRIAL_ROWS && candidates->count > self->input_rows / 2) return SNE_OK;
  }
}

static sne_status next_of_partial(group_limit *self, sne_batch *batch) {
  if (!self->has_stopped_collecting) {
    SNE_TRY(collect(self));
    self->has_stopped_collecting = true;
    sne_key_table_free(self->partitions);
    sne_store_clear(&self->spare);
    sne_buffer_free(&self->workspace);
  }
  if (self->given_count < self->candidates.count) {
    const sne_batch all = {self->candidates.columns, self->base.column_count,
                           self->candidates.count};
    const uint32_t count = SNE_MIN(all.count - self->given_count, SNE_BATCH_ROWS);
    SNE_TRY(sne_batch_slice(&all, self->given_count, count, &self->base.scratch, batch));
    self->given_count += count;
    return SNE_OK;
  }
  if (self->candidates.count) sne_store_clear(&self->candidates);
  return sne_operator_next(self->base.children[0], batch);
}

static sne_status open_partial(group_limit *self) {
  sne_operator *base = &self->base;
  const Sne__Plan__WindowGroupLimit *plan = self->plan;
  sne_type *types, *key_types;
  SNE_SCRATCH(key_types, &base->lasting, plan->n_partition_keys);
  for (size_t key = 0; key < plan->n_partition_keys; key++) {
    key_types[key] = base->types[plan->partition_keys[key]];
  }
  SNE_TRY(sne_key_table_new(&base->memory, key_types, (uint32_t)plan->n_partition_keys,
                            &self->partitions));

  SNE_SCRATCH(types, &base->lasting, base->column_count + 1);
  for (uint32_t column = 0; column < base->column_count; column++)
    types[column] = base->types[column];
  types[base->column_count] = *sne_type_of(SNE_INT);
  SNE_TRY(sne_store_init(&self->candidates, &base->memory, types, base->column_count + 1));
  SNE_TRY(sne_store_init(&self->spare, &base->memory, types, base->column_count + 1));
  self->workspace.memory = &base->memory;

  self->number_key.column = base->column_count;
  SNE_SCRATCH(self->sort_keys, &base->lasting, plan->n_order_keys + 1);
  self->sort_keys[0] = &self->number_key;
  for (size_t key = 0; key < plan->n_order_keys; key++) {
    self->sort_keys[key + 1] = plan->order_keys[key];
  }
  return sne_order_breaks_init(&self->breaks, &base->memory, types, &self->number_key.column, 1,
                               plan->order_keys, (uint32_t)plan->n_order_keys);
}

static sne_status group_limit_open(sne_operator *base) {
  group_limit *self = (group_limit *)base;
  const Sne__Plan__WindowGroupLimit *plan = base->node->window_group_limit;
  self->plan = plan;
  if (plan->limit == 0) return SNE_FAIL(SNE_ERROR_INTERNAL, "a window group limit of 0");
  if (plan->is_partial) return open_partial(self);
  return sne_order_breaks_init(&self->breaks, &base->memory, base->types, plan->partition_keys,
                               (uint32_t)plan->n_partition_keys, plan->order_keys,
                               (uint32_t)plan->n_order_keys);
}

static sne_status group_limit_next(sne_operator *base, sne_batch *batch) {
  group_limit *self = (group_limit *)base;
  return self->plan->is_partial ? next_of_partial(self, batch) : next_of_sorted(self, batch);
}

const sne_operator_class sne_window_group_limit_class = {
    .size = sizeof(group_limit),
    .open = group_limit_open,
    .next = group_limit_next,
};

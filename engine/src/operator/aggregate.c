// Aggregate: groups its input in memory, and decides what to do when that does not pay or fit.
//
// A partial aggregate hands on its groups when memory is short, and stops grouping when nearly
// every row is a group of its own. Any other spills its groups by partition, and then merges one
// partition at a time in the same way.
#include "operator/groups.h"
#include "operator/partitions.h"
#include "operator/reclaim.h"

// Random keys are this distinct after this many rows only if there are over a million of them.
#define ROWS_TO_JUDGE 131072
#define MAX_GROUPS_PER_ROW 0.95

typedef struct pending_file {
  sne_spill *file;
  uint32_t depth;
  struct pending_file *next;
} pending_file;

typedef struct aggregate {
  sne_operator base;
  sne_groups groups;
  uint32_t handed_on;  // of the groups
  bool has_input_ended;
  bool bypasses;
  bool is_grouping;
  size_t compacted_size;   // of the heap
  sne_partitions spilled;  // has no files until some groups of this round have spilled
  pending_file *pending;
} aggregate;

static sne_status open_aggregate(sne_operator *base) {
  aggregate *self = (aggregate *)base;
  SNE_TRY(sne_groups_init(&self->groups, base));
  self->handed_on = self->groups.count;
  return SNE_OK;
}

// Spilling a few small groups frees nothing, and one group cannot be divided.
static bool is_worth_spilling(const aggregate *self) {
  const sne_operator *base = &self->base;
  const uint32_t count = self->groups.count;
  const size_t held = base->memory.used - base->scratch.size - base->lasting.size;
  return count > SNE_BATCH_ROWS || (count > 1 && held > 2 * SNE_BATCH_BYTES);
}

static SNE_STATUS compact_lone_group(aggregate *self) {
  const sne_arena *heap = &self->groups.heap;
  if (heap->size <= 2 * SNE_MAX(self->compacted_size, SNE_BATCH_BYTES)) return SNE_OK;
  bool may_grow;
  SNE_TRY(sne_memory_may_grow(heap->memory, heap->size, &may_grow));
  if (may_grow) return SNE_OK;
  SNE_TRY(sne_groups_compact(&self->groups));
  self->compacted_size = heap->size;
  return SNE_OK;
}

// Whether the groups have to leave memory. Growing, their arrays double; leaving, they are copied.
static SNE_STATUS is_full(aggregate *self, bool *full) {
  bool may_grow = true;
  if (self->groups.count == 1) SNE_TRY(compact_lone_group(self));
  if (is_worth_spilling(self)) {
    SNE_TRY(sne_operator_may_grow(&self->base, self->base.memory.used, &may_grow));
  }
  *full = !may_grow;
  return SNE_OK;
}

static SNE_STATUS spill_groups(aggregate *self) {
  sne_operator *base = &self->base;
  sne_partitions *spilled = &self->spilled;
  if (!spilled->files[0]) {
    SNE_TRY(sne_partitions_init(spilled, base, base->types, base->column_count, spilled->depth));
  }
  for (uint32_t first = 0; first < self->groups.count;) {
    sne_arena_reset(&base->scratch);
    SNE_TRY(sne_operator_check_cancelled(base));
    sne_batch rows;
    SNE_TRY(sne_groups_read(&self->groups, first, &base->scratch, &rows));
    const sne_batch keys = {rows.columns, self->groups.key_count, rows.count};
    SNE_TRY(sne_partitions_write(spilled, &rows, &keys, &base->scratch));
    first += rows.count;
  }
  sne_arena_free(&base->scratch);
  sne_groups_clear(&self->groups);
  return SNE_OK;
}

// Ends a round in which groups spilled, leaving all of them in pending files.
static SNE_STATUS postpone(aggregate *self) {
  sne_partitions *spilled = &self->spilled;
  SNE_TRY(spill_groups(self));
  SNE_TRY(sne_partitions_rewind(spilled));
  for (uint32_t i = 0; i < SNE_PARTITION_COUNT; i++) {
    pending_file *pending;
    SNE_SCRATCH(pending, &self->base.lasting, 1);
    *pending = (pending_file){spilled->files[i], spilled->depth + 1, self->pending};
    self->pending = pending;
  }
  return SNE_OK;
}

// Groups the rest of the input or, if it is given, of a spill file.
static SNE_STATUS group_all(aggregate *self, sne_spill *file) {
  sne_operator *base = &self->base;
  for (;;) {
    sne_arena_reset(&base->scratch);
    sne_batch rows;
    if (file) SNE_TRY(sne_operator_check_cancelled(base));
    SNE_TRY(file ? sne_spill_read(file, &rows) : sne_operator_next(base->children[0], &rows));
    if (!rows.count) break;
    bool full;
    SNE_TRY(is_full(self, &full));
    if (full) SNE_TRY(spill_groups(self));
    SNE_TRY(file ? sne_groups_merge(&self->groups, &rows, &base->scratch)
                 : sne_groups_add(&self->groups, &rows, &base->scratch));
  }
  sne_spill_free(file);
  self->has_input_ended |= !file;
  return SNE_OK;
}

// Groups input until it ends, memory is short or grouping proves useless.
static SNE_STATUS group_some(aggregate *self) {
  sne_operator *base = &self->base;
  uint64_t row_count = 0;
  for (bool full = false; !full && !self->bypasses;) {
    sne_arena_reset(&base->scratch);
    sne_batch rows;
    SNE_TRY(sne_operator_next(base->children[0], &rows));
    self->has_input_ended = !rows.count;
    if (!rows.count) break;
    SNE_TRY(sne_groups_add(&self->groups, &rows, &base->scratch));
    row_count += rows.count;
    SNE_TRY(is_full(self, &full));
    self->bypasses = (full || row_count >= ROWS_TO_JUDGE) &&
                     self->groups.count > MAX_GROUPS_PER_ROW * (double)row_count;
  }
  return SNE_OK;
}

// One round: groups a pending file if there is one, and otherwise input.
static SNE_STATUS group(aggregate *self) {
  const pending_file *pending = self->pending;
  if (pending) self->pending = pending->next;
  self->spilled = (sne_partitions){.depth = pending ? pending->depth : 0};
  self->is_grouping = true;
  self->compacted_size = 0;
  if (pending) {
    SNE_TRY(group_all(self, pending->file));
  } else {
    SNE_TRY(self->base.node->aggregate->is_partial ? group_some(self) : group_all(self, NULL));
  }
  self->is_grouping = false;
  return self->spilled.files[0] ? postpone(self) : SNE_OK;
}

// Groups that are being handed on stay: is_full has left as much again for other operators.
static sne_status spill(sne_operator *base) {
  aggregate *self = (aggregate *)base;
  return self->is_grouping && is_worth_spilling(self) ? spill_groups(self) : SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  aggregate *self = (aggregate *)base;
  while (self->handed_on == self->groups.count) {
    if (self->has_input_ended && !self->pending) return SNE_OK;
    if (self->groups.keys) sne_groups_clear(&self->groups);
    self->handed_on = 0;
    if (self->bypasses && !self->pending) {
      sne_batch rows;
      SNE_TRY(sne_operator_next(base->children[0], &rows));
      return rows.count ? sne_groups_bypass(&self->groups, &rows, &base->scratch, batch) : SNE_OK;
    }
    SNE_TRY(group(self));
  }
  SNE_TRY(sne_groups_read(&self->groups, self->handed_on, &base->scratch, batch));
  self->handed_on += batch->count;
  return SNE_OK;
}

// A filter may drop only some of a key's rows. That is harmless in a partial group, but a final
// one would have wrong values, on which an expression above could fail.
static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  const Sne__Plan__Aggregate *plan = base->node->aggregate;
  if (!plan->is_partial || column >= plan->n_keys) return SNE_OK;
  return sne_operator_offer_filter(base->children[0], plan->keys[column], filter);
}

const sne_operator_class sne_aggregate_class = {.size = sizeof(aggregate),
                                                .open = open_aggregate,
                                                .next = next,
                                                .take_filter = take_filter,
                                                .spill = spill};

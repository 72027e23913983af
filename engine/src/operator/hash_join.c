// Hash join: puts one side in a table, hands its keys down the other side as filters, and probes.
// It serves broadcast, shuffled and nested-loop joins and cartesian products.
#include "base/shared.h"
#include "operator/join_spill.h"

// A build side with all that is derived from it, which a broadcast's tasks share.
typedef struct built_side {
  const sne_join_table *table;
  const sne_key_filter *filters;  // for each key; set for those that are integers
  bool has_long_values;
} built_side;

typedef enum join_phase { BUILDING, PROBING, LEFTOVERS, SPILLED } join_phase;

typedef struct hash_join {
  sne_operator base;
  sne_join_probe probe;
  join_phase phase;
  // The build side's rows, and any that were read of the other to find which is smaller.
  sne_join_table tables[2];
  uint32_t replayed;
  sne_shared *shared;
  sne_join_spill *spill;  // NULL while the join is in memory
} hash_join;

static sne_status open_join(sne_operator *base) {
  hash_join *self = (hash_join *)base;
  SNE_TRY(sne_join_probe_init(&self->probe, base, base->node->hash_join));
  return sne_join_probe_init_tables(&self->probe, self->tables);
}

static void close_join(sne_operator *base) { sne_shared_release(((hash_join *)base)->shared); }

static uint32_t planned_side(const hash_join *self) {
  return self->probe.plan->build == SNE__PLAN__JOIN__SIDE__LEFT ? SNE_LEFT : SNE_RIGHT;
}

static SNE_STATUS build_filters(const hash_join *self, uint32_t side, built_side *built) {
  const sne_store *rows = &built->table->rows;
  sne_key_filter *filters;
  SNE_NEW(filters, rows->memory, self->probe.key_count);
  for (uint32_t key = 0; key < self->probe.key_count; key++) {
    const sne_vector *column = &rows->columns[self->probe.sides[side].keys[key]];
    if (!sne_type_is_integer(column->type)) continue;
    SNE_TRY(sne_key_filter_build(&filters[key], column, rows->count, rows->memory));
  }
  built->filters = filters;
  return SNE_OK;
}

static sne_status build_shared(void *argument, sne_memory *memory, const void **object) {
  hash_join *self = argument;
  const uint32_t side = planned_side(self);
  sne_operator *child = self->base.children[side];
  sne_join_table *table;
  built_side *built;
  SNE_NEW(table, memory, 1);
  SNE_NEW(built, memory, 1);
  SNE_TRY(sne_store_init(&table->rows, memory, child->types, child->column_count));
  for (sne_batch rows = {.count = 1}; rows.count;) {
    SNE_TRY(sne_operator_next(child, &rows));
    SNE_TRY(sne_store_append(&table->rows, &rows));
  }
  SNE_TRY(sne_join_probe_index(&self->probe, table, side));
  built->table = table;
  built->has_long_values = self->base.context->has_long_values;
  *object = built;
  return build_filters(self, side, built);
}

// A table that is being probed stays.
static sne_status spill_tables(sne_operator *base) {
  hash_join *self = (hash_join *)base;
  if (self->phase != BUILDING) return SNE_OK;
  if (!self->spill) SNE_TRY(sne_join_spill_new(&self->probe, self->tables, &self->spill));
  return sne_join_spill_tables(self->spill);
}

// Reads the build side into its table, unless it has to spill. To find the smaller side, it reads
// whichever has given fewer rows until one ends.
static SNE_STATUS read_build_side(hash_join *self, uint32_t *side) {
  const bool finds_smaller = self->probe.plan->build == SNE__PLAN__JOIN__SIDE__SMALLER;
  *side = planned_side(self);
  while (!self->spill) {
    if (finds_smaller) {
      *side = self->tables[SNE_LEFT].rows.count < self->tables[SNE_RIGHT].rows.count ? SNE_LEFT
                                                                                     : SNE_RIGHT;
    }
    sne_batch rows;
    SNE_TRY(sne_operator_next(self->base.children[*side], &rows));
    if (!rows.count) break;
    SNE_TRY(sne_store_append(&self->tables[*side].rows, &rows));
    bool is_full;
    SNE_TRY(sne_join_is_full(&self->base, &self->tables[*side], &is_full));
    if (is_full) SNE_TRY(spill_tables(&self->base));
  }
  return SNE_OK;
}

// Whoever ends up holding a filter decides whether it is worth applying.
static SNE_STATUS offer_filters(hash_join *self, uint32_t side, built_side built) {
  const sne_join_probe *probe = &self->probe;
  sne_operator *child = self->base.children[!side];
  if (!probe->plan->filters_probe || !sne_join_probe_drops_unmatched(probe, !side) ||
      child->is_closed || !child->class->take_filter) {
    return SNE_OK;
  }
  if (!built.filters) SNE_TRY(build_filters(self, side, &built));
  for (uint32_t key = 0; key < probe->key_count; key++) {
    const uint32_t column = probe->sides[!side].keys[key];
    if (!sne_type_is_integer(&child->types[column])) continue;
    SNE_TRY(sne_operator_offer_filter(child, column, &built.filters[key]));
  }
  return SNE_OK;
}

// Gives the probe its table, or spills both sides, and says whether there may be rows to give.
static SNE_STATUS build(hash_join *self, bool *has_rows) {
  sne_context *context = self->base.context;
  const ProtobufCBinaryData shared_id = self->probe.plan->shared_id;
  uint32_t side = planned_side(self);
  built_side built = {0};
  if (!shared_id.len) SNE_TRY(read_build_side(self, &side));
  self->phase = self->spill ? SPILLED : PROBING;
  if (self->spill) return sne_join_spill_children(self->spill);
  if (shared_id.len) {
    SNE_TRY(sne_shared_acquire(context->host, (sne_bytes){shared_id.data, shared_id.len},
                               build_shared, self, &self->shared));
    built = *(const built_side *)sne_shared_object(self->shared);
    context->has_long_values |= built.has_long_values;
  } else {
    SNE_TRY(sne_join_probe_index(&self->probe, &self->tables[side], side));
    built.table = &self->tables[side];
  }
  *has_rows = built.table->rows.count || !sne_join_probe_drops_unmatched(&self->probe, !side);
  if (!*has_rows) return SNE_OK;
  SNE_TRY(sne_join_probe_use(&self->probe, built.table, side));
  return offer_filters(self, side, built);
}

// Starts the probe on its next batch, if there is one.
static SNE_STATUS next_input(hash_join *self, bool *has_input) {
  const uint32_t side = !self->probe.build_side;
  sne_store *read_ahead = &self->tables[side].rows;
  sne_batch rows;
  if (self->replayed < read_ahead->count) {
    // The views must outlast the scratch.
    SNE_TRY(sne_store_slice(read_ahead, self->replayed, &self->base.lasting, &rows));
    self->replayed += rows.count;
  } else {
    if (read_ahead->count) sne_store_clear(read_ahead);
    SNE_TRY(sne_operator_next(self->base.children[side], &rows));
  }
  *has_input = rows.count > 0;
  return rows.count ? sne_join_probe_start(&self->probe, &rows, NULL, true) : SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  hash_join *self = (hash_join *)base;
  for (bool goes_on = true; goes_on;) {
    switch (self->phase) {
      case BUILDING: SNE_TRY(build(self, &goes_on)); break;
      case PROBING: {
        SNE_TRY(sne_join_probe_next(&self->probe, batch));
        if (batch->count) return SNE_OK;
        sne_arena_reset(&base->scratch);
        bool has_input;
        SNE_TRY(next_input(self, &has_input));
        if (!has_input) self->phase = LEFTOVERS;
        break;
      }
      case LEFTOVERS: return sne_join_probe_leftovers(&self->probe, batch);
      case SPILLED: return sne_join_spill_next(self->spill, batch);
    }
  }
  return SNE_OK;
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  const hash_join *self = (hash_join *)base;
  uint32_t open_sides = 1U << SNE_LEFT | 1U << SNE_RIGHT;
  // A shared table also serves tasks and joins that have no such filter.
  if (self->probe.plan->shared_id.len) open_sides &= ~(1U << planned_side(self));
  return sne_join_probe_pass_filter(&self->probe, column, filter, open_sides);
}

const sne_operator_class sne_hash_join_class = {.size = sizeof(hash_join),
                                                .open = open_join,
                                                .next = next,
                                                .take_filter = take_filter,
                                                .spill = spill_tables,
                                                .close = close_join};

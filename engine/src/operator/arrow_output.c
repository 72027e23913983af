// The root that hands out Arrow batches for a Python function, and as blocks the columns that pass
// it by. A function can tell where its batches end, so they end where Spark's do.
#include "format/arrow/writer.h"
#include "format/block.h"
#include "operator/operator.h"
#include "table/order_breaks.h"
#include "vector/selection.h"

typedef struct arrow_output {
  sne_operator base;
  const Sne__Plan__ArrowOutput *plan;
  sne_buffer piece;

  // The child's latest batch: its columns for the function, and those that pass.
  sne_arena input_arena;
  sne_batch sent;
  uint32_t sent_taken;
  sne_batch passed;
  uint32_t passed_taken;
  sne_block_hints *hints;
  sne_order_breaks finder;
  uint8_t begins_group[SNE_BATCH_ROWS];

  // The rows of the next Arrow batch.
  sne_store gathered;
  size_t gathered_bytes;
  bool is_first_of_group;
} arrow_output;

static sne_status open_output(sne_operator *base) {
  arrow_output *self = (arrow_output *)base;
  const Sne__Plan__ArrowOutput *plan = self->plan = base->node->arrow_output;
  const sne_type *child_types = base->children[0]->types;
  self->piece.memory = self->input_arena.memory = &base->memory;
  SNE_NEW(self->hints, &base->memory, plan->n_passed_columns);
  sne_type *types;
  SNE_SCRATCH(types, &base->lasting, plan->n_columns);
  for (size_t i = 0; i < plan->n_columns; i++) types[i] = child_types[plan->columns[i]];
  SNE_TRY(sne_store_init(&self->gathered, &base->memory, types, (uint32_t)plan->n_columns));
  return sne_order_breaks_init(&self->finder, &base->memory, child_types, plan->group_keys,
                               (uint32_t)plan->n_group_keys, NULL, 0);
}

// Leaves `sent` without rows only at the end.
static sne_status pull(arrow_output *self) {
  const Sne__Plan__ArrowOutput *plan = self->plan;
  sne_arena *arena = &self->input_arena;
  sne_batch input;
  SNE_TRY(sne_operator_next(self->base.children[0], &input));
  self->sent.count = self->sent_taken = self->passed.count = self->passed_taken = 0;
  if (!input.count) return SNE_OK;
  sne_arena_reset(arena);
  SNE_TRY(sne_order_breaks_mark(&self->finder, &input, arena, self->begins_group));
  for (uint32_t row = 0; row < input.count; row++) {
    self->begins_group[row] = self->begins_group[row] == SNE_BREAK_PARTITION;
  }
  SNE_TRY(sne_batch_project(&input, plan->columns, (uint32_t)plan->n_columns, arena, &self->sent));
  if (!plan->n_passed_columns) return SNE_OK;
  SNE_TRY(sne_batch_project(&input, plan->passed_columns, (uint32_t)plan->n_passed_columns, arena,
                            &self->passed));
  if (!plan->passes_one_row_per_group) return SNE_OK;
  uint32_t *rows;
  SNE_SCRATCH(rows, arena, SNE_BATCH_ROWS);
  const uint32_t count = sne_flags_to_rows(self->begins_group, input.count, true, rows);
  return sne_batch_select(&self->passed, rows, count, arena, &self->passed);
}

// What rows take in Arrow's buffers, without their null bits. A nested value counts as it is here.
static size_t arrow_size(const sne_batch *rows) {
  size_t row_size = 0;
  bool has_views = false;
  for (uint32_t i = 0; i < rows->column_count; i++) {
    const sne_type *type = rows->columns[i].type;
    has_views |= type->storage == SNE_VIEW;
    row_size += type->storage == SNE_VIEW   ? sizeof(int32_t)
                : type->kind == SNE_DECIMAL ? SNE_ARROW_DECIMAL_SIZE
                                            : type->width;
  }
  return rows->count * row_size + (has_views ? sne_batch_string_bytes(rows) : 0);
}

// Gathers at least one row, and none of the next group or after one that reaches a limit.
static sne_status gather(arrow_output *self) {
  const uint8_t *begins = self->begins_group + self->sent_taken;
  if (!self->gathered.count) self->is_first_of_group = begins[0];
  const uint32_t most =
      SNE_MIN(self->sent.count - self->sent_taken, self->plan->max_rows - self->gathered.count);
  const uint8_t *next_group = memchr(begins + 1, true, most - 1);
  sne_batch rows;
  sne_arena_reset(&self->base.scratch);
  SNE_TRY(sne_batch_slice(&self->sent, self->sent_taken,
                          next_group ? (uint32_t)(next_group - begins) : most, &self->base.scratch,
                          &rows));
  size_t size = arrow_size(&rows);
  while (rows.count > 1 && self->gathered_bytes + size > self->plan->max_bytes) {
    rows.count /= 2;
    size = arrow_size(&rows);
  }
  self->gathered_bytes += size;
  self->sent_taken += rows.count;
  return sne_store_append(&self->gathered, &rows);
}

static bool is_batch_complete(const arrow_output *self) {
  const bool ends_group =
      self->sent_taken < self->sent.count && self->begins_group[self->sent_taken];
  return self->gathered.count && (ends_group || self->gathered.count == self->plan->max_rows ||
                                  self->gathered_bytes >= self->plan->max_bytes);
}

static sne_status hand_out_batch(arrow_output *self, sne_piece *piece) {
  const sne_batch rows = sne_store_rows(&self->gathered);
  if (!rows.count) return SNE_OK;
  const sne_arrow_variants variants = {self->plan->variants, self->plan->n_variants};
  SNE_TRY(sne_arrow_write(&rows, variants, self->plan->has_large_offsets, &self->base.scratch,
                          &self->piece));
  const uint32_t kind = self->is_first_of_group
                            ? SNE__PLAN__ARROW_OUTPUT__PIECE__FIRST_BATCH_OF_GROUP
                            : SNE__PLAN__ARROW_OUTPUT__PIECE__FURTHER_BATCH;
  *piece = (sne_piece){{self->piece.data, self->piece.size}, kind, rows.count};
  if (self->gathered_bytes > SNE_MEMORY_FLOOR) {
    sne_store_clear(&self->gathered);
    sne_arena_free(&self->base.scratch);
  }
  sne_store_reset(&self->gathered);
  self->gathered_bytes = 0;
  return SNE_OK;
}

static sne_status hand_out_block(arrow_output *self, sne_piece *piece) {
  const uint32_t first = self->passed_taken;
  SNE_TRY(sne_block_write(&self->passed, &self->passed_taken, self->passed.count, self->hints,
                          &self->piece));
  *piece = (sne_piece){{self->piece.data, self->piece.size},
                       SNE__PLAN__ARROW_OUTPUT__PIECE__PASSED_BLOCK,
                       self->passed_taken - first};
  return SNE_OK;
}

static sne_status next_piece(sne_operator *base, sne_piece *piece) {
  arrow_output *self = (arrow_output *)base;
  if (self->piece.size > SNE_MEMORY_FLOOR) sne_buffer_free(&self->piece);
  self->piece.size = 0;
  for (;;) {
    if (self->passed_taken < self->passed.count) return hand_out_block(self, piece);
    if (is_batch_complete(self)) return hand_out_batch(self, piece);
    if (self->sent_taken < self->sent.count) {
      SNE_TRY(gather(self));
    } else {
      SNE_TRY(pull(self));
      if (!self->sent.count) return hand_out_batch(self, piece);
    }
  }
}

const sne_operator_class sne_arrow_output_class = {
    .size = sizeof(arrow_output), .open = open_output, .next_piece = next_piece};

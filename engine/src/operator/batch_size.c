#include "operator/batch_size.h"

#include "operator/operator.h"

// With no row longer than this, every batch fits.
#define SHORT_ROW_BYTES (SNE_BATCH_BYTES / SNE_BATCH_ROWS)
// What the expressions of one operator should take for one batch.
#define EXPRESSION_BYTES (2 * SNE_BATCH_BYTES)
#define FIRST_PACED_ROWS 4U
#define PACE_GROWTH 8U

bool sne_plan_makes_strings(const sne_plan *plan) {
  for (size_t i = 0; i < plan->message->n_expressions; i++) {
    if (plan->message->expressions[i]->kind_case == SNE__PLAN__EXPRESSION__KIND_CALL &&
        plan->expression_types[i].storage == SNE_VIEW) {
      return true;
    }
  }
  return false;
}

void sne_pace_adjust(sne_pace *pace, sne_arena *scratch) {
  const size_t affordable = pace->last_rows * EXPRESSION_BYTES / (scratch->peak + 1) + 1;
  const size_t most = SNE_MIN(pace->max_rows * PACE_GROWTH, SNE_BATCH_ROWS);
  pace->max_rows = most ? (uint32_t)SNE_MIN(affordable, most) : FIRST_PACED_ROWS;
  scratch->peak = 0;
}

void sne_batch_pace(sne_operator *parent, sne_batch_cutter *child) {
  const Sne__Plan__Node__OperatorCase kind = parent->node->operator_case;
  if (kind == SNE__PLAN__NODE__OPERATOR_PROJECT || kind == SNE__PLAN__NODE__OPERATOR_EXPAND ||
      kind == SNE__PLAN__NODE__OPERATOR_FILTER) {
    sne_pace_adjust(&child->pace, &parent->scratch);
  }
}

static size_t row_bytes(const sne_batch *batch, uint32_t row) {
  size_t size = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    const sne_vector *column = &batch->columns[i];
    if (column->type->storage != SNE_VIEW || sne_vector_is_null(column, row)) continue;
    size += ((const sne_string *)sne_vector_at(column, row))->length;
  }
  return size;
}

size_t sne_batch_string_bytes(const sne_batch *batch) {
  size_t size = 0;
  for (uint32_t row = 0; row < batch->count; row++) size += row_bytes(batch, row);
  return size;
}

uint32_t sne_batch_rows_that_fit(const sne_batch *batch, uint32_t first) {
  size_t size = row_bytes(batch, first);
  uint32_t end = first + 1;
  while (end < batch->count && (size += row_bytes(batch, end)) <= SNE_BATCH_BYTES) end++;
  return end - first;
}

// At least the length of the longest, and less than twice that.
static uint32_t length_bound(const sne_vector *column, uint32_t count) {
  const sne_string *strings = column->values;
  uint32_t bits = 0;
  if (column->indices) {
    for (uint32_t row = 0; row < count; row++) bits |= strings[column->indices[row]].length;
  } else {
    for (uint32_t row = 0; row < count; row++) bits |= strings[row].length;
  }
  return bits;
}

// Whether a column may have values that are longer than any in the operator's input.
static bool is_new(const sne_operator *self, uint32_t column) {
  const Sne__Plan__Node *node = self->node;
  switch (node->operator_case) {
    case SNE__PLAN__NODE__OPERATOR_PROJECT:
      return self->context->plan->message->expressions[node->project->expressions[column]]
                 ->kind_case != SNE__PLAN__EXPRESSION__KIND_COLUMN;
    case SNE__PLAN__NODE__OPERATOR_EXPAND: return self->context->makes_strings;
    case SNE__PLAN__NODE__OPERATOR_AGGREGATE: return column >= node->aggregate->n_keys;
    case SNE__PLAN__NODE__OPERATOR_WINDOW: return column >= node->window->passed_columns;
    default: return !self->child_count;
  }
}

static bool has_new_long_values(const sne_operator *self, const sne_batch *batch) {
  size_t bound = 0;
  for (uint32_t i = 0; i < self->column_count; i++) {
    if (self->types[i].storage != SNE_VIEW || !is_new(self, i)) continue;
    bound += length_bound(&batch->columns[i], batch->count);
  }
  return bound > SHORT_ROW_BYTES;
}

sne_status sne_batch_cut_next(sne_operator *self, sne_batch *batch) {
  sne_context *context = self->context;
  sne_batch_cutter *cutter = &self->cutter;
  sne_batch *whole = &cutter->whole;
  if (cutter->given == whole->count) {
    *whole = (sne_batch){0};
    cutter->given = 0;
    sne_arena_reset(&self->scratch);
    SNE_TRY(self->class->next(self, whole));
    if (!whole->count) return SNE_OK;
    if (!context->has_long_values) context->has_long_values = has_new_long_values(self, whole);
  }
  const uint32_t first = cutter->given;
  *batch = *whole;
  if (cutter->pace.max_rows) batch->count = SNE_MIN(batch->count, first + cutter->pace.max_rows);
  batch->count =
      context->has_long_values ? sne_batch_rows_that_fit(batch, first) : batch->count - first;
  cutter->given += batch->count;
  cutter->pace.last_rows = batch->count;
  if (!first) return SNE_OK;
  SNE_RESIZE(cutter->slice, &self->memory, whole->column_count);
  for (uint32_t i = 0; i < whole->column_count; i++) {
    cutter->slice[i] = sne_vector_slice(&whole->columns[i], first);
  }
  batch->columns = cutter->slice;
  return SNE_OK;
}

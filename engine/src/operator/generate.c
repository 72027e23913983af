// Generate: explode and its kin. It copies no values: the passed columns and the unpacked elements
// are both selected, a batch at a time.
#include "operator/operator.h"
#include "vector/nested.h"
#include "vector/selection.h"

typedef struct generate {
  sne_operator base;
  sne_arena unpacked;  // lasts as long as the input batch
  sne_batch passed;
  sne_lists *lists;  // of each array column
  int64_t repeats[SNE_BATCH_ROWS];
  uint32_t row;      // of the input
  int64_t position;  // within that row
} generate;

static sne_status open_generate(sne_operator *base) {
  generate *self = (generate *)base;
  self->unpacked.memory = &base->memory;
  SNE_SCRATCH(self->lists, &base->lasting, base->node->generate->n_arrays);
  return SNE_OK;
}

static SNE_STATUS read_input(generate *self) {
  const Sne__Plan__Generate *plan = self->base.node->generate;
  sne_batch input;
  SNE_TRY(sne_operator_next(self->base.children[0], &input));
  sne_arena_reset(&self->unpacked);
  self->row = self->passed.count = 0;
  if (!input.count) return SNE_OK;
  for (size_t i = 0; i < plan->n_arrays; i++) {
    SNE_TRY(sne_arrays_unpack(&input.columns[plan->arrays[i]], input.count, &self->unpacked,
                              &self->lists[i]));
  }
  for (uint32_t row = 0; row < input.count; row++) {
    if (plan->n_arrays) {
      self->repeats[row] = self->lists->offsets[row + 1] - self->lists->offsets[row];
    } else {
      const sne_vector *counts = &input.columns[plan->count_column];
      const int64_t count = (int64_t)sne_load64(sne_vector_at(counts, row));
      self->repeats[row] = sne_vector_is_null(counts, row) ? 0 : SNE_MAX(count, 0);
    }
  }
  return sne_batch_project(&input, plan->passed_columns, (uint32_t)plan->n_passed_columns,
                           &self->unpacked, &self->passed);
}

// For each row of output: its row of input, its position there, and whether it has no element.
typedef struct sources {
  uint32_t rows[SNE_BATCH_ROWS];
  uint32_t positions[SNE_BATCH_ROWS];
  uint8_t is_empty[SNE_BATCH_ROWS];
} sources;

static uint32_t take_sources(generate *self, sources *taken) {
  const bool is_outer = self->base.node->generate->is_outer;
  uint32_t count = 0;
  while (self->row < self->passed.count && count < SNE_BATCH_ROWS) {
    const int64_t elements = self->repeats[self->row];
    const int64_t left = SNE_MAX(elements, is_outer) - self->position;
    const uint32_t run = (uint32_t)SNE_MIN(left, SNE_BATCH_ROWS - count);
    for (uint32_t i = 0; i < run; i++) {
      taken->rows[count + i] = self->row;
      taken->positions[count + i] = (uint32_t)self->position + i;
      taken->is_empty[count + i] = !elements;
    }
    count += run;
    self->position = run == left ? 0 : self->position + run;
    self->row += run == left;
  }
  return count;
}

static SNE_STATUS select_elements(const sne_lists *lists, const sources *taken, uint32_t count,
                                  const uint8_t *empties, sne_arena *scratch, sne_vector *column) {
  const uint32_t first = lists->offsets[taken->rows[0]] + taken->positions[0];
  if (!empties) {
    *column = sne_vector_slice(&lists->elements, first);
    return SNE_OK;
  }
  if (!memchr(empties, 0, count)) {
    return sne_vector_constant(lists->elements.type, NULL, count, scratch, column);
  }
  uint32_t *indices;
  SNE_SCRATCH(indices, scratch, count);
  for (uint32_t i = 0; i < count; i++) {
    indices[i] = empties[i] ? first : lists->offsets[taken->rows[i]] + taken->positions[i];
  }
  SNE_TRY(sne_vector_select(&lists->elements, indices, count, scratch, column));
  return sne_flags_union(column->nulls, empties, count, scratch, &column->nulls);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  generate *self = (generate *)base;
  const Sne__Plan__Generate *plan = base->node->generate;
  sources *taken;
  SNE_SCRATCH(taken, &base->scratch, 1);
  uint32_t count;
  while (!(count = take_sources(self, taken))) {
    SNE_TRY(read_input(self));
    if (!self->passed.count) return SNE_OK;
  }
  sne_batch passed;
  sne_vector *columns;
  SNE_TRY(sne_batch_select(&self->passed, taken->rows, count, &base->scratch, &passed));
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  *batch = (sne_batch){columns, base->column_count, count};
  for (uint32_t i = 0; i < passed.column_count; i++) *columns++ = passed.columns[i];
  const uint8_t *empties = sne_flags_any(taken->is_empty, count) ? taken->is_empty : NULL;
  if (plan->has_position)
    *columns++ = (sne_vector){sne_type_of(SNE_INT), taken->positions, empties};
  for (size_t i = 0; i < plan->n_arrays; i++) {
    SNE_TRY(select_elements(&self->lists[i], taken, count, empties, &base->scratch, columns++));
  }
  return SNE_OK;
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  const Sne__Plan__Generate *plan = base->node->generate;
  if (column >= plan->n_passed_columns) return SNE_OK;
  return sne_operator_offer_filter(base->children[0], plan->passed_columns[column], filter);
}

const sne_operator_class sne_generate_class = {
    .size = sizeof(generate), .open = open_generate, .next = next, .take_filter = take_filter};

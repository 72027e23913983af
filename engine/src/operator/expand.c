// Expand: several lists of expressions, each applied to every row.
//
// It is cheapest to give a batch for each list. But Spark gives all copies of a row before the next
// row's, and where the reader may stop, that order decides which rows are evaluated above.
#include "operator/demand.h"
#include "operator/projection.h"
#include "operator/row_map.h"
#include "vector/selection.h"

typedef struct expand {
  sne_operator base;
  sne_projections lists;
  sne_row_map map;
  uint32_t next_list;
  // Only for Spark's order: each copy's row, and each row's first copy.
  uint32_t *row_of_copy;
  uint32_t *first_copy;
} expand;

static sne_status open_expand(sne_operator *base) {
  expand *self = (expand *)base;
  const Sne__Plan__Expand *plan = base->node->expand;
  SNE_TRY(sne_projections_bind(&self->lists, base, plan->projections, plan->n_projections));
  const uint32_t copies = self->lists.list_count;
  if (!copies || copies > SNE_BATCH_ROWS || !sne_demand_on(base).may_stop) return SNE_OK;
  self->map.max_rows = SNE_BATCH_ROWS / copies;
  SNE_SCRATCH(self->row_of_copy, &base->lasting, SNE_BATCH_ROWS);
  SNE_SCRATCH(self->first_copy, &base->lasting, SNE_BATCH_ROWS);
  for (uint32_t i = 0; i < SNE_BATCH_ROWS; i++) {
    self->row_of_copy[i] = i / copies;
    self->first_copy[i] = i * copies;
  }
  return SNE_OK;
}

// `parts` has the column of each list, a list's length apart.
static SNE_STATUS interleave(expand *self, const sne_vector *parts, uint32_t rows,
                             sne_vector *column) {
  sne_arena *scratch = &self->base.scratch;
  const uint32_t count = rows * self->lists.list_count;
  const uint32_t width = parts->type->width;
  uint8_t *values;
  uint8_t *nulls;
  SNE_SCRATCH(values, scratch, (size_t)count * width);
  SNE_SCRATCH_ZEROED(nulls, scratch, count);
  for (size_t list = 0; list < self->lists.list_count; list++) {
    sne_vector part;
    SNE_TRY(sne_vector_flatten(&parts[list * self->base.column_count], rows, scratch, &part));
    sne_scatter(part.values, width, self->first_copy, rows, values + list * width);
    if (part.nulls) sne_scatter(part.nulls, 1, self->first_copy, rows, nulls + list);
  }
  *column = (sne_vector){parts->type, values, sne_flags_any(nulls, count) ? nulls : NULL};
  return SNE_OK;
}

static sne_status copy_row_by_row(sne_operator *base, const sne_batch *input, sne_batch *output) {
  expand *self = (expand *)base;
  const uint32_t part_count = self->lists.list_count * base->column_count;
  const uint32_t count = self->lists.list_count * input->count;
  sne_vector *parts;
  sne_vector *columns;
  SNE_SCRATCH(parts, &base->scratch, part_count);
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  SNE_TRY(sne_expr_evaluate_all(self->lists.expressions, part_count, input, &base->scratch, parts));
  for (uint32_t i = 0; i < base->column_count; i++) {
    SNE_TRY(
        sne_projections_agree(&self->lists, i)
            ? sne_vector_select(&parts[i], self->row_of_copy, count, &base->scratch, &columns[i])
            : interleave(self, &parts[i], input->count, &columns[i]));
  }
  *output = (sne_batch){columns, base->column_count, count};
  return SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  expand *self = (expand *)base;
  if (self->row_of_copy) return sne_row_map_next(base, &self->map, copy_row_by_row, batch);
  if (!self->lists.list_count) return SNE_OK;
  const uint32_t list = self->next_list;
  self->next_list = (list + 1) % self->lists.list_count;
  sne_batch *input = &self->map.input;
  if (list == 0) SNE_TRY(sne_operator_next(base->children[0], input));
  return input->count ? sne_projections_apply(&self->lists, base, list, input, batch) : SNE_OK;
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  return sne_projections_take_filter(&((expand *)base)->lists, base, column, filter);
}

const sne_operator_class sne_expand_class = {
    .size = sizeof(expand), .open = open_expand, .next = next, .take_filter = take_filter};

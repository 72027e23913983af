// Project: a list of expressions applied to each row.
#include "operator/projection.h"
#include "operator/row_map.h"
#include "vector/store.h"

typedef struct project {
  sne_operator base;
  sne_projections list;
  sne_row_map map;
  bool may_be_lone;  // see `spares_lone_row` in the plan
} project;

static sne_status open_project(sne_operator *base) {
  project *self = (project *)base;
  self->may_be_lone = base->node->project->spares_lone_row;
  return sne_projections_bind(&self->list, base, &base->node->project, 1);
}

static sne_status apply(sne_operator *base, const sne_batch *input, sne_batch *output) {
  return sne_projections_apply(&((project *)base)->list, base, 0, input, output);
}

// Gives the row's own columns, and null for all that would be computed.
static SNE_STATUS spare(project *self, const sne_batch *row, sne_batch *output) {
  sne_operator *base = &self->base;
  sne_vector *columns;
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  for (uint32_t i = 0; i < base->column_count; i++) {
    uint32_t source;
    if (sne_projections_pass(&self->list, base, i, &source)) {
      columns[i] = row->columns[source];
    } else {
      SNE_TRY(sne_vector_constant(&base->types[i], NULL, 1, &base->scratch, &columns[i]));
    }
  }
  *output = (sne_batch){columns, base->column_count, 1};
  return SNE_OK;
}

// A first batch of one row is copied, to see whether another follows.
static SNE_STATUS look_past_first_row(project *self, sne_batch *batch) {
  sne_operator *base = &self->base;
  sne_operator *child = base->children[0];
  sne_batch first;
  SNE_TRY(sne_operator_next(child, &first));
  if (first.count != 1) return first.count ? apply(base, &first, batch) : SNE_OK;
  sne_store held;
  SNE_TRY(sne_store_init(&held, &base->memory, child->types, child->column_count));
  SNE_TRY(sne_store_append(&held, &first));
  first = sne_store_rows(&held);
  SNE_TRY(sne_operator_next(child, &self->map.input));
  return self->map.input.count ? apply(base, &first, batch) : spare(self, &first, batch);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  project *self = (project *)base;
  if (!self->may_be_lone) return sne_row_map_next(base, &self->map, apply, batch);
  self->may_be_lone = false;
  return look_past_first_row(self, batch);
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  return sne_projections_take_filter(&((project *)base)->list, base, column, filter);
}

const sne_operator_class sne_project_class = {
    .size = sizeof(project), .open = open_project, .next = next, .take_filter = take_filter};

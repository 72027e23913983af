#include "operator/row_map.h"

#include "operator/trial.h"

// Maps the whole of the input, or else none of it.
static SNE_STATUS try_whole(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch) {
  sne_trial trial;
  sne_trial_begin(&trial, &self->expressions);
  const sne_status status = step(self, &map->input, batch);
  if (!sne_trial_end(&trial)) return status;
  map->next_row = 0;
  return SNE_OK;
}

sne_status sne_row_map_next(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch) {
  for (;;) {
    if (map->next_row < map->input.count) {
      sne_batch row;
      SNE_TRY(sne_batch_slice(&map->input, map->next_row++, 1, &self->scratch, &row));
      SNE_TRY(step(self, &row, batch));
    } else {
      SNE_TRY(sne_operator_next(self->children[0], &map->input));
      map->next_row = map->input.count;
      if (!map->input.count) return SNE_OK;
      SNE_TRY(self->is_below_limit ? try_whole(self, map, step, batch)
                                   : step(self, &map->input, batch));
    }
    if (batch->count) return SNE_OK;
    sne_arena_reset(&self->scratch);
  }
}

void sne_row_map_mark_below(sne_operator *limit) {
  for (uint32_t i = 0; i < limit->child_count; i++) {
    sne_operator *child = limit->children[i];
    switch (child->node->operator_case) {
      case SNE__PLAN__NODE__OPERATOR_AGGREGATE:
      case SNE__PLAN__NODE__OPERATOR_SORT:
      case SNE__PLAN__NODE__OPERATOR_TOP_N: break;  // these read all their input
      default: child->is_below_limit = true; sne_row_map_mark_below(child);
    }
  }
}

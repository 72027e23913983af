#include "operator/row_map.h"

static SNE_STATUS map_run(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                          sne_batch *batch) {
  const uint32_t left = map->input.count - map->next_row;
  const uint32_t count = sne_trial_begin(&map->trial, SNE_MIN(map->max_rows, left));
  sne_batch run = map->input;
  if (count < run.count) SNE_TRY(sne_batch_slice(&run, map->next_row, count, &self->scratch, &run));
  sne_verdict verdict;
  SNE_TRY(sne_trial_end(&map->trial, count, step(self, &run, batch), &verdict));
  if (verdict != SNE_TRIAL_PASSED) batch->count = 0;
  if (verdict != SNE_TRIAL_AGAIN) map->next_row += count;
  return verdict == SNE_TRIAL_FAILED ? sne_trial_reject(&map->trial) : SNE_OK;
}

sne_status sne_row_map_next(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch) {
  if (!map->trial.owner) {
    SNE_TRY(sne_trial_init(&map->trial, self));
    if (!map->max_rows) map->max_rows = SNE_BATCH_ROWS;
  }
  for (;;) {
    if (map->next_row == map->input.count) {
      map->next_row = 0;
      SNE_TRY(sne_operator_next(self->children[0], &map->input));
      if (!map->input.count) return sne_trial_finish(&map->trial);
    }
    SNE_TRY(map_run(self, map, step, batch));
    if (batch->count) return SNE_OK;
    sne_arena_reset(&self->scratch);
  }
}

// Drives an operator that turns each row of its child into rows of its own, such as a filter or a
// projection. The rows before one that fails are handed on first: see operator/trial.h.
#ifndef SNE_OPERATOR_ROW_MAP_H
#define SNE_OPERATOR_ROW_MAP_H

#include "operator/trial.h"

// Starts zeroed.
typedef struct sne_row_map {
  uint32_t max_rows;  // for one step, if that is less than a batch
  sne_batch input;
  uint32_t next_row;  // of `input`
  sne_trial trial;
} sne_row_map;

// May give no rows. `output` has none on entry. After a failure it may get the same rows again.
typedef sne_status (*sne_row_map_step)(sne_operator *self, const sne_batch *input,
                                       sne_batch *output);

// Does the work of the operator's `next`.
SNE_STATUS sne_row_map_next(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch);

#endif

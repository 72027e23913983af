// Drives an operator that turns each batch of its child into one of its own, row by row in effect:
// a filter or a projection.
//
// Below a limit, a batch may hold rows that Spark would never evaluate, and those must raise no
// error. So there a batch is first tried without Spark's help; if some row may fail, the batch is
// done again a row at a time, as far as the limit asks.
#ifndef SNE_OPERATOR_ROW_MAP_H
#define SNE_OPERATOR_ROW_MAP_H

#include "operator/operator.h"

// Starts zeroed.
typedef struct sne_row_map {
  sne_batch input;
  uint32_t next_row;  // of `input`
} sne_row_map;

// May give no rows. `output` has none on entry.
typedef sne_status (*sne_row_map_step)(sne_operator *self, const sne_batch *input,
                                       sne_batch *output);

// Does the work of the operator's `next`.
SNE_STATUS sne_row_map_next(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch);

// Tells the operators that stream rows to `limit` that it may not want them all.
void sne_row_map_mark_below(sne_operator *limit);

#endif

// One reader's view of some columns of the rows that a window has buffered.
//
// Buffered rows are normally a store, all of it in view. If a partition outgrows the budget, each
// reader spills its own columns instead, and then holds only the rows from the last one it released
// to the last one it loaded. So a window needs memory for its frames, not for its partitions.
#ifndef SNE_OPERATOR_WINDOW_ROWS_H
#define SNE_OPERATOR_WINDOW_ROWS_H

#include "format/spill.h"
#include "operator/operator.h"
#include "vector/store.h"

typedef struct sne_window_rows {
  sne_operator *owner;
  const uint32_t *sources;  // the columns of the owner's input
  uint32_t column_count;

  // Flat vectors of the buffered rows from `first` to before `end`.
  sne_vector *columns;
  uint32_t first;
  uint32_t end;
  uint32_t released;  // set by the reader: it will read no row before this one again

  sne_type *types;
  sne_spill *spill;  // NULL while the rows are in the window's store
  sne_store loaded;
  sne_store spare;
} sne_window_rows;

// `sources` must last. With no columns, every row is always in view.
SNE_STATUS sne_window_rows_init(sne_window_rows *rows, sne_operator *owner, const uint32_t *sources,
                                uint32_t column_count);
// Adds a batch of the owner's input to the rows that are spilled.
SNE_STATUS sne_window_rows_spill(sne_window_rows *rows, const sne_batch *input);
// Starts reading what was spilled, or else `buffered`.
SNE_STATUS sne_window_rows_start(sne_window_rows *rows, const sne_store *buffered);
// Drops what was spilled. Accepts a zeroed reader.
void sne_window_rows_stop(sne_window_rows *rows);

SNE_STATUS sne_window_rows_load_spilled(sne_window_rows *rows, uint32_t end);

// Brings the rows from `released` to before `end` into view. That may move them, strings included.
SNE_INLINE SNE_STATUS sne_window_rows_load(sne_window_rows *rows, uint32_t end) {
  return SNE_LIKELY(end <= rows->end) ? SNE_OK : sne_window_rows_load_spilled(rows, end);
}

#endif

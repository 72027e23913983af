// Merges sorted runs that were spilled. Of rows that tie, those of an earlier run come first.
#ifndef SNE_OPERATOR_SORT_MERGE_H
#define SNE_OPERATOR_SORT_MERGE_H

#include "format/spill.h"
#include "operator/operator.h"
#include "vector/store.h"

// The most runs merged at once. Each holds a block of its file in memory.
#define SNE_MERGE_WIDTH 16

typedef struct sne_merge_input {
  sne_spill *run;  // NULL once it has ended
  sne_batch batch;
  sne_vector *keys;  // of the batch
  uint32_t taken;    // rows of the batch
} sne_merge_input;

typedef struct sne_sort_merge {
  Sne__Plan__SortKey *const *keys;
  uint32_t key_count;
  sne_merge_input inputs[SNE_MERGE_WIDTH];
} sne_sort_merge;

SNE_STATUS sne_sort_merge_init(sne_sort_merge *merge, sne_operator *owner,
                               Sne__Plan__SortKey *const *keys, uint32_t key_count);
// Takes over runs that are rewound, and frees those of any earlier merge. `runs` is left NULL.
void sne_sort_merge_start(sne_sort_merge *merge, sne_spill **runs, uint32_t run_count);
// Appends to `rows` the next rows of the merge, or none at its end. They are all before the rows of
// later calls, but among themselves still need a stable sort, which is cheap for so few.
SNE_STATUS sne_sort_merge_take(sne_sort_merge *merge, sne_arena *scratch, sne_store *rows);
void sne_sort_merge_close(sne_sort_merge *merge);

#endif

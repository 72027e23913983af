// A stable sort of any number of rows, for the operators that sort. It spills sorted runs when the
// budget refuses it memory.
//
// Call order: init, add for each batch, finish, next until no rows, close. It may be told to spill
// between any two calls.
#ifndef SNE_OPERATOR_SORTER_H
#define SNE_OPERATOR_SORTER_H

#include "operator/sort_merge.h"

#define SNE_NO_LIMIT UINT64_MAX

typedef struct sne_sorter {
  sne_operator *owner;  // whose output has the types of the rows
  Sne__Plan__SortKey *const *keys;
  uint32_t key_count;
  uint64_t limit;  // only so many of the first rows are wanted

  sne_store rows;
  sne_store spare;  // for sne_sorter_trim, and then for the latest batch
  sne_buffer workspace;
  sne_arena views;
  const uint32_t *order;  // of `rows`, once they are sorted
  uint32_t position;      // in `order`
  uint64_t given;         // rows read from the current run or merge
  bool is_finished;
  bool copies_output;  // so that the rest can spill while a batch is in use

  sne_spill **runs;
  uint32_t run_count;
  uint32_t merge_width;
  sne_sort_merge merge;
  bool is_merging;
} sne_sorter;

SNE_STATUS sne_sorter_init(sne_sorter *sorter, sne_operator *owner, Sne__Plan__SortKey *const *keys,
                           uint32_t key_count, uint64_t limit);
SNE_STATUS sne_sorter_add(sne_sorter *sorter, const sne_batch *batch);
// Between additions: leaves `rows` sorted, and without those past the limit.
SNE_STATUS sne_sorter_trim(sne_sorter *sorter);
SNE_STATUS sne_sorter_finish(sne_sorter *sorter);
SNE_STATUS sne_sorter_next(sne_sorter *sorter, sne_batch *batch);
// Does the work of the owner's `spill`.
SNE_STATUS sne_sorter_spill(sne_sorter *sorter);
// Accepts a zeroed sorter.
void sne_sorter_close(sne_sorter *sorter);

#endif

// Finds, from statistics alone, the rows of a row group that cannot pass a scan's restrictions and
// key filters.
#ifndef SNE_OPERATOR_SCAN_PRUNE_H
#define SNE_OPERATOR_SCAN_PRUNE_H

#include "operator/scan_column.h"
#include "plan/plan.h"

typedef struct sne_scan_gap {
  uint64_t start;
  uint64_t end;
} sne_scan_gap;

typedef struct sne_scan_pruner {
  const sne_scan_column *columns;
  uint32_t column_count;
  struct sne_scan_restriction *restrictions;
  size_t restriction_count;
  sne_buffer gaps;  // of sne_scan_gap, by ascending start; they may overlap
  size_t next_gap;
} sne_scan_pruner;

SNE_STATUS sne_scan_pruner_open(sne_scan_pruner *pruner, const Sne__Plan__Scan *plan,
                                const sne_scan_column *columns, uint32_t column_count,
                                sne_arena *lasting);
// Finds the gaps in the row group whose chunks the columns' readers have.
SNE_STATUS sne_scan_pruner_start(sne_scan_pruner *pruner, const sne_parquet_footer *footer,
                                 uint64_t row_count, sne_arena *scratch);
// Narrows the rows from `*start` to `*end` to their first stretch outside all gaps, which may be
// empty. `*start` only grows from call to call.
void sne_scan_pruner_next_stretch(sne_scan_pruner *pruner, uint64_t *start, uint64_t *end);

#endif

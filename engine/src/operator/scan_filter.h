// A scan's conditions and key filters, as steps that each narrow a span's rows. A step has all the
// tests of one column, or one condition on several. A step's columns are decoded only for the rows
// that earlier steps left, and the steps keep reordering themselves by what they cost and reject.
#ifndef SNE_OPERATOR_SCAN_FILTER_H
#define SNE_OPERATOR_SCAN_FILTER_H

#include "operator/operator.h"
#include "operator/scan_column.h"

typedef struct sne_scan_filter {
  sne_operator *scan;
  sne_scan_column *columns;
  uint32_t column_count;
  struct sne_scan_step *steps;
  uint32_t step_count;
  sne_vector *vectors;  // the batch that steps test: for each column, at least its type
} sne_scan_filter;

SNE_STATUS sne_scan_filter_open(sne_scan_filter *filter, sne_operator *scan,
                                sne_scan_column *columns, uint32_t column_count);
SNE_STATUS sne_scan_filter_add_keys(sne_scan_filter *filter, uint32_t column,
                                    const sne_key_filter *keys);

// These three use the scan's `scratch`, and all but the last reset it.

// Whether the constant columns let any row of the split pass.
SNE_STATUS sne_scan_filter_test_constants(sne_scan_filter *filter, bool *may_pass);
// Narrows a new span. `ends_row_group` is set if a dictionary shows that no row of the row group
// can pass.
SNE_STATUS sne_scan_filter_apply(sne_scan_filter *filter, sne_scan_span *span,
                                 bool *ends_row_group);
// Narrows a batch of all the scan's columns.
SNE_STATUS sne_scan_filter_batch(sne_scan_filter *filter, sne_batch *batch);

#endif

// The rows of a file that a table format has deleted: see `deleted_rows` in the plan schema.
#ifndef SNE_OPERATOR_SCAN_DELETES_H
#define SNE_OPERATOR_SCAN_DELETES_H

#include "operator/scan_column.h"

// Takes them out of the span's wanted rows.
void sne_scan_deletes_apply(const Sne__Plan__FileSplit *split, sne_scan_span *span);
// How many there are among `count` rows of the file, from `first` on.
uint64_t sne_scan_deletes_count(const Sne__Plan__FileSplit *split, uint64_t first, uint64_t count);

#endif

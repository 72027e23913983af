// A stable sort of rows in memory, in Spark's order.
#ifndef SNE_TABLE_SORT_H
#define SNE_TABLE_SORT_H

#include "table/order.h"

// The workspace that a sort takes for each row.
#define SNE_SORT_ROW_BYTES 16

// Lists the rows of flat `columns`, which may be of any length, in the order of `keys`. The list is
// in `workspace`, until its next use. A long sort notices that the host's task is cancelled.
SNE_STATUS sne_sort_rows(Sne__Plan__SortKey *const *keys, uint32_t key_count,
                         const sne_vector *columns, uint32_t count, const sne_host *host,
                         sne_buffer *workspace, const uint32_t **rows);

#endif

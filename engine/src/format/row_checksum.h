// The checksum by which Spark sees whether a map task, run again, gave the same rows to the same
// partitions. It does not depend on their order or on how they were cut into batches.
#ifndef SNE_FORMAT_ROW_CHECKSUM_H
#define SNE_FORMAT_ROW_CHECKSUM_H

#include "vector/vector.h"

// `partitions` has each row's, or is NULL if there is only one. `checksum` starts at zero and stays
// non-negative, as Spark's metrics must.
void sne_row_checksum_add(const sne_batch *rows, const uint32_t *partitions, int64_t *checksum);

#endif

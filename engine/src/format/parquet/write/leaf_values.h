// What Spark's writer does to a value before parquet-java sees it.
#ifndef SNE_FORMAT_PARQUET_WRITE_LEAF_VALUES_H
#define SNE_FORMAT_PARQUET_WRITE_LEAF_VALUES_H

#include "format/parquet/schema.h"
#include "format/parquet/write/workshop.h"

// Widens small integers, gives every NaN the same bits, has the host rebase or refuse early dates
// and timestamps, and changes units. The values have no nulls, and may be any number.
SNE_STATUS sne_parquet_leaf_values_prepare(const sne_parquet_field *leaf,
                                           sne_parquet_workshop *workshop, uint32_t count,
                                           sne_vector *values);

#endif

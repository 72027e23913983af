// What Spark's writer does to a value before parquet-java sees it.
#ifndef SNE_FORMAT_PARQUET_WRITE_LEAF_VALUES_H
#define SNE_FORMAT_PARQUET_WRITE_LEAF_VALUES_H

#include "expr/expr.h"
#include "format/parquet/schema.h"

// Widens small integers, gives every NaN the same bits, has the host rebase or refuse early dates
// and timestamps, and changes units. The values have no nulls, and may be any number.
SNE_STATUS sne_parquet_leaf_values_prepare(const sne_parquet_field *leaf,
                                           const Sne__Plan__ParquetOutput *plan,
                                           const sne_expr_scope *scope, uint32_t count,
                                           sne_arena *arena, sne_vector *values);

#endif

// Takes a column apart into the levels and values of its leaves, a level of nesting at a time.
#ifndef SNE_FORMAT_PARQUET_WRITE_SHREDDER_H
#define SNE_FORMAT_PARQUET_WRITE_SHREDDER_H

#include "format/parquet/write/column_writer.h"

typedef struct sne_parquet_shredder {
  sne_parquet_workshop *workshop;
  sne_parquet_column_writer *leaves;
} sne_parquet_shredder;

// `field` is a child of the root, as Spark's schema converter makes it of the column's type.
SNE_STATUS sne_parquet_shred(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                             const sne_vector *column, uint32_t row_count);

#endif

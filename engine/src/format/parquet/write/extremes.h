// The least and greatest of some values, and their form in statistics and column indexes.
#ifndef SNE_FORMAT_PARQUET_WRITE_EXTREMES_H
#define SNE_FORMAT_PARQUET_WRITE_EXTREMES_H

#include "format/parquet/schema.h"
#include "vector/nested.h"

// A chunk's statistics leave out strings that take this much together, as parquet-java's do. No
// more of a string is kept.
#define SNE_PARQUET_MAX_STATISTICS_SIZE 4096U

enum { SNE_MIN_END, SNE_MAX_END };

// Starts zeroed.
typedef struct sne_parquet_extremes {
  sne_value ends[2];
  bool has_values;
  // No bounds may be stated. Readers that trust a range would lose its NaNs.
  bool is_unknown;
} sne_parquet_extremes;

// Takes flat values without nulls. A string that becomes an end is copied to its buffer in `kept`.
SNE_STATUS sne_parquet_extremes_add(sne_parquet_extremes *extremes, const sne_vector *values,
                                    size_t count, sne_buffer kept[2]);
// Widens strings to the short ones of a column index, in `arena`.
SNE_STATUS sne_parquet_extremes_shorten(sne_parquet_extremes *extremes, const sne_type *type,
                                        sne_arena *arena);
// Gives one end as metadata holds it. The result may be in `scratch`, or in the extremes.
SNE_STATUS sne_parquet_extremes_encode(const sne_parquet_extremes *extremes, uint32_t end,
                                       const sne_parquet_field *leaf, const sne_type *type,
                                       sne_buffer *scratch, sne_bytes *encoded);

#endif

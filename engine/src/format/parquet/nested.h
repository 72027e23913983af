// Reads chosen rows of a struct, an array or a map, as the values of vector/nested.h.
//
// Call order: open; for each row group, start, once the request is bound to its file; then for
// ever later rows, gather and take in turn.
#ifndef SNE_FORMAT_PARQUET_NESTED_H
#define SNE_FORMAT_PARQUET_NESTED_H

#include "format/parquet/leaf.h"
#include "format/parquet/request.h"

typedef struct sne_parquet_nested {
  const sne_parquet_request *request;
  sne_parquet_leaf *leaves;  // those that the file has, depth first
  uint32_t leaf_count;
} sne_parquet_nested;

// `leaf_budget` is the bytes that each leaf may add to a batch.
SNE_STATUS sne_parquet_nested_open(sne_parquet_nested *nested, const sne_parquet_request *request,
                                   sne_parquet_source *source, size_t leaf_budget,
                                   sne_arena *lasting);
SNE_STATUS sne_parquet_nested_start(sne_parquet_nested *nested, const sne_parquet_footer *footer,
                                    const sne_parquet_row_group *group);
// As sne_parquet_leaf_gather.
SNE_STATUS sne_parquet_nested_gather(sne_parquet_nested *nested, uint64_t first,
                                     const uint32_t *rows, uint32_t *count);
// The values live in `arena`.
SNE_STATUS sne_parquet_nested_take(sne_parquet_nested *nested, uint32_t count, sne_arena *arena,
                                   sne_vector *vector);

#endif

// Adds two hashes of each row's bytes as an UnsafeRow. The plan schema says what they are for.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "format/unsafe_row.h"
#include "function/hash/spark_hash.h"
#include "operator/operator.h"

typedef struct row_fingerprint {
  sne_operator base;
  sne_buffer rows;
  uint32_t spark_hashes[SNE_BATCH_ROWS];
  uint64_t tie_breakers[SNE_BATCH_ROWS];
} row_fingerprint;

static sne_status next_batch(sne_operator *base, sne_batch *batch) {
  row_fingerprint *self = (row_fingerprint *)base;
  sne_batch input;
  SNE_TRY(sne_operator_next(base->children[0], &input));
  if (!input.count) return SNE_OK;
  self->rows.memory = &base->memory;
  self->rows.size = 0;
  SNE_TRY(sne_unsafe_rows_write(&input, &base->scratch, &self->rows));
  const uint8_t *row = self->rows.data;
  for (uint32_t i = 0; i < input.count; i++) {
    const uint32_t size = sne_load32(row);
    row += sizeof(int64_t);
    self->spark_hashes[i] = sne_spark_murmur3_bytes((sne_bytes){row, size});
    self->tie_breakers[i] = XXH3_64bits(row, size);
    row += size;
  }

  const uint32_t kept = input.column_count;
  sne_vector *columns;
  SNE_SCRATCH(columns, &base->scratch, kept + 2);
  for (uint32_t c = 0; c < kept; c++) columns[c] = input.columns[c];
  columns[kept] = (sne_vector){&base->types[kept], self->spark_hashes};
  columns[kept + 1] = (sne_vector){&base->types[kept + 1], self->tie_breakers};
  *batch = (sne_batch){columns, kept + 2, input.count};
  return SNE_OK;
}

const sne_operator_class sne_row_fingerprint_class = {.size = sizeof(row_fingerprint),
                                                      .next = next_batch};

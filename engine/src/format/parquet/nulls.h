// Which rows of a page are null. A page stores only the other rows' values, so this also maps rows
// to the positions of their values.
#ifndef SNE_FORMAT_PARQUET_NULLS_H
#define SNE_FORMAT_PARQUET_NULLS_H

#include "base/memory.h"

// Start it as `{.storage.memory = memory}`. The functions that read it need `count` above zero.
typedef struct sne_parquet_nulls {
  uint32_t count;
  const uint64_t *bits;    // set for null rows
  const uint32_t *before;  // for each word of `bits`, the nulls in the words before it
  sne_buffer storage;
} sne_parquet_nulls;

// Decodes the definition levels of a column that is not repeated. A value's is `max_level`.
SNE_STATUS sne_parquet_nulls_decode(sne_parquet_nulls *nulls, sne_bytes levels, uint32_t max_level,
                                    uint32_t row_count);

// The number of values before a row, which may be one past the last.
uint32_t sne_parquet_nulls_position(const sne_parquet_nulls *nulls, uint32_t row);
// For rows `base + rows[i]`: the position, capped at `max_position`, and whether the row is null.
void sne_parquet_nulls_locate(const sne_parquet_nulls *nulls, uint32_t base, const uint32_t *rows,
                              uint32_t count, uint32_t max_position, uint32_t *positions,
                              uint8_t *flags);

// These two take `count` rows from `first` on. Their arrays extend to a multiple of eight rows.

void sne_parquet_nulls_flags(const sne_parquet_nulls *nulls, uint32_t first, uint32_t count,
                             uint8_t *flags);
// Spreads `values` over the rows that are not null, and gives the others `filler`.
void sne_parquet_nulls_spread(const sne_parquet_nulls *nulls, uint32_t first, uint32_t count,
                              const uint32_t *values, uint32_t filler, uint32_t *spread);

#endif

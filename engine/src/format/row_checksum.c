#include "format/row_checksum.h"

#include "table/hash.h"

void sne_row_checksum_add(const sne_batch *rows, const uint32_t *partitions, int64_t *checksum) {
  uint64_t hashes[SNE_BATCH_ROWS];
  sne_hash_rows(rows, 0, hashes);
  uint64_t sum = (uint64_t)*checksum;
  for (uint32_t i = 0; i < rows->count; i++) {
    sum += sne_hash_word(hashes[i], partitions ? partitions[i] : 0);
  }
  *checksum = (int64_t)(sum & INT64_MAX);
}

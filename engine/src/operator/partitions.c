#include "operator/partitions.h"

#include "table/hash.h"
#include "vector/selection.h"

sne_status sne_operator_new_spill(sne_operator *owner, const sne_type *types, uint32_t column_count,
                                  sne_spill **spill) {
  return sne_spill_new(owner->context->host, &owner->memory, types, column_count,
                       &owner->metrics[SNE_METRIC_SPILLED_BYTES], spill);
}

sne_status sne_partitions_init(sne_partitions *partitions, sne_operator *owner,
                               const sne_type *types, uint32_t column_count, uint32_t depth) {
  *partitions = (sne_partitions){.depth = depth};
  for (uint32_t i = 0; i < SNE_PARTITION_COUNT; i++) {
    SNE_TRY(sne_operator_new_spill(owner, types, column_count, &partitions->files[i]));
  }
  return SNE_OK;
}

sne_status sne_partitions_write(sne_partitions *partitions, const sne_batch *rows,
                                const sne_batch *keys, sne_arena *scratch) {
  uint64_t hashes[SNE_BATCH_ROWS];
  uint8_t belongs[SNE_BATCH_ROWS];
  uint32_t chosen[SNE_BATCH_ROWS];
  sne_hash_rows(keys, partitions->depth, hashes);
  for (uint32_t i = 0; i < SNE_PARTITION_COUNT; i++) {
    for (uint32_t row = 0; row < rows->count; row++) {
      belongs[row] = hashes[row] >> (64 - SNE_PARTITION_BITS) == i;
    }
    const uint32_t count = sne_flags_to_rows(belongs, rows->count, true, chosen);
    if (!count) continue;
    sne_batch part;
    SNE_TRY(sne_batch_select(rows, chosen, count, scratch, &part));
    SNE_TRY(sne_spill_write(partitions->files[i], &part));
  }
  return SNE_OK;
}

sne_status sne_partitions_rewind(sne_partitions *partitions) {
  for (uint32_t i = 0; i < SNE_PARTITION_COUNT; i++)
    SNE_TRY(sne_spill_rewind(partitions->files[i]));
  return SNE_OK;
}

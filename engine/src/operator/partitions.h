// Rows spilled to several files by the hash of their keys, so that each file can be aggregated or
// joined alone. A file that is still too large is split again at the next depth, by another hash.
#ifndef SNE_OPERATOR_PARTITIONS_H
#define SNE_OPERATOR_PARTITIONS_H

#include "format/spill.h"
#include "operator/operator.h"

#define SNE_PARTITION_BITS 4
#define SNE_PARTITION_COUNT (1U << SNE_PARTITION_BITS)

typedef struct sne_partitions {
  sne_spill *files[SNE_PARTITION_COUNT];
  uint32_t depth;
} sne_partitions;

// Makes a spill file that counts towards an operator's memory and metrics.
SNE_STATUS sne_operator_new_spill(sne_operator *owner, const sne_type *types, uint32_t column_count,
                                  sne_spill **spill);

SNE_STATUS sne_partitions_init(sne_partitions *partitions, sne_operator *owner,
                               const sne_type *types, uint32_t column_count, uint32_t depth);
// Rows keep their order within a file.
SNE_STATUS sne_partitions_write(sne_partitions *partitions, const sne_batch *rows,
                                const sne_batch *keys, sne_arena *scratch);
// Ends the writing.
SNE_STATUS sne_partitions_rewind(sne_partitions *partitions);

#endif

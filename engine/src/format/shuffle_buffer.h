// A map task's blocks, kept until they can be handed out in partition order.
//
// Blocks are added in runs, each in partition order. Runs are merged into a spill file when memory
// is short, and all that is left is merged on the way out. Merging only moves bytes. A partition's
// blocks stay in the order in which they were added.
#ifndef SNE_FORMAT_SHUFFLE_BUFFER_H
#define SNE_FORMAT_SHUFFLE_BUFFER_H

#include "format/block.h"

typedef struct sne_shuffle_buffer {
  const sne_host *host;
  sne_memory *memory;
  uint32_t partition_count;
  int64_t *spilled_bytes;

  // The rest starts zeroed.
  sne_block_hints *hints;
  struct sne_shuffle_run *runs;  // the spilled ones first
  uint32_t run_count;
  uint32_t spilled_count;
  sne_buffer large_block;
  struct sne_shuffle_merge {
    uint32_t first_run;
    uint32_t next_run;
    uint32_t partition;
  } merge;
} sne_shuffle_buffer;

// Adds a run of rows that are ordered by partition. Those of partition `p` end at `ends[p]`.
SNE_STATUS sne_shuffle_buffer_add(sne_shuffle_buffer *buffer, const sne_batch *rows,
                                  const uint32_t *ends);
SNE_STATUS sne_shuffle_buffer_spill(sne_shuffle_buffer *buffer);

// Ends the adding.
SNE_STATUS sne_shuffle_buffer_finish(sne_shuffle_buffer *buffer);
// Gives the next block, valid until the next call, or no bytes at the end.
SNE_STATUS sne_shuffle_buffer_next(sne_shuffle_buffer *buffer, sne_piece *piece);
// Deletes the spill files.
void sne_shuffle_buffer_close(sne_shuffle_buffer *buffer);

#endif

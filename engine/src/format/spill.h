// Batches written to one of the host's spill files, and read back in order any number of times.
#ifndef SNE_FORMAT_SPILL_H
#define SNE_FORMAT_SPILL_H

#include "vector/vector.h"

typedef struct sne_spill sne_spill;

// `types` must outlive the spill. Bytes written are added to `*spilled_bytes`. Neither the file nor
// any buffer exists before the first write.
SNE_STATUS sne_spill_new(const sne_host *host, sne_memory *memory, const sne_type *types,
                         uint32_t column_count, int64_t *spilled_bytes, sne_spill **spill);
SNE_STATUS sne_spill_write(sne_spill *spill, const sne_batch *batch);
// Ends the writing and frees its buffers. The next read gives the first rows.
SNE_STATUS sne_spill_rewind(sne_spill *spill);
// Gives a batch that is valid until the next read, or no rows at the end.
SNE_STATUS sne_spill_read(sne_spill *spill, sne_batch *batch);
uint64_t sne_spill_row_count(const sne_spill *spill);
// Deletes the file. Accepts NULL.
void sne_spill_free(sne_spill *spill);

#endif

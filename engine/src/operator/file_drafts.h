// Parquet files that are encoded side by side, so that their rows need no sort. The host writes one
// file at a time, so a draft waits for its turn: compressed, and with its complete row groups in
// spill files.
//
// Only a task's first few keys get drafts. A draft closes when memory is short or its file is full,
// and the caller sorts its key's further rows, with those of the other keys.
#ifndef SNE_OPERATOR_FILE_DRAFTS_H
#define SNE_OPERATOR_FILE_DRAFTS_H

#include "format/parquet/write/writer.h"
#include "operator/operator.h"

typedef struct sne_file_draft {
  sne_parquet_writer *writer;
  uint64_t row_count;
  uint64_t last_use;
  size_t growth;
  bool is_closed;

  sne_buffer spills;  // the bytes that the writer has given
  size_t next_spill;
  sne_handle stream;  // of that spill, while it is being read
  uint32_t checksum;
} sne_file_draft;

typedef struct sne_file_drafts {
  sne_operator *owner;
  sne_parquet_workshop *workshop;
  sne_file_draft *drafts;  // by the number of their key
  uint32_t count;
  uint32_t capacity;
  uint64_t uses;
  size_t growth;  // of all that are open
} sne_file_drafts;

SNE_STATUS sne_file_drafts_init(sne_file_drafts *drafts, sne_operator *owner,
                                sne_parquet_workshop *workshop, uint32_t leaf_count);
// Adds each row to the draft of its key. Keys are numbered in order of arrival. Lists the rows that
// have no open draft in `left`, those of one key in their order.
SNE_STATUS sne_file_drafts_add(sne_file_drafts *drafts, const sne_batch *rows, const uint32_t *keys,
                               uint32_t *left, uint32_t *left_count);
// Closes drafts, the longest unused first, until the owner may grow by `extra` beyond their needs.
SNE_STATUS sne_file_drafts_make_room(sne_file_drafts *drafts, size_t extra, bool *has_room);
SNE_STATUS sne_file_drafts_close_all(sne_file_drafts *drafts);

// Starts a draft's turn: the caller replays its bytes until there are none, and then goes on with
// its writer.
sne_file_draft *sne_file_drafts_take(sne_file_drafts *drafts, uint32_t key);
SNE_STATUS sne_file_drafts_replay(sne_file_drafts *drafts, sne_file_draft *draft, sne_bytes *bytes);

#endif

// The frames of a window's rows. Rows are named by their position among those buffered, and a
// range of them by its first row and the one after its last.
#ifndef SNE_OPERATOR_WINDOW_FRAME_H
#define SNE_OPERATOR_WINDOW_FRAME_H

#include "operator/window_rows.h"

// The current rows: those of the batch being computed.
typedef struct sne_window_batch {
  sne_batch input;  // flat
  uint32_t first;
  const uint8_t *breaks;  // for each row, as are the rest
  uint32_t partition_starts[SNE_BATCH_ROWS];
  uint32_t partition_ends[SNE_BATCH_ROWS];
  uint32_t peer_starts[SNE_BATCH_ROWS];
  uint32_t peer_ends[SNE_BATCH_ROWS];
} sne_window_batch;

// For each current row. No start is past its end, and from row to row neither goes back.
typedef struct sne_frames {
  const uint32_t *starts;
  const uint32_t *ends;
} sne_frames;

// Finds one edge of a call's frames.
typedef struct sne_frame_edge {
  const Sne__Plan__FrameEdge *plan;
  bool is_end;
  // For an edge that depends on the value of the order key.
  Sne__Plan__SortKey *key;
  sne_window_rows keys;  // the edge of the previous row is at `released`
  sne_int128 offset;
} sne_frame_edge;

SNE_STATUS sne_frame_edge_init(sne_frame_edge *edge, sne_operator *owner,
                               const Sne__Plan__FrameEdge *plan, bool is_end);
SNE_STATUS sne_frames_find(sne_frame_edge *start, sne_frame_edge *end,
                           const sne_window_batch *current, sne_frames *frames);

#endif

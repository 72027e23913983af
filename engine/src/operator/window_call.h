// A window's functions, computed a batch of current rows at a time. Each kind has its own file.
#ifndef SNE_OPERATOR_WINDOW_CALL_H
#define SNE_OPERATOR_WINDOW_CALL_H

#include "operator/window_frame.h"

typedef struct sne_window_call sne_window_call;

// A call is a struct that starts with this.
struct sne_window_call {
  sne_operator *owner;
  const Sne__Plan__WindowCall *plan;
  uint32_t output_count;
  sne_window_rows arguments;
  // The outputs are in the owner's scratch, or refer to `arguments`. A batch whose `first` is 0
  // begins a new set of buffered rows, and so the call forgets what it knew of the last.
  sne_status (*compute)(sne_window_call *call, const sne_window_batch *current, sne_frames frames,
                        sne_vector *outputs);
};

// These make a call in the owner's lasting arena.
SNE_STATUS sne_window_ranking_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                                  sne_window_call **call);
SNE_STATUS sne_window_pick_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                               sne_window_call **call);
SNE_STATUS sne_window_aggregate_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                                    sne_window_call **call);

#endif

// Operators: the running form of a plan's nodes. A task pulls batches from the root, and each
// operator from its children.
//
// An operator is a struct that starts with a `sne_operator`, and a `sne_operator_class` listed in
// operator/classes.c. It starts zeroed, is opened on its first pull, and is closed, with all its
// memory and its children, as soon as it has given its last batch or its parent closes.
#ifndef SNE_OPERATOR_OPERATOR_H
#define SNE_OPERATOR_OPERATOR_H

#include "expr/expr.h"
#include "expr/key_filter.h"
#include "operator/batch_size.h"

typedef struct sne_operator sne_operator;

// What the operators of one task share.
typedef struct sne_context {
  const sne_host *host;
  const sne_plan *plan;
  sne_bridge bridge;  // takes the calling operator as its `self`
  sne_budget budget;
  int32_t partition;
  const uint8_t *skipped_nodes;
  uint64_t attributed_time;    // nanoseconds that some operator's metric already has
  uint64_t next_cancel_check;  // on the clock

  sne_operator *running;    // the innermost one that has been called, or NULL
  sne_operator *holders;    // a list of those whose class has `spill`
  sne_status spill_status;  // a holder that failed to spill must not go on
  // See operator/batch_size.h.
  bool makes_strings;
  bool has_long_values;
} sne_context;

typedef struct sne_operator_class {
  size_t size;  // of the operator's struct
  sne_status (*open)(sne_operator *self);
  // Gives the next rows, valid until the next call; none means the end. `scratch` is empty and
  // `batch` has no rows on entry.
  sne_status (*next)(sne_operator *self, sne_batch *batch);
  // A root has this instead. A piece without bytes means the end.
  sne_status (*next_piece)(sne_operator *self, sne_piece *piece);
  // Optional: see sne_operator_offer_filter. It is called after `open`.
  sne_status (*take_filter)(sne_operator *self, uint32_t column, const sne_key_filter *filter);
  // Optional: frees what memory it can. It is called only between calls to `next` or while that
  // waits for a child, and must leave the latest batch valid.
  sne_status (*spill)(sne_operator *self);
  // Optional, for what is not in `memory`. It is called even if `open` failed.
  void (*close)(sne_operator *self);
} sne_operator_class;

struct sne_operator {
  const sne_operator_class *class;
  sne_context *context;
  const Sne__Plan__Node *node;
  const sne_type *types;  // of the output
  uint32_t column_count;
  sne_operator **children;  // without the branches that the task skips
  uint32_t child_count;

  sne_memory memory;
  // Reset before each `next`. An operator that pulls many batches in one call resets it itself.
  sne_arena scratch;
  sne_arena lasting;  // never reset
  sne_expr_scope expressions;
  int64_t *metrics;  // SNE_METRIC_COUNT of them; rows, time and peak memory are kept for it
  sne_batch_cutter cutter;
  sne_operator *next_holder;
  bool is_open;
  bool is_closed;
};

// Makes the operators of a node and all below it in `arena`. `metrics` has a row for each node.
SNE_STATUS sne_operator_create(sne_context *context, uint32_t node, int64_t *metrics,
                               sne_arena *arena, sne_operator **created);
// Gives at most SNE_BATCH_BYTES or one row, and goes on giving no rows after the end. Checks for
// cancellation.
SNE_STATUS sne_operator_next(sne_operator *self, sne_batch *batch);
SNE_STATUS sne_operator_next_piece(sne_operator *self, sne_piece *piece);
// Says that rows whose `column` fails the filter are of no use, so the operator may drop them or
// pass the filter down. The filter must last until the operator is closed.
SNE_STATUS sne_operator_offer_filter(sne_operator *self, uint32_t column,
                                     const sne_key_filter *filter);
// May be called more than once.
void sne_operator_close(sne_operator *self);

// For long loops that pull no batch. Cheap enough to call per batch of work.
SNE_STATUS sne_operator_check_cancelled(sne_operator *self);

#endif

// Keeps batches small in bytes as well as in rows, so that any operator may copy a whole one.
//
// An operator may give any batch, since views cost nothing; what its parent gets is cut to size
// here. Measuring every batch would touch strings that are only passing through, so a task measures
// only new values until it has met long ones.
//
// An expression's results exist before they can be cut. So where expressions make strings, their
// input starts with a few rows, and grows as far as the memory they take allows.
#ifndef SNE_OPERATOR_BATCH_SIZE_H
#define SNE_OPERATOR_BATCH_SIZE_H

#include "plan/plan.h"

// The most bytes of strings and nested values in a batch of more than one row.
#define SNE_BATCH_BYTES (4 * SNE_MB)

struct sne_operator;

// How many rows at a time may be turned into strings. Starts zeroed, which sets no limit.
typedef struct sne_pace {
  uint32_t max_rows;
  uint32_t last_rows;  // set by whoever cuts the batches
} sne_pace;

// Sets the next limit, from what the last rows took of `scratch`, which has since been reset.
void sne_pace_adjust(sne_pace *pace, sne_arena *scratch);

// What is left of an operator's latest batch. Starts zeroed.
typedef struct sne_batch_cutter {
  sne_batch whole;
  uint32_t given;
  sne_pace pace;
  sne_vector *slice;
} sne_batch_cutter;

bool sne_plan_makes_strings(const sne_plan *plan);
// Adjusts the pace of a child, if `parent` evaluates expressions.
void sne_batch_pace(struct sne_operator *parent, sne_batch_cutter *child);
// Gives the next rows of an open operator, calling its `next` if none are left.
SNE_STATUS sne_batch_cut_next(struct sne_operator *self, sne_batch *batch);

// The bytes of strings that a batch refers to.
size_t sne_batch_string_bytes(const sne_batch *batch);
// How many rows from `first` on, and at least one, are within SNE_BATCH_BYTES.
uint32_t sne_batch_rows_that_fit(const sne_batch *batch, uint32_t first);

#endif

// Evaluating an operator's expressions on rows that Spark might never reach: those past the point
// where a reader stops, and a join's pairs after a row's first match.
//
// Rows are tried a run at a time. If Spark raises an error for a run, the error is caught and the
// run halved, until the rows before the failing one are done and it stands alone. Only then does
// the operator decide what the error means. Below a limit the first runs come to just the
// limit, and double from there, so a costly function sees about the rows that it does in
// Spark. Rows that do not fail are evaluated once, at no extra cost.
//
// Call order: sne_trial_init, once the expressions are bound; sne_trial_begin and sne_trial_end
// around each evaluation; sne_trial_finish after the last row.
#ifndef SNE_OPERATOR_TRIAL_H
#define SNE_OPERATOR_TRIAL_H

#include "operator/operator.h"

typedef enum sne_verdict {
  SNE_TRIAL_PASSED,
  SNE_TRIAL_AGAIN,   // some row may fail: the results mean nothing, and the next run is shorter
  SNE_TRIAL_FAILED,  // the run was one row, which failed
} sne_verdict;

// Must not move once it is in use.
typedef struct sne_trial {
  sne_operator *owner;
  sne_bridge bridge;  // the real one
  void *bridge_self;
  struct sne_trial_function *functions;  // those that have been called
  struct sne_trial_sequence *sequences;  // of the volatile kernels

  uint32_t wanted;    // rows that are sure to be of use
  uint32_t passed;    // rows since the start or the last failure, up to a batch
  uint32_t suspects;  // how many of the next rows are known to hold one that may fail
  bool is_single;     // of the current run
  bool has_failed;

  bool postpones;  // a failing row is left out, and its error raised after the last row
  uint32_t postponed;
  uint32_t doubts;                   // the owner clears this when a doubt comes to nothing
  struct sne_trial_function *cause;  // of the first error postponed, or else of the latest
} sne_trial;

SNE_STATUS sne_trial_init(sne_trial *trial, sne_operator *owner);

// How many of the next rows to evaluate, from 1 to `most`.
uint32_t sne_trial_begin(sne_trial *trial, uint32_t most);
// Takes the status of evaluating `rows` rows, and passes on any failure but a row's.
SNE_STATUS sne_trial_end(sne_trial *trial, uint32_t rows, sne_status status, sne_verdict *verdict);

// For a row that failed: raises its error, or postpones it.
SNE_STATUS sne_trial_reject(sne_trial *trial);
// For a failure that may not count. Raises its error only after too many in a row.
SNE_STATUS sne_trial_doubt(sne_trial *trial);
// Raises a postponed error, if there is one.
SNE_STATUS sne_trial_finish(sne_trial *trial);

#endif

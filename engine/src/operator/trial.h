// Evaluating expressions on rows that Spark might never reach. During a trial, a row that may raise
// an error stops the evaluation instead of going to Spark.
#ifndef SNE_OPERATOR_TRIAL_H
#define SNE_OPERATOR_TRIAL_H

#include "expr/expr.h"

typedef struct sne_trial {
  sne_expr_scope *scope;
  sne_bridge real_bridge;
  void *real_self;
  bool was_stopped;
} sne_trial;

void sne_trial_begin(sne_trial *trial, sne_expr_scope *scope);
// Whether the trial was stopped. If so, the evaluation's status and results mean nothing.
bool sne_trial_end(sne_trial *trial);

// Whether any expression of the plan can raise an error.
bool sne_trial_is_needed(const sne_plan *plan);

#endif

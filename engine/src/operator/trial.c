#include "operator/trial.h"

static bool can_fail(const sne_plan *plan, uint32_t function) {
  for (size_t i = 0; i < plan->message->n_expressions; i++) {
    const Sne__Plan__Expression *expression = plan->message->expressions[i];
    if (expression->kind_case != SNE__PLAN__EXPRESSION__KIND_CALL) continue;
    const Sne__Plan__Call *call = expression->call;
    if (call->n_host_function && call->host_function[0] == function) return call->can_fail;
  }
  return true;
}

static sne_status trial_bridge(void *self, uint32_t function, const sne_batch *arguments,
                               const sne_type *type, sne_arena *arena, sne_vector *result) {
  sne_trial *trial = self;
  trial->was_stopped = can_fail(trial->scope->plan, function);
  if (trial->was_stopped) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a row may fail");
  return trial->real_bridge(trial->real_self, function, arguments, type, arena, result);
}

void sne_trial_begin(sne_trial *trial, sne_expr_scope *scope) {
  *trial = (sne_trial){scope, scope->bridge, scope->bridge_self, false};
  scope->bridge = trial_bridge;
  scope->bridge_self = trial;
}

bool sne_trial_end(sne_trial *trial) {
  trial->scope->bridge = trial->real_bridge;
  trial->scope->bridge_self = trial->real_self;
  return trial->was_stopped;
}

bool sne_trial_is_needed(const sne_plan *plan) {
  for (size_t i = 0; i < plan->message->n_expressions; i++) {
    const Sne__Plan__Expression *expression = plan->message->expressions[i];
    if (expression->kind_case != SNE__PLAN__EXPRESSION__KIND_CALL) continue;
    if (expression->call->can_fail) return true;
  }
  return false;
}

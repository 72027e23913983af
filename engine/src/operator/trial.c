#include "operator/trial.h"

#include "expr/node.h"
#include "function/number/random.h"
#include "operator/demand.h"
#include "vector/store.h"

// Each error costs an exception in the host, so a query in which most rows fail must not go on.
#define MAX_ERRORS 1000

// What is remembered of one of the plan's host functions.
typedef struct sne_trial_function {
  struct sne_trial_function *next;
  uint32_t number;
  const sne_type *type;
  bool is_volatile;
  bool has_kernel;
  bool has_failed;
  sne_store arguments;  // with which it fails

  // A volatile function must see each row once, so a run that is tried again gets the results that
  // it got before. Those up to `used` went to runs that passed, and up to `read` to the current
  // one.
  sne_store results;
  uint32_t used;
  uint32_t read;
} trial_function;

// A volatile kernel's state, and what it was before the current run.
typedef struct sne_trial_sequence {
  struct sne_trial_sequence *next;
  sne_row_sequence *state;
  sne_row_sequence saved;
} trial_sequence;

static SNE_STATUS find_sequences(sne_trial *trial) {
  const sne_expr_scope *scope = &trial->owner->expressions;
  for (size_t i = 0; scope->is_volatile && i < scope->plan->message->n_expressions; i++) {
    const sne_expr *expr = scope->bound->by_position[i];
    if (!expr || !expr->kernel || !expr->state || !expr->plan->is_volatile) continue;
    trial_sequence *sequence;
    SNE_SCRATCH(sequence, &trial->owner->lasting, 1);
    *sequence = (trial_sequence){trial->sequences, expr->state};
    trial->sequences = sequence;
  }
  return SNE_OK;
}

static void describe(const sne_plan *plan, trial_function *function) {
  for (size_t i = 0; i < plan->message->n_expressions; i++) {
    const Sne__Plan__Expression *expression = plan->message->expressions[i];
    if (expression->kind_case != SNE__PLAN__EXPRESSION__KIND_CALL) continue;
    const Sne__Plan__Call *call = expression->call;
    if (!call->n_host_function || call->host_function[0] != function->number) continue;
    function->is_volatile = call->is_volatile;
    function->has_kernel = strcmp(call->name, "spark") != 0;
  }
}

static SNE_STATUS find_function(sne_trial *trial, uint32_t number, const sne_batch *arguments,
                                const sne_type *type, trial_function **found) {
  for (*found = trial->functions; *found; *found = (*found)->next) {
    if ((*found)->number == number) return SNE_OK;
  }
  sne_operator *owner = trial->owner;
  trial_function *function;
  sne_type *types;
  SNE_SCRATCH(function, &owner->lasting, 1);
  SNE_SCRATCH(types, &owner->lasting, arguments->column_count);
  for (uint32_t i = 0; i < arguments->column_count; i++) types[i] = *arguments->columns[i].type;
  *function = (trial_function){trial->functions, number, type};
  describe(owner->context->plan, function);
  SNE_TRY(sne_store_init(&function->arguments, &owner->memory, types, arguments->column_count));
  SNE_TRY(sne_store_init(&function->results, &owner->memory, type, 1));
  *found = trial->functions = function;
  return SNE_OK;
}

static SNE_STATUS call_host(const sne_trial *trial, const trial_function *function,
                            const sne_batch *arguments, sne_arena *arena, sne_vector *result) {
  return trial->bridge(trial->bridge_self, function->number, arguments, function->type, arena,
                       result);
}

static SNE_STATUS call_volatile(const sne_trial *trial, trial_function *function,
                                const sne_batch *arguments, sne_arena *arena, sne_vector *result) {
  const uint32_t known = function->results.count - function->read;
  if (known < arguments->count) {
    sne_batch rest;
    SNE_TRY(sne_batch_slice(arguments, known, arguments->count - known, arena, &rest));
    SNE_TRY(call_host(trial, function, &rest, arena, result));
    SNE_TRY(sne_store_append(&function->results, &(sne_batch){result, 1, rest.count}));
  }
  *result = sne_vector_slice(&function->results.columns[0], function->read);
  function->read += arguments->count;
  return SNE_OK;
}

static sne_status call_on_trial(void *self, uint32_t number, const sne_batch *arguments,
                                const sne_type *type, sne_arena *arena, sne_vector *result) {
  sne_trial *trial = self;
  trial_function *function;
  SNE_TRY(find_function(trial, number, arguments, type, &function));
  // The rows that such a kernel defers most likely fail too, which needs no exception to find out.
  if (function->has_failed && function->has_kernel && !trial->is_single) {
    trial->has_failed = true;
    return SNE_ERROR_HOST;
  }
  const sne_status status = function->is_volatile
                                ? call_volatile(trial, function, arguments, arena, result)
                                : call_host(trial, function, arguments, arena, result);
  if (status != SNE_ERROR_HOST) return status;
  if (trial->is_single && !trial->postponed) {
    sne_store_reset(&function->arguments);
    SNE_TRY(sne_store_append(&function->arguments, arguments));
    trial->cause = function;
  }
  trial->has_failed = function->has_failed = true;
  return status;
}

sne_status sne_trial_init(sne_trial *trial, sne_operator *owner) {
  sne_expr_scope *scope = &owner->expressions;
  const sne_demand demand = sne_demand_on(owner);
  *trial = (sne_trial){owner,
                       scope->bridge,
                       scope->bridge_self,
                       .wanted = demand.rows,
                       .passed = demand.rows < SNE_BATCH_ROWS ? 0 : SNE_BATCH_ROWS,
                       .postpones = demand.takes_any_rows && !scope->is_volatile};
  scope->bridge = call_on_trial;
  scope->bridge_self = trial;
  return find_sequences(trial);
}

uint32_t sne_trial_begin(sne_trial *trial, uint32_t most) {
  for (trial_function *function = trial->functions; function; function = function->next) {
    if (function->used == function->results.count) {
      sne_store_reset(&function->results);
      function->used = 0;
    }
    function->read = function->used;
  }
  for (trial_sequence *at = trial->sequences; at; at = at->next) at->saved = *at->state;
  const uint32_t run =
      trial->passed < trial->wanted ? trial->wanted - trial->passed : trial->passed;
  const uint32_t rows = SNE_MIN(trial->suspects ? (trial->suspects + 1) / 2 : run, most);
  trial->is_single = rows == 1;
  trial->has_failed = false;
  return rows;
}

sne_status sne_trial_end(sne_trial *trial, uint32_t rows, sne_status status, sne_verdict *verdict) {
  if (!trial->has_failed) {
    *verdict = SNE_TRIAL_PASSED;
    trial->suspects -= SNE_MIN(trial->suspects, rows);
    trial->passed = SNE_MIN(trial->passed + rows, SNE_BATCH_ROWS);
    for (trial_function *function = trial->functions; function; function = function->next) {
      function->used = function->read;
    }
    return status;
  }
  for (trial_sequence *at = trial->sequences; at; at = at->next) *at->state = at->saved;
  *verdict = trial->is_single ? SNE_TRIAL_FAILED : SNE_TRIAL_AGAIN;
  trial->suspects = trial->is_single ? 0 : rows;
  trial->wanted = 1;
  trial->passed = 0;
  return sne_operator_check_cancelled(trial->owner);
}

// The host holds the error of its latest failure. An earlier one has to happen again.
static SNE_STATUS raise_error(const sne_trial *trial) {
  const sne_batch arguments = sne_store_rows(&trial->cause->arguments);
  sne_vector result;
  SNE_TRY(call_host(trial, trial->cause, &arguments, &trial->owner->scratch, &result));
  return SNE_FAIL(SNE_ERROR_INTERNAL,
                  "a deterministic function failed for a row, and then did not");
}

sne_status sne_trial_reject(sne_trial *trial) {
  if (trial->postpones) return ++trial->postponed > MAX_ERRORS ? raise_error(trial) : SNE_OK;
  return trial->has_failed ? SNE_ERROR_HOST : raise_error(trial);
}

sne_status sne_trial_doubt(sne_trial *trial) {
  // The host may have dropped the error by the time that the row is rejected.
  trial->has_failed = false;
  return ++trial->doubts > MAX_ERRORS ? raise_error(trial) : SNE_OK;
}

sne_status sne_trial_finish(sne_trial *trial) {
  return trial->postponed ? raise_error(trial) : SNE_OK;
}

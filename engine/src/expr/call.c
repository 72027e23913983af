// A call to a kernel: its arguments, its nulls, and the rows that it leaves to Spark.
#include "expr/node.h"
#include "function/passes.h"
#include "vector/selection.h"

static bool is_zero(const sne_vector *numbers, uint32_t row) {
  return sne_type_is_floating(numbers->type)
             ? sne_floating_at(numbers->values, row, numbers->type) == 0
             : sne_exact_at(numbers, row) == 0;
}

// Evaluates a dividend that can fail for just the rows that Spark would: not those whose `divisor`
// is null or 0.
static SNE_STATUS get_dividend(sne_expr *argument, const sne_frame *frame,
                               const sne_vector *divisor, sne_vector *result) {
  uint8_t *wanted;
  SNE_SCRATCH(wanted, frame->arena, frame->count);
  sne_flags_invert(sne_flags_or_none(divisor->nulls), frame->count, wanted);
  for (uint32_t row = 0; row < frame->count; row++) wanted[row] &= !is_zero(divisor, row);
  return sne_expr_get_where(argument, frame, wanted, result);
}

static SNE_STATUS get_arguments(sne_expr *expr, const sne_frame *frame, sne_call *call) {
  const bool is_lazy = expr->plan->laziness != SNE__PLAN__CALL__LAZINESS__EAGER;
  const bool is_division = expr->plan->laziness == SNE__PLAN__CALL__LAZINESS__DIVISOR_FIRST;
  const bool takes_null_last = expr->plan->laziness == SNE__PLAN__CALL__LAZINESS__LAST_MAY_BE_NULL;
  sne_vector *arguments;
  SNE_SCRATCH(arguments, frame->arena, expr->argument_count);
  call->arguments = arguments;
  for (uint32_t step = 0; step < expr->argument_count; step++) {
    const uint32_t i = is_division ? 1 - step : step;
    sne_expr *argument = expr->arguments[i];
    if (is_division && step && !expr->plan->ansi && argument->can_fail) {
      SNE_TRY(get_dividend(argument, frame, &arguments[1], &arguments[i]));
    } else {
      SNE_TRY(sne_expr_get_unless(argument, frame, is_lazy ? call->nulls : NULL, &arguments[i]));
    }
    if (expr->handles_nulls || (takes_null_last && step + 1 == expr->argument_count)) continue;
    SNE_TRY(
        sne_flags_union(call->nulls, arguments[i].nulls, frame->count, frame->arena, &call->nulls));
  }
  return SNE_OK;
}

static SNE_STATUS ask_spark(const sne_expr_scope *scope, sne_call *call) {
  if (call->nulls) sne_flags_remove(call->nulls, call->count, call->deferred);
  uint32_t *rows;
  SNE_SCRATCH(rows, call->scratch, call->count);
  const uint32_t count = sne_flags_to_rows(call->deferred, call->count, true, rows);
  if (!count) return SNE_OK;
  if (!call->plan->n_host_function) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "%s deferred a row without Spark's form", call->plan->name);
  }
  sne_batch arguments = {call->arguments, call->argument_count, call->count};
  SNE_TRY(sne_batch_select(&arguments, rows, count, call->scratch, &arguments));
  sne_vector answers;
  SNE_TRY(scope->bridge(scope->bridge_self, call->plan->host_function[0], &arguments, call->type,
                        call->scratch, &answers));
  sne_scatter(answers.values, call->type->width, rows, count, call->values);
  if (answers.nulls) {
    uint8_t *nulls;
    SNE_TRY(sne_call_nulls(call, &nulls));
    sne_scatter(answers.nulls, 1, rows, count, nulls);
  }
  return SNE_OK;
}

static SNE_STATUS defer_all(sne_call *call) {
  uint8_t *deferred;
  SNE_TRY(sne_call_deferred(call, &deferred));
  memset(deferred, 1, call->count);
  memset(call->values, 0, (size_t)call->count * call->type->width);
  return SNE_OK;
}

sne_status sne_expr_call(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  sne_call call = {expr->plan,   expr->type,  NULL,        expr->argument_count,
                   frame->count, expr->state, frame->arena};
  SNE_TRY(get_arguments(expr, frame, &call));
  SNE_ASSIGN(call.values, sne_arena_allocate(frame->arena, (size_t)call.count * expr->type->width));
  SNE_TRY(expr->kernel ? expr->kernel(&call) : defer_all(&call));
  if (call.deferred) SNE_TRY(ask_spark(expr->scope, &call));
  if (call.own_nulls && !sne_flags_any(call.nulls, call.count)) call.nulls = NULL;
  *result = (sne_vector){expr->type, call.values, call.nulls};
  return SNE_OK;
}

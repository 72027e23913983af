// Calls a kernel: evaluates its arguments on the rows that Spark would, propagates nulls, and hands
// the rows that it defers to Spark.
#include "expr/node.h"
#include "vector/selection.h"

// Evaluates an argument but for the `skipped` rows, where it is null. That only matters if it can
// fail.
static SNE_STATUS evaluate_unless(sne_expr *argument, const sne_frame *frame,
                                  const uint8_t *skipped, sne_vector *result) {
  if (!argument->can_fail || !sne_flags_any(skipped, frame->count)) {
    return sne_frame_evaluate_flat(argument, frame, result);
  }
  uint32_t *rows;
  void *values;
  uint8_t *nulls;
  SNE_SCRATCH(rows, frame->arena, frame->count);
  SNE_TRY(sne_frame_nulls(frame, argument->type, &values, &nulls));
  *result = (sne_vector){argument->type, values, nulls};
  const uint32_t count = sne_flags_to_rows(skipped, frame->count, false, rows);
  return sne_frame_evaluate_into(argument, frame, rows, count, values, nulls);
}

static bool is_zero(const sne_vector *numbers, uint32_t row) {
  const void *value = sne_vector_at(numbers, row);
  switch (numbers->type->storage) {
    case SNE_FLOAT32: return *(const float *)value == 0;
    case SNE_FLOAT64: return *(const double *)value == 0;
    case SNE_INT128: return *(const sne_int128 *)value == 0;
    default: return sne_integer_at(value, 0, numbers->type->width) == 0;
  }
}

static SNE_STATUS evaluate_division(const sne_expr *expr, const sne_frame *frame,
                                    sne_vector *arguments) {
  SNE_TRY(sne_frame_evaluate_flat(expr->arguments[1], frame, &arguments[1]));
  const uint8_t *skipped = arguments[1].nulls;
  if (expr->arguments[0]->can_fail && !expr->plan->call->ansi) {
    uint8_t *is_void;
    SNE_SCRATCH(is_void, frame->arena, frame->count);
    for (uint32_t row = 0; row < frame->count; row++) {
      is_void[row] = sne_vector_is_null(&arguments[1], row) || is_zero(&arguments[1], row);
    }
    skipped = is_void;
  }
  return evaluate_unless(expr->arguments[0], frame, skipped, &arguments[0]);
}

// Also gives the rows with a null argument.
static SNE_STATUS evaluate_arguments(const sne_expr *expr, const sne_frame *frame,
                                     sne_vector *arguments, const uint8_t **nulls) {
  const Sne__Plan__Call__Laziness laziness = expr->plan->call->laziness;
  const bool is_division = laziness == SNE__PLAN__CALL__LAZINESS__DIVISOR_FIRST;
  if (is_division) SNE_TRY(evaluate_division(expr, frame, arguments));
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    const uint8_t *skipped = laziness == SNE__PLAN__CALL__LAZINESS__UNTIL_NULL ? *nulls : NULL;
    if (!is_division) SNE_TRY(evaluate_unless(expr->arguments[i], frame, skipped, &arguments[i]));
    SNE_TRY(sne_flags_union(*nulls, arguments[i].nulls, frame->count, frame->arena, nulls));
  }
  return SNE_OK;
}

static SNE_STATUS ask_host(const sne_expr *expr, sne_call *call) {
  uint32_t *rows;
  SNE_SCRATCH(rows, call->scratch, call->count);
  for (uint32_t row = 0; call->nulls && row < call->count; row++)
    call->deferred[row] &= !call->nulls[row];
  const uint32_t count = sne_flags_to_rows(call->deferred, call->count, true, rows);
  if (!count) return SNE_OK;
  if (!call->plan->n_host_function) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "%s has nowhere to defer a row to", call->plan->name);
  }
  sne_batch arguments = {call->arguments, call->argument_count, call->count};
  sne_vector answers;
  uint8_t *nulls;
  SNE_TRY(sne_batch_select(&arguments, rows, count, call->scratch, &arguments));
  SNE_TRY(expr->scope->bridge(expr->scope->bridge_self, call->plan->host_function[0], &arguments,
                              call->type, call->scratch, &answers));
  sne_scatter(answers.values, call->type->width, rows, count, call->values);
  if (!answers.nulls) return SNE_OK;
  SNE_TRY(sne_call_nulls(call, &nulls));
  sne_scatter(answers.nulls, 1, rows, count, nulls);
  return SNE_OK;
}

static sne_status defer_all(sne_call *call) {
  uint8_t *deferred;
  SNE_TRY(sne_call_deferred(call, &deferred));
  memset(deferred, 1, call->count);
  memset(call->values, 0, (size_t)call->count * call->type->width);
  return SNE_OK;
}

sne_status sne_form_call(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  sne_vector *arguments;
  SNE_SCRATCH(arguments, frame->arena, expr->argument_count);
  sne_call call = {.plan = expr->plan->call,
                   .type = expr->type,
                   .arguments = arguments,
                   .argument_count = expr->argument_count,
                   .count = frame->count,
                   .state = expr->binding.state,
                   .scratch = frame->arena};
  SNE_TRY(evaluate_arguments(expr, frame, arguments, &call.nulls));
  if (expr->function->handles_nulls) call.nulls = NULL;
  SNE_ASSIGN(call.values, sne_arena_allocate(frame->arena, (size_t)call.count * call.type->width));
  SNE_TRY(expr->binding.kernel ? expr->binding.kernel(&call) : defer_all(&call));
  if (call.deferred) SNE_TRY(ask_host(expr, &call));
  *result = (sne_vector){call.type, call.values, call.nulls, .children = call.children};
  return SNE_OK;
}

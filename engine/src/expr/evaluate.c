// Evaluation: each node computes a vector for the rows of a frame, and remembers the last one.
#include "base/stack.h"
#include "expr/node.h"
#include "function/passes.h"
#include "vector/selection.h"

sne_frame sne_frame_of(sne_expr_scope *scope, const sne_batch *batch, sne_arena *arena) {
  const uint64_t id = ++scope->bound->last_frame_id;
  return (sne_frame){batch, NULL, batch->count, arena, id, id, false};
}

sne_status sne_frame_select(const sne_frame *frame, sne_expr_scope *scope, const uint32_t *rows,
                            uint32_t count, sne_frame *selected) {
  *selected = *frame;
  selected->rows = rows;
  selected->count = count;
  selected->id = ++scope->bound->last_frame_id;
  if (frame->rows) {
    uint32_t *in_batch;
    SNE_SCRATCH(in_batch, frame->arena, count);
    sne_gather(frame->rows, sizeof *in_batch, rows, count, in_batch);
    selected->rows = in_batch;
  }
  return SNE_OK;
}

// Cuts a vector for the whole batch down to the frame.
static SNE_STATUS cut_to_frame(const sne_vector *vector, const sne_frame *frame,
                               sne_vector *result) {
  if (frame->rows && !vector->is_constant) {
    return sne_vector_select(vector, frame->rows, frame->count, frame->arena, result);
  }
  *result = *vector;
  return SNE_OK;
}

static SNE_STATUS get_literal(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  if (frame->count > 1 && !expr->is_literal_filled) {
    const void *value = sne_vector_is_null(&expr->literal, 0) ? NULL : expr->literal.values;
    SNE_TRY(sne_vector_constant(expr->type, value, SNE_BATCH_ROWS, &expr->scope->bound->arena,
                                &expr->literal));
    expr->is_literal_filled = true;
  }
  *result = expr->literal;
  return SNE_OK;
}

// Reads only the argument's nulls, so its values are never gathered.
static SNE_STATUS test_nulls(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  sne_vector argument;
  SNE_TRY(sne_expr_get(expr->arguments[0], frame, &argument));
  const uint8_t *flags = sne_flags_or_none(argument.nulls);
  if (expr->form == SNE_FORM_IS_NOT_NULL) {
    uint8_t *inverted;
    SNE_SCRATCH(inverted, frame->arena, frame->count);
    sne_flags_invert(flags, frame->count, inverted);
    flags = inverted;
  }
  *result = (sne_vector){expr->type, flags, .is_constant = !argument.nulls};
  return SNE_OK;
}

sne_status sne_expr_compute(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  SNE_TRY(sne_stack_check());
  switch (expr->form) {
    case SNE_FORM_COLUMN: return cut_to_frame(&frame->batch->columns[expr->column], frame, result);
    case SNE_FORM_LITERAL: return get_literal(expr, frame, result);
    case SNE_FORM_KERNEL: return sne_expr_call(expr, frame, result);
    case SNE_FORM_RETYPE:
      SNE_TRY(sne_expr_get(expr->arguments[0], frame, result));
      result->type = expr->type;
      return SNE_OK;
    case SNE_FORM_IS_NULL:
    case SNE_FORM_IS_NOT_NULL: return test_nulls(expr, frame, result);
    case SNE_FORM_AND:
    case SNE_FORM_OR: return sne_expr_connective(expr, frame, result);
    case SNE_FORM_CASE: return sne_expr_case(expr, frame, result);
    case SNE_FORM_LET: return sne_expr_let(expr, frame, result);
    case SNE_FORM_TRANSFORM:
    case SNE_FORM_FILTER: return sne_expr_each_element(expr, frame, result);
    case SNE_FORM_FOLD: return sne_expr_fold(expr, frame, result);
    default: return sne_expr_coalesce(expr, frame, result);
  }
}

sne_status sne_expr_get(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  if (expr->frame_id == frame->id) {
    *result = expr->result;
    return SNE_OK;
  }
  if (expr->frame_id == frame->batch_id) return cut_to_frame(&expr->result, frame, result);
  SNE_TRY(sne_expr_by_entry(expr, frame, result));
  if (!result->type) SNE_TRY(sne_expr_compute(expr, frame, result));
  expr->frame_id = frame->id;
  expr->result = *result;
  expr->flat_result.type = NULL;
  return SNE_OK;
}

sne_status sne_expr_get_flat(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  if (expr->frame_id == frame->id && expr->flat_result.type) {
    *result = expr->flat_result;
    return SNE_OK;
  }
  SNE_TRY(sne_expr_get(expr, frame, result));
  SNE_TRY(sne_vector_flatten(result, frame->count, frame->arena, result));
  if (expr->frame_id == frame->id) expr->flat_result = *result;
  return SNE_OK;
}

sne_status sne_expr_evaluate(sne_expr *expr, const sne_batch *batch, sne_arena *arena,
                             sne_vector *result) {
  return sne_expr_evaluate_all(&expr, 1, batch, arena, result);
}

sne_status sne_expr_evaluate_all(sne_expr *const *exprs, uint32_t count, const sne_batch *batch,
                                 sne_arena *arena, sne_vector *results) {
  if (!count) return SNE_OK;
  const sne_frame frame = sne_frame_of(exprs[0]->scope, batch, arena);
  for (uint32_t i = 0; i < count; i++) {
    if (batch->count) {
      SNE_TRY(sne_expr_get(exprs[i], &frame, &results[i]));
    } else {
      results[i] = (sne_vector){exprs[i]->type, sne_flags_or_none(NULL)};
    }
  }
  return SNE_OK;
}

sne_status sne_expr_select(sne_expr *expr, const sne_batch *batch, sne_arena *arena, uint32_t *rows,
                           uint32_t *count) {
  *count = 0;
  if (!batch->count) return SNE_OK;
  const sne_frame frame = sne_frame_of(expr->scope, batch, arena);
  // A conjunction over one dictionary column is best looked up whole.
  const bool is_split =
      expr->form == SNE_FORM_AND && (expr->can_fail || expr->column >= SNE_MANY_COLUMNS ||
                                     !batch->columns[expr->column].dictionary_id);
  const uint8_t *passes;
  SNE_TRY(sne_expr_filter(is_split ? expr->arguments : &expr, is_split ? expr->argument_count : 1,
                          &frame, &passes));
  *count = sne_flags_to_rows(passes, batch->count, true, rows);
  return SNE_OK;
}

// Evaluates expressions on a batch, or on the rows of one that reach them.
#include "expr/node.h"
#include "vector/selection.h"

// A larger dictionary rarely repeats enough to pay for remembering its results.
#define MAX_CACHED_ENTRIES (1U << 20)

static sne_frame whole(const sne_expr *expr, const sne_batch *batch, sne_arena *arena) {
  return (sne_frame){batch, NULL, batch->count, arena, ++expr->scope->bound->frame_count};
}

sne_status sne_frame_narrow(sne_expr *expr, const sne_frame *frame, const uint32_t *rows,
                            uint32_t count, sne_frame *narrow) {
  sne_frame result = *frame;
  if (count < frame->count) {
    // A copy, since the results refer to it and callers reuse their lists.
    uint32_t *own_rows;
    SNE_SCRATCH(own_rows, frame->arena, count);
    sne_gather(frame->rows ? frame->rows : sne_all_rows(), sizeof *rows, rows, count, own_rows);
    result = whole(expr, frame->batch, frame->arena);
    result.rows = own_rows;
    result.count = count;
  }
  *narrow = result;
  return SNE_OK;
}

static bool suits_entry_cache(const sne_expr *expr, const sne_frame *frame) {
  if (expr->column >= SNE_SEVERAL_COLUMNS || expr->type->storage == SNE_NESTED) return false;
  const sne_vector *column = &frame->batch->columns[expr->column];
  const bool reads_only_nulls =
      expr->function && expr->function->is_cheap && !expr->arguments[0]->form;
  return column->dictionary_id && column->dictionary_size <= MAX_CACHED_ENTRIES &&
         !reads_only_nulls;
}

static SNE_STATUS compute(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  if (expr->form)
    return (suits_entry_cache(expr, frame) ? sne_form_by_entry : expr->form)(expr, frame, result);
  if (expr->column == SNE_NO_COLUMN) {
    const void *value = expr->literal.nulls ? NULL : expr->literal.values;
    return sne_vector_constant(expr->type, value, frame->count, frame->arena, result);
  }
  *result = frame->batch->columns[expr->column];
  if (!frame->rows) return SNE_OK;
  return sne_vector_select(result, frame->rows, frame->count, frame->arena, result);
}

static SNE_STATUS evaluate(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  if (expr->result_frame == frame->id) {
    *result = expr->result;
    return SNE_OK;
  }
  SNE_TRY(compute(expr, frame, result));
  expr->result = *result;
  expr->result_frame = frame->id;
  return SNE_OK;
}

sne_status sne_frame_evaluate_flat(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  SNE_TRY(evaluate(expr, frame, result));
  SNE_TRY(sne_vector_flatten(result, frame->count, frame->arena, result));
  if (expr->type->storage != SNE_VIEW) expr->result = *result;
  return SNE_OK;
}

sne_status sne_frame_nulls(const sne_frame *frame, const sne_type *type, void **values,
                           uint8_t **nulls) {
  sne_vector made;
  SNE_TRY(sne_vector_constant(type, NULL, frame->count, frame->arena, &made));
  *values = (void *)made.values;
  *nulls = (uint8_t *)made.nulls;
  return SNE_OK;
}

sne_status sne_frame_evaluate_into(sne_expr *expr, const sne_frame *frame, const uint32_t *rows,
                                   uint32_t count, void *values, uint8_t *nulls) {
  if (!count || expr->literal.nulls) return SNE_OK;
  sne_frame narrow;
  sne_vector part;
  SNE_TRY(sne_frame_narrow(expr, frame, rows, count, &narrow));
  SNE_TRY(sne_frame_evaluate_flat(expr, &narrow, &part));
  sne_scatter(part.values, expr->type->width, rows, count, values);
  sne_scatter(sne_flags_or_none(part.nulls), 1, rows, count, nulls);
  return SNE_OK;
}

sne_status sne_expr_evaluate(sne_expr *expr, const sne_batch *batch, sne_arena *arena,
                             sne_vector *result) {
  return sne_expr_evaluate_all(&expr, 1, batch, arena, result);
}

sne_status sne_expr_evaluate_all(sne_expr *const *exprs, uint32_t count, const sne_batch *batch,
                                 sne_arena *arena, sne_vector *results) {
  if (!count) return SNE_OK;
  const sne_frame frame = whole(exprs[0], batch, arena);
  for (uint32_t i = 0; i < count; i++) SNE_TRY(evaluate(exprs[i], &frame, &results[i]));
  return SNE_OK;
}

SNE_VECTORISED static void keep_true(uint8_t *restrict passes, const uint8_t *values,
                                     const uint8_t *nulls, size_t count) {
  for (size_t row = 0; row < count; row++) passes[row] &= values[row] & ~nulls[row];
}

sne_status sne_expr_select(sne_expr *expr, const sne_batch *batch, sne_arena *arena, uint32_t *rows,
                           uint32_t *count) {
  sne_frame frame = whole(expr, batch, arena);
  const bool is_chain = expr->form == sne_form_and && !suits_entry_cache(expr, &frame);
  sne_expr *const *conjuncts = is_chain ? expr->arguments : &expr;
  uint8_t passes[SNE_BATCH_ROWS];
  memset(passes, 1, frame.count);
  for (uint32_t i = 0; i < (is_chain ? expr->argument_count : 1); i++) {
    // Testing a row again costs less than gathering it, until most are gone.
    const size_t remaining = i ? sne_flags_count(passes, frame.count) : frame.count;
    if (!remaining) break;
    if (remaining < frame.count && (conjuncts[i]->can_fail || remaining < frame.count / 4)) {
      SNE_TRY(sne_frame_narrow(expr, &frame, rows,
                               sne_flags_to_rows(passes, frame.count, true, rows), &frame));
      memset(passes, 1, frame.count);
    }
    sne_vector holds;
    SNE_TRY(sne_frame_evaluate_flat(conjuncts[i], &frame, &holds));
    keep_true(passes, holds.values, sne_flags_or_none(holds.nulls), frame.count);
  }
  *count = sne_flags_to_rows(passes, frame.count, true, rows);
  for (uint32_t i = 0; frame.rows && i < *count; i++) rows[i] = frame.rows[rows[i]];
  return SNE_OK;
}

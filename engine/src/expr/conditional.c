// AND, OR, CASE and COALESCE: the forms whose arguments are needed for only some rows. An argument
// is evaluated for just those rows if it can fail or that saves work, and otherwise for all of
// them, which needs neither gathering nor branches.
#include "expr/node.h"
#include "function/passes.h"
#include "vector/selection.h"

// An argument's values for some rows of a frame.
typedef struct partial {
  sne_vector vector;     // flat
  const uint32_t *rows;  // NULL if the vector covers the frame
  uint32_t count;
} partial;

static SNE_STATUS all_flagged(const sne_frame *frame, uint8_t **flags) {
  SNE_SCRATCH(*flags, frame->arena, frame->count);
  memset(*flags, 1, frame->count);
  return SNE_OK;
}

static SNE_STATUS zeroed_values(const sne_expr *expr, const sne_frame *frame, void **values) {
  SNE_ASSIGN(*values,
             sne_arena_allocate_zeroed(frame->arena, (size_t)frame->count * expr->type->width));
  return SNE_OK;
}

static SNE_STATUS get_partial(sne_expr *expr, const sne_frame *frame, const uint8_t *wanted,
                              partial *part) {
  const uint32_t count = (uint32_t)sne_flags_count(wanted, frame->count);
  const uint32_t cost = expr->frame_id == frame->id ? 0 : expr->cost;
  const bool is_cheaper_for_all = count * (cost + SNE_COST_SELECTION) >= frame->count * (cost + 1);
  if (count == frame->count || (is_cheaper_for_all && !expr->can_fail)) {
    *part = (partial){.count = frame->count};
    return sne_expr_get_flat(expr, frame, &part->vector);
  }
  uint32_t *rows;
  SNE_SCRATCH(rows, frame->arena, count ? frame->count : 1);
  *part = (partial){.rows = rows, .count = count};
  if (!count) return SNE_OK;
  sne_flags_to_rows(wanted, frame->count, true, rows);
  sne_frame selected;
  SNE_TRY(sne_frame_select(frame, expr->scope, rows, count, &selected));
  return sne_expr_get_flat(expr, &selected, &part->vector);
}

sne_status sne_expr_get_where(sne_expr *expr, const sne_frame *frame, const uint8_t *wanted,
                              sne_vector *result) {
  partial part;
  SNE_TRY(get_partial(expr, frame, wanted, &part));
  if (!part.rows) {
    *result = part.vector;
    return SNE_OK;
  }
  void *values;
  uint8_t *nulls = NULL;
  SNE_TRY(zeroed_values(expr, frame, &values));
  sne_scatter(part.vector.values, expr->type->width, part.rows, part.count, values);
  if (part.vector.nulls) {
    SNE_SCRATCH_ZEROED(nulls, frame->arena, frame->count);
    sne_scatter(part.vector.nulls, 1, part.rows, part.count, nulls);
  }
  *result = (sne_vector){expr->type, values, nulls};
  return SNE_OK;
}

sne_status sne_expr_get_unless(sne_expr *expr, const sne_frame *frame, const uint8_t *unwanted,
                               sne_vector *result) {
  if (!unwanted || !expr->can_fail) return sne_expr_get_flat(expr, frame, result);
  uint8_t *wanted;
  SNE_SCRATCH(wanted, frame->arena, frame->count);
  sne_flags_invert(unwanted, frame->count, wanted);
  return sne_expr_get_where(expr, frame, wanted, result);
}

// Overwrites the wanted rows of `values` and `nulls` with the expression's.
static SNE_STATUS assign_where(sne_expr *expr, const sne_frame *frame, const uint8_t *wanted,
                               void *values, uint8_t *nulls) {
  partial part;
  SNE_TRY(get_partial(expr, frame, wanted, &part));
  const uint8_t *its_nulls = sne_flags_or_none(part.vector.nulls);
  if (part.rows) {
    sne_scatter(part.vector.values, expr->type->width, part.rows, part.count, values);
    sne_scatter(its_nulls, 1, part.rows, part.count, nulls);
  } else {
    sne_blend(part.vector.values, expr->type->width, wanted, frame->count, values);
    sne_blend(its_nulls, 1, wanted, frame->count, nulls);
  }
  return SNE_OK;
}

// Leaves flagged only the rows whose condition is true.
SNE_VECTORISED static void keep_true(const sne_vector *condition, size_t count,
                                     uint8_t *restrict flags) {
  const uint8_t *values = condition->values;
  const uint8_t *nulls = sne_flags_or_none(condition->nulls);
  for (size_t row = 0; row < count; row++) flags[row] &= values[row] & ~nulls[row];
}

// Closes the rows for which an operand has the value that decides its connective.
SNE_VECTORISED static void decide(const sne_vector *operand, uint8_t decisive, size_t count,
                                  uint8_t *restrict is_open, uint8_t *restrict is_unknown) {
  const uint8_t *values = operand->values;
  const uint8_t *nulls = sne_flags_or_none(operand->nulls);
  for (size_t row = 0; row < count; row++) {
    is_open[row] &= (values[row] ^ decisive) | nulls[row];
    is_unknown[row] = (is_unknown[row] | nulls[row]) & is_open[row];
  }
}

sne_status sne_expr_connective(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const bool decisive = expr->form == SNE_FORM_OR;
  uint8_t *is_open;
  uint8_t *is_unknown;
  SNE_TRY(all_flagged(frame, &is_open));
  SNE_SCRATCH_ZEROED(is_unknown, frame->arena, frame->count);
  for (uint32_t i = 0; i < expr->argument_count && sne_flags_any(is_open, frame->count); i++) {
    sne_vector operand;
    SNE_TRY(sne_expr_get_where(expr->arguments[i], frame, is_open, &operand));
    decide(&operand, decisive, frame->count, is_open, is_unknown);
  }
  if (decisive) sne_flags_invert(is_open, frame->count, is_open);
  const bool has_nulls = sne_flags_any(is_unknown, frame->count);
  *result = (sne_vector){expr->type, is_open, has_nulls ? is_unknown : NULL};
  return SNE_OK;
}

// A filter takes cheap conditions first, then expensive ones, and last those that can fail.
enum { CHEAP_TURN, EXPENSIVE_TURN, FALLIBLE_TURN, TURN_COUNT };

static uint32_t turn_of(const sne_expr *condition) {
  if (condition->can_fail) return FALLIBLE_TURN;
  return condition->cost < SNE_COST_EXPENSIVE ? CHEAP_TURN : EXPENSIVE_TURN;
}

sne_status sne_expr_filter(sne_expr *const *conditions, uint32_t count, const sne_frame *frame,
                           const uint8_t **passes) {
  uint8_t *flags;
  SNE_TRY(all_flagged(frame, &flags));
  *passes = flags;
  for (uint32_t turn = 0; turn < TURN_COUNT; turn++) {
    for (uint32_t i = 0; i < count; i++) {
      if (turn_of(conditions[i]) != turn) continue;
      if (!sne_flags_any(flags, frame->count)) return SNE_OK;
      sne_vector condition;
      SNE_TRY(sne_expr_get_where(conditions[i], frame, flags, &condition));
      keep_true(&condition, frame->count, flags);
    }
  }
  return SNE_OK;
}

sne_status sne_expr_case(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const uint32_t count = frame->count;
  void *values;
  uint8_t *nulls;
  uint8_t *is_open;
  uint8_t *is_taken;
  SNE_TRY(zeroed_values(expr, frame, &values));
  SNE_TRY(all_flagged(frame, &nulls));
  SNE_TRY(all_flagged(frame, &is_open));
  SNE_SCRATCH(is_taken, frame->arena, count);
  for (uint32_t i = 0; i < expr->argument_count && sne_flags_any(is_open, count); i++) {
    memcpy(is_taken, is_open, count);
    if (i + 1 < expr->argument_count) {
      sne_vector condition;
      SNE_TRY(sne_expr_get_where(expr->arguments[i++], frame, is_open, &condition));
      keep_true(&condition, count, is_taken);
      sne_flags_remove(is_taken, count, is_open);
    }
    if (!memchr(is_taken, 0, count)) return sne_expr_get(expr->arguments[i], frame, result);
    SNE_TRY(assign_where(expr->arguments[i], frame, is_taken, values, nulls));
  }
  *result = (sne_vector){expr->type, values, sne_flags_any(nulls, count) ? nulls : NULL};
  return SNE_OK;
}

sne_status sne_expr_coalesce(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const uint32_t count = frame->count;
  SNE_TRY(sne_expr_get(expr->arguments[0], frame, result));
  if (!sne_flags_any(result->nulls, count)) return SNE_OK;
  void *values;
  uint8_t *nulls;
  uint8_t *is_open;
  SNE_ASSIGN(values, sne_arena_allocate(frame->arena, (size_t)count * expr->type->width));
  SNE_SCRATCH(nulls, frame->arena, count);
  SNE_SCRATCH(is_open, frame->arena, count);
  sne_vector_copy(result, count, values);
  memcpy(nulls, result->nulls, count);
  for (uint32_t i = 1; i < expr->argument_count && sne_flags_any(nulls, count); i++) {
    memcpy(is_open, nulls, count);
    SNE_TRY(assign_where(expr->arguments[i], frame, is_open, values, nulls));
  }
  *result = (sne_vector){expr->type, values, sne_flags_any(nulls, count) ? nulls : NULL};
  return SNE_OK;
}

// The forms that evaluate an argument only on the rows that earlier ones left undecided.
#include "expr/node.h"
#include "vector/selection.h"

// A row is decided by a value equal to `decisive`; until then, a null makes it unknown.
SNE_VECTORISED static void combine(const uint8_t *values, const uint8_t *nulls, size_t count,
                                   uint8_t decisive, uint8_t *restrict decided,
                                   uint8_t *restrict unknown) {
  for (size_t row = 0; row < count; row++) {
    decided[row] |= (values[row] == decisive) & ~nulls[row];
    unknown[row] = (unknown[row] | nulls[row]) & ~decided[row];
  }
}

static SNE_STATUS connect(sne_expr *expr, const sne_frame *frame, uint8_t decisive,
                          sne_vector *result) {
  const uint32_t count = frame->count;
  uint8_t *decided;
  uint8_t *unknown;
  uint32_t *rows;
  SNE_SCRATCH_ZEROED(decided, frame->arena, count);
  SNE_SCRATCH_ZEROED(unknown, frame->arena, count);
  SNE_SCRATCH(rows, frame->arena, count);
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    sne_expr *operand = expr->arguments[i];
    const uint32_t open = count - (uint32_t)sne_flags_count(decided, count);
    if (!open) break;
    sne_vector value = {0};
    if (open < count && (operand->can_fail || open < count / 8)) {
      void *values;
      uint8_t *nulls;
      SNE_TRY(sne_frame_nulls(frame, expr->type, &values, &nulls));
      sne_flags_to_rows(decided, count, false, rows);
      SNE_TRY(sne_frame_evaluate_into(operand, frame, rows, open, values, nulls));
      value = (sne_vector){expr->type, values, nulls};
    } else {
      SNE_TRY(sne_frame_evaluate_flat(operand, frame, &value));
    }
    combine(value.values, sne_flags_or_none(value.nulls), count, decisive, decided, unknown);
  }
  for (uint32_t row = 0; !decisive && row < count; row++) decided[row] ^= 1;
  *result = (sne_vector){expr->type, decided, sne_flags_any(unknown, count) ? unknown : NULL};
  return SNE_OK;
}

sne_status sne_form_and(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  return connect(expr, frame, 0, result);
}

static sne_status form_or(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  return connect(expr, frame, 1, result);
}

// A result in the making: the rows in `open` are still null.
typedef struct choice {
  void *values;
  uint8_t *nulls;
  uint32_t *open;
  uint32_t open_count;
} choice;

static SNE_STATUS start_choice(const sne_expr *expr, const sne_frame *frame, choice *made) {
  SNE_TRY(sne_frame_nulls(frame, expr->type, &made->values, &made->nulls));
  SNE_SCRATCH(made->open, frame->arena, frame->count);
  memcpy(made->open, sne_all_rows(), frame->count * sizeof *made->open);
  made->open_count = frame->count;
  return SNE_OK;
}

static sne_vector chosen(const sne_expr *expr, const sne_frame *frame, choice made) {
  return (sne_vector){expr->type, made.values,
                      sne_flags_any(made.nulls, frame->count) ? made.nulls : NULL};
}

// The arguments are each condition and its value, and then perhaps a value for the rest.
static sne_status form_case(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  choice made;
  uint32_t *taken;
  SNE_TRY(start_choice(expr, frame, &made));
  SNE_SCRATCH(taken, frame->arena, frame->count);
  uint32_t i = 0;
  for (; i + 1 < expr->argument_count && made.open_count; i += 2) {
    sne_frame narrow;
    sne_vector holds;
    SNE_TRY(sne_frame_narrow(expr, frame, made.open, made.open_count, &narrow));
    SNE_TRY(sne_frame_evaluate_flat(expr->arguments[i], &narrow, &holds));
    const uint8_t *is_true = holds.values;
    const uint8_t *nulls = sne_flags_or_none(holds.nulls);
    uint32_t taken_count = 0;
    for (uint32_t k = 0; k < narrow.count; k++) {
      const uint32_t row = made.open[k];
      made.open[k - taken_count] = taken[taken_count] = row;
      taken_count += is_true[k] & ~nulls[k];
    }
    made.open_count -= taken_count;
    SNE_TRY(sne_frame_evaluate_into(expr->arguments[i + 1], frame, taken, taken_count, made.values,
                                    made.nulls));
  }
  if (expr->argument_count % 2) {
    SNE_TRY(sne_frame_evaluate_into(expr->arguments[expr->argument_count - 1], frame, made.open,
                                    made.open_count, made.values, made.nulls));
  }
  *result = chosen(expr, frame, made);
  return SNE_OK;
}

static sne_status form_coalesce(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  SNE_TRY(sne_frame_evaluate_flat(expr->arguments[0], frame, result));
  if (!result->nulls) return SNE_OK;
  choice made;
  SNE_TRY(start_choice(expr, frame, &made));
  memcpy(made.values, result->values, (size_t)frame->count * expr->type->width);
  memcpy(made.nulls, result->nulls, frame->count);
  for (uint32_t i = 1; i < expr->argument_count && made.open_count; i++) {
    made.open_count = sne_flags_to_rows(made.nulls, frame->count, true, made.open);
    SNE_TRY(sne_frame_evaluate_into(expr->arguments[i], frame, made.open, made.open_count,
                                    made.values, made.nulls));
  }
  *result = chosen(expr, frame, made);
  return SNE_OK;
}

sne_form sne_form_find(const char *name) {
  static const struct {
    const char *name;
    sne_form form;
  } forms[] = {
      {"and", sne_form_and}, {"or", form_or}, {"case", form_case}, {"coalesce", form_coalesce}};
  for (size_t i = 0; i < SNE_LENGTH(forms); i++) {
    if (strcmp(forms[i].name, name) == 0) return forms[i].form;
  }
  return NULL;
}

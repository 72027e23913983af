// Window functions that give the value of one row of the frame.
#include "operator/window_call.h"

#define NO_ROW UINT32_MAX

typedef struct pick {
  sne_window_call base;
  // To ignore nulls in linear time: a range of rows that only moves on, and its values not null.
  uint32_t start;
  uint32_t end;
  uint32_t value_count;
} pick;

SNE_INLINE bool has_value(const sne_window_rows *arguments, uint32_t row) {
  return !sne_vector_is_null(arguments->columns, row - arguments->first);
}

static sne_status extend(pick *self) {
  SNE_TRY(sne_window_rows_load(&self->base.arguments, self->end + 1));
  self->value_count += has_value(&self->base.arguments, self->end++);
  return SNE_OK;
}

static void shrink(pick *self) {
  self->value_count -= has_value(&self->base.arguments, self->start++);
}

// Moves the range on until it ends, or if counting from the end starts, with the row to pick.
// While `may_release`, no earlier row of the batch needs what the range leaves behind.
static sne_status find_value(pick *self, uint32_t start, uint32_t end, bool may_release,
                             uint32_t *picked) {
  const Sne__Plan__FramePick *plan = self->base.plan->pick;
  sne_window_rows *arguments = &self->base.arguments;
  if (self->end <= start) {
    self->start = self->end = start;
    self->value_count = 0;
  }
  while (self->start < start) shrink(self);
  while (self->end < end && (plan->counts_from_end || self->value_count < plan->position)) {
    if (may_release) arguments->released = self->start;
    SNE_TRY(extend(self));
    while (self->start < self->end &&
           (self->value_count > plan->position || !has_value(arguments, self->start))) {
      shrink(self);
    }
  }
  *picked = plan->counts_from_end ? self->start : self->end - 1;
  if (self->value_count < plan->position) *picked = NO_ROW;
  return SNE_OK;
}

static sne_status find_values(pick *self, uint32_t count, sne_frames frames, uint32_t *picked) {
  bool may_release = true;
  for (uint32_t row = 0; row < count; row++) {
    SNE_TRY(find_value(self, frames.starts[row], frames.ends[row], may_release, &picked[row]));
    may_release &= picked[row] == NO_ROW;
  }
  return SNE_OK;
}

static sne_status find_rows(sne_window_call *call, uint32_t count, sne_frames frames,
                            uint32_t *picked) {
  const uint32_t position = call->plan->pick->position;
  const bool counts_from_end = call->plan->pick->counts_from_end;
  uint32_t lowest = NO_ROW, end = 0;
  for (uint32_t row = 0; row < count; row++) {
    const uint32_t at =
        counts_from_end ? frames.ends[row] - position : frames.starts[row] + position - 1;
    picked[row] = frames.ends[row] - frames.starts[row] < position ? NO_ROW : at;
    lowest = SNE_MIN(lowest, picked[row]);
    end = SNE_MAX(end, picked[row] + 1);  // NO_ROW wraps to 0
  }
  if (lowest == NO_ROW) return SNE_OK;
  call->arguments.released = lowest;
  return sne_window_rows_load(&call->arguments, end);
}

// Rows with nothing picked take the value of `defaults`, or are null if there are none.
SNE_INLINE void copy_picked(const sne_window_rows *arguments, const uint32_t *picked,
                            uint32_t count, const sne_vector *defaults, uint8_t *restrict values,
                            uint8_t *restrict nulls, size_t width) {
  for (uint32_t row = 0; row < count; row++) {
    const sne_vector *source = picked[row] == NO_ROW ? defaults : arguments->columns;
    const size_t index = picked[row] == NO_ROW ? row : picked[row] - arguments->first;
    if (source) {
      memcpy(values + row * width, (const uint8_t *)source->values + index * width, width);
      nulls[row] = sne_vector_is_null(source, index);
    } else {
      memset(values + row * width, 0, width);
      nulls[row] = 1;
    }
  }
}

static sne_status compute(sne_window_call *call, const sne_window_batch *current, sne_frames frames,
                          sne_vector *output) {
  pick *self = (pick *)call;
  const Sne__Plan__FramePick *plan = call->plan->pick;
  const sne_type *type = call->arguments.types;
  const uint32_t count = current->input.count;
  uint32_t picked[SNE_BATCH_ROWS];
  if (current->first == 0) self->start = self->end = self->value_count = 0;
  SNE_TRY(plan->ignores_nulls ? find_values(self, count, frames, picked)
                              : find_rows(call, count, frames, picked));

  const sne_vector *defaults =
      plan->n_default_column ? &current->input.columns[plan->default_column[0]] : NULL;
  uint8_t *values, *nulls;
  SNE_SCRATCH(values, &call->owner->scratch, count * type->width);
  SNE_SCRATCH(nulls, &call->owner->scratch, count);
  SNE_WITH_WIDTH(type->width, copy_picked, &call->arguments, picked, count, defaults, values,
                 nulls);
  *output = (sne_vector){.type = type, .values = values, .nulls = nulls};
  return SNE_OK;
}

sne_status sne_window_pick_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                               sne_window_call **call) {
  pick *self;
  SNE_SCRATCH_ZEROED(self, &owner->lasting, 1);
  self->base =
      (sne_window_call){.owner = owner, .plan = plan, .output_count = 1, .compute = compute};
  *call = &self->base;
  return sne_window_rows_init(&self->base.arguments, owner, &plan->pick->column, 1);
}

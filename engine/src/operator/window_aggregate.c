// Aggregate functions over a window's frames. Each distinct frame is computed once.
//
// A frame that starts where the last one did adds only its new rows to that one's state, so whole
// partitions and running frames take linear time. Any other adds all its rows afresh, in Spark's
// order, unless it is wide and the order cannot matter. Then its rows are added backwards, keeping
// the state of each suffix, and the frames that follow are one of those merged with what is new.
#include "function/aggregate/aggregate.h"
#include "operator/window_call.h"
#include "vector/selection.h"

// Narrower frames are cheaper to add up again than to merge.
#define MIN_SUFFIX_ROWS 32
#define ROWS_PER_CANCEL_CHECK (1U << 20)

typedef struct frame_aggregate {
  sne_window_call base;
  sne_aggregate aggregate;
  sne_arena heap;
  sne_vector *slices;  // of the arguments
  size_t unchecked_rows;

  // `tail` is the state of the rows from `split` to `end`.
  uint8_t *tail;
  uint32_t split;
  uint32_t end;
  // State `i` is that of the last `i` rows before `split`.
  sne_buffer suffixes;
} frame_aggregate;

SNE_INLINE void copy_state(uint8_t *to, const uint8_t *from, size_t size) {
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) memcpy(to + i, from + i, sizeof(uint64_t));
}

// Adds at most a batch of rows, which are in view.
SNE_INLINE SNE_STATUS add_rows(frame_aggregate *self, uint32_t first, uint32_t count,
                               uint8_t *state) {
  const sne_window_rows *arguments = &self->base.arguments;
  const size_t offset = first - arguments->first;
  for (uint32_t i = 0; i < arguments->column_count; i++) {
    const sne_vector *column = &arguments->columns[i];
    self->slices[i].values = (const uint8_t *)column->values + offset * column->type->width;
    self->slices[i].nulls = column->nulls ? column->nulls + offset : NULL;
  }
  return self->aggregate.function->update(&self->aggregate, self->slices, count,
                                          (sne_states){.base = state});
}

static sne_status extend_tail(frame_aggregate *self, uint32_t end) {
  sne_window_rows *arguments = &self->base.arguments;
  const bool rereads_rows = self->base.plan->start->kind != SNE__PLAN__FRAME_EDGE__KIND__UNBOUNDED;
  while (self->end < end) {
    const uint32_t count = SNE_MIN(end - self->end, SNE_BATCH_ROWS);
    arguments->released = rereads_rows ? self->split : self->end;
    SNE_TRY(sne_window_rows_load(arguments, self->end + count));
    SNE_TRY(add_rows(self, self->end, count, self->tail));
    self->end += count;
    self->unchecked_rows += count;
    if (self->unchecked_rows >= ROWS_PER_CANCEL_CHECK) {
      self->unchecked_rows = 0;
      SNE_TRY(sne_operator_check_cancelled(self->base.owner));
    }
  }
  return SNE_OK;
}

static void restart_tail(frame_aggregate *self, uint32_t split) {
  memset(self->tail, 0, self->aggregate.state_size);
  self->split = self->end = split;
}

static sne_status build_suffixes(frame_aggregate *self, uint32_t start, uint32_t end) {
  const size_t size = self->aggregate.state_size;
  self->base.arguments.released = start;
  SNE_TRY(sne_window_rows_load(&self->base.arguments, end));
  SNE_TRY(sne_buffer_reserve(&self->suffixes, (end - start + 1) * size));
  uint8_t *state = memset(self->suffixes.data, 0, size);
  for (uint32_t row = end; row-- > start; state += size) {
    copy_state(state + size, state, size);
    SNE_TRY(add_rows(self, row, 1, state + size));
  }
  restart_tail(self, end);
  return SNE_OK;
}

// Leaves the frame as `tail`, after a suffix if it starts before `split`.
static sne_status move_to_frame(frame_aggregate *self, uint32_t start, uint32_t end) {
  if (start > self->split) {
    const bool overlaps_widely = self->end > start && self->end - start >= MIN_SUFFIX_ROWS;
    if (overlaps_widely && self->base.plan->aggregate->is_commutative) {
      return build_suffixes(self, start, end);
    }
    restart_tail(self, start);
  }
  return extend_tail(self, end);
}

// Moves what the states point to, such as the greatest string so far, out of a heap that is mostly
// garbage. The rows of the tail may be gone, so its state is rebuilt from its own outputs.
static sne_status collect_heap(frame_aggregate *self, uint32_t start) {
  const sne_aggregate *aggregate = &self->aggregate;
  if (self->heap.size < SNE_MB || start < self->split) return SNE_OK;
  const sne_states tail = {.base = self->tail, .stride = aggregate->state_size};
  sne_arena old_heap = self->heap;
  sne_vector *outputs;
  SNE_SCRATCH(outputs, &self->base.owner->scratch, aggregate->output_count);
  SNE_TRY(aggregate->function->finish(aggregate, tail, 1, &self->base.owner->scratch, outputs));
  self->heap = (sne_arena){.memory = old_heap.memory};
  memset(self->tail, 0, aggregate->state_size);
  SNE_TRY(aggregate->function->merge(aggregate, outputs, 1, tail));
  sne_arena_free(&old_heap);
  return SNE_OK;
}

static sne_status compute(sne_window_call *call, const sne_window_batch *current, sne_frames frames,
                          sne_vector *outputs) {
  frame_aggregate *self = (frame_aggregate *)call;
  const sne_aggregate *aggregate = &self->aggregate;
  const size_t size = aggregate->state_size;
  const uint32_t count = current->input.count;
  sne_arena *scratch = &call->owner->scratch;
  if (current->first == 0) restart_tail(self, 0);
  SNE_TRY(collect_heap(self, frames.starts[0]));

  // For each distinct frame, the two parts of its state.
  uint8_t *tails, *suffixes = NULL;
  uint32_t *frame_of_row, frame_count = 0;
  SNE_SCRATCH(tails, scratch, count * size);
  SNE_SCRATCH(frame_of_row, scratch, count);
  for (uint32_t row = 0; row < count; row++) {
    const uint32_t start = frames.starts[row], end = frames.ends[row];
    if (row == 0 || start != frames.starts[row - 1] || end != frames.ends[row - 1]) {
      SNE_TRY(move_to_frame(self, start, end));
      copy_state(tails + frame_count * size, self->tail, size);
      if (start < self->split) {
        if (!suffixes) SNE_SCRATCH_ZEROED(suffixes, scratch, count * size);
        copy_state(suffixes + frame_count * size,
                   self->suffixes.data + (self->split - start) * size, size);
      }
      frame_count++;
    }
    frame_of_row[row] = frame_count - 1;
  }

  if (suffixes) {
    SNE_TRY(aggregate->function->finish(aggregate, (sne_states){suffixes, size, NULL}, frame_count,
                                        scratch, outputs));
    SNE_TRY(aggregate->function->merge(aggregate, outputs, frame_count,
                                       (sne_states){tails, size, sne_all_rows()}));
  }
  SNE_TRY(aggregate->function->finish(aggregate, (sne_states){tails, size, NULL}, frame_count,
                                      scratch, outputs));
  for (uint32_t i = 0; frame_count < count && i < call->output_count; i++) {
    SNE_TRY(sne_vector_select(&outputs[i], frame_of_row, count, scratch, &outputs[i]));
  }
  return SNE_OK;
}

sne_status sne_window_aggregate_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                                    sne_window_call **call) {
  const Sne__Plan__AggregateCall *function = plan->aggregate->call;
  frame_aggregate *self;
  SNE_SCRATCH_ZEROED(self, &owner->lasting, 1);
  self->base = (sne_window_call){.owner = owner,
                                 .plan = plan,
                                 .output_count = (uint32_t)function->n_outputs,
                                 .compute = compute};
  *call = &self->base;
  self->heap.memory = self->suffixes.memory = &owner->memory;
  SNE_TRY(sne_window_rows_init(&self->base.arguments, owner, function->arguments,
                               (uint32_t)function->n_arguments));
  SNE_SCRATCH_ZEROED(self->slices, &owner->lasting, function->n_arguments);
  for (size_t i = 0; i < function->n_arguments; i++) {
    self->slices[i].type = &self->base.arguments.types[i];
  }
  SNE_TRY(sne_aggregate_bind(&self->aggregate, function, owner->context->host, &owner->lasting,
                             &self->heap));
  SNE_SCRATCH(self->tail, &owner->lasting, self->aggregate.state_size);
  return SNE_OK;
}

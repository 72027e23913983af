// Computes window functions over sorted input.
//
// It buffers input up to the last partition that begins in a batch, so the buffered rows are whole
// partitions: many small ones or a large one. It then hands them on a batch at a time, with the
// outputs of each call. Beyond what window_rows.h describes, a buffered row takes one byte.
#include "operator/reclaim.h"
#include "operator/window_call.h"
#include "table/order_breaks.h"

typedef struct framed_call {
  sne_window_call *call;
  sne_frame_edge start;
  sne_frame_edge end;
} framed_call;

typedef struct window {
  sne_operator base;
  framed_call *calls;
  uint32_t call_count;
  sne_window_rows current_rows;  // all columns
  sne_window_rows **readers;     // those and each call's
  uint32_t reader_count;

  // The child's latest batch, of which the first `taken` rows have been buffered.
  sne_order_breaks finder;
  sne_batch input;
  uint8_t input_breaks[SNE_BATCH_ROWS];
  uint32_t taken;

  sne_store buffered;  // empty if the rows have spilled
  bool is_buffering;
  bool has_spilled;
  uint32_t max_rows;  // of a batch, so that one of the buffered rows is small enough to load
  sne_buffer breaks;  // one for each buffered row
  uint32_t given;     // buffered rows handed on
  sne_window_batch *current;
  bool is_paced;  // some call may make a long value for each row
  sne_pace pace;
} window;

static sne_status spill_batch(window *self, const sne_batch *batch) {
  for (uint32_t i = 0; i < self->reader_count; i++) {
    SNE_TRY(sne_window_rows_spill(self->readers[i], batch));
  }
  return SNE_OK;
}

static sne_status spill_buffered(window *self) {
  sne_store *buffered = &self->buffered;
  for (uint32_t row = 0; row < buffered->count; row += SNE_BATCH_ROWS) {
    sne_batch batch;
    sne_arena_reset(&self->base.scratch);
    SNE_TRY(sne_store_slice(buffered, row, &self->base.scratch, &batch));
    SNE_TRY(spill_batch(self, &batch));
  }
  sne_store_clear(buffered);
  self->has_spilled = true;
  return SNE_OK;
}

static sne_status spill_if_full(window *self) {
  bool has_room;
  SNE_TRY(sne_operator_may_grow(&self->base, sne_store_growth(&self->buffered), &has_room));
  return has_room ? SNE_OK : spill_buffered(self);
}

// Buffers the rows of the input up to `end`.
static sne_status take_input(window *self, uint32_t end) {
  const uint32_t count = end - self->taken;
  if (count == 0) return SNE_OK;
  if (self->breaks.size + count > SNE_STORE_MAX_ROWS) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a window's partition has more than %u rows",
                    SNE_STORE_MAX_ROWS);
  }
  sne_batch batch;
  SNE_TRY(sne_batch_slice(&self->input, self->taken, count, &self->base.scratch, &batch));
  SNE_TRY(sne_buffer_append(&self->breaks, self->input_breaks + self->taken, count));
  self->taken = end;
  if (self->base.context->has_long_values) {
    const size_t fitting = SNE_BATCH_BYTES * count / (sne_batch_string_bytes(&batch) + 1) + 1;
    self->max_rows = (uint32_t)SNE_MIN(self->max_rows, fitting);
  }
  return self->has_spilled ? spill_batch(self, &batch) : sne_store_append(&self->buffered, &batch);
}

// Buffers the next partitions, or no rows at the end.
static sne_status buffer_partitions(window *self) {
  for (uint32_t i = 0; i < self->reader_count; i++) sne_window_rows_stop(self->readers[i]);
  // The arrays of one large partition would otherwise crowd out the other operators.
  if (sne_store_size(&self->buffered) > SNE_MEMORY_FLOOR / 2) sne_store_clear(&self->buffered);
  sne_store_reset(&self->buffered);
  self->is_buffering = true;
  self->has_spilled = false;
  self->max_rows = SNE_BATCH_ROWS;
  self->breaks.size = self->given = 0;
  for (;;) {
    SNE_TRY(take_input(self, self->input.count));
    SNE_TRY(sne_operator_next(self->base.children[0], &self->input));
    self->taken = 0;
    if (self->input.count == 0) break;
    sne_arena_reset(&self->base.scratch);
    SNE_TRY(sne_order_breaks_mark(&self->finder, &self->input, &self->base.scratch,
                                  self->input_breaks));
    const uint8_t *last_start = memrchr(self->input_breaks, SNE_BREAK_PARTITION, self->input.count);
    if (last_start) {
      SNE_TRY(take_input(self, (uint32_t)(last_start - self->input_breaks)));
      if (self->breaks.size) break;
    } else if (!self->has_spilled) {
      SNE_TRY(spill_if_full(self));
    }
  }
  self->is_buffering = false;
  for (uint32_t i = 0; i < self->reader_count; i++) {
    SNE_TRY(sne_window_rows_start(self->readers[i], &self->buffered));
  }
  return SNE_OK;
}

// Finds the group of each current row, where groups begin at breaks of at least `level`. On entry,
// `starts` and `ends` are those of the batch before, which had `previous_count` rows.
static void find_groups(const window *self, uint32_t previous_count, uint8_t level,
                        uint32_t *restrict starts, uint32_t *restrict ends) {
  const uint8_t *breaks = self->breaks.data;
  const uint32_t first = self->current->first, count = self->current->input.count;
  uint32_t start = first ? starts[previous_count - 1] : 0;
  uint32_t end = SNE_MAX(first ? ends[previous_count - 1] : 0, first + count);
  while (end < self->breaks.size && breaks[end] < level) end++;
  for (uint32_t row = 0; row < count; row++) {
    start = breaks[first + row] >= level ? first + row : start;
    starts[row] = start;
  }
  for (uint32_t row = count; row-- > 0;) {
    ends[row] = end;
    end = breaks[first + row] >= level ? first + row : end;
  }
}

static sne_status advance_current(window *self) {
  sne_window_batch *current = self->current;
  sne_window_rows *rows = &self->current_rows;
  const uint32_t previous_count = current->input.count;
  const uint32_t remaining = (uint32_t)self->breaks.size - self->given;
  if (self->is_paced) sne_pace_adjust(&self->pace, &self->base.scratch);
  const uint32_t most = SNE_MIN(self->max_rows, self->is_paced ? self->pace.max_rows : UINT32_MAX);
  // Buffered rows are often a few more than a batch: make two of similar size.
  const uint32_t count = remaining <= most ? remaining : SNE_MIN(remaining / 2, most);
  self->pace.last_rows = count;
  current->first = rows->released = self->given;
  current->breaks = self->breaks.data + self->given;
  self->given += count;
  SNE_TRY(sne_window_rows_load(rows, self->given));
  const sne_batch in_view = {rows->columns, rows->column_count, self->given - rows->first};
  SNE_TRY(sne_batch_slice(&in_view, current->first - rows->first, count, &self->base.scratch,
                          &current->input));
  find_groups(self, previous_count, SNE_BREAK_PARTITION, current->partition_starts,
              current->partition_ends);
  find_groups(self, previous_count, SNE_BREAK_PEERS, current->peer_starts, current->peer_ends);
  return SNE_OK;
}

static sne_status window_next(sne_operator *base, sne_batch *batch) {
  window *self = (window *)base;
  if (self->given == self->breaks.size) SNE_TRY(buffer_partitions(self));
  if (self->breaks.size == 0) return SNE_OK;
  SNE_TRY(advance_current(self));

  sne_vector *columns;
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  uint32_t column = 0;
  for (; column < base->node->window->passed_columns; column++) {
    columns[column] = self->current->input.columns[column];
  }
  for (uint32_t i = 0; i < self->call_count; i++) {
    framed_call *framed = &self->calls[i];
    sne_frames frames;
    SNE_TRY(sne_frames_find(&framed->start, &framed->end, self->current, &frames));
    SNE_TRY(framed->call->compute(framed->call, self->current, frames, columns + column));
    column += framed->call->output_count;
  }
  *batch = (sne_batch){columns, base->column_count, self->current->input.count};
  return SNE_OK;
}

static sne_status open_call(window *self, const Sne__Plan__WindowCall *plan, framed_call *framed) {
  switch (plan->function_case) {
    case SNE__PLAN__WINDOW_CALL__FUNCTION_RANKING:
      SNE_TRY(sne_window_ranking_new(&self->base, plan, &framed->call));
      break;
    case SNE__PLAN__WINDOW_CALL__FUNCTION_PICK:
      SNE_TRY(sne_window_pick_new(&self->base, plan, &framed->call));
      break;
    case SNE__PLAN__WINDOW_CALL__FUNCTION_AGGREGATE:
      SNE_TRY(sne_window_aggregate_new(&self->base, plan, &framed->call));
      break;
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "a window call has no function");
  }
  static const Sne__Plan__FrameEdge unbounded = SNE__PLAN__FRAME_EDGE__INIT;
  SNE_TRY(sne_frame_edge_init(&framed->start, &self->base, plan->start ? plan->start : &unbounded,
                              false));
  SNE_TRY(sne_frame_edge_init(&framed->end, &self->base, plan->end ? plan->end : &unbounded, true));
  self->readers[self->reader_count++] = &framed->call->arguments;
  self->readers[self->reader_count++] = &framed->start.keys;
  self->readers[self->reader_count++] = &framed->end.keys;
  return SNE_OK;
}

static sne_status window_open(sne_operator *base) {
  window *self = (window *)base;
  const Sne__Plan__Window *plan = base->node->window;
  const sne_operator *child = base->children[0];
  self->breaks.memory = &base->memory;
  SNE_SCRATCH(self->current, &base->lasting, 1);
  self->current->input.count = 0;
  SNE_TRY(sne_store_init(&self->buffered, &base->memory, child->types, child->column_count));
  SNE_TRY(sne_order_breaks_init(&self->finder, &base->memory, child->types, plan->partition_keys,
                                (uint32_t)plan->n_partition_keys, plan->order_keys,
                                (uint32_t)plan->n_order_keys));

  uint32_t *all_columns;
  SNE_SCRATCH(all_columns, &base->lasting, child->column_count);
  for (uint32_t column = 0; column < child->column_count; column++) all_columns[column] = column;
  SNE_TRY(sne_window_rows_init(&self->current_rows, base, all_columns, child->column_count));
  SNE_SCRATCH(self->readers, &base->lasting, 1 + 3 * plan->n_calls);
  self->readers[self->reader_count++] = &self->current_rows;

  self->call_count = (uint32_t)plan->n_calls;
  SNE_SCRATCH(self->calls, &base->lasting, self->call_count);
  for (uint32_t i = 0; i < self->call_count; i++) {
    SNE_TRY(open_call(self, plan->calls[i], &self->calls[i]));
  }
  for (uint32_t column = plan->passed_columns; column < base->column_count; column++) {
    self->is_paced |= base->types[column].storage == SNE_VIEW;
  }
  return SNE_OK;
}

static sne_status window_spill(sne_operator *base) {
  window *self = (window *)base;
  return self->is_buffering && self->buffered.count ? spill_buffered(self) : SNE_OK;
}

static void window_close(sne_operator *base) {
  window *self = (window *)base;
  for (uint32_t i = 0; i < self->reader_count; i++) sne_window_rows_stop(self->readers[i]);
}

const sne_operator_class sne_window_class = {
    .size = sizeof(window),
    .open = window_open,
    .next = window_next,
    .spill = window_spill,
    .close = window_close,
};

// The leaves that read the streams of one of the host's inputs: of UnsafeRows, of the host's
// columns, or of blocks.
#include "format/block.h"
#include "format/host_columns.h"
#include "format/unsafe_row.h"
#include "operator/operator.h"

// A key filter that passes more than this share of a batch is not tried on the next few.
#define MAX_PASSING_PERCENT 70
#define BATCHES_BETWEEN_TRIALS 63

typedef struct held_filter {
  const sne_key_filter *filter;
  uint32_t column;
  uint32_t batches_to_skip;
  struct held_filter *next;
} held_filter;

typedef struct stream_input {
  sne_operator base;
  uint32_t input;
  sne_stream stream;
  bool has_ended;
  held_filter *filters;
} stream_input;

static sne_status open_input(sne_operator *base) {
  stream_input *self = (stream_input *)base;
  const Sne__Plan__Node *node = base->node;
  switch (node->operator_case) {
    case SNE__PLAN__NODE__OPERATOR_ROW_INPUT: self->input = node->row_input->input; break;
    case SNE__PLAN__NODE__OPERATOR_COLUMN_INPUT: self->input = node->column_input->input; break;
    default: self->input = node->block_input->input;
  }
  self->stream = (sne_stream){
      .host = base->context->host, .handle = SNE_NO_HANDLE, .buffer.memory = &base->memory};
  return SNE_OK;
}

static sne_status next_stream(stream_input *self) {
  const sne_host *host = self->stream.host;
  sne_handle handle;
  SNE_TRY(host->next_stream(host->self, self->input, &handle));
  sne_stream_start(&self->stream, handle);
  self->has_ended = handle == SNE_NO_HANDLE;
  return SNE_OK;
}

static sne_status next_from_host(sne_operator *base, sne_batch *batch) {
  stream_input *self = (stream_input *)base;
  const bool has_rows = base->node->operator_case == SNE__PLAN__NODE__OPERATOR_ROW_INPUT;
  while (!self->has_ended) {
    SNE_TRY((has_rows ? sne_unsafe_rows_next : sne_host_columns_next)(
        &self->stream, base->types, base->column_count, &base->scratch, batch));
    if (batch->count) break;
    SNE_TRY(next_stream(self));
  }
  base->metrics[SNE_METRIC_IO_BYTES] = (int64_t)self->stream.bytes_read;
  return SNE_OK;
}

static sne_status merge_blocks(stream_input *self, sne_batch *batch) {
  sne_operator *base = &self->base;
  sne_block_reader reader;
  SNE_TRY(sne_block_reader_begin(&reader, base->types, base->column_count, &base->scratch));
  while (!self->has_ended) {
    SNE_TRY(sne_block_reader_fill(&reader, &self->stream));
    if (reader.is_full) break;
    SNE_TRY(next_stream(self));
  }
  base->metrics[SNE_METRIC_IO_BYTES] = (int64_t)self->stream.bytes_read;
  return sne_block_reader_finish(&reader, batch);
}

static sne_status apply_filters(stream_input *self, sne_batch *batch) {
  for (held_filter *held = self->filters; held && batch->count; held = held->next) {
    if (held->batches_to_skip) {
      held->batches_to_skip--;
      continue;
    }
    uint32_t *rows;
    SNE_SCRATCH(rows, &self->base.scratch, SNE_BATCH_ROWS);
    const uint32_t count =
        sne_key_filter_select(held->filter, &batch->columns[held->column], batch->count, rows);
    if (100 * count > MAX_PASSING_PERCENT * batch->count) {
      held->batches_to_skip = held->filter->is_narrowing ? 0 : BATCHES_BETWEEN_TRIALS;
      continue;
    }
    self->base.metrics[SNE_METRIC_KEY_FILTERED_ROWS] += batch->count - count;
    SNE_TRY(sne_batch_select(batch, rows, count, &self->base.scratch, batch));
  }
  return SNE_OK;
}

static sne_status next_from_blocks(sne_operator *base, sne_batch *batch) {
  stream_input *self = (stream_input *)base;
  for (;;) {
    SNE_TRY(merge_blocks(self, batch));
    SNE_TRY(apply_filters(self, batch));
    if (batch->count || self->has_ended) return SNE_OK;
    SNE_TRY(sne_operator_check_cancelled(base));
    sne_arena_reset(&base->scratch);
  }
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  stream_input *self = (stream_input *)base;
  held_filter *held;
  SNE_SCRATCH(held, &base->lasting, 1);
  *held = (held_filter){.filter = filter, .column = column, .next = self->filters};
  self->filters = held;
  return SNE_OK;
}

const sne_operator_class sne_row_input_class = {
    .size = sizeof(stream_input), .open = open_input, .next = next_from_host};
const sne_operator_class sne_column_input_class = {
    .size = sizeof(stream_input), .open = open_input, .next = next_from_host};
const sne_operator_class sne_block_input_class = {.size = sizeof(stream_input),
                                                  .open = open_input,
                                                  .next = next_from_blocks,
                                                  .take_filter = take_filter};

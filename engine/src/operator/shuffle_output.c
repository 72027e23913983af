// The root of a shuffle's map stage. Rows are staged until there are enough for a block of useful
// size in each partition, then counting-sorted by partition and encoded as one run. Nothing is kept
// per partition but a counter, so thousands of partitions and tiny inputs are both cheap.
#include "format/row_checksum.h"
#include "format/shuffle_buffer.h"
#include "format/unsafe_row.h"
#include "operator/partitioner.h"
#include "operator/reclaim.h"
#include "vector/selection.h"

// Less staging stays in cache; more makes larger blocks.
#define STAGED_BYTES_PER_PARTITION (12 * SNE_KB)
#define MIN_STAGED_BYTES (512 * SNE_KB)
#define MAX_STAGED_BYTES (32 * SNE_MB)

typedef struct shuffle_output {
  sne_operator base;
  sne_partitioner partitioner;
  sne_store staged;
  sne_buffer staged_partitions;  // a uint32_t for each row
  size_t row_width;
  sne_buffer sorted;  // the staged columns, in partition order
  uint32_t *ends;     // for each partition
  sne_shuffle_buffer buffer;
  bool has_all_rows;
} shuffle_output;

static sne_status open_shuffle_output(sne_operator *base) {
  shuffle_output *self = (shuffle_output *)base;
  const Sne__Plan__ShuffleOutput *plan = base->node->shuffle_output;
  self->staged_partitions.memory = &base->memory;
  self->sorted.memory = &base->memory;
  self->buffer = (sne_shuffle_buffer){.host = base->context->host,
                                      .memory = &base->memory,
                                      .partition_count = plan->partition_count,
                                      .spilled_bytes = &base->metrics[SNE_METRIC_SPILLED_BYTES]};
  self->row_width = sizeof(uint32_t);
  for (uint32_t c = 0; c < base->column_count; c++) self->row_width += base->types[c].width;
  SNE_NEW(self->ends, &base->memory, plan->partition_count);
  SNE_TRY(sne_store_init(&self->staged, &base->memory, base->types, base->column_count));
  return sne_partitioner_init(&self->partitioner, plan, base->children[0]->types,
                              base->context->partition, &base->lasting);
}

// Turns each row's partition into its place in partition order, keeping the order within one.
static void rank_rows(uint32_t *restrict partitions, uint32_t count, uint32_t *restrict ends,
                      uint32_t partition_count) {
  memset(ends, 0, partition_count * sizeof *ends);
  for (uint32_t i = 0; i < count; i++) ends[partitions[i]]++;
  for (uint32_t p = 0, start = 0; p < partition_count; p++) {
    const uint32_t size = ends[p];
    ends[p] = start;
    start += size;
  }
  for (uint32_t i = 0; i < count; i++) partitions[i] = ends[partitions[i]]++;
}

// `sorted` has room.
static void *scatter_to(sne_buffer *sorted, const void *values, uint32_t width,
                        const uint32_t *places, uint32_t count) {
  uint8_t *out = sorted->data + sorted->size;
  sorted->size += sne_round_up((size_t)count * width, SNE_PADDING);
  sne_scatter(values, width, places, count, out);
  return out;
}

static sne_status encode_staged(shuffle_output *self) {
  const uint32_t count = self->staged.count;
  const uint32_t column_count = self->base.column_count;
  if (!count) return SNE_OK;
  uint32_t *places = (uint32_t *)self->staged_partitions.data;
  rank_rows(places, count, self->ends, self->buffer.partition_count);

  self->sorted.size = 0;
  SNE_TRY(sne_buffer_reserve(&self->sorted, count * (self->row_width + column_count) +
                                                (size_t)column_count * 2 * SNE_PADDING));
  sne_vector *columns;
  SNE_SCRATCH(columns, &self->base.scratch, column_count);
  for (uint32_t c = 0; c < column_count; c++) {
    sne_vector column = self->staged.columns[c];
    column.values = scatter_to(&self->sorted, column.values, column.type->width, places, count);
    if (column.nulls) column.nulls = scatter_to(&self->sorted, column.nulls, 1, places, count);
    columns[c] = column;
  }
  const sne_batch rows = {columns, column_count, count};
  self->base.metrics[SNE_METRIC_ROW_BYTES] += (int64_t)sne_records_size(&rows);
  SNE_TRY(sne_shuffle_buffer_add(&self->buffer, &rows, self->ends));
  sne_store_reset(&self->staged);
  self->staged_partitions.size = 0;
  sne_arena_reset(&self->base.scratch);
  return SNE_OK;
}

static void free_staging(shuffle_output *self) {
  sne_store_clear(&self->staged);
  sne_buffer_free(&self->staged_partitions);
  sne_buffer_free(&self->sorted);
}

static sne_status spill(sne_operator *base) {
  shuffle_output *self = (shuffle_output *)base;
  if (self->has_all_rows) return SNE_OK;
  SNE_TRY(encode_staged(self));
  free_staging(self);
  return sne_shuffle_buffer_spill(&self->buffer);
}

static sne_status stage(shuffle_output *self, const sne_batch *batch) {
  sne_buffer *partitions = &self->staged_partitions;
  SNE_TRY(sne_buffer_reserve(partitions, batch->count * sizeof(uint32_t)));
  uint32_t *assigned = (uint32_t *)(partitions->data + partitions->size);
  sne_partitioner_assign(&self->partitioner, batch, assigned);
  if (self->base.node->shuffle_output->has_row_checksum) {
    const sne_batch rows = {batch->columns, self->base.column_count, batch->count};
    sne_row_checksum_add(&rows, assigned, &self->base.metrics[SNE_METRIC_ROW_CHECKSUM]);
  }
  partitions->size += batch->count * sizeof(uint32_t);
  SNE_TRY(sne_store_append(&self->staged, batch));

  // The staged rows are yet to be sorted and encoded, each of which takes up to their size again.
  const size_t size = self->staged.count * self->row_width + self->staged.strings.size;
  bool may_grow;
  SNE_TRY(sne_operator_may_grow(&self->base, 2 * size, &may_grow));
  if (!may_grow) return spill(&self->base);
  // The arena keeps a chunk when it is reset, which must not count as staged.
  const size_t unused = (size_t)(self->staged.strings.end - self->staged.strings.next);
  const size_t wanted = self->buffer.partition_count * STAGED_BYTES_PER_PARTITION;
  const size_t enough = SNE_MIN(SNE_MAX(wanted, MIN_STAGED_BYTES), MAX_STAGED_BYTES);
  return size - unused >= enough ? encode_staged(self) : SNE_OK;
}

static sne_status take_all_rows(shuffle_output *self) {
  for (;;) {
    sne_batch batch;
    SNE_TRY(sne_operator_next(self->base.children[0], &batch));
    if (!batch.count) break;
    SNE_TRY(stage(self, &batch));
  }
  SNE_TRY(encode_staged(self));
  free_staging(self);
  self->has_all_rows = true;
  return sne_shuffle_buffer_finish(&self->buffer);
}

static sne_status next_piece(sne_operator *base, sne_piece *piece) {
  shuffle_output *self = (shuffle_output *)base;
  if (!self->has_all_rows) SNE_TRY(take_all_rows(self));
  SNE_TRY(sne_shuffle_buffer_next(&self->buffer, piece));
  base->metrics[SNE_METRIC_IO_BYTES] += (int64_t)piece->bytes.size;
  return SNE_OK;
}

static void close_shuffle_output(sne_operator *base) {
  sne_shuffle_buffer_close(&((shuffle_output *)base)->buffer);
}

const sne_operator_class sne_shuffle_output_class = {.size = sizeof(shuffle_output),
                                                     .open = open_shuffle_output,
                                                     .next_piece = next_piece,
                                                     .spill = spill,
                                                     .close = close_shuffle_output};

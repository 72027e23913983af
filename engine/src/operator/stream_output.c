// The roots that hand out their child's rows as they come: as UnsafeRows, or as blocks.
#include "format/block.h"
#include "format/row_checksum.h"
#include "format/unsafe_row.h"
#include "operator/operator.h"

// A piece of blocks is filled to this size, to keep the host's calls and objects few.
#define MIN_BLOCKS_SIZE (128 * SNE_KB)
// A batch of long rows is cut into pieces of at most this size, or of one row.
#define MAX_ROWS_SIZE (4 * SNE_MB)

typedef struct stream_output {
  sne_operator base;
  sne_batch batch;
  uint32_t offset;  // of the batch's first row that has not been written
  sne_buffer piece;
  sne_block_hints *hints;
} stream_output;

static sne_status open_output(sne_operator *base) {
  stream_output *self = (stream_output *)base;
  self->piece.memory = &base->memory;
  SNE_NEW(self->hints, &base->memory, base->column_count);
  return SNE_OK;
}

// Leaves `batch` without rows only at the end.
static sne_status ensure_rows(stream_output *self) {
  if (self->offset < self->batch.count) return SNE_OK;
  self->offset = 0;
  SNE_TRY(sne_operator_next(self->base.children[0], &self->batch));
  self->batch.column_count = self->base.column_count;
  return SNE_OK;
}

static void hand_out(stream_output *self, uint64_t row_count, sne_piece *piece) {
  *piece = (sne_piece){{self->piece.data, self->piece.size}, 0, row_count};
  self->base.metrics[SNE_METRIC_IO_BYTES] += (int64_t)self->piece.size;
  self->piece.size = 0;
}

// At most one batch at a time: the host may stop reading, as under a limit.
static sne_status next_rows(sne_operator *base, sne_piece *piece) {
  stream_output *self = (stream_output *)base;
  SNE_TRY(ensure_rows(self));
  if (!self->batch.count) return SNE_OK;
  sne_batch rows;
  SNE_TRY(sne_batch_slice(&self->batch, self->offset, self->batch.count - self->offset,
                          &base->scratch, &rows));
  while (rows.count > 1 && sne_records_size(&rows) > MAX_ROWS_SIZE) rows.count /= 2;
  SNE_TRY(sne_unsafe_rows_write(&rows, &base->scratch, &self->piece));
  self->offset += rows.count;
  hand_out(self, rows.count, piece);
  return SNE_OK;
}

static void measure(sne_operator *base, const sne_batch *rows) {
  base->metrics[SNE_METRIC_ROW_BYTES] += (int64_t)sne_records_size(rows);
  if (base->node->block_output->has_row_checksum) {
    sne_row_checksum_add(rows, NULL, &base->metrics[SNE_METRIC_ROW_CHECKSUM]);
  }
}

static sne_status next_blocks(sne_operator *base, sne_piece *piece) {
  stream_output *self = (stream_output *)base;
  uint64_t row_count = 0;
  while (self->piece.size < MIN_BLOCKS_SIZE) {
    SNE_TRY(ensure_rows(self));
    if (!self->batch.count) break;
    const uint32_t first = self->offset;
    if (!first) measure(base, &self->batch);
    SNE_TRY(
        sne_block_write(&self->batch, &self->offset, self->batch.count, self->hints, &self->piece));
    row_count += self->offset - first;
  }
  hand_out(self, row_count, piece);
  return SNE_OK;
}

const sne_operator_class sne_row_output_class = {
    .size = sizeof(stream_output), .open = open_output, .next_piece = next_rows};
const sne_operator_class sne_block_output_class = {
    .size = sizeof(stream_output), .open = open_output, .next_piece = next_blocks};

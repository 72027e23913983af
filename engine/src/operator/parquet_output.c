// The root of a write: cuts its child's rows into files, and hands out their keys and bytes.
#include "format/parquet/write/writer.h"
#include "format/unsafe_row.h"
#include "operator/reclaim.h"
#include "table/order_breaks.h"

// A piece's partition says what it holds.
enum { FILE_BYTES, FILE_KEY };

typedef struct parquet_output {
  sne_operator base;
  const Sne__Plan__ParquetOutput *plan;
  sne_parquet_writer *writer;
  sne_type *key_types;
  sne_order_breaks breaks;
  sne_buffer key;

  sne_batch batch;
  uint32_t offset;  // of the batch's first row that has not been written
  uint8_t starts_file[SNE_BATCH_ROWS];

  bool is_in_file;
  uint64_t file_rows;
  uint64_t unreported_rows;
  bool is_asked_for_memory;
} parquet_output;

static sne_status open_parquet_output(sne_operator *base) {
  parquet_output *self = (parquet_output *)base;
  const Sne__Plan__ParquetOutput *plan = self->plan = base->node->parquet_output;
  const uint32_t key_count = (uint32_t)plan->n_key_columns;
  self->key.memory = &base->memory;
  uint32_t *positions;
  SNE_NEW(positions, &base->memory, key_count);
  SNE_NEW(self->key_types, &base->memory, key_count);
  for (uint32_t key = 0; key < key_count; key++) {
    // Floats are compared as integers, since -0.0 and 0.0 name different directories.
    const sne_type *type = &base->children[0]->types[plan->key_columns[key]];
    self->key_types[key] = type->kind == SNE_FLOAT    ? *sne_type_of(SNE_INT)
                           : type->kind == SNE_DOUBLE ? *sne_type_of(SNE_LONG)
                                                      : *type;
    positions[key] = key;
  }
  SNE_TRY(sne_order_breaks_init(&self->breaks, &base->memory, self->key_types, positions, key_count,
                                NULL, 0));
  return sne_parquet_writer_new(plan, &base->expressions, &self->writer);
}

// Some columns of `count` rows from the current one on.
static sne_status view(parquet_output *self, const uint32_t *columns, size_t column_count,
                       uint32_t count, sne_batch *rows) {
  sne_arena *scratch = &self->base.scratch;
  sne_arena_reset(scratch);
  SNE_TRY(sne_batch_project(&self->batch, columns, (uint32_t)column_count, scratch, rows));
  return sne_batch_slice(rows, self->offset, count, scratch, rows);
}

// Leaves `batch` without rows only at the end.
static sne_status ensure_rows(parquet_output *self) {
  const Sne__Plan__ParquetOutput *plan = self->plan;
  if (self->offset < self->batch.count) return SNE_OK;
  self->offset = 0;
  SNE_TRY(sne_operator_next(self->base.children[0], &self->batch));
  if (!self->batch.count || !plan->n_key_columns) return SNE_OK;
  sne_batch keys;
  SNE_TRY(view(self, plan->key_columns, plan->n_key_columns, self->batch.count, &keys));
  for (uint32_t key = 0; key < keys.column_count; key++) {
    ((sne_vector *)keys.columns)[key].type = &self->key_types[key];
  }
  return sne_order_breaks_mark(&self->breaks, &keys, &self->base.scratch, self->starts_file);
}

static sne_status start_file(parquet_output *self, sne_piece *piece) {
  sne_batch key;
  SNE_TRY(view(self, self->plan->key_columns, self->plan->n_key_columns, 1, &key));
  self->key.size = 0;
  SNE_TRY(sne_unsafe_rows_write(&key, &self->base.scratch, &self->key));
  *piece = (sne_piece){{self->key.data, self->key.size}, FILE_KEY};
  self->starts_file[self->offset] = SNE_BREAK_NONE;
  self->is_in_file = true;
  self->file_rows = 0;
  return SNE_OK;
}

// How many of the batch's next rows belong to the current file.
static uint32_t rows_for_file(const parquet_output *self) {
  const uint8_t *next = self->starts_file + self->offset;
  const size_t left = self->batch.count - self->offset;
  const uint8_t *end = memchr(next, SNE_BREAK_PARTITION, left);
  const size_t count = end ? (size_t)(end - next) : left;
  const uint64_t most = self->plan->max_file_rows;
  return (uint32_t)(most ? SNE_MIN(count, most - self->file_rows) : count);
}

static sne_status write_rows(parquet_output *self, uint32_t available) {
  const uint32_t room = sne_parquet_writer_room(self->writer);
  const uint32_t count = SNE_MIN(available, room);
  sne_batch rows;
  SNE_TRY(view(self, self->plan->data_columns, self->plan->n_data_columns, count, &rows));
  SNE_TRY(sne_parquet_writer_add(self->writer, &rows));
  self->offset += count;
  self->file_rows += count;
  self->unreported_rows += count;

  bool may_grow;
  SNE_TRY(sne_operator_may_grow(&self->base, sne_parquet_writer_growth(self->writer), &may_grow));
  if (may_grow && !self->is_asked_for_memory) return SNE_OK;
  self->is_asked_for_memory = false;
  return sne_parquet_writer_shrink(self->writer);
}

static sne_status next_piece(sne_operator *base, sne_piece *piece) {
  parquet_output *self = (parquet_output *)base;
  for (;;) {
    SNE_TRY(sne_parquet_writer_take(self->writer, &piece->bytes));
    if (piece->bytes.size) {
      *piece = (sne_piece){piece->bytes, FILE_BYTES, self->unreported_rows};
      self->unreported_rows = 0;
      return SNE_OK;
    }
    SNE_TRY(ensure_rows(self));
    if (!self->is_in_file) return self->batch.count ? start_file(self, piece) : SNE_OK;
    const uint32_t available = rows_for_file(self);
    self->is_in_file = available > 0;
    SNE_TRY(available ? write_rows(self, available) : sne_parquet_writer_end_file(self->writer));
  }
}

// A row group can leave only as pieces, so that waits for the next rows.
static sne_status spill(sne_operator *base) {
  ((parquet_output *)base)->is_asked_for_memory = true;
  return SNE_OK;
}

static void close_parquet_output(sne_operator *base) {
  sne_parquet_writer_close(((parquet_output *)base)->writer);
}

const sne_operator_class sne_parquet_output_class = {.size = sizeof(parquet_output),
                                                     .open = open_parquet_output,
                                                     .next_piece = next_piece,
                                                     .spill = spill,
                                                     .close = close_parquet_output};

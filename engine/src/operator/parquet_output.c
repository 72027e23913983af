// The root of a write: cuts its child's rows into files, and hands out their keys and bytes.
//
// Keys are numbered as they arrive, and files go out in that order. Rows that come sorted by key
// stream through one writer. Others are first read to their end, into drafts or else a sorter.
#include "format/unsafe_row.h"
#include "operator/file_drafts.h"
#include "operator/sorter.h"
#include "table/key_table.h"
#include "vector/selection.h"

// A piece's partition says what it holds.
enum { FILE_BYTES, FILE_KEY };

typedef struct parquet_output {
  sne_operator base;
  const Sne__Plan__ParquetOutput *plan;
  sne_parquet_workshop workshop;
  sne_parquet_writer *spare;  // for the files that have no draft
  sne_key_table *key_table;
  sne_file_drafts drafts;
  Sne__Plan__SortKey by_key;
  Sne__Plan__SortKey *order;
  sne_sorter sorter;
  bool is_asked_for_memory;

  // The current rows: the data columns, and after them the keys' numbers.
  sne_vector *columns;
  sne_batch rows;
  uint32_t keys[SNE_BATCH_ROWS];
  uint32_t offset;  // of the first that has not been written

  // The current file, or the last.
  bool is_in_file;
  uint32_t key;
  sne_buffer key_row;
  sne_file_draft *draft;  // NULL if it has none
  uint32_t next_draft;
  sne_parquet_writer *writer;
  uint64_t file_rows;
  uint64_t unreported_rows;
} parquet_output;

static sne_status open_parquet_output(sne_operator *base) {
  parquet_output *self = (parquet_output *)base;
  const Sne__Plan__ParquetOutput *plan = self->plan = base->node->parquet_output;
  if (base->column_count != plan->n_data_columns + 1 || !plan->max_file_rows) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan's Parquet output is malformed");
  }
  self->workshop = sne_parquet_workshop_for(plan, &base->expressions);
  self->key_row.memory = &base->memory;
  SNE_NEW(self->columns, &base->memory, base->column_count);
  self->rows = (sne_batch){self->columns, (uint32_t)plan->n_data_columns};
  SNE_TRY(sne_parquet_writer_new(&self->workshop, &self->spare));
  self->writer = self->spare;

  sne_type *key_types;
  SNE_NEW(key_types, &base->memory, plan->n_key_columns);
  for (size_t i = 0; i < plan->n_key_columns; i++) {
    key_types[i] = base->children[0]->types[plan->key_columns[i]];
  }
  SNE_TRY(
      sne_key_table_new(&base->memory, key_types, (uint32_t)plan->n_key_columns, &self->key_table));
  SNE_TRY(sne_file_drafts_init(&self->drafts, base, &self->workshop,
                               sne_parquet_writer_leaf_count(self->spare)));
  self->by_key = (Sne__Plan__SortKey)SNE__PLAN__SORT_KEY__INIT;
  self->by_key.column = self->rows.column_count;
  self->order = &self->by_key;
  return sne_sorter_init(&self->sorter, base, &self->order, 1, SNE_NO_LIMIT);
}

// These two set the current rows, and leave none only at the end.

static sne_status read_child(parquet_output *self) {
  const Sne__Plan__ParquetOutput *plan = self->plan;
  sne_arena *scratch = &self->base.scratch;
  sne_batch batch;
  SNE_TRY(sne_operator_next(self->base.children[0], &batch));
  self->rows.count = batch.count;
  if (!batch.count) return SNE_OK;
  for (size_t i = 0; i < plan->n_data_columns; i++) {
    self->columns[i] = batch.columns[plan->data_columns[i]];
  }
  sne_arena_reset(scratch);
  SNE_TRY(
      sne_batch_project(&batch, plan->key_columns, (uint32_t)plan->n_key_columns, scratch, &batch));
  return sne_key_table_insert(self->key_table, &batch, scratch, self->keys);
}

static sne_status read_sorter(parquet_output *self) {
  sne_batch batch;
  SNE_TRY(sne_sorter_next(&self->sorter, &batch));
  self->rows.count = batch.count;
  if (!batch.count) return SNE_OK;
  memcpy(self->columns, batch.columns, batch.column_count * sizeof *self->columns);
  const sne_vector *keys = &batch.columns[self->by_key.column];
  sne_gather(keys->values, sizeof *self->keys, keys->indices ? keys->indices : sne_all_rows(),
             batch.count, self->keys);
  return SNE_OK;
}

static sne_status sort_later(parquet_output *self, const uint32_t *rows, uint32_t count) {
  // Drafts give way before the sorter has to spill. It may take its size again to grow and to sort.
  const sne_store *held = &self->sorter.rows;
  bool has_room;
  SNE_TRY(sne_file_drafts_make_room(&self->drafts, sne_store_size(held), &has_room));
  self->columns[self->by_key.column] = (sne_vector){sne_type_of(SNE_INT), self->keys};
  sne_batch keyed = {self->columns, self->base.column_count, self->rows.count};
  sne_arena_reset(&self->base.scratch);
  SNE_TRY(sne_batch_select(&keyed, rows, count, &self->base.scratch, &keyed));
  return sne_sorter_add(&self->sorter, &keyed);
}

static sne_status group_all_rows(parquet_output *self) {
  for (;;) {
    SNE_TRY(read_child(self));
    if (!self->rows.count) return sne_sorter_finish(&self->sorter);
    uint32_t left[SNE_BATCH_ROWS];
    uint32_t left_count;
    SNE_TRY(sne_file_drafts_add(&self->drafts, &self->rows, self->keys, left, &left_count));
    if (left_count) SNE_TRY(sort_later(self, left, left_count));
  }
}

// Gives no piece if there are no more files.
static sne_status start_file(parquet_output *self, sne_piece *piece) {
  const uint32_t key = self->rows.count ? self->keys[self->offset] : SNE_NO_KEY;
  const bool has_draft = self->next_draft < self->drafts.count && self->next_draft <= key;
  if (!has_draft && key == SNE_NO_KEY) return SNE_OK;
  self->is_in_file = true;
  self->key = has_draft ? self->next_draft++ : key;
  self->draft = has_draft ? sne_file_drafts_take(&self->drafts, self->key) : NULL;
  self->writer = has_draft ? self->draft->writer : self->spare;
  self->file_rows = self->unreported_rows = has_draft ? self->draft->row_count : 0;

  sne_arena *scratch = &self->base.scratch;
  sne_vector *values;
  SNE_SCRATCH(values, scratch, self->plan->n_key_columns);
  SNE_TRY(sne_key_table_keys(self->key_table, self->key, 1, scratch, values));
  const sne_batch row = {values, (uint32_t)self->plan->n_key_columns, 1};
  self->key_row.size = 0;
  SNE_TRY(sne_unsafe_rows_write(&row, scratch, &self->key_row));
  *piece = (sne_piece){{self->key_row.data, self->key_row.size}, FILE_KEY};
  return SNE_OK;
}

// How many of the next rows the current file takes in one step.
static uint32_t step_for_file(const parquet_output *self) {
  const uint32_t room = sne_parquet_writer_room(self->writer);
  const uint64_t most = SNE_MIN(SNE_MIN(self->rows.count - self->offset, room),
                                self->plan->max_file_rows - self->file_rows);
  uint32_t count = 0;
  while (count < most && self->keys[self->offset + count] == self->key) count++;
  return count;
}

static sne_status write_rows(parquet_output *self, uint32_t count) {
  sne_batch rows;
  sne_arena_reset(&self->base.scratch);
  SNE_TRY(sne_batch_slice(&self->rows, self->offset, count, &self->base.scratch, &rows));
  SNE_TRY(sne_parquet_writer_add(self->writer, &rows));
  self->offset += count;
  self->file_rows += count;
  self->unreported_rows += count;

  const size_t growth = sne_parquet_writer_growth(self->writer);
  bool has_room;
  SNE_TRY(sne_file_drafts_make_room(&self->drafts, growth, &has_room));
  if (!has_room && self->sorter.copies_output) {
    SNE_TRY(sne_sorter_spill(&self->sorter));
    SNE_TRY(sne_file_drafts_make_room(&self->drafts, growth, &has_room));
  }
  if (has_room && !self->is_asked_for_memory) return SNE_OK;
  self->is_asked_for_memory = false;
  return sne_parquet_writer_shrink(self->writer);
}

static sne_status next_piece(sne_operator *base, sne_piece *piece) {
  parquet_output *self = (parquet_output *)base;
  const bool groups_rows = self->plan->groups_rows;
  if (groups_rows && !self->sorter.is_finished) SNE_TRY(group_all_rows(self));
  for (;;) {
    sne_bytes bytes = {0};
    if (self->draft) SNE_TRY(sne_file_drafts_replay(&self->drafts, self->draft, &bytes));
    if (!bytes.size) SNE_TRY(sne_parquet_writer_take(self->writer, &bytes));
    if (bytes.size) {
      *piece = (sne_piece){bytes, FILE_BYTES, self->unreported_rows};
      self->unreported_rows = 0;
      return SNE_OK;
    }
    if (self->offset == self->rows.count) {
      self->offset = 0;
      SNE_TRY(sne_operator_check_cancelled(base));
      SNE_TRY(groups_rows ? read_sorter(self) : read_child(self));
    }
    if (!self->is_in_file) return start_file(self, piece);
    const uint32_t count = step_for_file(self);
    self->is_in_file = count > 0;
    SNE_TRY(count ? write_rows(self, count) : sne_parquet_writer_end_file(self->writer));
  }
}

static sne_status spill(sne_operator *base) {
  parquet_output *self = (parquet_output *)base;
  if (self->plan->groups_rows && !self->sorter.is_finished) {
    SNE_TRY(sne_file_drafts_close_all(&self->drafts));
    return sne_sorter_spill(&self->sorter);
  }
  // The current row group can leave only as pieces, so that waits for its next rows.
  self->is_asked_for_memory = true;
  return self->plan->groups_rows ? sne_sorter_spill(&self->sorter) : SNE_OK;
}

static void close_parquet_output(sne_operator *base) {
  parquet_output *self = (parquet_output *)base;
  sne_sorter_close(&self->sorter);
  sne_compressor_close(&self->workshop.compressor);
}

const sne_operator_class sne_parquet_output_class = {.size = sizeof(parquet_output),
                                                     .open = open_parquet_output,
                                                     .next_piece = next_piece,
                                                     .spill = spill,
                                                     .close = close_parquet_output};

// Reads a task's Parquet splits: split by split, row group by row group, span by span. Statistics
// drop what they can (scan_prune.h), filters narrow each span (scan_filter.h), and the other
// columns are decoded a batch at a time for the rows that remain.
//
// When a split cannot be read exactly, whether it is damaged or merely unusual, the host reads it
// instead, and the rows that were already dealt with are skipped. So every error that users see
// about a file is Spark's own.
#include "format/unsafe_row.h"
#include "operator/scan_deletes.h"
#include "operator/scan_filter.h"
#include "operator/scan_prune.h"
#include "operator/scan_request.h"

// The leaves of nested columns share the size of a batch, but each has this much.
#define MIN_LEAF_BUDGET (64 * SNE_KB)
// What all columns together hold of a file that is not local, and the least for each.
#define REMOTE_WINDOWS_SIZE (32 * SNE_MB)
#define MIN_REMOTE_WINDOW (256 * SNE_KB)

typedef enum split_reader { NO_SPLIT, READ_NATIVELY, READ_BY_HOST } split_reader;

typedef struct scan {
  sne_operator base;
  const Sne__Plan__Scan *plan;
  sne_scan_request request;
  sne_type *types;
  sne_scan_column *columns;  // those of the file come first
  uint32_t column_count;
  uint32_t file_column_count;
  sne_scan_filter filter;
  sne_scan_pruner pruner;
  sne_parquet_source source;

  split_reader reader;
  sne_arena split_memory;
  sne_buffer encoded_split;
  Sne__Plan__FileSplit *split;
  const sne_parquet_footer *footer;
  sne_shared *shared_footer;
  uint64_t finished_rows;  // the split's first rows, which have all been handed on or dropped
  sne_stream host_rows;
  bool is_checking;  // see `checks_splits_first` in the plan schema

  uint32_t next_row_group;
  uint64_t group_start;  // in the split
  uint64_t group_size;
  uint64_t next_row;  // in the row group
  uint32_t span_limit;
  sne_scan_span span;
  uint32_t span_offset;  // how many of its wanted rows have been handed on
} scan;

static sne_status open_columns(scan *self) {
  const Sne__Plan__Scan *plan = self->plan;
  sne_arena *lasting = &self->base.lasting;
  const sne_parquet_request *row = &self->request.row;
  self->file_column_count = (uint32_t)plan->n_file_columns;
  self->column_count = self->file_column_count + (uint32_t)plan->n_constant_columns;
  const sne_type *constant_types;
  SNE_TRY(
      sne_plan_types(plan->constant_columns, plan->n_constant_columns, lasting, &constant_types));
  SNE_SCRATCH_ZEROED(self->columns, lasting, self->column_count);
  SNE_SCRATCH(self->types, lasting, self->column_count);
  const size_t leaf_budget = SNE_MAX(SNE_SCAN_MAX_SIZE / row->extent, MIN_LEAF_BUDGET);
  for (uint32_t i = 0; i < self->column_count; i++) {
    sne_scan_column *column = &self->columns[i];
    if (i < self->file_column_count) {
      SNE_TRY(sne_scan_column_open(column, plan->file_columns[i], row, &self->source, leaf_budget,
                                   lasting));
    } else {
      column->type = &constant_types[i - self->file_column_count];
      column->is_testable = true;
    }
    self->types[i] = *column->type;
  }
  uint8_t *is_output;
  SNE_SCRATCH_ZEROED(is_output, lasting, self->column_count);
  for (size_t i = 0; i < plan->n_output; i++) {
    if (plan->output[i] >= self->column_count || is_output[plan->output[i]]++) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan hands on a column twice, or one that it lacks");
    }
  }
  return SNE_OK;
}

static sne_status open_scan(sne_operator *base) {
  scan *self = (scan *)base;
  const Sne__Plan__Scan *plan = self->plan = base->node->scan;
  const sne_host *host = base->context->host;
  sne_memory *memory = &base->memory;
  sne_file *file = &self->source.file;
  sne_file_init(file, host, plan->input, memory, &base->metrics[SNE_METRIC_IO_BYTES]);
  self->source.window.bytes.memory = memory;
  self->split_memory.memory = memory;
  self->encoded_split.memory = memory;
  self->span.arena.memory = memory;
  self->host_rows = (sne_stream){.host = host, .handle = SNE_NO_HANDLE, .buffer.memory = memory};

  SNE_TRY(sne_scan_request_open(&self->request, base));
  const size_t window = SNE_MAX(REMOTE_WINDOWS_SIZE / self->request.row.extent, MIN_REMOTE_WINDOW);
  file->remote_read_size = SNE_MIN(file->remote_read_size, window);
  SNE_TRY(open_columns(self));
  SNE_SCRATCH(self->span.rows, &base->lasting, SNE_SCAN_SPAN_ROWS);
  SNE_TRY(
      sne_scan_pruner_open(&self->pruner, plan, self->columns, self->column_count, &base->lasting));
  return sne_scan_filter_open(&self->filter, base, self->columns, self->column_count);
}

static void end_split(scan *self) {
  if (self->reader == READ_BY_HOST) {
    self->host_rows.host->close(self->host_rows.host->self, self->host_rows.handle);
  }
  sne_file_close(&self->source.file);
  sne_shared_release(self->shared_footer);
  self->shared_footer = NULL;
  self->footer = NULL;
  self->reader = NO_SPLIT;
}

static void rewind_split(scan *self) {
  self->next_row_group = 0;
  self->group_start = self->group_size = self->next_row = 0;
  self->span.count = self->span_offset = 0;
}

static sne_status next_split(scan *self) {
  const sne_host *host = self->base.context->host;
  sne_handle stream;
  SNE_TRY(host->next_stream(host->self, self->plan->input, &stream));
  if (stream == SNE_NO_HANDLE) return SNE_OK;
  sne_buffer *encoded = &self->encoded_split;
  encoded->size = 0;
  SNE_TRY(sne_stream_read_all(host, stream, encoded));
  sne_arena_reset(&self->split_memory);
  SNE_TRY(sne_plan_unpack(&sne__plan__file_split__descriptor,
                          (sne_bytes){encoded->data, encoded->size}, &self->split_memory,
                          (void **)&self->split));
  if (self->split->n_constants != self->column_count - self->file_column_count) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "a split has the wrong number of constants");
  }
  self->reader = READ_NATIVELY;
  self->finished_rows = 0;
  self->is_checking = self->plan->checks_splits_first;
  rewind_split(self);
  return SNE_OK;
}

// Gives NULL unless the split says what all of a column's values are.
static const Sne__Plan__Value *constant_of(const scan *self, uint32_t column) {
  const Sne__Plan__FileSplit *split = self->split;
  const Sne__Plan__Scan__Path *path = self->columns[column].path;
  if (!path) return split->constants[column - self->file_column_count];
  for (size_t i = 0; i < split->n_overrides; i++) {
    if (split->overrides[i]->position == path->positions[0]) return split->overrides[i]->value;
  }
  return NULL;
}

// The file is not opened if the split's constants fail the filters.
static sne_status open_split(scan *self, bool *may_pass) {
  const Sne__Plan__FileSplit *split = self->split;
  for (uint32_t i = 0; i < self->column_count; i++) {
    sne_scan_column *column = &self->columns[i];
    const Sne__Plan__Value *value = constant_of(self, i);
    column->origin = value ? SNE_SCAN_CONSTANT : SNE_SCAN_FLAT;
    if (!value) continue;
    SNE_TRY(sne_plan_value(value, column->type, SNE_BATCH_ROWS, &self->split_memory,
                           &column->constant));
  }
  SNE_TRY(sne_scan_filter_test_constants(&self->filter, may_pass));
  if (!*may_pass) return SNE_OK;
  if (split->is_left_to_host) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the host reads this split");
  SNE_TRY(sne_file_open(&self->source.file, split->local_path, split->file_size));
  self->source.window.bytes.size = 0;
  SNE_TRY(sne_parquet_footer_read(&self->source.file, &self->source.window, &self->split_memory,
                                  &self->shared_footer, &self->footer));
  SNE_TRY(sne_scan_request_bind(&self->request, self->footer));
  for (uint32_t i = 0; i < self->file_column_count; i++) {
    if (self->columns[i].origin == SNE_SCAN_CONSTANT) continue;
    SNE_TRY(sne_scan_column_start_file(&self->columns[i], &self->request.row, &self->split_memory));
  }
  return sne_scan_filter_test_constants(&self->filter, may_pass);
}

static void count_pruned(scan *self, uint64_t rows) {
  if (!self->is_checking) self->base.metrics[SNE_METRIC_PRUNED_ROWS] += (int64_t)rows;
}

static sne_status start_row_group(scan *self, const sne_parquet_row_group *group) {
  self->group_start += self->group_size;
  self->group_size = group->row_count;
  self->next_row = 0;
  self->span.first_file_row = group->first_row;
  sne_scan_chunks chunks = {.start = UINT64_MAX};
  for (uint32_t i = 0; i < self->file_column_count; i++) {
    SNE_TRY(sne_scan_column_start_group(&self->columns[i], self->footer, group, &chunks));
  }
  const double row_size = 1 + chunks.uncompressed_size / (double)group->row_count;
  self->span_limit =
      (uint32_t)SNE_MIN((double)SNE_SCAN_MAX_SIZE / row_size + 1, SNE_SCAN_SPAN_ROWS);
  SNE_TRY(
      sne_scan_pruner_start(&self->pruner, self->footer, group->row_count, &self->base.scratch));

  uint64_t first_row = 0;
  uint64_t end_row = group->row_count;
  sne_scan_pruner_next_stretch(&self->pruner, &first_row, &end_row);
  count_pruned(self, first_row);
  self->next_row = first_row;
  if (first_row == end_row || chunks.start > chunks.end) return SNE_OK;
  // A local read is cheap enough that one pays for several only if it has little besides.
  const uint64_t extent = chunks.end - chunks.start;
  if (self->source.file.is_local &&
      (self->filter.step_count || chunks.size < extent - extent / 4)) {
    return SNE_OK;
  }
  return sne_file_prefetch(&self->source.file, chunks.start, extent);
}

static const sne_parquet_row_group *next_row_group(scan *self) {
  while (self->next_row_group < self->footer->row_group_count) {
    const sne_parquet_row_group *group = &self->footer->row_groups[self->next_row_group++];
    if (group->row_count && group->midpoint - self->split->start < self->split->length)
      return group;
  }
  return NULL;
}

static sne_status next_span(scan *self) {
  sne_scan_span *span = &self->span;
  uint64_t end = self->group_size;
  span->start = self->next_row;
  sne_scan_pruner_next_stretch(&self->pruner, &span->start, &end);
  count_pruned(self, span->start - self->next_row);
  span->count = span->size = (uint32_t)SNE_MIN(end - span->start, self->span_limit);
  self->span_offset = 0;
  self->next_row = span->start + span->size;
  if (!span->size) return SNE_OK;

  sne_arena_reset(&span->arena);
  for (uint32_t i = 0; i < self->file_column_count; i++) self->columns[i].is_loaded = false;
  if (self->is_checking) return SNE_OK;
  bool ends_row_group;
  SNE_TRY(sne_scan_filter_apply(&self->filter, span, &ends_row_group));
  if (ends_row_group) {
    count_pruned(self, self->group_size - span->start);
    self->next_row = self->group_size;
  }
  sne_scan_deletes_apply(self->split, span);
  return SNE_OK;
}

static sne_status hand_on(scan *self, sne_batch *batch) {
  const sne_scan_span *span = &self->span;
  uint32_t count = SNE_MIN(span->count - self->span_offset, SNE_BATCH_ROWS);
  for (size_t i = 0; i < self->plan->n_output; i++) {
    SNE_TRY(sne_scan_column_limit(&self->columns[self->plan->output[i]], span, self->span_offset,
                                  &count));
  }
  sne_vector *vectors;
  SNE_SCRATCH(vectors, &self->base.scratch, self->plan->n_output);
  for (size_t i = 0; i < self->plan->n_output; i++) {
    SNE_TRY(sne_scan_column_vector(&self->columns[self->plan->output[i]], span, self->span_offset,
                                   count, &self->base.scratch, &vectors[i]));
  }
  self->span_offset += count;
  const uint32_t last = self->span_offset - 1;
  self->finished_rows =
      self->group_start + span->start + (span->count < span->size ? span->rows[last] : last) + 1;
  *batch = (sne_batch){vectors, (uint32_t)self->plan->n_output, count};
  return SNE_OK;
}

static sne_status check_rows(scan *self) {
  const sne_scan_span *span = &self->span;
  uint32_t count = SNE_MIN(span->count - self->span_offset, SNE_BATCH_ROWS);
  for (uint32_t i = 0; i < self->file_column_count; i++) {
    SNE_TRY(sne_scan_column_limit(&self->columns[i], span, self->span_offset, &count));
  }
  for (uint32_t i = 0; i < self->file_column_count; i++) {
    sne_vector unused;
    SNE_TRY(sne_scan_column_vector(&self->columns[i], span, self->span_offset, count,
                                   &self->base.scratch, &unused));
  }
  self->span_offset += count;
  return SNE_OK;
}

// This and the next do one step of work, which may give no rows.
static sne_status read_natively(scan *self, sne_batch *batch) {
  if (!self->footer) {
    bool may_pass;
    SNE_TRY(open_split(self, &may_pass));
    if (!may_pass) end_split(self);
    return SNE_OK;
  }
  if (self->span_offset < self->span.count) {
    return self->is_checking ? check_rows(self) : hand_on(self, batch);
  }
  if (self->next_row < self->group_size) return next_span(self);
  const sne_parquet_row_group *group = next_row_group(self);
  if (group) return start_row_group(self, group);
  if (!self->is_checking) end_split(self);
  self->is_checking = false;
  rewind_split(self);
  return SNE_OK;
}

static sne_status read_by_host(scan *self, sne_batch *batch) {
  sne_arena *scratch = &self->base.scratch;
  sne_batch rows;
  SNE_TRY(sne_unsafe_rows_next(&self->host_rows, self->types, self->column_count, scratch, &rows));
  self->base.metrics[SNE_METRIC_HOST_ROWS] += rows.count;
  if (!rows.count) end_split(self);
  const uint32_t skipped = (uint32_t)SNE_MIN(self->finished_rows, rows.count);
  self->finished_rows -= skipped;
  if (skipped == rows.count) return SNE_OK;
  SNE_TRY(sne_batch_slice(&rows, skipped, rows.count - skipped, scratch, &rows));
  SNE_TRY(sne_scan_filter_batch(&self->filter, &rows));
  return sne_batch_project(&rows, self->plan->output, (uint32_t)self->plan->n_output, scratch,
                           batch);
}

// How many of the split's finished rows the host gives too.
static uint64_t count_undeleted(scan *self) {
  uint64_t undeleted = self->finished_rows;
  rewind_split(self);
  for (uint64_t rest = self->finished_rows; rest;) {
    const sne_parquet_row_group *group = next_row_group(self);
    const uint64_t count = SNE_MIN(rest, group->row_count);
    undeleted -= sne_scan_deletes_count(self->split, group->first_row, count);
    rest -= count;
  }
  return undeleted;
}

static sne_status leave_to_host(scan *self) {
  const sne_host *host = self->base.context->host;
  self->finished_rows = count_undeleted(self);
  end_split(self);
  // A file that went bad after its check. The host prunes its rows, so they cannot be counted off.
  if (self->plan->checks_splits_first && self->finished_rows) return SNE_OK;
  sne_handle stream;
  SNE_TRY(host->open_split_rows(host->self, self->plan->input, self->finished_rows > 0, &stream));
  sne_stream_start(&self->host_rows, stream);
  self->reader = READ_BY_HOST;
  return SNE_OK;
}

static sne_status next_batch(sne_operator *base, sne_batch *batch) {
  scan *self = (scan *)base;
  while (!batch->count) {
    sne_arena_reset(&base->scratch);
    SNE_TRY(sne_operator_check_cancelled(base));
    if (self->reader == NO_SPLIT) SNE_TRY(next_split(self));
    if (self->reader == NO_SPLIT) break;
    if (self->reader == READ_BY_HOST) {
      SNE_TRY(read_by_host(self, batch));
      continue;
    }
    const sne_status status = read_natively(self, batch);
    const bool is_about_file =
        status == SNE_ERROR_IO || status == SNE_ERROR_CORRUPT || status == SNE_ERROR_UNSUPPORTED;
    SNE_TRY(is_about_file ? leave_to_host(self) : status);
  }
  return SNE_OK;
}

static sne_status take_filter(sne_operator *base, uint32_t column, const sne_key_filter *filter) {
  scan *self = (scan *)base;
  return sne_scan_filter_add_keys(&self->filter, self->plan->output[column], filter);
}

static void close_scan(sne_operator *base) {
  scan *self = (scan *)base;
  if (!self->plan) return;
  end_split(self);
  sne_decompressor_close(&self->source.decompressor);
}

const sne_operator_class sne_scan_class = {.size = sizeof(scan),
                                           .open = open_scan,
                                           .next = next_batch,
                                           .take_filter = take_filter,
                                           .close = close_scan};

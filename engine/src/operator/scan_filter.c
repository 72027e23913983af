#include "operator/scan_filter.h"

#include "vector/selection.h"

// Key filters that pass more than this share of a sample rest for a while. They are tried again
// because data is often clustered.
#define MAX_KEY_PASS_RATE 0.85
#define KEY_SAMPLE_ROWS (2 * SNE_SCAN_SPAN_ROWS)
#define KEY_REST_ROWS (32 * SNE_SCAN_SPAN_ROWS)

// Measurements start as this many imagined rows, and fade once they cover many more.
#define PRIOR_ROWS 64.0
#define MEMORY_ROWS (8.0 * SNE_SCAN_SPAN_ROWS)
// Rough nanoseconds to load a column, per row and per byte. Measuring it would mislead, since
// most of it is spent per page, whether the step has many rows or few.
#define LOAD_ROW_COST 0.5
#define LOAD_BYTE_COST 0.3

typedef struct sne_scan_step {
  uint32_t *columns;
  uint32_t column_count;
  sne_expr *condition;  // may be NULL in the step of one column
  bool rejects_nulls;

  // For each entry of the column's dictionary, and then for null: whether it passes.
  sne_buffer verdicts;
  uint64_t judged_dictionary;  // its id
  bool any_passes;
  bool only_null_fails;

  double rows_in;
  double rows_out;
  double nanoseconds;
  double rank;  // low comes first
  uint32_t key_rows_in;
  uint32_t key_rows_out;
  int64_t key_rest_rows;  // the key filters are in use unless this is positive
} step;

static sne_status add_step(sne_scan_filter *filter, uint32_t column_count, step **added) {
  sne_operator *scan = filter->scan;
  SNE_RESIZE(filter->steps, &scan->memory, filter->step_count + 1);
  *added = &filter->steps[filter->step_count++];
  **added = (step){.column_count = column_count,
                   .verdicts.memory = &scan->memory,
                   .rows_in = PRIOR_ROWS,
                   .rows_out = PRIOR_ROWS};
  SNE_SCRATCH((*added)->columns, &scan->lasting, column_count);
  return SNE_OK;
}

static sne_status check_testable(const sne_scan_filter *filter, uint32_t column) {
  if (column < filter->column_count && filter->columns[column].is_testable) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan cannot test column %u", column);
}

static sne_status step_of_column(sne_scan_filter *filter, uint32_t column, step **found) {
  SNE_TRY(check_testable(filter, column));
  for (uint32_t i = 0; i < filter->step_count; i++) {
    *found = &filter->steps[i];
    if ((*found)->column_count == 1 && (*found)->columns[0] == column) return SNE_OK;
  }
  SNE_TRY(add_step(filter, 1, found));
  (*found)->columns[0] = column;
  return SNE_OK;
}

static sne_status add_condition(sne_scan_filter *filter, uint32_t index) {
  sne_operator *scan = filter->scan;
  sne_expr *condition;
  SNE_TRY(sne_expr_bind(&scan->expressions, index, &condition));
  uint8_t *is_read;
  uint32_t *columns;
  SNE_SCRATCH_ZEROED(is_read, &scan->scratch, filter->column_count);
  SNE_SCRATCH(columns, &scan->scratch, filter->column_count);
  sne_expr_mark_columns(condition, is_read);
  const uint32_t count = sne_flags_to_rows(is_read, filter->column_count, true, columns);
  for (uint32_t i = 0; i < count; i++) SNE_TRY(check_testable(filter, columns[i]));

  step *target = NULL;
  if (count == 1) SNE_TRY(step_of_column(filter, columns[0], &target));
  if (!target || target->condition) SNE_TRY(add_step(filter, count, &target));
  memcpy(target->columns, columns, count * sizeof *columns);
  target->condition = condition;
  target->rows_out /= 2;
  return SNE_OK;
}

sne_status sne_scan_filter_open(sne_scan_filter *filter, sne_operator *scan,
                                sne_scan_column *columns, uint32_t column_count) {
  const Sne__Plan__Scan *plan = scan->node->scan;
  *filter = (sne_scan_filter){.scan = scan, .columns = columns, .column_count = column_count};
  SNE_SCRATCH(filter->vectors, &scan->lasting, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    filter->vectors[i] = (sne_vector){.type = columns[i].type};
  }
  for (size_t i = 0; i < plan->n_not_null; i++) {
    step *target;
    SNE_TRY(step_of_column(filter, plan->not_null[i], &target));
    target->rejects_nulls = true;
  }
  for (size_t i = 0; i < plan->n_conditions; i++) {
    SNE_TRY(add_condition(filter, plan->conditions[i]));
  }
  return SNE_OK;
}

sne_status sne_scan_filter_add_keys(sne_scan_filter *filter, uint32_t column,
                                    const sne_key_filter *keys) {
  sne_scan_column *keyed = &filter->columns[column];
  if (!keyed->is_testable || !sne_type_is_integer(keyed->type) ||
      keyed->key_filter_count == SNE_SCAN_MAX_KEY_FILTERS) {
    return SNE_OK;
  }
  keyed->key_filters[keyed->key_filter_count++] = keys;
  step *target;
  SNE_TRY(step_of_column(filter, column, &target));
  target->judged_dictionary = 0;
  target->key_rest_rows = 0;
  target->rows_out *= SNE_MIN(keys->density, 0.5);
  return SNE_OK;
}

static uint32_t key_filter_count(const sne_scan_filter *filter, const step *self) {
  if (self->column_count != 1 || self->key_rest_rows > 0) return 0;
  return filter->columns[self->columns[0]].key_filter_count;
}

SNE_VECTORISED static void require(uint8_t *restrict passes, const uint8_t *restrict flags,
                                   uint8_t wanted, uint32_t count) {
  for (size_t i = 0; i < count; i++) passes[i] &= flags[i] == wanted;
}

SNE_VECTORISED static void decide_nulls(uint8_t *restrict passes, const uint8_t *restrict nulls,
                                        uint8_t verdict, uint32_t count) {
  for (size_t i = 0; i < count; i++) passes[i] = nulls[i] ? verdict : passes[i];
}

// Clears the flags of the rows of `filter->vectors` that fail the step. Numbers must be flat.
static sne_status test(sne_scan_filter *filter, const step *self, uint32_t count, uint8_t *passes) {
  uint8_t flags[SNE_BATCH_ROWS + SNE_PADDING];
  if (self->column_count == 1) {
    const sne_vector *vector = &filter->vectors[self->columns[0]];
    if (self->rejects_nulls && vector->nulls) require(passes, vector->nulls, 0, count);
    for (uint32_t i = 0; i < key_filter_count(filter, self); i++) {
      const sne_key_filter *keys = filter->columns[self->columns[0]].key_filters[i];
      sne_key_filter_test(keys, vector->values, vector->type->width, count, flags);
      if (vector->nulls) decide_nulls(flags, vector->nulls, keys->keeps_nulls, count);
      require(passes, flags, 1, count);
    }
  }
  if (self->condition) {
    const sne_batch batch = {filter->vectors, filter->column_count, count};
    uint32_t rows[SNE_BATCH_ROWS];
    uint32_t selected;
    SNE_TRY(sne_expr_select(self->condition, &batch, &filter->scan->scratch, rows, &selected));
    memset(flags, 0, count);
    for (uint32_t i = 0; i < selected; i++) flags[rows[i]] = 1;
    require(passes, flags, 1, count);
  }
  return SNE_OK;
}

static bool is_constant(const sne_scan_filter *filter, const step *self) {
  for (uint32_t i = 0; i < self->column_count; i++) {
    if (filter->columns[self->columns[i]].origin != SNE_SCAN_CONSTANT) return false;
  }
  return true;
}

sne_status sne_scan_filter_test_constants(sne_scan_filter *filter, bool *may_pass) {
  sne_arena_reset(&filter->scan->scratch);
  uint8_t passes = 1;
  for (step *self = filter->steps; self < filter->steps + filter->step_count; self++) {
    if (!is_constant(filter, self)) continue;
    for (uint32_t i = 0; i < self->column_count; i++) {
      filter->vectors[self->columns[i]] = filter->columns[self->columns[i]].constant;
    }
    SNE_TRY(test(filter, self, 1, &passes));
  }
  *may_pass = passes;
  return SNE_OK;
}

sne_status sne_scan_filter_batch(sne_scan_filter *filter, sne_batch *batch) {
  sne_arena *scratch = &filter->scan->scratch;
  uint8_t *passes;
  uint32_t *rows;
  SNE_SCRATCH(passes, scratch, batch->count);
  SNE_SCRATCH(rows, scratch, batch->count);
  memset(passes, 1, batch->count);
  memcpy(filter->vectors, batch->columns, filter->column_count * sizeof *filter->vectors);
  for (uint32_t i = 0; i < filter->step_count; i++) {
    SNE_TRY(test(filter, &filter->steps[i], batch->count, passes));
  }
  const uint32_t count = sne_flags_to_rows(passes, batch->count, true, rows);
  return count == batch->count ? SNE_OK : sne_batch_select(batch, rows, count, scratch, batch);
}

static sne_status judge_dictionary(sne_scan_filter *filter, step *self,
                                   const sne_parquet_column *reader) {
  const uint32_t size = reader->dictionary.count + 1;
  SNE_TRY(sne_buffer_reserve(&self->verdicts, size));
  uint8_t *verdicts = memset(self->verdicts.data, 1, size);
  const bool tests_values = self->condition || key_filter_count(filter, self);
  for (uint32_t first = tests_values ? 0 : size - 1; first < size; first += SNE_BATCH_ROWS) {
    const uint32_t count = SNE_MIN(size - first, SNE_BATCH_ROWS);
    sne_arena *scratch = &filter->scan->scratch;
    sne_arena_reset(scratch);
    SNE_TRY(sne_parquet_column_entries(reader, first, count, scratch,
                                       &filter->vectors[self->columns[0]]));
    SNE_TRY(test(filter, self, count, verdicts + first));
  }
  self->judged_dictionary = reader->dictionary_id;
  self->any_passes = memchr(verdicts, 1, size) != NULL;
  self->only_null_fails = !memchr(verdicts, 0, size - 1);
  return SNE_OK;
}

// Tests the column's dictionary, unless it has more entries than rows are likely to get this far.
static sne_status prepare_verdicts(sne_scan_filter *filter, step *self, const sne_scan_span *span,
                                   bool *has_verdicts) {
  sne_parquet_column *reader = &filter->columns[self->columns[0]].reader;
  SNE_TRY(sne_parquet_column_read_dictionary(reader));
  if (reader->dictionary_id && reader->dictionary_id != self->judged_dictionary) {
    const double rows = (double)(reader->chunk.row_count - span->start) * span->count / span->size;
    if (rows >= reader->dictionary.count) SNE_TRY(judge_dictionary(filter, self, reader));
  }
  *has_verdicts = reader->dictionary_id && reader->dictionary_id == self->judged_dictionary;
  return SNE_OK;
}

static void keep_by_verdicts(const uint32_t *codes, const uint8_t *verdicts, sne_scan_span *span) {
  uint32_t *rows = span->rows;
  const uint32_t count = span->count;
  size_t kept = 0;
  if (count == span->size) {
#pragma GCC unroll 8
    for (uint32_t row = 0; row < count; row++) {
      rows[kept] = row;
      kept += verdicts[codes[row]];
    }
  } else {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
      const uint32_t row = rows[i];
      rows[kept] = row;
      kept += verdicts[codes[row]];
    }
  }
  span->count = (uint32_t)kept;
}

static sne_status keep_by_values(sne_scan_filter *filter, const step *self, sne_scan_span *span) {
  sne_arena *scratch = &filter->scan->scratch;
  uint32_t kept = 0;
  for (uint32_t offset = 0; offset < span->count; offset += SNE_BATCH_ROWS) {
    const uint32_t count = SNE_MIN(span->count - offset, SNE_BATCH_ROWS);
    sne_arena_reset(scratch);
    for (uint32_t i = 0; i < self->column_count; i++) {
      const uint32_t column = self->columns[i];
      SNE_TRY(sne_scan_column_vector(&filter->columns[column], span, offset, count, scratch,
                                     &filter->vectors[column]));
    }
    uint8_t passes[SNE_BATCH_ROWS + SNE_PADDING];
    uint32_t passing[SNE_BATCH_ROWS];
    memset(passes, 1, count);
    SNE_TRY(test(filter, self, count, passes));
    const uint32_t passed = sne_flags_to_rows(passes, count, true, passing);
    uint32_t *rows = span->rows;
    if (span->count == span->size) {
      for (size_t i = 0; i < passed; i++) rows[kept + i] = offset + passing[i];
    } else {
      for (size_t i = 0; i < passed; i++) rows[kept + i] = rows[offset + passing[i]];
    }
    kept += passed;
  }
  span->count = kept;
  return SNE_OK;
}

static sne_status run(sne_scan_filter *filter, step *self, sne_scan_span *span,
                      bool *ends_row_group) {
  const sne_scan_column *only = self->column_count == 1 ? &filter->columns[self->columns[0]] : NULL;
  const bool tests_only_nulls = !self->condition && !key_filter_count(filter, self);
  if (only && tests_only_nulls &&
      !(self->rejects_nulls && only->reader.conversion.field->definition_level)) {
    return SNE_OK;
  }
  bool has_verdicts = false;
  if (only) SNE_TRY(prepare_verdicts(filter, self, span, &has_verdicts));
  if (has_verdicts && !self->any_passes && only->reader.chunk.is_all_dictionary) {
    *ends_row_group = true;
    span->count = 0;
    return SNE_OK;
  }
  for (uint32_t i = 0; i < self->column_count; i++) {
    SNE_TRY(sne_scan_column_load(&filter->columns[self->columns[i]], span));
  }
  has_verdicts = has_verdicts && only->loaded.codes;
  if (only && !only->loaded.has_nulls &&
      (has_verdicts ? self->only_null_fails : tests_only_nulls)) {
    return SNE_OK;
  }
  const uint64_t start = sne_clock_nanoseconds();
  if (has_verdicts) {
    keep_by_verdicts(only->loaded.codes, self->verdicts.data, span);
  } else {
    SNE_TRY(keep_by_values(filter, self, span));
  }
  self->nanoseconds += (double)(sne_clock_nanoseconds() - start);
  return SNE_OK;
}

static void review_key_filters(sne_scan_filter *filter, step *self, uint32_t rows_in,
                               uint32_t rows_out) {
  if (self->key_rest_rows > 0) {
    self->key_rest_rows -= rows_in;
    if (self->key_rest_rows <= 0) self->judged_dictionary = 0;
    return;
  }
  const uint32_t count = key_filter_count(filter, self);
  if (!count) return;
  filter->scan->metrics[SNE_METRIC_KEY_FILTERED_ROWS] += rows_in - rows_out;
  self->key_rows_in += rows_in;
  self->key_rows_out += rows_out;
  if (self->key_rows_in < KEY_SAMPLE_ROWS) return;
  bool is_useful = self->key_rows_out <= MAX_KEY_PASS_RATE * self->key_rows_in;
  for (uint32_t i = 0; i < count; i++) {
    if (!filter->columns[self->columns[0]].key_filters[i]->is_narrowing) continue;
    is_useful = true;
    self->judged_dictionary = 0;
  }
  if (!is_useful) self->key_rest_rows = (int64_t)KEY_REST_ROWS;
  self->key_rows_in = 0;
  self->key_rows_out = 0;
}

// The best order is by ascending cost per rejected row.
static void reorder(sne_scan_filter *filter) {
  step *steps = filter->steps;
  for (uint32_t i = 0; i < filter->step_count; i++) {
    step moved = steps[i];
    if (moved.rows_in > MEMORY_ROWS) {
      moved.rows_in /= 2;
      moved.rows_out /= 2;
      moved.nanoseconds /= 2;
    }
    double cost = moved.nanoseconds / moved.rows_in;
    for (uint32_t c = 0; c < moved.column_count; c++) {
      const sne_scan_column *column = &filter->columns[moved.columns[c]];
      if (column->origin == SNE_SCAN_CONSTANT) continue;
      const sne_parquet_chunk *chunk = &column->reader.chunk;
      cost += LOAD_ROW_COST +
              LOAD_BYTE_COST * (double)chunk->uncompressed_size / (double)chunk->row_count;
    }
    moved.rank = cost * moved.rows_in / (moved.rows_in - moved.rows_out + 1);
    uint32_t place = i;
    for (; place && steps[place - 1].rank > moved.rank; place--) steps[place] = steps[place - 1];
    steps[place] = moved;
  }
}

sne_status sne_scan_filter_apply(sne_scan_filter *filter, sne_scan_span *span,
                                 bool *ends_row_group) {
  *ends_row_group = false;
  reorder(filter);
  for (uint32_t i = 0; i < filter->step_count && span->count; i++) {
    step *self = &filter->steps[i];
    if (is_constant(filter, self)) continue;
    const uint32_t rows_in = span->count;
    SNE_TRY(run(filter, self, span, ends_row_group));
    self->rows_in += rows_in;
    self->rows_out += span->count;
    review_key_filters(filter, self, rows_in, span->count);
  }
  sne_arena_reset(&filter->scan->scratch);
  return SNE_OK;
}

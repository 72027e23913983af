// The leaf that reads a Python function's Arrow batches, and sets the columns that passed it by
// beside them. It asks for a batch only once the last is used up, so a limit meets no later error.
#include "format/arrow/reader.h"
#include "format/block.h"
#include "operator/operator.h"

typedef struct arrow_input {
  sne_operator base;
  const Sne__Plan__ArrowInput *plan;

  sne_buffer bytes;  // of the current Arrow batch
  sne_arena results_arena;
  sne_arrow_batch results;
  uint32_t results_given;

  sne_stream blocks;
  sne_arena passed_arena;
  sne_batch passed;  // its last rows may belong to the next Arrow batch
  uint32_t passed_given;
} arrow_input;

static sne_status open_input(sne_operator *base) {
  arrow_input *self = (arrow_input *)base;
  self->plan = base->node->arrow_input;
  self->bytes.memory = self->results_arena.memory = self->passed_arena.memory = &base->memory;
  self->blocks = (sne_stream){
      .host = base->context->host, .handle = SNE_NO_HANDLE, .buffer.memory = &base->memory};
  return SNE_OK;
}

static sne_status check_results(arrow_input *self, sne_handle stream) {
  const sne_operator *base = &self->base;
  const uint32_t passed = self->plan->passed_columns;
  sne_arena_reset(&self->results_arena);
  const sne_status status =
      sne_arrow_check((sne_bytes){self->bytes.data, self->bytes.size}, base->types + passed,
                      base->column_count - passed,
                      (sne_arrow_variants){self->plan->variants, self->plan->n_variants},
                      &self->results_arena, &self->results);
  if (status != SNE_ERROR_CORRUPT) return status;
  const sne_host *host = base->context->host;
  SNE_TRY(host->report_damage(host->self, stream, sne_error_message()));
  return status;
}

static sne_status next_results(arrow_input *self, bool *has_ended) {
  const sne_host *host = self->base.context->host;
  if (self->bytes.size > SNE_MEMORY_FLOOR) sne_buffer_free(&self->bytes);
  self->bytes.size = self->results.count = self->results_given = 0;
  sne_handle stream;
  SNE_TRY(host->next_stream(host->self, self->plan->input, &stream));
  *has_ended = stream == SNE_NO_HANDLE;
  if (*has_ended) return SNE_OK;
  SNE_TRY(sne_stream_read_all(host, stream, &self->bytes));
  SNE_TRY(check_results(self, stream));
  if (!self->plan->passed_columns) return SNE_OK;
  SNE_TRY(host->next_stream(host->self, self->plan->input, &stream));
  sne_stream_start(&self->blocks, stream);
  return SNE_OK;
}

static sne_status next_passed(arrow_input *self) {
  sne_block_reader reader;
  sne_arena_reset(&self->passed_arena);
  self->passed_given = 0;
  SNE_TRY(sne_block_reader_begin(&reader, self->base.types, self->plan->passed_columns,
                                 &self->passed_arena));
  SNE_TRY(sne_block_reader_fill(&reader, &self->blocks));
  if (!reader.count) return SNE_FAIL(SNE_ERROR_INTERNAL, "a function's results outnumber its rows");
  return sne_block_reader_finish(&reader, &self->passed);
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  arrow_input *self = (arrow_input *)base;
  const sne_arrow_batch *results = &self->results;
  while (self->results_given == results->count) {
    bool has_ended;
    SNE_TRY(next_results(self, &has_ended));
    if (has_ended) return SNE_OK;
  }
  // Nested values are copied as they are read, so long ones are read a few at a time.
  const size_t fitting = SNE_BATCH_BYTES * results->count / self->bytes.size + 1;
  uint32_t count = SNE_MIN(results->count - self->results_given, SNE_BATCH_ROWS);
  count = (uint32_t)SNE_MIN(count, fitting);

  sne_vector *columns;
  SNE_SCRATCH(columns, &base->scratch, base->column_count);
  const uint32_t passed = self->plan->passed_columns;
  if (passed) {
    if (self->passed_given == self->passed.count) SNE_TRY(next_passed(self));
    count = SNE_MIN(count, self->passed.count - self->passed_given);
    for (uint32_t i = 0; i < passed; i++) {
      columns[i] = sne_vector_slice(&self->passed.columns[i], self->passed_given);
    }
    self->passed_given += count;
  }
  for (uint32_t i = 0; i < results->column_count; i++) {
    SNE_TRY(sne_arrow_read(&results->columns[i], self->results_given, count, &base->scratch,
                           &columns[passed + i]));
  }
  self->results_given += count;
  *batch = (sne_batch){columns, base->column_count, count};
  return SNE_OK;
}

const sne_operator_class sne_arrow_input_class = {
    .size = sizeof(arrow_input), .open = open_input, .next = next};

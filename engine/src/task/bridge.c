#include "task/bridge.h"

#include "format/unsafe_row.h"
#include "operator/operator.h"

static sne_status call_host(const sne_host *host, uint32_t function, const sne_buffer *arguments,
                            sne_buffer *results) {
  sne_handle stream;
  SNE_TRY(
      host->evaluate(host->self, function, (sne_bytes){arguments->data, arguments->size}, &stream));
  const sne_status status = sne_stream_read_all(host, stream, results);
  host->close(host->self, stream);
  return status;
}

static sne_status read_results(const sne_buffer *results, const sne_type *type, uint32_t count,
                               sne_arena *arena, sne_vector *result) {
  uint8_t *copy;  // for strings to point into
  SNE_SCRATCH(copy, arena, results->size);
  sne_bytes rows = {memcpy(copy, results->data, results->size), results->size};
  sne_batch batch;
  SNE_TRY(sne_unsafe_rows_read(&rows, type, 1, arena, &batch));
  if (batch.count != count || rows.size) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "a host function did not give one result for each row");
  }
  *result = batch.columns[0];
  return SNE_OK;
}

sne_status sne_bridge_evaluate(void *self, uint32_t function, const sne_batch *arguments,
                               const sne_type *type, sne_arena *arena, sne_vector *result) {
  sne_operator *caller = self;
  caller->metrics[SNE_METRIC_HOST_ROWS] += arguments->count;
  sne_buffer rows = {.memory = &caller->memory};
  sne_buffer results = {.memory = &caller->memory};
  sne_status status = sne_unsafe_rows_write(arguments, arena, &rows);
  if (status == SNE_OK) status = call_host(caller->context->host, function, &rows, &results);
  if (status == SNE_OK) status = read_results(&results, type, arguments->count, arena, result);
  // The caller may go on after a row's error.
  sne_buffer_free(&rows);
  sne_buffer_free(&results);
  return status;
}

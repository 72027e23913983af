// Range: longs at equal steps or, if it has no column, just that many rows. Each stream of its
// input is one `span`.
#include "operator/operator.h"

typedef struct span {
  int64_t first;
  int64_t step;
  int64_t count;
} span;

typedef struct range {
  sne_operator base;
  span rest;
} range;

SNE_VECTORISED static void count_out(int64_t value, int64_t step, size_t count, int64_t *values) {
  for (size_t row = 0; row < count; row++, value += step) values[row] = value;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  span *rest = &((range *)base)->rest;
  const sne_host *host = base->context->host;
  while (rest->count <= 0) {
    sne_handle stream;
    SNE_TRY(host->next_stream(host->self, base->node->range->input, &stream));
    if (stream == SNE_NO_HANDLE) return SNE_OK;
    size_t size;
    SNE_TRY(host->read(host->self, stream, rest, sizeof *rest, &size));
    if (size < sizeof *rest) return SNE_FAIL(SNE_ERROR_INTERNAL, "a range is cut short");
  }
  const uint32_t count = (uint32_t)SNE_MIN(rest->count, (int64_t)SNE_BATCH_ROWS);
  sne_vector *column;
  int64_t *values;
  SNE_SCRATCH(column, &base->scratch, 1);
  SNE_SCRATCH(values, &base->scratch, count);
  if (base->column_count) count_out(rest->first, rest->step, count, values);
  *column = (sne_vector){base->types, values};
  *batch = (sne_batch){column, base->column_count, count};
  rest->first += count * rest->step;
  rest->count -= count;
  return SNE_OK;
}

const sne_operator_class sne_range_class = {.size = sizeof(range), .next = next};

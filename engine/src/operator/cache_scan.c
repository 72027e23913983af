// The leaf that reads Spark's table cache. Each cached batch is a stream of its row count and the
// size of each column, all as int32, and then a stream for each column.
#include "format/cached_column.h"
#include "operator/operator.h"

typedef struct cache_scan {
  sne_operator base;
  sne_arena cached;  // of the current batch
  sne_batch rows;
  uint32_t given;
} cache_scan;

static sne_status open_scan(sne_operator *base) {
  ((cache_scan *)base)->cached.memory = &base->memory;
  return SNE_OK;
}

// Gives no bytes after the last stream.
static SNE_STATUS read_stream(cache_scan *self, size_t size, sne_bytes *bytes) {
  const sne_host *host = self->base.context->host;
  *bytes = (sne_bytes){0};
  sne_handle stream;
  SNE_TRY(host->next_stream(host->self, self->base.node->cache_scan->input, &stream));
  if (stream == SNE_NO_HANDLE) return SNE_OK;
  uint8_t *data;
  SNE_SCRATCH(data, &self->cached, size);
  bytes->data = data;
  return host->read(host->self, stream, data, size, &bytes->size);
}

static bool is_interval(const Sne__Plan__CacheScan *plan, uint32_t column) {
  for (size_t i = 0; i < plan->n_interval_columns; i++) {
    if (plan->interval_columns[i] == column) return true;
  }
  return false;
}

static SNE_STATUS read_batch(cache_scan *self, bool *has_ended) {
  const sne_operator *base = &self->base;
  sne_arena_reset(&self->cached);
  self->rows.count = self->given = 0;
  const size_t header_size = (1 + (size_t)base->column_count) * sizeof(uint32_t);
  sne_bytes header;
  SNE_TRY(read_stream(self, header_size, &header));
  *has_ended = !header.data;
  if (*has_ended) return SNE_OK;
  if (header.size < header_size) return SNE_FAIL(SNE_ERROR_INTERNAL, "a cached batch is cut short");

  const uint32_t row_count = sne_load32(header.data);
  sne_vector *columns;
  SNE_SCRATCH(columns, &self->cached, base->column_count);
  for (uint32_t i = 0; i < base->column_count; i++) {
    sne_bytes column;
    SNE_TRY(read_stream(self, sne_load32(header.data + (1 + i) * sizeof(uint32_t)), &column));
    SNE_TRY(sne_cached_column_decode(column, &base->types[i],
                                     is_interval(base->node->cache_scan, i), row_count,
                                     &self->cached, &columns[i]));
  }
  self->rows = (sne_batch){columns, base->column_count, row_count};
  return SNE_OK;
}

static sne_status next(sne_operator *base, sne_batch *batch) {
  cache_scan *self = (cache_scan *)base;
  while (self->given == self->rows.count) {
    bool has_ended;
    SNE_TRY(read_batch(self, &has_ended));
    if (has_ended) return SNE_OK;
  }
  const uint32_t first = self->given;
  self->given += SNE_MIN(self->rows.count - first, SNE_BATCH_ROWS);
  return sne_batch_slice(&self->rows, first, self->given - first, &base->scratch, batch);
}

const sne_operator_class sne_cache_scan_class = {
    .size = sizeof(cache_scan), .open = open_scan, .next = next};

#include "format/spill.h"

#include "format/block.h"

// An operator may be writing dozens of spills at once.
#define WRITE_SIZE (32 * SNE_KB)
#define MAX_KEPT_SIZE (256 * SNE_KB)

struct sne_spill {
  const sne_host *host;
  sne_memory *memory;
  const sne_type *types;
  uint32_t column_count;
  int64_t *spilled_bytes;
  uint64_t row_count;
  sne_handle file;

  sne_block_hints *hints;
  sne_buffer unwritten;
  bool is_complete;

  uint64_t unread_rows;
  sne_stream stream;  // opened by the first read, and closed by the last
  sne_arena batch_arena;
};

sne_status sne_spill_new(const sne_host *host, sne_memory *memory, const sne_type *types,
                         uint32_t column_count, int64_t *spilled_bytes, sne_spill **spill) {
  SNE_NEW(*spill, memory, 1);
  **spill = (sne_spill){
      .host = host,
      .memory = memory,
      .types = types,
      .column_count = column_count,
      .file = SNE_NO_HANDLE,
      .unwritten = {.memory = memory},
      .stream = {.host = host, .handle = SNE_NO_HANDLE, .buffer = {.memory = memory}},
      .batch_arena = {.memory = memory},
  };
  (*spill)->spilled_bytes = spilled_bytes;
  SNE_NEW((*spill)->hints, memory, column_count);
  return SNE_OK;
}

static sne_status flush(sne_spill *spill) {
  const sne_host *host = spill->host;
  if (!spill->unwritten.size) return SNE_OK;
  if (spill->file == SNE_NO_HANDLE) SNE_TRY(host->create_spill(host->self, &spill->file));
  SNE_TRY(host->write_spill(host->self, spill->file, spill->unwritten.data, spill->unwritten.size));
  *spill->spilled_bytes += (int64_t)spill->unwritten.size;
  spill->unwritten.size = 0;
  if (spill->unwritten.capacity > MAX_KEPT_SIZE) sne_buffer_free(&spill->unwritten);
  return SNE_OK;
}

static void stop_reading(sne_spill *spill) {
  const sne_host *host = spill->host;
  if (spill->stream.handle != SNE_NO_HANDLE) host->close(host->self, spill->stream.handle);
  sne_stream_start(&spill->stream, SNE_NO_HANDLE);
  sne_buffer_free(&spill->stream.buffer);
  sne_arena_free(&spill->batch_arena);
}

sne_status sne_spill_write(sne_spill *spill, const sne_batch *batch) {
  const sne_batch own = {batch->columns, spill->column_count, batch->count};
  for (uint32_t offset = 0; offset < own.count;) {
    SNE_TRY(sne_block_write(&own, &offset, own.count, spill->hints, &spill->unwritten));
    // Long values need a large buffer even if they compress to little.
    if (spill->unwritten.size >= WRITE_SIZE || spill->unwritten.capacity > MAX_KEPT_SIZE) {
      SNE_TRY(flush(spill));
    }
  }
  spill->row_count += own.count;
  return SNE_OK;
}

sne_status sne_spill_rewind(sne_spill *spill) {
  SNE_TRY(flush(spill));
  if (spill->file != SNE_NO_HANDLE && !spill->is_complete) {
    SNE_TRY(spill->host->write_spill(spill->host->self, spill->file, "", 0));
  }
  spill->is_complete = true;
  sne_buffer_free(&spill->unwritten);
  stop_reading(spill);
  spill->unread_rows = spill->row_count;
  return SNE_OK;
}

sne_status sne_spill_read(sne_spill *spill, sne_batch *batch) {
  *batch = (sne_batch){.column_count = spill->column_count};
  if (!spill->unread_rows) {
    stop_reading(spill);
    return SNE_OK;
  }
  if (spill->stream.handle == SNE_NO_HANDLE) {
    sne_handle handle;
    SNE_TRY(spill->host->open_spill(spill->host->self, spill->file, &handle));
    sne_stream_start(&spill->stream, handle);
  }
  sne_arena_reset(&spill->batch_arena);
  sne_block_reader reader;
  SNE_TRY(sne_block_reader_begin(&reader, spill->types, spill->column_count, &spill->batch_arena));
  SNE_TRY(sne_block_reader_fill(&reader, &spill->stream));
  if (!reader.count || reader.count > spill->unread_rows) {
    return sne_stream_report_damage(&spill->stream, "a spill file has the wrong length");
  }
  spill->unread_rows -= reader.count;
  return sne_block_reader_finish(&reader, batch);
}

uint64_t sne_spill_row_count(const sne_spill *spill) { return spill->row_count; }

void sne_spill_free(sne_spill *spill) {
  if (!spill) return;
  stop_reading(spill);
  if (spill->file != SNE_NO_HANDLE) spill->host->close(spill->host->self, spill->file);
  sne_buffer_free(&spill->unwritten);
  sne_memory_free(spill->memory, spill->hints);
  sne_memory_free(spill->memory, spill);
}

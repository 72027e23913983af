#include "format/shuffle_buffer.h"

// This many spill files that have been merged equally often are merged again, which bounds the
// files open at once and rewrites each byte only a few times.
#define MERGE_WIDTH 24
#define WRITE_SIZE (256 * SNE_KB)
#define MAX_BUFFERED_BLOCK (128 * SNE_KB)

// Precedes each block of a run, in memory and in a file.
typedef struct label {
  uint32_t partition;
  uint32_t row_count;
  uint32_t size;
  uint32_t check;  // a block's own checksum does not cover its partition
} label;

typedef struct sne_shuffle_run {
  sne_stream stream;  // a run in memory is wholly in the stream's buffer
  sne_handle file;
  uint32_t merges;
  uint64_t block_count;  // not yet taken
  label next;            // while merging; past the last partition at the end
} run;

static uint32_t check_of(const label *block) {
  return ~(block->partition + block->row_count * 0x9E3779B1U + block->size * 0x85EBCA77U);
}

static run empty_run(const sne_shuffle_buffer *buffer) {
  return (run){
      .stream = {.host = buffer->host, .handle = SNE_NO_HANDLE, .buffer.memory = buffer->memory},
      .file = SNE_NO_HANDLE};
}

static void drop_runs(sne_shuffle_buffer *buffer, uint32_t first) {
  const sne_host *host = buffer->host;
  while (buffer->run_count > first) {
    run *last = &buffer->runs[--buffer->run_count];
    if (last->stream.handle != SNE_NO_HANDLE) host->close(host->self, last->stream.handle);
    if (last->file != SNE_NO_HANDLE) host->close(host->self, last->file);
    sne_buffer_free(&last->stream.buffer);
  }
}

sne_status sne_shuffle_buffer_add(sne_shuffle_buffer *buffer, const sne_batch *rows,
                                  const uint32_t *ends) {
  if (!buffer->hints) SNE_NEW(buffer->hints, buffer->memory, rows->column_count);
  SNE_RESIZE(buffer->runs, buffer->memory, buffer->run_count + 1);
  run *added = &buffer->runs[buffer->run_count];
  *added = empty_run(buffer);
  sne_buffer *out = &added->stream.buffer;
  // Runs are much alike, so this saves both the copies and the slack of doubling.
  const size_t usual = buffer->run_count++ ? added[-1].stream.buffer.size : 0;
  SNE_TRY(sne_buffer_reserve(out, usual + usual / 8));

  uint32_t offset = 0;
  for (uint32_t partition = 0; partition < buffer->partition_count; partition++) {
    while (offset < ends[partition]) {
      const uint32_t first = offset;
      const size_t start = out->size;
      SNE_TRY(sne_buffer_reserve(out, sizeof(label)));
      out->size += sizeof(label);
      SNE_TRY(sne_block_write(rows, &offset, ends[partition], buffer->hints, out));
      label block = {partition, offset - first, (uint32_t)(out->size - start - sizeof block)};
      block.check = check_of(&block);
      memcpy(out->data + start, &block, sizeof block);
      added->block_count++;
    }
  }
  return SNE_OK;
}

static sne_status damaged(const run *source) {
  return sne_stream_report_damage(&source->stream, "a shuffle's spill file is damaged");
}

static sne_status read_label(run *source) {
  source->next.partition = UINT32_MAX;
  if (!source->block_count) return SNE_OK;
  sne_bytes bytes;
  SNE_TRY(sne_stream_peek(&source->stream, sizeof(label), &bytes));
  if (bytes.size < sizeof(label)) return damaged(source);
  memcpy(&source->next, bytes.data, sizeof(label));
  return source->next.check == check_of(&source->next) ? SNE_OK : damaged(source);
}

static sne_status start_merge(sne_shuffle_buffer *buffer, uint32_t first) {
  buffer->merge = (struct sne_shuffle_merge){first, first, 0};
  buffer->large_block.memory = buffer->memory;
  for (uint32_t i = first; i < buffer->run_count; i++) {
    run *source = &buffer->runs[i];
    if (source->file != SNE_NO_HANDLE) {
      sne_handle stream;
      SNE_TRY(buffer->host->open_spill(buffer->host->self, source->file, &stream));
      sne_stream_start(&source->stream, stream);
    }
    SNE_TRY(read_label(source));
  }
  return SNE_OK;
}

// Reads around the run's own buffer, since each run of a merge would keep one of that size.
static sne_status take_large_block(sne_shuffle_buffer *buffer, run *source, size_t size,
                                   sne_bytes *labelled) {
  sne_buffer *block = &buffer->large_block;
  for (block->size = 0; block->size < size;) {
    sne_bytes part;
    SNE_TRY(sne_stream_peek(&source->stream, 1, &part));
    if (!part.size) return damaged(source);
    part.size = SNE_MIN(part.size, size - block->size);
    SNE_TRY(sne_buffer_append(block, part.data, part.size));
    sne_stream_consume(&source->stream, part.size);
  }
  *labelled = (sne_bytes){block->data, size};
  return SNE_OK;
}

static sne_status take_block(sne_shuffle_buffer *buffer, run *source, sne_bytes *labelled) {
  const size_t size = sizeof(label) + source->next.size;
  source->block_count--;
  if (size > MAX_BUFFERED_BLOCK && source->file != SNE_NO_HANDLE) {
    return take_large_block(buffer, source, size, labelled);
  }
  // The next label is buffered too, so that reading it does not move this block.
  const size_t needed = size + (source->block_count ? sizeof(label) : 0);
  SNE_TRY(sne_stream_peek(&source->stream, needed, labelled));
  if (labelled->size < needed) return damaged(source);
  labelled->size = size;
  sne_stream_consume(&source->stream, size);
  return SNE_OK;
}

// Gives a block with its label, or no bytes at the end.
static sne_status merge_next(sne_shuffle_buffer *buffer, sne_bytes *labelled) {
  struct sne_shuffle_merge *merge = &buffer->merge;
  *labelled = (sne_bytes){0};
  for (; merge->partition < buffer->partition_count; merge->partition++) {
    for (; merge->next_run < buffer->run_count; merge->next_run++) {
      run *source = &buffer->runs[merge->next_run];
      if (source->next.partition != merge->partition) continue;
      SNE_TRY(take_block(buffer, source, labelled));
      return read_label(source);
    }
    merge->next_run = merge->first_run;
  }
  return SNE_OK;
}

// Replaces the runs from `first` on by one in a file.
static sne_status merge_to_file(sne_shuffle_buffer *buffer, uint32_t first, uint32_t merges) {
  const sne_host *host = buffer->host;
  run merged = empty_run(buffer);
  merged.merges = merges;
  SNE_TRY(host->create_spill(host->self, &merged.file));
  SNE_TRY(start_merge(buffer, first));
  sne_buffer unwritten = {.memory = buffer->memory};
  for (bool has_more = true; has_more;) {
    sne_bytes block;
    SNE_TRY(merge_next(buffer, &block));
    has_more = block.size > 0;
    merged.block_count += has_more;
    SNE_TRY(sne_buffer_append(&unwritten, block.data, block.size));
    if (unwritten.size < (has_more ? WRITE_SIZE : 1)) continue;
    SNE_TRY(host->write_spill(host->self, merged.file, unwritten.data, unwritten.size));
    *buffer->spilled_bytes += (int64_t)unwritten.size;
    unwritten.size = 0;
  }
  sne_buffer_free(&unwritten);
  sne_buffer_free(&buffer->large_block);
  drop_runs(buffer, first);
  buffer->runs[buffer->run_count++] = merged;
  buffer->spilled_count = buffer->run_count;
  return SNE_OK;
}

sne_status sne_shuffle_buffer_spill(sne_shuffle_buffer *buffer) {
  if (buffer->spilled_count == buffer->run_count) return SNE_OK;
  SNE_TRY(merge_to_file(buffer, buffer->spilled_count, 0));
  while (buffer->run_count >= MERGE_WIDTH) {
    const uint32_t first = buffer->run_count - MERGE_WIDTH;
    const uint32_t merges = buffer->runs[buffer->run_count - 1].merges;
    if (buffer->runs[first].merges != merges) break;
    SNE_TRY(merge_to_file(buffer, first, merges + 1));
  }
  return SNE_OK;
}

sne_status sne_shuffle_buffer_finish(sne_shuffle_buffer *buffer) { return start_merge(buffer, 0); }

sne_status sne_shuffle_buffer_next(sne_shuffle_buffer *buffer, sne_piece *piece) {
  *piece = (sne_piece){0};
  sne_bytes labelled;
  SNE_TRY(merge_next(buffer, &labelled));
  if (!labelled.size) return SNE_OK;
  label block;
  memcpy(&block, labelled.data, sizeof block);
  *piece =
      (sne_piece){{labelled.data + sizeof block, block.size}, block.partition, block.row_count};
  return SNE_OK;
}

void sne_shuffle_buffer_close(sne_shuffle_buffer *buffer) { drop_runs(buffer, 0); }

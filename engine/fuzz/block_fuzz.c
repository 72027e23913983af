// Decodes arbitrary blocks, with their sizes and checksums made right so that the decoder sees
// them. Whatever decodes must also come back unchanged from being written and read again.
//
//   input  column count:u8, a kind:u8 for each, frame...
//   frame  size:u8 (0 for all that is left), rows:u16, the columns of one block
#include <stdlib.h>

#include "format/block.h"
#include "format/block_layout.h"
#include "format/packing.h"

#define MAX_COLUMNS 4

static sne_status ignore_damage(SNE_UNUSED void *self, SNE_UNUSED sne_handle stream,
                                SNE_UNUSED const char *cause) {
  return SNE_OK;
}

static const sne_host host = {.report_damage = ignore_damage};

static sne_status frame_blocks(sne_bytes in, sne_buffer *blocks) {
  while (in.size > 1 + sizeof(uint16_t)) {
    const uint8_t stated = *sne_bytes_take(&in, 1);
    sne_block_header header = {0};
    memcpy(&header.row_count, sne_bytes_take(&in, sizeof(uint16_t)), sizeof(uint16_t));
    const size_t size = stated ? SNE_MIN(stated, in.size) : in.size;
    header.size = (uint32_t)(sizeof header + size);
    SNE_TRY(sne_buffer_append(blocks, &header, sizeof header));
    SNE_TRY(sne_buffer_append(blocks, sne_bytes_take(&in, size), size));
    uint8_t *block = blocks->data + blocks->size - header.size;
    ((sne_block_header *)block)->checksum = sne_block_checksum(block, header.size);
  }
  return SNE_OK;
}

static sne_status read_batch(sne_stream *stream, const sne_type *types, uint32_t column_count,
                             sne_arena *arena, sne_batch *batch) {
  sne_block_reader reader;
  SNE_TRY(sne_block_reader_begin(&reader, types, column_count, arena));
  SNE_TRY(sne_block_reader_fill(&reader, stream));
  return sne_block_reader_finish(&reader, batch);
}

static bool is_same(const sne_vector *left, uint32_t left_row, const sne_vector *right,
                    uint32_t right_row) {
  const bool is_null = sne_vector_is_null(left, left_row);
  if (is_null != sne_vector_is_null(right, right_row)) return false;
  if (is_null) return true;
  const void *a = sne_vector_at(left, left_row);
  const void *b = sne_vector_at(right, right_row);
  return left->type->storage == SNE_VIEW ? sne_string_equal(a, b)
                                         : !memcmp(a, b, left->type->width);
}

static void require_round_trip(const sne_batch *rows, const sne_type *types, sne_arena *arena) {
  sne_stream stream = {.host = &host, .buffer.memory = arena->memory};
  sne_block_hints hints[MAX_COLUMNS] = {0};
  for (uint32_t offset = 0; offset < rows->count;) {
    if (sne_block_write(rows, &offset, rows->count, hints, &stream.buffer) != SNE_OK) abort();
  }
  sne_batch again;
  for (uint32_t offset = 0; offset < rows->count; offset += again.count) {
    if (read_batch(&stream, types, rows->column_count, arena, &again) != SNE_OK) abort();
    if (!again.count || offset + again.count > rows->count) abort();
    for (uint32_t c = 0; c < rows->column_count; c++) {
      for (uint32_t row = 0; row < again.count; row++) {
        if (!is_same(&rows->columns[c], offset + row, &again.columns[c], row)) abort();
      }
    }
  }
}

static sne_status read_all(sne_bytes in, sne_memory *memory) {
  if (in.size <= MAX_COLUMNS) return SNE_OK;
  const uint32_t column_count = *sne_bytes_take(&in, 1) % (MAX_COLUMNS + 1);
  sne_type types[MAX_COLUMNS];
  for (uint32_t c = 0; c < column_count; c++) {
    types[c] = *sne_type_of((sne_kind)(*sne_bytes_take(&in, 1) % (SNE_MAP + 1)));
  }
  sne_stream stream = {.host = &host, .buffer.memory = memory};
  SNE_TRY(frame_blocks(in, &stream.buffer));
  sne_arena arena = {.memory = memory};
  sne_batch batch;
  SNE_TRY(read_batch(&stream, types, column_count, &arena, &batch));
  require_round_trip(&batch, types, &arena);
  return SNE_OK;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sne_memory memory = {0};
  const sne_status status = read_all((sne_bytes){data, size}, &memory);
  if (status != SNE_OK && status != SNE_ERROR_CORRUPT) abort();
  sne_memory_clear(&memory);
  return 0;
}

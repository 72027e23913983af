#include "format/host_columns.h"

#define FRAME_SIZE (2 * sizeof(int32_t))

static sne_status malformed(void) {
  return SNE_FAIL(SNE_ERROR_INTERNAL, "the host's columns do not match the plan's types");
}

static sne_status take(sne_bytes *rest, size_t size, const uint8_t **taken) {
  *taken = rest->data;
  if (size > rest->size) return malformed();
  *rest = (sne_bytes){rest->data + size, rest->size - size};
  return SNE_OK;
}

static sne_status read_strings(sne_bytes *rest, uint32_t count, sne_string *strings) {
  const uint8_t *lengths;
  SNE_TRY(take(rest, count * sizeof(int32_t), &lengths));
  for (size_t i = 0; i < count; i++) {
    const uint32_t length = sne_load32(lengths + i * sizeof(int32_t));
    const uint8_t *data;
    SNE_TRY(take(rest, length, &data));
    strings[i] = sne_string_view(data, length);
  }
  return SNE_OK;
}

static sne_status read_column(sne_bytes *rest, const sne_type *type, uint32_t count,
                              sne_arena *arena, sne_vector *column) {
  const size_t size = (size_t)count * type->width;
  const uint8_t *nulls;
  SNE_TRY(take(rest, count, &nulls));
  void *values;
  SNE_ASSIGN(values, sne_arena_allocate(arena, size));
  *column = (sne_vector){type, values, memchr(nulls, 1, count) ? nulls : NULL};
  if (type->storage == SNE_VIEW) return read_strings(rest, count, values);
  const uint8_t *stored;
  SNE_TRY(take(rest, size, &stored));
  memcpy(values, stored, size);
  return SNE_OK;
}

sne_status sne_host_columns_next(sne_stream *stream, const sne_type *types, uint32_t column_count,
                                 sne_arena *arena, sne_batch *batch) {
  sne_bytes rest;
  const uint8_t *frame;
  SNE_TRY(sne_stream_peek(stream, FRAME_SIZE, &rest));
  *batch = (sne_batch){.column_count = column_count};
  if (!rest.size) return SNE_OK;
  SNE_TRY(take(&rest, FRAME_SIZE, &frame));
  const size_t size = FRAME_SIZE + sne_load32(frame);
  const uint32_t count = sne_load32(frame + sizeof(int32_t));
  SNE_TRY(sne_stream_peek(stream, size, &rest));
  if (rest.size < size || !count || count > SNE_BATCH_ROWS) return malformed();
  sne_stream_consume(stream, size);

  rest = (sne_bytes){rest.data + FRAME_SIZE, size - FRAME_SIZE};
  sne_vector *columns;
  SNE_SCRATCH(columns, arena, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    SNE_TRY(read_column(&rest, &types[i], count, arena, &columns[i]));
  }
  *batch = (sne_batch){columns, column_count, count};
  return rest.size ? malformed() : SNE_OK;
}

// Field ids are those of parquet.thrift.
#include "format/parquet/write/footer_writer.h"

#include "format/parquet/write/thrift_output.h"

enum { SCHEMA = 2, ROW_COUNT = 3, ROW_GROUPS = 4 };
enum { CHUNK_OFFSET = 2, CHUNK_METADATA = 3, OFFSET_INDEX = 4, COLUMN_INDEX = 6 };

typedef struct trailer_position {
  size_t column_index;
  size_t offset_index;
  size_t metadata;
} trailer_position;

sne_status sne_parquet_footer_writer_init(sne_parquet_footer_writer *self, sne_bytes empty_footer,
                                          sne_arena *arena) {
  const sne_buffer empty = {.memory = arena->memory};
  *self = (sne_parquet_footer_writer){
      .trailer = {empty, empty, empty}, .chunks = empty, .groups = empty, .encoded = empty};
  sne_thrift in = sne_thrift_over(empty_footer);
  for (sne_thrift_field field = {0}; field.id < ROW_GROUPS && sne_thrift_next(&in, &field);) {
    if (field.id == SCHEMA) {
      SNE_TRY(sne_parquet_schema_parse(&in, field.type, arena, &self->schema));
      self->head = (sne_bytes){empty_footer.data, (size_t)(in.next - empty_footer.data)};
    } else {
      sne_thrift_skip(&in, field.type);
    }
  }
  self->tail = (sne_bytes){in.next, (size_t)(in.end - in.next)};
  if (self->schema.leaf_count && self->tail.size) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan's Parquet footer is malformed");
}

sne_status sne_parquet_footer_writer_add_chunk(sne_parquet_footer_writer *self) {
  const sne_parquet_trailer *trailer = &self->trailer;
  const trailer_position end = {trailer->column_indexes.size, trailer->offset_indexes.size,
                                trailer->metadata.size};
  return sne_buffer_append(&self->chunks, &end, sizeof end);
}

sne_status sne_parquet_footer_writer_add_group(sne_parquet_footer_writer *self,
                                               sne_parquet_written_group group) {
  return sne_buffer_append(&self->groups, &group, sizeof group);
}

// An index's offset is field `id`, and its size the next.
static void put_index(sne_thrift_output *out, uint8_t id, uint64_t base, size_t start, size_t end) {
  if (start == end) return;
  sne_thrift_put_i64(out, id, (int64_t)(base + start));
  sne_thrift_put_i32(out, id + 1, (int32_t)(end - start));
}

static void put_chunk(sne_thrift_output *out, const sne_parquet_footer_writer *self, size_t chunk,
                      uint64_t trailer_offset) {
  const sne_parquet_trailer *trailer = &self->trailer;
  const trailer_position *ends = (const trailer_position *)self->chunks.data;
  const trailer_position start = chunk ? ends[chunk - 1] : (trailer_position){0};
  const trailer_position end = ends[chunk];
  sne_thrift_begin_struct(out, SNE_THRIFT_ELEMENT);
  sne_thrift_put_i64(out, CHUNK_OFFSET, 0);  // required, but deprecated
  sne_thrift_put_struct(
      out, CHUNK_METADATA,
      (sne_bytes){trailer->metadata.data + start.metadata, end.metadata - start.metadata});
  put_index(out, OFFSET_INDEX, trailer_offset + trailer->column_indexes.size, start.offset_index,
            end.offset_index);
  put_index(out, COLUMN_INDEX, trailer_offset, start.column_index, end.column_index);
  sne_thrift_end_struct(out);
}

static sne_status encode(sne_parquet_footer_writer *self, uint64_t trailer_offset) {
  const sne_parquet_written_group *groups = (const sne_parquet_written_group *)self->groups.data;
  const size_t group_count = self->groups.size / sizeof *groups;
  const size_t leaf_count = self->schema.leaf_count;
  uint64_t row_count = 0;
  for (size_t i = 0; i < group_count; i++) row_count += groups[i].row_count;

  self->encoded.size = 0;
  sne_thrift_output out = sne_thrift_begin(&self->encoded);
  sne_thrift_put_fields(&out, self->head, SCHEMA);
  sne_thrift_put_i64(&out, ROW_COUNT, (int64_t)row_count);
  sne_thrift_put_list(&out, ROW_GROUPS, SNE_THRIFT_STRUCT, group_count);
  for (size_t i = 0; i < group_count; i++) {
    sne_thrift_begin_struct(&out, SNE_THRIFT_ELEMENT);
    sne_thrift_put_list(&out, 1, SNE_THRIFT_STRUCT, leaf_count);
    for (size_t leaf = 0; leaf < leaf_count; leaf++) {
      put_chunk(&out, self, i * leaf_count + leaf, trailer_offset);
    }
    sne_thrift_put_i64(&out, 2, (int64_t)groups[i].uncompressed_size);
    sne_thrift_put_i64(&out, 3, (int64_t)groups[i].row_count);
    sne_thrift_put_i64(&out, 5, (int64_t)groups[i].offset);
    sne_thrift_put_i64(&out, 6, (int64_t)groups[i].size);
    sne_thrift_end_struct(&out);
  }
  SNE_TRY(out.status);
  // The tail ends the struct.
  return sne_buffer_append(&self->encoded, self->tail.data, self->tail.size);
}

sne_status sne_parquet_footer_writer_finish(sne_parquet_footer_writer *self, uint64_t offset,
                                            sne_buffer *output) {
  SNE_TRY(encode(self, offset));
  if (self->encoded.size > INT32_MAX) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a Parquet footer holds at most 2 GB");
  }
  const uint32_t size = (uint32_t)self->encoded.size;
  SNE_TRY(sne_buffer_append(&self->encoded, &size, sizeof size));
  sne_parquet_trailer *trailer = &self->trailer;
  const sne_bytes parts[] = {{trailer->column_indexes.data, trailer->column_indexes.size},
                             {trailer->offset_indexes.data, trailer->offset_indexes.size},
                             {self->encoded.data, self->encoded.size},
                             SNE_PARQUET_MAGIC};
  trailer->column_indexes.size = trailer->offset_indexes.size = trailer->metadata.size = 0;
  self->chunks.size = self->groups.size = 0;
  return sne_buffer_append(output, parts, sizeof parts);
}

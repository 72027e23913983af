#include "format/parquet/write/thrift_output.h"

#define MAX_VARINT_SIZE 10
#define LONG_LIST 15

static void put_bytes(sne_thrift_output *out, const void *data, size_t size) {
  if (out->status == SNE_OK) out->status = sne_buffer_append(out->buffer, data, size);
}

static void put_byte(sne_thrift_output *out, uint8_t byte) { put_bytes(out, &byte, 1); }

static void put_varint(sne_thrift_output *out, uint64_t value) {
  uint8_t bytes[MAX_VARINT_SIZE];
  put_bytes(out, bytes, (size_t)(sne_varint_write(value, bytes) - bytes));
}

static void set_last_id(sne_thrift_output *out, uint8_t id) {
  out->last_ids = out->last_ids >> 8 << 8 | id;
}

static void put_header(sne_thrift_output *out, uint8_t id, sne_thrift_type type) {
  if (id == SNE_THRIFT_ELEMENT) return;
  put_byte(out, (uint8_t)((id - (uint8_t)out->last_ids) * 16 + type));
  set_last_id(out, id);
}

static void put_integer(sne_thrift_output *out, uint8_t id, sne_thrift_type type, int64_t value) {
  put_header(out, id, type);
  put_varint(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void sne_thrift_put_i32(sne_thrift_output *out, uint8_t id, int32_t value) {
  put_integer(out, id, SNE_THRIFT_I32, value);
}

void sne_thrift_put_i64(sne_thrift_output *out, uint8_t id, int64_t value) {
  put_integer(out, id, SNE_THRIFT_I64, value);
}

void sne_thrift_put_binary(sne_thrift_output *out, uint8_t id, sne_bytes value) {
  put_header(out, id, SNE_THRIFT_BINARY);
  put_varint(out, value.size);
  put_bytes(out, value.data, value.size);
}

void sne_thrift_put_list(sne_thrift_output *out, uint8_t id, sne_thrift_type type, size_t count) {
  put_header(out, id, SNE_THRIFT_LIST);
  put_byte(out, (uint8_t)(SNE_MIN(count, LONG_LIST) << 4 | type));
  if (count >= LONG_LIST) put_varint(out, count);
}

void sne_thrift_put_flag_element(sne_thrift_output *out, bool value) {
  put_byte(out, value ? SNE_THRIFT_TRUE : SNE_THRIFT_FALSE);
}

void sne_thrift_begin_struct(sne_thrift_output *out, uint8_t id) {
  put_header(out, id, SNE_THRIFT_STRUCT);
  out->last_ids <<= 8;
}

void sne_thrift_end_struct(sne_thrift_output *out) {
  put_byte(out, SNE_THRIFT_STOP);
  out->last_ids >>= 8;
}

void sne_thrift_put_struct(sne_thrift_output *out, uint8_t id, sne_bytes encoded) {
  put_header(out, id, SNE_THRIFT_STRUCT);
  put_bytes(out, encoded.data, encoded.size);
}

void sne_thrift_put_fields(sne_thrift_output *out, sne_bytes fields, uint8_t last_id) {
  put_bytes(out, fields.data, fields.size);
  set_last_id(out, last_id);
}

sne_status sne_thrift_end(sne_thrift_output *out) {
  sne_thrift_end_struct(out);
  return out->status;
}

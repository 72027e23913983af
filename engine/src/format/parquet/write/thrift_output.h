// Writing Thrift's compact protocol. A failure is sticky, so a caller checks `status` once, at the
// end. A struct's fields come in ascending order, at most 15 apart.
//
//   sne_thrift_output out = sne_thrift_begin(buffer);
//   sne_thrift_put_i32(&out, 1, size);
//   sne_thrift_begin_struct(&out, 2);
//   sne_thrift_end_struct(&out);
//   return sne_thrift_end(&out);
#ifndef SNE_FORMAT_PARQUET_WRITE_THRIFT_OUTPUT_H
#define SNE_FORMAT_PARQUET_WRITE_THRIFT_OUTPUT_H

#include "base/memory.h"
#include "format/parquet/thrift.h"

// In place of a field's id, for an element of a list.
#define SNE_THRIFT_ELEMENT 0

typedef struct sne_thrift_output {
  sne_buffer *buffer;
  uint64_t last_ids;  // a byte for each open struct, the innermost lowest
  sne_status status;
} sne_thrift_output;

// Writes at most 10 bytes, and returns their end.
SNE_INLINE uint8_t *sne_varint_write(uint64_t value, uint8_t *out) {
  for (; value > 127; value >>= 7) *out++ = (uint8_t)(value | 128);
  *out++ = (uint8_t)value;
  return out;
}

// Begin and end the outermost struct.
SNE_INLINE sne_thrift_output sne_thrift_begin(sne_buffer *buffer) {
  return (sne_thrift_output){buffer};
}
SNE_STATUS sne_thrift_end(sne_thrift_output *out);

void sne_thrift_put_i32(sne_thrift_output *out, uint8_t id, int32_t value);
void sne_thrift_put_i64(sne_thrift_output *out, uint8_t id, int64_t value);
void sne_thrift_put_binary(sne_thrift_output *out, uint8_t id, sne_bytes value);
// The elements follow.
void sne_thrift_put_list(sne_thrift_output *out, uint8_t id, sne_thrift_type type, size_t count);
void sne_thrift_put_flag_element(sne_thrift_output *out, bool value);
void sne_thrift_begin_struct(sne_thrift_output *out, uint8_t id);
void sne_thrift_end_struct(sne_thrift_output *out);
// A struct that is already encoded.
void sne_thrift_put_struct(sne_thrift_output *out, uint8_t id, sne_bytes encoded);
// Fields that are already encoded, the last of which has `last_id`.
void sne_thrift_put_fields(sne_thrift_output *out, sne_bytes fields, uint8_t last_id);

#endif

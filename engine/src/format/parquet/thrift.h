// Thrift's compact protocol, in which Parquet's metadata is written. Nothing is allocated or
// copied. A failure is sticky: later reads give zeros and end every loop, so a caller checks
// `failed` once, at the end.
//
//   for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
//     if (field.id == 1) size = sne_thrift_integer(in, field.type);
//     else sne_thrift_skip(in, field.type);
//   }
#ifndef SNE_FORMAT_PARQUET_THRIFT_H
#define SNE_FORMAT_PARQUET_THRIFT_H

#include "base/platform.h"
#include "sne.h"

typedef enum sne_thrift_type {
  SNE_THRIFT_STOP,
  SNE_THRIFT_TRUE,  // a boolean field's type is its value
  SNE_THRIFT_FALSE,
  SNE_THRIFT_BYTE,
  SNE_THRIFT_I16,
  SNE_THRIFT_I32,
  SNE_THRIFT_I64,
  SNE_THRIFT_DOUBLE,
  SNE_THRIFT_BINARY,
  SNE_THRIFT_LIST,
  SNE_THRIFT_SET,
  SNE_THRIFT_MAP,
  SNE_THRIFT_STRUCT,
} sne_thrift_type;

typedef struct sne_thrift {
  const uint8_t *next;
  const uint8_t *end;
  bool failed;
} sne_thrift;

typedef struct sne_thrift_field {
  int64_t id;
  sne_thrift_type type;
} sne_thrift_field;

typedef struct sne_thrift_list {
  uint32_t count;  // at most the bytes that remain
  sne_thrift_type type;
} sne_thrift_list;

SNE_INLINE sne_thrift sne_thrift_over(sne_bytes bytes) {
  return (sne_thrift){bytes.data, bytes.data + bytes.size, false};
}

SNE_INLINE void sne_thrift_fail(sne_thrift *in) {
  in->next = in->end;
  in->failed = true;
}

SNE_INLINE uint8_t sne_thrift_byte(sne_thrift *in) {
  if (SNE_LIKELY(in->next < in->end)) return *in->next++;
  sne_thrift_fail(in);
  return 0;
}

// Parquet's delta encodings use the same varints and raw bytes.
SNE_INLINE uint64_t sne_thrift_varint(sne_thrift *in) {
  uint64_t value = 0;
  for (uint32_t shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = sne_thrift_byte(in);
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) return value;
  }
  sne_thrift_fail(in);
  return 0;
}

SNE_INLINE int64_t sne_thrift_zigzag(sne_thrift *in) {
  const uint64_t value = sne_thrift_varint(in);
  return (int64_t)((value >> 1) ^ -(value & 1));
}

SNE_INLINE sne_bytes sne_thrift_take(sne_thrift *in, uint64_t size) {
  if (SNE_UNLIKELY(size > (uint64_t)(in->end - in->next))) {
    sne_thrift_fail(in);
    size = 0;
  }
  in->next += size;
  return (sne_bytes){in->next - size, size};
}

// Each of these fails unless `type` is what it reads.
SNE_INLINE sne_thrift_field sne_thrift_struct(sne_thrift *in, sne_thrift_type type) {
  if (type != SNE_THRIFT_STRUCT) sne_thrift_fail(in);
  return (sne_thrift_field){0};
}
int64_t sne_thrift_integer(sne_thrift *in, sne_thrift_type type);
// An integer that must be from 0 to `max`.
uint64_t sne_thrift_size(sne_thrift *in, sne_thrift_type type, uint64_t max);
sne_bytes sne_thrift_binary(sne_thrift *in, sne_thrift_type type);
// The elements follow. Those of a list of booleans are bytes.
sne_thrift_list sne_thrift_open_list(sne_thrift *in, sne_thrift_type type);

// Moves from a struct's field, whose value has been read or skipped, to the next, if any.
SNE_INLINE bool sne_thrift_next(sne_thrift *in, sne_thrift_field *field) {
  const uint8_t header = sne_thrift_byte(in);
  field->type = header & 15;
  if (field->type == SNE_THRIFT_STOP) return false;
  field->id = header >> 4 ? field->id + (header >> 4) : (int16_t)sne_thrift_zigzag(in);
  return true;
}

void sne_thrift_skip(sne_thrift *in, sne_thrift_type type);
// Skips a union and says which member it has.
int64_t sne_thrift_union_member(sne_thrift *in, sne_thrift_type type);

#endif

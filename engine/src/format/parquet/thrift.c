#include "format/parquet/thrift.h"

// Parquet's own structures nest fewer than ten deep.
#define MAX_DEPTH 32

int64_t sne_thrift_integer(sne_thrift *in, sne_thrift_type type) {
  if (type == SNE_THRIFT_BYTE) return (int8_t)sne_thrift_byte(in);
  if (type < SNE_THRIFT_I16 || type > SNE_THRIFT_I64) sne_thrift_fail(in);
  return sne_thrift_zigzag(in);
}

uint64_t sne_thrift_size(sne_thrift *in, sne_thrift_type type, uint64_t max) {
  const int64_t value = sne_thrift_integer(in, type);
  if (value >= 0 && (uint64_t)value <= max) return (uint64_t)value;
  sne_thrift_fail(in);
  return 0;
}

sne_bytes sne_thrift_binary(sne_thrift *in, sne_thrift_type type) {
  if (type != SNE_THRIFT_BINARY) sne_thrift_fail(in);
  return sne_thrift_take(in, sne_thrift_varint(in));
}

sne_thrift_list sne_thrift_open_list(sne_thrift *in, sne_thrift_type type) {
  if (type != SNE_THRIFT_LIST && type != SNE_THRIFT_SET) sne_thrift_fail(in);
  const uint8_t header = sne_thrift_byte(in);
  const uint64_t count = header >> 4 == 15 ? sne_thrift_varint(in) : header >> 4U;
  if (count > (uint64_t)(in->end - in->next) || (header & 15) > SNE_THRIFT_STRUCT)
    sne_thrift_fail(in);
  return (sne_thrift_list){in->failed ? 0 : (uint32_t)count, header & 15};
}

static void skip_nested(sne_thrift *in, sne_thrift_type type, uint32_t depth);

// NOLINTBEGIN(misc-no-recursion): bounded by MAX_DEPTH
SNE_INLINE void skip(sne_thrift *in, sne_thrift_type type, uint32_t depth) {
  if (type >= SNE_THRIFT_I16 && type <= SNE_THRIFT_I64) {
    while (sne_thrift_byte(in) >= 128) continue;
  } else if (type == SNE_THRIFT_BINARY) {
    sne_thrift_take(in, sne_thrift_varint(in));
  } else if (type != SNE_THRIFT_TRUE && type != SNE_THRIFT_FALSE) {
    skip_nested(in, type, depth + 1);
  }
}

static void skip_element(sne_thrift *in, sne_thrift_type type, uint32_t depth) {
  const bool is_boolean = type == SNE_THRIFT_TRUE || type == SNE_THRIFT_FALSE;
  skip(in, is_boolean ? SNE_THRIFT_BYTE : type, depth);
}

static void skip_nested(sne_thrift *in, sne_thrift_type type, uint32_t depth) {
  switch (depth > MAX_DEPTH ? SNE_THRIFT_STOP : type) {
    case SNE_THRIFT_BYTE: sne_thrift_take(in, 1); break;
    case SNE_THRIFT_DOUBLE: sne_thrift_take(in, sizeof(double)); break;
    case SNE_THRIFT_STRUCT:
      for (sne_thrift_field field = {0}; sne_thrift_next(in, &field);) skip(in, field.type, depth);
      break;
    case SNE_THRIFT_LIST:
    case SNE_THRIFT_SET: {
      const sne_thrift_list list = sne_thrift_open_list(in, type);
      for (uint32_t i = 0; i < list.count && !in->failed; i++) skip_element(in, list.type, depth);
      break;
    }
    case SNE_THRIFT_MAP: {
      const uint64_t count = sne_thrift_varint(in);
      const uint8_t types = count ? sne_thrift_byte(in) : 0;
      for (uint64_t i = 0; i < count && !in->failed; i++) {
        skip_element(in, types >> 4, depth);
        skip_element(in, types & 15, depth);
      }
      break;
    }
    default: sne_thrift_fail(in);
  }
}
// NOLINTEND(misc-no-recursion)

void sne_thrift_skip(sne_thrift *in, sne_thrift_type type) { skip(in, type, 0); }

int64_t sne_thrift_union_member(sne_thrift *in, sne_thrift_type type) {
  int64_t member = 0;
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    if (member || field.id <= 0) sne_thrift_fail(in);
    member = field.id;
    sne_thrift_skip(in, field.type);
  }
  return member;
}

// Field ids and enumerations are those of parquet.thrift.
#include "format/parquet/schema.h"

#include <utf8proc.h>

enum { REQUIRED, OPTIONAL, REPEATED };

// Java lowers these two by rules that a table of single characters cannot express.
#define CAPITAL_I_WITH_DOT 0x130
#define CAPITAL_SIGMA 0x3A3

static sne_status lower(sne_bytes name, sne_arena *arena, sne_bytes *lowered) {
  uint8_t *text;
  SNE_SCRATCH(text, arena, 2 * name.size + 4);
  size_t size = 0;
  *lowered = (sne_bytes){0};
  for (size_t at = 0; at < name.size;) {
    utf8proc_int32_t point;
    const utf8proc_ssize_t length =
        utf8proc_iterate(name.data + at, (utf8proc_ssize_t)(name.size - at), &point);
    if (length <= 0 || point == CAPITAL_I_WITH_DOT || point == CAPITAL_SIGMA) return SNE_OK;
    size += (size_t)utf8proc_encode_char(utf8proc_tolower(point), text + size);
    at += (size_t)length;
  }
  *lowered = (sne_bytes){text, size};
  return SNE_OK;
}

static sne_parquet_logical from_converted_type(int64_t converted, int64_t precision,
                                               int64_t scale) {
  switch (converted) {
    case 0:   // UTF8
    case 4:   // ENUM
    case 19:  // JSON
      return (sne_parquet_logical){SNE_PARQUET_TEXT};
    case 5: return (sne_parquet_logical){SNE_PARQUET_DECIMAL, precision, scale};
    case 6: return (sne_parquet_logical){SNE_PARQUET_DATE};
    case 9: return (sne_parquet_logical){SNE_PARQUET_TIMESTAMP_MILLIS};
    case 10: return (sne_parquet_logical){SNE_PARQUET_TIMESTAMP_MICROS};
    case 11 ... 14: return (sne_parquet_logical){SNE_PARQUET_UNSIGNED, 8 << (converted - 11)};
    case 15 ... 18: return (sne_parquet_logical){SNE_PARQUET_SIGNED, 8 << (converted - 15)};
    default: return (sne_parquet_logical){SNE_PARQUET_OTHER};
  }
}

// The members of LogicalType have at most two fields: integers, booleans or a union of units.
static void parse_parameters(sne_thrift *in, sne_thrift_type type, int64_t parameters[2]) {
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    if (field.id < 1 || field.id > 2 || field.type == SNE_THRIFT_BINARY) {
      sne_thrift_skip(in, field.type);
    } else if (field.type == SNE_THRIFT_STRUCT) {
      parameters[field.id - 1] = sne_thrift_union_member(in, field.type);
    } else if (field.type == SNE_THRIFT_TRUE || field.type == SNE_THRIFT_FALSE) {
      parameters[field.id - 1] = field.type == SNE_THRIFT_TRUE;
    } else {
      parameters[field.id - 1] = sne_thrift_integer(in, field.type);
    }
  }
}

static sne_parquet_logical parse_logical_type(sne_thrift *in, sne_thrift_type type) {
  sne_parquet_logical logical = {SNE_PARQUET_OTHER};
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    int64_t parameters[2] = {0};
    parse_parameters(in, field.type, parameters);
    switch (field.id) {
      case 1:   // STRING
      case 4:   // ENUM
      case 12:  // JSON
        logical.annotation = SNE_PARQUET_TEXT;
        break;
      case 5:
        logical = (sne_parquet_logical){SNE_PARQUET_DECIMAL, parameters[1], parameters[0]};
        break;
      case 6: logical.annotation = SNE_PARQUET_DATE; break;
      case 8:
        if (parameters[1] == 1) logical.annotation = SNE_PARQUET_TIMESTAMP_MILLIS;
        if (parameters[1] == 2) logical.annotation = SNE_PARQUET_TIMESTAMP_MICROS;
        break;
      case 10:
        logical.annotation = parameters[1] ? SNE_PARQUET_SIGNED : SNE_PARQUET_UNSIGNED;
        logical.precision = parameters[0];
        break;
      default: break;
    }
  }
  return logical;
}

// Returns the number of children, or -1 for a leaf.
static int64_t parse_element(sne_thrift *in, sne_thrift_type type, sne_parquet_field *element) {
  int64_t children = 0;
  int64_t repetition = REPEATED;
  int64_t converted = -1;
  int64_t precision = 0;
  int64_t scale = 0;
  bool is_leaf = false;
  *element = (sne_parquet_field){.name = {in->next, 0}};
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1:
        element->physical = sne_thrift_size(in, field.type, SNE_PARQUET_FIXED_BYTES);
        is_leaf = true;
        break;
      case 2: element->fixed_size = (uint32_t)sne_thrift_integer(in, field.type); break;
      case 3: repetition = sne_thrift_integer(in, field.type); break;
      case 4: element->name = sne_thrift_binary(in, field.type); break;
      case 5: children = (int64_t)sne_thrift_size(in, field.type, INT32_MAX); break;
      case 6: converted = sne_thrift_integer(in, field.type); break;
      case 7: scale = sne_thrift_integer(in, field.type); break;
      case 8: precision = sne_thrift_integer(in, field.type); break;
      case 10: element->logical = parse_logical_type(in, field.type); break;
      default: sne_thrift_skip(in, field.type);
    }
  }
  if (converted >= 0) {
    const sne_parquet_logical old = from_converted_type(converted, precision, scale);
    sne_parquet_logical *logical = &element->logical;
    if (logical->annotation == SNE_PARQUET_UNANNOTATED) *logical = old;
    if (logical->annotation != old.annotation || logical->precision != old.precision ||
        logical->scale != old.scale) {
      logical->annotation = SNE_PARQUET_OTHER;
    }
  }
  is_leaf = is_leaf && !children;
  element->is_flat = is_leaf && (repetition == REQUIRED || repetition == OPTIONAL);
  element->is_optional = repetition == OPTIONAL;
  return is_leaf ? -1 : children;
}

sne_status sne_parquet_schema_parse(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                    sne_parquet_schema *schema) {
  const sne_thrift_list elements = sne_thrift_open_list(in, type);
  sne_parquet_field element;
  const int64_t field_count = elements.count ? parse_element(in, elements.type, &element) : -1;
  if (field_count < 0 || field_count >= elements.count) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "the schema has no valid root");
  }
  *schema = (sne_parquet_schema){0};
  SNE_SCRATCH(schema->fields, arena, field_count);

  // The list is the tree in depth-first order.
  int64_t descendants = 0;  // that are known of the latest field and still to come
  for (uint32_t i = 1; i < elements.count && !in->failed; i++) {
    const int64_t children = parse_element(in, elements.type, &element);
    if (descendants) {
      descendants--;
    } else if (schema->field_count < field_count) {
      element.leaf = schema->leaf_count;
      SNE_TRY(lower(element.name, arena, &element.lower_name));
      schema->fields[schema->field_count++] = element;
    } else {
      sne_thrift_fail(in);
    }
    schema->leaf_count += children < 0;
    descendants += SNE_MAX(children, 0);
  }
  if (descendants || schema->field_count != field_count) sne_thrift_fail(in);
  return SNE_OK;
}

static bool same(sne_bytes left, sne_bytes right) {
  return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

sne_status sne_parquet_schema_find(const sne_parquet_schema *schema, const char *name,
                                   bool is_case_sensitive, sne_arena *scratch,
                                   const sne_parquet_field **field) {
  sne_bytes wanted = {(const uint8_t *)name, strlen(name)};
  if (!is_case_sensitive) SNE_TRY(lower(wanted, scratch, &wanted));
  *field = NULL;
  for (uint32_t i = 0; i < schema->field_count; i++) {
    const sne_parquet_field *candidate = &schema->fields[i];
    const sne_bytes found = is_case_sensitive ? candidate->name : candidate->lower_name;
    if (!wanted.data || !found.data) {
      return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a column's name has no simple lower case");
    }
    if (!same(found, wanted)) continue;
    if (*field) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "two columns are named %s", name);
    *field = candidate;
  }
  return SNE_OK;
}

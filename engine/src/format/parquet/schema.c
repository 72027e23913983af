// Field ids and enumerations are those of parquet.thrift.
#include "format/parquet/schema.h"

// Far above the widest tables.
#define MAX_FIELDS 1000000

enum { REQUIRED, OPTIONAL, REPEATED };
enum { MILLIS = 1, MICROS, NANOS };

static sne_parquet_logical from_converted_type(int64_t converted, int64_t precision,
                                               int64_t scale) {
  switch (converted) {
    case 0:   // UTF8
    case 4:   // ENUM
    case 19:  // JSON
      return (sne_parquet_logical){SNE_PARQUET_TEXT};
    case 1:  // MAP
    case 2:  // MAP_KEY_VALUE, which old writers put in its place
      return (sne_parquet_logical){SNE_PARQUET_MAP};
    case 3: return (sne_parquet_logical){SNE_PARQUET_LIST};
    case 5: return (sne_parquet_logical){SNE_PARQUET_DECIMAL, precision, scale};
    case 6: return (sne_parquet_logical){SNE_PARQUET_DATE};
    case 8: return (sne_parquet_logical){SNE_PARQUET_TIME_MICROS};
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
      case 2: logical.annotation = SNE_PARQUET_MAP; break;
      case 3: logical.annotation = SNE_PARQUET_LIST; break;
      case 5:
        logical = (sne_parquet_logical){SNE_PARQUET_DECIMAL, parameters[1], parameters[0]};
        break;
      case 6: logical.annotation = SNE_PARQUET_DATE; break;
      case 7:
        if (parameters[1] == MICROS) logical.annotation = SNE_PARQUET_TIME_MICROS;
        break;
      case 8:
        if (parameters[1] == MILLIS) logical.annotation = SNE_PARQUET_TIMESTAMP_MILLIS;
        if (parameters[1] == MICROS) logical.annotation = SNE_PARQUET_TIMESTAMP_MICROS;
        if (parameters[1] == NANOS) logical.annotation = SNE_PARQUET_TIMESTAMP_NANOS;
        logical.is_local = !parameters[0];
        break;
      case 10:
        logical.annotation = parameters[1] ? SNE_PARQUET_SIGNED : SNE_PARQUET_UNSIGNED;
        logical.precision = parameters[0];
        break;
      case 11: logical.annotation = SNE_PARQUET_ALWAYS_NULL; break;
      default: break;
    }
  }
  return logical;
}

static int64_t max_precision(const sne_parquet_field *leaf) {
  const double digits_per_bit = 0.30102999566;
  switch (leaf->physical) {
    case SNE_PARQUET_INT32: return 9;
    case SNE_PARQUET_INT64: return 18;
    case SNE_PARQUET_BYTES: return INT32_MAX;
    case SNE_PARQUET_FIXED_BYTES: return (int64_t)((8.0 * leaf->fixed_size - 1) * digits_per_bit);
    default: return 0;
  }
}

// Spark cannot open a file in which any leaf's annotation does not suit its physical type.
static bool is_well_typed(const sne_parquet_field *leaf) {
  const sne_parquet_physical physical = leaf->physical;
  const int64_t precision = leaf->logical.precision;
  if (physical == SNE_PARQUET_FIXED_BYTES && (int32_t)leaf->fixed_size <= 0) return false;
  switch (leaf->logical.annotation) {
    case SNE_PARQUET_TEXT: return physical == SNE_PARQUET_BYTES;
    case SNE_PARQUET_DATE: return physical == SNE_PARQUET_INT32;
    case SNE_PARQUET_TIMESTAMP_MILLIS:
    case SNE_PARQUET_TIMESTAMP_MICROS:
    case SNE_PARQUET_TIMESTAMP_NANOS:
    case SNE_PARQUET_TIME_MICROS: return physical == SNE_PARQUET_INT64;
    case SNE_PARQUET_SIGNED:
    case SNE_PARQUET_UNSIGNED:
      if (precision == 64) return physical == SNE_PARQUET_INT64;
      return physical == SNE_PARQUET_INT32 &&
             (precision == 8 || precision == 16 || precision == 32);
    case SNE_PARQUET_DECIMAL:
      return precision > 0 && precision <= max_precision(leaf) && leaf->logical.scale >= 0 &&
             leaf->logical.scale <= precision;
    case SNE_PARQUET_LIST:
    case SNE_PARQUET_MAP: return false;
    default: return true;
  }
}

// The levels are left as what the element adds to its parent's. The root has no repetition.
static void parse_element(sne_thrift *in, sne_thrift_type type, bool is_root,
                          sne_parquet_field *element) {
  int64_t repetition = -1;
  int64_t converted = -1;
  int64_t precision = 0;
  int64_t scale = 0;
  *element = (sne_parquet_field){0};
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1:
        element->physical = sne_thrift_size(in, field.type, SNE_PARQUET_FIXED_BYTES);
        element->is_leaf = true;
        break;
      case 2: element->fixed_size = (uint32_t)sne_thrift_integer(in, field.type); break;
      case 3: repetition = sne_thrift_integer(in, field.type); break;
      case 4: element->name.text = sne_thrift_binary(in, field.type); break;
      case 5: element->child_count = (uint32_t)sne_thrift_size(in, field.type, INT32_MAX); break;
      case 6: converted = sne_thrift_integer(in, field.type); break;
      case 7: scale = sne_thrift_integer(in, field.type); break;
      case 8: precision = sne_thrift_integer(in, field.type); break;
      case 9:
        element->id = (int32_t)sne_thrift_integer(in, field.type);
        element->has_id = true;
        break;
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
  element->is_leaf &= !element->child_count;
  if (is_root) return;
  if (repetition < REQUIRED || repetition > REPEATED || !element->name.text.data ||
      (element->is_leaf && !is_well_typed(element))) {
    sne_thrift_fail(in);
  }
  element->is_repeated = repetition == REPEATED;
  element->repetition_level = element->is_repeated;
  element->definition_level = repetition != REQUIRED;
}

// A group that has children still to come.
typedef struct open_group {
  sne_parquet_field *field;
  uint32_t remaining;
} open_group;

sne_status sne_parquet_schema_parse(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                    sne_parquet_schema *schema) {
  const sne_thrift_list elements = sne_thrift_open_list(in, type);
  if (!elements.count || elements.count > MAX_FIELDS) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the schema has %u fields", elements.count);
  }
  sne_parquet_field *fields;
  open_group *path;  // a stack, so that no depth is too great
  SNE_SCRATCH(fields, arena, elements.count);
  SNE_SCRATCH(path, arena, elements.count);
  *schema = (sne_parquet_schema){.root = fields};
  uint32_t depth = 0;
  for (uint32_t i = 0; i < elements.count && !in->failed; i++) {
    sne_parquet_field *field = &fields[i];
    parse_element(in, elements.type, i == 0, field);
    if (depth) {
      open_group *parent = &path[depth - 1];
      parent->remaining--;
      field->definition_level += parent->field->definition_level;
      field->repetition_level += parent->field->repetition_level;
      field->path_hash = sne_parquet_path_hash(parent->field->path_hash, field->name.text);
      field->is_in_group = depth > 1;
      schema->has_ids |= field->has_id;
      SNE_TRY(sne_parquet_name_make(field->name.text, arena, &field->name));
    } else if (i || field->is_leaf) {
      sne_thrift_fail(in);
    }
    field->leaf = schema->leaf_count;
    schema->leaf_count += field->is_leaf;
    path[depth++] = (open_group){field, field->child_count};
    for (; depth && !path[depth - 1].remaining; depth--) {
      path[depth - 1].field->extent = (uint32_t)(field - path[depth - 1].field) + 1;
    }
  }
  return depth || in->failed ? SNE_FAIL(SNE_ERROR_CORRUPT, "the schema is malformed") : SNE_OK;
}

// from_json, given a document and its tape.
#include "function/json/conversion.h"
#include "vector/selection.h"

// Values that are to become one column, each with the row of the call that it belongs to.
typedef struct column {
  sne_json *values;
  const uint32_t *rows;
  uint32_t count;
} column;

static SNE_STATUS convert(sne_json_conversion *conversion, column from, const sne_type *type,
                          sne_vector *result);

static bool suits(sne_json value, const sne_type *type) {
  const sne_json_kind kind = value.token->kind;
  switch (type->kind) {
    case SNE_STRING: return true;
    case SNE_BOOLEAN: return kind == SNE_JSON_BOOLEAN;
    case SNE_FLOAT:
    case SNE_DOUBLE:
    case SNE_DECIMAL: return kind == SNE_JSON_INTEGER || kind == SNE_JSON_REAL;
    case SNE_DATE:
    case SNE_TIMESTAMP: return kind == SNE_JSON_STRING;
    case SNE_ARRAY: return kind == SNE_JSON_ARRAY;
    case SNE_STRUCT:
    case SNE_MAP: return kind == SNE_JSON_OBJECT;
    default: return kind == SNE_JSON_INTEGER;
  }
}

static SNE_STATUS convert_scalars(sne_json_conversion *conversion, column from,
                                  const sne_type *type, sne_vector *result) {
  sne_string *texts;
  SNE_SCRATCH_ZEROED(texts, conversion->scratch, from.count);
  for (uint32_t i = 0; i < from.count; i++) {
    if (!from.values[i].token) continue;
    if (type->kind != SNE_STRING) {
      texts[i] = sne_json_slice(from.values[i]);
      continue;
    }
    const sne_row_outcome outcome =
        sne_json_raw_text(&conversion->writer, from.values[i], &texts[i]);
    SNE_TRY(sne_json_note(conversion, from.rows[i], outcome));
  }
  const sne_vector strings = {sne_type_of(SNE_STRING), texts, result->nulls};
  *result = strings;
  if (type->kind == SNE_STRING) return SNE_OK;
  return sne_json_convert_with(conversion, "parse", &(sne_batch){&strings, 1, from.count},
                               from.rows, type, result);
}

static SNE_STATUS convert_structs(sne_json_conversion *conversion, column from,
                                  const sne_type *type, sne_string *structs) {
  const uint32_t field_count = type->child_count;
  const ProtobufCBinaryData *names = conversion->next_name;
  if (field_count) conversion->next_name += field_count;
  sne_json *values;  // field after field
  SNE_SCRATCH_ZEROED(values, conversion->scratch, (size_t)field_count * from.count);
  for (uint32_t i = 0; i < from.count; i++) {
    if (!from.values[i].token) continue;
    // Keys mostly come in the order of the fields, so each search starts after the last match.
    uint32_t field = 0;
    SNE_JSON_FOR_EACH(key, from.values[i]) {
      bool is_found = false;
      for (uint32_t tried = 0; tried < field_count && !is_found; tried++) {
        is_found = sne_json_key_is(key, names[field]);
        sne_json *value = &values[(size_t)field * from.count + i];
        if (is_found && value->token) conversion->deferred[from.rows[i]] = 1;
        if (is_found) *value = sne_json_value_of(key);
        field = field + 1 == field_count ? 0 : field + 1;
      }
    }
  }
  sne_vector *fields;
  SNE_SCRATCH(fields, conversion->scratch, field_count);
  for (uint32_t field = 0; field < field_count; field++) {
    from.values = values + (size_t)field * from.count;
    SNE_TRY(convert(conversion, from, &type->children[field], &fields[field]));
  }
  return sne_structs_pack(&(sne_batch){fields, field_count, from.count}, conversion->scratch,
                          structs);
}

// Makes arrays of the containers' items or, if `skip` is 1, of the values after their keys.
static SNE_STATUS convert_items(sne_json_conversion *conversion, column from, uint32_t skip,
                                const sne_type *type, sne_string *arrays) {
  uint32_t *offsets;
  SNE_SCRATCH(offsets, conversion->scratch, (size_t)from.count + 1);
  size_t count = offsets[0] = 0;
  for (uint32_t i = 0; i < from.count; i++) {
    if (from.values[i].token) SNE_JSON_FOR_EACH(item, from.values[i]) count++;
    offsets[i + 1] = (uint32_t)count;
  }
  if (count > INT32_MAX) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a batch has too many JSON values");
  column items = {.count = (uint32_t)count};
  uint32_t *rows;
  SNE_SCRATCH(items.values, conversion->scratch, count);
  SNE_SCRATCH(rows, conversion->scratch, count);
  for (uint32_t i = 0, next = 0; i < from.count; i++) {
    if (!from.values[i].token) continue;
    SNE_JSON_FOR_EACH(item, from.values[i]) {
      items.values[next] = (sne_json){item.document, item.token + skip};
      rows[next++] = from.rows[i];
    }
  }
  items.rows = rows;
  sne_lists lists = {offsets};
  SNE_TRY(convert(conversion, items, type->children, &lists.elements));
  return sne_arrays_pack(&lists, from.count, conversion->scratch, arrays);
}

static SNE_STATUS convert_maps(sne_json_conversion *conversion, column from, const sne_type *type,
                               sne_string *maps) {
  sne_string *arrays[2];
  for (uint32_t part = 0; part < 2; part++) {
    SNE_SCRATCH(arrays[part], conversion->scratch, from.count);
    SNE_TRY(convert_items(conversion, from, part, &type->children[part], arrays[part]));
  }
  return sne_maps_pack(arrays[0], arrays[1], from.count, conversion->scratch, maps);
}

static sne_status convert(sne_json_conversion *conversion, column from, const sne_type *type,
                          sne_vector *result) {
  uint8_t *nulls;
  SNE_SCRATCH(nulls, conversion->scratch, from.count);
  for (uint32_t i = 0; i < from.count; i++) {
    sne_json *value = &from.values[i];
    if (value->token && value->token->kind == SNE_JSON_NULL) value->token = NULL;
    if (value->token && !suits(*value, type)) {
      conversion->deferred[from.rows[i]] = 1;
      value->token = NULL;
    }
    nulls[i] = !value->token;
  }
  *result = (sne_vector){type, .nulls = sne_flags_any(nulls, from.count) ? nulls : NULL};
  if (!sne_type_is_nested(type)) return convert_scalars(conversion, from, type, result);
  sne_string *packed;
  SNE_SCRATCH(packed, conversion->scratch, from.count);
  result->values = packed;
  if (type->kind == SNE_STRUCT) return convert_structs(conversion, from, type, packed);
  if (type->kind == SNE_MAP) return convert_maps(conversion, from, type, packed);
  return convert_items(conversion, from, 0, type, packed);
}

static sne_status from_json(sne_call *call) {
  sne_json_conversion conversion;
  SNE_TRY(sne_json_conversion_begin(&conversion, call));
  column roots = {.rows = sne_all_rows(), .count = call->count};
  SNE_SCRATCH_ZEROED(roots.values, call->scratch, call->count);
  for (uint32_t row = 0; row < call->count; row++) {
    if (!call->nulls || !call->nulls[row]) roots.values[row] = sne_json_root(call, row);
  }
  sne_vector result;
  SNE_TRY(convert(&conversion, roots, call->type, &result));
  for (uint32_t row = 0; row < call->count; row++) {
    conversion.deferred[row] |= sne_vector_is_null(&result, row);
  }
  call->values = (void *)result.values;
  return SNE_OK;
}

const sne_function sne_from_json_functions[] = {{"from_json", from_json}, {0}};

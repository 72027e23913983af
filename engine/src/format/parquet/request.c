#include "format/parquet/request.h"

static sne_status open_request(const Sne__Plan__Field *plan, const sne_type *type, sne_arena *arena,
                               sne_parquet_request *request) {
  if (!plan || plan->n_children != type->child_count) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan's field does not match its type");
  }
  *request = (sne_parquet_request){
      .plan = plan, .type = type, .child_count = type->child_count, .extent = 1};
  const sne_bytes name = {(const uint8_t *)plan->name, strlen(plan->name)};
  SNE_TRY(sne_parquet_name_make(name, arena, &request->name));
  if (!request->child_count) return SNE_OK;
  SNE_SCRATCH(request->children, arena, request->child_count);
  for (uint32_t i = 0; i < request->child_count; i++) {
    const sne_type *child = type->kind == SNE_MAP ? type->children[i].children : &type->children[i];
    SNE_TRY(open_request(plan->children[i], child, arena, &request->children[i]));
    request->extent += request->children[i].extent;
  }
  return SNE_OK;
}

sne_status sne_parquet_request_open(const Sne__Plan__Field *plan, const sne_type *type,
                                    sne_arena *arena, sne_parquet_request *request) {
  if (type->kind == SNE_STRUCT) return open_request(plan, type, arena, request);
  return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan's row is not a struct");
}

static sne_status unusual(const sne_parquet_request *request) {
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "field %s is not stored as it is asked for",
                  request->plan->name);
}

// Spark takes the type of a field that it found by id from whichever request has the field's name.
static sne_status check_unclaimed(const sne_parquet_request *parent,
                                  const sne_parquet_request *request,
                                  const sne_parquet_field *field) {
  for (uint32_t i = 0; i < parent->child_count; i++) {
    const sne_parquet_request *other = &parent->children[i];
    const bool has_id = other->plan->n_id && other->plan->id[0] == field->id;
    const bool has_name = other->name.hash == field->name.hash &&
                          sne_parquet_text_equal(other->name.lower, field->name.lower);
    if (other != request && (has_id || has_name)) return unusual(request);
  }
  return SNE_OK;
}

// Gives NULL if the group lacks the field.
static sne_status find(const sne_parquet_request *parent, const sne_parquet_request *request,
                       const sne_parquet_field *group, bool is_case_sensitive,
                       const sne_parquet_field **found) {
  const bool is_by_id = request->plan->n_id;
  *found = NULL;
  for (const sne_parquet_field *field = group + 1; field < group + group->extent;
       field += field->extent) {
    bool matches = is_by_id && field->has_id && field->id == request->plan->id[0];
    if (!is_by_id && field->name.hash == request->name.hash) {
      SNE_TRY(sne_parquet_name_match(&field->name, &request->name, is_case_sensitive, &matches));
    }
    if (!matches) continue;
    if (*found) return unusual(request);
    *found = field;
  }
  return is_by_id && *found ? check_unclaimed(parent, request, *found) : SNE_OK;
}

// The innermost repeated field around a value, which is the root if there is none.
typedef const sne_parquet_field *container;

static sne_status bind_value(sne_parquet_request *request, const sne_parquet_field *field,
                             container around, const sne_parquet_rules *rules);

static sne_status place(sne_parquet_request *request, container around, uint32_t value_level) {
  if (value_level > UINT8_MAX) return unusual(request);
  request->is_present = true;
  request->repetition_level = (uint8_t)around->repetition_level;
  request->parent_level = (uint8_t)around->definition_level;
  request->value_level = (uint8_t)value_level;
  request->conversion.field = NULL;
  return SNE_OK;
}

// A repeated field that is no part of a list or a map is an array that is never null.
static sne_status bind_bare_array(sne_parquet_request *request, const sne_parquet_field *field,
                                  container around, const sne_parquet_rules *rules) {
  if (request->type->kind != SNE_ARRAY || rules->settings->follows_row_reader ||
      (!field->is_leaf && field->logical.annotation != SNE_PARQUET_UNANNOTATED)) {
    return unusual(request);
  }
  SNE_TRY(place(request, around, field->definition_level - 1));
  return bind_value(request->children, field, field, rules);
}

static sne_status bind_fields(sne_parquet_request *request, const sne_parquet_field *group,
                              container around, const sne_parquet_rules *rules, bool *has_any) {
  const bool is_whole = request->plan->is_whole;
  if (is_whole && group->child_count != request->child_count) return unusual(request);
  const sne_parquet_field *in_order = group + 1;
  *has_any = false;
  for (uint32_t i = 0; i < request->child_count; i++) {
    sne_parquet_request *child = &request->children[i];
    const sne_parquet_field *field;
    SNE_TRY(find(request, child, group, rules->settings->is_case_sensitive, &field));
    if ((!field && child->plan->is_required) || (is_whole && field != in_order)) {
      return unusual(child);
    }
    child->is_present = false;
    if (!field) continue;
    *has_any = true;
    in_order = field + field->extent;
    SNE_TRY(field->is_repeated ? bind_bare_array(child, field, around, rules)
                               : bind_value(child, field, around, rules));
  }
  return SNE_OK;
}

// Any leaf will do. One that repeats less, or else has a narrower type, is likely to be smaller.
static const sne_parquet_field *cheapest_leaf(const sne_parquet_field *group) {
  const sne_parquet_field *best = NULL;
  for (const sne_parquet_field *field = group + 1; field < group + group->extent; field++) {
    if (!field->is_leaf || field->definition_level > UINT8_MAX) continue;
    if (!best || field->repetition_level < best->repetition_level ||
        (field->repetition_level == best->repetition_level && field->physical < best->physical)) {
      best = field;
    }
  }
  return best;
}

static sne_status bind_struct(sne_parquet_request *request, const sne_parquet_field *group,
                              container around, const sne_parquet_rules *rules) {
  if (group->is_leaf || group->logical.annotation != SNE_PARQUET_UNANNOTATED) {
    return unusual(request);
  }
  bool has_any;
  SNE_TRY(bind_fields(request, group, around, rules, &has_any));
  if (has_any) return SNE_OK;
  const sne_parquet_field *leaf = cheapest_leaf(group);
  if (!leaf || rules->settings->follows_row_reader || rules->settings->nulls_unmatched_structs) {
    return unusual(request);
  }
  request->conversion = (sne_parquet_conversion){.field = leaf, .type = sne_type_of(SNE_NULL)};
  return SNE_OK;
}

// A list or a map is a group around one repeated field.
static bool is_collection(const sne_parquet_field *group, sne_parquet_annotation annotation) {
  return group->logical.annotation == annotation && group->child_count == 1 && group[1].is_repeated;
}

// Old Avro and Thrift writers repeat the element itself, under these names.
static bool is_named_as_element(sne_bytes name, sne_bytes list) {
  if (sne_parquet_text_is(name, "array")) return true;
  return name.size > list.size && sne_parquet_text_equal((sne_bytes){name.data, list.size}, list) &&
         sne_parquet_text_is((sne_bytes){name.data + list.size, name.size - list.size}, "_tuple");
}

static sne_status bind_list(sne_parquet_request *request, const sne_parquet_field *list,
                            const sne_parquet_rules *rules) {
  if (!is_collection(list, SNE_PARQUET_LIST)) return unusual(request);
  sne_parquet_request *element = request->children;
  const sne_parquet_field *repeated = list + 1;
  if (repeated->is_leaf || is_named_as_element(repeated->name.text, list->name.text)) {
    return bind_value(element, repeated, repeated, rules);
  }
  if (repeated->child_count == 1) {
    return repeated[1].is_repeated ? unusual(request)
                                   : bind_value(element, repeated + 1, repeated, rules);
  }
  // It is the element because it has several fields. Pruned to one, Spark takes it for a wrapper.
  return element->child_count > 1 ? bind_value(element, repeated, repeated, rules)
                                  : unusual(request);
}

static sne_status bind_map(sne_parquet_request *request, const sne_parquet_field *map,
                           const sne_parquet_rules *rules) {
  if (!is_collection(map, SNE_PARQUET_MAP) || map[1].child_count != 2) return unusual(request);
  const sne_parquet_field *pairs = map + 1;
  const sne_parquet_field *key = pairs + 1;
  const sne_parquet_field *value = key + key->extent;
  if (key->is_repeated || value->is_repeated) return unusual(request);
  SNE_TRY(bind_value(&request->children[0], key, pairs, rules));
  return bind_value(&request->children[1], value, pairs, rules);
}

// If the field repeats, the caller has made an array of that.
static sne_status bind_value(sne_parquet_request *request, const sne_parquet_field *field,
                             container around, const sne_parquet_rules *rules) {
  SNE_TRY(place(request, around, field->definition_level));
  switch (request->type->kind) {
    case SNE_STRUCT: return bind_struct(request, field, around, rules);
    case SNE_ARRAY: return bind_list(request, field, rules);
    case SNE_MAP: return bind_map(request, field, rules);
    default:
      if (!field->is_leaf || request->plan->meaning == SNE__PLAN__FIELD__MEANING__ROW_INDEX) {
        return unusual(request);
      }
      return sne_parquet_conversion_choose(field, request->type, request->plan->meaning, rules,
                                           &request->conversion);
  }
}

sne_status sne_parquet_request_bind(sne_parquet_request *request, const sne_parquet_schema *schema,
                                    const sne_parquet_rules *rules) {
  if (rules->settings->needs_field_ids && !schema->has_ids) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the file has no field ids");
  }
  bool has_any;
  request->is_present = true;
  return bind_fields(request, schema->root, schema->root, rules, &has_any);
}

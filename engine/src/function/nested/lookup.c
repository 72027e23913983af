// Reading from arrays and maps in place: their size, and an element by position or by value.
#include <math.h>

#include "function/nested/element_keys.h"

SNE_INLINE sne_items items_of(const sne_vector *arrays, uint32_t row) {
  return sne_array_items((const sne_string *)arrays->values + row, arrays->type);
}

static sne_status size(sne_call *call) {
  const bool is_map = call->arguments[0].type->kind == SNE_MAP;
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_string *value = &SNE_ARGUMENT(sne_string, call, 0, row);
    const sne_string array = is_map ? sne_map_part(value, SNE_MAP_KEYS) : *value;
    SNE_RESULT(uint32_t, call, row) = sne_array_length(&array);
  }
  return SNE_OK;
}

SNE_INLINE sne_row_outcome put_item(sne_call *call, uint32_t row, const sne_items *items,
                                    uint32_t index) {
  if (sne_items_is_null(items, index)) return SNE_ROW_NULL;
  sne_items_read(items, index, call->type, (uint8_t *)call->values + row * call->type->width);
  return SNE_ROW_DONE;
}

// From 0. Spark cuts a long index down to an int.
SNE_INLINE sne_row_outcome array_item_row(sne_call *call, uint32_t row) {
  const sne_items items = items_of(&call->arguments[0], row);
  const uint32_t index = (uint32_t)sne_call_integer(call, 1, row);
  return index < items.count ? put_item(call, row, &items, index) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(array_item)

// From 1, or from -1 at the end.
SNE_INLINE sne_row_outcome element_at_row(sne_call *call, uint32_t row) {
  const sne_items items = items_of(&call->arguments[0], row);
  const int32_t place = SNE_ARGUMENT(int32_t, call, 1, row);
  if (place == 0) return SNE_ROW_DEFERRED;
  const uint32_t index = (uint32_t)place + (place > 0 ? UINT32_MAX : items.count);
  return index < items.count ? put_item(call, row, &items, index) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(element_at)

SNE_INLINE bool floats_equal(double left, double right) {
  return left == right || (isnan(left) && isnan(right));
}

SNE_INLINE bool item_equals(const sne_items *items, uint32_t index, const sne_value *wanted,
                            sne_storage storage, uint32_t width) {
  const uint8_t *slot = items->slots + (size_t)index * SNE_MIN(width, 8);
  if (storage == SNE_VIEW && sne_load32(slot) != wanted->string.length) return false;
  const sne_type type = {.storage = storage, .width = (uint8_t)width};
  sne_value item;
  sne_items_read(items, index, &type, &item);
  switch (storage) {
    case SNE_VIEW: return sne_string_equal(&item.string, &wanted->string);
    case SNE_FLOAT32: return floats_equal(item.float32, wanted->float32);
    case SNE_FLOAT64: return floats_equal(item.float64, wanted->float64);
    default: return memcmp(&item, wanted, width) == 0;
  }
}

SNE_INLINE void find_scalars(const sne_call *call, const sne_vector *arrays, uint32_t *found,
                             sne_storage storage, uint32_t width) {
  for (uint32_t row = 0; row < call->count; row++) {
    sne_items items = items_of(arrays, row);
    items.slot_width = SNE_MIN(width, 8);
    sne_value wanted;
    memcpy(&wanted, (const uint8_t *)call->arguments[1].values + row * width, width);
    uint32_t i = 0;
    while (i < items.count &&
           (!item_equals(&items, i, &wanted, storage, width) || sne_items_is_null(&items, i))) {
      i++;
    }
    found[row] = i < items.count ? i : SNE_NO_ELEMENT;
  }
}

// A kernel over arrays and a value, with the indexes as its result.
static sne_status find_nested(sne_call *call) {
  sne_lists lists;
  sne_element_keys keys;
  sne_element_keys wanted;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &lists));
  SNE_TRY(sne_element_keys_make(&lists.elements, lists.offsets[call->count], SNE_ZEROS_EQUAL,
                                call->scratch, &keys));
  SNE_TRY(sne_element_keys_make(&call->arguments[1], call->count, SNE_ZEROS_EQUAL, call->scratch,
                                &wanted));
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t end = lists.offsets[row + 1];
    uint32_t i = lists.offsets[row];
    while (i < end &&
           (sne_element_is_null(&keys, i) || !sne_elements_equal(&keys, i, &wanted, row))) {
      i++;
    }
    SNE_RESULT(uint32_t, call, row) = i < end ? i - lists.offsets[row] : SNE_NO_ELEMENT;
  }
  return SNE_OK;
}

// The index in each array of the first element that equals the second argument, or SNE_NO_ELEMENT.
static SNE_STATUS find(const sne_call *call, const sne_vector *arrays, uint32_t **found) {
  SNE_SCRATCH(*found, call->scratch, call->count);
  const sne_type *type = arrays->type->children;
  if (sne_type_is_nested(type)) {
    const sne_vector arguments[] = {*arrays, call->arguments[1]};
    sne_call search = *call;
    search.type = sne_type_of(SNE_INT);
    search.arguments = arguments;
    search.values = *found;
    return sne_call_in_parts(&search, find_nested);
  }
  switch (type->storage) {
#define FIND(storage, c_type, name) \
  case storage: find_scalars(call, arrays, *found, storage, sizeof(c_type)); break;
    SNE_NUMBER_STORAGES(FIND)
    FIND(SNE_VIEW, sne_string, string)
  }
  return SNE_OK;
}

static sne_status array_contains(sne_call *call) {
  uint32_t *found;
  uint8_t *nulls;
  SNE_TRY(find(call, &call->arguments[0], &found));
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_items items = items_of(&call->arguments[0], row);
    SNE_RESULT(uint8_t, call, row) = found[row] != SNE_NO_ELEMENT;
    nulls[row] |= sne_items_have_null(&items) & (found[row] == SNE_NO_ELEMENT);
  }
  return SNE_OK;
}

static sne_status array_position(sne_call *call) {
  uint32_t *found;
  SNE_TRY(find(call, &call->arguments[0], &found));
  for (uint32_t row = 0; row < call->count; row++) {
    SNE_RESULT(int64_t, call, row) = found[row] == SNE_NO_ELEMENT ? 0 : found[row] + 1;
  }
  return SNE_OK;
}

static sne_status map_value(sne_call *call) {
  const sne_vector *maps = &call->arguments[0];
  sne_vector keys;
  sne_vector values;
  uint32_t *found;
  uint8_t *nulls;
  SNE_TRY(sne_maps_part(maps, SNE_MAP_KEYS, call->count, call->scratch, &keys));
  SNE_TRY(sne_maps_part(maps, SNE_MAP_VALUES, call->count, call->scratch, &values));
  SNE_TRY(find(call, &keys, &found));
  SNE_TRY(sne_call_nulls(call, &nulls));
  memset(call->values, 0, (size_t)call->count * call->type->width);
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_items items = items_of(&values, row);
    nulls[row] |= put_item(call, row, &items, found[row]) == SNE_ROW_NULL;
  }
  return SNE_OK;
}

// The option is SNE_MAP_KEYS or SNE_MAP_VALUES.
static sne_status map_part(sne_call *call) {
  sne_vector arrays;
  SNE_TRY(sne_maps_part(&call->arguments[0], (uint32_t)call->plan->options[0], call->count,
                        call->scratch, &arrays));
  call->values = (void *)arrays.values;
  return SNE_OK;
}

const sne_function sne_lookup_functions[] = {
    {"size", size},
    {"array_item", array_item},
    {"element_at", element_at},
    {"array_contains", array_contains},
    {"array_position", array_position},
    {"map_value", map_value},
    {"map_part", map_part},
    {0},
};

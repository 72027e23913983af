#include "function/nested/order_key.h"

#include "function/function.h"
#include "vector/radix_sort.h"

enum { END_OF_ARRAY, NULL_ITEM, ITEM };

SNE_INLINE uint8_t *write_signed(int64_t value, uint32_t width, uint8_t *out) {
  sne_store64(out, __builtin_bswap64((uint64_t)value << (64 - 8 * width) ^ SNE_SIGN_BIT));
  return out + width;
}

static uint8_t *write_double(double value, uint8_t *out) {
  sne_store64(out, __builtin_bswap64(sne_double_to_word(value + 0.0)));
  return out + 8;
}

// A zero byte is followed by 1, and the end is two zeros.
static uint8_t *write_bytes(const sne_string *string, uint8_t *out) {
  const uint8_t *data = sne_string_data(string);
  for (uint32_t i = 0; i < string->length; i++) {
    *out++ = data[i];
    if (SNE_UNLIKELY(!data[i])) *out++ = 1;
  }
  memset(out, 0, 2);
  return out + 2;
}

static uint8_t *write_value(const void *value, const sne_type *type, uint8_t *out);

static uint8_t *write_items(const sne_string *value, const sne_type *type, uint8_t *out) {
  const bool is_array = type->kind == SNE_ARRAY;
  const sne_items items = is_array ? sne_array_items(value, type) : sne_struct_items(value, type);
  for (uint32_t i = 0; i < items.count; i++) {
    *out++ = sne_items_is_null(&items, i) ? NULL_ITEM : ITEM;
    if (out[-1] == NULL_ITEM) continue;
    const sne_type *item_type = &type->children[is_array ? 0 : i];
    sne_value item = {0};
    sne_items_read(&items, i, item_type, &item);
    out = write_value(&item, item_type, out);
  }
  if (is_array) *out++ = END_OF_ARRAY;
  return out;
}

static uint8_t *write_value(const void *value, const sne_type *type, uint8_t *out) {
  if (type->kind == SNE_MAP) {
    for (uint32_t part = 0; part < 2; part++) {
      const sne_string array = sne_map_part(value, part);
      out = write_items(&array, &type->children[part], out);
    }
    return out;
  }
  if (sne_type_is_nested(type)) return write_items(value, type, out);
  switch (type->storage) {
    case SNE_VIEW: return write_bytes(value, out);
    case SNE_FLOAT32: return write_double(*(const float *)value, out);
    case SNE_FLOAT64: return write_double(*(const double *)value, out);
    case SNE_INT128:
      out = write_signed((int64_t)(*(const sne_int128 *)value >> 64), 8, out);
      sne_store64(out, __builtin_bswap64(sne_load64(value)));
      return out + 8;
    default: return write_signed(sne_integer_at(value, 0, type->width), type->width, out);
  }
}

sne_status sne_order_keys(const sne_vector *values, uint32_t count, sne_arena *arena,
                          sne_string *keys) {
  // A key takes at most 9 bytes for 4 of its value, a float's, and a write may spill over by 8.
  size_t longest = 0;
  for (uint32_t row = 0; values->type->storage == SNE_VIEW && row < count; row++) {
    longest = SNE_MAX(longest, ((const sne_string *)sne_vector_at(values, row))->length);
  }
  uint8_t *draft;
  SNE_SCRATCH(draft, arena, longest * 9 / 4 + 32);
  for (uint32_t row = 0; row < count; row++) {
    const uint8_t *end = sne_vector_is_null(values, row)
                             ? draft
                             : write_value(sne_vector_at(values, row), values->type, draft);
    if (end - draft > INT32_MAX) {
      return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a value is too long to be compared");
    }
    keys[row] = sne_string_view(draft, (uint32_t)(end - draft));
    SNE_TRY(sne_string_keep(&keys[row], arena));
  }
  return SNE_OK;
}

static sne_status order_key(sne_call *call) {
  return sne_order_keys(&call->arguments[0], call->count, call->scratch, call->values);
}

const sne_function sne_order_key_functions[] = {{"order_key", order_key}, {0}};

// Columns of nested values, taken apart into vectors.
#include "vector/nested.h"
#include "vector/selection.h"

SNE_INLINE const sne_string *value_at(const sne_vector *vector, uint32_t row) {
  static const sne_string empty;
  return sne_vector_is_null(vector, row) ? &empty : sne_vector_at(vector, row);
}

SNE_INLINE void read_or_zero(const sne_items *items, uint32_t index, const sne_type *type,
                             uint8_t *value, uint8_t *is_null) {
  *is_null = sne_items_is_null(items, index);
  if (*is_null) {
    SNE_WITH_WIDTH(type->width, memset, value, 0)
  } else {
    sne_items_read(items, index, type, value);
  }
}

sne_status sne_arrays_unpack(const sne_vector *arrays, uint32_t count, sne_arena *arena,
                             sne_lists *lists) {
  uint32_t *offsets;
  SNE_SCRATCH(offsets, arena, (size_t)count + 1);
  uint64_t total = offsets[0] = 0;
  for (uint32_t row = 0; row < count; row++) {
    total += sne_array_length(value_at(arrays, row));
    offsets[row + 1] = (uint32_t)total;
  }
  if (total > INT32_MAX) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "one batch of arrays has over %d elements", INT32_MAX);
  }
  const sne_type *type = arrays->type->children;
  const size_t width = type->width;
  uint8_t *values;
  uint8_t *nulls;
  SNE_SCRATCH(values, arena, total * width);
  SNE_SCRATCH_ZEROED(nulls, arena, total);
  for (uint32_t row = 0; row < count; row++) {
    const sne_items items = sne_array_items(value_at(arrays, row), arrays->type);
    uint8_t *out = values + offsets[row] * width;
    if (items.slot_width == width && !sne_items_have_null(&items)) {
      memcpy(out, items.slots, items.count * width);
      continue;
    }
    for (uint32_t i = 0; i < items.count; i++) {
      read_or_zero(&items, i, type, out + i * width, &nulls[offsets[row] + i]);
    }
  }
  *lists = (sne_lists){offsets, {type, values, sne_flags_any(nulls, total) ? nulls : NULL}};
  return SNE_OK;
}

sne_status sne_structs_field(const sne_vector *structs, uint32_t field, uint32_t count,
                             sne_arena *arena, sne_vector *values) {
  const sne_type *type = &structs->type->children[field];
  uint8_t *out;
  uint8_t *nulls;
  SNE_SCRATCH(out, arena, (size_t)count * type->width);
  SNE_SCRATCH(nulls, arena, count);
  for (uint32_t row = 0; row < count; row++) {
    const sne_items items = sne_struct_items(value_at(structs, row), structs->type);
    read_or_zero(&items, field, type, out + (size_t)row * type->width, &nulls[row]);
  }
  *values = (sne_vector){type, out, sne_flags_any(nulls, count) ? nulls : NULL};
  return SNE_OK;
}

sne_status sne_maps_part(const sne_vector *maps, uint32_t part, uint32_t count, sne_arena *arena,
                         sne_vector *arrays) {
  sne_string *out;
  SNE_SCRATCH(out, arena, count);
  for (uint32_t row = 0; row < count; row++) out[row] = sne_map_part(value_at(maps, row), part);
  *arrays = (sne_vector){&maps->type->children[part], out, maps->nulls};
  return SNE_OK;
}

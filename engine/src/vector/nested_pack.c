// Vectors, put together as columns of nested values.
#include "vector/nested.h"

sne_status sne_nested_allocate(size_t size, sne_arena *arena, uint8_t **value) {
  if (size > INT32_MAX) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a value of %zu bytes exceeds Spark's 2 GB", size);
  }
  SNE_ASSIGN(*value, sne_arena_allocate_bytes(arena, size));
  return SNE_OK;
}

// The bytes of an element that fits no slot. Those of a wide decimal go in `buffer`.
SNE_INLINE sne_string long_element(const sne_vector *elements, size_t index, sne_value buffer[2]) {
  const void *value = sne_vector_at(elements, index);
  if (elements->type->storage == SNE_VIEW) return *(const sne_string *)value;
  return sne_string_view(buffer, sne_wide_decimal_write(*(const sne_int128 *)value, buffer));
}

static size_t long_elements_size(const sne_vector *elements, uint32_t first, uint32_t length) {
  size_t size = 0;
  sne_value buffer[2] = {0};
  for (size_t i = first; i < (size_t)first + length; i++) {
    if (sne_vector_is_null(elements, i)) continue;
    size += sne_round_up(long_element(elements, i, buffer).length, 8);
  }
  return size;
}

// Writes the values from `end` on, and their places in the slots.
static void write_long_elements(const sne_vector *elements, uint32_t first, uint32_t length,
                                uint8_t *array, uint8_t *slots, uint64_t end) {
  sne_value buffer[2] = {0};
  for (size_t i = 0; i < length; i++) {
    if (sne_vector_is_null(elements, first + i)) continue;
    const sne_string bytes = long_element(elements, first + i, buffer);
    sne_store64(slots + 8 * i, end << 32 | bytes.length);
    sne_string_write_padded(&bytes, array + end);
    end += sne_round_up(bytes.length, 8);
  }
}

SNE_INLINE void write_slots(const sne_vector *elements, uint32_t first, uint32_t length,
                            uint8_t *slots, uint32_t width) {
  const uint8_t *values = elements->values;
  for (size_t i = 0; i < length; i++) {
    const size_t index = elements->indices ? elements->indices[first + i] : first + i;
    memcpy(slots + i * width, values + index * width, width);
  }
}

static SNE_STATUS pack_array(const sne_vector *elements, uint32_t first, uint32_t length,
                             sne_arena *arena, sne_string *packed) {
  const bool is_long = sne_slot_is_location(elements->type);
  const size_t width = sne_array_slot_width(elements->type);
  const size_t header_size = 8 + sne_null_bits_size(length);
  const size_t fixed_size = header_size + sne_round_up(length * width, 8);
  const size_t size = fixed_size + (is_long ? long_elements_size(elements, first, length) : 0);
  uint8_t *array;
  SNE_TRY(sne_nested_allocate(size, arena, &array));
  uint8_t *slots = array + header_size;
  sne_store64(array + fixed_size - 8, 0);
  sne_store64(array, length);
  for (size_t word = 8; word < header_size; word += 8) sne_store64(array + word, 0);
  if (is_long) {
    write_long_elements(elements, first, length, array, slots, fixed_size);
  } else if (elements->type->kind != SNE_NULL) {
    SNE_WITH_WIDTH(width, write_slots, elements, first, length, slots)
  }
  for (size_t i = 0; elements->nulls && i < length; i++) {
    if (!elements->nulls[first + i]) continue;
    array[8 + i / 8] |= (uint8_t)(1U << i % 8);
    SNE_WITH_WIDTH(width, memset, slots + i * width, 0)
  }
  *packed = sne_string_view(array, (uint32_t)size);
  return SNE_OK;
}

sne_status sne_arrays_pack(const sne_lists *lists, uint32_t count, sne_arena *arena,
                           sne_string *arrays) {
  for (uint32_t row = 0; row < count; row++) {
    const uint32_t first = lists->offsets[row];
    SNE_TRY(
        pack_array(&lists->elements, first, lists->offsets[row + 1] - first, arena, &arrays[row]));
  }
  return SNE_OK;
}

sne_status sne_structs_pack(const sne_batch *fields, sne_arena *arena, sne_string *structs) {
  for (uint32_t first = 0; first < fields->count; first += SNE_BATCH_ROWS) {
    sne_batch part;
    size_t *sizes;
    uint8_t **starts;
    SNE_TRY(sne_batch_slice(fields, first, SNE_MIN(fields->count - first, SNE_BATCH_ROWS), arena,
                            &part));
    SNE_TRY(sne_records_measure(&part, arena, &sizes));
    SNE_SCRATCH(starts, arena, part.count);
    for (uint32_t i = 0; i < part.count; i++)
      SNE_TRY(sne_nested_allocate(sizes[i], arena, &starts[i]));
    SNE_TRY(sne_records_write(&part, starts, arena));
    for (uint32_t i = 0; i < part.count; i++) {
      structs[first + i] = sne_string_view(starts[i], (uint32_t)sizes[i]);
    }
  }
  return SNE_OK;
}

sne_status sne_maps_pack(const sne_string *keys, const sne_string *values, uint32_t count,
                         sne_arena *arena, sne_string *maps) {
  for (uint32_t row = 0; row < count; row++) {
    const size_t keys_size = keys[row].length;
    const size_t size = 8 + keys_size + values[row].length;
    uint8_t *map;
    SNE_TRY(sne_nested_allocate(size, arena, &map));
    sne_store64(map, keys_size);
    memcpy(map + 8, sne_string_data(&keys[row]), keys_size);
    memcpy(map + 8 + keys_size, sne_string_data(&values[row]), values[row].length);
    maps[row] = keys_size ? sne_string_view(map, (uint32_t)size) : (sne_string){0};
  }
  return SNE_OK;
}

// Vectors, put together as columns of nested values.
#include "vector/nested.h"

static sne_status check_size(size_t size) {
  if (size <= INT32_MAX) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a value of %zu bytes exceeds Spark's 2 GB", size);
}

sne_status sne_nested_allocate(size_t size, sne_arena *arena, uint8_t **value) {
  SNE_TRY(check_size(size));
  SNE_ASSIGN(*value, sne_arena_allocate_bytes(arena, size));
  return SNE_OK;
}

// Arrays are short and their lengths unpredictable, so each is written in whole pieces of up to
// this size. What overshoots is overwritten by the next.
#define PIECE 64

// The elements of a column of arrays, ready to be copied.
typedef struct packable {
  const uint8_t *values;  // flat: the slots, or else strings, of which the null ones are empty
  const uint8_t *nulls;
  size_t width;            // of a slot
  const uint64_t *before;  // of strings: the padded bytes before each, and before the end
} packable;

static sne_status as_strings(const sne_vector *elements, size_t count, sne_arena *arena,
                             const uint8_t **values) {
  const bool is_view = elements->type->storage == SNE_VIEW;
  *values = elements->values;
  if (is_view && !elements->indices && !elements->nulls) return SNE_OK;
  sne_string *strings;
  sne_int128 *bytes = NULL;
  SNE_SCRATCH(strings, arena, count);
  if (!is_view) SNE_SCRATCH(bytes, arena, count);
  for (size_t i = 0; i < count; i++) {
    const void *value = sne_vector_at(elements, i);
    const uint32_t size =
        is_view ? 0 : sne_wide_decimal_write(*(const sne_int128 *)value, &bytes[i]);
    const sne_string string =
        is_view ? *(const sne_string *)value : sne_string_view(&bytes[i], size);
    const uint64_t mask = (uint64_t)sne_vector_is_null(elements, i) - 1;
    strings[i] = (sne_string){.words = {string.words[0] & mask, string.words[1] & mask}};
  }
  *values = (const uint8_t *)strings;
  return SNE_OK;
}

static sne_status prepare(const sne_vector *elements, uint32_t count, sne_arena *arena,
                          packable *out) {
  *out = (packable){.nulls = elements->nulls, .width = sne_array_slot_width(elements->type)};
  if (elements->type->kind == SNE_NULL || !count) {
    SNE_ASSIGN(out->values, sne_arena_allocate_zeroed(arena, count * out->width));
    return SNE_OK;
  }
  if (!sne_slot_is_location(elements->type)) {
    sne_vector flat;
    SNE_TRY(sne_vector_flatten(elements, count, arena, &flat));
    out->values = flat.values;
    return SNE_OK;
  }
  SNE_TRY(as_strings(elements, count, arena, &out->values));
  uint64_t *before;
  SNE_SCRATCH(before, arena, (size_t)count + 1);
  uint64_t size = before[0] = 0;
  for (size_t i = 0; i < count; i++) {
    before[i + 1] = size += sne_round_up(((const sne_string *)out->values)[i].length, 8);
  }
  out->before = before;
  return SNE_OK;
}

SNE_INLINE size_t array_size(const packable *elements, size_t first, size_t length) {
  const size_t fixed = 8 + sne_null_bits_size(length) + sne_round_up(length * elements->width, 8);
  return fixed +
         (elements->before ? elements->before[first + length] - elements->before[first] : 0);
}

// Writes the places of the strings in the slots, and the strings after those.
SNE_INLINE void write_strings(const sne_string *strings, size_t length, uint8_t *array,
                              uint8_t *slots) {
  uint64_t end = (uint64_t)(slots - array) + 8 * length;
  for (size_t i = 0; i < length; i++) {
    const sne_string string = strings[i];
    sne_store64(slots + 8 * i, end << 32 | string.length);
    if (string.length > SNE_STRING_INLINE) {
      sne_string_write_padded(&string, array + end);
    } else {
      sne_store64(array + end, string.words[0] >> 32 | string.words[1] << 32);
      sne_store64(array + end + 8, string.words[1] >> 32);
    }
    end += sne_round_up(string.length, 8);
  }
}

SNE_INLINE void write_array(const packable *elements, size_t first, size_t length, uint8_t *array) {
  const size_t width = elements->width;
  uint8_t *slots = array + 8 + sne_null_bits_size(length);
  sne_store64(array, length);
  sne_store64(array + 8, 0);
  if (SNE_UNLIKELY(length > 64)) memset(array + 8, 0, sne_null_bits_size(length));
  if (elements->before) {
    write_strings((const sne_string *)elements->values + first, length, array, slots);
  } else {
    const uint8_t *values = elements->values + first * width;
    memmove(slots, values, PIECE);  // what overshoots may overlap
    if (length * width > PIECE) memcpy(slots, values, length * width);
    sne_store64(slots + length * width, 0);
  }
  for (size_t i = 0; elements->nulls && i < length; i++) {
    if (!elements->nulls[first + i]) continue;
    array[8 + i / 8] |= (uint8_t)(1U << i % 8);
    SNE_WITH_WIDTH(width, memset, slots + i * width, 0)
  }
}

SNE_VECTORISED sne_status sne_arrays_pack(const sne_lists *lists, uint32_t count, sne_arena *arena,
                                          sne_string *arrays) {
  if (!count) return SNE_OK;
  const uint32_t *offsets = lists->offsets;
  const uint32_t start = offsets[0];
  const sne_vector used = sne_vector_slice(&lists->elements, start);
  packable elements;
  SNE_TRY(prepare(&used, offsets[count] - start, arena, &elements));
  size_t total = 0;
  size_t largest = 0;
  for (size_t row = 0; row < count; row++) {
    const size_t size =
        array_size(&elements, offsets[row] - start, offsets[row + 1] - offsets[row]);
    total += size;
    largest = SNE_MAX(largest, size);
  }
  SNE_TRY(check_size(largest));
  uint8_t *array;
  SNE_SCRATCH(array, arena, total + PIECE);
  for (size_t row = 0; row < count; row++) {
    const size_t first = offsets[row] - start;
    const uint64_t length = offsets[row + 1] - offsets[row];
    const uint64_t size = array_size(&elements, first, length);
    write_array(&elements, first, length, array);
    // Only an empty array is short enough to be held inline, and it is all zeros.
    arrays[row] =
        (sne_string){.words = {size | length << 32, (uintptr_t)array & -(uint64_t)(length > 0)}};
    array += size;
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

// Structs, arrays and maps. A nested value is one sne_string, which views the value in Spark's own
// encoding. So operators move, store, shuffle and spill it like any binary value, it crosses to
// Spark as it is, and it is equal to another as a key if its bytes are.
//
//   struct  a record (vector/record.h)
//   array   an int64 count, null bits in whole words, a slot per element as wide as its type,
//           padding to 8 bytes, and then the values that fit no slot, as in a record
//   map     the int64 size of an array of keys, that array, and an array of values
//
// Kernels read one value's items in place, or unpack a whole column into vectors and pack their
// result. An empty view, as a null or unevaluated row may have, has no items.
#ifndef SNE_VECTOR_NESTED_H
#define SNE_VECTOR_NESTED_H

#include "vector/record.h"

// Room for one value of any type, as a vector holds it.
typedef union sne_value {
  int8_t int8;
  int16_t int16;
  int32_t int32;
  int64_t int64;
  sne_int128 int128;
  float float32;
  double float64;
  sne_string string;
} sne_value;

// The fields of one struct or the elements of one array.
typedef struct sne_items {
  const uint8_t *start;
  const uint8_t *null_bits;
  const uint8_t *slots;
  uint32_t slot_width;
  uint32_t count;
} sne_items;

// Whether a slot holds the place of a value rather than the value.
SNE_INLINE bool sne_slot_is_location(const sne_type *type) {
  return type->storage == SNE_VIEW || type->storage == SNE_INT128;
}

SNE_INLINE uint32_t sne_array_slot_width(const sne_type *element) {
  return sne_slot_is_location(element) || element->kind == SNE_NULL ? 8 : element->width;
}

SNE_INLINE uint32_t sne_array_length(const sne_string *array) { return sne_load32(array->prefix); }

// `type` is the array's or the struct's own.
SNE_INLINE sne_items sne_array_items(const sne_string *array, const sne_type *type) {
  const uint32_t count = sne_array_length(array);
  const uint8_t *start = sne_string_data(array);
  return (sne_items){start, start + 8, start + 8 + sne_null_bits_size(count),
                     sne_array_slot_width(type->children), count};
}

SNE_INLINE sne_items sne_struct_items(const sne_string *record, const sne_type *type) {
  const uint32_t count = record->length ? type->child_count : 0;
  const uint8_t *start = sne_string_data(record);
  return (sne_items){start, start, start + sne_null_bits_size(count), 8, count};
}

enum { SNE_MAP_KEYS, SNE_MAP_VALUES };

// A map's array of keys or of values, whose type is that child of the map's.
SNE_INLINE sne_string sne_map_part(const sne_string *map, uint32_t part) {
  if (!map->length) return *map;
  const uint32_t keys_size = sne_load32(map->prefix);
  return part == SNE_MAP_KEYS
             ? sne_string_view(map->pointer + 8, keys_size)
             : sne_string_view(map->pointer + 8 + keys_size, map->length - 8 - keys_size);
}

// An item past the end counts as null.
SNE_INLINE bool sne_items_is_null(const sne_items *items, uint32_t index) {
  return index >= items->count || items->null_bits[index / 8] >> index % 8 & 1;
}

SNE_INLINE bool sne_items_have_null(const sne_items *items) {
  uint64_t bits = 0;
  for (const uint8_t *word = items->null_bits; word < items->slots; word += 8) {
    bits |= sne_load64(word);
  }
  return bits;
}

// Writes the `type->width` bytes of an item that is not null. A string points into its parent.
SNE_INLINE void sne_items_read(const sne_items *items, uint32_t index, const sne_type *type,
                               void *value) {
  const uint8_t *slot = items->slots + (size_t)index * items->slot_width;
  if (type->storage == SNE_VIEW) {
    *(sne_string *)value = sne_string_view(items->start + sne_load32(slot + 4), sne_load32(slot));
  } else if (type->storage == SNE_INT128) {
    *(sne_int128 *)value =
        sne_wide_decimal_read(items->start + sne_load32(slot + 4), sne_load32(slot));
  } else {
    SNE_WITH_WIDTH(type->width, memcpy, value, slot)
  }
}

// The elements of a column of arrays. Row `i` has those from `offsets[i]` to `offsets[i + 1]`.
// There may be more elements than a batch has rows.
typedef struct sne_lists {
  const uint32_t *offsets;
  sne_vector elements;
} sne_lists;

// These take vectors of any encoding and length. Their results are flat, live in `arena`, and
// refer to the inputs. A null row has no elements, and null fields.

SNE_STATUS sne_arrays_unpack(const sne_vector *arrays, uint32_t count, sne_arena *arena,
                             sne_lists *lists);
SNE_STATUS sne_structs_field(const sne_vector *structs, uint32_t field, uint32_t count,
                             sne_arena *arena, sne_vector *values);
SNE_STATUS sne_maps_part(const sne_vector *maps, uint32_t part, uint32_t count, sne_arena *arena,
                         sne_vector *arrays);

// These copy what they pack into `arena`, and write a value for every row. One past Spark's limit
// of 2 GB fails.

SNE_STATUS sne_nested_allocate(size_t size, sne_arena *arena, uint8_t **value);
SNE_STATUS sne_arrays_pack(const sne_lists *lists, uint32_t count, sne_arena *arena,
                           sne_string *arrays);
SNE_STATUS sne_structs_pack(const sne_batch *fields, sne_arena *arena, sne_string *structs);
// From arrays of equal lengths, as sne_arrays_pack gives them.
SNE_STATUS sne_maps_pack(const sne_string *keys, const sne_string *values, uint32_t count,
                         sne_arena *arena, sne_string *maps);

#endif

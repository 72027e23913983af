#include "function/aggregate/bag.h"

#include "function/hash/spark_hash.h"
#include "vector/radix_sort.h"

// Up to this many values are searched in turn.
#define MAX_UNHASHED 8
#define MAX_CAPACITY (1U << 30)

SNE_INLINE uint32_t hash_long(int64_t value) {
  return (uint32_t)(value == (int32_t)value ? (uint64_t)value
                                            : (uint64_t)value ^ (uint64_t)value >> 32);
}

// Numbers that are equal hash alike, whatever their types.
static uint32_t hash_double(double value) {
  if (value >= -0x1p63 && value < 0x1p63 && value == (double)(int64_t)value) {
    return hash_long((int64_t)value);
  }
  const float narrow = (float)value;
  if (narrow == value) return sne_load32(&narrow);
  const uint64_t bits = __builtin_isnan(value) ? 0x7ff8000000000000 : sne_load64(&value);
  return (uint32_t)(bits ^ bits >> 32);
}

uint32_t sne_scala_hash(const void *value, const sne_type *type) {
  if (type->storage == SNE_VIEW) {
    const sne_string *string = value;
    return sne_spark_murmur3_bytes((sne_bytes){sne_string_data(string), string->length});
  }
  if (sne_type_is_floating(type)) return hash_double(sne_floating_at(value, 0, type));
  if (type->kind == SNE_BOOLEAN) return *(const uint8_t *)value ? 1231 : 1237;
  return hash_long(sne_integer_at(value, 0, type->width));
}

SNE_INLINE bool is_same(const void *left, const void *right, const sne_type *type, bool by_bits) {
  if (type->storage == SNE_VIEW) return sne_string_equal(left, right);
  if (type->storage == SNE_INT128) return memcmp(left, right, sizeof(sne_int128)) == 0;
  if (!sne_type_is_floating(type)) {
    return sne_integer_at(left, 0, type->width) == sne_integer_at(right, 0, type->width);
  }
  const double a = sne_floating_at(left, 0, type), b = sne_floating_at(right, 0, type);
  return by_bits ? sne_double_to_word(a) == sne_double_to_word(b) : a == b;
}

SNE_INLINE uint8_t *value_at(const sne_bag *bag, const sne_type *type, size_t position) {
  return bag->values + position * type->width;
}

// The slot that holds the value's position, or else the empty one that should.
SNE_INLINE uint32_t *find_slot(const sne_bag *bag, const sne_type *type, const void *value,
                               bool by_bits) {
  const size_t mask = 2 * (size_t)bag->capacity - 1;
  size_t slot = sne_scala_hash(value, type) * 0x9e3779b97f4a7c15 >> 32 & mask;
  while (bag->slots[slot] &&
         !is_same(value_at(bag, type, bag->slots[slot] - 1), value, type, by_bits)) {
    slot = (slot + 1) & mask;
  }
  return &bag->slots[slot];
}

// A value that equals nothing, not even itself, need never be found.
SNE_INLINE bool is_findable(const void *value, const sne_type *type, bool by_bits) {
  return by_bits || !sne_type_is_floating(type) ||
         !__builtin_isnan(sne_floating_at(value, 0, type));
}

static SNE_STATUS grow_array(void **array, const sne_bag *bag, size_t width, sne_arena *arena) {
  void *grown;
  SNE_ASSIGN(grown, sne_arena_allocate(arena, bag->capacity * width));
  if (bag->count) memcpy(grown, *array, bag->count * width);
  *array = grown;
  return SNE_OK;
}

static SNE_STATUS grow(sne_bag *bag, const sne_type *type, sne_arena *arena) {
  if (bag->capacity == MAX_CAPACITY) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a group has over %u values", MAX_CAPACITY);
  }
  bag->capacity = SNE_MAX(2 * bag->capacity, 4);
  return grow_array((void **)&bag->values, bag, type->width, arena);
}

sne_status sne_bag_append(sne_bag *bag, const sne_type *type, const void *value, sne_arena *arena) {
  if (SNE_UNLIKELY(bag->count == bag->capacity)) SNE_TRY(grow(bag, type, arena));
  void *kept = value_at(bag, type, bag->count++);
  SNE_WITH_WIDTH(type->width, memcpy, kept, value)
  return type->storage == SNE_VIEW ? sne_string_keep(kept, arena) : SNE_OK;
}

static SNE_STATUS grow_distinct(sne_bag *bag, const sne_type *type, bool counts, sne_arena *arena) {
  SNE_TRY(grow(bag, type, arena));
  if (counts) SNE_TRY(grow_array((void **)&bag->counts, bag, sizeof *bag->counts, arena));
  if (bag->capacity <= MAX_UNHASHED) return SNE_OK;
  SNE_SCRATCH_ZEROED(bag->slots, arena, 2 * (size_t)bag->capacity);
  for (uint32_t i = 0; i < bag->count; i++) {
    const void *value = value_at(bag, type, i);
    if (is_findable(value, type, counts)) *find_slot(bag, type, value, counts) = i + 1;
  }
  return SNE_OK;
}

// Gives the value's position, which is at the end if it is new.
SNE_INLINE SNE_STATUS find_or_add(sne_bag *bag, const sne_type *type, const void *value,
                                  bool counts, sne_arena *arena, uint32_t *position) {
  if (SNE_UNLIKELY(bag->count == bag->capacity)) SNE_TRY(grow_distinct(bag, type, counts, arena));
  *position = bag->count;
  if (!bag->slots) {
    for (*position = 0; *position < bag->count; ++*position) {
      if (is_same(value_at(bag, type, *position), value, type, counts)) return SNE_OK;
    }
  } else if (is_findable(value, type, counts)) {
    uint32_t *slot = find_slot(bag, type, value, counts);
    if (*slot) {
      *position = *slot - 1;
      return SNE_OK;
    }
    *slot = bag->count + 1;
  }
  if (counts) bag->counts[bag->count] = 0;
  return sne_bag_append(bag, type, value, arena);
}

sne_status sne_bag_insert(sne_bag *bag, const sne_type *type, const void *value, sne_arena *arena) {
  uint32_t position;
  return find_or_add(bag, type, value, false, arena, &position);
}

sne_status sne_bag_count(sne_bag *bag, const sne_type *type, const void *value, int64_t count,
                         sne_arena *arena) {
  uint32_t position;
  SNE_TRY(find_or_add(bag, type, value, true, arena, &position));
  bag->counts[position] += count;
  return SNE_OK;
}

// The aggregates that keep their values: collect_list and collect_set give an array, and
// frequencies a map from each value to its count. Nulls are left out.
#include "function/aggregate/bag.h"
#include "function/aggregate/loops.h"
#include "vector/radix_sort.h"

typedef sne_status (*bag_step)(sne_bag *bag, const sne_type *type, const void *value,
                               sne_arena *arena);

static uint32_t bag_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(sne_bag); }

SNE_INLINE SNE_STATUS add_values(const sne_aggregate *aggregate, const sne_vector *values,
                                 uint32_t count, sne_states states, bag_step add) {
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(values, row)) continue;
    SNE_TRY(
        add(sne_state_of(states, row), values->type, sne_vector_at(values, row), aggregate->heap));
  }
  return SNE_OK;
}

SNE_INLINE SNE_STATUS add_elements(const sne_aggregate *aggregate, const sne_vector *arrays,
                                   uint32_t count, sne_states states, bag_step add) {
  const sne_type *type = arrays->type->children;
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(arrays, row)) continue;
    const sne_items items = sne_array_items(sne_vector_at(arrays, row), arrays->type);
    for (uint32_t i = 0; i < items.count; i++) {
      sne_value value;
      sne_items_read(&items, i, type, &value);
      SNE_TRY(add(sne_state_of(states, row), type, &value, aggregate->heap));
    }
  }
  return SNE_OK;
}

static SNE_STATUS pack(sne_vector elements, uint32_t count, sne_arena *scratch, sne_string *array) {
  const uint32_t offsets[] = {0, count};
  return sne_arrays_pack(&(sne_lists){offsets, elements}, 1, scratch, array);
}

typedef sne_status (*bag_packer)(const sne_bag *bag, const sne_type *type, sne_arena *scratch,
                                 sne_string *packed);

SNE_INLINE SNE_STATUS pack_each(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                                sne_arena *scratch, sne_vector *output, bag_packer packer) {
  sne_string *packed;
  SNE_SCRATCH(packed, scratch, count);
  for (size_t row = 0; row < count; row++) {
    const sne_bag *bag = (const sne_bag *)(states.base + row * states.stride);
    SNE_TRY(packer(bag, aggregate->outputs, scratch, &packed[row]));
  }
  *output = (sne_vector){aggregate->outputs, packed};
  return SNE_OK;
}

// collect_list

static sne_status pack_list(const sne_bag *bag, const sne_type *type, sne_arena *scratch,
                            sne_string *array) {
  return pack((sne_vector){type->children, bag->values}, bag->count, scratch, array);
}

// collect_set

// Spark promises no order, but has one in practice, which users' results come to depend on: that of
// Scala's hash set, by bucket and then by hash.
static sne_status pack_set(const sne_bag *bag, const sne_type *type, sne_arena *scratch,
                           sne_string *array) {
  if (bag->count < 2) return pack_list(bag, type, scratch, array);
  const uint32_t bucket_bits = SNE_MAX(sne_bit_width(bag->count * (uint64_t)4 / 3), 4);
  const uint32_t position_bits = sne_bit_width(bag->count - 1);
  uint64_t *entries;
  uint32_t *order;
  SNE_SCRATCH(entries, scratch, 2 * (size_t)bag->count);
  SNE_SCRATCH(order, scratch, bag->count);
  const sne_vector values = {type->children, bag->values};
  for (uint32_t i = 0; i < bag->count; i++) {
    const uint32_t hash = sne_scala_hash(sne_vector_at(&values, i), values.type);
    const uint32_t spread = (hash ^ hash >> 16) ^ 1U << 31;  // ordered as a signed number
    const uint32_t bucket_first = spread << (32 - bucket_bits) | spread >> bucket_bits;
    entries[i] = (uint64_t)bucket_first << position_bits | i;
  }
  sne_radix_sort(entries, entries + bag->count, bag->count, position_bits);
  for (uint32_t i = 0; i < bag->count; i++) {
    order[i] = (uint32_t)entries[i] & ((1U << position_bits) - 1);
  }
  return pack((sne_vector){values.type, values.values, .indices = order}, bag->count, scratch,
              array);
}

// frequencies

static sne_status count_once(sne_bag *bag, const sne_type *type, const void *value,
                             sne_arena *arena) {
  return sne_bag_count(bag, type, value, 1, arena);
}

static sne_status frequencies_merge(const sne_aggregate *aggregate, const sne_vector *maps,
                                    uint32_t count, sne_states states) {
  const sne_type *parts = maps->type->children;
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(maps, row)) continue;
    const sne_string *map = sne_vector_at(maps, row);
    const sne_string arrays[] = {sne_map_part(map, SNE_MAP_KEYS),
                                 sne_map_part(map, SNE_MAP_VALUES)};
    const sne_items values = sne_array_items(&arrays[0], &parts[0]);
    const sne_items counts = sne_array_items(&arrays[1], &parts[1]);
    for (uint32_t i = 0; i < values.count; i++) {
      sne_value value;
      sne_items_read(&values, i, parts->children, &value);
      SNE_TRY(sne_bag_count(sne_state_of(states, row), parts->children, &value,
                            (int64_t)sne_load64(counts.slots + 8 * (size_t)i), aggregate->heap));
    }
  }
  return SNE_OK;
}

static sne_status pack_frequencies(const sne_bag *bag, const sne_type *type, sne_arena *scratch,
                                   sne_string *map) {
  sne_string values, counts;
  SNE_TRY(pack_list(bag, &type->children[SNE_MAP_KEYS], scratch, &values));
  SNE_TRY(pack((sne_vector){sne_type_of(SNE_LONG), bag->counts}, bag->count, scratch, &counts));
  return sne_maps_pack(&values, &counts, 1, scratch, map);
}

#define DEFINE_STEP(name, loop, add)                                                  \
  static sne_status name(const sne_aggregate *aggregate, const sne_vector *arguments, \
                         uint32_t count, sne_states states) {                         \
    return loop(aggregate, arguments, count, states, add);                            \
  }
DEFINE_STEP(collect_list_update, add_values, sne_bag_append)
DEFINE_STEP(collect_list_merge, add_elements, sne_bag_append)
DEFINE_STEP(collect_set_update, add_values, sne_bag_insert)
DEFINE_STEP(collect_set_merge, add_elements, sne_bag_insert)
DEFINE_STEP(frequencies_update, add_values, count_once)

#define DEFINE_AGGREGATE(name, packer)                                                       \
  static sne_status name##_finish(const sne_aggregate *aggregate, sne_states states,         \
                                  uint32_t count, sne_arena *scratch, sne_vector *outputs) { \
    return pack_each(aggregate, states, count, scratch, outputs, packer);                    \
  }                                                                                          \
  const sne_aggregate_function sne_##name##_aggregate = {#name, bag_size, name##_update,     \
                                                         name##_merge, name##_finish};
DEFINE_AGGREGATE(collect_list, pack_list)
DEFINE_AGGREGATE(collect_set, pack_set)
DEFINE_AGGREGATE(frequencies, pack_frequencies)

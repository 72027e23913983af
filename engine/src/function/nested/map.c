// Making maps. A key that is null is an error. So is one that comes again, unless the option lets
// its last value win.
#include "function/nested/element_keys.h"

static SNE_STATUS build(sne_call *call, sne_lists entries[2]) {
  sne_lists *keys = &entries[SNE_MAP_KEYS];
  sne_lists *values = &entries[SNE_MAP_VALUES];
  const uint32_t total = keys->offsets[call->count];
  uint32_t *sources;  // the first equal key, and then for those the last
  uint8_t *is_first;
  SNE_TRY(sne_call_mark_holes(call, keys, SNE_ROW_DEFERRED));
  SNE_TRY(sne_call_defer_negative_zeros(call, keys));
  SNE_TRY(sne_lists_match(keys, call->count, SNE_ZEROS_EQUAL, call->scratch, &sources));
  SNE_SCRATCH(is_first, call->scratch, total);
  for (uint32_t i = 0; i < total; i++) {
    is_first[i] = sources[i] == i;
    sources[sources[i]] = i;
  }
  if (memchr(is_first, 0, total)) {
    for (uint32_t row = 0; !call->plan->options[0] && row < call->count; row++) {
      if (!memchr(is_first + keys->offsets[row], 0, sne_list_length(keys, row))) continue;
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
    SNE_TRY(sne_vector_select(&values->elements, sources, total, call->scratch, &values->elements));
    SNE_TRY(sne_lists_keep(keys, is_first, call->count, call->scratch, keys));
    SNE_TRY(sne_lists_keep(values, is_first, call->count, call->scratch, values));
  }
  return sne_lists_pack_maps(entries, call->count, call->scratch, call->values);
}

// The entries of all the arguments, which are maps, or else keys and values in turn.
static SNE_STATUS gather_entries(const sne_call *call, bool are_maps, sne_lists entries[2]) {
  const uint32_t count = are_maps ? call->argument_count : call->argument_count / 2;
  sne_lists *parts;
  SNE_SCRATCH(parts, call->scratch, count);
  for (uint32_t part = 0; part < 2; part++) {
    for (uint32_t i = 0; i < count; i++) {
      if (are_maps) {
        sne_vector arrays;
        SNE_TRY(sne_maps_part(&call->arguments[i], part, call->count, call->scratch, &arrays));
        SNE_TRY(sne_call_unpack(call, &arrays, &parts[i]));
      } else {
        parts[i] = sne_lists_of_one(&call->arguments[2 * i + part]);
      }
    }
    SNE_TRY(sne_lists_concat(parts, count, call->count, call->scratch, &entries[part]));
  }
  return SNE_OK;
}

static sne_status map(sne_call *call) {
  sne_lists entries[2];
  SNE_TRY(gather_entries(call, false, entries));
  return build(call, entries);
}

static sne_status map_concat_part(sne_call *call) {
  sne_lists entries[2];
  SNE_TRY(gather_entries(call, true, entries));
  return build(call, entries);
}
SNE_LIST_KERNEL(map_concat)

static sne_status map_from_arrays_part(sne_call *call) {
  uint8_t *deferred;
  SNE_TRY(sne_call_deferred(call, &deferred));
  for (uint32_t row = 0; row < call->count; row++) {
    deferred[row] = sne_array_length(&SNE_ARGUMENT(sne_string, call, 0, row)) !=
                    sne_array_length(&SNE_ARGUMENT(sne_string, call, 1, row));
  }
  sne_call even = *call;  // in which those rows have no elements
  SNE_TRY(sne_flags_union(call->nulls, deferred, call->count, call->scratch, &even.nulls));
  sne_lists entries[2];
  for (uint32_t part = 0; part < 2; part++) {
    SNE_TRY(sne_call_unpack(&even, &call->arguments[part], &entries[part]));
  }
  return build(call, entries);
}
SNE_LIST_KERNEL(map_from_arrays)

static sne_status map_from_entries_part(sne_call *call) {
  sne_lists pairs;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &pairs));
  SNE_TRY(sne_call_mark_holes(call, &pairs, SNE_ROW_NULL));
  sne_lists entries[] = {pairs, pairs};
  for (uint32_t part = 0; part < 2; part++) {
    SNE_TRY(sne_structs_field(&pairs.elements, part, pairs.offsets[call->count], call->scratch,
                              &entries[part].elements));
  }
  return build(call, entries);
}
SNE_LIST_KERNEL(map_from_entries)

// From arrays of keys and values that are known to fit together.
static sne_status map_of(sne_call *call) {
  return sne_maps_pack(call->arguments[0].values, call->arguments[1].values, call->count,
                       call->scratch, call->values);
}

// Gives each of the joined keys the position of its first value in the map `side`, if it has one.
static void place_values(const sne_lists *joined, const uint32_t *firsts, const sne_lists *values,
                         uint32_t side, uint32_t count, uint32_t *positions) {
  memset(positions, 0xFF, joined->offsets[count] * sizeof *positions);
  for (uint32_t row = 0; row < count; row++) {
    const uint32_t length = sne_list_length(values, row);
    const uint32_t start = side ? joined->offsets[row + 1] - length : joined->offsets[row];
    for (uint32_t i = length; i-- > 0;) positions[firsts[start + i]] = values->offsets[row] + i;
  }
}

// A struct of three arrays: the keys of either map, and the value of each in both.
static sne_status map_align_part(sne_call *call) {
  sne_lists left[2];
  sne_lists right[2];
  SNE_TRY(sne_call_unpack_maps(call, &call->arguments[0], left));
  SNE_TRY(sne_call_unpack_maps(call, &call->arguments[1], right));
  sne_lists parts[] = {left[SNE_MAP_KEYS], right[SNE_MAP_KEYS], right[SNE_MAP_VALUES]};
  SNE_TRY(sne_lists_concat(parts, 2, call->count, call->scratch, parts));
  parts[1] = left[SNE_MAP_VALUES];
  const uint32_t total = parts->offsets[call->count];
  uint32_t *firsts;
  uint8_t *is_first;
  SNE_TRY(sne_lists_match(parts, call->count, SNE_ZEROS_EQUAL, call->scratch, &firsts));
  SNE_SCRATCH(is_first, call->scratch, total);
  for (uint32_t i = 0; i < total; i++) is_first[i] = firsts[i] == i;
  for (uint32_t side = 0; side < 2; side++) {
    sne_lists *values = &parts[1 + side];
    uint32_t *positions;
    SNE_SCRATCH(positions, call->scratch, total);
    place_values(parts, firsts, values, side, call->count, positions);
    values->offsets = parts->offsets;
    SNE_TRY(
        sne_elements_pick(&values->elements, positions, total, call->scratch, &values->elements));
  }
  sne_vector fields[SNE_LENGTH(parts)];
  for (size_t i = 0; i < SNE_LENGTH(parts); i++) {
    sne_string *arrays;
    SNE_SCRATCH(arrays, call->scratch, call->count);
    SNE_TRY(sne_lists_keep(&parts[i], is_first, call->count, call->scratch, &parts[i]));
    SNE_TRY(sne_arrays_pack(&parts[i], call->count, call->scratch, arrays));
    fields[i] = (sne_vector){&call->type->children[i], arrays};
  }
  return sne_structs_pack(&(sne_batch){fields, SNE_LENGTH(fields), call->count}, call->scratch,
                          call->values);
}
SNE_LIST_KERNEL(map_align)

const sne_function sne_map_functions[] = {
    {"map", map, .handles_nulls = true},
    {"map_concat", map_concat},
    {"map_from_arrays", map_from_arrays},
    {"map_from_entries", map_from_entries},
    {"map_of", map_of},
    {"map_align", map_align},
    {0},
};

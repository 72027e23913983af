// Arrays as sets. Spark's hash sets tell -0.0 from 0.0, though its comparisons do not.
#include "function/nested/element_keys.h"

// The elements of all the arguments, and for each the first that equals it.
typedef struct matches {
  sne_lists lists;
  uint32_t *firsts;
  uint8_t *flags;  // for each element, at first 0
} matches;

static SNE_STATUS match(const sne_call *call, matches *found) {
  SNE_TRY(sne_call_unpack_all(call, &found->lists));
  SNE_SCRATCH_ZEROED(found->flags, call->scratch, found->lists.offsets[call->count]);
  return sne_lists_match(&found->lists, call->count, SNE_ZEROS_DIFFER, call->scratch,
                         &found->firsts);
}

static SNE_STATUS pack_flagged(sne_call *call, const sne_lists *lists, const uint8_t *flags) {
  sne_lists kept;
  SNE_TRY(sne_lists_keep(lists, flags, call->count, call->scratch, &kept));
  return sne_call_pack(call, &kept);
}

// Where the second argument's elements start in a row.
static uint32_t second_start(const sne_call *call, const matches *found, uint32_t row) {
  const uint32_t length = sne_array_length(&SNE_ARGUMENT(sne_string, call, 0, row));
  return found->lists.offsets[row] + SNE_MIN(length, sne_list_length(&found->lists, row));
}

// With one argument, this is array_distinct.
static sne_status array_union_part(sne_call *call) {
  matches found;
  SNE_TRY(match(call, &found));
  const uint32_t total = found.lists.offsets[call->count];
  for (uint32_t i = 0; i < total; i++) found.flags[i] = found.firsts[i] == i;
  return pack_flagged(call, &found.lists, found.flags);
}
SNE_LIST_KERNEL(array_union)

// The first array's distinct elements that the second has, if the option is set, or else lacks.
static sne_status array_intersect_part(sne_call *call) {
  const bool wanted = call->plan->options[0];
  matches found;
  SNE_TRY(match(call, &found));
  uint8_t *flags = found.flags;
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t second = second_start(call, &found, row);
    for (uint32_t i = second; i < found.lists.offsets[row + 1]; i++) {
      flags[found.firsts[i]] = found.firsts[i] < second;
    }
    for (uint32_t i = found.lists.offsets[row]; i < second; i++) {
      flags[i] = (found.firsts[i] == i) & (flags[i] == wanted);
    }
  }
  return pack_flagged(call, &found.lists, flags);
}
SNE_LIST_KERNEL(array_intersect)

static sne_status arrays_overlap_part(sne_call *call) {
  matches found;
  uint8_t *nulls;
  SNE_TRY(match(call, &found));
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t start = found.lists.offsets[row];
    const uint32_t second = second_start(call, &found, row);
    const uint32_t end = found.lists.offsets[row + 1];
    bool overlaps = false;
    bool has_null = false;
    for (uint32_t i = start; i < end; i++) {
      const bool is_null = sne_vector_is_null(&found.lists.elements, i);
      has_null |= is_null;
      overlaps |= !is_null & (i >= second) & (found.firsts[i] < second);
    }
    SNE_RESULT(uint8_t, call, row) = overlaps;
    nulls[row] |= has_null && !overlaps && start < second && second < end;
  }
  return SNE_OK;
}
SNE_LIST_KERNEL(arrays_overlap)

static sne_status array_remove_part(sne_call *call) {
  sne_lists lists;
  sne_element_keys keys;
  sne_element_keys unwanted;
  uint8_t *flags;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &lists));
  const uint32_t total = lists.offsets[call->count];
  SNE_TRY(sne_element_keys_make(&lists.elements, total, SNE_ZEROS_EQUAL, call->scratch, &keys));
  SNE_TRY(sne_element_keys_make(&call->arguments[1], call->count, SNE_ZEROS_EQUAL, call->scratch,
                                &unwanted));
  SNE_SCRATCH(flags, call->scratch, total);
  for (uint32_t row = 0; row < call->count; row++) {
    for (uint32_t i = lists.offsets[row], end = lists.offsets[row + 1]; i < end; i++) {
      flags[i] = sne_element_is_null(&keys, i) || !sne_elements_equal(&keys, i, &unwanted, row);
    }
  }
  return pack_flagged(call, &lists, flags);
}
SNE_LIST_KERNEL(array_remove)

const sne_function sne_array_set_functions[] = {
    {"array_union", array_union},
    {"array_intersect", array_intersect},
    {"arrays_overlap", arrays_overlap},
    {"array_remove", array_remove},
    {0},
};

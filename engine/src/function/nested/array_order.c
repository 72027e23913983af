// Sorting arrays and maps, and an array's least and greatest elements.
#include "function/nested/element_keys.h"

// The options of array_sort. The last two are set where Spark's order is not known here.
enum { IS_DESCENDING, NULLS_FIRST, DEFERS_NULLS, DEFERS_NEGATIVE_ZEROS };

// Sorts the first argument by the last, an array of as many keys, which may be the same one.
static sne_status array_sort_part(sne_call *call) {
  const int64_t *options = call->plan->options;
  sne_lists lists;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &lists));
  sne_lists keys = lists;
  if (call->argument_count > 1) SNE_TRY(sne_call_unpack(call, &call->arguments[1], &keys));
  if (options[DEFERS_NULLS]) SNE_TRY(sne_call_mark_holes(call, &keys, SNE_ROW_DEFERRED));
  if (options[DEFERS_NEGATIVE_ZEROS]) SNE_TRY(sne_call_defer_negative_zeros(call, &keys));
  uint32_t *positions;
  SNE_TRY(sne_lists_sort(&keys, call->count, options[IS_DESCENDING], options[NULLS_FIRST],
                         call->scratch, &positions));
  SNE_TRY(sne_vector_select(&lists.elements, positions, lists.offsets[call->count], call->scratch,
                            &lists.elements));
  return sne_call_pack(call, &lists);
}
SNE_LIST_KERNEL(array_sort)

// The option defers null values, which Spark's generated code turns into zeros if they are
// primitives.
static sne_status map_sort_part(sne_call *call) {
  sne_lists entries[2];
  uint32_t *positions;
  SNE_TRY(sne_call_unpack_maps(call, &call->arguments[0], entries));
  if (call->plan->options[0]) {
    SNE_TRY(sne_call_mark_holes(call, &entries[SNE_MAP_VALUES], SNE_ROW_DEFERRED));
  }
  SNE_TRY(sne_lists_sort(entries, call->count, false, true, call->scratch, &positions));
  for (sne_lists *part = entries; part < entries + 2; part++) {
    SNE_TRY(sne_vector_select(&part->elements, positions, part->offsets[call->count], call->scratch,
                              &part->elements));
  }
  return sne_lists_pack_maps(entries, call->count, call->scratch, call->values);
}
SNE_LIST_KERNEL(map_sort)

// The first of the greatest elements if the option is set, and otherwise of the least.
static sne_status array_extreme_part(sne_call *call) {
  const bool is_greatest = call->plan->options[0];
  const size_t width = call->type->width;
  sne_lists lists;
  sne_element_keys keys;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &lists));
  SNE_TRY(sne_element_keys_make(&lists.elements, lists.offsets[call->count], SNE_ZEROS_EQUAL,
                                call->scratch, &keys));
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t end = lists.offsets[row + 1];
    uint32_t best = lists.offsets[row];
    while (best < end && sne_element_is_null(&keys, best)) best++;
    if (best == end) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_NULL));
      continue;
    }
    for (uint32_t i = best + 1; i < end; i++) {
      if (sne_element_is_null(&keys, i)) continue;
      const bool is_better =
          is_greatest ? sne_element_is_less(&keys, best, i) : sne_element_is_less(&keys, i, best);
      best = is_better ? i : best;
    }
    SNE_WITH_WIDTH(width, memcpy, (uint8_t *)call->values + row * width,
                   sne_vector_at(&lists.elements, best))
  }
  return SNE_OK;
}
SNE_LIST_KERNEL(array_extreme)

const sne_function sne_array_order_functions[] = {
    {"array_sort", array_sort},
    {"map_sort", map_sort},
    {"array_extreme", array_extreme},
    {0},
};

// Making and rearranging arrays, without looking at their elements.
#include "function/nested/lists.h"

static sne_status array(sne_call *call) {
  sne_lists *parts;
  SNE_SCRATCH(parts, call->scratch, call->argument_count);
  for (uint32_t i = 0; i < call->argument_count; i++) {
    parts[i] = sne_lists_of_one(&call->arguments[i]);
  }
  SNE_TRY(sne_lists_concat(parts, call->argument_count, call->count, call->scratch, parts));
  return sne_call_pack(call, parts);
}

static sne_status array_concat_part(sne_call *call) {
  sne_lists joined;
  SNE_TRY(sne_call_unpack_all(call, &joined));
  return sne_call_pack(call, &joined);
}
SNE_LIST_KERNEL(array_concat)

static sne_status flatten_part(sne_call *call) {
  sne_lists outer;
  sne_lists inner;
  uint32_t *offsets;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &outer));
  SNE_TRY(sne_call_mark_holes(call, &outer, SNE_ROW_NULL));
  SNE_TRY(sne_arrays_unpack(&outer.elements, outer.offsets[call->count], call->scratch, &inner));
  SNE_SCRATCH(offsets, call->scratch, call->count + 1);
  sne_gather(inner.offsets, sizeof *offsets, outer.offsets, call->count + 1, offsets);
  return sne_call_pack(call, &(sne_lists){offsets, inner.elements});
}
SNE_LIST_KERNEL(flatten)

// The length of a row's result, given that of its source, or a negative number to defer it.
typedef int64_t (*length_rule)(const sne_call *call, uint32_t row, int64_t source_length);
// Which of its source's elements a row has at `index`. One outside the source is a null.
typedef int64_t (*index_rule)(const sne_call *call, uint32_t row, int64_t source_length,
                              int64_t index);

SNE_INLINE SNE_STATUS rearrange(sne_call *call, const sne_lists *source, length_rule length_of,
                                index_rule index_of) {
  uint32_t *offsets;
  SNE_SCRATCH(offsets, call->scratch, call->count + 1);
  for (uint32_t row = 0; row < call->count; row++) {
    const bool is_null = call->nulls && call->nulls[row];
    const int64_t length = is_null ? 0 : length_of(call, row, sne_list_length(source, row));
    if (length < 0) SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    offsets[row + 1] = (uint32_t)SNE_MAX(length, 0);
  }
  SNE_TRY(sne_offsets_from_lengths(offsets, call->count));
  uint32_t *positions;
  SNE_SCRATCH(positions, call->scratch, offsets[call->count]);
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t start = source->offsets[row];
    const int64_t length = sne_list_length(source, row);
    for (uint32_t first = offsets[row], end = offsets[row + 1], i = first; i < end; i++) {
      const int64_t index = index_of(call, row, length, i - first);
      positions[i] = index >= 0 && index < length ? start + (uint32_t)index : SNE_NO_ELEMENT;
    }
  }
  sne_lists result = {offsets};
  SNE_TRY(sne_elements_pick(&source->elements, positions, offsets[call->count], call->scratch,
                            &result.elements));
  return sne_call_pack(call, &result);
}

SNE_INLINE int64_t same_length(SNE_UNUSED const sne_call *call, SNE_UNUSED uint32_t row,
                               int64_t length) {
  return length;
}

SNE_INLINE int64_t reversed_index(SNE_UNUSED const sne_call *call, SNE_UNUSED uint32_t row,
                                  int64_t length, int64_t index) {
  return length - 1 - index;
}

static sne_status array_reverse_part(sne_call *call) {
  sne_lists source;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &source));
  return rearrange(call, &source, same_length, reversed_index);
}
SNE_LIST_KERNEL(array_reverse)

SNE_INLINE int64_t slice_index(const sne_call *call, uint32_t row, int64_t length, int64_t index) {
  const int64_t start = SNE_ARGUMENT(int32_t, call, 1, row);
  return index + (start < 0 ? start + length : start - 1);
}

SNE_INLINE int64_t slice_length(const sne_call *call, uint32_t row, int64_t length) {
  const int64_t wanted = SNE_ARGUMENT(int32_t, call, 2, row);
  if (SNE_ARGUMENT(int32_t, call, 1, row) == 0 || wanted < 0) return -1;
  const int64_t first = slice_index(call, row, length, 0);
  if (first < 0 || first >= length) return 0;
  // Spark's interpreter, unlike its generated code, lets the end overflow.
  return first + wanted > INT32_MAX ? -1 : SNE_MIN(wanted, length - first);
}

static sne_status slice_part(sne_call *call) {
  sne_lists source;
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], &source));
  return rearrange(call, &source, slice_length, slice_index);
}
SNE_LIST_KERNEL(slice)

SNE_INLINE int64_t repeat_length(const sne_call *call, uint32_t row, SNE_UNUSED int64_t length) {
  const int32_t wanted = SNE_ARGUMENT(int32_t, call, 1, row);
  return wanted > SNE_MAX_MADE_LENGTH ? -1 : SNE_MAX(wanted, 0);
}

SNE_INLINE int64_t first_index(SNE_UNUSED const sne_call *call, SNE_UNUSED uint32_t row,
                               SNE_UNUSED int64_t length, SNE_UNUSED int64_t index) {
  return 0;
}

static sne_status array_repeat(sne_call *call) {
  const sne_lists source = sne_lists_of_one(&call->arguments[0]);
  call->nulls = call->arguments[1].nulls;
  return rearrange(call, &source, repeat_length, first_index);
}

// The source is the array and then the new item. The item's index in the result, counted from the
// array's first element, may lie beyond either end. The option makes -1 mean "before the last".
SNE_INLINE int64_t insert_place(const sne_call *call, uint32_t row, int64_t length) {
  const int64_t place = SNE_ARGUMENT(int32_t, call, 1, row);
  return place > 0 ? place - 1 : place + length - call->plan->options[0];
}

SNE_INLINE int64_t insert_length(const sne_call *call, uint32_t row, int64_t length) {
  const int64_t given = SNE_ARGUMENT(int32_t, call, 1, row);
  if (given == 0 || given > SNE_MAX_MADE_LENGTH || given < -SNE_MAX_MADE_LENGTH) return -1;
  const int64_t place = insert_place(call, row, length);
  return place < 0 ? length - place : SNE_MAX(length, place + 1);
}

SNE_INLINE int64_t insert_index(const sne_call *call, uint32_t row, int64_t length, int64_t index) {
  const int64_t place = insert_place(call, row, length);
  const int64_t shifted = index + SNE_MIN(place, 0);
  if (shifted == place) return length - 1;
  const int64_t old = shifted - (shifted > place);
  return old < length - 1 ? old : -1;
}

static sne_status array_insert_part(sne_call *call) {
  sne_lists parts[] = {{0}, sne_lists_of_one(&call->arguments[2])};
  SNE_TRY(sne_call_unpack(call, &call->arguments[0], parts));
  SNE_TRY(sne_lists_concat(parts, 2, call->count, call->scratch, parts));
  return rearrange(call, parts, insert_length, insert_index);
}
SNE_LIST_KERNEL(array_insert)

const sne_function sne_array_functions[] = {
    {"array", array, .handles_nulls = true},
    {"array_concat", array_concat},
    {"flatten", flatten},
    {"array_reverse", array_reverse},
    {"slice", slice},
    {"array_repeat", array_repeat, .handles_nulls = true},
    {"array_insert", array_insert},
    {0},
};

// The loop shapes of kernels on arrays and maps: unpack the elements, choose some by position, and
// pack those. None of it depends on the elements' type.
#ifndef SNE_FUNCTION_NESTED_LISTS_H
#define SNE_FUNCTION_NESTED_LISTS_H

#include "function/row_kernel.h"
#include "vector/nested.h"
#include "vector/selection.h"

// A position that stands for a null.
#define SNE_NO_ELEMENT UINT32_MAX
// A row that asks for a longer array is left to Spark. `MaxMadeLength` in Scala is the same.
#define SNE_MAX_MADE_LENGTH (1 << 24)

SNE_INLINE uint32_t sne_list_length(const sne_lists *lists, uint32_t row) {
  return lists->offsets[row + 1] - lists->offsets[row];
}

// Each value of a flat batch column as a list of its own.
SNE_INLINE sne_lists sne_lists_of_one(const sne_vector *values) {
  return (sne_lists){sne_all_rows(), *values};
}

// Turns the length of each row, in `offsets[row + 1]`, into offsets.
SNE_STATUS sne_offsets_from_lengths(uint32_t *offsets, uint32_t count);

// Results live in `arena`, and an output may be the same object as an input.

// Each row's lists one after another, from flat elements.
SNE_STATUS sne_lists_concat(const sne_lists *parts, uint32_t part_count, uint32_t count,
                            sne_arena *arena, sne_lists *joined);
// The flagged elements.
SNE_STATUS sne_lists_keep(const sne_lists *lists, const uint8_t *flags, uint32_t count,
                          sne_arena *arena, sne_lists *kept);
// The flat elements at `positions`, which may hold SNE_NO_ELEMENT and become the result's indices.
SNE_STATUS sne_elements_pick(const sne_vector *elements, uint32_t *positions, uint32_t count,
                             sne_arena *arena, sne_vector *picked);
// From lists of keys and of values.
SNE_STATUS sne_lists_pack_maps(const sne_lists entries[2], uint32_t count, sne_arena *arena,
                               sne_string *maps);

// In these, a row whose result is null so far has no elements.

SNE_STATUS sne_call_unpack(const sne_call *call, const sne_vector *arrays, sne_lists *lists);
SNE_STATUS sne_call_unpack_maps(const sne_call *call, const sne_vector *maps, sne_lists entries[2]);
// The arrays of all arguments, as by sne_lists_concat.
SNE_STATUS sne_call_unpack_all(const sne_call *call, sne_lists *joined);

SNE_INLINE SNE_STATUS sne_call_pack(sne_call *call, const sne_lists *lists) {
  return sne_arrays_pack(lists, call->count, call->scratch, call->values);
}

// Makes null, or defers, the rows that have a null element.
SNE_STATUS sne_call_mark_holes(sne_call *call, const sne_lists *lists, sne_row_outcome outcome);

// Runs a kernel on a few rows at a time if its arguments are large. Unpacked elements take several
// times their packed size, and a constant array is unpacked for every row.
SNE_STATUS sne_call_in_parts(sne_call *call, sne_kernel kernel);

// Defines the kernel `name` from `name_part`, which fills `call->values` in place.
#define SNE_LIST_KERNEL(name) \
  static sne_status name(sne_call *call) { return sne_call_in_parts(call, name##_part); }

#endif

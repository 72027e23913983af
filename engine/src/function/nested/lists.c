#include "function/nested/lists.h"

#define PART_BYTES (256 * SNE_KB)

sne_status sne_offsets_from_lengths(uint32_t *offsets, uint32_t count) {
  uint64_t total = offsets[0] = 0;
  for (uint32_t row = 1; row <= count; row++) offsets[row] = (uint32_t)(total += offsets[row]);
  if (total <= INT32_MAX) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "one batch of arrays has over %d elements", INT32_MAX);
}

// Copies each row's items to its place in `out`.
SNE_INLINE void copy_rows(const uint8_t *items, const uint32_t *offsets, const uint32_t *places,
                          uint32_t count, uint8_t *out, size_t width) {
  for (uint32_t row = 0; row < count; row++) {
    const size_t length = offsets[row + 1] - offsets[row];
    if (length == 1) {
      memcpy(out + places[row] * width, items + offsets[row] * width, width);
    } else {
      memcpy(out + places[row] * width, items + offsets[row] * width, length * width);
    }
  }
}

sne_status sne_lists_concat(const sne_lists *parts, uint32_t part_count, uint32_t count,
                            sne_arena *arena, sne_lists *joined) {
  uint32_t *offsets;
  SNE_SCRATCH_ZEROED(offsets, arena, count + 1);
  bool has_nulls = false;
  for (const sne_lists *part = parts; part < parts + part_count; part++) {
    has_nulls |= part->elements.nulls != NULL;
    for (uint32_t row = 0; row < count; row++) offsets[row + 1] += sne_list_length(part, row);
  }
  SNE_TRY(sne_offsets_from_lengths(offsets, count));
  const sne_type *type = parts->elements.type;
  uint8_t *values;
  uint8_t *nulls = NULL;
  uint32_t *places;
  SNE_SCRATCH(values, arena, (size_t)offsets[count] * type->width);
  if (has_nulls) SNE_SCRATCH_ZEROED(nulls, arena, offsets[count]);
  SNE_SCRATCH(places, arena, count);
  memcpy(places, offsets, count * sizeof *places);
  for (const sne_lists *part = parts; part < parts + part_count; part++) {
    const sne_vector *elements = &part->elements;
    SNE_WITH_WIDTH(type->width, copy_rows, elements->values, part->offsets, places, count, values)
    if (nulls && elements->nulls)
      copy_rows(elements->nulls, part->offsets, places, count, nulls, 1);
    for (uint32_t row = 0; row < count; row++) places[row] += sne_list_length(part, row);
  }
  *joined = (sne_lists){offsets, {type, values, nulls}};
  return SNE_OK;
}

sne_status sne_lists_keep(const sne_lists *lists, const uint8_t *flags, uint32_t count,
                          sne_arena *arena, sne_lists *kept) {
  uint32_t *offsets;
  uint32_t *positions;
  SNE_SCRATCH(offsets, arena, count + 1);
  SNE_SCRATCH(positions, arena, lists->offsets[count]);
  uint32_t total = offsets[0] = 0;
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = lists->offsets[row], end = lists->offsets[row + 1]; i < end; i++) {
      positions[total] = i;
      total += flags[i];
    }
    offsets[row + 1] = total;
  }
  kept->offsets = offsets;
  return sne_vector_select(&lists->elements, positions, total, arena, &kept->elements);
}

sne_status sne_elements_pick(const sne_vector *elements, uint32_t *positions, uint32_t count,
                             sne_arena *arena, sne_vector *picked) {
  // A null takes the value of any element that is picked, since there may be no others.
  uint32_t valid = SNE_NO_ELEMENT;
  for (uint32_t i = 0; i < count && valid == SNE_NO_ELEMENT; i++) valid = positions[i];
  if (valid == SNE_NO_ELEMENT)
    return sne_vector_constant(elements->type, NULL, count, arena, picked);
  uint8_t *nulls;
  SNE_SCRATCH(nulls, arena, count);
  for (uint32_t i = 0; i < count; i++) {
    const bool is_missing = positions[i] == SNE_NO_ELEMENT;
    positions[i] = is_missing ? valid : positions[i];
    nulls[i] = is_missing | sne_vector_is_null(elements, positions[i]);
  }
  *picked = (sne_vector){elements->type, elements->values,
                         sne_flags_any(nulls, count) ? nulls : NULL, positions};
  return SNE_OK;
}

sne_status sne_lists_pack_maps(const sne_lists entries[2], uint32_t count, sne_arena *arena,
                               sne_string *maps) {
  sne_string *arrays;
  SNE_SCRATCH(arrays, arena, 2 * count);
  SNE_TRY(sne_arrays_pack(&entries[SNE_MAP_KEYS], count, arena, arrays));
  SNE_TRY(sne_arrays_pack(&entries[SNE_MAP_VALUES], count, arena, arrays + count));
  return sne_maps_pack(arrays, arrays + count, count, arena, maps);
}

sne_status sne_call_unpack(const sne_call *call, const sne_vector *arrays, sne_lists *lists) {
  const sne_vector wanted = {arrays->type, arrays->values, call->nulls};
  return sne_arrays_unpack(&wanted, call->count, call->scratch, lists);
}

sne_status sne_call_unpack_maps(const sne_call *call, const sne_vector *maps,
                                sne_lists entries[2]) {
  for (uint32_t part = 0; part < 2; part++) {
    sne_vector arrays;
    SNE_TRY(sne_maps_part(maps, part, call->count, call->scratch, &arrays));
    SNE_TRY(sne_call_unpack(call, &arrays, &entries[part]));
  }
  return SNE_OK;
}

sne_status sne_call_unpack_all(const sne_call *call, sne_lists *joined) {
  if (call->argument_count == 1) return sne_call_unpack(call, call->arguments, joined);
  sne_lists *parts;
  SNE_SCRATCH(parts, call->scratch, call->argument_count);
  for (uint32_t i = 0; i < call->argument_count; i++) {
    SNE_TRY(sne_call_unpack(call, &call->arguments[i], &parts[i]));
  }
  return sne_lists_concat(parts, call->argument_count, call->count, call->scratch, joined);
}

sne_status sne_call_mark_holes(sne_call *call, const sne_lists *lists, sne_row_outcome outcome) {
  const uint8_t *nulls = lists->elements.nulls;
  for (uint32_t row = 0; nulls && row < call->count; row++) {
    if (!sne_flags_any(nulls + lists->offsets[row], sne_list_length(lists, row))) continue;
    SNE_TRY(sne_call_mark(call, row, outcome));
  }
  return SNE_OK;
}

static uint32_t part_end(const sne_call *call, uint32_t row) {
  for (size_t size = 0; row < call->count && size < PART_BYTES; row++) {
    for (uint32_t i = 0; i < call->argument_count; i++) {
      if (!sne_type_is_nested(call->arguments[i].type)) continue;
      size += SNE_ARGUMENT(sne_string, call, i, row).length;
    }
  }
  return row;
}

static SNE_STATUS run_part(sne_call *call, sne_kernel kernel, uint32_t first, uint32_t count,
                           sne_arena *arena) {
  sne_batch arguments = {call->arguments, call->argument_count, call->count};
  SNE_TRY(sne_batch_slice(&arguments, first, count, arena, &arguments));
  sne_call part = *call;
  part.arguments = arguments.columns;
  part.count = count;
  part.scratch = arena;
  part.values = (uint8_t *)call->values + (size_t)first * call->type->width;
  part.nulls = call->nulls ? call->nulls + first : NULL;
  part.own_nulls = part.deferred = NULL;
  SNE_TRY(kernel(&part));
  if (call->type->storage == SNE_VIEW) SNE_TRY(sne_strings_keep(part.values, count, call->scratch));
  uint8_t *flags;
  if (part.own_nulls) {
    SNE_TRY(sne_call_nulls(call, &flags));
    memcpy(flags + first, part.own_nulls, count);
  }
  if (part.deferred) {
    SNE_TRY(sne_call_deferred(call, &flags));
    memcpy(flags + first, part.deferred, count);
  }
  return SNE_OK;
}

sne_status sne_call_in_parts(sne_call *call, sne_kernel kernel) {
  if (part_end(call, 0) == call->count) return kernel(call);
  sne_arena arena = {.memory = call->scratch->memory};
  sne_status status = SNE_OK;
  for (uint32_t first = 0, end; first < call->count && status == SNE_OK; first = end) {
    end = part_end(call, first);
    sne_arena_reset(&arena);
    status = run_part(call, kernel, first, end - first, &arena);
  }
  sne_arena_free(&arena);
  return status;
}

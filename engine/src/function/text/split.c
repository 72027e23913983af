// Functions that take text apart at separators or matches. Spark does that on Java strings, so text
// that is not valid UTF-8 is deferred.
#include "function/text/matcher.h"
#include "vector/nested.h"

// Keys are compared in pairs to find duplicates.
#define MAX_MAP_ENTRIES 512

typedef struct split_state {
  sne_matcher matcher;
  sne_matcher key_matcher;  // for what follows a map's key
  sne_buffer parts;         // the sne_string of each of the row's parts
} split_state;

SNE_INLINE uint32_t part_count(const split_state *state) {
  return (uint32_t)(state->parts.size / sizeof(sne_string));
}

SNE_INLINE sne_row_outcome add_part(split_state *state, const sne_string *string, size_t start,
                                    size_t end) {
  sne_buffer *parts = &state->parts;
  if (SNE_UNLIKELY(parts->capacity - parts->size < sizeof(sne_string))) {
    if (parts->size + string->length > SNE_TEXT_MAX_RESULT) return SNE_ROW_DEFERRED;
    if (sne_buffer_reserve(parts, sizeof(sne_string))) return SNE_ROW_NO_MEMORY;
  }
  *(sne_string *)(parts->data + parts->size) = sne_text_slice(string, start, end);
  parts->size += sizeof(sne_string);
  return SNE_ROW_DONE;
}

static sne_row_outcome pack(sne_call *call, const void *strings, const uint8_t *nulls,
                            uint32_t count, sne_string *array) {
  const uint32_t offsets[] = {0, count};
  const sne_lists list = {offsets, {sne_type_of(SNE_STRING), strings, nulls}};
  return sne_arrays_pack(&list, 1, call->scratch, array) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome put_parts(sne_call *call, uint32_t row) {
  const split_state *state = call->state;
  return pack(call, state->parts.data, NULL, part_count(state), &SNE_RESULT(sne_string, call, row));
}

// The separator that ends the part at `start`. An empty match at the start of the text is none, and
// an empty pattern parts the characters.
SNE_INLINE sne_match find_separator(sne_matcher *matcher, sne_bytes text, size_t start) {
  if (matcher->source.size == 0) {
    if (start == text.size) return SNE_MATCH_NONE;
    matcher->start = matcher->end = start + sne_text_character_size(text.data[start]);
    return matcher->end < text.size ? SNE_MATCH_FOUND : SNE_MATCH_NONE;
  }
  if (start > 0) return sne_matcher_find_next(matcher, text);
  const sne_match match = sne_matcher_find(matcher, text, 0);
  const bool is_skipped = match == SNE_MATCH_FOUND && matcher->end == 0;
  return is_skipped ? sne_matcher_find_next(matcher, text) : match;
}

// Collects the parts of the first argument, split by the second. The last of `most` takes the rest.
SNE_INLINE sne_row_outcome split_parts(sne_call *call, uint32_t row, uint32_t most) {
  split_state *state = call->state;
  const sne_string *string = sne_string_argument(call, 0, row);
  SNE_TEXT_TRY(sne_matcher_prepare(&state->matcher, sne_text_argument(call, 1, row), string));
  const sne_bytes text = sne_text_of(string);
  state->parts.size = 0;
  size_t start = 0;
  for (uint32_t count = 1; count < most; count++) {
    const sne_match match = find_separator(&state->matcher, text, start);
    if (match == SNE_MATCH_UNKNOWN) return SNE_ROW_DEFERRED;
    if (match == SNE_MATCH_NONE) break;
    SNE_TEXT_TRY(add_part(state, string, start, state->matcher.start));
    start = state->matcher.end;
  }
  return add_part(state, string, start, text.size);
}

// split(text, pattern, limit), where only a positive limit is one.
SNE_INLINE sne_row_outcome split_row(sne_call *call, uint32_t row) {
  const int32_t limit = SNE_ARGUMENT(int32_t, call, 2, row);
  SNE_TEXT_TRY(split_parts(call, row, limit > 0 ? (uint32_t)limit : UINT32_MAX));
  return put_parts(call, row);
}
SNE_ROW_KERNEL(split)

// regexp_extract_all(text, pattern, group)
SNE_INLINE sne_row_outcome extract_all_row(sne_call *call, uint32_t row) {
  split_state *state = call->state;
  sne_matcher *matcher = &state->matcher;
  const sne_string *string = sne_string_argument(call, 0, row);
  SNE_TEXT_TRY(sne_matcher_prepare(matcher, sne_text_argument(call, 1, row), string));
  const sne_bytes text = sne_text_of(string);
  state->parts.size = 0;
  sne_match match = sne_matcher_find(matcher, text, 0);
  for (; match == SNE_MATCH_FOUND; match = sne_matcher_find_next(matcher, text)) {
    sne_bytes captured;
    SNE_TEXT_TRY(sne_matcher_group(matcher, text, SNE_ARGUMENT(uint32_t, call, 2, row), &captured));
    const size_t start = (size_t)(captured.data - text.data);
    SNE_TEXT_TRY(add_part(state, string, start, start + captured.size));
  }
  return match == SNE_MATCH_UNKNOWN ? SNE_ROW_DEFERRED : put_parts(call, row);
}
SNE_ROW_KERNEL(extract_all)

// str_to_map(text, pattern between entries, pattern after a key). The option is 1 if the last value
// of a repeated key wins; otherwise that is an error.
static sne_row_outcome str_to_map_row(sne_call *call, uint32_t row) {
  split_state *state = call->state;
  sne_matcher *matcher = &state->key_matcher;
  SNE_TEXT_TRY(split_parts(call, row, MAX_MAP_ENTRIES + 1));
  SNE_TEXT_TRY(sne_matcher_prepare(matcher, sne_text_argument(call, 2, row),
                                   sne_string_argument(call, 0, row)));
  if (part_count(state) > MAX_MAP_ENTRIES) return SNE_ROW_DEFERRED;
  sne_string *keys = (sne_string *)state->parts.data;  // each replaces an entry that has been read
  sne_string values[MAX_MAP_ENTRIES];
  uint8_t nulls[MAX_MAP_ENTRIES];
  uint32_t count = 0;
  for (uint32_t i = 0; i < part_count(state); i++) {
    const sne_string entry = keys[i];
    const sne_match match = find_separator(matcher, sne_text_of(&entry), 0);
    if (match == SNE_MATCH_UNKNOWN) return SNE_ROW_DEFERRED;
    const bool has_value = match == SNE_MATCH_FOUND;
    keys[count] = has_value ? sne_text_slice(&entry, 0, matcher->start) : entry;
    uint32_t place = 0;
    while (!sne_string_equal(&keys[place], &keys[count])) place++;
    if (place < count && !call->plan->options[0]) return SNE_ROW_DEFERRED;
    count += place == count;
    values[place] = sne_text_slice(&entry, has_value ? matcher->end : 0, entry.length);
    nulls[place] = !has_value;
  }
  sne_string key_array;
  sne_string value_array;
  SNE_TEXT_TRY(pack(call, keys, NULL, count, &key_array));
  SNE_TEXT_TRY(pack(call, values, nulls, count, &value_array));
  sne_string *map = &SNE_RESULT(sne_string, call, row);
  return sne_maps_pack(&key_array, &value_array, 1, call->scratch, map) ? SNE_ROW_NO_MEMORY
                                                                        : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(str_to_map)

// Where the part at `start` ends. An empty delimiter is never found.
SNE_INLINE size_t part_end(sne_bytes text, size_t start, sne_bytes delimiter) {
  const size_t found = delimiter.size ? sne_text_find(text, start, delimiter) : SNE_NOT_FOUND;
  return SNE_MIN(found, text.size);
}

// split_part(text, plain delimiter, number from 1, or from the end if negative)
SNE_INLINE sne_row_outcome split_part_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  const sne_bytes delimiter = sne_text_argument(call, 1, row);
  int64_t number = SNE_ARGUMENT(int32_t, call, 2, row);
  if (number == 0 || number == INT32_MIN || !sne_text_is_valid(sne_string_argument(call, 0, row)) ||
      !sne_text_is_valid(sne_string_argument(call, 1, row))) {
    return SNE_ROW_DEFERRED;
  }
  // Delimiters may overlap, so parts are counted from the start.
  if (number < 0) {
    number += 2;
    for (size_t end = part_end(text, 0, delimiter); end < text.size; number++) {
      end = part_end(text, end + delimiter.size, delimiter);
    }
  }
  for (size_t start = 0; number > 0; number--) {
    const size_t end = part_end(text, start, delimiter);
    if (number == 1) return sne_text_put_slice(call, row, start, end);
    if (end == text.size) break;
    start = end + delimiter.size;
  }
  return sne_text_put_slice(call, row, 0, 0);
}
SNE_ROW_KERNEL(split_part)

static void destroy(void *erased) {
  split_state *state = erased;
  sne_matcher_close(&state->matcher);
  sne_matcher_close(&state->key_matcher);
}

static sne_status bind_split(sne_binding *binding) {
  split_state *state;
  SNE_NEW(state, binding->memory, 1);
  state->parts.memory = binding->memory;
  binding->state = state;
  binding->destroy = destroy;
  SNE_TRY(sne_matcher_open(&state->matcher, binding->memory));
  return sne_matcher_open(&state->key_matcher, binding->memory);
}

const sne_function sne_split_functions[] = {
    {"split", split, bind_split},
    {"regexp_extract_all", extract_all, bind_split},
    {"str_to_map", str_to_map, bind_split},
    {"split_part", split_part},
    {NULL},
};

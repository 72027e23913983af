// Functions that measure, cut and search strings.
#include <utf8proc.h>

#include "function/text/text.h"

SNE_INLINE sne_row_outcome length_row(sne_call *call, uint32_t row) {
  return sne_text_put_int(call, row, sne_text_length(sne_string_argument(call, 0, row)));
}
SNE_ROW_KERNEL(length)

SNE_INLINE sne_row_outcome octet_length_row(sne_call *call, uint32_t row) {
  return sne_text_put_int(call, row, sne_string_argument(call, 0, row)->length);
}
SNE_ROW_KERNEL(octet_length)

SNE_INLINE sne_row_outcome bit_length_row(sne_call *call, uint32_t row) {
  return sne_text_put_int(call, row, (size_t)sne_string_argument(call, 0, row)->length * 8);
}
SNE_ROW_KERNEL(bit_length)

// The code point of the first character.
SNE_INLINE sne_row_outcome ascii_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  if (string->prefix[0] < 0x80) return sne_text_put_int(call, row, string->prefix[0]);
  int32_t character;
  if (utf8proc_iterate(string->prefix, sizeof string->prefix, &character) < 0)
    return SNE_ROW_DEFERRED;
  return sne_text_put_int(call, row, (size_t)character);
}
SNE_ROW_KERNEL(ascii)

// substring(text or binary, position, length)
SNE_INLINE sne_row_outcome substring_row(sne_call *call, uint32_t row) {
  sne_bytes part;
  SNE_TEXT_TRY(sne_text_substring(sne_string_argument(call, 0, row), call->type->kind == SNE_BINARY,
                                  SNE_ARGUMENT(int32_t, call, 1, row),
                                  SNE_ARGUMENT(int32_t, call, 2, row), &part));
  return sne_text_put_part(call, row, part);
}
SNE_ROW_KERNEL(substring)

// substring_index(text, delimiter, count). Delimiters may overlap.
SNE_INLINE sne_row_outcome substring_index_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  const sne_bytes delimiter = sne_text_argument(call, 1, row);
  int32_t count = SNE_ARGUMENT(int32_t, call, 2, row);
  if (count == 0 || delimiter.size == 0) return sne_text_put_slice(call, row, 0, 0);
  if (count == INT32_MIN) return SNE_ROW_DEFERRED;
  for (size_t start = 0; count > 0; start++) {
    start = sne_text_find(text, start, delimiter);
    if (start == SNE_NOT_FOUND) break;
    if (--count == 0) return sne_text_put_slice(call, row, 0, start);
  }
  for (size_t end = text.size; count < 0; end--) {
    const size_t found = sne_text_find_last(sne_text_between(text, 0, end), delimiter);
    if (found == SNE_NOT_FOUND) break;
    end = found + delimiter.size;
    if (++count == 0) return sne_text_put_slice(call, row, end, text.size);
  }
  return sne_text_put_unchanged(call, row);
}
SNE_ROW_KERNEL(substring_index)

// trim(text[, characters]). Options: whether to trim the start, and the end.
SNE_INLINE sne_row_outcome trim_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  const bool trims_start = call->plan->options[0];
  const bool trims_end = call->plan->options[1];
  size_t start = 0;
  size_t end = text.size;
  if (call->argument_count == 1) {
    while (trims_start && start < end && text.data[start] == ' ') start++;
    while (trims_end && start < end && text.data[end - 1] == ' ') end--;
    return sne_text_put_slice(call, row, start, end);
  }
  if (!sne_text_is_valid(sne_string_argument(call, 0, row))) return SNE_ROW_DEFERRED;
  const sne_bytes set = sne_text_argument(call, 1, row);
  while (trims_start && start < end) {
    const size_t next = start + sne_text_character_size(text.data[start]);
    if (sne_text_find(set, 0, sne_text_between(text, start, next)) == SNE_NOT_FOUND) break;
    start = next;
  }
  while (trims_end && start < end) {
    size_t last = end - 1;
    while ((text.data[last] & 0xc0) == 0x80) last--;
    if (sne_text_find(set, 0, sne_text_between(text, last, end)) == SNE_NOT_FOUND) break;
    end = last;
  }
  return sne_text_put_slice(call, row, start, end);
}
SNE_ROW_KERNEL(trim)

// The position, from 1, of the first match that starts a character after `skipped`; 0 if none.
static size_t position_of(const sne_string *string, sne_bytes needle, size_t skipped) {
  if (needle.size == 0) return 1;
  const sne_bytes text = sne_text_of(string);
  size_t at = 0;
  size_t characters = skipped ? sne_text_skip(text, &at, skipped) : 0;
  for (;;) {
    const size_t found = sne_text_find(text, at, needle);
    if (found == SNE_NOT_FOUND) return 0;
    if (sne_text_is_ascii(string)) return found + 1;
    characters += sne_text_skip(sne_text_between(text, 0, found), &at, SIZE_MAX);
    if (at == found) return characters + 1;
  }
}

SNE_INLINE sne_row_outcome instr_row(sne_call *call, uint32_t row) {
  return sne_text_put_int(
      call, row,
      position_of(sne_string_argument(call, 0, row), sne_text_argument(call, 1, row), 0));
}
SNE_ROW_KERNEL(instr)

// locate(position from 1, needle, text), in the order that Spark evaluates them.
SNE_INLINE sne_row_outcome locate_row(sne_call *call, uint32_t row) {
  const int32_t start = SNE_ARGUMENT(int32_t, call, 0, row);
  if (start < 1) return sne_text_put_int(call, row, 0);
  const sne_bytes needle = sne_text_argument(call, 1, row);
  return sne_text_put_int(
      call, row, position_of(sne_string_argument(call, 2, row), needle, (size_t)start - 1));
}
SNE_ROW_KERNEL(locate)

// find_in_set(word, list separated by commas)
SNE_INLINE sne_row_outcome find_in_set_row(sne_call *call, uint32_t row) {
  const sne_bytes word = sne_text_argument(call, 0, row);
  const sne_bytes list = sne_text_argument(call, 1, row);
  for (size_t start = 0, number = 1; start <= list.size; number++) {
    const uint8_t *comma = memchr(list.data + start, ',', list.size - start);
    const size_t end = comma ? (size_t)(comma - list.data) : list.size;
    if (end - start == word.size && memcmp(list.data + start, word.data, word.size) == 0) {
      return sne_text_put_int(call, row, number);
    }
    start = end + 1;
  }
  return sne_text_put_int(call, row, 0);
}
SNE_ROW_KERNEL(find_in_set)

SNE_INLINE bool has_at(const sne_string *string, size_t start, const sne_string *part) {
  const sne_string slice = sne_text_slice(string, start, start + part->length);
  return sne_string_equal(&slice, part);
}

SNE_INLINE sne_row_outcome starts_with_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  const sne_string *part = sne_string_argument(call, 1, row);
  // The bytes in the views settle most rows.
  const uint32_t mask = (uint32_t)((UINT64_C(1) << 8 * SNE_MIN(part->length, 4)) - 1);
  const bool may_match = (string->length >= part->length) &
                         ((sne_load32(string->prefix) & mask) == sne_load32(part->prefix));
  return sne_text_put_boolean(call, row,
                              part->length <= 4 ? may_match : may_match && has_at(string, 0, part));
}
SNE_ROW_KERNEL(starts_with)

SNE_INLINE sne_row_outcome ends_with_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  const sne_string *part = sne_string_argument(call, 1, row);
  return sne_text_put_boolean(
      call, row,
      string->length >= part->length && has_at(string, string->length - part->length, part));
}
SNE_ROW_KERNEL(ends_with)

SNE_INLINE sne_row_outcome contains_row(sne_call *call, uint32_t row) {
  const size_t found =
      sne_text_find(sne_text_argument(call, 0, row), 0, sne_text_argument(call, 1, row));
  return sne_text_put_boolean(call, row, found != SNE_NOT_FOUND);
}
SNE_ROW_KERNEL(contains)

// What a partitioned write does to its partition values.
SNE_INLINE sne_row_outcome empty_to_null_row(sne_call *call, uint32_t row) {
  SNE_RESULT(sne_string, call, row) = *sne_string_argument(call, 0, row);
  return sne_string_argument(call, 0, row)->length ? SNE_ROW_DONE : SNE_ROW_NULL;
}
SNE_ROW_KERNEL(empty_to_null)

const sne_function sne_string_functions[] = {
    {"length", length},
    {"octet_length", octet_length},
    {"bit_length", bit_length},
    {"ascii", ascii},
    {"substring", substring},
    {"substring_index", substring_index},
    {"trim", trim},
    {"instr", instr},
    {"locate", locate},
    {"find_in_set", find_in_set},
    {"starts_with", starts_with},
    {"ends_with", ends_with},
    {"contains", contains},
    {"empty_to_null", empty_to_null},
    {NULL},
};

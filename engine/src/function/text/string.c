// Functions that measure, cut, join, pad and search strings.
#include "function/text/text.h"

SNE_INLINE const sne_string *string_at(const sne_call *call, uint32_t index, uint32_t row) {
  return &SNE_ARGUMENT(sne_string, call, index, row);
}

SNE_INLINE sne_row_outcome put_int(sne_call *call, uint32_t row, size_t value) {
  SNE_RESULT(int32_t, call, row) = (int32_t)value;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome put_boolean(sne_call *call, uint32_t row, bool value) {
  SNE_RESULT(uint8_t, call, row) = value;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome length_row(sne_call *call, uint32_t row) {
  return put_int(call, row, sne_text_length(string_at(call, 0, row)));
}
SNE_ROW_KERNEL(length)

SNE_INLINE sne_row_outcome octet_length_row(sne_call *call, uint32_t row) {
  return put_int(call, row, string_at(call, 0, row)->length);
}
SNE_ROW_KERNEL(octet_length)

// The characters from `start` to `end`, of text that may hold any bytes.
static sne_row_outcome put_characters(sne_call *call, uint32_t row, size_t start, size_t end) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  size_t from = 0;
  sne_text_skip(text, &from, start);
  size_t to = from;
  if (end >= INT32_MAX) {
    to = text.size;
  } else {
    sne_text_skip(text, &to, end - start);
  }
  if (to <= from) return sne_text_put_slice(call, row, 0, 0);
  // Spark reads on past a last character that is cut short.
  return to > text.size ? SNE_ROW_DEFERRED : sne_text_put_slice(call, row, from, to);
}

// substring(text or binary, position from 1, length)
SNE_INLINE sne_row_outcome substring_row(sne_call *call, uint32_t row) {
  const sne_string *string = string_at(call, 0, row);
  const int64_t position = SNE_ARGUMENT(int32_t, call, 1, row);
  const int64_t count = SNE_ARGUMENT(int32_t, call, 2, row);
  const int64_t size = string->length;
  const bool is_binary = call->type->kind == SNE_BINARY;
  // Spark's sums for binary wrap.
  if (SNE_UNLIKELY(is_binary && SNE_MIN(position, count) < INT32_MIN / 2)) return SNE_ROW_DEFERRED;
  const bool by_bytes = is_binary || sne_text_is_ascii(string);
  int64_t start = position - (position > 0);
  if (position < 0) start += by_bytes ? size : (int64_t)sne_text_length(string);
  const int64_t end = start + count;
  start = SNE_MAX(start, 0);
  if (end <= start || start >= size) return sne_text_put_slice(call, row, 0, 0);
  if (!by_bytes) return put_characters(call, row, (size_t)start, (size_t)end);
  return sne_text_put_slice(call, row, (size_t)start, (size_t)SNE_MIN(end, size));
}
SNE_ROW_KERNEL(substring)

SNE_INLINE sne_row_outcome concat_row(sne_call *call, uint32_t row) {
  size_t size = 0;
  for (uint32_t i = 0; i < call->argument_count; i++) size += string_at(call, i, row)->length;
  if (size > INT32_MAX) return SNE_ROW_DEFERRED;
  // The spare bytes let a short part be copied in one fixed move.
  uint8_t *start = sne_text_reserve(call, size + SNE_STRING_INLINE);
  if (!start) return SNE_ROW_NO_MEMORY;
  uint8_t *out = start;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    const sne_string *part = string_at(call, i, row);
    if (part->length <= SNE_STRING_INLINE) {
      memcpy(out, part->inlined, SNE_STRING_INLINE);
    } else {
      memcpy(out, part->pointer, part->length);
    }
    out += part->length;
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(concat)

// Adds `count` characters of ASCII `filler`, repeated, before or after the first argument.
static sne_row_outcome put_padded(sne_call *call, uint32_t row, size_t count, sne_bytes filler,
                                  bool before) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  if (text.size + count > INT32_MAX) return SNE_ROW_DEFERRED;
  uint8_t *start = sne_text_reserve(call, text.size + count);
  if (!start) return SNE_ROW_NO_MEMORY;
  sne_text_write(before ? start + count : start, text);
  uint8_t *padding = before ? start : start + text.size;
  if (filler.size == 1) {
    memset(padding, filler.data[0], count);
  } else {
    for (size_t i = 0; i < count; i++) padding[i] = filler.data[i % filler.size];
  }
  return sne_text_put(call, row, start, start + text.size + count);
}

// pad(text, length, filler). The option is 1 to pad on the left.
SNE_INLINE sne_row_outcome pad_row(sne_call *call, uint32_t row) {
  const int32_t wanted = SNE_ARGUMENT(int32_t, call, 1, row);
  const sne_string *filler = string_at(call, 2, row);
  if (wanted < 0 || !sne_text_is_ascii(filler)) return SNE_ROW_DEFERRED;
  const size_t present = sne_text_length(string_at(call, 0, row));
  if (present >= (size_t)wanted || !filler->length) {
    return put_characters(call, row, 0, (size_t)wanted);
  }
  return put_padded(call, row, (size_t)wanted - present, sne_text_of(filler),
                    call->plan->options[0]);
}
SNE_ROW_KERNEL(pad)

// fit(text, length), for CHAR and VARCHAR columns. Options: whether shorter text is padded with
// spaces, and whether longer text is Spark's to trim or reject.
SNE_INLINE sne_row_outcome fit_row(sne_call *call, uint32_t row) {
  const sne_string *string = string_at(call, 0, row);
  const size_t wanted = (size_t)SNE_ARGUMENT(int32_t, call, 1, row);
  const size_t present = sne_text_length(string);
  if (present < wanted && call->plan->options[0]) {
    return put_padded(call, row, wanted - present, (sne_bytes){(const uint8_t *)" ", 1}, false);
  }
  if (present > wanted && call->plan->options[1]) return SNE_ROW_DEFERRED;
  SNE_RESULT(sne_string, call, row) = *string;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(fit)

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
  if (!sne_text_is_valid(string_at(call, 0, row))) return SNE_ROW_DEFERRED;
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
  return put_int(call, row,
                 position_of(string_at(call, 0, row), sne_text_argument(call, 1, row), 0));
}
SNE_ROW_KERNEL(instr)

// locate(position from 1, needle, text), in the order that Spark evaluates them. A null position
// gives 0, whatever the others are.
SNE_INLINE sne_row_outcome locate_row(sne_call *call, uint32_t row) {
  const sne_vector *arguments = call->arguments;
  if (sne_vector_is_null(&arguments[0], row)) return put_int(call, row, 0);
  if (sne_vector_is_null(&arguments[1], row) || sne_vector_is_null(&arguments[2], row)) {
    return SNE_ROW_NULL;
  }
  const int32_t start = SNE_ARGUMENT(int32_t, call, 0, row);
  if (start < 1) return put_int(call, row, 0);
  const sne_bytes needle = sne_text_argument(call, 1, row);
  return put_int(call, row, position_of(string_at(call, 2, row), needle, (size_t)start - 1));
}
SNE_ROW_KERNEL(locate)

SNE_INLINE bool has_at(const sne_string *string, size_t start, const sne_string *part) {
  const sne_string slice = sne_text_slice(string, start, start + part->length);
  return sne_string_equal(&slice, part);
}

SNE_INLINE sne_row_outcome starts_with_row(sne_call *call, uint32_t row) {
  const sne_string *string = string_at(call, 0, row);
  const sne_string *part = string_at(call, 1, row);
  // The bytes in the views settle most rows.
  const uint32_t mask = (uint32_t)((UINT64_C(1) << 8 * SNE_MIN(part->length, 4)) - 1);
  const bool may_match = (string->length >= part->length) &
                         ((sne_load32(string->prefix) & mask) == sne_load32(part->prefix));
  return put_boolean(call, row,
                     part->length <= 4 ? may_match : may_match && has_at(string, 0, part));
}
SNE_ROW_KERNEL(starts_with)

SNE_INLINE sne_row_outcome ends_with_row(sne_call *call, uint32_t row) {
  const sne_string *string = string_at(call, 0, row);
  const sne_string *part = string_at(call, 1, row);
  return put_boolean(
      call, row,
      string->length >= part->length && has_at(string, string->length - part->length, part));
}
SNE_ROW_KERNEL(ends_with)

SNE_INLINE sne_row_outcome contains_row(sne_call *call, uint32_t row) {
  const size_t found =
      sne_text_find(sne_text_argument(call, 0, row), 0, sne_text_argument(call, 1, row));
  return put_boolean(call, row, found != SNE_NOT_FOUND);
}
SNE_ROW_KERNEL(contains)

// What a partitioned write does to its partition values.
SNE_INLINE sne_row_outcome empty_to_null_row(sne_call *call, uint32_t row) {
  SNE_RESULT(sne_string, call, row) = *string_at(call, 0, row);
  return string_at(call, 0, row)->length ? SNE_ROW_DONE : SNE_ROW_NULL;
}
SNE_ROW_KERNEL(empty_to_null)

const sne_function sne_string_functions[] = {
    {"length", length},
    {"octet_length", octet_length},
    {"substring", substring},
    {"concat", concat},
    {"pad", pad},
    {"fit", fit},
    {"trim", trim},
    {"instr", instr},
    {"locate", locate, .handles_nulls = true},
    {"starts_with", starts_with},
    {"ends_with", ends_with},
    {"contains", contains},
    {"empty_to_null", empty_to_null},
    {NULL},
};

// Functions that put strings together from whole arguments, or from parts of them.
#include <utf8proc.h>

#include "function/text/text.h"
#include "function/text/write.h"
#include "vector/nested.h"

// Writes up to SNE_STRING_INLINE bytes more, since a short string is copied in one fixed move.
SNE_INLINE uint8_t *write_string(uint8_t *out, const sne_string *string) {
  if (string->length <= SNE_STRING_INLINE) {
    memcpy(out, string->inlined, SNE_STRING_INLINE);
  } else {
    memcpy(out, string->pointer, string->length);
  }
  return out + string->length;
}

SNE_INLINE sne_row_outcome concat_row(sne_call *call, uint32_t row) {
  size_t size = SNE_STRING_INLINE;
  for (uint32_t i = 0; i < call->argument_count; i++)
    size += sne_string_argument(call, i, row)->length;
  SNE_TEXT_RESERVE(start, call, size);
  uint8_t *out = start;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    out = write_string(out, sne_string_argument(call, i, row));
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(concat)

// Writes the separator after each element that is not null.
static uint8_t *write_elements(uint8_t *out, const sne_string *array, const sne_type *type,
                               const sne_string *separator) {
  const sne_items items = sne_array_items(array, type);
  for (uint32_t i = 0; i < items.count; i++) {
    if (sne_items_is_null(&items, i)) continue;
    sne_value element = {0};
    sne_items_read(&items, i, type->children, &element);
    out = write_string(write_string(out, &element.string), separator);
  }
  return out;
}

// concat_ws(separator, strings and arrays of strings), which skips nulls.
SNE_INLINE sne_row_outcome concat_ws_row(sne_call *call, uint32_t row) {
  if (sne_vector_is_null(&call->arguments[0], row)) return SNE_ROW_NULL;
  const sne_string *separator = sne_string_argument(call, 0, row);
  size_t most = SNE_STRING_INLINE;
  for (uint32_t i = 1; i < call->argument_count; i++) {
    if (sne_vector_is_null(&call->arguments[i], row)) continue;
    const sne_string *part = sne_string_argument(call, i, row);
    const size_t count = call->arguments[i].type->kind == SNE_ARRAY ? sne_array_length(part) : 1;
    most += part->length + count * separator->length;
  }
  SNE_TEXT_RESERVE(start, call, most);
  uint8_t *out = start;
  for (uint32_t i = 1; i < call->argument_count; i++) {
    if (sne_vector_is_null(&call->arguments[i], row)) continue;
    const sne_string *part = sne_string_argument(call, i, row);
    const sne_type *type = call->arguments[i].type;
    out = type->kind == SNE_ARRAY ? write_elements(out, part, type, separator)
                                  : write_string(write_string(out, part), separator);
  }
  return sne_text_put(call, row, start, out == start ? out : out - separator->length);
}
SNE_ROW_KERNEL(concat_ws)

// Writes `size` bytes of `pattern`, repeated.
SNE_INLINE uint8_t *write_repeated(uint8_t *out, sne_bytes pattern, size_t size) {
  if (pattern.size == 1) return (uint8_t *)memset(out, pattern.data[0], size) + size;
  memcpy(out, pattern.data, SNE_MIN(pattern.size, size));
  for (size_t done = pattern.size; done < size; done *= 2) {
    memcpy(out + done, out, SNE_MIN(done, size - done));
  }
  return out + size;
}

// repeat(text, times)
SNE_INLINE sne_row_outcome repeat_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  const size_t size = text.size * (size_t)SNE_MAX(SNE_ARGUMENT(int32_t, call, 1, row), 0);
  SNE_TEXT_RESERVE(start, call, size);
  return sne_text_put(call, row, start, write_repeated(start, text, size));
}
SNE_ROW_KERNEL(repeat)

// Adds `size` bytes of `filler` before or after the first argument.
static sne_row_outcome put_padded(sne_call *call, uint32_t row, size_t size, sne_bytes filler,
                                  bool before) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  SNE_TEXT_RESERVE(start, call, text.size + size);
  sne_text_write(before ? start + size : start, text);
  write_repeated(before ? start : start + text.size, filler, size);
  return sne_text_put(call, row, start, start + text.size + size);
}

// pad(text or binary, length, filler). The option is 1 to pad on the left.
SNE_INLINE sne_row_outcome pad_row(sne_call *call, uint32_t row) {
  const bool is_binary = call->type->kind == SNE_BINARY;
  const sne_string *string = sne_string_argument(call, 0, row);
  const int64_t wanted = SNE_ARGUMENT(int32_t, call, 1, row);
  const sne_string *filler = sne_string_argument(call, 2, row);
  const int64_t missing = wanted - (int64_t)(is_binary ? string->length : sne_text_length(string));
  if (wanted < 0 && (is_binary || missing < INT32_MIN)) return SNE_ROW_DEFERRED;
  if (missing <= 0 || !filler->length) {
    sne_bytes part;
    SNE_TEXT_TRY(sne_text_substring(string, is_binary, 1, wanted, &part));
    return sne_text_put_part(call, row, part);
  }
  size_t size = (size_t)missing;
  if (!is_binary && !sne_text_is_ascii(filler)) {
    if (!sne_text_is_valid(filler)) return SNE_ROW_DEFERRED;
    const size_t characters = sne_text_length(filler);
    size = 0;
    sne_text_skip(sne_text_of(filler), &size, (size_t)missing % characters);
    size += (size_t)missing / characters * filler->length;
  }
  return put_padded(call, row, size, sne_text_of(filler), call->plan->options[0]);
}
SNE_ROW_KERNEL(pad)

// fit(text, length), for CHAR and VARCHAR columns. Options: whether shorter text is padded with
// spaces, and whether longer text is Spark's to trim or reject.
SNE_INLINE sne_row_outcome fit_row(sne_call *call, uint32_t row) {
  const size_t wanted = (size_t)SNE_ARGUMENT(int32_t, call, 1, row);
  const size_t present = sne_text_length(sne_string_argument(call, 0, row));
  if (present < wanted && call->plan->options[0]) {
    return put_padded(call, row, wanted - present, (sne_bytes){(const uint8_t *)" ", 1}, false);
  }
  if (present > wanted && call->plan->options[1]) return SNE_ROW_DEFERRED;
  return sne_text_put_unchanged(call, row);
}
SNE_ROW_KERNEL(fit)

// overlay(text or binary, insert, position, length), where a negative length means the insert's.
SNE_INLINE sne_row_outcome overlay_row(sne_call *call, uint32_t row) {
  const bool is_binary = call->type->kind == SNE_BINARY;
  const sne_string *string = sne_string_argument(call, 0, row);
  const sne_string *insert = sne_string_argument(call, 1, row);
  const int32_t position = SNE_ARGUMENT(int32_t, call, 2, row);
  int32_t length = SNE_ARGUMENT(int32_t, call, 3, row);
  if (length < 0) length = (int32_t)(is_binary ? insert->length : sne_text_length(insert));
  // These wrap, as Spark's do.
  const int32_t kept = position - 1;
  const int32_t resumed = position + length;
  sne_bytes head;
  sne_bytes tail;
  SNE_TEXT_TRY(sne_text_substring(string, is_binary, 1, kept, &head));
  SNE_TEXT_TRY(sne_text_substring(string, is_binary, resumed, INT32_MAX, &tail));
  SNE_TEXT_RESERVE(start, call, head.size + insert->length + tail.size + SNE_STRING_INLINE);
  uint8_t *out = write_string(sne_text_write(start, head), insert);
  return sne_text_put(call, row, start, sne_text_write(out, tail));
}
SNE_ROW_KERNEL(overlay)

SNE_INLINE sne_row_outcome reverse_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  const sne_bytes text = sne_text_of(string);
  const bool is_ascii = sne_text_is_ascii(string);
  if (!is_ascii && !sne_text_is_valid_utf8(text)) return SNE_ROW_DEFERRED;
  SNE_TEXT_RESERVE(start, call, text.size);
  uint8_t *const end = start + text.size;
  size_t at = 0;
  for (; is_ascii && at + 8 <= text.size; at += 8) {
    sne_store64(end - at - 8, __builtin_bswap64(sne_load64(text.data + at)));
  }
  while (at < text.size) {
    const size_t next = at + sne_text_character_size(text.data[at]);
    for (uint8_t *out = end - next; at < next; at++) *out++ = text.data[at];
  }
  return sne_text_put(call, row, start, end);
}
SNE_ROW_KERNEL(reverse)

// elt(number from 1, choices)
SNE_INLINE sne_row_outcome elt_row(sne_call *call, uint32_t row) {
  if (sne_vector_is_null(&call->arguments[0], row)) return SNE_ROW_NULL;
  const uint32_t number = SNE_ARGUMENT(uint32_t, call, 0, row);
  if (number == 0 || number >= call->argument_count) return SNE_ROW_INVALID;
  if (sne_vector_is_null(&call->arguments[number], row)) return SNE_ROW_NULL;
  SNE_RESULT(sne_string, call, row) = *sne_string_argument(call, number, row);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(elt)

// The character that a number's lowest byte stands for in Latin-1.
SNE_INLINE sne_row_outcome chr_row(sne_call *call, uint32_t row) {
  const int64_t number = SNE_ARGUMENT(int64_t, call, 0, row);
  sne_string *result = &SNE_RESULT(sne_string, call, row);
  *result = (sne_string){.words = {0, 0}};
  if (number >= 0) result->length = (uint32_t)utf8proc_encode_char(number & 0xff, result->inlined);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(chr)

const sne_function sne_compose_functions[] = {
    {"concat", concat},   {"concat_ws", concat_ws, .handles_nulls = true},
    {"repeat", repeat},   {"pad", pad},
    {"fit", fit},         {"overlay", overlay},
    {"reverse", reverse}, {"elt", elt, .handles_nulls = true},
    {"chr", chr},         {NULL},
};

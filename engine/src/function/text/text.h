// Searching, cutting and counting text. Spark's strings are bytes, which need not be valid UTF-8:
// it counts characters by their first bytes alone, and so do these functions.
#ifndef SNE_FUNCTION_TEXT_TEXT_H
#define SNE_FUNCTION_TEXT_TEXT_H

#include "function/row_kernel.h"

#define SNE_NOT_FOUND SIZE_MAX
#define SNE_HIGH_BITS UINT64_C(0x8080808080808080)

SNE_INLINE sne_bytes sne_text_of(const sne_string *string) {
  return (sne_bytes){sne_string_data(string), string->length};
}

SNE_INLINE sne_bytes sne_text_argument(const sne_call *call, uint32_t index, uint32_t row) {
  return sne_text_of(&SNE_ARGUMENT(sne_string, call, index, row));
}

SNE_INLINE sne_bytes sne_text_between(sne_bytes text, size_t start, size_t end) {
  return (sne_bytes){text.data + start, end - start};
}

SNE_INLINE bool sne_text_is(sne_bytes text, const char *word) {
  return text.size == strlen(word) && memcmp(text.data, word, text.size) == 0;
}

SNE_INLINE bool sne_is_digit(uint32_t character) { return character - '0' < 10; }
SNE_INLINE bool sne_is_letter(uint32_t character) { return (character | 0x20) - 'a' < 26; }
SNE_INLINE bool sne_is_alphanumeric(uint32_t character) {
  return sne_is_digit(character) || sne_is_letter(character);
}
SNE_INLINE bool sne_is_one_of(uint32_t character, const char *set) {
  return character - 1 < 0x7f && strchr(set, (int)character);
}

SNE_INLINE bool sne_text_is_ascii(const sne_string *string) {
  if (string->length <= SNE_STRING_INLINE) {
    return !((string->words[0] >> 32 | string->words[1]) & SNE_HIGH_BITS);
  }
  uint64_t seen = sne_load64(string->pointer + string->length - 8);
  for (size_t at = 0; at + 8 < string->length; at += 8) seen |= sne_load64(string->pointer + at);
  return !(seen & SNE_HIGH_BITS);
}

bool sne_text_is_valid_utf8(sne_bytes text);

SNE_INLINE bool sne_text_is_valid(const sne_string *string) {
  return sne_text_is_ascii(string) || sne_text_is_valid_utf8(sne_text_of(string));
}

// A byte that cannot start a character counts as one.
SNE_INLINE uint32_t sne_text_character_size(uint8_t first) {
  return first < 0xc2 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : first < 0xf5 ? 4 : 1;
}

// Moves `*at` over up to `most` characters that start before `text` ends, and returns how many.
// A character that is cut short leaves `*at` past the end.
size_t sne_text_skip(sne_bytes text, size_t *at, size_t most);

SNE_INLINE size_t sne_text_length(const sne_string *string) {
  size_t at = 0;
  if (sne_text_is_ascii(string)) return string->length;
  return sne_text_skip(sne_text_of(string), &at, SIZE_MAX);
}

// The first place from `start` on where the bytes of `needle` are, or SNE_NOT_FOUND.
size_t sne_text_find(sne_bytes text, size_t start, sne_bytes needle);

// A view of the bytes from `start` to `end`. Reads nothing outside the string.
SNE_INLINE sne_string sne_text_slice(const sne_string *string, size_t start, size_t end) {
  const size_t size = end - start;
  if (size > SNE_STRING_INLINE) return sne_string_view(string->pointer + start, (uint32_t)size);
  const uint8_t *window = string->inlined;
  if (string->length > SNE_STRING_INLINE) {
    const size_t offset = SNE_MIN(start, (size_t)string->length - SNE_STRING_INLINE);
    window = string->pointer + offset;
    start -= offset;
  }
  sne_uint128 bytes = ((sne_uint128)sne_load32(window + 8) << 64 | sne_load64(window)) >> 8 * start;
  bytes &= ((sne_uint128)1 << 8 * size) - 1;
  return (sne_string){.words = {size | (uint64_t)bytes << 32, (uint64_t)(bytes >> 32)}};
}

// Room for a result of up to `size` bytes, or NULL.
SNE_INLINE uint8_t *sne_text_reserve(sne_call *call, size_t size) {
  return sne_arena_allocate_bytes(call->scratch, size);
}

// Makes reserved bytes the row's result.
SNE_INLINE sne_row_outcome sne_text_put(sne_call *call, uint32_t row, const uint8_t *start,
                                        const uint8_t *end) {
  if (end - start > INT32_MAX) return SNE_ROW_DEFERRED;
  SNE_RESULT(sne_string, call, row) = sne_string_view(start, (uint32_t)(end - start));
  return SNE_ROW_DONE;
}

// Makes part of the first argument the row's result.
SNE_INLINE sne_row_outcome sne_text_put_slice(sne_call *call, uint32_t row, size_t start,
                                              size_t end) {
  SNE_RESULT(sne_string, call, row) =
      sne_text_slice(&SNE_ARGUMENT(sne_string, call, 0, row), start, end);
  return SNE_ROW_DONE;
}

// The same, for bytes that lie within the first argument.
SNE_INLINE sne_row_outcome sne_text_put_part(sne_call *call, uint32_t row, sne_bytes part) {
  const size_t start = (size_t)(part.data - sne_text_argument(call, 0, row).data);
  return sne_text_put_slice(call, row, start, start + part.size);
}

// These write at `out`, and return the end of what they wrote.

SNE_INLINE uint8_t *sne_text_write(uint8_t *out, sne_bytes text) {
  return (uint8_t *)memcpy(out, text.data, text.size) + text.size;
}

SNE_INLINE uint8_t *sne_text_write_word(uint8_t *out, const char *word) {
  return sne_text_write(out, (sne_bytes){(const uint8_t *)word, strlen(word)});
}

SNE_INLINE uint32_t sne_digit_count(uint64_t value) {
  const uint32_t estimate = sne_bit_width(value | 1) * 1233 >> 12;  // times log10(2)
  return estimate + ((value | 1) >= (uint64_t)sne_powers_of_ten[estimate]);
}

// The last `count` digits of `value`.
SNE_INLINE uint8_t *sne_text_write_digits(uint8_t *out, uint64_t value, uint32_t count) {
  uint32_t left = count;
  for (; left >= 2; left -= 2, value /= 100) {
    const uint32_t pair = (uint32_t)(value % 100);
    out[left - 2] = (uint8_t)('0' + pair / 10);
    out[left - 1] = (uint8_t)('0' + pair % 10);
  }
  if (left) out[0] = (uint8_t)('0' + value % 10);
  return out + count;
}

// All digits of `value`, after enough zeros to make `width`.
SNE_INLINE uint8_t *sne_text_write_number(uint8_t *out, uint64_t value, uint32_t width) {
  const uint32_t count = sne_digit_count(value);
  return sne_text_write_digits(out, value, SNE_MAX(count, width));
}

// A position in text that is being parsed.
typedef struct sne_cursor {
  const uint8_t *at;
  const uint8_t *end;
} sne_cursor;

SNE_INLINE sne_cursor sne_cursor_over(sne_bytes text) {
  return (sne_cursor){text.data, text.data + text.size};
}

SNE_INLINE sne_bytes sne_cursor_rest(sne_cursor cursor) {
  return (sne_bytes){cursor.at, (size_t)(cursor.end - cursor.at)};
}

SNE_INLINE bool sne_cursor_is_done(const sne_cursor *cursor) { return cursor->at == cursor->end; }

// The next byte, or 0 at the end.
SNE_INLINE uint8_t sne_cursor_peek(const sne_cursor *cursor) {
  return sne_cursor_is_done(cursor) ? 0 : *cursor->at;
}

// Steps over `byte`, if it is next.
SNE_INLINE bool sne_cursor_take(sne_cursor *cursor, uint8_t byte) {
  const bool is_next = !sne_cursor_is_done(cursor) && *cursor->at == byte;
  cursor->at += is_next;
  return is_next;
}

// Steps over any sign, and tells whether it was a minus.
SNE_INLINE bool sne_cursor_take_minus(sne_cursor *cursor) {
  return !sne_cursor_take(cursor, '+') && sne_cursor_take(cursor, '-');
}

// Reads a run of digits and returns its length. The value wraps if that is over 19.
SNE_INLINE size_t sne_cursor_take_digits(sne_cursor *cursor, uint64_t *value) {
  const uint8_t *start = cursor->at;
  uint64_t sum = 0;
  while (sne_is_digit(sne_cursor_peek(cursor))) sum = sum * 10 + (*cursor->at++ - '0');
  *value = sum;
  return (size_t)(cursor->at - start);
}

#endif

// Searching, cutting and counting text. Spark's strings are bytes, which need not be valid UTF-8:
// it counts characters by their first bytes alone, and so do these functions.
#ifndef SNE_FUNCTION_TEXT_TEXT_H
#define SNE_FUNCTION_TEXT_TEXT_H

#include "function/row_kernel.h"

#define SNE_NOT_FOUND SIZE_MAX
#define SNE_HIGH_BITS UINT64_C(0x8080808080808080)
// A row whose result may be larger is deferred, so that an absurd length is Spark's to refuse.
#define SNE_TEXT_MAX_RESULT (256 * SNE_MB)

// Returns any outcome but SNE_ROW_DONE from the calling function.
#define SNE_TEXT_TRY(call)                                       \
  do {                                                           \
    const sne_row_outcome outcome_ = (call);                     \
    if (SNE_UNLIKELY(outcome_ != SNE_ROW_DONE)) return outcome_; \
  } while (0)

SNE_INLINE sne_bytes sne_text_of(const sne_string *string) {
  return (sne_bytes){sne_string_data(string), string->length};
}

SNE_INLINE const sne_string *sne_string_argument(const sne_call *call, uint32_t index,
                                                 uint32_t row) {
  return &SNE_ARGUMENT(sne_string, call, index, row);
}

SNE_INLINE sne_bytes sne_text_argument(const sne_call *call, uint32_t index, uint32_t row) {
  return sne_text_of(sne_string_argument(call, index, row));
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

// The value of a digit in any base up to 36, and 36 for any other character.
SNE_INLINE uint32_t sne_text_digit_value(uint32_t character) {
  if (sne_is_digit(character)) return character - '0';
  return sne_is_letter(character) ? (character | 0x20) - 'a' + 10 : 36;
}

// What Java's Character.isWhitespace takes, of ASCII.
SNE_INLINE bool sne_text_is_whitespace(uint32_t character) {
  return character - '\t' < 5 || character - 0x1c < 5;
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

// How many bytes at the start of `text` are, or could begin, one character in valid UTF-8. It is 1
// for a byte that can begin none.
SNE_INLINE size_t sne_text_well_formed_size(sne_bytes text) {
  const uint8_t first = text.data[0];
  const size_t most = SNE_MIN(sne_text_character_size(first), text.size);
  const uint8_t lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const uint8_t highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (most == 1 || text.data[1] < lowest || text.data[1] > highest) return 1;
  size_t size = 2;
  while (size < most && (text.data[size] & 0xc0) == 0x80) size++;
  return size;
}

// Steps over the character at `*at` in valid UTF-8, and returns it.
SNE_INLINE int32_t sne_text_decode(const uint8_t **at) {
  const uint8_t *bytes = *at;
  const uint32_t size = sne_text_character_size(bytes[0]);
  int32_t character = size == 1 ? bytes[0] : bytes[0] & 0x7f >> size;
  for (uint32_t i = 1; i < size; i++) character = character << 6 | (bytes[i] & 0x3f);
  *at += size;
  return character;
}

// The length of valid UTF-8 as a Java string.
size_t sne_text_utf16_length(sne_bytes text);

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

// The last place that lies wholly in `text`, for a needle that is not empty.
size_t sne_text_find_last(sne_bytes text, sne_bytes needle);

// The characters from `start` to `end`, of text that may hold any bytes.
sne_row_outcome sne_text_characters(sne_bytes text, size_t start, size_t end, sne_bytes *part);

// SQL's substring. The position counts from 1, or from the end if it is negative.
SNE_INLINE sne_row_outcome sne_text_substring(const sne_string *string, bool is_binary,
                                              int64_t position, int64_t count, sne_bytes *part) {
  // Spark's sums for binary wrap.
  if (SNE_UNLIKELY(is_binary && SNE_MIN(position, count) < INT32_MIN / 2)) return SNE_ROW_DEFERRED;
  const sne_bytes text = sne_text_of(string);
  const int64_t size = string->length;
  const bool by_bytes = is_binary || sne_text_is_ascii(string);
  int64_t start = position - (position > 0);
  if (position < 0) start += by_bytes ? size : (int64_t)sne_text_length(string);
  int64_t end = start + count;
  start = SNE_MAX(start, 0);
  if (end <= start || start >= size) start = end = 0;
  if (!by_bytes) return sne_text_characters(text, (size_t)start, (size_t)end, part);
  *part = sne_text_between(text, (size_t)start, (size_t)SNE_MIN(end, size));
  return SNE_ROW_DONE;
}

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

// Declares `start` as such room, or returns the row's outcome from the calling function.
#define SNE_TEXT_RESERVE(start, call, size)                                      \
  const size_t start##_size = (size);                                            \
  if (SNE_UNLIKELY(start##_size > SNE_TEXT_MAX_RESULT)) return SNE_ROW_DEFERRED; \
  uint8_t *const start = sne_text_reserve(call, start##_size);                   \
  if (SNE_UNLIKELY(!start)) return SNE_ROW_NO_MEMORY

SNE_INLINE sne_row_outcome sne_text_put_int(sne_call *call, uint32_t row, size_t value) {
  SNE_RESULT(int32_t, call, row) = (int32_t)value;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome sne_text_put_boolean(sne_call *call, uint32_t row, bool value) {
  SNE_RESULT(uint8_t, call, row) = value;
  return SNE_ROW_DONE;
}

// Makes the first argument the row's result.
SNE_INLINE sne_row_outcome sne_text_put_unchanged(sne_call *call, uint32_t row) {
  SNE_RESULT(sne_string, call, row) = *sne_string_argument(call, 0, row);
  return SNE_ROW_DONE;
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

#endif

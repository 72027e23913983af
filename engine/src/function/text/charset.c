// Checking UTF-8, and converting it to and from other character sets. What is malformed or cannot
// be converted is deferred, since Spark's settings choose between an error and a replacement.
#include <utf8proc.h>

#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

// The option of encode and decode, in the order of `CodecFunctions.Charsets`.
typedef enum charset { UTF_8, US_ASCII, ISO_8859_1, UTF_16, UTF_16BE, UTF_16LE, UTF_32 } charset;

#define BYTE_ORDER_MARK 0xfeff
#define REVERSED_MARK 0xfffe
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_COUNT 0x400
#define PLANE_SIZE 0x10000

SNE_INLINE sne_row_outcome is_valid_utf8_row(sne_call *call, uint32_t row) {
  return sne_text_put_boolean(call, row, sne_text_is_valid(sne_string_argument(call, 0, row)));
}
SNE_ROW_KERNEL(is_valid_utf8)

SNE_INLINE sne_row_outcome validate_utf8_row(sne_call *call, uint32_t row) {
  const bool is_valid = sne_text_is_valid(sne_string_argument(call, 0, row));
  return is_valid ? sne_text_put_unchanged(call, row) : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(validate_utf8)

SNE_INLINE sne_row_outcome make_valid_utf8_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  if (sne_text_is_valid(string)) return sne_text_put_unchanged(call, row);
  SNE_TEXT_RESERVE(start, call, 3 * (size_t)string->length);
  uint8_t *out = start;
  for (sne_cursor in = sne_cursor_over(sne_text_of(string)); !sne_cursor_is_done(&in);) {
    const sne_bytes next = {in.at, sne_text_well_formed_size(sne_cursor_rest(in))};
    out = sne_text_is_valid_utf8(next) ? sne_text_write(out, next)
                                       : sne_text_write_word(out, "\xef\xbf\xbd");
    in.at += next.size;
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(make_valid_utf8)

SNE_INLINE size_t unit_size(charset set) { return set == UTF_32 ? 4 : set >= UTF_16 ? 2 : 1; }

SNE_INLINE uint8_t *write_unit(uint8_t *out, uint32_t unit, charset set) {
  const size_t size = unit_size(set);
  for (size_t i = 0; i < size; i++)
    out[set == UTF_16LE ? i : size - 1 - i] = (uint8_t)(unit >> 8 * i);
  return out + size;
}

SNE_INLINE uint32_t take_unit(sne_cursor *in, charset set) {
  const size_t size = unit_size(set);
  uint32_t unit = 0;
  for (size_t i = 0; i < size; i++) unit = unit << 8 | in->at[set == UTF_16LE ? size - 1 - i : i];
  in->at += size;
  return unit;
}

// Whether the bytes mean the same in UTF-8 and in the character set.
SNE_INLINE bool is_same_in(const sne_string *string, charset set) {
  if (set >= UTF_16) return string->length == 0;
  return set == UTF_8 ? sne_text_is_valid(string) : sne_text_is_ascii(string);
}

SNE_INLINE sne_row_outcome encode_row(sne_call *call, uint32_t row) {
  const charset set = (charset)call->plan->options[0];
  const sne_string *string = sne_string_argument(call, 0, row);
  if (is_same_in(string, set)) return sne_text_put_unchanged(call, row);
  if (set <= US_ASCII || !sne_text_is_valid(string)) return SNE_ROW_DEFERRED;
  SNE_TEXT_RESERVE(start, call, (string->length + (size_t)1) * unit_size(set));
  uint8_t *out = set == UTF_16 ? write_unit(start, BYTE_ORDER_MARK, set) : start;
  for (sne_cursor in = sne_cursor_over(sne_text_of(string)); !sne_cursor_is_done(&in);) {
    uint32_t unit = (uint32_t)sne_text_decode(&in.at);
    if (set == ISO_8859_1 && unit > UINT8_MAX) return SNE_ROW_DEFERRED;
    if (set != UTF_32 && unit >= PLANE_SIZE) {
      out = write_unit(out, HIGH_SURROGATES + (unit - PLANE_SIZE) / SURROGATE_COUNT, set);
      unit = LOW_SURROGATES + unit % SURROGATE_COUNT;
    }
    out = write_unit(out, unit, set);
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(encode)

// Steps over any byte order mark of a set that may have one, and returns the set that follows.
static charset take_mark(sne_cursor *in, charset set) {
  if (set != UTF_16 && set != UTF_32) return set;
  sne_cursor rest = *in;
  const uint32_t first = take_unit(&rest, set);
  const bool is_reversed = set == UTF_16 && first == REVERSED_MARK;
  if (first == BYTE_ORDER_MARK || is_reversed) *in = rest;
  return is_reversed ? UTF_16LE : set;
}

SNE_INLINE sne_row_outcome decode_row(sne_call *call, uint32_t row) {
  charset set = (charset)call->plan->options[0];
  const sne_string *string = sne_string_argument(call, 0, row);
  if (is_same_in(string, set)) return sne_text_put_unchanged(call, row);
  if (set <= US_ASCII || string->length % unit_size(set)) return SNE_ROW_DEFERRED;
  SNE_TEXT_RESERVE(start, call, 2 * (size_t)string->length);
  uint8_t *out = start;
  sne_cursor in = sne_cursor_over(sne_text_of(string));
  set = take_mark(&in, set);
  while (!sne_cursor_is_done(&in)) {
    uint32_t character = take_unit(&in, set);
    if (set != UTF_32 && character - HIGH_SURROGATES < SURROGATE_COUNT &&
        !sne_cursor_is_done(&in)) {
      const uint32_t low = take_unit(&in, set) - LOW_SURROGATES;
      if (low >= SURROGATE_COUNT) return SNE_ROW_DEFERRED;
      character = PLANE_SIZE + (character - HIGH_SURROGATES) * SURROGATE_COUNT + low;
    }
    if (character == REVERSED_MARK || !utf8proc_codepoint_valid((int32_t)character))
      return SNE_ROW_DEFERRED;
    out += utf8proc_encode_char((int32_t)character, out);
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(decode)

const sne_function sne_charset_functions[] = {
    {"is_valid_utf8", is_valid_utf8},
    {"validate_utf8", validate_utf8},
    {"make_valid_utf8", make_valid_utf8},
    {"encode", encode},
    {"decode", decode},
    {NULL},
};

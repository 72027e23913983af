// Bytes as text and back: hexadecimal, Base64 and the encoding of URL forms. Malformed text is
// SNE_ROW_INVALID, so the call's `ansi` chooses between Spark's error and null.
#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

// A line of MIME's Base64 holds this many bytes.
#define LINE_BYTES 57

// Each digit's value plus 1, and 0 for all else.
#define FOUR(first, value) [first] = (value) + 1, (value) + 2, (value) + 3, (value) + 4
#define SIX(first, value) FOUR(first, value), (value) + 5, (value) + 6
#define TEN(first, value) SIX(first, value), FOUR((first) + 6, (value) + 6)
#define LETTERS(first, value) \
  TEN(first, value), TEN((first) + 10, (value) + 10), SIX((first) + 20, (value) + 20)
static const uint8_t hex_numbers[256] = {TEN('0', 0), SIX('A', 10), SIX('a', 10)};
static const uint8_t base64_numbers[256] = {LETTERS('A', 0), LETTERS('a', 26),
                                            TEN('0', 52), ['+'] = 63, ['/'] = 64};

// These give a negative value for what is not a digit, which stays so when digits are combined.
SNE_INLINE int32_t hex_digit(uint8_t byte) { return hex_numbers[byte] - 1; }
SNE_INLINE int32_t base64_digit(uint8_t byte) { return base64_numbers[byte] - 1; }
SNE_INLINE int32_t hex_pair(const uint8_t *at) { return hex_digit(at[0]) * 16 | hex_digit(at[1]); }

SNE_INLINE sne_row_outcome hex_row(sne_call *call, uint32_t row) {
  const sne_bytes bytes = sne_text_argument(call, 0, row);
  SNE_TEXT_RESERVE(start, call, 2 * bytes.size);
  return sne_text_put(call, row, start, sne_text_write_hex(start, bytes, 'A'));
}
SNE_ROW_KERNEL(hex)

SNE_INLINE sne_row_outcome unhex_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  SNE_TEXT_RESERVE(start, call, text.size / 2 + 1);
  uint8_t *out = start;
  int32_t seen = 0;
  if (text.size % 2) *out++ = (uint8_t)(seen = hex_digit(text.data[0]));
  for (size_t at = text.size % 2; at < text.size; at += 2) {
    const int32_t byte = hex_pair(text.data + at);
    seen |= byte;
    *out++ = (uint8_t)byte;
  }
  return seen < 0 ? SNE_ROW_INVALID : sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(unhex)

SNE_INLINE uint8_t *write_base64_group(uint8_t *out, uint32_t first, uint32_t second,
                                       uint32_t third) {
  static const uint8_t digits[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const uint32_t bits = first << 16 | second << 8 | third;
  const uint8_t group[] = {digits[bits >> 18], digits[bits >> 12 & 63], digits[bits >> 6 & 63],
                           digits[bits & 63]};
  return sne_text_write(out, (sne_bytes){group, sizeof group});
}

#ifdef __x86_64__
// Each half of a register encodes 12 bytes, and reads 16.
#define WIDE_STEP 24
#define WIDE_READ 28

// Encodes whole steps, and returns how many bytes they took.
SNE_AVX2 static size_t write_base64_avx2(uint8_t *out, sne_bytes bytes) {
  const __m256i spread =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
  // What to add to a value: for capitals, small letters, each of the digits, and the two signs.
  const __m256i offsets = _mm256_broadcastsi128_si256(_mm_setr_epi8(
      'A', 'a' - 26, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, '+' - 62, '/' - 63, 0, 0));
  size_t at = 0;
  for (; at + WIDE_READ <= bytes.size; at += WIDE_STEP, out += sizeof(__m256i)) {
    const __m128i *low = (const __m128i *)(bytes.data + at);
    const __m128i *high = (const __m128i *)(bytes.data + at + WIDE_STEP / 2);
    const __m256i groups = _mm256_shuffle_epi8(_mm256_loadu2_m128i(high, low), spread);
    // The multiplications shift each six bits into a byte of their own.
    const __m256i even = _mm256_mulhi_epu16(_mm256_and_si256(groups, _mm256_set1_epi32(0x0fc0fc00)),
                                            _mm256_set1_epi32(0x04000040));
    const __m256i odd = _mm256_mullo_epi16(_mm256_and_si256(groups, _mm256_set1_epi32(0x003f03f0)),
                                           _mm256_set1_epi32(0x01000010));
    const __m256i values = _mm256_or_si256(even, odd);
    const __m256i kinds = _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)),
                                          _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25)));
    _mm256_storeu_si256((__m256i *)out,
                        _mm256_add_epi8(values, _mm256_shuffle_epi8(offsets, kinds)));
  }
  return at;
}
#endif

static uint8_t *write_base64(uint8_t *out, sne_bytes bytes) {
  size_t done = 0;
#ifdef __x86_64__
  if (sne_use_avx2 && bytes.size >= WIDE_READ) done = write_base64_avx2(out, bytes);
#endif
  const uint8_t *in = bytes.data + done;
  size_t left = bytes.size - done;
  out += done / 3 * 4;
  for (; left >= 3; left -= 3, in += 3) out = write_base64_group(out, in[0], in[1], in[2]);
  if (left == 0) return out;
  out = write_base64_group(out, in[0], left == 2 ? in[1] : 0, 0);
  if (left == 1) out[-2] = '=';
  out[-1] = '=';
  return out;
}

// base64(binary, whether to break lines)
SNE_INLINE sne_row_outcome base64_row(sne_call *call, uint32_t row) {
  const sne_bytes bytes = sne_text_argument(call, 0, row);
  const size_t line = SNE_ARGUMENT(uint8_t, call, 1, row) ? LINE_BYTES : bytes.size;
  SNE_TEXT_RESERVE(start, call, (bytes.size / 3 + 1) * 4 + bytes.size / LINE_BYTES * 2);
  uint8_t *out = start;
  for (size_t at = 0; at < bytes.size; at += line) {
    if (at) out = sne_text_write_word(out, "\r\n");
    out = write_base64(out, sne_text_between(bytes, at, SNE_MIN(at + line, bytes.size)));
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(base64)

// Decodes whole groups for as long as they hold only digits.
SNE_INLINE uint8_t *take_base64_groups(sne_cursor *in, uint8_t *out) {
  for (; in->end - in->at >= 4; in->at += 4) {
    const int32_t bits = base64_digit(in->at[0]) * (1 << 18) | base64_digit(in->at[1]) * (1 << 12) |
                         base64_digit(in->at[2]) * (1 << 6) | base64_digit(in->at[3]);
    if (bits < 0) break;
    for (int shift = 16; shift >= 0; shift -= 8) *out++ = (uint8_t)(bits >> shift);
  }
  return out;
}

// Whether the text may end so, after a last group of `digits`. Padding is optional.
static bool is_base64_ending(sne_cursor rest, uint32_t digits, bool is_strict) {
  if (sne_cursor_is_done(&rest)) return digits != 1;
  if (digits < 2) return false;
  for (; digits < 4; digits++) {
    if (!sne_cursor_take(&rest, '=')) return false;
  }
  while (!is_strict && !sne_cursor_is_done(&rest) && base64_digit(*rest.at) < 0) rest.at++;
  return sne_cursor_is_done(&rest);
}

// The option is 1 to skip only white space, and 0 to skip all that is not a digit.
SNE_INLINE sne_row_outcome unbase64_row(sne_call *call, uint32_t row) {
  const bool is_strict = call->plan->options[0];
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  SNE_TEXT_RESERVE(start, call, sne_cursor_rest(in).size / 4 * 3 + 2);
  uint8_t *out = start;
  uint32_t bits = 0;
  uint32_t digits = 0;  // of the group so far
  for (;; in.at++) {
    if (digits == 0) out = take_base64_groups(&in, out);
    if (sne_cursor_is_done(&in) || *in.at == '=') break;
    const int32_t digit = base64_digit(*in.at);
    if (digit >= 0) {
      bits = bits << 6 | (uint32_t)digit;
      if (digits) *out++ = (uint8_t)(bits >> (6 - 2 * digits));
      digits = (digits + 1) % 4;
    } else if (is_strict && !sne_text_is_whitespace(*in.at)) {
      return *in.at < 0x80 ? SNE_ROW_INVALID : SNE_ROW_DEFERRED;
    }
  }
  return is_base64_ending(in, digits, is_strict) ? sne_text_put(call, row, start, out)
                                                 : SNE_ROW_INVALID;
}
SNE_ROW_KERNEL(unbase64)

SNE_INLINE sne_row_outcome url_encode_row(sne_call *call, uint32_t row) {
  static const bool is_kept[256] = {
      ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['*'] = true,
      ['-'] = true,         ['.'] = true,         ['_'] = true};
  static const uint8_t digits[] = "0123456789ABCDEF";
  if (!sne_text_is_valid(sne_string_argument(call, 0, row))) return SNE_ROW_DEFERRED;
  const sne_bytes text = sne_text_argument(call, 0, row);
  SNE_TEXT_RESERVE(start, call, 3 * text.size);
  uint8_t *out = start;
  for (size_t at = 0; at < text.size; at++) {
    const uint8_t byte = text.data[at];
    const bool is_escaped = !is_kept[byte] & (byte != ' ');
    out[0] = is_escaped ? '%' : byte == ' ' ? '+' : byte;
    out[1] = digits[byte >> 4];
    out[2] = digits[byte & 15];
    out += 1 + 2 * is_escaped;
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(url_encode)

// Some JDKs read an escape as any number: with a sign, or in the digits of any script.
static bool may_be_number(uint8_t byte) { return byte == '+' || byte == '-' || byte >= 0x80; }

SNE_INLINE sne_row_outcome url_decode_row(sne_call *call, uint32_t row) {
  if (!sne_text_is_valid(sne_string_argument(call, 0, row))) return SNE_ROW_DEFERRED;
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  SNE_TEXT_RESERVE(start, call, sne_cursor_rest(in).size);
  uint8_t *out = start;
  int32_t escaped = 0;
  while (!sne_cursor_is_done(&in)) {
    const uint8_t byte = *in.at++;
    if (byte != '%') {
      *out++ = byte == '+' ? ' ' : byte;
      continue;
    }
    if (in.end - in.at < 2) return SNE_ROW_INVALID;
    const int32_t value = hex_pair(in.at);
    if (value < 0) {
      return may_be_number(in.at[0]) || may_be_number(in.at[1]) ? SNE_ROW_DEFERRED
                                                                : SNE_ROW_INVALID;
    }
    escaped |= value;
    *out++ = (uint8_t)value;
    in.at += 2;
  }
  if (escaped >= 0x80 && !sne_text_is_valid_utf8((sne_bytes){start, (size_t)(out - start)})) {
    return SNE_ROW_DEFERRED;
  }
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(url_decode)

const sne_function sne_codec_functions[] = {
    {"hex", hex},
    {"unhex", unhex},
    {"base64", base64},
    {"unbase64", unbase64},
    {"url_encode", url_encode},
    {"url_decode", url_decode},
    {NULL},
};

#include "function/text/text.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

SNE_INLINE bool has_ascii_word(sne_bytes text, size_t at) {
  return at + 8 <= text.size && !(sne_load64(text.data + at) & SNE_HIGH_BITS);
}

bool sne_text_is_valid_utf8(sne_bytes text) {
  for (size_t at = 0; at < text.size;) {
    if (text.data[at] < 0x80) {
      at += has_ascii_word(text, at) ? 8 : 1;
      continue;
    }
    const size_t size = sne_text_character_size(text.data[at]);
    if (size == 1 || sne_text_well_formed_size(sne_text_between(text, at, text.size)) != size)
      return false;
    at += size;
  }
  return true;
}

size_t sne_text_skip(sne_bytes text, size_t *at, size_t most) {
  size_t position = *at;
  size_t count = 0;
  while (position < text.size && count < most) {
    const bool by_word = most - count >= 8 && has_ascii_word(text, position);
    position += by_word ? 8 : sne_text_character_size(text.data[position]);
    count += by_word ? 8 : 1;
  }
  *at = position;
  return count;
}

size_t sne_text_utf16_length(sne_bytes text) {
  size_t length = 0;
  for (size_t at = 0; at < text.size; at++) {
    length += ((text.data[at] & 0xc0) != 0x80) + (text.data[at] >= 0xf0);
  }
  return length;
}

sne_row_outcome sne_text_characters(sne_bytes text, size_t start, size_t end, sne_bytes *part) {
  size_t from = 0;
  sne_text_skip(text, &from, start);
  size_t to = from;
  if (end >= INT32_MAX) {
    to = text.size;
  } else {
    sne_text_skip(text, &to, end - start);
  }
  if (to <= from) from = to = 0;
  *part = sne_text_between(text, from, to);
  // Spark reads on past a last character that is cut short.
  return to > text.size ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
}

#ifdef __x86_64__
#define LANES 16U
// Longer needles go to the C library, whose search takes linear time on any input.
#define SHORT_NEEDLE 32U

// A bit for each of LANES places that has the needle's first and last bytes.
SNE_INLINE uint32_t candidates_at(const uint8_t *text, sne_bytes needle) {
  const size_t last = needle.size - 1;
  const __m128i starts =
      _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)text), _mm_set1_epi8((char)needle.data[0]));
  const __m128i ends = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(text + last)),
                                      _mm_set1_epi8((char)needle.data[last]));
  return (uint32_t)_mm_movemask_epi8(_mm_and_si128(starts, ends));
}

static size_t find_short(sne_bytes text, size_t start, sne_bytes needle) {
  const size_t places = text.size - needle.size + 1;
  if (places < LANES) {
    const size_t last = needle.size - 1;
    for (size_t at = start; at < places; at++) {
      const bool may_match =
          (text.data[at] == needle.data[0]) & (text.data[at + last] == needle.data[last]);
      if (may_match && memcmp(text.data + at, needle.data, last) == 0) return at;
    }
    return SNE_NOT_FOUND;
  }
  for (size_t at = start; at < places; at += LANES) {
    const size_t block = SNE_MIN(at, places - LANES);
    for (uint32_t bits = candidates_at(text.data + block, needle) >> (at - block); bits;
         bits &= bits - 1) {
      const size_t place = at + (size_t)__builtin_ctz(bits);
      if (memcmp(text.data + place, needle.data, needle.size) == 0) return place;
    }
  }
  return SNE_NOT_FOUND;
}
#endif

size_t sne_text_find(sne_bytes text, size_t start, sne_bytes needle) {
  if (start + needle.size > text.size) return SNE_NOT_FOUND;
  if (needle.size == 0) return start;
  if (needle.size == 1) {
    const uint8_t *found = memchr(text.data + start, needle.data[0], text.size - start);
    return found ? (size_t)(found - text.data) : SNE_NOT_FOUND;
  }
#ifdef __x86_64__
  if (needle.size <= SHORT_NEEDLE) return find_short(text, start, needle);
#endif
  const uint8_t *found = memmem(text.data + start, text.size - start, needle.data, needle.size);
  return found ? (size_t)(found - text.data) : SNE_NOT_FOUND;
}

size_t sne_text_find_last(sne_bytes text, sne_bytes needle) {
  if (needle.size > text.size) return SNE_NOT_FOUND;
  for (size_t places = text.size - needle.size + 1; places;) {
    const uint8_t *found = memrchr(text.data, needle.data[0], places);
    if (!found) break;
    places = (size_t)(found - text.data);
    if (needle.size == 1 || memcmp(found, needle.data, needle.size) == 0) return places;
  }
  return SNE_NOT_FOUND;
}

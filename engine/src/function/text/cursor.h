// Stepping through text, for the kernels that parse it.
#ifndef SNE_FUNCTION_TEXT_CURSOR_H
#define SNE_FUNCTION_TEXT_CURSOR_H

#include "function/text/text.h"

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

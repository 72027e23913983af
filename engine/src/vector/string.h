// A string or binary value: a 16-byte view that holds up to 12 bytes itself, padded with zeros,
// and otherwise their first four and a pointer. Most comparisons never follow the pointer.
#ifndef SNE_VECTOR_STRING_H
#define SNE_VECTOR_STRING_H

#include "base/arena.h"

#define SNE_STRING_INLINE 12

typedef union sne_string {
  struct {
    uint32_t length;
    uint8_t prefix[4];
    const uint8_t *pointer;
  };
  struct {
    uint32_t inline_length;
    uint8_t inlined[SNE_STRING_INLINE];
  };
  uint64_t words[2];
} sne_string;

// Views `data`, which must come from a sne_memory or an arena: 12 bytes are always read.
SNE_INLINE sne_string sne_string_view(const void *data, uint32_t length) {
  const uint8_t *bytes = data;
  const uint64_t head = sne_load32(bytes);
  if (length > SNE_STRING_INLINE) {
    return (sne_string){.words = {length | head << 32, (uint64_t)(uintptr_t)bytes}};
  }
  static const uint8_t masks[2 * SNE_STRING_INLINE] = {255, 255, 255, 255, 255, 255,
                                                       255, 255, 255, 255, 255, 255};
  const uint8_t *mask = masks + SNE_STRING_INLINE - length;
  return (sne_string){.words = {length | (head & sne_load32(mask)) << 32,
                                sne_load64(bytes + 4) & sne_load64(mask + 4)}};
}

// Views bytes from anywhere, reading none past their end.
SNE_INLINE sne_string sne_string_view_unpadded(const void *data, uint32_t length) {
  if (length > SNE_STRING_INLINE) return sne_string_view(data, length);
  sne_string string = {.words = {length, 0}};
  if (length) memcpy(string.inlined, data, length);
  return string;
}

// The bytes of a short string are in the view itself, and move with it.
SNE_INLINE const uint8_t *sne_string_data(const sne_string *string) {
  return string->length <= SNE_STRING_INLINE ? string->inlined : string->pointer;
}

// Makes a view independent of the bytes it was made from.
SNE_INLINE SNE_STATUS sne_string_keep(sne_string *string, sne_arena *arena) {
  if (string->length <= SNE_STRING_INLINE) return SNE_OK;
  uint8_t *copy;
  SNE_ASSIGN(copy, sne_arena_allocate_bytes(arena, string->length));
  string->pointer = memcpy(copy, string->pointer, string->length);
  return SNE_OK;
}

SNE_INLINE SNE_STATUS sne_strings_keep(sne_string *strings, uint32_t count, sne_arena *arena) {
  for (uint32_t i = 0; i < count; i++) SNE_TRY(sne_string_keep(&strings[i], arena));
  return SNE_OK;
}

SNE_INLINE bool sne_string_equal(const sne_string *left, const sne_string *right) {
  if (left->words[0] != right->words[0]) return false;
  if (left->words[1] == right->words[1]) return true;
  return right->length > SNE_STRING_INLINE &&
         memcmp(left->pointer, right->pointer, left->length) == 0;
}

// Orders by unsigned bytes, as Spark's UTF8_BINARY collation does.
SNE_INLINE int sne_string_compare(const sne_string *left, const sne_string *right) {
  const uint32_t left_head = __builtin_bswap32(sne_load32(left->prefix));
  const uint32_t right_head = __builtin_bswap32(sne_load32(right->prefix));
  if (left_head != right_head) return left_head < right_head ? -1 : 1;
  const int order =
      memcmp(sne_string_data(left), sne_string_data(right), SNE_MIN(left->length, right->length));
  return order ? order : (left->length > right->length) - (left->length < right->length);
}

#endif

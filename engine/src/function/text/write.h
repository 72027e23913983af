// Writing text and numbers. Each function writes at `out`, and returns the end of what it wrote.
#ifndef SNE_FUNCTION_TEXT_WRITE_H
#define SNE_FUNCTION_TEXT_WRITE_H

#include "base/status.h"
#include "vector/type.h"

SNE_INLINE uint8_t *sne_text_write(uint8_t *out, sne_bytes text) {
  return (uint8_t *)memcpy(out, text.data, text.size) + text.size;
}

SNE_INLINE uint8_t *sne_text_write_word(uint8_t *out, const char *word) {
  return sne_text_write(out, (sne_bytes){(const uint8_t *)word, strlen(word)});
}

// Two hexadecimal digits for each byte. `ten` is 'a' or 'A'.
uint8_t *sne_text_write_hex(uint8_t *out, sne_bytes bytes, uint8_t ten);

// All digits of `value`, in a base from 2 to 36.
SNE_INLINE uint8_t *sne_text_write_in_base(uint8_t *out, uint64_t value, uint32_t base,
                                           uint8_t ten) {
  uint8_t digits[64];
  size_t start = sizeof digits;
  do {
    const uint32_t digit = (uint32_t)(value % base);
    digits[--start] = (uint8_t)(digit + (digit < 10 ? '0' : ten - 10U));
    value /= base;
  } while (value);
  return sne_text_write(out, (sne_bytes){digits + start, sizeof digits - start});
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

// The same, for up to 38 digits.
uint8_t *sne_text_write_wide_number(uint8_t *out, sne_uint128 value, uint32_t width);

// A point and the fraction of a second, without zeros at its end; nothing if that is 0.
SNE_INLINE uint8_t *sne_text_write_micros(uint8_t *out, uint64_t micros) {
  if (micros == 0) return out;
  out = sne_text_write_digits(sne_text_write_word(out, "."), micros, 6);
  while (out[-1] == '0') out--;
  return out;
}

#endif

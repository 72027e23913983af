#include "function/text/write.h"

SNE_VECTORISED uint8_t *sne_text_write_hex(uint8_t *restrict out, sne_bytes bytes, uint8_t ten) {
  for (size_t i = 0; i < bytes.size; i++) {
    const uint8_t high = bytes.data[i] >> 4;
    const uint8_t low = bytes.data[i] & 15;
    out[2 * i] = (uint8_t)(high + (high < 10 ? '0' : ten - 10));
    out[2 * i + 1] = (uint8_t)(low + (low < 10 ? '0' : ten - 10));
  }
  return out + 2 * bytes.size;
}

uint8_t *sne_text_write_wide_number(uint8_t *out, sne_uint128 value, uint32_t width) {
  if (value >> 64 == 0) return sne_text_write_number(out, (uint64_t)value, width);
  const uint32_t low_digits = 19;
  const uint64_t split = (uint64_t)sne_powers_of_ten[low_digits];
  out = sne_text_write_number(out, (uint64_t)(value / split),
                              SNE_MAX(width, low_digits) - low_digits);
  return sne_text_write_digits(out, (uint64_t)(value % split), low_digits);
}

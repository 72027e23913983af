// Spark's UnsafeRow layout, which rows and structs share: a null bit per field in whole words, an
// 8-byte slot per field, and then the values that fit no slot, each padded to 8 bytes. Their slots
// hold `offset << 32 | size`.
//
// What is written equals Spark's own writer's output byte for byte, because keys are hashed and
// compared as bytes on both sides.
#ifndef SNE_VECTOR_RECORD_H
#define SNE_VECTOR_RECORD_H

#include "vector/vector.h"

// In a record, a wide decimal takes this much even when it is null.
#define SNE_WIDE_DECIMAL_SIZE 16

SNE_INLINE size_t sne_null_bits_size(size_t count) { return (count + 63) / 64 * 8; }

SNE_INLINE size_t sne_record_slot(uint32_t field_count, uint32_t field) {
  return sne_null_bits_size(field_count) + (size_t)field * 8;
}

SNE_INLINE size_t sne_record_fixed_size(uint32_t field_count) {
  return sne_record_slot(field_count, field_count);
}

SNE_INLINE sne_uint128 sne_reverse_bytes128(sne_uint128 value) {
  return (sne_uint128)__builtin_bswap64((uint64_t)value) << 64 |
         __builtin_bswap64((uint64_t)(value >> 64));
}

// As BigInteger.toByteArray: the fewest big-endian bytes that hold the sign too. Writes 16 bytes,
// the rest of them zeros, and returns how many count.
SNE_INLINE uint32_t sne_wide_decimal_write(sne_int128 value, void *out) {
  const sne_uint128 magnitude = (sne_uint128)(value < 0 ? ~value : value);
  const uint32_t size = sne_wide_bit_width(magnitude) / 8 + 1;
  const sne_uint128 bytes = sne_reverse_bytes128((sne_uint128)value << (128 - 8 * size));
  memcpy(out, &bytes, sizeof bytes);
  return size;
}

// Reads 16 bytes, of which `size` count.
SNE_INLINE sne_int128 sne_wide_decimal_read(const void *data, uint32_t size) {
  sne_uint128 bytes;
  memcpy(&bytes, data, sizeof bytes);
  return size ? (sne_int128)sne_reverse_bytes128(bytes) >> (128 - 8 * size) : 0;
}

// Copies a string and zeros up to a multiple of 8 bytes.
SNE_INLINE void sne_string_write_padded(const sne_string *string, uint8_t *out) {
  if (string->length > SNE_STRING_INLINE) {
    sne_store64(out + sne_round_up(string->length, 8) - 8, 0);
    memcpy(out, string->pointer, string->length);
    return;
  }
  if (string->length > 0) sne_store64(out, sne_load64(string->inlined));
  if (string->length > 8) sne_store64(out + 8, sne_load32(string->inlined + 8));
}

// The bytes that the batch's rows take as records: in all, or each.
uint64_t sne_records_size(const sne_batch *batch);
SNE_STATUS sne_records_measure(const sne_batch *batch, sne_arena *scratch, size_t **sizes);
// Writes each row at its start, a column at a time.
SNE_STATUS sne_records_write(const sne_batch *batch, uint8_t *const *starts, sne_arena *scratch);

#endif

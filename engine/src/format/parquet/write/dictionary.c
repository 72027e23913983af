#include "format/parquet/write/dictionary.h"

#define FIRST_SLOT_BITS 8
#define NO_CODE UINT32_MAX
// The string table keeps a number for each entry of an input's dictionary, used or not.
#define MAX_TRACKED_ENTRIES (1U << 16)

SNE_INLINE uint64_t number_at(const uint8_t *values, size_t index, uint32_t width) {
  return width == 4 ? sne_load32(values + index * 4) : sne_load64(values + index * 8);
}

// Multiplying by the golden ratio spreads neighbouring integers with hardly a collision. Folding
// lets the high bits of floats take part.
SNE_INLINE size_t first_slot(uint64_t number, uint32_t slot_bits) {
  return (number ^ number >> 32) * 0x9E3779B97F4A7C15U >> (64 - slot_bits);
}

SNE_INLINE size_t capacity_of(const sne_parquet_dictionary *self) {
  return (size_t)1 << self->slot_bits >> 2;
}

static sne_status grow(sne_parquet_dictionary *self, uint32_t width) {
  sne_memory *memory = self->entries.memory;
  sne_memory_free(memory, self->slots);
  self->slots = NULL;
  self->slot_bits =
      self->slot_bits ? self->slot_bits + 1 + (self->slot_bits < 14) : FIRST_SLOT_BITS;
  const size_t mask = ((size_t)1 << self->slot_bits) - 1;
  SNE_NEW(self->slots, memory, mask + 1);
  for (uint32_t code = 0; code < self->count; code++) {
    size_t at = first_slot(number_at(self->entries.data, code, width), self->slot_bits);
    while (self->slots[at]) at = (at + 1) & mask;
    self->slots[at] = code + 1;
  }
  return sne_buffer_reserve(&self->entries, (capacity_of(self) - self->count) * width);
}

// Stops when the table is full, and returns where.
SNE_INLINE size_t encode_until_full(sne_parquet_dictionary *self, const uint8_t *values,
                                    size_t next, size_t count, uint32_t *restrict codes,
                                    uint32_t width) {
  const uint32_t slot_bits = self->slot_bits;
  const size_t mask = ((size_t)1 << slot_bits) - 1;
  const size_t capacity = capacity_of(self);
  uint32_t *slots = self->slots;
  uint8_t *entries = self->entries.data;
  uint32_t entry_count = self->count;
  for (; next < count; next++) {
    const uint64_t number = number_at(values, next, width);
    size_t at = first_slot(number, slot_bits);
    while (slots[at] && number_at(entries, slots[at] - 1, width) != number) at = (at + 1) & mask;
    if (SNE_UNLIKELY(!slots[at])) {
      if (entry_count == capacity) break;
      memcpy(entries + (size_t)entry_count * width, &number, width);
      slots[at] = ++entry_count;
    }
    codes[next] = slots[at] - 1;
  }
  self->count = entry_count;
  self->entries.size = (size_t)entry_count * width;
  return next;
}

static sne_status encode_numbers(sne_parquet_dictionary *self, const sne_vector *numbers,
                                 size_t count, uint32_t *codes) {
  const uint32_t width = numbers->type->width;
  for (size_t next = 0; next < count;) {
    if (next || !self->slots || self->count == capacity_of(self)) SNE_TRY(grow(self, width));
    next = width == 4 ? encode_until_full(self, numbers->values, next, count, codes, 4)
                      : encode_until_full(self, numbers->values, next, count, codes, 8);
  }
  return SNE_OK;
}

SNE_VECTORISED static bool has_empty_string(const uint32_t *numbers, size_t count) {
  uint32_t least = UINT32_MAX;
  for (size_t i = 0; i < count; i++) least = SNE_MIN(least, numbers[i]);
  return !least;
}

SNE_VECTORISED static void numbers_to_codes(uint32_t *codes, size_t count, uint32_t empty_code) {
  for (size_t i = 0; i < count; i++) {
    codes[i] = codes[i] ? codes[i] - (codes[i] <= empty_code) : empty_code;
  }
}

static sne_status encode_strings(sne_parquet_dictionary *self, sne_vector strings, uint32_t count,
                                 uint32_t *codes) {
  sne_string_table *table = &self->strings;
  if (!table->memory) {
    SNE_TRY(sne_string_table_init(table, self->entries.memory));
    self->empty_code = NO_CODE;
  }
  if (strings.dictionary_size > MAX_TRACKED_ENTRIES) strings.dictionary_id = 0;
  const uint32_t known = table->count;
  SNE_TRY(sne_string_table_insert(table, &strings, count, (int32_t *)codes));
  SNE_TRY(sne_buffer_append(&self->entries, table->strings + known,
                            (table->count - known) * sizeof(sne_string)));
  self->count += table->count - known;
  if (self->empty_code == NO_CODE && has_empty_string(codes, count)) {
    self->empty_code = self->count++;
    SNE_TRY(sne_buffer_append(&self->entries, table->strings, sizeof(sne_string)));
  }
  numbers_to_codes(codes, count, self->empty_code);
  return SNE_OK;
}

sne_status sne_parquet_dictionary_encode(sne_parquet_dictionary *self, const sne_vector *values,
                                         size_t count, uint32_t *codes) {
  if (values->type->storage != SNE_VIEW) return encode_numbers(self, values, count, codes);
  for (size_t first = 0; first < count; first += SNE_BATCH_ROWS) {
    SNE_TRY(encode_strings(self, sne_vector_slice(values, (uint32_t)first),
                           (uint32_t)SNE_MIN(count - first, SNE_BATCH_ROWS), codes + first));
  }
  return SNE_OK;
}

void sne_parquet_dictionary_free(sne_parquet_dictionary *self) {
  if (self->strings.memory) sne_string_table_free(&self->strings);
  sne_memory_free(self->entries.memory, self->slots);
  sne_buffer_free(&self->entries);
  *self = (sne_parquet_dictionary){.entries = self->entries};
}

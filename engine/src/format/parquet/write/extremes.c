#include "format/parquet/write/extremes.h"

#include <math.h>

#include "format/parquet/write/plain.h"

// parquet-java's default.
#define MAX_INDEX_STRING 64U

#define DEFINE_ADD(storage, type, name)                                                          \
  SNE_INLINE void add_##name(sne_parquet_extremes *self, const type *values, size_t count) {     \
    type least = self->ends[SNE_MIN_END].name;                                                   \
    type most = self->ends[SNE_MAX_END].name;                                                    \
    uint8_t has_nan = 0;                                                                         \
    for (size_t i = 0; i < count; i++) {                                                         \
      least = SNE_MIN(values[i], least);                                                         \
      most = SNE_MAX(values[i], most);                                                           \
      has_nan |= (storage == SNE_FLOAT32 || storage == SNE_FLOAT64) && isnan((double)values[i]); \
    }                                                                                            \
    /* A zero at either end stands for both zeros. */                                            \
    self->ends[SNE_MIN_END].name = least == 0 ? (type)-0.0 : least;                              \
    self->ends[SNE_MAX_END].name = most == 0 ? 0 : most;                                         \
    self->is_unknown |= has_nan;                                                                 \
  }
SNE_NUMBER_STORAGES(DEFINE_ADD)

SNE_VECTORISED static void add_numbers(sne_parquet_extremes *self, const sne_vector *numbers,
                                       size_t count) {
#define ADD_CASE(storage, type, name) \
  case storage: add_##name(self, numbers->values, count); break;
  switch (numbers->type->storage) {
    SNE_NUMBER_STORAGES(ADD_CASE)
    default: break;
  }
}

// Eight bytes at a time, since a column's strings often start alike and a call costs more.
SNE_INLINE bool precedes(const sne_string *left, const sne_string *right) {
  const uint32_t left_head = __builtin_bswap32(sne_load32(left->prefix));
  const uint32_t right_head = __builtin_bswap32(sne_load32(right->prefix));
  if (left_head != right_head) return left_head < right_head;
  const uint8_t *left_bytes = sne_string_data(left);
  const uint8_t *right_bytes = sne_string_data(right);
  const size_t shared = SNE_MIN(left->length, right->length);
  size_t at = sizeof left_head;
  for (; at + 8 <= shared; at += 8) {
    const uint64_t left_word = sne_load64(left_bytes + at);
    const uint64_t right_word = sne_load64(right_bytes + at);
    if (left_word != right_word)
      return __builtin_bswap64(left_word) < __builtin_bswap64(right_word);
  }
  for (; at < shared; at++) {
    if (left_bytes[at] != right_bytes[at]) return left_bytes[at] < right_bytes[at];
  }
  return left->length < right->length;
}

// Cutting strings to one length keeps their order, so the cut ends are the ends of the cut strings.
static sne_status keep(const sne_string *string, sne_buffer *kept, sne_string *end) {
  const uint32_t length = SNE_MIN(string->length, SNE_PARQUET_MAX_STATISTICS_SIZE);
  kept->size = 0;
  SNE_TRY(sne_buffer_append(kept, sne_string_data(string), length));
  *end = sne_string_view(kept->data, length);
  return SNE_OK;
}

static sne_status add_strings(sne_parquet_extremes *self, const sne_string *strings, size_t count,
                              sne_buffer kept[2]) {
  sne_string *min = &self->ends[SNE_MIN_END].string;
  sne_string *max = &self->ends[SNE_MAX_END].string;
  const sne_string *least = self->has_values ? min : strings;
  const sne_string *most = self->has_values ? max : strings;
  for (size_t i = 0; i < count; i++) {
    if (precedes(&strings[i], least)) least = &strings[i];
    if (precedes(most, &strings[i])) most = &strings[i];
  }
  if (least != min) SNE_TRY(keep(least, &kept[SNE_MIN_END], min));
  return most != max ? keep(most, &kept[SNE_MAX_END], max) : SNE_OK;
}

sne_status sne_parquet_extremes_add(sne_parquet_extremes *self, const sne_vector *values,
                                    size_t count, sne_buffer kept[2]) {
  if (!count || self->is_unknown) return SNE_OK;
  if (values->type->storage == SNE_VIEW) {
    SNE_TRY(add_strings(self, values->values, count, kept));
  } else {
    for (size_t end = 0; end < 2 && !self->has_values; end++) {
      memcpy(&self->ends[end], values->values, values->type->width);
    }
    add_numbers(self, values, count);
  }
  self->has_values = true;
  return SNE_OK;
}

static bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

// Whether a bound may end by adding one to this byte. Text that is valid UTF-8 must stay so.
static bool may_increment(const uint8_t *byte, bool is_text) {
  if (!is_text) return *byte < 0xFF;
  return !is_continuation(byte[1]) && (*byte < 0x7F || (is_continuation(*byte) && *byte < 0xBF));
}

static sne_status shorten(sne_parquet_extremes *self, uint32_t end, bool is_text,
                          sne_arena *arena) {
  sne_string *string = &self->ends[end].string;
  const uint8_t *bytes = sne_string_data(string);
  uint32_t length = SNE_MIN(string->length, MAX_INDEX_STRING);
  const bool is_cut = length < string->length;
  if (is_cut && end == SNE_MIN_END) {
    while (length && is_text && is_continuation(bytes[length])) length--;
  } else if (is_cut) {
    while (length && !may_increment(bytes + length - 1, is_text)) length--;
    self->is_unknown |= !length;
  }
  uint8_t *copy;
  SNE_ASSIGN(copy, sne_arena_allocate_bytes(arena, length));
  memcpy(copy, bytes, length);
  if (is_cut && end == SNE_MAX_END && length) copy[length - 1]++;
  *string = sne_string_view(copy, length);
  return SNE_OK;
}

sne_status sne_parquet_extremes_shorten(sne_parquet_extremes *self, const sne_type *type,
                                        sne_arena *arena) {
  if (!self->has_values || type->storage != SNE_VIEW) return SNE_OK;
  SNE_TRY(shorten(self, SNE_MIN_END, type->kind == SNE_STRING, arena));
  return shorten(self, SNE_MAX_END, type->kind == SNE_STRING, arena);
}

sne_status sne_parquet_extremes_encode(const sne_parquet_extremes *self, uint32_t end,
                                       const sne_parquet_field *leaf, const sne_type *type,
                                       sne_buffer *scratch, sne_bytes *encoded) {
  const sne_value *value = &self->ends[end];
  *encoded = (sne_bytes){0};
  if (!self->has_values) return SNE_OK;
  if (type->storage == SNE_VIEW) {
    *encoded = (sne_bytes){sne_string_data(&value->string), value->string.length};
    return SNE_OK;
  }
  scratch->size = 0;
  SNE_TRY(sne_parquet_plain_write(leaf, &(sne_vector){type, value}, 1, scratch));
  *encoded = (sne_bytes){scratch->data, scratch->size};
  return SNE_OK;
}

#include "table/key_packing.h"

SNE_INLINE void include(sne_field *field, sne_field_values input, size_t count, uint32_t width) {
  int64_t low = field->low;
  int64_t high = field->high;
  for (size_t row = 0; row < count; row++) {
    const bool is_null = input.nulls && input.nulls[row];
    const int64_t value = sne_integer_at(input.values, row, width);
    low = SNE_MIN(low, is_null ? INT64_MAX : value);
    high = SNE_MAX(high, is_null ? INT64_MIN : value);
  }
  field->low = low;
  field->high = high;
}

SNE_VECTORISED void sne_field_include(sne_field *field, sne_field_values input, size_t count) {
  const bool is_first = field->low > field->high;
  if (input.values) SNE_WITH_WIDTH(input.width, include, field, input, count);
  if (field->low > field->high) field->low = field->high = 0;
  if (field->is_flag) field->low = 0;
  if (is_first) field->filler = field->low;
}

static uint32_t bits_of(const sne_field *field) { return sne_bit_width(field->mask); }

// Most of the slack goes above the range, where growing keys go.
static void set_bits(sne_field *field, uint32_t bits) {
  field->mask = bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
  const uint64_t slack = field->mask - ((uint64_t)field->high - (uint64_t)field->low);
  field->min = (int64_t)((uint64_t)field->low - slack / 4);
}

static void place_fields(sne_packing *packing) {
  uint32_t word = 0;
  uint32_t shift = 0;
  packing->bits = 0;
  for (uint32_t i = 0; i < packing->field_count; i++) {
    sne_field *field = &packing->fields[i];
    const uint32_t bits = bits_of(field);
    if (shift + bits > 64) word++, shift = 0;
    field->word = word;
    field->shift = bits ? shift : 0;
    shift += bits;
    packing->bits += bits;
  }
  packing->word_count = word + 1;
}

void sne_packing_plan(sne_packing *packing, bool has_room) {
  for (uint32_t i = 0; i < packing->field_count; i++) {
    sne_field *field = &packing->fields[i];
    const uint64_t span = (uint64_t)field->high - (uint64_t)field->low;
    const uint64_t room = has_room ? SNE_MIN(span / 4, UINT64_MAX - span) : 0;
    set_bits(field, sne_bit_width(span + room));
  }
  place_fields(packing);
}

void sne_packing_spread(sne_packing *packing) {
  const uint32_t word_bits = packing->bits <= 32 ? 32 : 64;
  for (uint32_t first = 0, end = 0; first < packing->field_count; first = end) {
    uint32_t spare = word_bits;
    uint32_t growing = 0;
    for (; end < packing->field_count && packing->fields[end].word == packing->fields[first].word;
         end++) {
      spare -= bits_of(&packing->fields[end]);
      growing += packing->fields[end].mask && !packing->fields[end].is_flag;
    }
    for (uint32_t i = first; i < end; i++) {
      sne_field *field = &packing->fields[i];
      if (field->mask && !field->is_flag) set_bits(field, bits_of(field) + spare / growing);
    }
  }
  place_fields(packing);
}

// Returns the bits by which offsets exceeded the mask.
SNE_INLINE uint64_t pack_loop(const sne_field *field, sne_field_values input, size_t count,
                              uint64_t *restrict words, uint8_t *restrict misses, bool has_nulls,
                              bool has_misses, uint32_t width) {
  const uint64_t min = (uint64_t)field->min;
  const uint64_t mask = field->mask;
  const uint64_t shift = field->shift;
  const int64_t filler = field->filler;
  uint64_t offsets = 0;
  for (size_t row = 0; row < count; row++) {
    int64_t value = sne_integer_at(input.values, row, width);
    if (has_nulls && !has_misses) value ^= (value ^ filler) & -(int64_t)input.nulls[row];
    const uint64_t offset = (uint64_t)value - min;
    offsets |= offset;
    words[row] |= (offset & mask) << shift;
    if (has_misses) misses[row] |= (offset & ~mask) != 0;
    if (has_misses && has_nulls) misses[row] |= input.nulls[row];
  }
  return offsets & ~mask;
}

SNE_INLINE void pack_field(const sne_field *field, sne_field_values input, size_t count,
                           uint64_t *words, uint8_t *misses, uint64_t *excess, uint32_t width) {
  if (misses) {
    *excess |= input.nulls ? pack_loop(field, input, count, words, misses, true, true, width)
                           : pack_loop(field, input, count, words, misses, false, true, width);
  } else {
    *excess |= input.nulls ? pack_loop(field, input, count, words, NULL, true, false, width)
                           : pack_loop(field, input, count, words, NULL, false, false, width);
  }
}

SNE_VECTORISED bool sne_packing_pack(const sne_packing *packing, const sne_field_values *inputs,
                                     uint32_t count, uint64_t *words, uint8_t *misses) {
  memset(words, 0, (size_t)packing->word_count * count * sizeof *words);
  uint64_t excess = 0;
  for (uint32_t i = 0; i < packing->field_count; i++) {
    const sne_field *field = &packing->fields[i];
    if (!inputs[i].values) continue;
    SNE_WITH_WIDTH(inputs[i].width, pack_field, field, inputs[i], count,
                   words + (size_t)field->word * count, misses, &excess);
  }
  return !excess;
}

SNE_INLINE void unpack(const sne_field *field, const uint64_t *keys, size_t word_count,
                       size_t count, uint8_t *restrict values, size_t width) {
  const sne_field copy = *field;
  for (size_t row = 0; row < count; row++) {
    const uint64_t value =
        (keys[row * word_count + copy.word] >> copy.shift & copy.mask) + (uint64_t)copy.min;
    memcpy(values + row * width, &value, SNE_MIN(width, sizeof value));
  }
}

// With a width of 16, fills the first half of each value.
void sne_field_unpack(const sne_field *field, const uint64_t *keys, uint32_t word_count,
                      uint32_t count, uint32_t width, void *values) {
  SNE_WITH_WIDTH(width, unpack, field, keys, word_count, count, values);
}

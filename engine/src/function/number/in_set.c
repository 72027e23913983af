// IN with constant members. Integers are compared with each of a few members, or looked up in a
// bitmap of their range; everything else goes through a hash table.
//
// The call's first table has each member after its length in four bytes. The second has two flags.
#define XXH_INLINE_ALL
#include <math.h>
#include <xxhash.h>

#include "function/function.h"
#include "function/passes.h"
#include "vector/selection.h"

enum { HAS_NULL_MEMBER, IS_FALSE_FOR_NULL };

#define MAX_COMPARED_MEMBERS 8
#define MAX_BITMAP_SPAN (1U << 20)

typedef struct set set;
typedef void (*membership_test)(const set *self, const sne_vector *input, size_t count,
                                uint8_t *restrict out);

struct set {
  membership_test test;
  sne_string *members;  // as keys
  size_t count;
  int64_t min;
  uint64_t span;  // the bit at this position, just past the range, is clear
  uint64_t *bitmap;
  uint32_t *slots;  // 0, or 1 more than a member's position
  uint32_t shift;   // from a hash to its slot
};

// Equal values have equal keys: a string's view, or else a number in the same 16 bytes.
SNE_INLINE sne_string key_of(const void *values, size_t row, const sne_type *type) {
  sne_string key = {.words = {0, 0}};
  if (type->width == sizeof key) {
    memcpy(&key, (const uint8_t *)values + row * sizeof key, sizeof key);
  } else if (sne_type_is_integer(type)) {
    key.words[0] = (uint64_t)sne_integer_at(values, row, type->width);
  } else {
    const double value = sne_floating_at(values, row, type);
    const double normal = isnan(value) ? NAN : value + 0.0;
    key.words[0] = sne_load64(&normal);
  }
  return key;
}

// The slot that holds the key, or the empty one where it belongs.
SNE_INLINE uint32_t *find_slot(const set *self, const sne_string *key, bool is_string) {
  const uint64_t odd = 0x9E3779B97F4A7C15U;
  const bool is_long = is_string && key->length > SNE_STRING_INLINE;
  const uint64_t mixed =
      is_long ? XXH3_64bits(key->pointer, key->length) : key->words[0] * odd ^ key->words[1];
  const size_t mask = UINT64_MAX >> self->shift;
  for (size_t at = (mixed ^ mixed >> 32) * odd >> self->shift;; at = (at + 1) & mask) {
    if (!self->slots[at]) return &self->slots[at];
    const sne_string *member = &self->members[self->slots[at] - 1];
    if (is_long ? sne_string_equal(key, member) : memcmp(key, member, sizeof *key) == 0) {
      return &self->slots[at];
    }
  }
}

static void test_hashed(const set *self, const sne_vector *input, size_t count,
                        uint8_t *restrict out) {
  const sne_type type = *input->type;
  for (size_t row = 0; row < count; row++) {
    const sne_string key = key_of(input->values, row, &type);
    out[row] = *find_slot(self, &key, type.storage == SNE_VIEW) != 0;
  }
}

SNE_INLINE void look_up_bits(const set *self, const void *values, size_t count,
                             uint8_t *restrict out, uint32_t width) {
  for (size_t row = 0; row < count; row++) {
    const uint64_t offset = (uint64_t)(sne_integer_at(values, row, width) - self->min);
    const uint64_t bit = SNE_MIN(offset, self->span);
    out[row] = self->bitmap[bit / 64] >> (bit % 64) & 1;
  }
}

SNE_VECTORISED static void test_bitmap(const set *self, const sne_vector *input, size_t count,
                                       uint8_t *restrict out) {
  SNE_WITH_INTEGER_WIDTH(input->type->width, look_up_bits, self, input->values, count, out);
}

SNE_INLINE void mark_equal(const void *values, const void *member, size_t count,
                           uint8_t *restrict out, uint32_t width) {
  const int64_t wanted = sne_integer_at(member, 0, width);
  for (size_t row = 0; row < count; row++) out[row] |= sne_integer_at(values, row, width) == wanted;
}

SNE_VECTORISED static void test_each(const set *self, const sne_vector *input, size_t count,
                                     uint8_t *restrict out) {
  memset(out, 0, count);
  for (size_t i = 0; i < self->count; i++) {
    SNE_WITH_INTEGER_WIDTH(input->type->width, mark_equal, input->values, &self->members[i], count,
                           out);
  }
}

static sne_status in_set(sne_call *call) {
  const set *self = call->state;
  const uint8_t *flags = call->plan->tables[1].data;
  self->test(self, &call->arguments[0], call->count, call->values);
  if (flags[IS_FALSE_FOR_NULL]) return SNE_OK;
  call->nulls = call->arguments[0].nulls;
  if (!flags[HAS_NULL_MEMBER]) return SNE_OK;
  uint8_t *misses;
  SNE_SCRATCH(misses, call->scratch, call->count);
  sne_flags_invert(call->values, call->count, misses);
  return sne_flags_union(call->nulls, misses, call->count, call->scratch, &call->nulls);
}

static SNE_STATUS read_members(set *self, const sne_binding *binding) {
  const ProtobufCBinaryData list = binding->plan->tables[0];
  const sne_type *type = binding->arguments[0].type;
  for (size_t at = 0; at < list.len; at += 4 + sne_load32(list.data + at)) self->count++;
  SNE_NEW(self->members, binding->memory, self->count + 1);
  const uint8_t *next = list.data;
  for (size_t i = 0; i < self->count; i++) {
    const uint32_t length = sne_load32(next);
    if (type->storage == SNE_VIEW) {
      self->members[i] = sne_string_view_unpadded(next + 4, length);
    } else {
      sne_int128 aligned = 0;
      memcpy(&aligned, next + 4, type->width);
      self->members[i] = key_of(&aligned, 0, type);
    }
    next += 4 + length;
  }
  return SNE_OK;
}

// Leaves the set without a test if the members are too far apart.
static SNE_STATUS build_bitmap(set *self, sne_memory *memory) {
  int64_t max = INT64_MIN;
  self->min = INT64_MAX;
  for (size_t i = 0; i < self->count; i++) {
    self->min = SNE_MIN(self->min, (int64_t)self->members[i].words[0]);
    max = SNE_MAX(max, (int64_t)self->members[i].words[0]);
  }
  if ((uint64_t)(max - self->min) >= MAX_BITMAP_SPAN) return SNE_OK;
  self->span = (uint64_t)(max - self->min) + 1;
  SNE_NEW(self->bitmap, memory, self->span / 64 + 1);
  for (size_t i = 0; i < self->count; i++) {
    const uint64_t bit = self->members[i].words[0] - (uint64_t)self->min;
    self->bitmap[bit / 64] |= (uint64_t)1 << (bit % 64);
  }
  self->test = test_bitmap;
  return SNE_OK;
}

static SNE_STATUS build_hashed(set *self, const sne_type *type, sne_memory *memory) {
  // Sparse, so that a miss nearly always ends at its first slot.
  const uint32_t bits = sne_bit_width(4 * self->count + 255);
  SNE_NEW(self->slots, memory, (size_t)1 << bits);
  self->shift = 64 - bits;
  for (size_t i = 0; i < self->count; i++) {
    *find_slot(self, &self->members[i], type->storage == SNE_VIEW) = (uint32_t)i + 1;
  }
  self->test = test_hashed;
  return SNE_OK;
}

static sne_status bind_in_set(sne_binding *binding) {
  const sne_type *type = binding->arguments[0].type;
  set *self;
  SNE_NEW(self, binding->memory, 1);
  SNE_TRY(read_members(self, binding));
  binding->state = self;
  binding->kernel = in_set;
  if (sne_type_is_integer(type) && self->count <= MAX_COMPARED_MEMBERS) {
    self->test = test_each;
  } else if (sne_type_is_integer(type)) {
    SNE_TRY(build_bitmap(self, binding->memory));
  }
  return self->test ? SNE_OK : build_hashed(self, type, binding->memory);
}

const sne_function sne_set_functions[] = {
    {"in_set", .bind = bind_in_set, .handles_nulls = true},
    {0},
};

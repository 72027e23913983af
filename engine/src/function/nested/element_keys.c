#include "function/nested/element_keys.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "function/nested/order_key.h"
#include "function/passes.h"

// Up to this length, looking at every earlier element beats hashing and merging.
#define SHORT_LIST 16

SNE_INLINE int64_t floating_word(double value, sne_zeros zeros) {
  const double normal = isnan(value) ? (double)NAN : zeros == SNE_ZEROS_EQUAL ? value + 0.0 : value;
  const int64_t bits = (int64_t)sne_load64(&normal);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

sne_status sne_element_keys_make(const sne_vector *elements, uint32_t count, sne_zeros zeros,
                                 sne_arena *arena, sne_element_keys *keys) {
  const sne_type *type = elements->type;
  *keys = (sne_element_keys){.nulls = elements->nulls};
  if (sne_type_is_integer(type)) {
    return sne_exact_resized(elements, count, sizeof(int64_t), arena, (const void **)&keys->words);
  }
  int64_t *words;
  SNE_SCRATCH(words, arena, count);
  keys->words = words;
  if (sne_type_is_floating(type)) {
    for (uint32_t i = 0; i < count; i++)
      words[i] = floating_word(sne_floating_at(elements->values, i, type), zeros);
    return SNE_OK;
  }
  keys->strings = elements->values;
  if (type->kind != SNE_STRING && type->kind != SNE_BINARY) {
    sne_string *strings;
    SNE_SCRATCH(strings, arena, count);
    SNE_TRY(sne_order_keys(elements, count, arena, strings));
    keys->strings = strings;
  }
  for (uint32_t i = 0; i < count; i++) {
    words[i] =
        (int64_t)__builtin_bswap64(sne_load64(sne_string_data(&keys->strings[i]))) ^ INT64_MIN;
  }
  return SNE_OK;
}

// An open-addressed set of the positions of one row's distinct elements.
typedef struct position_set {
  uint32_t *slots;
  uint32_t bits;
} position_set;

SNE_INLINE uint32_t find_or_add(const position_set *set, const sne_element_keys *keys,
                                uint32_t position) {
  const sne_string *string = keys->strings ? &keys->strings[position] : NULL;
  const uint64_t hash = string ? XXH3_64bits(sne_string_data(string), string->length)
                               : XXH3_64bits(&keys->words[position], sizeof(int64_t));
  const size_t mask = ((size_t)1 << set->bits) - 1;
  for (size_t slot = hash & mask;; slot = (slot + 1) & mask) {
    const uint32_t found = set->slots[slot];
    if (found == SNE_NO_ELEMENT) return set->slots[slot] = position;
    if (sne_elements_equal(keys, found, keys, position)) return found;
  }
}

static uint32_t set_bits(uint32_t length) { return sne_bit_width(length) + 1; }

static void match_row(const sne_element_keys *keys, uint32_t start, uint32_t end, uint32_t *slots,
                      uint32_t *firsts) {
  const bool is_long = end - start > SHORT_LIST;
  const position_set set = {slots, set_bits(end - start)};
  if (is_long) memset(slots, 0xFF, sizeof *slots << set.bits);
  uint32_t first_null = SNE_NO_ELEMENT;
  for (uint32_t i = start; i < end; i++) {
    if (sne_element_is_null(keys, i)) {
      firsts[i] = first_null = SNE_MIN(first_null, i);
    } else if (is_long) {
      firsts[i] = find_or_add(&set, keys, i);
    } else {
      uint32_t j = start;
      while (!sne_elements_equal(keys, j, keys, i) || sne_element_is_null(keys, j)) j++;
      firsts[i] = j;
    }
  }
}

static uint32_t longest_list(const sne_lists *lists, uint32_t count) {
  uint32_t longest = 0;
  for (uint32_t row = 0; row < count; row++) {
    longest = SNE_MAX(longest, sne_list_length(lists, row));
  }
  return longest;
}

sne_status sne_lists_match(const sne_lists *lists, uint32_t count, sne_zeros zeros,
                           sne_arena *arena, uint32_t **firsts) {
  const uint32_t *offsets = lists->offsets;
  sne_element_keys keys;
  uint32_t *slots;
  SNE_TRY(sne_element_keys_make(&lists->elements, offsets[count], zeros, arena, &keys));
  SNE_SCRATCH(slots, arena, (size_t)1 << set_bits(longest_list(lists, count)));
  SNE_SCRATCH(*firsts, arena, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    match_row(&keys, offsets[row], offsets[row + 1], slots, *firsts);
  }
  return SNE_OK;
}

// Sorts by counting the elements that go before each, which needs no branch.
SNE_INLINE void sort_short(const sne_element_keys *keys, uint32_t *positions, uint32_t length) {
  uint32_t unsorted[SHORT_LIST];
  uint32_t ranks[SHORT_LIST] = {0};
  for (uint32_t i = 0; i < length; i++) {
    unsorted[i] = positions[i];
    uint32_t rank = 0;
    for (uint32_t j = 0; j < i; j++) {
      const bool is_less = sne_element_is_less(keys, unsorted[i], unsorted[j]);
      ranks[j] += is_less;
      rank += !is_less;
    }
    ranks[i] = rank;
  }
  for (uint32_t i = 0; i < length; i++) positions[ranks[i]] = unsorted[i];
}

// A stable merge sort. `spare` holds half of the positions.
static void sort_positions(const sne_element_keys *keys, uint32_t *positions, uint32_t length,
                           uint32_t *spare) {
  if (length <= SHORT_LIST) {
    const sne_element_keys words_only = {keys->words};
    if (keys->strings) {
      sort_short(keys, positions, length);
    } else {
      sort_short(&words_only, positions, length);
    }
    return;
  }
  const uint32_t half = length / 2;
  sort_positions(keys, positions, half, spare);
  sort_positions(keys, positions + half, length - half, spare);
  if (!sne_element_is_less(keys, positions[half], positions[half - 1])) return;
  memcpy(spare, positions, half * sizeof *spare);
  uint32_t left = 0;
  uint32_t out = 0;
  for (uint32_t right = half; left < half && right < length;) {
    const bool takes_right = sne_element_is_less(keys, positions[right], spare[left]);
    positions[out++] = takes_right ? positions[right] : spare[left];
    right += takes_right;
    left += !takes_right;
  }
  memcpy(positions + out, spare + left, (half - left) * sizeof *spare);
}

static void reverse_positions(uint32_t *positions, uint32_t length) {
  for (uint32_t i = 0; i < length / 2; i++) {
    const uint32_t held = positions[i];
    positions[i] = positions[length - 1 - i];
    positions[length - 1 - i] = held;
  }
}

sne_status sne_lists_sort(const sne_lists *lists, uint32_t count, bool is_descending,
                          bool nulls_first, sne_arena *arena, uint32_t **positions) {
  const uint32_t *offsets = lists->offsets;
  sne_element_keys keys;
  uint32_t *spare;
  SNE_TRY(sne_element_keys_make(&lists->elements, offsets[count], SNE_ZEROS_EQUAL, arena, &keys));
  SNE_SCRATCH(spare, arena, longest_list(lists, count));
  SNE_SCRATCH(*positions, arena, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    const uint32_t start = offsets[row];
    const uint32_t end = offsets[row + 1];
    const uint32_t null_count =
        keys.nulls ? (uint32_t)sne_flags_count(keys.nulls + start, end - start) : 0;
    uint32_t *nulls = *positions + (nulls_first ? start : end - null_count);
    uint32_t *others = *positions + (nulls_first ? start + null_count : start);
    uint32_t length = 0;
    for (uint32_t i = start; i < end; i++) {
      *(sne_element_is_null(&keys, i) ? nulls++ : &others[length++]) = i;
    }
    // Reversing before as well as after keeps equal elements in their order.
    if (is_descending) reverse_positions(others, length);
    sort_positions(&keys, others, length, spare);
    if (is_descending) reverse_positions(others, length);
  }
  return SNE_OK;
}

sne_status sne_call_defer_negative_zeros(sne_call *call, const sne_lists *lists) {
  if (!sne_type_is_floating(lists->elements.type)) return SNE_OK;
  uint8_t *deferred;
  SNE_TRY(sne_call_deferred(call, &deferred));
  for (uint32_t row = 0; row < call->count; row++) {
    for (uint32_t i = lists->offsets[row]; i < lists->offsets[row + 1]; i++) {
      const double value = sne_floating_at(lists->elements.values, i, lists->elements.type);
      deferred[row] |= value == 0 && signbit(value);
    }
  }
  return SNE_OK;
}

// Comparing, matching and sorting the elements of lists, whatever their type. Each is reduced to a
// word, and to a string if the word cannot hold it.
#ifndef SNE_FUNCTION_NESTED_ELEMENT_KEYS_H
#define SNE_FUNCTION_NESTED_ELEMENT_KEYS_H

#include "function/nested/lists.h"

typedef struct sne_element_keys {
  const int64_t *words;       // in the elements' order
  const sne_string *strings;  // NULL, or what decides between equal words
  const uint8_t *nulls;       // NULL if there are none. A null's key means nothing.
} sne_element_keys;

// How elements that are floats treat -0.0. Inside a nested element it always equals 0.0, and NaN
// always equals NaN and comes last.
typedef enum sne_zeros { SNE_ZEROS_EQUAL, SNE_ZEROS_DIFFER } sne_zeros;

// Takes flat elements.
SNE_STATUS sne_element_keys_make(const sne_vector *elements, uint32_t count, sne_zeros zeros,
                                 sne_arena *arena, sne_element_keys *keys);

SNE_INLINE bool sne_element_is_null(const sne_element_keys *keys, uint32_t index) {
  return keys->nulls && keys->nulls[index];
}

// These two take elements that are not null.

SNE_INLINE bool sne_elements_equal(const sne_element_keys *left, uint32_t i,
                                   const sne_element_keys *right, uint32_t j) {
  return left->words[i] == right->words[j] &&
         (!left->strings || sne_string_equal(&left->strings[i], &right->strings[j]));
}

SNE_INLINE bool sne_element_is_less(const sne_element_keys *keys, uint32_t i, uint32_t j) {
  if (keys->strings && keys->words[i] == keys->words[j]) {
    return sne_string_compare(&keys->strings[i], &keys->strings[j]) < 0;
  }
  return keys->words[i] < keys->words[j];
}

// For each element, the position of the first equal one in its row. A null equals a null.
SNE_STATUS sne_lists_match(const sne_lists *lists, uint32_t count, sne_zeros zeros,
                           sne_arena *arena, uint32_t **firsts);

// The positions of each row's elements in sorted order. Equal ones keep their order.
SNE_STATUS sne_lists_sort(const sne_lists *lists, uint32_t count, bool is_descending,
                          bool nulls_first, sne_arena *arena, uint32_t **positions);

// Defers the rows that hold a float which is -0.0, for functions whose treatment of it depends on
// a setting or on whether Spark generates their code.
SNE_STATUS sne_call_defer_negative_zeros(sne_call *call, const sne_lists *lists);

#endif

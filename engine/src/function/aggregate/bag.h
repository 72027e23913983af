// The values that one group has collected, in the order of their arrival: all of them, or each
// distinct one, perhaps with a count. It starts zeroed, lives in an arena, and owns its strings.
// Growing leaves the old arrays as they were, so a copy goes on seeing the values that it had.
#ifndef SNE_FUNCTION_AGGREGATE_BAG_H
#define SNE_FUNCTION_AGGREGATE_BAG_H

#include "vector/nested.h"

typedef struct sne_bag {
  uint8_t *values;
  int64_t *counts;
  uint32_t *slots;  // a hash table of positions plus one, once there are many distinct values
  uint32_t count;
  uint32_t capacity;
} sne_bag;

SNE_STATUS sne_bag_append(sne_bag *bag, const sne_type *type, const void *value, sne_arena *arena);
// Adds a value unless Scala's `==` finds it there: so 0.0 is -0.0, and every NaN is new.
SNE_STATUS sne_bag_insert(sne_bag *bag, const sne_type *type, const void *value, sne_arena *arena);
// Adds to the count of a value. Here floats are equal if Java's `equals` says so.
SNE_STATUS sne_bag_count(sne_bag *bag, const sne_type *type, const void *value, int64_t count,
                         sne_arena *arena);

// Scala's `##` of the value as Spark holds it, but for a decimal.
uint32_t sne_scala_hash(const void *value, const sne_type *type);

#endif

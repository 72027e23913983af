// Bytes that compare, unsigned, as Spark orders the values they were made from: item by item, nulls
// first, a shorter array before a longer, -0.0 equal to 0.0, and NaN last. This is how nested
// values are sorted and compared, so nothing else needs to know their order.
#ifndef SNE_FUNCTION_NESTED_ORDER_KEY_H
#define SNE_FUNCTION_NESTED_ORDER_KEY_H

#include "vector/nested.h"

// The keys of `count` rows of any type, encoding and length, in `arena`. Maps have no order, but
// their keys are equal if their entries are, in turn.
SNE_STATUS sne_order_keys(const sne_vector *values, uint32_t count, sne_arena *arena,
                          sne_string *keys);

#endif

// Spark's run-time Bloom filter over longs, kept in its serialised form (version 2) throughout.
#ifndef SNE_FUNCTION_HASH_BLOOM_FILTER_H
#define SNE_FUNCTION_HASH_BLOOM_FILTER_H

#include "function/aggregate/aggregate.h"
#include "function/function.h"

// bloom_filter(long) -> the filter. Options: the estimated number of items, the number of bits.
extern const sne_aggregate_function sne_bloom_filter_aggregate;

// might_contain(literal filter, long)
SNE_STATUS sne_bloom_filter_bind_probe(sne_binding *binding);

#endif

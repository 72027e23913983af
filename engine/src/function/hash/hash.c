// Hash functions. Their first option is the seed.
#include "function/hash/bloom_filter.h"
#include "function/hash/spark_hash.h"
#include "vector/selection.h"

static sne_status murmur3(sne_call *call) {
  const uint32_t seed = (uint32_t)call->plan->options[0];
  sne_fill(&seed, sizeof seed, call->count, call->values);
  for (uint32_t i = 0; i < call->argument_count; i++) {
    sne_spark_murmur3(&call->arguments[i], call->count, call->values);
  }
  return SNE_OK;
}

static sne_status xxhash64(sne_call *call) {
  sne_fill(&call->plan->options[0], sizeof(uint64_t), call->count, call->values);
  for (uint32_t i = 0; i < call->argument_count; i++) {
    sne_spark_xxhash64(&call->arguments[i], call->count, call->values);
  }
  return SNE_OK;
}

const sne_function sne_hash_functions[] = {
    {"hash", murmur3, .handles_nulls = true},
    {"xxhash64", xxhash64, .handles_nulls = true},
    {"might_contain", .bind = sne_bloom_filter_bind_probe},
    {NULL},
};

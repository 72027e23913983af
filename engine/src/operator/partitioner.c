#include "operator/partitioner.h"

#include "format/unsafe_row.h"
#include "function/hash/spark_hash.h"
#include "table/order.h"
#include "vector/selection.h"

static sne_status read_range_bounds(sne_partitioner *partitioner, const sne_type *types,
                                    sne_arena *arena) {
  const Sne__Plan__ShuffleOutput *plan = partitioner->plan;
  const uint32_t key_count = (uint32_t)plan->n_range_keys;
  sne_type *key_types;
  SNE_SCRATCH(key_types, arena, key_count);
  SNE_SCRATCH(partitioner->range_keys, arena, key_count);
  for (uint32_t i = 0; i < key_count; i++) key_types[i] = types[plan->range_keys[i]->column];
  SNE_TRY(sne_store_init(&partitioner->range_bounds, arena->memory, key_types, key_count));
  sne_bytes rows = {plan->range_bounds.data, plan->range_bounds.len};
  sne_batch bounds;
  do {
    SNE_TRY(sne_unsafe_rows_read(&rows, key_types, key_count, arena, &bounds));
    SNE_TRY(sne_store_append(&partitioner->range_bounds, &bounds));
  } while (bounds.count);
  if (partitioner->range_bounds.count + 1 == plan->partition_count) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_INTERNAL, "a shuffle's bounds do not match its partitions");
}

sne_status sne_partitioner_init(sne_partitioner *partitioner, const Sne__Plan__ShuffleOutput *plan,
                                const sne_type *types, int32_t task, sne_arena *arena) {
  *partitioner = (sne_partitioner){.plan = plan};
  if (plan->partition_count < 2) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "a shuffle has fewer than two partitions");
  }
  switch (plan->partitioning) {
    case SNE__PLAN__SHUFFLE_OUTPUT__PARTITIONING__RANGE:
      return read_range_bounds(partitioner, types, arena);
    case SNE__PLAN__SHUFFLE_OUTPUT__PARTITIONING__ROUND_ROBIN:
      if ((size_t)task >= plan->n_round_robin_starts) {
        return SNE_FAIL(SNE_ERROR_INTERNAL, "a shuffle has no start for task %d", task);
      }
      partitioner->next_in_turn = plan->round_robin_starts[task] % plan->partition_count;
      return SNE_OK;
    default: return SNE_OK;
  }
}

// Takes `value` from [0, 2 * divisor) to [0, divisor).
SNE_INLINE uint32_t wrap(uint32_t value, uint32_t divisor) {
  return SNE_MIN(value, value - divisor);
}

// Spark's pmod of signed hashes. Adding 2^31 makes them unsigned, a reciprocal gives the quotient
// or one less, and `correction` takes the 2^31 away again.
SNE_VECTORISED
static void positive_modulo(uint32_t *hashes, uint32_t count, uint32_t divisor) {
  const uint32_t bias = 1U << 31;
  const uint32_t reciprocal = (uint32_t)((1ULL << 32) / divisor);
  const uint32_t correction = divisor - bias % divisor;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t value = hashes[i] + bias;
    const uint32_t quotient = (uint32_t)((uint64_t)value * reciprocal >> 32);
    hashes[i] = wrap(wrap(value - quotient * divisor, divisor) + correction, divisor);
  }
}

void sne_partitioner_assign(sne_partitioner *partitioner, const sne_batch *batch,
                            uint32_t *partitions) {
  const Sne__Plan__ShuffleOutput *plan = partitioner->plan;
  switch (plan->partitioning) {
    case SNE__PLAN__SHUFFLE_OUTPUT__PARTITIONING__RANGE: {
      const uint32_t key_count = (uint32_t)plan->n_range_keys;
      const sne_store *bounds = &partitioner->range_bounds;
      sne_order_side(plan->range_keys, key_count, batch->columns, partitioner->range_keys);
      sne_order_search(plan->range_keys, key_count, partitioner->range_keys, batch->count,
                       bounds->columns, bounds->count, partitions);
      break;
    }
    case SNE__PLAN__SHUFFLE_OUTPUT__PARTITIONING__ROUND_ROBIN: {
      uint32_t next = partitioner->next_in_turn;
      for (uint32_t i = 0; i < batch->count; i++) {
        partitions[i] = next;
        next = wrap(next + 1, plan->partition_count);
      }
      partitioner->next_in_turn = next;
      break;
    }
    default: {
      const uint32_t seed = SNE_SPARK_HASH_SEED;
      sne_fill(&seed, sizeof seed, batch->count, partitions);
      for (size_t i = 0; i < plan->n_hash_columns; i++) {
        sne_spark_murmur3(&batch->columns[plan->hash_columns[i]], batch->count, partitions);
      }
      positive_modulo(partitions, batch->count, plan->partition_count);
    }
  }
}

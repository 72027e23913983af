// Functions of a row's place in its task: Spark's random numbers, row ids and partition number.
#include "function/number/random.h"

#include "function/hash/spark_hash.h"
#include "function/number/strict_math.h"

#define ROW_ID_BITS 33
#define ARRAY_SEED 0x3C074A61U  // of Scala's MurmurHash3

// The seed's big-endian bytes are hashed.
uint64_t sne_xorshift_seed(int64_t seed, int32_t partition) {
  const uint64_t bytes = __builtin_bswap64((uint64_t)seed + (uint64_t)partition);
  const uint32_t low = sne_murmur3_long(bytes, ARRAY_SEED);
  return (uint64_t)sne_murmur3_long(bytes, low) << 32 | low;
}

static SNE_STATUS open_sequence(sne_binding *binding, uint64_t state) {
  sne_row_sequence *opened;
  SNE_NEW(opened, binding->memory, 1);
  *opened = (sne_row_sequence){state};
  binding->state = opened;
  return SNE_OK;
}

// The option is the seed.
static sne_status bind_generator(sne_binding *binding) {
  return open_sequence(binding, sne_xorshift_seed(binding->plan->options[0], binding->partition));
}

SNE_INLINE double next_uniform(uint64_t *state) {
  return (double)(int64_t)sne_xorshift_next53(state) * 0x1p-53;
}

static sne_status uniform(sne_call *call) {
  sne_row_sequence *generator = call->state;
  uint64_t state = generator->state;
  double *out = call->values;
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = next_uniform(&state);
  generator->state = state;
  return SNE_OK;
}

// The polar method, as java.util.Random specifies it.
static double next_normal(sne_row_sequence *generator) {
  generator->has_spare = !generator->has_spare;
  if (!generator->has_spare) return generator->spare;
  for (;;) {
    const double x = 2 * next_uniform(&generator->state) - 1;
    const double y = 2 * next_uniform(&generator->state) - 1;
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double factor = sqrt(-2 * sne_strict_log(square) / square);
    generator->spare = y * factor;
    return x * factor;
  }
}

static sne_status normal(sne_call *call) {
  double *out = call->values;
  for (uint32_t row = 0; row < call->count; row++) out[row] = next_normal(call->state);
  return SNE_OK;
}

static sne_status bind_row_id(sne_binding *binding) {
  return open_sequence(binding, (uint64_t)binding->partition << ROW_ID_BITS);
}

SNE_VECTORISED static sne_status row_id(sne_call *call) {
  sne_row_sequence *ids = call->state;
  uint64_t *out = call->values;
  const uint64_t first = ids->state;
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = first + row;
  ids->state += call->count;
  return SNE_OK;
}

static sne_status partition_id(sne_call *call) {
  const int32_t partition =
      (int32_t)(((const sne_row_sequence *)call->state)->state >> ROW_ID_BITS);
  int32_t *out = call->values;
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = partition;
  return SNE_OK;
}

const sne_function sne_random_functions[] = {
    {"rand", uniform, bind_generator},
    {"randn", normal, bind_generator},
    {"row_id", row_id, bind_row_id},
    {"partition_id", partition_id, bind_row_id},
    {0},
};

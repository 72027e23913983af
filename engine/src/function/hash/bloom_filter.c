#include "function/hash/bloom_filter.h"

#include <math.h>

#include "function/hash/spark_hash.h"
#include "vector/selection.h"

// A filter is these big-endian ints, then its bits as big-endian longs.
enum { FIELD_VERSION, FIELD_PROBES, FIELD_SEED, FIELD_WORDS, FIELD_COUNT };
#define HEADER_SIZE (FIELD_COUNT * sizeof(uint32_t))
#define VERSION 2
// Rows whose hashes fit on the stack.
#define CHUNK_ROWS 1024U

typedef struct filter_shape {
  uint32_t probes;
  uint32_t seed;
  uint64_t bits;
  uint64_t reciprocal;  // 2^64 / bits, which saves a division per probe
} filter_shape;

static filter_shape make_shape(uint32_t probes, uint32_t seed, uint64_t words) {
  return (filter_shape){probes, seed, words * 64, UINT64_MAX / (words * 64)};
}

static uint32_t serialised_size(filter_shape shape) {
  return (uint32_t)(HEADER_SIZE + shape.bits / 8);
}

static uint32_t header_field(const sne_string *filter, size_t field) {
  return __builtin_bswap32(sne_load32(filter->pointer + field * sizeof(uint32_t)));
}

// A value's probes are the terms of a sequence: `sum + step`, `sum + 2 * step` and so on.
typedef struct sequences {
  int64_t sums[CHUNK_ROWS];
  int32_t steps[CHUNK_ROWS];
} sequences;

SNE_VECTORISED static void start_sequences(const uint64_t *restrict values, uint32_t count,
                                           uint32_t seed, sequences *restrict out) {
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t first = sne_murmur3_long(values[i], seed);
    out->sums[i] = (int64_t)(int32_t)first * INT32_MAX;
    out->steps[i] = (int32_t)sne_murmur3_long(values[i], first);
  }
}

// The next bit of a row's sequence, numbered as the bytes lie in memory.
SNE_INLINE uint64_t next_bit(filter_shape shape, sequences *rows, uint32_t row) {
  const int64_t sum = rows->sums[row] += rows->steps[row];
  const uint64_t term = (uint64_t)(sum < 0 ? ~sum : sum);
  const uint64_t rest = term - (uint64_t)((sne_uint128)term * shape.reciprocal >> 64) * shape.bits;
  return SNE_MIN(rest, rest - shape.bits) ^ 56;
}

// Makes one probe for all rows still in doubt at a time, so that cache misses overlap.
static sne_status probe(sne_call *call) {
  const filter_shape shape = *(const filter_shape *)call->state;
  const uint8_t *bits = ((const sne_string *)call->arguments[0].values)->pointer + HEADER_SIZE;
  const uint64_t *values = call->arguments[1].values;
  uint8_t *found = memset(call->values, 0, call->count);
  sequences rows;
  uint32_t candidates[CHUNK_ROWS];
  for (uint32_t start = 0; start < call->count; start += CHUNK_ROWS) {
    uint32_t count = SNE_MIN(call->count - start, CHUNK_ROWS);
    start_sequences(values + start, count, shape.seed, &rows);
    memcpy(candidates, sne_all_rows(), count * sizeof *candidates);
    for (uint32_t round = 0; round < shape.probes && count; round++) {
      uint8_t is_set[CHUNK_ROWS];
      for (uint32_t i = 0; i < count; i++) {
        const uint64_t bit = next_bit(shape, &rows, candidates[i]);
        is_set[i] = bits[bit / 8] >> (bit % 8) & 1;
      }
      uint32_t kept = 0;
      for (uint32_t i = 0; i < count; i++) {
        candidates[kept] = candidates[i];
        kept += is_set[i];
      }
      count = kept;
    }
    for (uint32_t i = 0; i < count; i++) found[start + candidates[i]] = 1;
  }
  return SNE_OK;
}

static sne_status probe_null_filter(sne_call *call) {
  memset(call->values, 0, call->count);
  return SNE_OK;
}

sne_status sne_bloom_filter_bind_probe(sne_binding *binding) {
  const sne_vector *argument = &binding->arguments[0];
  if (!argument->is_constant) return SNE_OK;
  if (sne_vector_is_null(argument, 0)) {
    binding->kernel = probe_null_filter;
    return SNE_OK;
  }
  const sne_string *filter = argument->values;
  if (filter->length <= HEADER_SIZE || header_field(filter, FIELD_VERSION) != VERSION)
    return SNE_OK;
  const uint64_t words = header_field(filter, FIELD_WORDS);
  const uint32_t probes = header_field(filter, FIELD_PROBES);
  if (filter->length != HEADER_SIZE + words * 8 || probes > INT32_MAX) return SNE_OK;
  filter_shape *shape;
  SNE_NEW(shape, binding->memory, 1);
  *shape = make_shape(probes, header_field(filter, FIELD_SEED), words);
  binding->state = shape;
  binding->kernel = probe;
  return SNE_OK;
}

// The aggregate. Its state points to a serialised filter, once it has seen a row.

static filter_shape shape_of(const sne_aggregate *aggregate) {
  const int64_t items = aggregate->plan->options[0];
  const int64_t bits = aggregate->plan->options[1];
  const long probes = lround((double)bits / (double)items * M_LN2);
  return make_shape((uint32_t)SNE_MAX(probes, 1), 0, (uint64_t)(bits + 63) / 64);
}

static sne_status ensure_filter(filter_shape shape, sne_arena *arena, uint8_t **filter) {
  if (*filter) return SNE_OK;
  SNE_ASSIGN(*filter, sne_arena_allocate_zeroed(arena, serialised_size(shape)));
  const uint32_t header[FIELD_COUNT] = {VERSION, shape.probes, shape.seed,
                                        (uint32_t)(shape.bits / 64)};
  for (size_t i = 0; i < FIELD_COUNT; i++) ((uint32_t *)*filter)[i] = __builtin_bswap32(header[i]);
  return SNE_OK;
}

static uint32_t state_size(const sne_aggregate *aggregate SNE_UNUSED) { return sizeof(uint8_t *); }

static sne_status update(const sne_aggregate *aggregate, const sne_vector *arguments,
                         uint32_t count, sne_states states) {
  const filter_shape shape = shape_of(aggregate);
  const uint64_t *values = arguments[0].values;
  sequences rows;
  for (uint32_t start = 0; start < count; start += CHUNK_ROWS) {
    const uint32_t chunk = SNE_MIN(count - start, CHUNK_ROWS);
    start_sequences(values + start, chunk, shape.seed, &rows);
    for (uint32_t i = 0; i < chunk; i++) {
      if (sne_vector_is_null(&arguments[0], start + i)) continue;
      uint8_t **filter = sne_state_of(states, start + i);
      SNE_TRY(ensure_filter(shape, aggregate->heap, filter));
      uint8_t *bits = *filter + HEADER_SIZE;
      for (uint32_t round = 0; round < shape.probes; round++) {
        const uint64_t bit = next_bit(shape, &rows, i);
        bits[bit / 8] |= 1U << (bit % 8);
      }
    }
  }
  return SNE_OK;
}

SNE_VECTORISED static void unite(uint8_t *restrict bits, const uint8_t *restrict other,
                                 size_t size) {
  for (size_t i = 0; i < size; i++) bits[i] |= other[i];
}

static sne_status merge(const sne_aggregate *aggregate, const sne_vector *arguments, uint32_t count,
                        sne_states states) {
  const filter_shape shape = shape_of(aggregate);
  const sne_string *others = arguments[0].values;
  for (uint32_t i = 0; i < count; i++) {
    if (sne_vector_is_null(&arguments[0], i)) continue;
    uint8_t **filter = sne_state_of(states, i);
    SNE_TRY(ensure_filter(shape, aggregate->heap, filter));
    if (others[i].length != serialised_size(shape) ||
        memcmp(others[i].pointer, *filter, HEADER_SIZE) != 0) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "Bloom filters of different shapes cannot be merged");
    }
    unite(*filter + HEADER_SIZE, others[i].pointer + HEADER_SIZE, shape.bits / 8);
  }
  return SNE_OK;
}

static sne_status finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                         sne_arena *scratch, sne_vector *outputs) {
  const filter_shape shape = shape_of(aggregate);
  sne_string *filters;
  SNE_SCRATCH(filters, scratch, count);
  uint8_t *empty = NULL;
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *filter = *(uint8_t **)(states.base + i * states.stride);
    if (!filter) SNE_TRY(ensure_filter(shape, scratch, &empty));
    filters[i] = sne_string_view(filter ? filter : empty, serialised_size(shape));
  }
  outputs[0] = (sne_vector){.type = &aggregate->outputs[0], .values = filters};
  return SNE_OK;
}

const sne_aggregate_function sne_bloom_filter_aggregate = {"bloom_filter", state_size, update,
                                                           merge, finish};

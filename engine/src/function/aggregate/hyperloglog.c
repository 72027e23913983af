// approx_count_distinct: HyperLogLog++ over xxhash64 values, with Spark's registers and estimate.
// The option is the precision. The outputs are the state's words, each of ten 6-bit registers.
#include <math.h>

#include "function/aggregate/loops.h"
#include "function/row_kernel.h"

#define REGISTER_BITS 6
#define REGISTER_MASK UINT64_C(63)
#define WORD_REGISTERS 10
#define NEIGHBOURS 6  // the points of the bias table that an estimate averages

static sne_status update(const sne_aggregate *aggregate, const sne_vector *hashes, uint32_t count,
                         sne_states states) {
  const uint32_t precision = (uint32_t)aggregate->plan->options[0];
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(hashes, row)) continue;
    const uint64_t hash = ((const uint64_t *)hashes->values)[row];
    const uint32_t index = (uint32_t)(hash >> (64 - precision));
    const uint64_t rank =
        1U + (uint32_t)__builtin_clzll(hash << precision | 1ULL << (precision - 1));
    uint64_t *word = (uint64_t *)sne_state_of(states, row) + index / WORD_REGISTERS;
    const uint32_t shift = index % WORD_REGISTERS * REGISTER_BITS;
    const uint64_t old = *word >> shift & REGISTER_MASK;
    if (rank > old) *word += (rank - old) << shift;
  }
  return SNE_OK;
}

static sne_status merge(const sne_aggregate *aggregate, const sne_vector *words, uint32_t count,
                        sne_states states) {
  for (uint32_t row = 0; row < count; row++) {
    uint64_t *state = sne_state_of(states, row);
    for (uint32_t i = 0; i < aggregate->output_count; i++) {
      const uint64_t other = ((const uint64_t *)words[i].values)[row];
      if (!other) continue;
      uint64_t greatest = 0;
      for (uint32_t shift = 0; shift < WORD_REGISTERS * REGISTER_BITS; shift += REGISTER_BITS) {
        greatest |= SNE_MAX(state[i] & REGISTER_MASK << shift, other & REGISTER_MASK << shift);
      }
      state[i] = greatest;
    }
  }
  return SNE_OK;
}

const sne_aggregate_function sne_hyperloglog_aggregate = {"hyperloglog", sne_states_words_size,
                                                          update, merge, sne_states_words};

static double table_at(ProtobufCBinaryData table, size_t index) {
  double value;
  memcpy(&value, table.data + index * sizeof value, sizeof value);
  return value;
}

// Java's binary search: the table is not quite in order, so another would end elsewhere.
static size_t nearest_estimate(ProtobufCBinaryData estimates, double raw) {
  int64_t low = 0, high = (int64_t)(estimates.len / sizeof(double)) - 1;
  while (low <= high) {
    const int64_t middle = (low + high) / 2;
    const double estimate = table_at(estimates, (size_t)middle);
    if (estimate == raw) return (size_t)middle;
    if (estimate < raw) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return (size_t)low;
}

static double bias_of(double raw, ProtobufCBinaryData estimates, ProtobufCBinaryData biases) {
  const size_t count = estimates.len / sizeof(double);
  size_t low = SNE_MAX(nearest_estimate(estimates, raw) + 1, NEIGHBOURS) - NEIGHBOURS;
  size_t high = SNE_MIN(low + NEIGHBOURS, count);
  for (; high < count; low++, high++) {
    const double entering = raw - table_at(estimates, high),
                 leaving = raw - table_at(estimates, low);
    if (entering * entering >= leaving * leaving) break;
  }
  double sum = 0;
  for (size_t i = low; i < high; i++) sum += table_at(biases, i);
  return sum / (double)(high - low);
}

// The arguments are the words. The options are the precision and the count up to which linear
// counting is used; the tables are raw estimates and their biases.
static sne_row_outcome estimate_row(sne_call *call, uint32_t row) {
  const uint32_t precision = (uint32_t)call->plan->options[0];
  const double m = (double)(1U << precision);
  double inverse_sum = 0;
  uint32_t empty = 0;
  for (uint32_t i = 0; i < 1U << precision; i++) {
    const uint64_t word = SNE_ARGUMENT(uint64_t, call, i / WORD_REGISTERS, row);
    const uint64_t rank = word >> i % WORD_REGISTERS * REGISTER_BITS & REGISTER_MASK;
    inverse_sum += 1.0 / (double)(UINT64_C(1) << rank);
    empty += !rank;
  }
  static const double small_alphas[] = {0.673, 0.697, 0.709};
  const double alpha = precision <= 6 ? small_alphas[precision - 4] : 0.7213 / (1 + 1.079 / m);
  const double raw = alpha * m * m / inverse_sum;
  double estimate = empty ? m * log(m / empty) : 0;
  if (!empty || (estimate > (double)call->plan->options[1] && raw > 2.5 * m)) {
    estimate = raw < 5 * m ? raw - bias_of(raw, call->plan->tables[0], call->plan->tables[1]) : raw;
  }
  SNE_RESULT(int64_t, call, row) = llround(estimate);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(estimate)

const sne_function sne_hyperloglog_functions[] = {{"hyperloglog_estimate", estimate}, {0}};

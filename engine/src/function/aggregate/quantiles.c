// percentile_approx: Greenwald and Khanna's summary, which is filled, compressed and merged at the
// moments and by the rules that Spark's is, so that it keeps the same samples. The option is the
// accuracy. The output is Spark's buffer: a header and the samples, all big-endian.
#include <math.h>

#include "function/aggregate/loops.h"
#include "function/row_kernel.h"
#include "vector/nested.h"
#include "vector/radix_sort.h"

#define MAX_PENDING 50000
#define COMPRESS_THRESHOLD 10000
#define HEADER_SIZE 24  // the threshold, the relative error, the count, and how many samples

typedef struct sample {
  double value;
  int64_t gap;    // its least rank, less that of the sample before
  int64_t delta;  // its greatest rank, less its least
} sample;

typedef struct summary {
  sample *samples;
  uint64_t *pending;  // values not yet among the samples, as words
  int64_t count;      // of the values that the samples stand for
  uint32_t sample_count, sample_capacity;
  uint32_t pending_count, pending_capacity;
  uint64_t needs_compressing;
} summary;

static uint32_t summary_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(summary); }

static double relative_error(const int64_t *options) { return 1.0 / (double)options[0]; }

// Moves the samples up by `extra` places, so that others can be merged in from the front.
static SNE_STATUS make_room(summary *self, uint32_t extra, sne_arena *arena, const sample **old) {
  const sample *samples = self->samples;
  const size_t needed = (size_t)self->sample_count + extra;
  if (needed > INT32_MAX / sizeof(sample)) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a summary of quantiles exceeds Spark's 2 GB");
  }
  if (needed > self->sample_capacity) {
    self->sample_capacity = (uint32_t)SNE_MAX(needed, 2 * (size_t)self->sample_capacity);
    SNE_SCRATCH(self->samples, arena, self->sample_capacity);
  }
  if (self->sample_count)
    memmove(self->samples + extra, samples, self->sample_count * sizeof *samples);
  *old = self->samples + extra;
  self->sample_count += extra;
  return SNE_OK;
}

// There is room for as many words again after the pending ones.
static SNE_STATUS insert_pending(summary *self, double error, sne_arena *arena) {
  const uint32_t count = self->pending_count;
  if (!count) return SNE_OK;
  sne_radix_sort(self->pending, self->pending + count, count, 0);
  const sample *old;
  SNE_TRY(make_room(self, count, arena, &old));
  const sample *end = self->samples + self->sample_count;
  sample *out = self->samples;
  for (uint32_t i = 0; i < count; i++) {
    const double value = sne_word_to_double(self->pending[i]);
    while (old < end && old->value <= value) *out++ = *old++;
    self->count++;
    const bool is_extreme = out == self->samples || (old == end && i == count - 1);
    *out++ = (sample){value, 1, is_extreme ? 0 : (int64_t)(2 * error * (double)self->count)};
  }
  self->pending_count = 0;
  return SNE_OK;
}

// From the greatest sample down, each takes in its predecessors while the error allows.
static void compress(summary *self, double error) {
  self->needs_compressing = false;
  if (self->sample_count < 2) return;
  const double threshold = 2 * error * (double)self->count;
  sample *kept = self->samples + self->sample_count - 1;
  for (const sample *next = kept - 1; next > self->samples; next--) {
    if ((double)(next->gap + kept->gap + kept->delta) < threshold) {
      kept->gap += next->gap;
    } else {
      *--kept = *next;
    }
  }
  const uint32_t keeps_least = self->samples->value <= kept->value;
  const size_t count = (size_t)(self->samples + self->sample_count - kept);
  memmove(self->samples + keeps_least, kept, count * sizeof *kept);
  self->sample_count = keeps_least + (uint32_t)count;
}

static SNE_STATUS settle(summary *self, double error, sne_arena *arena) {
  if (!self->needs_compressing) return SNE_OK;
  SNE_TRY(insert_pending(self, error, arena));
  compress(self, error);
  return SNE_OK;
}

static SNE_STATUS move_pending(summary *self, uint32_t capacity, sne_arena *arena) {
  const uint64_t *old = self->pending;
  self->pending_capacity = capacity;
  SNE_SCRATCH(self->pending, arena, 2 * (size_t)capacity);
  if (self->pending_count) memcpy(self->pending, old, self->pending_count * sizeof *old);
  return SNE_OK;
}

static sne_status update(const sne_aggregate *aggregate, const sne_vector *values, uint32_t count,
                         sne_states states) {
  const double error = relative_error(aggregate->plan->options);
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(values, row)) continue;
    summary *self = sne_state_of(states, row);
    if (self->pending_count == self->pending_capacity) {
      SNE_TRY(move_pending(self, SNE_MIN(4 * self->pending_capacity + 4, MAX_PENDING),
                           aggregate->heap));
    }
    self->pending[self->pending_count++] =
        sne_double_to_word(((const double *)values->values)[row]);
    self->needs_compressing = true;
    if (self->pending_count < MAX_PENDING) continue;
    SNE_TRY(insert_pending(self, error, aggregate->heap));
    if (self->sample_count >= COMPRESS_THRESHOLD) compress(self, error);
  }
  return SNE_OK;
}

static void swap_words(void *to, const void *from, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    sne_store64((uint8_t *)to + at, __builtin_bswap64(sne_load64((const uint8_t *)from + at)));
  }
}

typedef struct encoded {
  const uint8_t *samples;
  uint32_t sample_count;
  int64_t count;
} encoded;

static encoded decode(const sne_string *buffer) {
  if (buffer->length < HEADER_SIZE) return (encoded){0};
  return (encoded){buffer->pointer + HEADER_SIZE,
                   (uint32_t)((buffer->length - HEADER_SIZE) / sizeof(sample)),
                   (int64_t)__builtin_bswap64(sne_load64(buffer->pointer + 12))};
}

static sample sample_at(const encoded *from, size_t index) {
  sample decoded;
  swap_words(&decoded, from->samples + index * sizeof decoded, sizeof decoded);
  return decoded;
}

static SNE_STATUS merge_one(summary *self, const encoded *other, double error, sne_arena *arena) {
  SNE_TRY(settle(self, error, arena));
  if (!other->count) return SNE_OK;
  const sample *first;
  SNE_TRY(make_room(self, other->sample_count, arena, &first));
  const sample *own = first, *end = self->samples + self->sample_count;
  // Once both sides have begun, a rank is also as unsure as those of the other side are.
  const int64_t own_doubt = (int64_t)(2 * error * (double)other->count);
  const int64_t other_doubt = (int64_t)(2 * error * (double)self->count);
  sample *out = self->samples;
  for (uint32_t i = 0; i < other->sample_count; i++) {
    sample next = sample_at(other, i);
    for (; own < end && own->value < next.value; own++) {
      *out++ = (sample){own->value, own->gap, own->delta + (i ? own_doubt : 0)};
    }
    if (own > first && own < end) next.delta += other_doubt;
    *out++ = next;
  }
  const bool had_values = self->count;
  self->count += other->count;
  if (had_values) compress(self, error);
  return SNE_OK;
}

static sne_status merge(const sne_aggregate *aggregate, const sne_vector *buffers, uint32_t count,
                        sne_states states) {
  for (uint32_t row = 0; row < count; row++) {
    if (sne_vector_is_null(buffers, row)) continue;
    const encoded other = decode(sne_vector_at(buffers, row));
    SNE_TRY(merge_one(sne_state_of(states, row), &other, relative_error(aggregate->plan->options),
                      aggregate->heap));
  }
  return SNE_OK;
}

static SNE_STATUS encode(summary copy, double error, sne_arena *scratch, sne_string *buffer) {
  if (copy.needs_compressing) {
    const sample *moved;
    copy.sample_capacity = 0;
    SNE_TRY(make_room(&copy, 0, scratch, &moved));
    SNE_TRY(move_pending(&copy, copy.pending_count, scratch));
    SNE_TRY(settle(&copy, error, scratch));
  }
  const size_t size = HEADER_SIZE + copy.sample_count * sizeof(sample);
  uint8_t *out;
  SNE_TRY(sne_nested_allocate(size, scratch, &out));
  const uint32_t threshold = __builtin_bswap32(COMPRESS_THRESHOLD);
  const uint32_t sample_count = __builtin_bswap32(copy.sample_count);
  memcpy(out, &threshold, 4);
  swap_words(out + 4, &error, 8);
  swap_words(out + 12, &copy.count, 8);
  memcpy(out + 20, &sample_count, 4);
  swap_words(out + HEADER_SIZE, copy.samples, size - HEADER_SIZE);
  *buffer = sne_string_view(out, (uint32_t)size);
  return SNE_OK;
}

static sne_status finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                         sne_arena *scratch, sne_vector *outputs) {
  sne_string *buffers;
  SNE_SCRATCH(buffers, scratch, count);
  for (size_t row = 0; row < count; row++) {
    SNE_TRY(encode(*(const summary *)(states.base + row * states.stride),
                   relative_error(aggregate->plan->options), scratch, &buffers[row]));
  }
  *outputs = (sne_vector){aggregate->outputs, buffers};
  return SNE_OK;
}

const sne_aggregate_function sne_quantiles_aggregate = {"quantiles", summary_size, update, merge,
                                                        finish};

// The fractions ascend, and each search goes on from where the last one ended.
static void query(const encoded *from, double error, const uint8_t *fractions,
                  const int64_t *positions, uint32_t count, double *results) {
  const uint32_t last = from->sample_count - 1;
  int64_t widest = 0;
  for (uint32_t i = 0; i <= last; i++) {
    const sample each = sample_at(from, i);
    widest = SNE_MAX(widest, each.gap + each.delta);
  }
  const int64_t slack = widest / 2;
  uint32_t index = 0;
  int64_t least_rank = sample_at(from, 0).gap;
  for (uint32_t i = 0; i < count; i++) {
    double fraction;
    memcpy(&fraction, fractions + i * sizeof fraction, sizeof fraction);
    const int64_t rank = (int64_t)ceil(fraction * (double)from->count);
    const bool is_inner = fraction > error && fraction < 1 - error;
    while (
        is_inner && index < last &&
        (least_rank + sample_at(from, index).delta - slack > rank || rank > least_rank + slack)) {
      least_rank += sample_at(from, ++index).gap;
    }
    results[positions[i]] = sample_at(from, is_inner ? index : fraction <= error ? 0 : last).value;
  }
}

// Doubles, or arrays of them. The table is the fractions, in order; the options are the accuracy,
// and then each fraction's place in the result.
static sne_row_outcome quantile_row(sne_call *call, uint32_t row) {
  const encoded from = decode(&SNE_ARGUMENT(sne_string, call, 0, row));
  const uint32_t bounds[] = {0, (uint32_t)call->plan->n_options - 1};
  if (!from.count || !bounds[1]) return SNE_ROW_NULL;
  const bool is_array = call->type->kind == SNE_ARRAY;
  double *results = is_array ? sne_arena_allocate(call->scratch, bounds[1] * sizeof *results)
                             : &SNE_RESULT(double, call, row);
  if (!results) return SNE_ROW_NO_MEMORY;
  query(&from, relative_error(call->plan->options), call->plan->tables[0].data,
        call->plan->options + 1, bounds[1], results);
  const sne_lists list = {bounds, {call->type->children, results}};
  return !is_array || sne_arrays_pack(&list, 1, call->scratch,
                                      &SNE_RESULT(sne_string, call, row)) == SNE_OK
             ? SNE_ROW_DONE
             : SNE_ROW_NO_MEMORY;
}
SNE_ROW_KERNEL(quantile)

const sne_function sne_quantile_functions[] = {{"quantile", quantile}, {0}};

// Sample: keeps, or repeats, rows at random. A row's fate depends on how many came before it, so
// these take no filters.
#include "function/number/sampler.h"
#include "operator/operator.h"
#include "vector/selection.h"

typedef struct sample {
  sne_operator base;
  sne_bernoulli sampler;
  uint32_t drawn;  // flags that no row has used yet
  uint8_t is_kept[2 * SNE_BATCH_ROWS];
  uint32_t rows[SNE_BATCH_ROWS + SNE_PADDING];
} sample;

static sne_status open_sample(sne_operator *base) {
  const Sne__Plan__Sample *plan = base->node->sample;
  sne_bernoulli_init(&((sample *)base)->sampler, plan->seed, base->context->partition,
                     plan->lower_bound, plan->upper_bound);
  return SNE_OK;
}

static uint32_t choose_rows(sample *self, uint32_t count) {
  if (self->drawn < count) {
    sne_bernoulli_draw(&self->sampler, self->is_kept + self->drawn);
    self->drawn += SNE_BATCH_ROWS;
  }
  const uint32_t kept = sne_flags_to_rows(self->is_kept, count, true, self->rows);
  self->drawn -= count;
  memmove(self->is_kept, self->is_kept + count, self->drawn);
  return kept;
}

static sne_status next_sampled(sne_operator *base, sne_batch *batch) {
  sample *self = (sample *)base;
  for (;;) {
    sne_batch input;
    SNE_TRY(sne_operator_next(base->children[0], &input));
    if (!input.count) return SNE_OK;
    const uint32_t kept = choose_rows(self, input.count);
    if (kept) return sne_batch_select(&input, self->rows, kept, &base->scratch, batch);
  }
}

const sne_operator_class sne_sample_class = {
    .size = sizeof(sample), .open = open_sample, .next = next_sampled};

// With replacement

// Most rows have no more copies than this, and writing that many for each needs no branch.
#define FEW_COPIES 4

typedef struct resample {
  sne_operator base;
  sne_poisson sampler;
  sne_batch input;
  uint32_t row;                     // of `input`
  uint32_t copies[SNE_BATCH_ROWS];  // that are still to be given
  uint32_t rows[SNE_BATCH_ROWS + SNE_PADDING];
} resample;

static sne_status open_resample(sne_operator *base) {
  const Sne__Plan__Resample *plan = base->node->resample;
  sne_poisson_init(&((resample *)base)->sampler, plan->seed, base->context->partition, plan->mean,
                   plan->threshold);
  return SNE_OK;
}

static uint32_t repeat_rows(resample *self) {
  uint32_t count = 0;
  uint32_t row = self->row;
  for (; row < self->input.count; row++) {
    const uint32_t taken = SNE_MIN(self->copies[row], SNE_BATCH_ROWS - count);
    uint32_t *rows = self->rows + count;
    for (uint32_t i = 0; i < FEW_COPIES; i++) rows[i] = row;
    for (uint32_t i = FEW_COPIES; i < taken; i++) rows[i] = row;
    count += taken;
    self->copies[row] -= taken;
    if (self->copies[row]) break;
  }
  self->row = row;
  return count;
}

static sne_status next_resampled(sne_operator *base, sne_batch *batch) {
  resample *self = (resample *)base;
  for (;;) {
    const uint32_t count = repeat_rows(self);
    if (count) return sne_batch_select(&self->input, self->rows, count, &base->scratch, batch);
    self->row = 0;
    SNE_TRY(sne_operator_next(base->children[0], &self->input));
    if (!self->input.count) return SNE_OK;
    sne_poisson_draw(&self->sampler, self->input.count, self->copies);
  }
}

const sne_operator_class sne_resample_class = {
    .size = sizeof(resample), .open = open_resample, .next = next_resampled};

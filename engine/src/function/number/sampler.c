#include "function/number/sampler.h"

#include <math.h>

#include "function/number/random.h"

// Each step of XORShift waits for the one before. But a step is linear in the state's bits, so any
// number of steps is one product with a matrix, and parts of a batch can be drawn side by side.
#define LANES 16
#define LANE_ROWS (SNE_BATCH_ROWS / LANES)

// What each bit of the state becomes after the draws of one lane.
static uint64_t lane_jump[64];

__attribute__((constructor)) static void fill_lane_jump(void) {
  for (uint32_t bit = 0; bit < SNE_LENGTH(lane_jump); bit++) {
    lane_jump[bit] = UINT64_C(1) << bit;
    for (uint32_t row = 0; row < LANE_ROWS; row++) sne_xorshift_next53(&lane_jump[bit]);
  }
}

SNE_INLINE uint64_t skip_lane(uint64_t state) {
  uint64_t after = 0;
  for (uint64_t bit = 0; bit < 64; bit++) after ^= lane_jump[bit] & -(state >> bit & 1);
  return after;
}

// The least draw that is not below `bound`.
static uint64_t least_draw(double bound) { return (uint64_t)ceil(fmax(bound, 0) * 0x1p53); }

void sne_bernoulli_init(sne_bernoulli *self, int64_t seed, int32_t partition, double lower,
                        double upper) {
  *self = (sne_bernoulli){sne_xorshift_seed(seed, partition), least_draw(lower), least_draw(upper)};
}

SNE_VECTORISED static void draw_lanes(sne_bernoulli *self, uint8_t *is_kept) {
  const uint64_t low = self->low;
  const uint64_t high = self->high;
  uint64_t states[LANES];
  for (size_t lane = 0; lane < LANES; lane++) {
    states[lane] = self->state;
    self->state = skip_lane(self->state);
  }
  for (size_t first = 0; first < LANE_ROWS; first += 8) {
    uint64_t flags[LANES] = {0};
    for (size_t row = 0; row < 8; row++) {
#pragma GCC unroll 1  // else it is unrolled before it can be vectorised
      for (size_t lane = 0; lane < LANES; lane++) {
        const uint64_t draw = sne_xorshift_next53(&states[lane]);
        flags[lane] = flags[lane] >> 8 | ((draw - high) & ~(draw - low)) >> 63 << 56;
      }
    }
    for (size_t lane = 0; lane < LANES; lane++) {
      sne_store64(is_kept + lane * LANE_ROWS + first, flags[lane]);
    }
  }
}

void sne_bernoulli_draw(sne_bernoulli *self, uint8_t *is_kept) { draw_lanes(self, is_kept); }

// One `nextLong` of a java.util.Random goes to each partition in turn.
static uint64_t partition_seed(int64_t seed, int32_t partition) {
  const uint64_t multiplier = 0x5DEECE66D;
  uint64_t state = (uint64_t)seed ^ multiplier;
  uint64_t drawn = 0;
  for (int64_t half = 0; half < 2 * ((int64_t)partition + 1); half++) {
    state = state * multiplier + 11;
    drawn = (half % 2 ? drawn << 32 : 0) + (uint64_t)(int32_t)(state >> 16);
  }
  return drawn;
}

// The generator is WELL19937c, seeded as Commons Math does. Its ring of words is laid out as a
// window that slides down an array, and so needs no wrapping.
static uint32_t *well_start(sne_poisson *self) { return self->words + 2 * SNE_POISSON_UNIFORMS; }

SNE_INLINE uint32_t well_step(uint32_t *window) {
  const uint32_t oldest =
      (window[SNE_WELL_WORDS - 1] & 0x80000000U) | (window[SNE_WELL_WORDS - 2] & 0x7FFFFFFFU);
  const uint32_t near = window[0] ^ window[0] << 25 ^ window[70] ^ window[70] >> 27;
  const uint32_t far = window[179] >> 9 ^ window[449] ^ window[449] >> 1;
  const uint32_t both = near ^ far;
  uint32_t word = oldest ^ near << 9 ^ far << 21 ^ both >> 21;
  window[0] = both;
  window[-1] = word;
  word ^= word << 7 & 0xE46E1700U;
  return word ^ (word << 15 & 0x9B868000U);
}

static void refill_uniforms(sne_poisson *self) {
  uint32_t *window = well_start(self);
  for (size_t i = 0; i < SNE_POISSON_UNIFORMS; i++, window -= 2) {
    const int64_t high = well_step(window) >> 6;
    self->uniforms[i] = (double)(high << 26 | well_step(window - 1) >> 6) * 0x1p-52;
  }
  memcpy(well_start(self), window, SNE_WELL_WORDS * sizeof *window);
}

void sne_poisson_init(sne_poisson *self, int64_t seed, int32_t partition, double mean,
                      double threshold) {
  self->threshold = threshold;
  self->most_copies = (uint32_t)ceil(1000 * mean);
  self->used = SNE_POISSON_UNIFORMS;
  const uint64_t own_seed = partition_seed(seed, partition);
  uint32_t *words = well_start(self);
  words[0] = (uint32_t)(own_seed >> 32);
  words[1] = (uint32_t)own_seed;
  for (uint32_t i = 2; i < SNE_WELL_WORDS; i++) {
    const int32_t earlier = (int32_t)words[i - 2];
    words[i] = 1812433253U * (uint32_t)(earlier ^ earlier >> 30) + i;
  }
}

// A row has as many copies as uniform values can be multiplied before they fall below the
// threshold.
void sne_poisson_draw(sne_poisson *self, uint32_t count, uint32_t *copies) {
  uint32_t used = self->used;
  for (uint32_t row = 0; row < count; row++) {
    uint32_t found = 0;
    for (double product = 1; found < self->most_copies; found++) {
      if (SNE_UNLIKELY(used == SNE_POISSON_UNIFORMS)) {
        refill_uniforms(self);
        used = 0;
      }
      product *= self->uniforms[used++];
      if (product < self->threshold) break;
    }
    copies[row] = found;
  }
  self->used = used;
}

// Spark's two ways of sampling a partition's rows, with the same draws for the same seed.
#ifndef SNE_FUNCTION_NUMBER_SAMPLER_H
#define SNE_FUNCTION_NUMBER_SAMPLER_H

#include "vector/vector.h"

// Without replacement: a row is kept if its value of `rand(seed)` is within bounds.
typedef struct sne_bernoulli {
  uint64_t state;
  uint64_t low;  // these two in units of 2^-53
  uint64_t high;
} sne_bernoulli;

// `lower` is inclusive and `upper` is not.
void sne_bernoulli_init(sne_bernoulli *self, int64_t seed, int32_t partition, double lower,
                        double upper);
// Flags which of the next SNE_BATCH_ROWS rows are kept.
void sne_bernoulli_draw(sne_bernoulli *self, uint8_t *is_kept);

#define SNE_WELL_WORDS 624
#define SNE_POISSON_UNIFORMS 1024

// With replacement: the number of a row's copies has a Poisson distribution.
typedef struct sne_poisson {
  double threshold;
  uint32_t most_copies;
  uint32_t used;  // of `uniforms`
  double uniforms[SNE_POISSON_UNIFORMS];
  uint32_t words[2 * SNE_POISSON_UNIFORMS + SNE_WELL_WORDS];
} sne_poisson;

// `mean` is above 0 and below 40, where Spark turns to another method. `threshold` is e^-mean.
void sne_poisson_init(sne_poisson *self, int64_t seed, int32_t partition, double mean,
                      double threshold);
// Gives the number of copies of each of the next rows.
void sne_poisson_draw(sne_poisson *self, uint32_t count, uint32_t *copies);

#endif

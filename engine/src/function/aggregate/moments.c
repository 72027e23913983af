// Central moments and co-moments. Each step is in the order of Spark's, so that the bits agree.
// A state is its outputs: a double for each. The option says that a merge with an empty state is
// a copy, as it is since Spark 4.3; before, it can overflow.
#include "function/aggregate/loops.h"

// Applies `step` to each row's state, of `size` doubles, and a copy of its `width` arguments.
// With `skips_empty` those are a state too, and there is no step if either has counted nothing.
SNE_INLINE void each_row(const sne_vector *arguments, uint32_t width, uint32_t count,
                         sne_states states, uint32_t size, bool skips_empty,
                         void (*step)(double *state, const double *input, uint32_t size)) {
  enum { MAX_SIZE = 6 };
  const uint8_t *first_nulls = sne_flags_or_none(arguments[0].nulls);
  const uint8_t *last_nulls = sne_flags_or_none(arguments[width - 1].nulls);
  double lone[MAX_SIZE];
  if (!states.groups) memcpy(lone, states.base, size * sizeof(double));
  for (uint32_t row = 0; row < count; row++) {
    if (first_nulls[row] | last_nulls[row]) continue;
    double input[MAX_SIZE];
    for (uint32_t i = 0; i < width; i++) input[i] = ((const double *)arguments[i].values)[row];
    if (skips_empty) {
      double *state = states.groups ? sne_state_of(states, row) : lone;
      if (state[0] == 0) {
        memcpy(state, input, size * sizeof(double));
      } else if (input[0] != 0) {
        step(state, input, size);
      }
    } else if (states.groups) {
      step(sne_state_of(states, row), input, size);
    } else {
      step(lone, input, size);
    }
  }
  if (!states.groups) memcpy(states.base, lone, size * sizeof(double));
}

// moments(x): the count, the mean, and the sums of the second and perhaps third and fourth powers.

enum { N, MEAN, M2, M3, M4 };

SNE_INLINE void add_value(double *state, const double *x, uint32_t size) {
  state[N] += 1;
  const double delta = *x - state[MEAN];
  const double step = delta / state[N];
  state[MEAN] += step;
  state[M2] += delta * (delta - step);
  if (size <= M3) return;
  state[M3] = state[M3] - 3 * step * state[M2] + delta * (delta * delta - step * step);
  if (size <= M4) return;
  state[M4] = state[M4] - 4 * step * state[M3] - 6 * (step * step) * state[M2] +
              delta * (delta * (delta * delta) - step * (step * step));
}

SNE_INLINE void add_moments(double *state, const double *other, uint32_t size) {
  const double n1 = state[N], n2 = other[N];
  const double delta = other[MEAN] - state[MEAN];
  const double step = n1 + n2 == 0 ? 0 : delta / (n1 + n2);
  if (size > M4) {
    state[M4] = state[M4] + other[M4] +
                step * step * step * delta * n1 * n2 * (n1 * n1 - n1 * n2 + n2 * n2) +
                6 * step * step * (n1 * n1 * other[M2] + n2 * n2 * state[M2]) +
                4 * step * (n1 * other[M3] - n2 * state[M3]);
  }
  if (size > M3) {
    state[M3] = state[M3] + other[M3] + step * step * delta * n1 * n2 * (n1 - n2) +
                3 * step * (n1 * other[M2] - n2 * state[M2]);
  }
  state[M2] = state[M2] + other[M2] + delta * step * n1 * n2;
  state[MEAN] += step * n2;
  state[N] = n1 + n2;
}

static sne_status moments_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                                 uint32_t count, sne_states states) {
  switch (aggregate->output_count) {
    case M2 + 1: each_row(arguments, 1, count, states, M2 + 1, false, add_value); break;
    case M3 + 1: each_row(arguments, 1, count, states, M3 + 1, false, add_value); break;
    default: each_row(arguments, 1, count, states, M4 + 1, false, add_value);
  }
  return SNE_OK;
}

static sne_status moments_merge(const sne_aggregate *aggregate, const sne_vector *arguments,
                                uint32_t count, sne_states states) {
  const bool skips_empty = aggregate->plan->options[0];
  switch (aggregate->output_count) {
    case M2 + 1:
      each_row(arguments, M2 + 1, count, states, M2 + 1, skips_empty, add_moments);
      break;
    case M3 + 1:
      each_row(arguments, M3 + 1, count, states, M3 + 1, skips_empty, add_moments);
      break;
    default: each_row(arguments, M4 + 1, count, states, M4 + 1, skips_empty, add_moments);
  }
  return SNE_OK;
}

const sne_aggregate_function sne_moments_aggregate = {
    "moments", sne_states_words_size, moments_update, moments_merge, sne_states_words};

// covariance(x, y): the count, the two means, the co-moment and, for a correlation, the two second
// moments.

enum { X_MEAN = 1, Y_MEAN, XY, XX, YY };

SNE_INLINE void add_pair(double *state, const double *pair, uint32_t size) {
  const double x = pair[0], y = pair[1];
  const double dx = x - state[X_MEAN], dy = y - state[Y_MEAN];
  state[N] += 1;
  state[X_MEAN] += dx / state[N];
  state[Y_MEAN] += dy / state[N];
  state[XY] += dx * (y - state[Y_MEAN]);
  if (size <= XX) return;
  state[XX] += dx * (x - state[X_MEAN]);
  state[YY] += dy * (y - state[Y_MEAN]);
}

SNE_INLINE void add_pairs(double *state, const double *other, uint32_t size) {
  const double n1 = state[N], n2 = other[N];
  const double dx = other[X_MEAN] - state[X_MEAN], dy = other[Y_MEAN] - state[Y_MEAN];
  const double x_step = n1 + n2 == 0 ? 0 : dx / (n1 + n2);
  const double y_step = n1 + n2 == 0 ? 0 : dy / (n1 + n2);
  state[N] = n1 + n2;
  state[X_MEAN] += x_step * n2;
  state[Y_MEAN] += y_step * n2;
  state[XY] = state[XY] + other[XY] + dx * y_step * n1 * n2;
  if (size <= XX) return;
  state[XX] = state[XX] + other[XX] + dx * x_step * n1 * n2;
  state[YY] = state[YY] + other[YY] + dy * y_step * n1 * n2;
}

static sne_status covariance_update(const sne_aggregate *aggregate, const sne_vector *arguments,
                                    uint32_t count, sne_states states) {
  if (aggregate->output_count == XY + 1) {
    each_row(arguments, 2, count, states, XY + 1, false, add_pair);
  } else {
    each_row(arguments, 2, count, states, YY + 1, false, add_pair);
  }
  return SNE_OK;
}

static sne_status covariance_merge(const sne_aggregate *aggregate, const sne_vector *arguments,
                                   uint32_t count, sne_states states) {
  const bool skips_empty = aggregate->plan->options[0];
  if (aggregate->output_count == XY + 1) {
    each_row(arguments, XY + 1, count, states, XY + 1, skips_empty, add_pairs);
  } else {
    each_row(arguments, YY + 1, count, states, YY + 1, skips_empty, add_pairs);
  }
  return SNE_OK;
}

const sne_aggregate_function sne_covariance_aggregate = {
    "covariance", sne_states_words_size, covariance_update, covariance_merge, sne_states_words};

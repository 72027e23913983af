#include "function/aggregate/loops.h"

SNE_INLINE void copy_strided(const uint8_t *source, size_t stride, size_t count, uint8_t *out,
                             size_t width) {
  for (size_t row = 0; row < count; row++) memcpy(out + row * width, source + row * stride, width);
}

sne_status sne_states_column(sne_states states, size_t offset, uint32_t count, const sne_type *type,
                             sne_arena *scratch, sne_vector *output) {
  uint8_t *values;
  SNE_SCRATCH(values, scratch, (size_t)count * type->width);
  SNE_WITH_WIDTH(type->width, copy_strided, states.base + offset, states.stride, count, values);
  *output = (sne_vector){type, values};
  return SNE_OK;
}

sne_status sne_states_nulls(sne_states states, size_t offset, uint32_t count, sne_arena *scratch,
                            sne_vector *output) {
  uint8_t *nulls;
  SNE_SCRATCH(nulls, scratch, count);
  for (size_t row = 0; row < count; row++) nulls[row] = !states.base[row * states.stride + offset];
  output->nulls = sne_flags_any(nulls, count) ? nulls : NULL;
  return SNE_OK;
}

uint32_t sne_states_words_size(const sne_aggregate *aggregate) {
  return aggregate->output_count * (uint32_t)sizeof(uint64_t);
}

sne_status sne_states_words(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                            sne_arena *scratch, sne_vector *outputs) {
  for (uint32_t i = 0; i < aggregate->output_count; i++) {
    SNE_TRY(sne_states_column(states, i * sizeof(uint64_t), count, &aggregate->outputs[i], scratch,
                              &outputs[i]));
  }
  return SNE_OK;
}

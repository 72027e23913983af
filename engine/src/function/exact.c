#include "function/exact.h"

SNE_INLINE void narrow(const void *values, size_t count, int64_t *restrict out, int64_t *excess,
                       uint32_t width) {
  const int64_t *halves = values;
  int64_t lost = 0;
  for (size_t row = 0; row < count; row++) {
    out[row] = width == 16 ? halves[2 * row] : sne_integer_at(values, row, width);
    if (width == 16) lost |= halves[2 * row + 1] ^ -(int64_t)(halves[2 * row] < 0);
  }
  *excess = lost;
}

SNE_VECTORISED static bool narrow_all(const sne_vector *column, size_t count, int64_t *out) {
  int64_t excess;
  SNE_WITH_WIDTH(column->type->width, narrow, column->values, count, out, &excess);
  return !excess;
}

sne_status sne_call_narrow(sne_call *call, uint32_t index, const int64_t **values) {
  const sne_vector *argument = &call->arguments[index];
  *values = argument->values;
  if (argument->type->storage == SNE_INT64) return SNE_OK;
  int64_t *out;
  SNE_SCRATCH(out, call->scratch, call->count);
  *values = narrow_all(argument, call->count, out) ? out : NULL;
  return SNE_OK;
}

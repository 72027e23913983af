#include "function/row_kernel.h"

sne_status sne_call_mark(sne_call *call, uint32_t row, sne_row_outcome outcome) {
  uint8_t *flags;
  switch (outcome) {
    case SNE_ROW_NULL: SNE_TRY(sne_call_nulls(call, &flags)); break;
    case SNE_ROW_INVALID: SNE_TRY(sne_call_invalid(call, &flags)); break;
    case SNE_ROW_DEFERRED: SNE_TRY(sne_call_deferred(call, &flags)); break;
    default: return SNE_ERROR_MEMORY;
  }
  flags[row] = 1;
  memset((uint8_t *)call->values + (size_t)row * call->type->width, 0, call->type->width);
  return SNE_OK;
}

sne_row_outcome sne_call_put_decimal(sne_call *call, uint32_t row, sne_int128 value,
                                     int32_t exponent) {
  const int32_t precision = call->type->precision;
  const int32_t shift = exponent + call->type->scale;
  sne_int128 magnitude = value < 0 ? -value : value;
  if (magnitude == 0 || shift < -SNE_MAX_PRECISION) return sne_call_put_integer(call, row, 0);
  if (shift >= 0) {
    if (shift > precision || magnitude >= sne_powers_of_ten[precision - shift]) {
      return SNE_ROW_INVALID;
    }
    magnitude *= sne_powers_of_ten[shift];
  } else {
    magnitude = (magnitude + sne_powers_of_ten[-shift] / 2) / sne_powers_of_ten[-shift];
    if (magnitude >= sne_powers_of_ten[precision]) return SNE_ROW_INVALID;
  }
  return sne_call_put_integer(call, row, value < 0 ? -magnitude : magnitude);
}

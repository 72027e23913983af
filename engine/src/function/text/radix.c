// Integers as text in other bases. They are 64 bits, and unsigned unless a base is negative.
#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

#define MAX_BASE 36
#define MAX_SIZE 65

static sne_row_outcome put_in_base(sne_call *call, uint32_t row, bool is_negative, uint64_t value,
                                   uint32_t base) {
  SNE_TEXT_RESERVE(start, call, MAX_SIZE);
  *start = '-';
  uint8_t *out = start + is_negative;
  switch (base) {  // a constant base needs no division
    case 2: out = sne_text_write_in_base(out, value, 2, 'A'); break;
    case 10: out = sne_text_write_number(out, value, 1); break;
    case 16: out = sne_text_write_in_base(out, value, 16, 'A'); break;
    default: out = sne_text_write_in_base(out, value, base, 'A'); break;
  }
  return sne_text_put(call, row, start, out);
}

// The option is the base.
SNE_INLINE sne_row_outcome in_base_row(sne_call *call, uint32_t row) {
  return put_in_base(call, row, false, SNE_ARGUMENT(uint64_t, call, 0, row),
                     (uint32_t)call->plan->options[0]);
}
SNE_ROW_KERNEL(in_base)

// conv(text, from base, to base) reads as many digits as it finds. Too many give the largest value,
// or an error in ANSI mode.
SNE_INLINE sne_row_outcome conv_row(sne_call *call, uint32_t row) {
  const int64_t from = SNE_ARGUMENT(int32_t, call, 1, row);
  const int64_t signed_to = SNE_ARGUMENT(int32_t, call, 2, row);
  const int64_t to = signed_to < 0 ? -signed_to : signed_to;
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  while (sne_cursor_take(&in, ' ')) continue;
  if (SNE_MIN(from, to) < 2 || SNE_MAX(from, to) > MAX_BASE || sne_cursor_is_done(&in))
    return SNE_ROW_NULL;
  const bool has_minus = sne_cursor_take(&in, '-');
  uint64_t value = 0;
  for (uint32_t digit; (digit = sne_text_digit_value(sne_cursor_peek(&in))) < from; in.at++) {
    if (__builtin_mul_overflow(value, (uint64_t)from, &value) ||
        __builtin_add_overflow(value, digit, &value)) {
      if (call->plan->ansi) return SNE_ROW_DEFERRED;
      value = UINT64_MAX;
      break;
    }
  }
  const bool has_top_bit = value >> 63;
  if (signed_to < 0) {
    return put_in_base(call, row, has_minus || has_top_bit, has_top_bit ? -value : value,
                       (uint32_t)to);
  }
  if (has_minus) value = has_top_bit ? UINT64_MAX : -value;
  return put_in_base(call, row, false, value, (uint32_t)to);
}
SNE_ROW_KERNEL(conv)

const sne_function sne_radix_functions[] = {
    {"in_base", in_base},
    {"conv", conv},
    {NULL},
};

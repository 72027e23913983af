// Takes an exact number to another exact type: drops digits with rounding, appends zeros, and
// checks the range. That covers casts among integers and decimals, and their rounding.
#include "function/exact.h"

// The call's options. An integer result that wraps keeps its low bits and is never invalid.
enum { DROPS, APPENDS, ROUNDING, WRAPS };

// Every value in [-2^b, 2^b) belongs to the type.
static uint32_t bits_held(const sne_type *type) {
  if (type->kind != SNE_DECIMAL) return 8U * type->width - 1;
  return sne_wide_bit_width((sne_uint128)sne_powers_of_ten[type->precision]) - 1;
}

// Every value of the type is in [-2^b, 2^b).
static uint32_t bits_needed(const sne_type *type) {
  return bits_held(type) + (type->kind == SNE_DECIMAL);
}

// Past 38 digits, a stand-in that is more than twice any decimal.
static sne_uint128 power_of_ten(int64_t exponent) {
  return exponent > SNE_MAX_PRECISION ? ~(sne_uint128)0 : (sne_uint128)sne_powers_of_ten[exponent];
}

static SNE_STATUS store_integer(sne_call *call, uint32_t row, sne_uint128 magnitude,
                                bool is_negative) {
  sne_exact_store(call->values, row, (sne_int128)(is_negative ? -magnitude : magnitude),
                  call->type->width);
  const bool fits = magnitude < ((sne_uint128)1 << bits_held(call->type)) + is_negative;
  return fits || call->plan->options[WRAPS] ? SNE_OK : sne_call_mark(call, row, SNE_ROW_INVALID);
}

static SNE_STATUS rescale_rows(sne_call *call) {
  const int64_t *options = call->plan->options;
  const sne_rounding rounding = (sne_rounding)options[ROUNDING];
  const sne_uint128 divisor = power_of_ten(options[DROPS]);
  const sne_uint128 factor = power_of_ten(options[APPENDS]);
  const sne_uint128 largest_factored = ~(sne_uint128)0 / factor;
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_int128 value = sne_exact_at(&call->arguments[0], row);
    sne_uint128 magnitude = sne_magnitude(value);
    if (options[DROPS]) {
      const sne_uint128 quotient = sne_wide_divide(magnitude, divisor);
      const sne_uint128 rest = magnitude - quotient * divisor;
      // Below 2^32, a double moves a value by less than 2^-20.
      if (rounding == SNE_DOWN_AS_DOUBLE && divisor - rest <= divisor >> 20 &&
          quotient <= UINT32_MAX) {
        SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
        continue;
      }
      magnitude = quotient + sne_rounds_away(rounding, quotient, rest, divisor, value < 0);
    }
    magnitude = magnitude > largest_factored ? ~(sne_uint128)0 : magnitude * factor;
    SNE_TRY(call->type->kind == SNE_DECIMAL ? sne_store_decimal(call, row, magnitude, value < 0)
                                            : store_integer(call, row, magnitude, value < 0));
  }
  return SNE_OK;
}

SNE_VECTORISED static void multiply_all(const int64_t *values, int64_t factor, size_t count,
                                        void *restrict out, uint32_t width) {
  if (width == sizeof(int64_t)) {
    for (size_t row = 0; row < count; row++) ((int64_t *)out)[row] = values[row] * factor;
  } else {
    for (size_t row = 0; row < count; row++) {
      ((sne_int128 *)out)[row] = (sne_int128)values[row] * factor;
    }
  }
}

// Whether the input is in [-2^bits, 2^bits), by its type or else by its values.
static bool is_within(const sne_call *call, int bits) {
  const sne_vector *input = &call->arguments[0];
  return (int)bits_needed(input->type) <= bits || (int)sne_exact_bits(input, call->count) <= bits;
}

static sne_status rescale(sne_call *call) {
  const int64_t *options = call->plan->options;
  const sne_vector *input = &call->arguments[0];
  if (options[DROPS] || options[APPENDS] > SNE_MAX_INT64_PRECISION) return rescale_rows(call);
  const int room = (int)bits_held(call->type);
  if (!options[APPENDS]) {
    if (!options[WRAPS] && !is_within(call, room)) return rescale_rows(call);
    sne_exact_convert(input->values, input->type->width, call->count, call->values,
                      call->type->width);
    return SNE_OK;
  }
  const int64_t factor = (int64_t)sne_powers_of_ten[options[APPENDS]];
  const int bits = SNE_MIN(room - (int)sne_bit_width((uint64_t)factor), 63);
  if (!is_within(call, bits)) return rescale_rows(call);
  const void *values;
  SNE_TRY(sne_exact_resized(input, call->count, sizeof(int64_t), call->scratch, &values));
  multiply_all(values, factor, call->count, call->values, call->type->width);
  return SNE_OK;
}

// The big-endian bytes.
SNE_INLINE sne_row_outcome integer_bytes_row(sne_call *call, uint32_t row) {
  const uint32_t width = call->arguments[0].type->width;
  const uint64_t bytes = __builtin_bswap64((uint64_t)sne_call_integer(call, 0, row));
  SNE_RESULT(sne_string, call, row) =
      sne_string_view_unpadded((const uint8_t *)&bytes + sizeof bytes - width, width);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(integer_bytes)

const sne_function sne_rescale_functions[] = {
    {"integer_bytes", integer_bytes},
    {"rescale", rescale, .is_cheap = true},
    {0},
};

// Casts from and to strings. Printing is here; parsing is in parse_number.c and parse_time.c.
#include "function/cast/text_cast.h"

#include "function/text/write.h"
#include "function/time/time_zone.h"

// Writes a row of the argument and returns the end, or NULL to defer.
typedef uint8_t *(*printer)(uint8_t *out, const sne_call *call, uint32_t row);

SNE_INLINE uint8_t *write_boolean(uint8_t *out, const sne_call *call, uint32_t row) {
  return sne_text_write_word(out, SNE_ARGUMENT(uint8_t, call, 0, row) ? "true" : "false");
}

SNE_INLINE uint8_t *write_integer(uint8_t *out, const sne_call *call, uint32_t row) {
  const int64_t value = (int64_t)sne_call_integer(call, 0, row);
  *out = '-';
  return sne_text_write_number(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value,
                               1);
}

SNE_INLINE uint8_t *write_float(uint8_t *out, const sne_call *call, uint32_t row) {
  return sne_print_float(out, SNE_ARGUMENT(float, call, 0, row), false);
}

SNE_INLINE uint8_t *write_double(uint8_t *out, const sne_call *call, uint32_t row) {
  return sne_print_float(out, SNE_ARGUMENT(double, call, 0, row), true);
}

// Puts a point before the last `places` digits.
SNE_INLINE uint8_t *insert_point(uint8_t *end, uint32_t places) {
  if (places == 0) return end;
  uint8_t *point = end - places;
  memmove(point + 1, point, places);
  *point = '.';
  return end + 1;
}

// Unless the option is 1, a value below 0.000001 has an exponent, as BigDecimal prints it.
SNE_INLINE uint8_t *write_decimal(uint8_t *out, const sne_call *call, uint32_t row) {
  const sne_int128 value = sne_call_integer(call, 0, row);
  const sne_int128 magnitude = value < 0 ? -value : value;
  if (call->arguments[0].type->scale < 0) return NULL;
  const uint32_t scale = (uint32_t)call->arguments[0].type->scale;
  if (value < 0) *out++ = '-';
  if (call->plan->options[0] || scale <= 6 || magnitude >= sne_powers_of_ten[scale - 6]) {
    return insert_point(sne_text_write_wide_number(out, (sne_uint128)magnitude, scale + 1), scale);
  }
  uint8_t *end = sne_text_write_wide_number(out, (sne_uint128)magnitude, 1);
  const uint32_t places = (uint32_t)(end - out) - 1;
  end = sne_text_write_word(insert_point(end, places), "E-");
  return sne_text_write_number(end, scale - places, 1);
}

SNE_INLINE uint8_t *write_after(uint8_t *out, uint8_t separator, uint32_t two_digits) {
  *out = separator;
  return sne_text_write_digits(out + 1, two_digits, 2);
}

SNE_INLINE uint8_t *write_days(uint8_t *out, int32_t days) {
  const sne_date date = sne_date_of(days);
  if (SNE_LIKELY(date.year >= 0 && date.year <= 9999)) {
    out = sne_text_write_digits(out, (uint64_t)date.year, 4);
  } else {
    *out++ = date.year < 0 ? '-' : '+';
    out = sne_text_write_number(out, (uint64_t)(date.year < 0 ? -date.year : date.year), 4);
  }
  return write_after(write_after(out, '-', date.month), '-', date.day);
}

SNE_INLINE uint8_t *write_date(uint8_t *out, const sne_call *call, uint32_t row) {
  return write_days(out, SNE_ARGUMENT(int32_t, call, 0, row));
}

SNE_INLINE uint8_t *write_timestamp(uint8_t *out, const sne_call *call, uint32_t row) {
  const sne_local_time time = sne_zone_local_time(call->plan, SNE_ARGUMENT(int64_t, call, 0, row));
  out = write_after(write_days(out, time.days), ' ', time.second / 3600);
  out = write_after(write_after(out, ':', time.second / 60 % 60), ':', time.second % 60);
  return sne_text_write_micros(out, time.micros);
}

SNE_INLINE sne_row_outcome print_row(sne_call *call, uint32_t row, printer write) {
  uint8_t *start = sne_text_reserve(call, SNE_PRINTED_SIZE);
  if (!start) return SNE_ROW_NO_MEMORY;
  const uint8_t *end = write(start, call, row);
  return end ? sne_text_put(call, row, start, end) : SNE_ROW_DEFERRED;
}

#define PRINT_KERNEL(name)                                                      \
  SNE_INLINE sne_row_outcome print_##name##_row(sne_call *call, uint32_t row) { \
    return print_row(call, row, write_##name);                                  \
  }                                                                             \
  SNE_ROW_KERNEL(print_##name)
PRINT_KERNEL(boolean)
PRINT_KERNEL(integer)
PRINT_KERNEL(float)
PRINT_KERNEL(double)
PRINT_KERNEL(decimal)
PRINT_KERNEL(date)
PRINT_KERNEL(timestamp)

static sne_status keep_bytes(sne_call *call) {
  memcpy(call->values, call->arguments[0].values, call->count * sizeof(sne_string));
  return SNE_OK;
}

static const struct conversions {
  sne_kernel print;
  sne_kernel parse;
} conversions[SNE_MAP + 1] = {
    [SNE_NULL] = {print_boolean},
    [SNE_BOOLEAN] = {print_boolean, sne_parse_booleans},
    [SNE_BYTE] = {print_integer, sne_parse_integers},
    [SNE_SHORT] = {print_integer, sne_parse_integers},
    [SNE_INT] = {print_integer, sne_parse_integers},
    [SNE_LONG] = {print_integer, sne_parse_integers},
    [SNE_FLOAT] = {print_float, sne_parse_floats},
    [SNE_DOUBLE] = {print_double, sne_parse_floats},
    [SNE_DECIMAL] = {print_decimal, sne_parse_decimals},
    [SNE_DATE] = {print_date, sne_parse_dates},
    [SNE_TIMESTAMP] = {print_timestamp, sne_parse_timestamps},
    [SNE_TIMESTAMP_NTZ] = {print_timestamp, sne_parse_timestamps},
    [SNE_STRING] = {keep_bytes, keep_bytes},
    [SNE_BINARY] = {keep_bytes, keep_bytes},
};

static sne_status bind_print(sne_binding *binding) {
  binding->kernel = conversions[binding->arguments[0].type->kind].print;
  return SNE_OK;
}

static sne_status bind_parse(sne_binding *binding) {
  binding->kernel = conversions[binding->type->kind].parse;
  return SNE_OK;
}

// What `show` displays: a cast, but with a word for null.
static sne_status show(sne_call *call) {
  const sne_vector *argument = &call->arguments[0];
  // Settings choose how binary is shown.
  if (argument->type->kind == SNE_BINARY) {
    for (uint32_t row = 0; row < call->count; row++) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
    return SNE_OK;
  }
  call->nulls = argument->nulls;
  SNE_TRY(conversions[argument->type->kind].print(call));
  call->nulls = NULL;
  for (uint32_t row = 0; row < call->count; row++) {
    if (!sne_vector_is_null(argument, row)) continue;
    SNE_RESULT(sne_string, call, row) = sne_string_view_unpadded("NULL", 4);
  }
  return SNE_OK;
}

const sne_function sne_text_cast_functions[] = {
    {"print", .bind = bind_print},
    {"parse", .bind = bind_parse},
    {"show", show, .handles_nulls = true},
    {NULL},
};

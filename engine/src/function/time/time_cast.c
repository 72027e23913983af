// Casts among dates, timestamps and numbers. A number stands for seconds since 1970.
#include <math.h>

#include "function/time/time_zone.h"

#define MICROS_DIGITS 6

SNE_INLINE sne_row_outcome timestamp_to_date_row(sne_call *call, uint32_t row) {
  SNE_RESULT(int32_t, call, row) = sne_call_local_time(call, 0, row).days;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(timestamp_to_date)

SNE_INLINE sne_row_outcome date_to_timestamp_row(sne_call *call, uint32_t row) {
  const int64_t start = sne_zone_start_of_day(call->plan, SNE_ARGUMENT(int32_t, call, 0, row));
  return sne_call_put_timestamp(call, row, start, 0);
}
SNE_ROW_KERNEL(date_to_timestamp)

// Spark counts in microseconds first, which can overflow.
SNE_INLINE sne_row_outcome date_to_seconds_row(sne_call *call, uint32_t row) {
  const sne_row_outcome outcome = date_to_timestamp_row(call, row);
  SNE_RESULT(int64_t, call, row) /= SNE_MICROS_PER_SECOND;
  return outcome;
}
SNE_ROW_KERNEL(date_to_seconds)

SNE_INLINE sne_row_outcome timestamp_to_local_row(sne_call *call, uint32_t row) {
  const sne_local_time time = sne_call_local_time(call, 0, row);
  return sne_call_put_timestamp(call, row, time.days * SNE_SECONDS_PER_DAY + time.second,
                                time.micros);
}
SNE_ROW_KERNEL(timestamp_to_local)

SNE_INLINE sne_row_outcome local_to_timestamp_row(sne_call *call, uint32_t row) {
  const int64_t local = SNE_ARGUMENT(int64_t, call, 0, row);
  const int64_t seconds = sne_floor_divide(local, SNE_MICROS_PER_SECOND);
  return sne_call_put_timestamp(call, row, sne_zone_instant(call->plan, seconds),
                                sne_floor_modulo(local, SNE_MICROS_PER_SECOND));
}
SNE_ROW_KERNEL(local_to_timestamp)

SNE_INLINE sne_row_outcome timestamp_to_number_row(sne_call *call, uint32_t row) {
  const int64_t micros = SNE_ARGUMENT(int64_t, call, 0, row);
  const double seconds = (double)micros / SNE_MICROS_PER_SECOND;
  switch (call->type->kind) {
    case SNE_BOOLEAN: SNE_RESULT(uint8_t, call, row) = micros != 0; return SNE_ROW_DONE;
    case SNE_FLOAT: SNE_RESULT(float, call, row) = (float)seconds; return SNE_ROW_DONE;
    case SNE_DOUBLE: SNE_RESULT(double, call, row) = seconds; return SNE_ROW_DONE;
    case SNE_DECIMAL: return sne_call_put_decimal(call, row, micros, -MICROS_DIGITS);
    default:
      return sne_call_put_integer(call, row, sne_floor_divide(micros, SNE_MICROS_PER_SECOND));
  }
}
SNE_ROW_KERNEL(timestamp_to_number)

static sne_row_outcome put_seconds(sne_call *call, uint32_t row, double seconds) {
  if (!isfinite(seconds)) return SNE_ROW_INVALID;
  const double micros = seconds * SNE_MICROS_PER_SECOND;
  if (fabs(micros) >= 0x1p63) return SNE_ROW_DEFERRED;
  return sne_call_put_timestamp(call, row, 0, (int64_t)micros);
}

static sne_row_outcome put_decimal_seconds(sne_call *call, uint32_t row) {
  const sne_int128 value = sne_call_integer(call, 0, row);
  const int32_t scale = call->arguments[0].type->scale;
  // Spark's interpreter rounds the product to 34 digits.
  const sne_int128 limit = sne_powers_of_ten[34 - MICROS_DIGITS];
  if (scale < 0 || value >= limit || value <= -limit) return SNE_ROW_DEFERRED;
  const sne_int128 micros = value * SNE_MICROS_PER_SECOND / sne_powers_of_ten[scale];
  if (micros != (int64_t)micros) return SNE_ROW_DEFERRED;
  return sne_call_put_timestamp(call, row, 0, (int64_t)micros);
}

SNE_INLINE sne_row_outcome number_to_timestamp_row(sne_call *call, uint32_t row) {
  switch (call->arguments[0].type->kind) {
    case SNE_BOOLEAN:
      return sne_call_put_timestamp(call, row, 0, SNE_ARGUMENT(uint8_t, call, 0, row));
    case SNE_FLOAT: return put_seconds(call, row, SNE_ARGUMENT(float, call, 0, row));
    case SNE_DOUBLE: return put_seconds(call, row, SNE_ARGUMENT(double, call, 0, row));
    case SNE_DECIMAL: return put_decimal_seconds(call, row);
    default: return sne_call_put_timestamp(call, row, (int64_t)sne_call_integer(call, 0, row), 0);
  }
}
SNE_ROW_KERNEL(number_to_timestamp)

SNE_INLINE sne_row_outcome date_to_number_row(sne_call *call SNE_UNUSED, uint32_t row SNE_UNUSED) {
  return SNE_ROW_NULL;
}
SNE_ROW_KERNEL(date_to_number)

static sne_kernel kernel_for(sne_kind from, sne_kind to) {
  const bool to_timestamp = to == SNE_TIMESTAMP || to == SNE_TIMESTAMP_NTZ;
  if (from == SNE_DATE) return to_timestamp ? date_to_timestamp : date_to_number;
  if (to == SNE_DATE) return timestamp_to_date;
  if (from == SNE_TIMESTAMP) return to_timestamp ? timestamp_to_local : timestamp_to_number;
  return from == SNE_TIMESTAMP_NTZ ? local_to_timestamp : number_to_timestamp;
}

static sne_status bind_time_cast(sne_binding *binding) {
  binding->kernel = kernel_for(binding->arguments[0].type->kind, binding->type->kind);
  return SNE_OK;
}

const sne_function sne_time_cast_functions[] = {
    {"time_cast", .bind = bind_time_cast},
    {"date_to_seconds", date_to_seconds},
    {NULL},
};

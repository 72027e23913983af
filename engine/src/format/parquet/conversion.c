// The pairs of types are a subset of those in Spark's ParquetVectorUpdaterFactory.
#include "format/parquet/conversion.h"

#include "format/parquet/encoding.h"
#include "vector/string.h"

// From these on, the legacy calendar and its time zones agree with the Gregorian: 15 October 1582,
// and the start of 1900 (RebaseDateTime.lastSwitchJulianDay and lastSwitchJulianTs).
#define FIRST_AGREED_DAY (-141427)
#define FIRST_AGREED_MICROSECOND (-2208988800LL * 1000000)

#define JULIAN_DAY_OF_1970 2440588
#define MICROSECONDS_PER_DAY (86400LL * 1000000)

static bool is_plain_integer(const sne_parquet_field *field) {
  const sne_parquet_logical *logical = &field->logical;
  if (logical->annotation == SNE_PARQUET_UNANNOTATED) return true;
  return (logical->annotation == SNE_PARQUET_SIGNED ||
          logical->annotation == SNE_PARQUET_UNSIGNED) &&
         (logical->precision == 64) == (field->physical == SNE_PARQUET_INT64);
}

static bool holds_decimals_of(const sne_parquet_field *field, const sne_type *type) {
  const sne_parquet_logical *logical = &field->logical;
  if (logical->annotation == SNE_PARQUET_UNSIGNED) {
    return field->physical == SNE_PARQUET_INT64 && is_plain_integer(field) &&
           type->precision == 20 && type->scale == 0;
  }
  if (logical->annotation != SNE_PARQUET_DECIMAL || logical->precision < 1 ||
      logical->precision > type->precision || logical->scale != type->scale) {
    return false;
  }
  if (field->physical == SNE_PARQUET_INT32) return logical->precision <= 9;
  if (field->physical == SNE_PARQUET_INT64) return logical->precision <= SNE_MAX_INT64_PRECISION;
  return field->physical >= SNE_PARQUET_BYTES;
}

static bool is_readable_as(const sne_parquet_field *field, const sne_type *type, bool reads_int96) {
  const sne_parquet_physical physical = field->physical;
  const sne_parquet_annotation annotation = field->logical.annotation;
  const bool is_bare = annotation == SNE_PARQUET_UNANNOTATED;
  const bool is_unsigned = annotation == SNE_PARQUET_UNSIGNED;
  switch (type->kind) {
    case SNE_BOOLEAN: return physical == SNE_PARQUET_BOOLEAN && is_bare;
    case SNE_BYTE:
    case SNE_SHORT:
    case SNE_INT: return physical == SNE_PARQUET_INT32 && is_plain_integer(field);
    case SNE_LONG:
      return (physical == SNE_PARQUET_INT32 || (physical == SNE_PARQUET_INT64 && !is_unsigned)) &&
             is_plain_integer(field);
    case SNE_FLOAT: return physical == SNE_PARQUET_FLOAT && is_bare;
    case SNE_DOUBLE:
      return (physical == SNE_PARQUET_FLOAT || physical == SNE_PARQUET_DOUBLE) && is_bare;
    case SNE_DECIMAL: return holds_decimals_of(field, type);
    case SNE_DATE: return physical == SNE_PARQUET_INT32 && annotation == SNE_PARQUET_DATE;
    case SNE_TIMESTAMP:
    case SNE_TIMESTAMP_NTZ:
      if (physical == SNE_PARQUET_INT96) return reads_int96 && is_bare;
      return physical == SNE_PARQUET_INT64 && (annotation == SNE_PARQUET_TIMESTAMP_MILLIS ||
                                               annotation == SNE_PARQUET_TIMESTAMP_MICROS);
    case SNE_STRING:
    case SNE_BINARY:
      if (physical == SNE_PARQUET_FIXED_BYTES) return type->kind == SNE_BINARY && is_bare;
      return physical == SNE_PARQUET_BYTES && (is_bare || annotation == SNE_PARQUET_TEXT);
    default: return false;
  }
}

static sne_parquet_method choose_method(const sne_parquet_conversion *conversion,
                                        bool doubts_calendar) {
  const sne_parquet_field *field = conversion->field;
  const sne_type *type = conversion->type;
  switch (field->physical) {
    case SNE_PARQUET_INT32:
    case SNE_PARQUET_INT64:
      if (doubts_calendar || conversion->multiplier != 1 ||
          field->logical.annotation == SNE_PARQUET_UNSIGNED) {
        return SNE_PARQUET_FROM_INTEGER;
      }
      if (type->width == sne_parquet_decoded_width(field->physical)) return SNE_PARQUET_AS_STORED;
      return type->storage == SNE_INT64 ? SNE_PARQUET_FROM_INT32 : SNE_PARQUET_FROM_INTEGER;
    case SNE_PARQUET_INT96: return SNE_PARQUET_FROM_INT96;
    case SNE_PARQUET_FLOAT:
      return type->kind == SNE_DOUBLE ? SNE_PARQUET_FROM_FLOAT : SNE_PARQUET_AS_STORED;
    default: return type->kind == SNE_DECIMAL ? SNE_PARQUET_FROM_BIG_ENDIAN : SNE_PARQUET_AS_STORED;
  }
}

sne_status sne_parquet_conversion_choose(const sne_parquet_field *field, const sne_type *type,
                                         sne_parquet_time_rules rules,
                                         sne_parquet_conversion *conversion) {
  if (!field->is_flat || !is_readable_as(field, type, rules.reads_int96) ||
      (field->physical == SNE_PARQUET_FIXED_BYTES && (int32_t)field->fixed_size <= 0)) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "column %.*s is not stored as the type asked for",
                    (int)field->name.size, field->name.data);
  }
  const sne_int128 max = type->kind == SNE_DECIMAL
                             ? sne_powers_of_ten[type->precision] - 1
                             : (sne_int128)(((sne_uint128)1 << (8 * type->width - 1)) - 1);
  *conversion = (sne_parquet_conversion){
      .field = field,
      .type = type,
      .multiplier = field->logical.annotation == SNE_PARQUET_TIMESTAMP_MILLIS ? 1000 : 1,
      .min = type->kind == SNE_DECIMAL ? -max : -max - 1,
      .max = max};
  const bool doubts_calendar =
      (type->kind == SNE_DATE || type->kind == SNE_TIMESTAMP) &&
      (field->physical == SNE_PARQUET_INT96 ? rules.doubts_int96_calendar
                                            : rules.doubts_datetime_calendar);
  if (doubts_calendar) {
    conversion->min = type->kind == SNE_DATE ? FIRST_AGREED_DAY : FIRST_AGREED_MICROSECOND;
  }
  conversion->method = choose_method(conversion, doubts_calendar);
  return SNE_OK;
}

SNE_INLINE sne_int128 from_integer(const sne_parquet_conversion *conversion, const uint8_t *stored,
                                   size_t index) {
  const bool is_unsigned = conversion->field->logical.annotation == SNE_PARQUET_UNSIGNED;
  if (conversion->field->physical == SNE_PARQUET_INT32) {
    const uint32_t value = sne_load32(stored + index * 4);
    return is_unsigned ? (int64_t)value : (int32_t)value;
  }
  const uint64_t value = sne_load64(stored + index * 8);
  return is_unsigned ? (sne_int128)value : (sne_int128)(int64_t)value * conversion->multiplier;
}

// Nanoseconds of the day, then a Julian day. The sum wraps, as Spark's does.
SNE_INLINE int64_t from_int96(const uint8_t *stored) {
  const int32_t days = (int32_t)(sne_load32(stored + 8) - JULIAN_DAY_OF_1970);
  return days * MICROSECONDS_PER_DAY + (int64_t)sne_load64(stored) / 1000;
}

// Gives a value above every decimal if the bytes are not one.
SNE_INLINE sne_int128 from_big_endian(const sne_string *stored) {
  if (stored->length - 1 >= sizeof(sne_int128)) return sne_powers_of_ten[SNE_MAX_PRECISION];
  const bool is_inline = stored->length <= SNE_STRING_INLINE;
  const uint8_t *bytes = sne_string_data(stored);
  const uint64_t low = is_inline ? sne_load32(bytes + 8) : sne_load64(bytes + 8);
  const sne_uint128 aligned =
      (sne_uint128)__builtin_bswap64(sne_load64(bytes)) << 64 | __builtin_bswap64(low);
  return (sne_int128)aligned >> (128 - 8 * stored->length);
}

SNE_INLINE void convert_integers(const sne_parquet_conversion *shared, const uint8_t *stored,
                                 uint32_t count, uint8_t *values, bool *all_certain,
                                 uint32_t width) {
  const sne_parquet_conversion conversion = *shared;
  bool is_certain = true;
  for (size_t i = 0; i < count; i++) {
    sne_int128 value;
    if (conversion.method == SNE_PARQUET_FROM_BIG_ENDIAN) {
      value = from_big_endian((const sne_string *)stored + i);
    } else if (conversion.method == SNE_PARQUET_FROM_INT96) {
      value = from_int96(stored + i * 12);
    } else {
      value = from_integer(&conversion, stored, i);
    }
    is_certain &= (value >= conversion.min) & (value <= conversion.max);
    memcpy(values + i * width, &value, width);
  }
  *all_certain = is_certain;
}

sne_status sne_parquet_convert(const sne_parquet_conversion *conversion, const void *stored,
                               uint32_t count, void *values) {
  const uint32_t width = conversion->type->width;
  bool all_certain = true;
  if (conversion->method == SNE_PARQUET_AS_STORED) {
    memcpy(values, stored, (size_t)count * width);
  } else if (conversion->method == SNE_PARQUET_FROM_FLOAT) {
    for (size_t i = 0; i < count; i++) {
      float value;
      memcpy(&value, (const uint8_t *)stored + i * sizeof value, sizeof value);
      ((double *)values)[i] = value;
    }
  } else {
    SNE_WITH_WIDTH(width, convert_integers, conversion, stored, count, values, &all_certain);
  }
  if (all_certain) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "column %.*s has a value out of range, or an early date",
                  (int)conversion->field->name.size, conversion->field->name.data);
}

// The pairs of types are a subset of those in Spark's ParquetVectorUpdaterFactory.
#include "format/parquet/conversion.h"

#include "format/parquet/encoding.h"
#include "vector/string.h"

#define MICROSECONDS_PER_DAY (86400LL * 1000000)

static bool is_plain_integer(const sne_parquet_field *field) {
  const sne_parquet_annotation annotation = field->logical.annotation;
  return annotation == SNE_PARQUET_UNANNOTATED || annotation == SNE_PARQUET_ALWAYS_NULL ||
         annotation == SNE_PARQUET_SIGNED || annotation == SNE_PARQUET_UNSIGNED;
}

static bool is_timestamp(const sne_parquet_field *field) {
  return field->physical == SNE_PARQUET_INT64 &&
         (field->logical.annotation == SNE_PARQUET_TIMESTAMP_MILLIS ||
          field->logical.annotation == SNE_PARQUET_TIMESTAMP_MICROS);
}

// The decimal type that a field's values have, or one of precision 0.
static sne_parquet_logical as_decimal(const sne_parquet_field *field) {
  const sne_parquet_logical *logical = &field->logical;
  const bool is_int32 = field->physical == SNE_PARQUET_INT32;
  const bool is_integer = is_int32 || field->physical == SNE_PARQUET_INT64;
  if (logical->annotation == SNE_PARQUET_DECIMAL) return *logical;
  if (is_integer && is_plain_integer(field)) {
    return (sne_parquet_logical){logical->annotation, is_int32 ? 10 : 20};
  }
  return (sne_parquet_logical){0};
}

static bool holds_decimals_of(const sne_parquet_field *field, const sne_type *type,
                              bool may_widen) {
  const sne_parquet_logical stored = as_decimal(field);
  if (!stored.precision || stored.annotation == SNE_PARQUET_ALWAYS_NULL) return false;
  const bool is_same = stored.precision == type->precision && stored.scale == type->scale;
  if (stored.annotation == SNE_PARQUET_UNSIGNED) {
    return is_same && field->physical == SNE_PARQUET_INT64;
  }
  return is_same || (may_widen && type->scale >= stored.scale &&
                     type->precision - type->scale >= stored.precision - stored.scale);
}

static bool holds_longs(const sne_parquet_field *field, Sne__Plan__Field__Meaning meaning) {
  const sne_parquet_annotation annotation = field->logical.annotation;
  if (field->physical != SNE_PARQUET_INT64) {
    return field->physical == SNE_PARQUET_INT32 && is_plain_integer(field) &&
           meaning == SNE__PLAN__FIELD__MEANING__NUMBER;
  }
  if (meaning == SNE__PLAN__FIELD__MEANING__TIME) return annotation == SNE_PARQUET_TIME_MICROS;
  return annotation == SNE_PARQUET_TIMESTAMP_NANOS ||
         (is_plain_integer(field) && annotation != SNE_PARQUET_UNSIGNED);
}

static bool is_readable_as(const sne_parquet_field *field, const sne_type *type,
                           Sne__Plan__Field__Meaning meaning,
                           const Sne__Plan__ReadRules *settings) {
  const sne_parquet_physical physical = field->physical;
  const sne_parquet_annotation annotation = field->logical.annotation;
  const bool is_bare =
      annotation == SNE_PARQUET_UNANNOTATED || annotation == SNE_PARQUET_ALWAYS_NULL;
  const bool is_int32 = physical == SNE_PARQUET_INT32 && is_plain_integer(field);
  const bool is_date = physical == SNE_PARQUET_INT32 && annotation == SNE_PARQUET_DATE;
  switch (type->kind) {
    case SNE_NULL: return annotation == SNE_PARQUET_ALWAYS_NULL;
    case SNE_BOOLEAN: return physical == SNE_PARQUET_BOOLEAN && is_bare;
    case SNE_BYTE:
    case SNE_SHORT:
    case SNE_INT: return is_int32;
    case SNE_LONG: return holds_longs(field, meaning);
    case SNE_FLOAT: return physical == SNE_PARQUET_FLOAT && is_bare;
    case SNE_DOUBLE:
      if (is_int32) return annotation != SNE_PARQUET_UNSIGNED;
      return (physical == SNE_PARQUET_FLOAT || physical == SNE_PARQUET_DOUBLE) && is_bare;
    case SNE_DECIMAL: return holds_decimals_of(field, type, !settings->follows_row_reader);
    case SNE_DATE: return is_date;
    case SNE_TIMESTAMP:
    case SNE_TIMESTAMP_NTZ:
      if (physical == SNE_PARQUET_INT96) return settings->reads_int96 && is_bare;
      return is_timestamp(field) || (is_date && type->kind == SNE_TIMESTAMP_NTZ);
    case SNE_STRING:
    case SNE_BINARY:
      if (physical == SNE_PARQUET_FIXED_BYTES) return type->kind == SNE_BINARY && is_bare;
      return physical == SNE_PARQUET_BYTES && (is_bare || annotation == SNE_PARQUET_TEXT);
    default: return false;
  }
}

// Of the pairs that are readable, those that only Spark 4 reads.
static bool is_widening(const sne_parquet_field *field, const sne_type *type) {
  const sne_parquet_logical *logical = &field->logical;
  const bool is_unsigned = logical->annotation == SNE_PARQUET_UNSIGNED;
  switch (type->kind) {
    case SNE_LONG:
      return field->physical != SNE_PARQUET_INT64 && !(is_unsigned && logical->precision == 32);
    case SNE_DOUBLE: return field->physical != SNE_PARQUET_DOUBLE;
    case SNE_DECIMAL:
      if (logical->annotation != SNE_PARQUET_DECIMAL) return !is_unsigned;
      return logical->precision != type->precision || logical->scale != type->scale;
    case SNE_TIMESTAMP_NTZ: return !logical->is_local;
    default: return false;
  }
}

static sne_int128 choose_multiplier(const sne_parquet_field *field, const sne_type *type) {
  if (type->kind == SNE_DECIMAL) return sne_powers_of_ten[type->scale - as_decimal(field).scale];
  switch (field->logical.annotation) {
    case SNE_PARQUET_TIMESTAMP_MILLIS:
    case SNE_PARQUET_TIME_MICROS: return 1000;
    case SNE_PARQUET_DATE: return type->kind == SNE_DATE ? 1 : MICROSECONDS_PER_DAY;
    default: return 1;
  }
}

static sne_parquet_method choose_method(const sne_parquet_conversion *conversion) {
  const sne_parquet_field *field = conversion->field;
  const sne_type *type = conversion->type;
  if (type->kind == SNE_DOUBLE && field->physical != SNE_PARQUET_DOUBLE) {
    return SNE_PARQUET_TO_DOUBLE;
  }
  switch (field->physical) {
    case SNE_PARQUET_INT32:
    case SNE_PARQUET_INT64:
      if (conversion->calendar != SNE_PARQUET_CALENDAR_GREGORIAN || conversion->multiplier != 1 ||
          field->logical.annotation == SNE_PARQUET_UNSIGNED) {
        return SNE_PARQUET_FROM_INTEGER;
      }
      if (type->width == sne_parquet_decoded_width(field->physical)) return SNE_PARQUET_AS_STORED;
      return type->storage == SNE_INT64 ? SNE_PARQUET_FROM_INT32 : SNE_PARQUET_FROM_INTEGER;
    case SNE_PARQUET_INT96: return SNE_PARQUET_FROM_INT96;
    default: return type->kind == SNE_DECIMAL ? SNE_PARQUET_FROM_BIG_ENDIAN : SNE_PARQUET_AS_STORED;
  }
}

sne_status sne_parquet_conversion_choose(const sne_parquet_field *field, const sne_type *type,
                                         Sne__Plan__Field__Meaning meaning,
                                         const sne_parquet_rules *rules,
                                         sne_parquet_conversion *conversion) {
  if (!is_readable_as(field, type, meaning, rules->settings) ||
      (rules->settings->refuses_widening && is_widening(field, type))) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "column %.*s is not stored as the type asked for",
                    (int)field->name.text.size, field->name.text.data);
  }
  const sne_int128 max = type->kind == SNE_DECIMAL
                             ? sne_powers_of_ten[type->precision] - 1
                             : (sne_int128)(((sne_uint128)1 << (8 * type->width - 1)) - 1);
  const sne_int128 multiplier = choose_multiplier(field, type);
  *conversion =
      (sne_parquet_conversion){.field = field,
                               .type = type,
                               .min = (type->kind == SNE_DECIMAL ? -max : -max - 1) / multiplier,
                               .max = max / multiplier,
                               .multiplier = multiplier,
                               .calendar = SNE_PARQUET_CALENDAR_GREGORIAN,
                               .zone_shifts = rules->zone_shifts};
  if (type->kind == SNE_DATE || type->kind == SNE_TIMESTAMP) {
    conversion->calendar =
        field->physical == SNE_PARQUET_INT96 ? rules->int96_calendar : rules->datetime_calendar;
  } else if (field->logical.annotation == SNE_PARQUET_DATE &&
             rules->datetime_calendar != SNE_PARQUET_CALENDAR_GREGORIAN) {
    conversion->min = SNE_PARQUET_FIRST_AGREED_DAY;
  }
  conversion->method = choose_method(conversion);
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
  return is_unsigned ? (sne_int128)value : (int64_t)value;
}

// Nanoseconds of the day, then a Julian day. The sum wraps, as Spark's does.
SNE_INLINE int64_t from_int96(const uint8_t *stored) {
  const int32_t days = (int32_t)(sne_load32(stored + 8) - SNE_PARQUET_JULIAN_DAY_OF_1970);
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
    value *= conversion.multiplier;
    memcpy(values + i * width, &value, width);
  }
  *all_certain = is_certain;
}

static void convert_to_doubles(bool is_float, const uint8_t *stored, uint32_t count,
                               double *values) {
  for (size_t i = 0; i < count; i++) {
    float value;
    memcpy(&value, stored + i * 4, sizeof value);
    values[i] = is_float ? (double)value : (double)(int32_t)sne_load32(stored + i * 4);
  }
}

sne_status sne_parquet_convert(const sne_parquet_conversion *conversion, const void *stored,
                               uint32_t count, void *values) {
  const sne_parquet_field *field = conversion->field;
  const uint32_t width = conversion->type->width;
  bool all_certain = true;
  if (conversion->method == SNE_PARQUET_AS_STORED) {
    memcpy(values, stored, (size_t)count * width);
  } else if (conversion->method == SNE_PARQUET_TO_DOUBLE) {
    convert_to_doubles(field->physical == SNE_PARQUET_FLOAT, stored, count, values);
  } else {
    SNE_WITH_WIDTH(width, convert_integers, conversion, stored, count, values, &all_certain);
  }
  if (all_certain && conversion->calendar != SNE_PARQUET_CALENDAR_GREGORIAN) {
    all_certain = conversion->type->kind == SNE_DATE
                      ? sne_parquet_rebase_days(conversion->calendar, values, count)
                      : sne_parquet_rebase_micros(conversion->calendar, conversion->zone_shifts,
                                                  values, count);
  }
  if (all_certain) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "column %.*s has a value out of range, or an early date",
                  (int)field->name.text.size, field->name.text.data);
}

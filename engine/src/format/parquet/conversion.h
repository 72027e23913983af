// From the values that a Parquet column stores to those of the type that Spark asks for. Only
// pairs of types and values whose result in Spark is certain are converted. For the rest this fails
// with SNE_ERROR_UNSUPPORTED, and Spark reads the split.
#ifndef SNE_FORMAT_PARQUET_CONVERSION_H
#define SNE_FORMAT_PARQUET_CONVERSION_H

#include "format/parquet/calendar.h"
#include "format/parquet/schema.h"
#include "plan/plan.h"

typedef enum sne_parquet_method {
  SNE_PARQUET_AS_STORED,
  SNE_PARQUET_FROM_INT32,  // to 64 bits: so common, and so cheap, that the reader does it last
  SNE_PARQUET_FROM_INTEGER,
  SNE_PARQUET_TO_DOUBLE,
  SNE_PARQUET_FROM_INT96,
  SNE_PARQUET_FROM_BIG_ENDIAN,
} sne_parquet_method;

typedef struct sne_parquet_conversion {
  const sne_parquet_field *field;
  const sne_type *type;
  sne_parquet_method method;
  sne_int128 min;  // of the stored values whose results are certain
  sne_int128 max;
  sne_int128 multiplier;
  sne_parquet_calendar calendar;  // Gregorian for all but dates and timestamps
  sne_bytes zone_shifts;
} sne_parquet_conversion;

// How one file is to be read: Spark's settings, and what the file says in their place.
typedef struct sne_parquet_rules {
  const Sne__Plan__ReadRules *settings;
  sne_parquet_calendar datetime_calendar;
  sne_parquet_calendar int96_calendar;
  sne_bytes zone_shifts;
} sne_parquet_rules;

// `field` is a leaf.
SNE_STATUS sne_parquet_conversion_choose(const sne_parquet_field *field, const sne_type *type,
                                         Sne__Plan__Field__Meaning meaning,
                                         const sne_parquet_rules *rules,
                                         sne_parquet_conversion *conversion);
// `stored` is laid out as sne_parquet_decode gives it.
SNE_STATUS sne_parquet_convert(const sne_parquet_conversion *conversion, const void *stored,
                               uint32_t count, void *values);

#endif

// From the values that a Parquet column stores to those of the type that Spark asks for. Only
// pairs of types and values whose result in Spark is certain are converted. For the rest this fails
// with SNE_ERROR_UNSUPPORTED, and Spark reads the split.
#ifndef SNE_FORMAT_PARQUET_CONVERSION_H
#define SNE_FORMAT_PARQUET_CONVERSION_H

#include "format/parquet/schema.h"
#include "vector/type.h"

typedef enum sne_parquet_method {
  SNE_PARQUET_AS_STORED,
  SNE_PARQUET_FROM_INT32,  // to 64 bits: so common, and so cheap, that the reader does it last
  SNE_PARQUET_FROM_INTEGER,
  SNE_PARQUET_FROM_FLOAT,
  SNE_PARQUET_FROM_INT96,
  SNE_PARQUET_FROM_BIG_ENDIAN,
} sne_parquet_method;

typedef struct sne_parquet_conversion {
  const sne_parquet_field *field;
  const sne_type *type;
  sne_parquet_method method;
  int64_t multiplier;
  sne_int128 min;  // of the results that are certain
  sne_int128 max;
} sne_parquet_conversion;

// What the file and Spark's settings say about dates and times.
typedef struct sne_parquet_time_rules {
  bool reads_int96;
  bool doubts_datetime_calendar;
  bool doubts_int96_calendar;
} sne_parquet_time_rules;

SNE_STATUS sne_parquet_conversion_choose(const sne_parquet_field *field, const sne_type *type,
                                         sne_parquet_time_rules rules,
                                         sne_parquet_conversion *conversion);
// `stored` is laid out as sne_parquet_decode gives it.
SNE_STATUS sne_parquet_convert(const sne_parquet_conversion *conversion, const void *stored,
                               uint32_t count, void *values);

#endif

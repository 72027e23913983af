// What a scan asks of each file, as a tree of Spark's types, and where the current file has it.
// Fields are matched, and lists and maps are understood, as by Spark's ParquetReadSupport and
// ParquetToSparkSchemaConverter. Where those fail or have quirks, binding fails with
// SNE_ERROR_UNSUPPORTED, and Spark reads the split.
#ifndef SNE_FORMAT_PARQUET_REQUEST_H
#define SNE_FORMAT_PARQUET_REQUEST_H

#include "format/parquet/conversion.h"

typedef struct sne_parquet_request {
  const Sne__Plan__Field *plan;
  const sne_type *type;
  sne_parquet_name name;
  // A struct's fields, an array's element, or a map's key and value.
  struct sne_parquet_request *children;
  uint32_t child_count;
  uint32_t extent;  // how many requests it and its descendants are

  bool is_present;  // the rest holds only if it and its ancestors are
  // An entry of any leaf below begins one of its values if it repeats at no deeper level than
  // `repetition_level` and is defined to `parent_level`. Below `value_level` that value is null.
  uint8_t repetition_level;
  uint8_t parent_level;
  uint8_t value_level;
  // Of a leaf. A struct with no field present has one too, of the null type: some other leaf tells
  // which of its values are null. Otherwise `field` is NULL.
  sne_parquet_conversion conversion;
} sne_parquet_request;

// `type` is a struct. The request refers to it and to `plan`.
SNE_STATUS sne_parquet_request_open(const Sne__Plan__Field *plan, const sne_type *type,
                                    sne_arena *arena, sne_parquet_request *request);
SNE_STATUS sne_parquet_request_bind(sne_parquet_request *request, const sne_parquet_schema *schema,
                                    const sne_parquet_rules *rules);

#endif

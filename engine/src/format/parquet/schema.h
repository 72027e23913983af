// The top-level fields of a Parquet file, and how Spark finds one by name.
#ifndef SNE_FORMAT_PARQUET_SCHEMA_H
#define SNE_FORMAT_PARQUET_SCHEMA_H

#include "base/arena.h"
#include "format/parquet/thrift.h"

// Numbered as in Parquet's metadata.
typedef enum sne_parquet_physical {
  SNE_PARQUET_BOOLEAN,
  SNE_PARQUET_INT32,
  SNE_PARQUET_INT64,
  SNE_PARQUET_INT96,
  SNE_PARQUET_FLOAT,
  SNE_PARQUET_DOUBLE,
  SNE_PARQUET_BYTES,
  SNE_PARQUET_FIXED_BYTES,
} sne_parquet_physical;

// Logical and converted types, as far as the reader tells them apart.
typedef enum sne_parquet_annotation {
  SNE_PARQUET_UNANNOTATED,
  SNE_PARQUET_TEXT,
  SNE_PARQUET_DECIMAL,
  SNE_PARQUET_DATE,
  SNE_PARQUET_TIMESTAMP_MILLIS,
  SNE_PARQUET_TIMESTAMP_MICROS,
  SNE_PARQUET_SIGNED,
  SNE_PARQUET_UNSIGNED,
  SNE_PARQUET_OTHER,
} sne_parquet_annotation;

typedef struct sne_parquet_logical {
  sne_parquet_annotation annotation;
  int64_t precision;  // a decimal's digits, or an integer's bits
  int64_t scale;
} sne_parquet_logical;

typedef struct sne_parquet_field {
  sne_bytes name;
  sne_bytes lower_name;  // no data if Java might lower it differently
  bool is_flat;          // neither a group nor repeated; the rest is only about such fields
  bool is_optional;
  uint32_t leaf;  // its position among a row group's chunks
  sne_parquet_physical physical;
  uint32_t fixed_size;
  sne_parquet_logical logical;
} sne_parquet_field;

typedef struct sne_parquet_schema {
  sne_parquet_field *fields;
  uint32_t field_count;
  uint32_t leaf_count;
} sne_parquet_schema;

// Reads a list of schema elements. Names refer to the input.
SNE_STATUS sne_parquet_schema_parse(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                    sne_parquet_schema *schema);
// Gives NULL if the file lacks the column, and fails if the name is ambiguous.
SNE_STATUS sne_parquet_schema_find(const sne_parquet_schema *schema, const char *name,
                                   bool is_case_sensitive, sne_arena *scratch,
                                   const sne_parquet_field **field);

#endif

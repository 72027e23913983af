// The tree of a Parquet file's fields.
#ifndef SNE_FORMAT_PARQUET_SCHEMA_H
#define SNE_FORMAT_PARQUET_SCHEMA_H

#include "format/parquet/name.h"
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
  SNE_PARQUET_TIMESTAMP_NANOS,
  SNE_PARQUET_TIME_MICROS,
  SNE_PARQUET_SIGNED,
  SNE_PARQUET_UNSIGNED,
  SNE_PARQUET_ALWAYS_NULL,
  SNE_PARQUET_LIST,
  SNE_PARQUET_MAP,
  SNE_PARQUET_OTHER,
} sne_parquet_annotation;

typedef struct sne_parquet_logical {
  sne_parquet_annotation annotation;
  int64_t precision;  // a decimal's digits, or an integer's bits
  int64_t scale;
  bool is_local;  // a timestamp that is not adjusted to UTC
} sne_parquet_logical;

typedef struct sne_parquet_field {
  sne_parquet_name name;
  uint64_t path_hash;  // of its ancestors' names and its own
  uint32_t extent;     // how many fields it and its descendants are; they follow it, depth first
  uint32_t child_count;
  bool has_id;
  int32_t id;
  bool is_repeated;
  bool is_in_group;  // other than the root
  // Of it and its ancestors, how many are optional or repeated, and how many are repeated.
  uint32_t definition_level;
  uint32_t repetition_level;
  sne_parquet_logical logical;

  bool is_leaf;   // the rest is only about leaves
  uint32_t leaf;  // its position among a row group's chunks
  sne_parquet_physical physical;
  uint32_t fixed_size;
} sne_parquet_field;

typedef struct sne_parquet_schema {
  const sne_parquet_field *root;
  uint32_t leaf_count;
  bool has_ids;
} sne_parquet_schema;

// Extends the hash of a path, which is 0 for the root.
SNE_INLINE uint64_t sne_parquet_path_hash(uint64_t parent, sne_bytes name) {
  uint64_t hash = parent + 1;
  for (size_t i = 0; i < name.size; i++) hash = (hash ^ name.data[i]) * 0x100000001B3ULL;
  return hash;
}

// Reads a list of schema elements. Names refer to the input.
SNE_STATUS sne_parquet_schema_parse(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                    sne_parquet_schema *schema);

#endif

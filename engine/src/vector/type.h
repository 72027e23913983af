// Spark's data types, and how their values are held in vectors.
#ifndef SNE_VECTOR_TYPE_H
#define SNE_VECTOR_TYPE_H

#include "base/platform.h"

// In the order of `Type.Kind` in the plan schema.
typedef enum sne_kind {
  SNE_NULL,
  SNE_BOOLEAN,  // 0 or 1
  SNE_BYTE,
  SNE_SHORT,
  SNE_INT,
  SNE_LONG,
  SNE_FLOAT,
  SNE_DOUBLE,
  SNE_DECIMAL,    // the unscaled value: 64 bits up to 18 digits, else 128
  SNE_DATE,       // days since 1970
  SNE_TIMESTAMP,  // microseconds since 1970, UTC
  SNE_TIMESTAMP_NTZ,
  SNE_STRING,
  SNE_BINARY,
  SNE_STRUCT,  // these three are views of encoded values: see vector/nested.h
  SNE_ARRAY,
  SNE_MAP,
} sne_kind;

typedef enum sne_storage {
  SNE_INT8,
  SNE_INT16,
  SNE_INT32,
  SNE_INT64,
  SNE_INT128,
  SNE_FLOAT32,
  SNE_FLOAT64,
  SNE_VIEW,  // sne_string
} sne_storage;

#define SNE_MAX_INT64_PRECISION 18
#define SNE_MAX_PRECISION 38

// Type lists to stamp out kernels: X(storage, C type, name).
#define SNE_INTEGER_STORAGES(X) \
  X(SNE_INT8, int8_t, int8)     \
  X(SNE_INT16, int16_t, int16)  \
  X(SNE_INT32, int32_t, int32)  \
  X(SNE_INT64, int64_t, int64)
#define SNE_FLOAT_STORAGES(X)    \
  X(SNE_FLOAT32, float, float32) \
  X(SNE_FLOAT64, double, float64)
#define SNE_NUMBER_STORAGES(X)      \
  SNE_INTEGER_STORAGES(X)           \
  X(SNE_INT128, sne_int128, int128) \
  SNE_FLOAT_STORAGES(X)

// Runs `body(arguments..., width)` with the width of a value as a constant.
#define SNE_WITH_WIDTH(width, body, ...)   \
  switch (width) {                         \
    case 1: body(__VA_ARGS__, 1); break;   \
    case 2: body(__VA_ARGS__, 2); break;   \
    case 4: body(__VA_ARGS__, 4); break;   \
    case 8: body(__VA_ARGS__, 8); break;   \
    default: body(__VA_ARGS__, 16); break; \
  }

typedef struct sne_type {
  sne_kind kind;
  sne_storage storage;
  uint8_t width;  // bytes per value: 1, 2, 4, 8 or 16
  uint8_t precision;
  int8_t scale;
  uint32_t child_count;
  // A struct's fields, an array's element, or a map's array of keys and array of values.
  const struct sne_type *children;
} sne_type;

// The type of a kind without parameters. It lasts for ever.
const sne_type *sne_type_of(sne_kind kind);
sne_type sne_type_decimal(uint32_t precision, int32_t scale);

// 10^0 to 10^38.
extern const sne_int128 sne_powers_of_ten[SNE_MAX_PRECISION + 1];

SNE_INLINE uint32_t sne_wide_bit_width(sne_uint128 value) {
  return value >> 64 ? 64 + sne_bit_width((uint64_t)(value >> 64)) : sne_bit_width((uint64_t)value);
}

// Whether values are integers of at most 64 bits: also booleans, dates and short decimals.
SNE_INLINE bool sne_type_is_integer(const sne_type *type) { return type->storage <= SNE_INT64; }

SNE_INLINE bool sne_type_is_floating(const sne_type *type) {
  return type->storage == SNE_FLOAT32 || type->storage == SNE_FLOAT64;
}

SNE_INLINE bool sne_type_is_nested(const sne_type *type) { return type->kind >= SNE_STRUCT; }

// Reads a value that is an integer.
SNE_INLINE int64_t sne_integer_at(const void *values, size_t index, uint32_t width) {
  switch (width) {
    case 1: return ((const int8_t *)values)[index];
    case 2: return ((const int16_t *)values)[index];
    case 4: return ((const int32_t *)values)[index];
    default: return ((const int64_t *)values)[index];
  }
}

// Reads a value that is a float or a double.
SNE_INLINE double sne_floating_at(const void *values, size_t index, const sne_type *type) {
  return type->storage == SNE_FLOAT32 ? ((const float *)values)[index]
                                      : ((const double *)values)[index];
}

#endif

// The names of fields, compared as Spark compares them.
#ifndef SNE_FORMAT_PARQUET_NAME_H
#define SNE_FORMAT_PARQUET_NAME_H

#include "base/arena.h"

typedef struct sne_parquet_name {
  sne_bytes text;
  sne_bytes lower;  // equal for any two names that Java lowers alike
  uint32_t hash;    // of `lower`
  bool is_certain;  // whether Java lowers it to just that
} sne_parquet_name;

// The name refers to `text`.
SNE_STATUS sne_parquet_name_make(sne_bytes text, sne_arena *arena, sne_parquet_name *name);
// Fails with SNE_ERROR_UNSUPPORTED if only Java can tell.
SNE_STATUS sne_parquet_name_match(const sne_parquet_name *left, const sne_parquet_name *right,
                                  bool is_case_sensitive, bool *matches);

SNE_INLINE bool sne_parquet_text_equal(sne_bytes left, sne_bytes right) {
  return left.size == right.size && (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

SNE_INLINE bool sne_parquet_text_is(sne_bytes text, const char *other) {
  return sne_parquet_text_equal(text, (sne_bytes){(const uint8_t *)other, strlen(other)});
}

#endif

// The common letters of java.time's patterns, in US English, for printing and for parsing.
#ifndef SNE_FUNCTION_TIME_PATTERN_H
#define SNE_FUNCTION_TIME_PATTERN_H

#include "function/text/text.h"

#define SNE_SHORT_NAME_SIZE 3

// A run of one letter, a bracket of an optional section or, if `count` is 0, a literal byte.
typedef struct sne_pattern_item {
  uint8_t letter;
  uint8_t count;
} sne_pattern_item;

typedef struct sne_pattern {
  const sne_pattern_item *items;  // NULL if the pattern is left to Spark
  size_t count;
} sne_pattern;

extern const char *const sne_month_names[12];
extern const char *const sne_weekday_names[7];  // from Monday

// Every section of a compiled pattern is closed.
SNE_STATUS sne_pattern_compile(const sne_string *source, sne_arena *arena, sne_pattern *pattern);

// The form of a name that a run of `count` letters stands for.
SNE_INLINE sne_bytes sne_pattern_name(const char *name, uint32_t count) {
  return (sne_bytes){(const uint8_t *)name, count == 4 ? strlen(name) : SNE_SHORT_NAME_SIZE};
}

#endif

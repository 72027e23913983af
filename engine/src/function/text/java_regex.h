// Rewrites a pattern of java.util.regex for PCRE2, in UTF mode and with no other option.
//
// Only constructs known to mean the same in both are taken, and those whose meaning differs are
// spelled out. Any other pattern, and so every malformed one, is left to Spark.
#ifndef SNE_FUNCTION_TEXT_JAVA_REGEX_H
#define SNE_FUNCTION_TEXT_JAVA_REGEX_H

#include "base/memory.h"

typedef struct sne_java_regex {
  bool is_translated;
  // The two engines agree on valid UTF-8 whose bytes are all below this.
  uint8_t byte_limit;
  // A bit for each group whose capture they agree on. After backtracking, Java may keep a stale
  // one.
  uint64_t reliable_groups;
} sne_java_regex;

// Appends the pattern for PCRE2 to `out`.
SNE_STATUS sne_java_regex_translate(sne_bytes pattern, sne_buffer *out, sne_java_regex *regex);

#endif

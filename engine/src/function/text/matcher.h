// Finds the matches of a Java regular expression, as java.util.regex.Matcher would. PCRE2 runs it,
// unless it is plain text. A matcher keeps its latest pattern.
//
// For each row: sne_matcher_prepare, sne_matcher_find, and then sne_matcher_find_next for as long
// as the result is SNE_MATCH_FOUND.
#ifndef SNE_FUNCTION_TEXT_MATCHER_H
#define SNE_FUNCTION_TEXT_MATCHER_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "function/text/java_regex.h"
#include "function/text/text.h"

typedef struct sne_matcher {
  size_t start;  // of the latest match
  size_t end;
  uint32_t group_count;
  sne_bytes literal;  // what the pattern stands for, if that is plain text; else empty

  sne_buffer source;
  sne_buffer translated;
  sne_java_regex translation;
  pcre2_general_context *allocator;
  pcre2_compile_context *compile_context;
  pcre2_code *code;
  pcre2_match_data *match;
  uint64_t rows;  // 0 before the first pattern
  bool has_jit;
} sne_matcher;

typedef enum sne_match {
  SNE_MATCH_NONE,
  SNE_MATCH_FOUND,
  SNE_MATCH_UNKNOWN,  // the row is Spark's
} sne_match;

SNE_STATUS sne_matcher_open(sne_matcher *matcher, sne_memory *memory);
// Frees the machine code, which alone is not in `memory`.
void sne_matcher_close(sne_matcher *matcher);

// Makes `pattern` the matcher's. SNE_ROW_DONE means that it can run on `text` and on its parts.
sne_row_outcome sne_matcher_prepare(sne_matcher *matcher, sne_bytes pattern,
                                    const sne_string *text);

// The first match from `start` on.
SNE_INLINE sne_match sne_matcher_find(sne_matcher *matcher, sne_bytes text, size_t start) {
  if (matcher->literal.size) {
    matcher->start = sne_text_find(text, start, matcher->literal);
    matcher->end = matcher->start + matcher->literal.size;
    return matcher->start == SNE_NOT_FOUND ? SNE_MATCH_NONE : SNE_MATCH_FOUND;
  }
  const int result = (matcher->has_jit ? pcre2_jit_match : pcre2_match)(
      matcher->code, text.data, text.size, start, PCRE2_NO_UTF_CHECK, matcher->match, NULL);
  if (result <= 0) return result == PCRE2_ERROR_NOMATCH ? SNE_MATCH_NONE : SNE_MATCH_UNKNOWN;
  const size_t *bounds = pcre2_get_ovector_pointer(matcher->match);
  matcher->start = bounds[0];
  matcher->end = bounds[1];
  return SNE_MATCH_FOUND;
}

SNE_INLINE sne_match sne_matcher_find_next(sne_matcher *matcher, sne_bytes text) {
  size_t next = matcher->end;
  if (matcher->start == next) {
    if (next == text.size) return SNE_MATCH_NONE;
    // After an empty match Java moves on by one UTF-16 unit, which may be half a character.
    if (text.data[next] >= 0xf0) return SNE_MATCH_UNKNOWN;
    next += sne_text_character_size(text.data[next]);
  }
  return sne_matcher_find(matcher, text, next);
}

// What a group of the latest match captured; nothing if it took no part. Defers if there is no such
// group, or if Java may differ.
SNE_INLINE sne_row_outcome sne_matcher_group(const sne_matcher *matcher, sne_bytes text,
                                             uint32_t group, sne_bytes *captured) {
  *captured = sne_text_between(text, matcher->start, matcher->end);
  if (group == 0) return SNE_ROW_DONE;
  if (group > matcher->group_count || !(matcher->translation.reliable_groups >> group & 1)) {
    return SNE_ROW_DEFERRED;
  }
  const size_t *bounds = pcre2_get_ovector_pointer(matcher->match) + 2 * (size_t)group;
  *captured = bounds[0] == PCRE2_UNSET ? sne_text_between(text, 0, 0)
                                       : sne_text_between(text, bounds[0], bounds[1]);
  return SNE_ROW_DONE;
}

// The number of a named group; past all groups if there is none. The name ends with NUL.
uint32_t sne_matcher_group_number(const sne_matcher *matcher, const uint8_t *name);

#endif

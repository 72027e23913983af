#include "function/text/matcher.h"

#include "function/text/cursor.h"

// A pattern that has served this many rows in a row is worth compiling to machine code.
#define ROWS_BEFORE_JIT 32

static void *allocate(size_t size, void *memory) { return sne_memory_allocate(memory, size); }

static void release(void *data, void *memory) {
  if (data) sne_memory_free(memory, data);
}

sne_status sne_matcher_open(sne_matcher *matcher, sne_memory *memory) {
  *matcher = (sne_matcher){.source.memory = memory, .translated.memory = memory};
  SNE_ASSIGN(matcher->allocator, pcre2_general_context_create(allocate, release, memory));
  SNE_ASSIGN(matcher->compile_context, pcre2_compile_context_create(matcher->allocator));
  return SNE_OK;
}

void sne_matcher_close(sne_matcher *matcher) {
  pcre2_match_data_free(matcher->match);
  pcre2_code_free(matcher->code);
  matcher->match = NULL;
  matcher->code = NULL;
  matcher->has_jit = false;
  matcher->rows = matcher->group_count = matcher->literal.size = 0;
}

// Writes the text that a translated pattern stands for, and returns its size; 0 if the pattern has
// any syntax but escaped punctuation.
static size_t unescape(sne_bytes pattern, uint8_t *out) {
  size_t size = 0;
  for (sne_cursor in = sne_cursor_over(pattern); !sne_cursor_is_done(&in); out[size++] = *in.at++) {
    if (sne_is_one_of(*in.at, "^$.|?*+()[{")) return 0;
    if (sne_cursor_take(&in, '\\') && (sne_cursor_is_done(&in) || sne_is_alphanumeric(*in.at)))
      return 0;
  }
  return size;
}

static SNE_STATUS compile(sne_matcher *matcher, sne_bytes pattern) {
  sne_matcher_close(matcher);
  sne_buffer *translated = &matcher->translated;
  matcher->source.size = translated->size = 0;
  SNE_TRY(sne_buffer_reserve(&matcher->source, 1));
  SNE_TRY(sne_buffer_append(&matcher->source, pattern.data, pattern.size));
  SNE_TRY(sne_java_regex_translate(pattern, translated, &matcher->translation));
  if (!matcher->translation.is_translated) return SNE_OK;
  SNE_TRY(sne_buffer_reserve(translated, translated->size));
  uint8_t *literal = translated->data + translated->size;
  matcher->literal =
      (sne_bytes){literal, unescape((sne_bytes){translated->data, translated->size}, literal)};
  if (matcher->literal.size) return SNE_OK;
  int error;
  size_t error_offset;
  matcher->code = pcre2_compile(translated->data, translated->size, PCRE2_UTF, &error,
                                &error_offset, matcher->compile_context);
  if (!matcher->code) return SNE_OK;
  SNE_ASSIGN(matcher->match,
             pcre2_match_data_create_from_pattern(matcher->code, matcher->allocator));
  matcher->group_count = pcre2_get_ovector_count(matcher->match) - 1;
  return SNE_OK;
}

static bool suits_text(const sne_matcher *matcher, const sne_string *string) {
  if (matcher->literal.size) return sne_text_is_valid(string);
  if (!matcher->code) return false;
  if (sne_text_is_ascii(string)) return true;
  const sne_bytes text = sne_text_of(string);
  uint8_t highest = 0;
  for (size_t at = 0; at < text.size; at++) highest = SNE_MAX(highest, text.data[at]);
  return highest < matcher->translation.byte_limit && sne_text_is_valid_utf8(text);
}

sne_row_outcome sne_matcher_prepare(sne_matcher *matcher, sne_bytes pattern,
                                    const sne_string *text) {
  const bool is_same = matcher->rows && pattern.size == matcher->source.size &&
                       memcmp(pattern.data, matcher->source.data, pattern.size) == 0;
  if (!is_same && compile(matcher, pattern) != SNE_OK) return SNE_ROW_NO_MEMORY;
  if (++matcher->rows == ROWS_BEFORE_JIT && matcher->code) {
    matcher->has_jit = pcre2_jit_compile(matcher->code, PCRE2_JIT_COMPLETE) == 0;
  }
  return suits_text(matcher, text) ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

uint32_t sne_matcher_group_number(const sne_matcher *matcher, const uint8_t *name) {
  return matcher->code ? (uint32_t)pcre2_substring_number_from_name(matcher->code, name)
                       : UINT32_MAX;
}

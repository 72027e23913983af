// Regular expressions, run by PCRE2. Each takes the text and then the pattern.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "function/text/java_regex.h"
#include "function/text/text.h"

// A pattern that has served this many rows in a row is worth compiling to machine code.
#define ROWS_BEFORE_JIT 32
#define MAX_NAME_SIZE 32

// The latest pattern.
typedef struct regex_state {
  sne_buffer source;
  sne_buffer work;  // a translated pattern, or a result being built
  sne_java_regex translation;
  pcre2_general_context *allocator;
  pcre2_compile_context *compile_context;
  pcre2_code *code;  // NULL if the pattern is left to Spark
  pcre2_match_data *match;
  uint32_t group_count;
  uint64_t rows;  // 0 before the first pattern
  bool has_jit;
} regex_state;

static void *allocate(size_t size, void *memory) { return sne_memory_allocate(memory, size); }

static void release(void *data, void *memory) {
  if (data) sne_memory_free(memory, data);
}

static void drop_pattern(void *erased) {
  regex_state *state = erased;
  pcre2_match_data_free(state->match);
  pcre2_code_free(state->code);
  state->match = NULL;
  state->code = NULL;
  state->has_jit = false;
  state->rows = 0;
}

static sne_status compile(regex_state *state, sne_bytes pattern) {
  drop_pattern(state);
  state->source.size = state->work.size = 0;
  SNE_TRY(sne_buffer_reserve(&state->source, 1));
  SNE_TRY(sne_buffer_append(&state->source, pattern.data, pattern.size));
  SNE_TRY(sne_java_regex_translate(pattern, &state->work, &state->translation));
  if (!state->translation.is_translated) return SNE_OK;
  int error;
  size_t error_offset;
  state->code = pcre2_compile(state->work.data, state->work.size, PCRE2_UTF, &error, &error_offset,
                              state->compile_context);
  if (!state->code) return SNE_OK;
  SNE_ASSIGN(state->match, pcre2_match_data_create_from_pattern(state->code, state->allocator));
  state->group_count = pcre2_get_ovector_count(state->match) - 1;
  return SNE_OK;
}

static bool suits_text(const regex_state *state, const sne_string *string) {
  if (sne_text_is_ascii(string)) return true;
  const sne_bytes text = sne_text_of(string);
  uint8_t highest = 0;
  for (size_t at = 0; at < text.size; at++) highest = SNE_MAX(highest, text.data[at]);
  return highest < state->translation.byte_limit && sne_text_is_valid_utf8(text);
}

// Makes the row's pattern the state's. SNE_ROW_DONE means that it can run on the row's text.
SNE_INLINE sne_row_outcome prepare(sne_call *call, uint32_t row) {
  regex_state *state = call->state;
  const sne_bytes pattern = sne_text_argument(call, 1, row);
  const bool is_same = state->rows && pattern.size == state->source.size &&
                       memcmp(pattern.data, state->source.data, pattern.size) == 0;
  if (!is_same && compile(state, pattern) != SNE_OK) return SNE_ROW_NO_MEMORY;
  if (++state->rows == ROWS_BEFORE_JIT && state->code) {
    state->has_jit = pcre2_jit_compile(state->code, PCRE2_JIT_COMPLETE) == 0;
  }
  const bool can_run = state->code && suits_text(state, &SNE_ARGUMENT(sne_string, call, 0, row));
  return can_run ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

typedef enum search_result { NOT_FOUND, FOUND, TOO_COSTLY } search_result;

SNE_INLINE search_result search(const regex_state *state, sne_bytes text, size_t start) {
  const int result = (state->has_jit ? pcre2_jit_match : pcre2_match)(
      state->code, text.data, text.size, start, PCRE2_NO_UTF_CHECK, state->match, NULL);
  return result > 0 ? FOUND : result == PCRE2_ERROR_NOMATCH ? NOT_FOUND : TOO_COSTLY;
}

static bool is_reliable(const regex_state *state, uint32_t group) {
  return group <= state->group_count && state->translation.reliable_groups >> group & 1;
}

// Empty for a group that took no part in the match.
static sne_bytes captured(const regex_state *state, sne_bytes text, uint32_t group) {
  const size_t *bounds = pcre2_get_ovector_pointer(state->match) + 2 * (size_t)group;
  if (bounds[0] == PCRE2_UNSET) return sne_text_between(text, 0, 0);
  return sne_text_between(text, bounds[0], bounds[1]);
}

SNE_INLINE sne_row_outcome rlike_row(sne_call *call, uint32_t row) {
  const sne_row_outcome outcome = prepare(call, row);
  if (outcome != SNE_ROW_DONE) return outcome;
  const search_result result = search(call->state, sne_text_argument(call, 0, row), 0);
  SNE_RESULT(uint8_t, call, row) = result == FOUND;
  return result == TOO_COSTLY ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(rlike)

// regexp_extract(text, pattern, group)
SNE_INLINE sne_row_outcome extract_row(sne_call *call, uint32_t row) {
  const sne_row_outcome outcome = prepare(call, row);
  if (outcome != SNE_ROW_DONE) return outcome;
  const sne_bytes text = sne_text_argument(call, 0, row);
  const uint32_t group = SNE_ARGUMENT(uint32_t, call, 2, row);
  const search_result result = search(call->state, text, 0);
  if (result == NOT_FOUND) return sne_text_put_slice(call, row, 0, 0);
  if (result == TOO_COSTLY || !is_reliable(call->state, group)) return SNE_ROW_DEFERRED;
  return sne_text_put_part(call, row, captured(call->state, text, group));
}
SNE_ROW_KERNEL(extract)

// What follows a `$`: a name in braces, or as many digits as still make the number of a group.
static bool take_reference(const regex_state *state, sne_cursor *in, uint32_t *group) {
  if (sne_cursor_take(in, '{')) {
    uint8_t name[MAX_NAME_SIZE + 1] = {0};
    for (size_t i = 0; i < MAX_NAME_SIZE && sne_is_alphanumeric(sne_cursor_peek(in)); i++) {
      name[i] = *in->at++;
    }
    *group = (uint32_t)pcre2_substring_number_from_name(state->code, name);
    return sne_cursor_take(in, '}');
  }
  if (!sne_is_digit(sne_cursor_peek(in))) return false;
  *group = *in->at++ - '0';
  while (sne_is_digit(sne_cursor_peek(in)) && *group * 10 + (*in->at - '0') <= state->group_count) {
    *group = *group * 10 + (*in->at++ - '0');
  }
  return true;
}

SNE_INLINE sne_row_outcome append(regex_state *state, sne_bytes part) {
  if (part.size == 0) return SNE_ROW_DONE;
  if (state->work.size + part.size > INT32_MAX) return SNE_ROW_DEFERRED;
  return sne_buffer_append(&state->work, part.data, part.size) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}

static sne_row_outcome append_replacement(regex_state *state, sne_bytes text,
                                          sne_bytes replacement) {
  sne_row_outcome outcome = SNE_ROW_DONE;
  for (sne_cursor in = sne_cursor_over(replacement); !outcome && !sne_cursor_is_done(&in);) {
    if (sne_cursor_take(&in, '$')) {
      uint32_t group;
      if (!take_reference(state, &in, &group) || !is_reliable(state, group))
        return SNE_ROW_DEFERRED;
      outcome = append(state, captured(state, text, group));
      continue;
    }
    if (sne_cursor_take(&in, '\\') && sne_cursor_is_done(&in)) return SNE_ROW_DEFERRED;
    const uint8_t *start = in.at++;
    while (!sne_cursor_is_done(&in) && *in.at != '$' && *in.at != '\\') in.at++;
    outcome = append(state, (sne_bytes){start, (size_t)(in.at - start)});
  }
  return outcome;
}

// Appends `text` with each match replaced, given that a first one has been found.
static sne_row_outcome append_replaced(regex_state *state, sne_bytes text, sne_bytes replacement) {
  const size_t *bounds = pcre2_get_ovector_pointer(state->match);
  size_t copied = 0;
  for (search_result result = FOUND; result != NOT_FOUND;) {
    if (result == TOO_COSTLY) return SNE_ROW_DEFERRED;
    sne_row_outcome outcome = append(state, sne_text_between(text, copied, bounds[0]));
    if (outcome == SNE_ROW_DONE) outcome = append_replacement(state, text, replacement);
    if (outcome != SNE_ROW_DONE) return outcome;
    size_t next = copied = bounds[1];
    if (bounds[0] == next) {
      if (next == text.size) break;
      // After an empty match Java moves on by one UTF-16 unit, which may be half a character.
      if (text.data[next] >= 0xf0) return SNE_ROW_DEFERRED;
      next += sne_text_character_size(text.data[next]);
    }
    result = search(state, text, next);
  }
  return append(state, sne_text_between(text, copied, text.size));
}

// regexp_replace(text, pattern, replacement, position from 1)
SNE_INLINE sne_row_outcome replace_row(sne_call *call, uint32_t row) {
  sne_row_outcome outcome = prepare(call, row);
  if (outcome != SNE_ROW_DONE) return outcome;
  regex_state *state = call->state;
  const sne_string *replacement = &SNE_ARGUMENT(sne_string, call, 2, row);
  const sne_bytes text = sne_text_argument(call, 0, row);
  const int32_t position = SNE_ARGUMENT(int32_t, call, 3, row);
  size_t start = 0;
  for (int32_t left = position; left > 1 && start < text.size; left--) {
    // The position counts UTF-16 units, and Java's `$` looks at a CR before it.
    if (text.data[start] >= 0xf0 || text.data[start] == '\r') return SNE_ROW_DEFERRED;
    start += sne_text_character_size(text.data[start]);
  }
  const sne_bytes region = sne_text_between(text, start, text.size);
  const bool is_past_end = position > 1 && region.size == 0;
  const search_result result = is_past_end ? NOT_FOUND : search(state, region, 0);
  if (result == NOT_FOUND) return sne_text_put_part(call, row, text);
  if (result == TOO_COSTLY || !sne_text_is_valid(replacement)) return SNE_ROW_DEFERRED;
  state->work.size = 0;
  outcome = append(state, sne_text_between(text, 0, start));
  if (outcome == SNE_ROW_DONE) outcome = append_replaced(state, region, sne_text_of(replacement));
  if (outcome != SNE_ROW_DONE) return outcome;
  sne_string *replaced = &SNE_RESULT(sne_string, call, row);
  *replaced = sne_string_view(state->work.data, (uint32_t)state->work.size);
  return sne_string_keep(replaced, call->scratch) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(replace)

static sne_status bind_regex(sne_binding *binding, sne_kernel kernel) {
  regex_state *state;
  SNE_NEW(state, binding->memory, 1);
  state->source.memory = state->work.memory = binding->memory;
  SNE_ASSIGN(state->allocator, pcre2_general_context_create(allocate, release, binding->memory));
  SNE_ASSIGN(state->compile_context, pcre2_compile_context_create(state->allocator));
  binding->kernel = kernel;
  binding->state = state;
  binding->destroy = drop_pattern;  // for the machine code
  return SNE_OK;
}

static sne_status bind_rlike(sne_binding *binding) { return bind_regex(binding, rlike); }
static sne_status bind_extract(sne_binding *binding) { return bind_regex(binding, extract); }
static sne_status bind_replace(sne_binding *binding) { return bind_regex(binding, replace); }

const sne_function sne_regex_functions[] = {
    {"rlike", .bind = bind_rlike},
    {"regexp_extract", .bind = bind_extract},
    {"regexp_replace", .bind = bind_replace},
    {NULL},
};

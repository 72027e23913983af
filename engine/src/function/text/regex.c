// Functions that match, extract and replace by regular expression. Each takes the text and then
// the pattern. Those that give arrays are in split.c.
#include "function/text/cursor.h"
#include "function/text/matcher.h"

#define MAX_NAME_SIZE 32

typedef struct regex_state {
  sne_matcher matcher;
  sne_buffer result;
} regex_state;

SNE_INLINE sne_matcher *matcher_of(const sne_call *call) {
  return &((regex_state *)call->state)->matcher;
}

SNE_INLINE sne_row_outcome prepare(const sne_call *call, uint32_t row) {
  return sne_matcher_prepare(matcher_of(call), sne_text_argument(call, 1, row),
                             sne_string_argument(call, 0, row));
}

SNE_INLINE sne_row_outcome find_first(const sne_call *call, uint32_t row, bool *is_found) {
  SNE_TEXT_TRY(prepare(call, row));
  const sne_match match = sne_matcher_find(matcher_of(call), sne_text_argument(call, 0, row), 0);
  *is_found = match == SNE_MATCH_FOUND;
  return match == SNE_MATCH_UNKNOWN ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome rlike_row(sne_call *call, uint32_t row) {
  bool is_found;
  SNE_TEXT_TRY(find_first(call, row, &is_found));
  return sne_text_put_boolean(call, row, is_found);
}
SNE_ROW_KERNEL(rlike)

// regexp_extract(text, pattern, group)
SNE_INLINE sne_row_outcome extract_row(sne_call *call, uint32_t row) {
  bool is_found;
  SNE_TEXT_TRY(find_first(call, row, &is_found));
  if (!is_found) return sne_text_put_slice(call, row, 0, 0);
  sne_bytes captured;
  SNE_TEXT_TRY(sne_matcher_group(matcher_of(call), sne_text_argument(call, 0, row),
                                 SNE_ARGUMENT(uint32_t, call, 2, row), &captured));
  return sne_text_put_part(call, row, captured);
}
SNE_ROW_KERNEL(extract)

// regexp_instr(text, pattern, a number that Spark ignores)
SNE_INLINE sne_row_outcome instr_row(sne_call *call, uint32_t row) {
  bool is_found;
  SNE_TEXT_TRY(find_first(call, row, &is_found));
  if (!is_found) return sne_text_put_int(call, row, 0);
  const sne_bytes before =
      sne_text_between(sne_text_argument(call, 0, row), 0, matcher_of(call)->start);
  return sne_text_put_int(call, row, sne_text_utf16_length(before) + 1);
}
SNE_ROW_KERNEL(instr)

SNE_INLINE sne_row_outcome count_row(sne_call *call, uint32_t row) {
  SNE_TEXT_TRY(prepare(call, row));
  const sne_bytes text = sne_text_argument(call, 0, row);
  size_t count = 0;
  sne_match match = sne_matcher_find(matcher_of(call), text, 0);
  for (; match == SNE_MATCH_FOUND; match = sne_matcher_find_next(matcher_of(call), text)) count++;
  return match == SNE_MATCH_UNKNOWN ? SNE_ROW_DEFERRED : sne_text_put_int(call, row, count);
}
SNE_ROW_KERNEL(count)

// What follows a `$`: a name in braces, or as many digits as still make the number of a group.
static bool take_reference(const sne_matcher *matcher, sne_cursor *in, uint32_t *group) {
  if (sne_cursor_take(in, '{')) {
    uint8_t name[MAX_NAME_SIZE + 1] = {0};
    for (size_t i = 0; i < MAX_NAME_SIZE && sne_is_alphanumeric(sne_cursor_peek(in)); i++) {
      name[i] = *in->at++;
    }
    *group = sne_matcher_group_number(matcher, name);
    return sne_cursor_take(in, '}');
  }
  if (!sne_is_digit(sne_cursor_peek(in))) return false;
  *group = *in->at++ - '0';
  while (sne_is_digit(sne_cursor_peek(in)) &&
         *group * 10 + (*in->at - '0') <= matcher->group_count) {
    *group = *group * 10 + (*in->at++ - '0');
  }
  return true;
}

SNE_INLINE sne_row_outcome append(regex_state *state, sne_bytes part) {
  if (part.size == 0) return SNE_ROW_DONE;
  if (state->result.size + part.size > SNE_TEXT_MAX_RESULT) return SNE_ROW_DEFERRED;
  return sne_buffer_append(&state->result, part.data, part.size) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}

static sne_row_outcome append_replacement(regex_state *state, sne_bytes text,
                                          sne_bytes replacement) {
  for (sne_cursor in = sne_cursor_over(replacement); !sne_cursor_is_done(&in);) {
    sne_bytes part;
    if (sne_cursor_take(&in, '$')) {
      uint32_t group;
      if (!take_reference(&state->matcher, &in, &group)) return SNE_ROW_DEFERRED;
      SNE_TEXT_TRY(sne_matcher_group(&state->matcher, text, group, &part));
    } else {
      if (sne_cursor_take(&in, '\\') && sne_cursor_is_done(&in)) return SNE_ROW_DEFERRED;
      part.data = in.at++;
      while (!sne_cursor_is_done(&in) && *in.at != '$' && *in.at != '\\') in.at++;
      part.size = (size_t)(in.at - part.data);
    }
    SNE_TEXT_TRY(append(state, part));
  }
  return SNE_ROW_DONE;
}

// Appends `text` with each match replaced, given that a first one has been found.
static sne_row_outcome append_replaced(regex_state *state, sne_bytes text, sne_bytes replacement) {
  sne_matcher *matcher = &state->matcher;
  size_t copied = 0;
  sne_match match = SNE_MATCH_FOUND;
  for (; match == SNE_MATCH_FOUND; match = sne_matcher_find_next(matcher, text)) {
    SNE_TEXT_TRY(append(state, sne_text_between(text, copied, matcher->start)));
    SNE_TEXT_TRY(append_replacement(state, text, replacement));
    copied = matcher->end;
  }
  if (match == SNE_MATCH_UNKNOWN) return SNE_ROW_DEFERRED;
  return append(state, sne_text_between(text, copied, text.size));
}

// regexp_replace(text, pattern, replacement, position from 1)
SNE_INLINE sne_row_outcome replace_row(sne_call *call, uint32_t row) {
  SNE_TEXT_TRY(prepare(call, row));
  regex_state *state = call->state;
  const sne_string *replacement = sne_string_argument(call, 2, row);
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
  const sne_match match =
      is_past_end ? SNE_MATCH_NONE : sne_matcher_find(&state->matcher, region, 0);
  if (match == SNE_MATCH_NONE) return sne_text_put_unchanged(call, row);
  if (match == SNE_MATCH_UNKNOWN || !sne_text_is_valid(replacement)) return SNE_ROW_DEFERRED;
  state->result.size = 0;
  SNE_TEXT_TRY(append(state, sne_text_between(text, 0, start)));
  SNE_TEXT_TRY(append_replaced(state, region, sne_text_of(replacement)));
  sne_string *replaced = &SNE_RESULT(sne_string, call, row);
  *replaced = sne_string_view(state->result.data, (uint32_t)state->result.size);
  return sne_string_keep(replaced, call->scratch) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(replace)

static void destroy(void *state) { sne_matcher_close(&((regex_state *)state)->matcher); }

static sne_status bind_regex(sne_binding *binding) {
  regex_state *state;
  SNE_NEW(state, binding->memory, 1);
  state->result.memory = binding->memory;
  binding->state = state;
  binding->destroy = destroy;
  SNE_TRY(sne_buffer_reserve(&state->result, 1));  // even an empty result is read
  return sne_matcher_open(&state->matcher, binding->memory);
}

const sne_function sne_regex_functions[] = {
    {"rlike", rlike, bind_regex},
    {"regexp_extract", extract, bind_regex},
    {"regexp_instr", instr, bind_regex},
    {"regexp_count", count, bind_regex},
    {"regexp_replace", replace, bind_regex},
    {NULL},
};

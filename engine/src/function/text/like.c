// LIKE. A pattern is a list of segments, split at each `%`. The first must start the text and the
// last must end it; each of the others goes at its leftmost place, so nothing is ever retried.
//
// Spark decodes the text first, turning malformed bytes into U+FFFD. That changes the answer only
// for a pattern with `_` or with U+FFFD itself.
#include "function/text/cursor.h"
#include "function/text/text.h"

// Stands for `_` in a segment. Valid UTF-8 never holds this byte.
#define ANY_CHARACTER 0xff

typedef struct like_segment {
  sne_bytes bytes;
  size_t characters;
  bool has_wildcard;
} like_segment;

typedef struct like_pattern {
  like_segment *segments;
  size_t count;  // 0 if the pattern is left to Spark
  bool has_wildcard;
} like_pattern;

static sne_status compile(sne_bytes source, int64_t escape, sne_arena *arena,
                          like_pattern *pattern) {
  const sne_bytes replacement_character = {(const uint8_t *)"\xef\xbf\xbd", 3};
  *pattern = (like_pattern){0};
  if (escape >= 0x80 || !sne_text_is_valid_utf8(source) ||
      sne_text_find(source, 0, replacement_character) != SNE_NOT_FOUND) {
    return SNE_OK;
  }
  size_t most = 1;
  for (size_t at = 0; at < source.size; at++) most += source.data[at] == '%';
  uint8_t *out;
  SNE_SCRATCH(pattern->segments, arena, most);
  SNE_ASSIGN(out, sne_arena_allocate_bytes(arena, source.size));
  like_segment *segment = pattern->segments;
  *segment = (like_segment){{out, 0}};
  for (sne_cursor in = sne_cursor_over(source); !sne_cursor_is_done(&in);) {
    uint8_t byte = *in.at++;
    if (byte == escape) {
      if (sne_cursor_is_done(&in)) return SNE_OK;
      byte = *in.at++;
      if (byte != escape && byte != '_' && byte != '%') return SNE_OK;
    } else if (byte == '%') {
      *++segment = (like_segment){{out, 0}};
      continue;
    } else if (byte == '_') {
      byte = ANY_CHARACTER;
      segment->has_wildcard = pattern->has_wildcard = true;
    }
    *out++ = byte;
    segment->bytes.size++;
    segment->characters += (byte & 0xc0) != 0x80;
  }
  pattern->count = (size_t)(segment - pattern->segments) + 1;
  return SNE_OK;
}

// Where a match that starts at `at` ends, or SNE_NOT_FOUND.
SNE_INLINE size_t match_at(const like_segment *segment, sne_bytes text, size_t at) {
  for (size_t i = 0; i < segment->bytes.size; i++) {
    const uint8_t byte = segment->bytes.data[i];
    if (at >= text.size || (byte != text.data[at] && byte != ANY_CHARACTER)) return SNE_NOT_FOUND;
    at += byte == ANY_CHARACTER ? sne_text_character_size(text.data[at]) : 1;
  }
  return at;
}

// Where the leftmost match from `at` on ends, or SNE_NOT_FOUND.
SNE_INLINE size_t match_from(const like_segment *segment, sne_bytes text, size_t at) {
  if (!segment->has_wildcard) {
    const size_t found = sne_text_find(text, at, segment->bytes);
    return found == SNE_NOT_FOUND ? found : found + segment->bytes.size;
  }
  for (; at < text.size; at += sne_text_character_size(text.data[at])) {
    const size_t end = match_at(segment, text, at);
    if (end != SNE_NOT_FOUND) return end;
  }
  return SNE_NOT_FOUND;
}

SNE_INLINE bool matches_end(const like_segment *segment, sne_bytes text, size_t earliest) {
  if (earliest + segment->bytes.size > text.size) return false;
  size_t start = text.size - segment->bytes.size;
  if (segment->has_wildcard) {
    start = text.size;
    for (size_t left = segment->characters; left; left -= (text.data[--start] & 0xc0) != 0x80) {
      if (start == earliest) return false;
    }
  }
  return match_at(segment, text, start) == text.size;
}

SNE_INLINE sne_row_outcome match(const like_pattern *pattern, const sne_string *string,
                                 uint8_t *is_match) {
  if (!pattern->count || (pattern->has_wildcard && !sne_text_is_valid(string))) {
    return SNE_ROW_DEFERRED;
  }
  const sne_bytes text = sne_text_of(string);
  const size_t last = pattern->count - 1;
  size_t at = match_at(&pattern->segments[0], text, 0);
  for (size_t i = 1; i < last && at != SNE_NOT_FOUND; i++) {
    at = match_from(&pattern->segments[i], text, at);
  }
  *is_match = last == 0 ? at == text.size
                        : at != SNE_NOT_FOUND && matches_end(&pattern->segments[last], text, at);
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome like_constant_row(sne_call *call, uint32_t row) {
  return match(call->state, &SNE_ARGUMENT(sne_string, call, 0, row),
               &SNE_RESULT(uint8_t, call, row));
}
SNE_ROW_KERNEL(like_constant)

SNE_INLINE sne_row_outcome like_varying_row(sne_call *call, uint32_t row) {
  like_pattern pattern;
  if (compile(sne_text_argument(call, 1, row), call->plan->options[0], call->scratch, &pattern)) {
    return SNE_ROW_NO_MEMORY;
  }
  return match(&pattern, &SNE_ARGUMENT(sne_string, call, 0, row), &SNE_RESULT(uint8_t, call, row));
}
SNE_ROW_KERNEL(like_varying)

// like(text, pattern). The option is the escape character.
static sne_status bind_like(sne_binding *binding) {
  const sne_vector *source = &binding->arguments[1];
  binding->kernel = source->is_constant ? like_constant : like_varying;
  if (!source->is_constant) return SNE_OK;
  sne_arena arena = {.memory = binding->memory};
  SNE_ASSIGN(binding->state, sne_arena_allocate(&arena, sizeof(like_pattern)));
  return compile(sne_text_of(source->values), binding->plan->options[0], &arena, binding->state);
}

// like_list(text), with a pattern in each table: [NOT] LIKE ANY and [NOT] LIKE ALL.
enum { LIST_IS_ANY, LIST_IS_NEGATED, LIST_HAS_NULL };

SNE_INLINE sne_row_outcome like_list_row(sne_call *call, uint32_t row) {
  const like_pattern *patterns = call->state;
  const int64_t *options = call->plan->options;
  const bool is_any = options[LIST_IS_ANY];
  for (size_t i = 0; i < call->plan->n_tables; i++) {
    uint8_t is_match;
    const sne_row_outcome outcome =
        match(&patterns[i], &SNE_ARGUMENT(sne_string, call, 0, row), &is_match);
    if (outcome != SNE_ROW_DONE) return outcome;
    if ((is_match != options[LIST_IS_NEGATED]) == is_any) {
      SNE_RESULT(uint8_t, call, row) = is_any;
      return SNE_ROW_DONE;
    }
  }
  SNE_RESULT(uint8_t, call, row) = !is_any;
  return options[LIST_HAS_NULL] ? SNE_ROW_NULL : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(like_list)

static sne_status bind_like_list(sne_binding *binding) {
  sne_arena arena = {.memory = binding->memory};
  like_pattern *patterns;
  SNE_SCRATCH(patterns, &arena, binding->plan->n_tables);
  for (size_t i = 0; i < binding->plan->n_tables; i++) {
    const ProtobufCBinaryData table = binding->plan->tables[i];
    const sne_bytes source = {table.len ? table.data : (const uint8_t *)"", table.len};
    SNE_TRY(compile(source, '\\', &arena, &patterns[i]));
    if (!patterns[i].count) return SNE_OK;
  }
  binding->state = patterns;
  binding->kernel = like_list;
  return SNE_OK;
}

const sne_function sne_like_functions[] = {
    {"like", .bind = bind_like},
    {"like_list", .bind = bind_like_list},
    {NULL},
};

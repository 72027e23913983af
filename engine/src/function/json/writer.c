#include "function/json/writer.h"

#include <utf8proc.h>

#include "function/cast/text_cast.h"
#include "function/text/cursor.h"

#define MIN_CAPACITY (16 * SNE_KB)

bool sne_json_writer_grow(sne_json_writer *writer, size_t extra) {
  if (writer->size + extra > INT32_MAX) {
    sne_json_defer(writer);
    return false;
  }
  const size_t capacity = 2 * (writer->size + extra) + MIN_CAPACITY;
  uint8_t *start = sne_arena_allocate_bytes(writer->arena, capacity);
  if (!start) {
    writer->outcome = SNE_ROW_NO_MEMORY;
    return false;
  }
  if (writer->size) memcpy(start, writer->start, writer->size);
  writer->start = start;
  writer->capacity = capacity;
  return true;
}

static void write_character(sne_json_writer *writer, int32_t character) {
  uint8_t bytes[4];
  sne_json_write(writer, (sne_bytes){bytes, (size_t)utf8proc_encode_char(character, bytes)});
}

SNE_INLINE bool needs_escape(int32_t character) {
  return character < ' ' || character == '"' || character == '\\';
}

static void write_escape(sne_json_writer *writer, uint8_t character) {
  static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
  uint8_t escape[] = {'\\',
                      'u',
                      '0',
                      '0',
                      (uint8_t)('0' + character / 16),
                      (uint8_t) "0123456789ABCDEF"[character % 16]};
  const bool has_letter = sne_is_one_of(character, specials);
  if (has_letter) escape[1] = (uint8_t)letters[strchr(specials, character) - specials];
  sne_json_write(writer, (sne_bytes){escape, has_letter ? 2 : sizeof escape});
}

void sne_json_write_quoted(sne_json_writer *writer, sne_bytes text) {
  sne_json_write_byte(writer, '"');
  size_t written = 0;
  for (size_t at = 0; at < text.size; at++) {
    if (SNE_LIKELY(!needs_escape(text.data[at]))) continue;
    sne_json_write(writer, sne_text_between(text, written, at));
    write_escape(writer, text.data[at]);
    written = at + 1;
  }
  sne_json_write(writer, sne_text_between(text, written, text.size));
  sne_json_write_byte(writer, '"');
}

// Within quotes, one of Spark's two generators escapes characters beyond 16 bits and the other
// does not, so those are left to it.
static void write_string(sne_json_writer *writer, sne_json string, bool is_quoted) {
  sne_cursor in = sne_cursor_over(sne_json_text(string));
  if (is_quoted) sne_json_write_byte(writer, '"');
  for (;;) {
    const uint8_t *start = in.at;
    for (; in.at < in.end && *in.at != '\\'; in.at++) {
      if (SNE_UNLIKELY(*in.at >= 0xf0) && is_quoted) sne_json_defer(writer);
    }
    sne_json_write(writer, (sne_bytes){start, (size_t)(in.at - start)});
    if (!sne_cursor_take(&in, '\\')) break;
    const int32_t character = sne_json_take_escape(&in);
    if (is_quoted && character > 0xffff) sne_json_defer(writer);
    if (is_quoted && needs_escape(character)) {
      write_escape(writer, (uint8_t)character);
    } else {
      write_character(writer, character);
    }
  }
  if (is_quoted) sne_json_write_byte(writer, '"');
}

static void write_real(sne_json_writer *writer, sne_json real) {
  const sne_string text = sne_json_slice(real);
  double value;
  sne_call parsing = {.type = sne_type_of(SNE_DOUBLE),
                      .arguments = &(sne_vector){sne_type_of(SNE_STRING), &text},
                      .count = 1,
                      .scratch = writer->arena,
                      .values = &value};
  if (sne_parse_floats(&parsing) != SNE_OK) {
    writer->outcome = SNE_ROW_NO_MEMORY;
    return;
  }
  uint8_t printed[SNE_PRINTED_SIZE];
  const bool is_number = !parsing.deferred && __builtin_isfinite(value);
  const uint8_t *end = is_number ? sne_print_float(printed, value, true) : NULL;
  if (end) {
    sne_json_write(writer, (sne_bytes){printed, (size_t)(end - printed)});
  } else {
    sne_json_defer(writer);
  }
}

static void write_container(sne_json_writer *writer, sne_json container) {
  const bool is_object = container.token->kind == SNE_JSON_OBJECT;
  sne_json_write_byte(writer, is_object ? '{' : '[');
  SNE_JSON_FOR_EACH(item, container) {
    if (item.token > container.token + 1) sne_json_write_byte(writer, ',');
    sne_json_write_value(writer, item);
    if (!is_object) continue;
    sne_json_write_byte(writer, ':');
    sne_json_write_value(writer, sne_json_value_of(item));
  }
  sne_json_write_byte(writer, is_object ? '}' : ']');
}

void sne_json_write_value(sne_json_writer *writer, sne_json value) {
  switch (value.token->kind) {
    case SNE_JSON_STRING:
    case SNE_JSON_ESCAPED_STRING: write_string(writer, value, true); break;
    case SNE_JSON_REAL: write_real(writer, value); break;
    case SNE_JSON_ARRAY:
    case SNE_JSON_OBJECT: write_container(writer, value); break;
    default: sne_json_write(writer, sne_json_text(value));
  }
}

void sne_json_write_raw(sne_json_writer *writer, sne_json value) {
  if (value.token->kind == SNE_JSON_STRING) {
    sne_json_write(writer, sne_json_text(value));
  } else if (value.token->kind == SNE_JSON_ESCAPED_STRING) {
    write_string(writer, value, false);
  } else {
    sne_json_write_value(writer, value);
  }
}

sne_row_outcome sne_json_finish(sne_json_writer *writer, sne_string *text) {
  const sne_row_outcome outcome = writer->outcome;
  *text = (sne_string){0};
  if (outcome == SNE_ROW_DONE && writer->size) {
    *text = sne_string_view(writer->start, (uint32_t)writer->size);
    writer->start += writer->size;
    writer->capacity -= writer->size;
  }
  writer->size = 0;
  writer->outcome = SNE_ROW_DONE;
  return outcome;
}

sne_row_outcome sne_json_raw_text(sne_json_writer *writer, sne_json value, sne_string *text) {
  if (value.token->kind <= SNE_JSON_INTEGER || value.token->kind == SNE_JSON_STRING) {
    *text = sne_json_slice(value);
    return SNE_ROW_DONE;
  }
  sne_json_write_raw(writer, value);
  return sne_json_finish(writer, text);
}

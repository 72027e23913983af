// Writing JSON as Spark's generator does. A writer goes on quietly after a problem, which its
// `outcome` then tells.
#ifndef SNE_FUNCTION_JSON_WRITER_H
#define SNE_FUNCTION_JSON_WRITER_H

#include "function/json/tape.h"

// Start it as `{.arena = scratch}`. One writer makes many texts in turn.
typedef struct sne_json_writer {
  sne_arena *arena;
  uint8_t *start;  // of the current text
  size_t size;
  size_t capacity;
  sne_row_outcome outcome;
} sne_json_writer;

bool sne_json_writer_grow(sne_json_writer *writer, size_t extra);

SNE_INLINE void sne_json_write(sne_json_writer *writer, sne_bytes text) {
  if (SNE_UNLIKELY(text.size >= writer->capacity - writer->size) &&
      !sne_json_writer_grow(writer, text.size)) {
    return;
  }
  memcpy(writer->start + writer->size, text.data, text.size);
  writer->size += text.size;
}

// Most pieces are short, and are copied whole with their padding rather than by a call.
SNE_INLINE void sne_json_write_padded(sne_json_writer *writer, const sne_string *text) {
  const size_t size = writer->size, length = text->length;
  if (SNE_UNLIKELY(length > SNE_PADDING || writer->capacity - size <= SNE_PADDING)) {
    sne_json_write(writer, sne_text_of(text));
    return;
  }
  writer->size = size + length;
  if (length <= SNE_PADDING / 4) {
    memmove(writer->start + size, sne_string_data(text), SNE_PADDING / 4);
  } else {
    memmove(writer->start + size, sne_string_data(text), SNE_PADDING);
  }
}

SNE_INLINE void sne_json_write_byte(sne_json_writer *writer, uint8_t byte) {
  sne_json_write(writer, (sne_bytes){&byte, 1});
}

SNE_INLINE void sne_json_defer(sne_json_writer *writer) {
  if (writer->outcome == SNE_ROW_DONE) writer->outcome = SNE_ROW_DEFERRED;
}

// Text in quotes, with escapes.
void sne_json_write_quoted(sne_json_writer *writer, sne_bytes text);
// A value without spaces, its strings escaped and its reals printed afresh.
void sne_json_write_value(sne_json_writer *writer, sne_json value);
// A string's own characters, and any other value as above.
void sne_json_write_raw(sne_json_writer *writer, sne_json value);

// Ends the current text, which is empty after a problem, and gives its outcome.
sne_row_outcome sne_json_finish(sne_json_writer *writer, sne_string *text);
// The whole of a text that is one raw value.
sne_row_outcome sne_json_raw_text(sne_json_writer *writer, sne_json value, sne_string *text);

#endif

// A JSON document as a tape: its tokens in order, each knowing how many make up its value. The
// function `json_tape` makes one, so all that is taken from a document shares one parse.
//
// Only strict JSON gets a tape. Spark's parser accepts more, such as single quotes and trailing
// text, and salvages parts of broken documents; those have an empty tape, and are deferred.
#ifndef SNE_FUNCTION_JSON_TAPE_H
#define SNE_FUNCTION_JSON_TAPE_H

#include "function/text/cursor.h"
#include "function/text/text.h"

typedef enum sne_json_kind {
  SNE_JSON_NULL,
  SNE_JSON_BOOLEAN,
  SNE_JSON_INTEGER,
  SNE_JSON_REAL,
  SNE_JSON_STRING,
  SNE_JSON_ESCAPED_STRING,  // never a key
  SNE_JSON_ARRAY,
  SNE_JSON_OBJECT,  // its keys and values follow in turn
} sne_json_kind;

typedef struct __attribute__((packed)) sne_json_token {
  uint32_t start;  // of a scalar's text, which for a string is within its quotes
  uint32_t end;
  uint32_t span : 29;  // the tokens of the whole value
  uint32_t kind : 3;
} sne_json_token;

// A value within a document. Without a token, it is missing.
typedef struct sne_json {
  const sne_string *document;
  const sne_json_token *token;
} sne_json;

// The root of a row's document, given the first two arguments: the document and its tape.
SNE_INLINE sne_json sne_json_root(const sne_call *call, uint32_t row) {
  const sne_bytes tape = sne_text_argument(call, 1, row);
  return (sne_json){&SNE_ARGUMENT(sne_string, call, 0, row),
                    tape.size ? (const sne_json_token *)tape.data : NULL};
}

// Visits each element of an array, or each key of an object. A key's value is the token after it.
#define SNE_JSON_FOR_EACH(item, container)                            \
  for (sne_json item = {(container).document, (container).token + 1}; \
       item.token < (container).token + (container).token->span;      \
       item.token +=                                                  \
       (container).token->kind == SNE_JSON_OBJECT ? 1 + item.token[1].span : item.token->span)

SNE_INLINE sne_json sne_json_value_of(sne_json key) {
  return (sne_json){key.document, key.token + 1};
}

SNE_INLINE sne_bytes sne_json_text(sne_json value) {
  return sne_text_between(sne_text_of(value.document), value.token->start, value.token->end);
}

SNE_INLINE sne_string sne_json_slice(sne_json value) {
  return sne_text_slice(value.document, value.token->start, value.token->end);
}

SNE_INLINE bool sne_json_is_string(sne_json value) {
  return value.token->kind == SNE_JSON_STRING || value.token->kind == SNE_JSON_ESCAPED_STRING;
}

SNE_INLINE bool sne_json_key_is(sne_json key, ProtobufCBinaryData name) {
  const sne_bytes text = sne_json_text(key);
  return text.size == name.len && (!name.len || memcmp(text.data, name.data, name.len) == 0);
}

// Takes an escape from just after its backslash, and gives its code point, or -1 if it has none.
int32_t sne_json_take_escape(sne_cursor *in);

#endif

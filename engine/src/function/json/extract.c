// Taking parts of a document: get_json_object, a field of json_tuple, json_array_length and
// json_object_keys. Their arguments are the document and its tape.
#include "function/json/writer.h"
#include "vector/nested.h"

// A path is a step in each option: one of these, or an index. Each field takes the next table.
enum { FIELD = -1, EVERY_ELEMENT = -2, END_OF_PATH = -3 };

// How a match is written: a string without its quotes, as JSON, or an array as its elements.
typedef enum style { RAW, QUOTED, FLATTENED } style;

typedef struct path {
  const int64_t *step;
  const int64_t *end;
  const ProtobufCBinaryData *name;
} path;

// The array that matches are written into, or else the whole result.
typedef struct output {
  sne_json_writer *writer;
  bool is_array;
  bool has_value;
} output;

static int64_t step_at(path rest, ptrdiff_t ahead) {
  return ahead < rest.end - rest.step ? rest.step[ahead] : END_OF_PATH;
}

static path after(path rest, ptrdiff_t steps) {
  return (path){rest.step + steps, rest.end, *rest.step == FIELD ? rest.name + 1 : rest.name};
}

static void begin_value(output *out) {
  if (out->has_value && !out->is_array) sne_json_defer(out->writer);
  if (out->has_value) sne_json_write_byte(out->writer, ',');
  out->has_value = true;
}

static bool follow(sne_json value, path rest, style how, output *out);

// Writes the matches in all elements as an array, and returns how many elements had any.
static uint32_t follow_elements(sne_json array, path rest, style how, output *out) {
  output inner = {out->writer, .is_array = true};
  uint32_t matches = 0;
  begin_value(out);
  sne_json_write_byte(out->writer, '[');
  SNE_JSON_FOR_EACH(element, array) matches += follow(element, rest, how, &inner);
  sne_json_write_byte(out->writer, ']');
  return matches;
}

// Likewise, but a lone match goes without brackets, and none leaves nothing.
static bool follow_elements_bare(sne_json array, path rest, style how, output *out) {
  sne_json_writer *writer = out->writer;
  const size_t size_before = writer->size;
  const bool had_value = out->has_value;
  const uint32_t matches = follow_elements(array, rest, how, out);
  if (!matches) {
    writer->size = size_before;
    out->has_value = had_value;
  } else if (matches == 1 && writer->outcome == SNE_ROW_DONE) {
    const size_t bracket = size_before + had_value;
    writer->size -= 2;
    memmove(writer->start + bracket, writer->start + bracket + 1, writer->size - bracket);
  }
  return matches;
}

static bool write_match(sne_json value, style how, output *out) {
  if (how == FLATTENED && value.token->kind == SNE_JSON_ARRAY) {
    bool has_match = false;
    SNE_JSON_FOR_EACH(element, value) has_match |= write_match(element, how, out);
    return has_match;
  }
  begin_value(out);
  (how == RAW ? sne_json_write_raw : sne_json_write_value)(out->writer, value);
  return true;
}

// Writes what the rest of the path leads to, and tells whether that was anything.
static bool follow(sne_json value, path rest, style how, output *out) {
  const int64_t step = step_at(rest, 0);
  if (step == END_OF_PATH) return write_match(value, how, out);
  if (value.token->kind != (step == FIELD ? SNE_JSON_OBJECT : SNE_JSON_ARRAY)) return false;
  const bool precedes_every = step_at(rest, 1) == EVERY_ELEMENT;
  if (step == EVERY_ELEMENT) {
    if (precedes_every) return follow_elements(value, after(rest, 2), FLATTENED, out);
    if (how == QUOTED) return follow_elements(value, after(rest, 1), how, out);
    return follow_elements_bare(value, after(rest, 1), how == RAW ? QUOTED : how, out);
  }
  int64_t index = 0;
  SNE_JSON_FOR_EACH(item, value) {
    if (index++ == step) return follow(item, after(rest, 1), precedes_every ? QUOTED : how, out);
    if (step == FIELD && sne_json_key_is(item, *rest.name) && item.token[1].kind != SNE_JSON_NULL &&
        follow(sne_json_value_of(item), after(rest, 1), how, out)) {
      return true;
    }
  }
  return false;
}

SNE_INLINE sne_row_outcome path_row(sne_call *call, uint32_t row, sne_json root) {
  const Sne__Plan__Call *plan = call->plan;
  const path whole = {plan->options, plan->options + plan->n_options, plan->tables};
  const bool has_match = follow(root, whole, RAW, &(output){call->state});
  const sne_row_outcome outcome = sne_json_finish(call->state, &SNE_RESULT(sne_string, call, row));
  return outcome == SNE_ROW_DONE && !has_match ? SNE_ROW_NULL : outcome;
}

// The table is the field's name. Its last value that is not null wins.
SNE_INLINE sne_row_outcome field_row(sne_call *call, uint32_t row, sne_json root) {
  if (root.token->kind != SNE_JSON_OBJECT) return SNE_ROW_NULL;
  sne_json found = {0};
  SNE_JSON_FOR_EACH(key, root) {
    if (sne_json_key_is(key, *call->plan->tables) && key.token[1].kind != SNE_JSON_NULL) {
      found = sne_json_value_of(key);
    }
  }
  if (!found.token) return SNE_ROW_NULL;
  return sne_json_raw_text(call->state, found, &SNE_RESULT(sne_string, call, row));
}

SNE_INLINE sne_row_outcome length_row(sne_call *call, uint32_t row, sne_json root) {
  if (root.token->kind != SNE_JSON_ARRAY) return SNE_ROW_NULL;
  SNE_RESULT(int32_t, call, row) = 0;
  SNE_JSON_FOR_EACH(element, root) SNE_RESULT(int32_t, call, row)++;
  return SNE_ROW_DONE;
}

SNE_INLINE sne_row_outcome keys_row(sne_call *call, uint32_t row, sne_json root) {
  if (root.token->kind != SNE_JSON_OBJECT) return SNE_ROW_NULL;
  sne_string *keys = sne_arena_allocate(call->scratch, root.token->span / 2 * sizeof *keys);
  if (!keys) return SNE_ROW_NO_MEMORY;
  uint32_t bounds[] = {0, 0};
  SNE_JSON_FOR_EACH(key, root) keys[bounds[1]++] = sne_json_slice(key);
  const sne_lists list = {bounds, {call->type->children, keys}};
  const sne_status status =
      sne_arrays_pack(&list, 1, call->scratch, &SNE_RESULT(sne_string, call, row));
  return status == SNE_OK ? SNE_ROW_DONE : SNE_ROW_NO_MEMORY;
}

// Defines `json_NAME` from `NAME_row`, which has a writer as the call's state.
#define DOCUMENT_KERNEL(name)                                                  \
  SNE_INLINE sne_row_outcome json_##name##_row(sne_call *call, uint32_t row) { \
    const sne_json root = sne_json_root(call, row);                            \
    return root.token ? name##_row(call, row, root) : SNE_ROW_DEFERRED;        \
  }                                                                            \
  static sne_status json_##name(sne_call *call) {                              \
    sne_json_writer *writer;                                                   \
    SNE_SCRATCH(writer, call->scratch, 1);                                     \
    *writer = (sne_json_writer){call->scratch};                                \
    call->state = writer;                                                      \
    return sne_call_each_row(call, json_##name##_row);                         \
  }
DOCUMENT_KERNEL(path)
DOCUMENT_KERNEL(field)
DOCUMENT_KERNEL(length)
DOCUMENT_KERNEL(keys)

const sne_function sne_json_extract_functions[] = {
    {"json_path", json_path},
    {"json_field", json_field},
    {"json_length", json_length},
    {"json_keys", json_keys},
    {0},
};

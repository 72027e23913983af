// to_json. Its second option is 1 if null fields are left out.
#include "function/json/conversion.h"
#include "vector/selection.h"

// Flat values, each with the row of the call that it belongs to.
typedef struct column {
  sne_vector values;
  const uint32_t *rows;
  uint32_t count;
} column;

// Gives each value's text, which is empty for a null.
static SNE_STATUS render(sne_json_conversion *conversion, column from, const sne_string **texts);

SNE_INLINE void write_rendered(sne_json_writer *writer, const sne_string *text) {
  if (text->length) {
    sne_json_write_padded(writer, text);
  } else {
    sne_json_write(writer, (sne_bytes){(const uint8_t *)"null", 4});
  }
}

static SNE_STATUS finish(sne_json_conversion *conversion, uint32_t row, sne_string *text) {
  return sne_json_note(conversion, row, sne_json_finish(&conversion->writer, text));
}

static SNE_STATUS print(sne_json_conversion *conversion, column from, sne_vector *printed) {
  const sne_type *string = sne_type_of(SNE_STRING);
  sne_vector arguments[2] = {from.values};
  const bool is_timestamp = from.values.type->kind == SNE_TIMESTAMP;
  if (is_timestamp) {
    static const char pattern[] = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";
    sne_string view = sne_string_view_unpadded(pattern, sizeof pattern - 1);
    SNE_TRY(sne_string_keep(&view, conversion->scratch));
    SNE_TRY(sne_vector_constant(string, &view, SNE_BATCH_ROWS, conversion->scratch, &arguments[1]));
  }
  return sne_json_convert_with(conversion, is_timestamp ? "date_format" : "print",
                               &(sne_batch){arguments, 1U + is_timestamp, from.count}, from.rows,
                               string, printed);
}

static SNE_STATUS render_scalars(sne_json_conversion *conversion, column from, sne_string *texts) {
  const sne_kind kind = from.values.type->kind;
  const bool is_real = kind == SNE_FLOAT || kind == SNE_DOUBLE;
  sne_vector printed = from.values;
  if (kind != SNE_STRING) SNE_TRY(print(conversion, from, &printed));
  for (uint32_t i = 0; i < from.count; i++) {
    if (sne_vector_is_null(&from.values, i)) continue;
    const sne_string *text = sne_vector_at(&printed, i);
    const sne_bytes bytes = sne_text_of(text);
    // NaN and the infinities end in a letter.
    if (kind == SNE_STRING || kind == SNE_DATE || kind == SNE_TIMESTAMP ||
        (is_real && bytes.size && !sne_is_digit(bytes.data[bytes.size - 1]))) {
      if (!sne_text_is_valid(text)) sne_json_defer(&conversion->writer);
      sne_json_write_quoted(&conversion->writer, bytes);
      SNE_TRY(finish(conversion, from.rows[i], &texts[i]));
    } else {
      texts[i] = *text;
    }
  }
  return SNE_OK;
}

static SNE_STATUS render_structs(sne_json_conversion *conversion, column from, sne_string *texts) {
  sne_json_writer *writer = &conversion->writer;
  const uint32_t field_count = from.values.type->child_count;
  sne_string *labels;
  SNE_SCRATCH(labels, conversion->scratch, field_count);
  for (uint32_t field = 0; field < field_count; field++, conversion->next_name++) {
    const ProtobufCBinaryData *name = conversion->next_name;
    sne_json_write_quoted(writer,
                          (sne_bytes){name->len ? name->data : (const uint8_t *)"", name->len});
    sne_json_write_byte(writer, ':');
    SNE_TRY(finish(conversion, 0, &labels[field]));
  }
  const sne_string **fields;
  SNE_SCRATCH(fields, conversion->scratch, field_count);
  for (uint32_t field = 0; field < field_count; field++) {
    column values = from;
    SNE_TRY(
        sne_structs_field(&from.values, field, from.count, conversion->scratch, &values.values));
    SNE_TRY(render(conversion, values, &fields[field]));
  }
  for (uint32_t i = 0; i < from.count; i++) {
    if (sne_vector_is_null(&from.values, i)) continue;
    sne_json_write_byte(writer, '{');
    for (uint32_t field = 0; field < field_count; field++) {
      if (!fields[field][i].length && conversion->plan->options[1]) continue;
      if (writer->size > 1) sne_json_write_byte(writer, ',');
      write_rendered(writer, &labels[field]);
      write_rendered(writer, &fields[field][i]);
    }
    sne_json_write_byte(writer, '}');
    SNE_TRY(finish(conversion, from.rows[i], &texts[i]));
  }
  return SNE_OK;
}

static SNE_STATUS render_elements(sne_json_conversion *conversion, column arrays,
                                  const uint32_t **offsets, const sne_string **texts) {
  sne_lists lists;
  SNE_TRY(sne_arrays_unpack(&arrays.values, arrays.count, conversion->scratch, &lists));
  *offsets = lists.offsets;
  uint32_t *rows;
  SNE_SCRATCH(rows, conversion->scratch, lists.offsets[arrays.count]);
  for (uint32_t i = 0; i < arrays.count; i++) {
    for (uint32_t at = lists.offsets[i]; at < lists.offsets[i + 1]; at++) rows[at] = arrays.rows[i];
  }
  return render(conversion, (column){lists.elements, rows, lists.offsets[arrays.count]}, texts);
}

// Arrays, and maps whose keys are strings or integers.
static SNE_STATUS render_lists(sne_json_conversion *conversion, column from, sne_string *texts) {
  sne_json_writer *writer = &conversion->writer;
  const uint32_t *offsets;
  const sne_string *keys = NULL, *values;
  column arrays = from;
  bool quotes_keys = false;
  if (from.values.type->kind == SNE_MAP) {
    SNE_TRY(
        sne_maps_part(&from.values, SNE_MAP_KEYS, from.count, conversion->scratch, &arrays.values));
    SNE_TRY(render_elements(conversion, arrays, &offsets, &keys));
    quotes_keys = arrays.values.type->children->kind != SNE_STRING;
    SNE_TRY(sne_maps_part(&from.values, SNE_MAP_VALUES, from.count, conversion->scratch,
                          &arrays.values));
  }
  SNE_TRY(render_elements(conversion, arrays, &offsets, &values));
  for (uint32_t i = 0; i < from.count; i++) {
    if (sne_vector_is_null(&from.values, i)) continue;
    sne_json_write_byte(writer, keys ? '{' : '[');
    for (uint32_t at = offsets[i]; at < offsets[i + 1]; at++) {
      if (at > offsets[i]) sne_json_write_byte(writer, ',');
      if (keys) {
        if (quotes_keys) sne_json_write_byte(writer, '"');
        write_rendered(writer, &keys[at]);
        if (quotes_keys) sne_json_write_byte(writer, '"');
        sne_json_write_byte(writer, ':');
      }
      write_rendered(writer, &values[at]);
    }
    sne_json_write_byte(writer, keys ? '}' : ']');
    SNE_TRY(finish(conversion, from.rows[i], &texts[i]));
  }
  return SNE_OK;
}

static sne_status render(sne_json_conversion *conversion, column from, const sne_string **texts) {
  sne_string *made;
  SNE_SCRATCH_ZEROED(made, conversion->scratch, from.count);
  *texts = made;
  if (!sne_type_is_nested(from.values.type)) return render_scalars(conversion, from, made);
  if (from.values.type->kind == SNE_STRUCT) return render_structs(conversion, from, made);
  return render_lists(conversion, from, made);
}

static sne_status to_json(sne_call *call) {
  sne_json_conversion conversion;
  SNE_TRY(sne_json_conversion_begin(&conversion, call));
  const sne_string *texts;
  SNE_TRY(render(&conversion, (column){*call->arguments, sne_all_rows(), call->count}, &texts));
  call->values = (void *)texts;
  return SNE_OK;
}

const sne_function sne_to_json_functions[] = {{"to_json", to_json}, {0}};

// listagg's result, from an array of what it collected and a delimiter. The elements are the texts,
// or structs of a text and its sort keys. There are two options for each key: 1 if it is
// descending, and 1 if its nulls come first.
#include <stdlib.h>

#include "function/nested/order_key.h"
#include "function/text/text.h"
#include "function/text/write.h"

typedef struct ordering {
  sne_vector *keys;  // as order keys
  const int64_t *options;
  size_t key_count;
} ordering;

static int compare(const void *left_position, const void *right_position, void *context) {
  const ordering *order = context;
  const uint32_t left = *(const uint32_t *)left_position, right = *(const uint32_t *)right_position;
  for (size_t i = 0; i < order->key_count; i++) {
    const sne_vector *keys = &order->keys[i];
    const int nulls = sne_vector_is_null(keys, right) - sne_vector_is_null(keys, left);
    if (nulls) return order->options[2 * i + 1] ? nulls : -nulls;
    const int values = sne_string_compare(sne_vector_at(keys, left), sne_vector_at(keys, right));
    if (values) return (values > 0) == !order->options[2 * i] ? 1 : -1;
  }
  return (left > right) - (left < right);
}

// Leaves the texts as the elements, each list in its order.
static SNE_STATUS sort_texts(sne_call *call, sne_lists *lists) {
  const uint32_t total = lists->offsets[call->count];
  const sne_vector elements = lists->elements;
  const bool has_keys = elements.type->kind == SNE_STRUCT;
  ordering order = {.options = call->plan->options, .key_count = call->plan->n_options / 2};
  SNE_SCRATCH(order.keys, call->scratch, order.key_count);
  for (uint32_t i = 0; i < order.key_count; i++) {
    sne_vector values = elements;
    if (has_keys) SNE_TRY(sne_structs_field(&elements, i + 1, total, call->scratch, &values));
    sne_string *keys;
    SNE_SCRATCH(keys, call->scratch, total);
    SNE_TRY(sne_order_keys(&values, total, call->scratch, keys));
    order.keys[i] = (sne_vector){sne_type_of(SNE_BINARY), keys, values.nulls};
  }
  if (has_keys) SNE_TRY(sne_structs_field(&elements, 0, total, call->scratch, &lists->elements));
  uint32_t *positions;
  SNE_SCRATCH(positions, call->scratch, total);
  for (uint32_t i = 0; i < total; i++) positions[i] = i;
  for (uint32_t row = 0; row < call->count; row++) {
    qsort_r(positions + lists->offsets[row], lists->offsets[row + 1] - lists->offsets[row],
            sizeof *positions, compare, &order);
  }
  lists->elements.indices = positions;
  return SNE_OK;
}

static sne_status list_agg(sne_call *call) {
  sne_lists lists;
  SNE_TRY(sne_arrays_unpack(call->arguments, call->count, call->scratch, &lists));
  if (call->plan->n_options) SNE_TRY(sort_texts(call, &lists));
  for (uint32_t row = 0; row < call->count; row++) {
    const uint32_t first = lists.offsets[row], end = lists.offsets[row + 1];
    if (first == end) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_NULL));
      continue;
    }
    const sne_bytes delimiter = sne_text_argument(call, 1, row);
    size_t size = delimiter.size * (end - first - 1);
    for (uint32_t i = first; i < end; i++)
      size += sne_text_of(sne_vector_at(&lists.elements, i)).size;
    uint8_t *text;
    SNE_TRY(sne_nested_allocate(size, call->scratch, &text));
    uint8_t *out = text;
    for (uint32_t i = first; i < end; i++) {
      if (i > first) out = sne_text_write(out, delimiter);
      out = sne_text_write(out, sne_text_of(sne_vector_at(&lists.elements, i)));
    }
    SNE_RESULT(sne_string, call, row) = sne_string_view(text, (uint32_t)size);
  }
  return SNE_OK;
}

const sne_function sne_list_agg_functions[] = {{"list_agg", list_agg}, {0}};

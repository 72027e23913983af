// Joining an array of strings. The arguments come in the order that Spark evaluates them: the text
// for nulls if there is one, the array, and the separator.
#include "function/row_kernel.h"
#include "vector/nested.h"

// Writes up to 16 bytes too many.
SNE_INLINE uint8_t *append(uint8_t *out, const uint8_t *text, uint32_t length) {
  if (length <= 16) {
    memmove(out, text, 16);
  } else {
    memcpy(out, text, length);
  }
  return out + length;
}

SNE_INLINE sne_row_outcome array_join_row(sne_call *call, uint32_t row) {
  const uint32_t array = call->argument_count - 2;
  const sne_items items =
      sne_array_items(&SNE_ARGUMENT(sne_string, call, array, row), call->arguments[array].type);
  const sne_string *separator = &SNE_ARGUMENT(sne_string, call, array + 1, row);
  const sne_string *filler = array ? &SNE_ARGUMENT(sne_string, call, 0, row) : NULL;
  uint64_t size = (uint64_t)items.count * separator->length;
  for (uint32_t i = 0; i < items.count; i++) {
    const bool is_null = sne_items_is_null(&items, i);
    size += !is_null ? sne_load32(items.slots + (size_t)8 * i) : filler ? filler->length : 0;
  }
  if (size > INT32_MAX) return SNE_ROW_DEFERRED;
  uint8_t *start = sne_arena_allocate_bytes(call->scratch, size + 16);
  if (!start) return SNE_ROW_NO_MEMORY;
  uint8_t *out = start;
  uint8_t *end = start;
  for (uint32_t i = 0; i < items.count; i++) {
    const uint8_t *slot = items.slots + (size_t)8 * i;
    if (!sne_items_is_null(&items, i)) {
      end = append(out, items.start + sne_load32(slot + 4), sne_load32(slot));
    } else if (filler) {
      end = append(out, sne_string_data(filler), filler->length);
    } else {
      continue;
    }
    out = append(end, sne_string_data(separator), separator->length);
  }
  SNE_RESULT(sne_string, call, row) = sne_string_view(start, (uint32_t)(end - start));
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(array_join)

const sne_function sne_array_join_functions[] = {{"array_join", array_join}, {0}};

#include "format/parquet/name.h"

#include <utf8proc.h>

#define CAPITAL_I_WITH_DOT 0x130
#define COMBINING_DOT 0x307
// Java lowers a capital sigma to one of two letters, by its place in a word.
#define CAPITAL_SIGMA 0x3A3
#define FINAL_SIGMA 0x3C2

static bool is_lower_ascii(sne_bytes text) {
  bool is_lower = true;
  for (size_t i = 0; i < text.size; i++) {
    is_lower &= text.data[i] < 128 && (text.data[i] < 'A' || text.data[i] > 'Z');
  }
  return is_lower;
}

static sne_status lower(sne_arena *arena, sne_parquet_name *name) {
  const sne_bytes text = name->text;
  uint8_t *out;
  SNE_ASSIGN(out, sne_arena_allocate_bytes(arena, 2 * text.size + 4));
  size_t size = 0;
  for (size_t at = 0; at < text.size;) {
    utf8proc_int32_t point;
    const utf8proc_ssize_t length =
        utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), &point);
    if (length <= 0) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a column's name is not UTF-8");
    at += (size_t)length;
    if (point == CAPITAL_SIGMA || point == FINAL_SIGMA) {
      name->is_certain = false;
      point = CAPITAL_SIGMA;
    } else if (point == CAPITAL_I_WITH_DOT) {
      out[size++] = 'i';
      point = COMBINING_DOT;
    }
    size += (size_t)utf8proc_encode_char(utf8proc_tolower(point), out + size);
  }
  name->lower = (sne_bytes){out, size};
  return SNE_OK;
}

sne_status sne_parquet_name_make(sne_bytes text, sne_arena *arena, sne_parquet_name *name) {
  *name = (sne_parquet_name){.text = text, .lower = text, .is_certain = true};
  if (!is_lower_ascii(text)) SNE_TRY(lower(arena, name));
  for (size_t i = 0; i < name->lower.size; i++) name->hash = name->hash * 131 + name->lower.data[i];
  return SNE_OK;
}

sne_status sne_parquet_name_match(const sne_parquet_name *left, const sne_parquet_name *right,
                                  bool is_case_sensitive, bool *matches) {
  *matches = sne_parquet_text_equal(left->text, right->text);
  if (*matches || is_case_sensitive) return SNE_OK;
  *matches = sne_parquet_text_equal(left->lower, right->lower);
  if (!*matches || (left->is_certain && right->is_certain)) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a column's name has no simple lower case");
}

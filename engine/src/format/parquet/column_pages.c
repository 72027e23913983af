#include "format/parquet/column_pages.h"

#include "format/parquet/encoding.h"

// Small pages are read several at a time.
#define MIN_LOCAL_READ (16 * SNE_KB)
// No codec holds a larger page verbatim.
#define MAX_VERBATIM_SIZE (65 * SNE_KB)

void sne_parquet_column_init(sne_parquet_column *column, sne_parquet_source *source,
                             sne_memory *memory) {
  *column = (sne_parquet_column){.source = source,
                                 .window.bytes.memory = memory,
                                 .dictionary_memory.memory = memory,
                                 .nulls.storage.memory = memory,
                                 .page_memory.memory = memory,
                                 .earlier_pages.memory = memory};
}

void sne_parquet_column_start(sne_parquet_column *column) {
  column->window.bytes.size = 0;
  column->next_header = column->chunk.pages.offset;
  column->dictionary_id = 0;
  column->page_start = 0;
  column->page_end = 0;
}

void sne_parquet_column_free_earlier_pages(sne_parquet_column *column) {
  sne_arena *arenas = (sne_arena *)column->earlier_pages.data;
  for (size_t i = 0; i < column->earlier_pages.size / sizeof *arenas; i++) {
    sne_arena_free(&arenas[i]);
  }
  column->earlier_pages.size = 0;
}

static uint64_t chunk_end(const sne_parquet_column *column) {
  return column->chunk.pages.offset + column->chunk.pages.size;
}

static bool holds_strings(const sne_parquet_column *column) {
  return column->conversion.type->storage == SNE_VIEW;
}

static bool has_values(const sne_parquet_column *column) {
  return column->conversion.type->kind != SNE_NULL;
}

static sne_status read_header(sne_parquet_column *column, sne_parquet_page *page) {
  return sne_parquet_page_read_header(&column->source->file, &column->window, column->next_header,
                                      chunk_end(column), page);
}

// A large page that `is_copied` at once passes through the window that all columns share, which
// stays in the cache.
static sne_status read_body(sne_parquet_column *column, const sne_parquet_page *page,
                            bool is_copied, sne_bytes *body) {
  sne_parquet_source *source = column->source;
  const bool is_shared = is_copied && source->file.is_local && page->size > MIN_LOCAL_READ;
  const size_t likely_size = SNE_MAX(page->size + SNE_PARQUET_HEADER_GUESS, MIN_LOCAL_READ);
  body->size = page->size;
  return sne_file_view(&source->file, is_shared ? &source->window : &column->window, page->offset,
                       page->size, likely_size, chunk_end(column), &body->data);
}

// Leaves room for one more value, a dictionary's null.
static sne_status decompress(sne_parquet_column *column, sne_codec codec, size_t size,
                             sne_arena *arena, sne_bytes *bytes) {
  uint8_t *plain;
  SNE_SCRATCH(plain, arena, size + sizeof(sne_string));
  SNE_TRY(sne_decompress(&column->source->decompressor, codec, *bytes, plain, size));
  *bytes = (sne_bytes){plain, size};
  return SNE_OK;
}

// The values are copied only if they need converting, or `needs_room` for one more and have none.
static sne_status decode_values(sne_parquet_column *column, sne_parquet_encoding encoding,
                                sne_bytes bytes, bool needs_room, sne_arena *arena,
                                sne_parquet_values *values) {
  const sne_parquet_conversion *conversion = &column->conversion;
  const void *stored;
  SNE_TRY(sne_parquet_decode(conversion->field, encoding, bytes, values->count, arena, &stored));
  values->data = stored;
  if (conversion->method == SNE_PARQUET_FROM_INT32) return SNE_OK;
  if (conversion->method == SNE_PARQUET_AS_STORED && (!needs_room || stored == bytes.data)) {
    return SNE_OK;
  }
  uint8_t *converted;
  SNE_SCRATCH(converted, arena, ((size_t)values->count + 1) * conversion->type->width);
  values->data = converted;
  return sne_parquet_convert(conversion, stored, values->count, converted);
}

sne_status sne_parquet_column_read_dictionary(sne_parquet_column *column) {
  if (column->next_header != column->chunk.pages.offset) return SNE_OK;
  sne_parquet_page page;
  SNE_TRY(read_header(column, &page));
  if (page.type != SNE_PARQUET_DICTIONARY_PAGE) return SNE_OK;
  if (page.encoding != SNE_PARQUET_PLAIN && page.encoding != SNE_PARQUET_PLAIN_DICTIONARY) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a dictionary in encoding %d", (int)page.encoding);
  }
  column->next_header = page.offset + page.size;
  if (!has_values(column)) return SNE_OK;

  sne_bytes bytes;
  SNE_TRY(read_body(column, &page, true, &bytes));
  sne_arena *arena = &column->dictionary_memory;
  sne_arena_reset(arena);
  SNE_TRY(decompress(column, column->chunk.codec, page.uncompressed_size, arena, &bytes));
  column->dictionary.count = page.count;
  SNE_TRY(decode_values(column, SNE_PARQUET_PLAIN, bytes, true, arena, &column->dictionary));
  const size_t width = sne_parquet_column_held_width(column);
  memset((uint8_t *)column->dictionary.data + page.count * width, 0, width);
  column->dictionary_id = sne_dictionary_new_id();
  return SNE_OK;
}

static sne_bytes after(sne_bytes bytes, size_t size) {
  return (sne_bytes){bytes.data + size, bytes.size - size};
}

// A data page, decompressed.
typedef struct page_parts {
  sne_bytes repetitions;
  sne_bytes definitions;
  sne_bytes values;
} page_parts;

// In a version 1 page, levels follow their size.
static sne_status take_levels(sne_bytes *rest, sne_bytes *levels) {
  if (rest->size < 4 || sne_load32(rest->data) > rest->size - 4) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's levels overrun it");
  }
  *levels = (sne_bytes){rest->data + 4, sne_load32(rest->data)};
  *rest = after(*rest, 4 + levels->size);
  return SNE_OK;
}

static sne_status split_body(sne_parquet_column *column, const sne_parquet_page *page,
                             page_parts *parts) {
  const sne_parquet_field *field = column->conversion.field;
  if (field->definition_level && page->level_encoding != SNE_PARQUET_RLE) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "levels in encoding %d", (int)page->level_encoding);
  }
  column->is_page_coded = sne_parquet_uses_dictionary(page->encoding);
  const sne_codec codec = page->is_compressed ? column->chunk.codec : SNE_CODEC_NONE;
  const size_t level_size = page->repetition_size + page->definition_size;
  const bool is_copied = codec != SNE_CODEC_NONE && !level_size && page->size > MAX_VERBATIM_SIZE;
  sne_bytes body;
  SNE_TRY(read_body(column, page, is_copied, &body));
  *parts = (page_parts){{body.data, page->repetition_size},
                        {body.data + page->repetition_size, page->definition_size},
                        after(body, level_size)};

  const size_t size = page->uncompressed_size - level_size;
  const uint8_t *verbatim = is_copied ? NULL : sne_codec_verbatim(codec, parts->values, size);
  // Strings may have to outlast the window.
  if (verbatim && (column->is_page_coded || !holds_strings(column))) {
    parts->values = (sne_bytes){verbatim, size};
  } else {
    SNE_TRY(decompress(column, codec, size, &column->page_memory, &parts->values));
  }

  if (page->type != SNE_PARQUET_DATA_PAGE) return SNE_OK;
  if (field->repetition_level) SNE_TRY(take_levels(&parts->values, &parts->repetitions));
  return field->definition_level ? take_levels(&parts->values, &parts->definitions) : SNE_OK;
}

static sne_status open_values(sne_parquet_column *column, sne_parquet_encoding encoding,
                              sne_bytes values, uint32_t count) {
  column->values.count = count;
  if (!column->is_page_coded) {
    return decode_values(column, encoding, values, false, &column->page_memory, &column->values);
  }
  if (!column->dictionary_id) return SNE_FAIL(SNE_ERROR_CORRUPT, "a page lacks its dictionary");
  if (!count) return SNE_OK;
  if (!values.size || values.data[0] > 32) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's dictionary codes have no valid width");
  }
  column->codes = sne_rle_over(after(values, 1), values.data[0]);
  return SNE_OK;
}

sne_status sne_parquet_column_next_page(sne_parquet_column *column, bool keeps_strings,
                                        sne_parquet_page *page) {
  if (keeps_strings && holds_strings(column) && !column->is_page_coded) {
    SNE_TRY(sne_buffer_append(&column->earlier_pages, &column->page_memory, sizeof(sne_arena)));
    column->page_memory = (sne_arena){.memory = column->page_memory.memory};
  } else {
    sne_arena_reset(&column->page_memory);
  }
  SNE_TRY(sne_parquet_column_read_dictionary(column));
  SNE_TRY(read_header(column, page));
  if (page->type == SNE_PARQUET_DICTIONARY_PAGE) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a dictionary is not its chunk's first page");
  }
  column->next_header = page->offset + page->size;
  column->page_start = column->page_end;
  column->page_end += page->count;
  if (column->page_end <= column->chunk.entry_count) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_CORRUPT, "a column chunk has too many values");
}

sne_status sne_parquet_column_seek(sne_parquet_column *column, uint64_t row, bool keeps_strings) {
  sne_parquet_page page;
  SNE_TRY(sne_parquet_column_next_page(column, keeps_strings, &page));
  while (row >= column->page_end) SNE_TRY(sne_parquet_column_next_page(column, false, &page));
  page_parts parts;
  SNE_TRY(split_body(column, &page, &parts));
  const uint32_t max_level = column->conversion.field->definition_level;
  column->nulls.count = 0;
  if (max_level) {
    SNE_TRY(sne_parquet_nulls_decode(&column->nulls, parts.definitions, max_level, page.count));
  }
  return open_values(column, page.encoding, parts.values, page.count - column->nulls.count);
}

sne_status sne_parquet_column_open_levels(sne_parquet_column *column, const sne_parquet_page *page,
                                          sne_parquet_levels *levels) {
  const sne_parquet_field *field = column->conversion.field;
  page_parts parts;
  SNE_TRY(split_body(column, page, &parts));
  levels->repetitions = sne_rle_over(parts.repetitions, sne_bit_width(field->repetition_level));
  levels->definitions = sne_rle_over(parts.definitions, sne_bit_width(field->definition_level));
  column->nulls.count = 0;
  if (!has_values(column)) return SNE_OK;
  uint32_t count;
  if (!sne_rle_count(levels->definitions, page->count, field->definition_level, &count)) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page has too few definition levels");
  }
  return open_values(column, page->encoding, parts.values, count);
}

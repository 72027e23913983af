// Field ids and enumerations are those of parquet.thrift.
#include "format/parquet/write/chunk.h"

#include <libdeflate.h>

#include "format/parquet/write/thrift_output.h"
#include "table/order.h"

// Pages are kept in parts of at most this size, so that they fill the arena's chunks.
#define MAX_PART (64 * SNE_KB)
// Sizes are 32-bit, and a codec may expand its input by a sixth.
#define MAX_BODY ((size_t)INT32_MAX / 7 * 6 - SNE_MB)

enum { UNORDERED, ASCENDING, DESCENDING };

static const sne_parquet_written_page *pages_of(const sne_parquet_written_chunk *chunk) {
  return (const sne_parquet_written_page *)chunk->pages.data;
}

static size_t page_count(const sne_parquet_written_chunk *chunk) {
  return chunk->pages.size / sizeof(sne_parquet_written_page);
}

static sne_status write_header(sne_parquet_workshop *workshop, const sne_parquet_written_page *page,
                               sne_bytes stored) {
  workshop->header.size = 0;
  sne_thrift_output out = sne_thrift_begin(&workshop->header);
  sne_thrift_put_i32(&out, 1, page->type);
  sne_thrift_put_i32(&out, 2, (int32_t)workshop->body.size);
  sne_thrift_put_i32(&out, 3, (int32_t)stored.size);
  if (workshop->plan->has_page_checksums) {
    sne_thrift_put_i32(&out, 4, (int32_t)libdeflate_crc32(0, stored.data, stored.size));
  }
  sne_thrift_begin_struct(&out, page->type == SNE_PARQUET_DATA_PAGE ? 5 : 7);
  sne_thrift_put_i32(&out, 1, (int32_t)page->count);
  sne_thrift_put_i32(&out, 2, page->encoding);
  if (page->type == SNE_PARQUET_DATA_PAGE) {
    sne_thrift_put_i32(&out, 3, SNE_PARQUET_RLE);
    sne_thrift_put_i32(&out, 4, SNE_PARQUET_RLE);
  }
  sne_thrift_end_struct(&out);
  return sne_thrift_end(&out);
}

static sne_status keep(sne_parquet_written_chunk *chunk, sne_bytes bytes) {
  for (size_t done = 0; done < bytes.size; done += MAX_PART) {
    const size_t size = SNE_MIN(bytes.size - done, MAX_PART);
    uint8_t *copy;
    SNE_ASSIGN(copy, sne_arena_allocate_bytes(chunk->arena, size));
    const sne_bytes part = {memcpy(copy, bytes.data + done, size), size};
    SNE_TRY(sne_buffer_append(&chunk->parts, &part, sizeof part));
  }
  return SNE_OK;
}

sne_status sne_parquet_chunk_add_page(sne_parquet_written_chunk *chunk,
                                      sne_parquet_workshop *workshop,
                                      sne_parquet_written_page page) {
  const sne_bytes body = {workshop->body.data, workshop->body.size};
  if (body.size > MAX_BODY) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a Parquet page cannot hold %zu bytes", body.size);
  }
  sne_bytes stored;
  SNE_TRY(sne_compress(&workshop->compressor, body, &stored));
  SNE_TRY(write_header(workshop, &page, stored));
  const sne_bytes header = {workshop->header.data, workshop->header.size};
  SNE_TRY(keep(chunk, header));
  SNE_TRY(keep(chunk, stored));
  page.size = (uint32_t)(header.size + stored.size);
  chunk->uncompressed_size += header.size + body.size;
  if (page.type == SNE_PARQUET_DICTIONARY_PAGE) {
    chunk->dictionary_size = page.size;
    return SNE_OK;
  }
  chunk->data_size += page.size;
  chunk->data_part_count = chunk->parts.size / sizeof(sne_bytes);
  chunk->extremes.is_unknown |= page.extremes.is_unknown;
  for (size_t end = 0; end < 2 && page.extremes.has_values; end++) {
    const sne_vector value = {&chunk->type, &page.extremes.ends[end]};
    SNE_TRY(sne_parquet_extremes_add(&chunk->extremes, &value, 1, chunk->kept));
  }
  SNE_TRY(sne_parquet_extremes_shorten(&page.extremes, &chunk->type, chunk->arena));
  return sne_buffer_append(&chunk->pages, &page, sizeof page);
}

static void put_extreme(sne_thrift_output *out, uint8_t id, const sne_parquet_written_chunk *chunk,
                        const sne_parquet_extremes *extremes, uint32_t end, sne_buffer *scratch) {
  sne_bytes bytes = {0};
  if (out->status != SNE_OK) return;
  out->status =
      sne_parquet_extremes_encode(extremes, end, chunk->leaf, &chunk->type, scratch, &bytes);
  sne_thrift_put_binary(out, id, bytes);
}

static int32_t boundary_order(const sne_parquet_written_chunk *chunk) {
  bool rises = false;
  bool falls = false;
  const sne_parquet_extremes *last = NULL;
  for (size_t i = 0; i < page_count(chunk); i++) {
    const sne_parquet_extremes *next = &pages_of(chunk)[i].extremes;
    if (!next->has_values) continue;
    for (size_t end = 0; last && end < 2; end++) {
      const int order =
          sne_order_compare_values(&last->ends[end], 0, &next->ends[end], 0, chunk->type.storage);
      rises |= order < 0;
      falls |= order > 0;
    }
    last = next;
  }
  return !falls ? ASCENDING : !rises ? DESCENDING : UNORDERED;
}

// Writes nothing unless every page has bounds or is all null.
static sne_status write_column_index(const sne_parquet_written_chunk *chunk, sne_buffer *scratch,
                                     sne_buffer *index) {
  const sne_parquet_written_page *pages = pages_of(chunk);
  const size_t count = page_count(chunk);
  for (size_t i = 0; i < count; i++) {
    if (pages[i].extremes.is_unknown) return SNE_OK;
  }
  sne_thrift_output out = sne_thrift_begin(index);
  sne_thrift_put_list(&out, 1, SNE_THRIFT_TRUE, count);
  for (size_t i = 0; i < count; i++)
    sne_thrift_put_flag_element(&out, !pages[i].extremes.has_values);
  for (uint32_t end = SNE_MIN_END; end <= SNE_MAX_END; end++) {
    sne_thrift_put_list(&out, (uint8_t)(2 + end), SNE_THRIFT_BINARY, count);
    for (size_t i = 0; i < count; i++) {
      put_extreme(&out, SNE_THRIFT_ELEMENT, chunk, &pages[i].extremes, end, scratch);
    }
  }
  sne_thrift_put_i32(&out, 4, boundary_order(chunk));
  sne_thrift_put_list(&out, 5, SNE_THRIFT_I64, count);
  for (size_t i = 0; i < count; i++)
    sne_thrift_put_i64(&out, SNE_THRIFT_ELEMENT, pages[i].null_count);
  return sne_thrift_end(&out);
}

static sne_status write_offset_index(const sne_parquet_written_chunk *chunk, uint64_t offset,
                                     sne_buffer *index) {
  sne_thrift_output out = sne_thrift_begin(index);
  sne_thrift_put_list(&out, 1, SNE_THRIFT_STRUCT, page_count(chunk));
  for (size_t i = 0; i < page_count(chunk); i++) {
    const sne_parquet_written_page *page = &pages_of(chunk)[i];
    sne_thrift_begin_struct(&out, SNE_THRIFT_ELEMENT);
    sne_thrift_put_i64(&out, 1, (int64_t)offset);
    sne_thrift_put_i32(&out, 2, (int32_t)page->size);
    sne_thrift_put_i64(&out, 3, (int64_t)page->first_row);
    sne_thrift_end_struct(&out);
    offset += page->size;
  }
  return sne_thrift_end(&out);
}

static void put_statistics(sne_thrift_output *out, const sne_parquet_written_chunk *chunk,
                           int64_t null_count, sne_buffer *scratch) {
  const sne_parquet_extremes *extremes = &chunk->extremes;
  const bool is_too_long = chunk->type.storage == SNE_VIEW &&
                           extremes->ends[0].string.length + extremes->ends[1].string.length >=
                               SNE_PARQUET_MAX_STATISTICS_SIZE;
  const bool has_bounds = extremes->has_values && !extremes->is_unknown && !is_too_long;
  // The older fields are for values that are ordered as signed numbers.
  if (has_bounds && chunk->leaf->physical < SNE_PARQUET_BYTES) {
    put_extreme(out, 1, chunk, extremes, SNE_MAX_END, scratch);
    put_extreme(out, 2, chunk, extremes, SNE_MIN_END, scratch);
  }
  sne_thrift_put_i64(out, 3, null_count);
  if (!has_bounds) return;
  put_extreme(out, 5, chunk, extremes, SNE_MAX_END, scratch);
  put_extreme(out, 6, chunk, extremes, SNE_MIN_END, scratch);
}

static void put_page_count(sne_thrift_output *out, sne_parquet_page_type type,
                           sne_parquet_encoding encoding, size_t count) {
  if (!count) return;
  sne_thrift_begin_struct(out, SNE_THRIFT_ELEMENT);
  sne_thrift_put_i32(out, 1, type);
  sne_thrift_put_i32(out, 2, encoding);
  sne_thrift_put_i32(out, 3, (int32_t)count);
  sne_thrift_end_struct(out);
}

static sne_status write_metadata(const sne_parquet_written_chunk *chunk,
                                 sne_parquet_workshop *workshop, uint64_t offset,
                                 sne_buffer *metadata) {
  int64_t count = 0;
  int64_t null_count = 0;
  size_t plain_pages = 0;
  for (size_t i = 0; i < page_count(chunk); i++) {
    count += pages_of(chunk)[i].count;
    null_count += pages_of(chunk)[i].null_count;
    plain_pages += pages_of(chunk)[i].encoding == SNE_PARQUET_PLAIN;
  }
  const size_t has_dictionary = chunk->dictionary_size > 0;
  const size_t has_plain = plain_pages > 0;

  sne_thrift_output out = sne_thrift_begin(metadata);
  sne_thrift_put_i32(&out, 1, chunk->leaf->physical);
  sne_thrift_put_list(&out, 2, SNE_THRIFT_I32, 1 + has_dictionary + has_plain);
  sne_thrift_put_i32(&out, SNE_THRIFT_ELEMENT, SNE_PARQUET_RLE);
  if (has_dictionary) sne_thrift_put_i32(&out, SNE_THRIFT_ELEMENT, SNE_PARQUET_PLAIN_DICTIONARY);
  if (has_plain) sne_thrift_put_i32(&out, SNE_THRIFT_ELEMENT, SNE_PARQUET_PLAIN);
  sne_thrift_put_list(&out, 3, SNE_THRIFT_BINARY, chunk->path_length);
  for (size_t i = 0; i < chunk->path_length; i++) {
    sne_thrift_put_binary(&out, SNE_THRIFT_ELEMENT, chunk->path[i]);
  }
  sne_thrift_put_i32(&out, 4, workshop->compressor.codec);
  sne_thrift_put_i64(&out, 5, count);
  sne_thrift_put_i64(&out, 6, (int64_t)chunk->uncompressed_size);
  sne_thrift_put_i64(&out, 7, (int64_t)(chunk->dictionary_size + chunk->data_size));
  sne_thrift_put_i64(&out, 9, (int64_t)(offset + chunk->dictionary_size));
  if (has_dictionary) sne_thrift_put_i64(&out, 11, (int64_t)offset);
  sne_thrift_begin_struct(&out, 12);
  put_statistics(&out, chunk, null_count, &workshop->header);
  sne_thrift_end_struct(&out);
  sne_thrift_put_list(&out, 13, SNE_THRIFT_STRUCT, 2 * has_dictionary + has_plain);
  put_page_count(&out, SNE_PARQUET_DICTIONARY_PAGE, SNE_PARQUET_PLAIN_DICTIONARY, has_dictionary);
  put_page_count(&out, SNE_PARQUET_DATA_PAGE, SNE_PARQUET_PLAIN_DICTIONARY,
                 page_count(chunk) - plain_pages);
  put_page_count(&out, SNE_PARQUET_DATA_PAGE, SNE_PARQUET_PLAIN, plain_pages);
  return sne_thrift_end(&out);
}

sne_status sne_parquet_chunk_finish(sne_parquet_written_chunk *chunk,
                                    sne_parquet_workshop *workshop, uint64_t offset,
                                    sne_buffer *output, sne_parquet_trailer *trailer) {
  const size_t data_parts = chunk->data_part_count * sizeof(sne_bytes);
  SNE_TRY(
      sne_buffer_append(output, chunk->parts.data + data_parts, chunk->parts.size - data_parts));
  SNE_TRY(sne_buffer_append(output, chunk->parts.data, data_parts));
  SNE_TRY(write_column_index(chunk, &workshop->header, &trailer->column_indexes));
  SNE_TRY(write_offset_index(chunk, offset + chunk->dictionary_size, &trailer->offset_indexes));
  SNE_TRY(write_metadata(chunk, workshop, offset, &trailer->metadata));
  sne_buffer_free(&chunk->pages);
  sne_buffer_free(&chunk->parts);
  chunk->data_size = chunk->dictionary_size = chunk->uncompressed_size = 0;
  chunk->extremes = (sne_parquet_extremes){0};
  return SNE_OK;
}

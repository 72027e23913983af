// Field ids are those of parquet.thrift.
#include "format/parquet/page.h"

#include "format/parquet/thrift.h"
#include "format/parquet/validation.h"

// A header is long only if its statistics hold long values.
#define MAX_HEADER_SIZE (16 * SNE_MB)

static uint32_t parse_size(sne_thrift *in, sne_thrift_type type) {
  return (uint32_t)sne_thrift_size(in, type, SNE_PARQUET_MAX_PAGE_SIZE);
}

// The headers of version 1 data pages and of dictionary pages start alike.
static void parse_details(sne_thrift *in, sne_thrift_type type, sne_parquet_page *page) {
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    if (field.id == 1) {
      page->count = parse_size(in, field.type);
    } else if (field.id == 2) {
      page->encoding = parse_size(in, field.type);
    } else if (field.id == 3 && field.type == SNE_THRIFT_I32) {
      page->level_encoding = parse_size(in, field.type);
    } else {
      sne_thrift_skip(in, field.type);
    }
  }
}

static void parse_v2_details(sne_thrift *in, sne_thrift_type type, sne_parquet_page *page) {
  page->level_encoding = SNE_PARQUET_RLE;
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1: page->count = parse_size(in, field.type); break;
      case 4: page->encoding = parse_size(in, field.type); break;
      case 5: page->definition_size = parse_size(in, field.type); break;
      case 6: page->repetition_size = parse_size(in, field.type); break;
      case 7:
        page->is_compressed = field.type == SNE_THRIFT_TRUE;
        if (!page->is_compressed && field.type != SNE_THRIFT_FALSE) sne_thrift_fail(in);
        break;
      default: sne_thrift_skip(in, field.type);
    }
  }
}

static void parse_header(sne_thrift *in, sne_parquet_page *page) {
  *page = (sne_parquet_page){.is_compressed = true};
  for (sne_thrift_field field = {0}; sne_thrift_next(in, &field);) {
    if (field.id == 1) {
      page->type = parse_size(in, field.type);
    } else if (field.id == 2) {
      page->uncompressed_size = parse_size(in, field.type);
    } else if (field.id == 3) {
      page->size = parse_size(in, field.type);
    } else if ((field.id == 5 && page->type == SNE_PARQUET_DATA_PAGE) ||
               (field.id == 7 && page->type == SNE_PARQUET_DICTIONARY_PAGE)) {
      parse_details(in, field.type, page);
    } else if (field.id == 8 && page->type == SNE_PARQUET_DATA_PAGE_V2) {
      parse_v2_details(in, field.type, page);
    } else {
      sne_thrift_skip(in, field.type);
    }
  }
}

sne_status sne_parquet_page_read_header(sne_file *file, sne_file_window *window, uint64_t offset,
                                        uint64_t limit, sne_parquet_page *page) {
  if (offset >= limit) return SNE_FAIL(SNE_ERROR_CORRUPT, "a column chunk has too few values");
  const uint64_t available = SNE_MIN(limit - offset, MAX_HEADER_SIZE);
  for (size_t guess = SNE_PARQUET_HEADER_GUESS;; guess *= 16) {
    sne_bytes bytes = {.size = SNE_MIN(guess, available)};
    SNE_TRY(sne_file_view(file, window, offset, bytes.size, 2 * guess, limit, &bytes.data));
    sne_thrift in = sne_thrift_over(bytes);
    parse_header(&in, page);
    if (!in.failed && sne_parquet_is_valid_page_header(bytes)) {
      page->offset = offset + (uint64_t)(in.next - bytes.data);
      break;
    }
    if (!in.failed || guess >= available)
      return SNE_FAIL(SNE_ERROR_CORRUPT, "a page header is malformed");
  }
  if (page->size > limit - page->offset || page->repetition_size + page->definition_size >
                                               SNE_MIN(page->size, page->uncompressed_size)) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's sizes are inconsistent");
  }
  return SNE_OK;
}

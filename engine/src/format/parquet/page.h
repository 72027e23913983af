// The headers of a column chunk's pages.
#ifndef SNE_FORMAT_PARQUET_PAGE_H
#define SNE_FORMAT_PARQUET_PAGE_H

#include "format/file.h"

// Far above what writers produce: a page, as stored or as decoded, is about 1 MB.
#define SNE_PARQUET_MAX_PAGE_SIZE (256 * SNE_MB)

// Both are numbered as in Parquet's metadata.
typedef enum sne_parquet_page_type {
  SNE_PARQUET_DATA_PAGE = 0,
  SNE_PARQUET_DICTIONARY_PAGE = 2,
  SNE_PARQUET_DATA_PAGE_V2 = 3,
} sne_parquet_page_type;

typedef enum sne_parquet_encoding {
  SNE_PARQUET_PLAIN = 0,
  SNE_PARQUET_PLAIN_DICTIONARY = 2,
  SNE_PARQUET_RLE = 3,
  SNE_PARQUET_DELTA_BINARY_PACKED = 5,
  SNE_PARQUET_DELTA_LENGTH_BYTE_ARRAY = 6,
  SNE_PARQUET_DELTA_BYTE_ARRAY = 7,
  SNE_PARQUET_RLE_DICTIONARY = 8,
  SNE_PARQUET_BYTE_STREAM_SPLIT = 9,
} sne_parquet_encoding;

SNE_INLINE bool sne_parquet_uses_dictionary(int64_t encoding) {
  return encoding == SNE_PARQUET_PLAIN_DICTIONARY || encoding == SNE_PARQUET_RLE_DICTIONARY;
}

typedef struct sne_parquet_page {
  sne_parquet_page_type type;
  uint64_t offset;  // of the body
  uint32_t size;
  uint32_t uncompressed_size;
  uint32_t count;  // values and nulls, or a dictionary's entries; none in a page of another type
  sne_parquet_encoding encoding;
  sne_parquet_encoding level_encoding;
  // A version 2 page starts with its levels, which are never compressed.
  uint32_t repetition_size;
  uint32_t definition_size;
  bool is_compressed;
} sne_parquet_page;

// What most headers fit in. Reading this much past a page's body saves a read for the next.
#define SNE_PARQUET_HEADER_GUESS 256

// Reads the header at `offset`. The page must end by `limit`.
SNE_STATUS sne_parquet_page_read_header(sne_file *file, sne_file_window *window, uint64_t offset,
                                        uint64_t limit, sne_parquet_page *page);

#endif

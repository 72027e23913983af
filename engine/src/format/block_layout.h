// The layout of a block, shared by its writer and reader. Numbers are little-endian.
//
//   block     checksum:u32 (of all that follows), size:u32 (of the whole), rows:u16, column...
//   column    flags:u8, [bits, if some rows are null], [values, unless all are]
//   values    bits                                     booleans
//             integers                                 other types of up to 64 bits
//             integers, [integers]                     128 bits: low halves, and high ones if wide
//             [entries:u16, integers], integers, text  strings: dictionary codes, lengths, bytes
//   text      bytes, or size:u32 and an LZ4 block
//   integers  as format/packing.h has them, and so are bits
#ifndef SNE_FORMAT_BLOCK_LAYOUT_H
#define SNE_FORMAT_BLOCK_LAYOUT_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "vector/vector.h"

typedef struct __attribute__((packed)) sne_block_header {
  uint32_t checksum;
  uint32_t size;
  uint16_t row_count;
} sne_block_header;

enum sne_block_column_flags {
  SNE_BLOCK_SOME_NULL = 1,
  SNE_BLOCK_ALL_NULL = 2,
  SNE_BLOCK_WIDE = 4,
  SNE_BLOCK_DICTIONARY = 8,
  SNE_BLOCK_LZ4 = 16,
};

// Long strings end a block, or a batch of merged blocks, at about this size. So do many columns.
#define SNE_BLOCK_BYTES (2 * SNE_MB)

// `row_width` is the sum of the columns' widths.
SNE_INLINE uint32_t sne_block_max_rows(size_t row_width) {
  if (row_width * SNE_BATCH_ROWS <= SNE_BLOCK_BYTES) return SNE_BATCH_ROWS;
  return (uint32_t)SNE_MAX(SNE_BLOCK_BYTES / row_width, 1);
}

SNE_INLINE uint32_t sne_block_checksum(const uint8_t *block, size_t size) {
  return (uint32_t)XXH3_64bits(block + sizeof(uint32_t), size - sizeof(uint32_t));
}

#endif

// Batches in Arrow's columnar layout. The buffers are Arrow's, bit for bit. Its schemas and message
// headers are the host's business, so a plain frame stands in for them:
//
//   batch   the row count as an int64, then each column
//   column  a sne_arrow_node, its buffers, and then its children as columns
//   buffer  its size as an int64, and its bytes padded to a multiple of 8
#ifndef SNE_FORMAT_ARROW_LAYOUT_H
#define SNE_FORMAT_ARROW_LAYOUT_H

#include "vector/vector.h"

#define SNE_ARROW_DECIMAL_SIZE 16

typedef struct sne_arrow_node {
  uint32_t length;
  uint32_t null_count;  // with none, the first buffer may be empty
  uint32_t buffer_count;
  uint32_t has_large_offsets;  // 64-bit ones, in a string or binary column
} sne_arrow_node;

// The engine takes a variant for a binary value: the int32 size of its value, that value, and its
// metadata. To Arrow it is a struct of those two. These flags tell which binary types are variants.
typedef struct sne_arrow_variants {
  const int *flags;
  size_t count;
} sne_arrow_variants;

enum { SNE_VARIANT_VALUE, SNE_VARIANT_METADATA, SNE_VARIANT_PARTS };

// Call it for every type of a batch, depth first.
SNE_INLINE bool sne_arrow_is_variant(sne_arrow_variants *remaining, const sne_type *type) {
  if (type->kind != SNE_BINARY || !remaining->count) return false;
  remaining->count--;
  return *remaining->flags++;
}

#endif

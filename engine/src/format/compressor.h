// Compression of Parquet pages.
#ifndef SNE_FORMAT_COMPRESSOR_H
#define SNE_FORMAT_COMPRESSOR_H

#include "base/memory.h"
#include "format/codec.h"

// Start it as `{codec, zstd_level, .output.memory = memory}`. The libraries' states are made on
// first use.
typedef struct sne_compressor {
  sne_codec codec;
  int32_t zstd_level;
  sne_buffer output;
  struct ZSTD_CCtx_s *zstd;
  struct libdeflate_compressor *deflate;
} sne_compressor;

// The input is below 2 GB. The result may be the input, and is valid until the next call.
SNE_STATUS sne_compress(sne_compressor *compressor, sne_bytes input, sne_bytes *compressed);
void sne_compressor_close(sne_compressor *compressor);

#endif

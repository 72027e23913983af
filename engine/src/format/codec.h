// Decompression of Parquet pages.
#ifndef SNE_FORMAT_CODEC_H
#define SNE_FORMAT_CODEC_H

#include "base/platform.h"
#include "base/status.h"

// Numbered as in Parquet's metadata.
typedef enum sne_codec {
  SNE_CODEC_NONE = 0,
  SNE_CODEC_SNAPPY = 1,
  SNE_CODEC_GZIP = 2,
  SNE_CODEC_LZ4_HADOOP = 5,
  SNE_CODEC_ZSTD = 6,
  SNE_CODEC_LZ4_RAW = 7,
} sne_codec;

// The libraries' states, made on first use. Start it zeroed.
typedef struct sne_decompressor {
  struct ZSTD_DCtx_s *zstd;
  struct libdeflate_decompressor *deflate;
} sne_decompressor;

// Fails unless the input holds exactly `size` bytes. Both sizes are below 2 GB.
SNE_STATUS sne_decompress(sne_decompressor *decompressor, sne_codec codec, sne_bytes input,
                          uint8_t *output, size_t size);
// The `size` bytes that the input holds, if it holds them verbatim, as codecs do with data that
// they cannot shrink. Otherwise NULL.
const uint8_t *sne_codec_verbatim(sne_codec codec, sne_bytes input, size_t size);
void sne_decompressor_close(sne_decompressor *decompressor);

#endif

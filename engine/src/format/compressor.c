#include "format/compressor.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

// zlib's default, which Hadoop uses.
#define GZIP_LEVEL 6
// Hadoop reads a block into 256 KB, compressed or not.
#define HADOOP_LZ4_BLOCK (224 * SNE_KB)

// Each of these appends to the output.

static sne_status compress_snappy(sne_bytes input, sne_buffer *output) {
  size_t size = snappy_max_compressed_length(input.size);
  SNE_TRY(sne_buffer_reserve(output, size));
  if (snappy_compress((const char *)input.data, input.size, (char *)output->data + output->size,
                      &size) != SNAPPY_OK) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "Snappy cannot compress %zu bytes", input.size);
  }
  output->size += size;
  return SNE_OK;
}

static sne_status compress_gzip(sne_compressor *self, sne_bytes input, sne_buffer *output) {
  if (!self->deflate) self->deflate = libdeflate_alloc_compressor(GZIP_LEVEL);
  if (!self->deflate) return SNE_FAIL(SNE_ERROR_MEMORY, "no memory for gzip");
  const size_t bound = libdeflate_gzip_compress_bound(self->deflate, input.size);
  SNE_TRY(sne_buffer_reserve(output, bound));
  const size_t size = libdeflate_gzip_compress(self->deflate, input.data, input.size,
                                               output->data + output->size, bound);
  output->size += size;
  return size ? SNE_OK : SNE_FAIL(SNE_ERROR_INTERNAL, "gzip cannot compress %zu bytes", input.size);
}

static sne_status compress_zstd(sne_compressor *self, sne_bytes input, sne_buffer *output) {
  if (!self->zstd) self->zstd = ZSTD_createCCtx();
  if (!self->zstd) return SNE_FAIL(SNE_ERROR_MEMORY, "no memory for zstd");
  const size_t bound = ZSTD_compressBound(input.size);
  SNE_TRY(sne_buffer_reserve(output, bound));
  const size_t size = ZSTD_compressCCtx(self->zstd, output->data + output->size, bound, input.data,
                                        input.size, self->zstd_level);
  if (ZSTD_isError(size)) return SNE_FAIL(SNE_ERROR_MEMORY, "zstd: %s", ZSTD_getErrorName(size));
  output->size += size;
  return SNE_OK;
}

static sne_status compress_lz4(sne_bytes input, sne_buffer *output) {
  const int bound = LZ4_compressBound((int)input.size);
  SNE_TRY(sne_buffer_reserve(output, (size_t)bound));
  const int size = LZ4_compress_default(
      (const char *)input.data, (char *)output->data + output->size, (int)input.size, bound);
  if (size <= 0) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "LZ4 cannot take %zu bytes", input.size);
  output->size += (size_t)size;
  return SNE_OK;
}

// Each block follows its plain size and its compressed size, big-endian.
static sne_status compress_hadoop_lz4(sne_bytes input, sne_buffer *output) {
  for (size_t done = 0; done < input.size; done += HADOOP_LZ4_BLOCK) {
    const sne_bytes block = {input.data + done, SNE_MIN(input.size - done, HADOOP_LZ4_BLOCK)};
    uint32_t sizes[2] = {__builtin_bswap32((uint32_t)block.size)};
    SNE_TRY(sne_buffer_append(output, sizes, sizeof sizes));
    const size_t start = output->size;
    SNE_TRY(compress_lz4(block, output));
    sizes[1] = __builtin_bswap32((uint32_t)(output->size - start));
    memcpy(output->data + start - sizeof sizes, sizes, sizeof sizes);
  }
  return SNE_OK;
}

sne_status sne_compress(sne_compressor *self, sne_bytes input, sne_bytes *compressed) {
  sne_buffer *output = &self->output;
  output->size = 0;
  switch (self->codec) {
    case SNE_CODEC_NONE: *compressed = input; return SNE_OK;
    case SNE_CODEC_SNAPPY: SNE_TRY(compress_snappy(input, output)); break;
    case SNE_CODEC_GZIP: SNE_TRY(compress_gzip(self, input, output)); break;
    case SNE_CODEC_ZSTD: SNE_TRY(compress_zstd(self, input, output)); break;
    case SNE_CODEC_LZ4_HADOOP: SNE_TRY(compress_hadoop_lz4(input, output)); break;
    case SNE_CODEC_LZ4_RAW: SNE_TRY(compress_lz4(input, output)); break;
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "compression codec %d", (int)self->codec);
  }
  *compressed = (sne_bytes){output->data, output->size};
  return SNE_OK;
}

void sne_compressor_close(sne_compressor *self) {
  ZSTD_freeCCtx(self->zstd);
  libdeflate_free_compressor(self->deflate);
  self->zstd = NULL;
  self->deflate = NULL;
}

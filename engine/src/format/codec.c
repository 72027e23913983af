#include "format/codec.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

// A page may hold several gzip members.
static bool gunzip(struct libdeflate_decompressor *state, sne_bytes input, uint8_t *output,
                   size_t size) {
  while (size) {
    size_t consumed;
    size_t produced;
    if (libdeflate_gzip_decompress_ex(state, input.data, input.size, output, size, &consumed,
                                      &produced) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    input = (sne_bytes){input.data + consumed, input.size - consumed};
    output += produced;
    size -= produced;
  }
  return true;
}

static bool take_big_endian_size(sne_bytes *input, size_t *size) {
  if (input->size < 4) return false;
  *size = __builtin_bswap32(sne_load32(input->data));
  *input = (sne_bytes){input->data + 4, input->size - 4};
  return true;
}

// Hadoop's framing: blocks, each its plain size and then pieces, each after its compressed size.
static bool decompress_hadoop_lz4(sne_bytes input, uint8_t *output, size_t size) {
  while (size) {
    size_t block_size;
    if (!take_big_endian_size(&input, &block_size) || block_size > size) return false;
    size -= block_size;
    while (block_size) {
      size_t piece_size;
      if (!take_big_endian_size(&input, &piece_size) || piece_size > input.size) return false;
      const int produced = LZ4_decompress_safe((const char *)input.data, (char *)output,
                                               (int)piece_size, (int)block_size);
      if (produced < 0) return false;
      input = (sne_bytes){input.data + piece_size, input.size - piece_size};
      output += produced;
      block_size -= (size_t)produced;
    }
  }
  return true;
}

sne_status sne_decompress(sne_decompressor *decompressor, sne_codec codec, sne_bytes input,
                          uint8_t *output, size_t size) {
  if (!size) return SNE_OK;
  bool is_valid;
  switch (codec) {
    case SNE_CODEC_NONE:
      is_valid = input.size == size;
      if (is_valid) memcpy(output, input.data, size);
      break;
    case SNE_CODEC_SNAPPY: {
      size_t produced = size;
      is_valid = snappy_uncompress((const char *)input.data, input.size, (char *)output,
                                   &produced) == SNAPPY_OK &&
                 produced == size;
      break;
    }
    case SNE_CODEC_GZIP:
      if (!decompressor->deflate) decompressor->deflate = libdeflate_alloc_decompressor();
      if (!decompressor->deflate) return SNE_FAIL(SNE_ERROR_MEMORY, "no memory for gzip");
      is_valid = gunzip(decompressor->deflate, input, output, size);
      break;
    case SNE_CODEC_ZSTD:
      if (!decompressor->zstd) decompressor->zstd = ZSTD_createDCtx();
      if (!decompressor->zstd) return SNE_FAIL(SNE_ERROR_MEMORY, "no memory for zstd");
      is_valid =
          ZSTD_decompressDCtx(decompressor->zstd, output, size, input.data, input.size) == size;
      break;
    case SNE_CODEC_LZ4_HADOOP: is_valid = decompress_hadoop_lz4(input, output, size); break;
    case SNE_CODEC_LZ4_RAW:
      is_valid = LZ4_decompress_safe((const char *)input.data, (char *)output, (int)input.size,
                                     (int)size) == (int)size;
      break;
    default: return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "compression codec %d", (int)codec);
  }
  return is_valid ? SNE_OK : SNE_FAIL(SNE_ERROR_CORRUPT, "a page does not decompress");
}

// Snappy writes the size as a varint and, for one literal of 257 to 65,536 bytes, this tag and
// the size less one in two bytes.
#define SNAPPY_LONG_LITERAL (61 << 2)

static bool is_one_snappy_literal(sne_bytes input, size_t size) {
  if (size <= 256 || size > 64 * SNE_KB) return false;
  uint8_t header[6];
  size_t header_size = 0;
  for (size_t rest = size; rest; rest >>= 7) {
    header[header_size++] = (uint8_t)((rest & 127) | (rest > 127 ? 128 : 0));
  }
  header[header_size++] = SNAPPY_LONG_LITERAL;
  header[header_size++] = (uint8_t)(size - 1);
  header[header_size++] = (uint8_t)((size - 1) >> 8);
  return input.size == header_size + size && memcmp(input.data, header, header_size) == 0;
}

const uint8_t *sne_codec_verbatim(sne_codec codec, sne_bytes input, size_t size) {
  const bool is_verbatim = codec == SNE_CODEC_NONE
                               ? input.size == size
                               : codec == SNE_CODEC_SNAPPY && is_one_snappy_literal(input, size);
  return is_verbatim ? input.data + (input.size - size) : NULL;
}

void sne_decompressor_close(sne_decompressor *decompressor) {
  ZSTD_freeDCtx(decompressor->zstd);
  libdeflate_free_decompressor(decompressor->deflate);
  *decompressor = (sne_decompressor){0};
}

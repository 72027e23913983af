// Digests and checksums. OpenSSL picks the processor's SHA instructions when the library loads.
#include <libdeflate.h>
// These functions allocate nothing, and link without the rest of OpenSSL. Its newer ones do
// neither.
#define OPENSSL_API_COMPAT 0x10101000L
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "function/text/text.h"
#include "function/text/write.h"

// Defines a function that makes the digest of the first argument the row's result, in hexadecimal.
#define DIGEST_ROW(name, ALGORITHM, context_type)                     \
  static sne_row_outcome name##_row(sne_call *call, uint32_t row) {   \
    const sne_bytes input = sne_text_argument(call, 0, row);          \
    uint8_t digest[ALGORITHM##_DIGEST_LENGTH];                        \
    context_type context;                                             \
    ALGORITHM##_Init(&context);                                       \
    ALGORITHM##_Update(&context, input.data, input.size);             \
    ALGORITHM##_Final(digest, &context);                              \
    return put_digest(call, row, (sne_bytes){digest, sizeof digest}); \
  }

static sne_row_outcome put_digest(sne_call *call, uint32_t row, sne_bytes digest) {
  SNE_TEXT_RESERVE(start, call, 2 * digest.size);
  return sne_text_put(call, row, start, sne_text_write_hex(start, digest, 'a'));
}

DIGEST_ROW(md5, MD5, MD5_CTX)
SNE_ROW_KERNEL(md5)

#define SHA1_DIGEST_LENGTH SHA_DIGEST_LENGTH
DIGEST_ROW(sha1, SHA1, SHA_CTX)
SNE_ROW_KERNEL(sha1)

DIGEST_ROW(sha224, SHA224, SHA256_CTX)
DIGEST_ROW(sha256, SHA256, SHA256_CTX)
DIGEST_ROW(sha384, SHA384, SHA512_CTX)
DIGEST_ROW(sha512, SHA512, SHA512_CTX)

// sha2(binary, bits)
SNE_INLINE sne_row_outcome sha2_row(sne_call *call, uint32_t row) {
  switch (SNE_ARGUMENT(int32_t, call, 1, row)) {
    case 224: return sha224_row(call, row);
    case 0:
    case 256: return sha256_row(call, row);
    case 384: return sha384_row(call, row);
    case 512: return sha512_row(call, row);
    default: return SNE_ROW_NULL;
  }
}
SNE_ROW_KERNEL(sha2)

SNE_INLINE sne_row_outcome crc32_row(sne_call *call, uint32_t row) {
  const sne_bytes input = sne_text_argument(call, 0, row);
  SNE_RESULT(int64_t, call, row) = libdeflate_crc32(0, input.data, input.size);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(crc32)

SNE_INLINE sne_row_outcome luhn_check_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  uint64_t sum = 0;
  for (size_t i = 0; i < text.size; i++) {
    const uint8_t byte = text.data[text.size - 1 - i];
    if (byte >= 0x80) return SNE_ROW_DEFERRED;  // Java takes the digits of every script
    if (!sne_is_digit(byte)) return sne_text_put_boolean(call, row, false);
    const uint32_t weighted = (uint32_t)(byte - '0') << i % 2;
    sum += weighted > 9 ? weighted - 9 : weighted;
  }
  return sne_text_put_boolean(call, row, text.size && sum % 10 == 0);
}
SNE_ROW_KERNEL(luhn_check)

const sne_function sne_digest_functions[] = {
    {"md5", md5}, {"sha1", sha1}, {"sha2", sha2}, {"crc32", crc32}, {"luhn_check", luhn_check},
    {NULL},
};

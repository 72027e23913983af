#include "format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_REMOTE_READ (8 * SNE_MB)
// What stays in the cache until it is decoded.
#define MAX_LOCAL_PREFETCH (512 * SNE_KB)

// Hadoop's side file: this magic, the bytes per checksum, then a CRC-32 for each such piece of the
// file. Numbers are big-endian.
static const char checksum_magic[4] = "crc";
#define CHECKSUM_HEADER_SIZE 8
#define MAX_BYTES_PER_CHECKSUM SNE_MB

static sne_status read_fully(int descriptor, uint64_t offset, uint8_t *buffer, size_t size) {
  while (size) {
    const ssize_t count = pread(descriptor, buffer, size, (off_t)offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return SNE_FAIL(SNE_ERROR_IO, "cannot read the file: %m");
    if (count == 0) return SNE_FAIL(SNE_ERROR_IO, "the file ends early");
    offset += (uint64_t)count;
    buffer += count;
    size -= (size_t)count;
  }
  return SNE_OK;
}

static sne_status open_checksums(sne_file *file, const char *path) {
  const char *slash = strrchr(path, '/');
  const char *name = slash ? slash + 1 : path;
  char side_path[PATH_MAX];
  if (snprintf(side_path, sizeof side_path, "%.*s.%s.crc", (int)(name - path), path, name) >=
      (int)sizeof side_path) {
    return SNE_FAIL(SNE_ERROR_IO, "the path is too long");
  }
  file->checksum_descriptor = open(side_path, O_RDONLY | O_CLOEXEC);
  if (file->checksum_descriptor < 0) {
    return errno == ENOENT ? SNE_OK : SNE_FAIL(SNE_ERROR_IO, "cannot open the checksums: %m");
  }
  uint8_t header[CHECKSUM_HEADER_SIZE];
  SNE_TRY(read_fully(file->checksum_descriptor, 0, header, sizeof header));
  file->bytes_per_checksum = __builtin_bswap32(sne_load32(header + sizeof checksum_magic));
  if (memcmp(header, checksum_magic, sizeof checksum_magic) != 0 || !file->bytes_per_checksum ||
      file->bytes_per_checksum > MAX_BYTES_PER_CHECKSUM) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the checksum file has an unknown header");
  }
  return SNE_OK;
}

// The range starts a piece, and ends one or the file.
static sne_status verify_checksums(sne_file *file, uint64_t offset, const uint8_t *data,
                                   size_t size) {
  const size_t piece = file->bytes_per_checksum;
  const size_t count = (size + piece - 1) / piece;
  SNE_TRY(sne_buffer_reserve(&file->checksums, count * 4));
  SNE_TRY(read_fully(file->checksum_descriptor, CHECKSUM_HEADER_SIZE + offset / piece * 4,
                     file->checksums.data, count * 4));
  for (size_t i = 0; i < count; i++) {
    const uint32_t actual = libdeflate_crc32(0, data + i * piece, SNE_MIN(piece, size - i * piece));
    if (actual != __builtin_bswap32(sne_load32(file->checksums.data + i * 4))) {
      return SNE_FAIL(SNE_ERROR_CORRUPT, "the file does not match its checksums");
    }
  }
  return SNE_OK;
}

void sne_file_init(sne_file *file, const sne_host *host, uint32_t input, sne_memory *memory,
                   int64_t *bytes_read) {
  *file = (sne_file){.host = host,
                     .input = input,
                     .remote_read_size = MAX_REMOTE_READ,
                     .descriptor = -1,
                     .checksum_descriptor = -1,
                     .checksums.memory = memory,
                     .prefetched.bytes.memory = memory};
  file->bytes_read = bytes_read;
}

sne_status sne_file_open(sne_file *file, const char *local_path, uint64_t size) {
  sne_file_close(file);
  file->size = size;
  file->is_local = *local_path;
  if (!file->is_local) return SNE_OK;

  struct stat status;
  file->descriptor = open(local_path, O_RDONLY | O_CLOEXEC);
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
    return SNE_FAIL(SNE_ERROR_IO, "cannot open the file: %m");
  }
  if ((uint64_t)status.st_size != size) {
    return SNE_FAIL(SNE_ERROR_IO, "the file has changed since it was listed");
  }
  file->identity = (sne_file_identity){
      status.st_dev, status.st_ino, size,
      (uint64_t)status.st_ctim.tv_sec * 1000000000 + (uint64_t)status.st_ctim.tv_nsec};
  return open_checksums(file, local_path);
}

void sne_file_close(sne_file *file) {
  if (file->descriptor >= 0) close(file->descriptor);
  if (file->checksum_descriptor >= 0) close(file->checksum_descriptor);
  file->descriptor = -1;
  file->checksum_descriptor = -1;
  file->prefetched.bytes.size = 0;
}

static bool holds(const sne_file_window *window, uint64_t offset, size_t size) {
  return window->bytes.size && offset >= window->offset &&
         offset + size <= window->offset + window->bytes.size;
}

static sne_status fill(sne_file *file, sne_file_window *window, uint64_t start, uint64_t end) {
  const bool has_checksums = file->checksum_descriptor >= 0;
  if (has_checksums) {
    const uint64_t piece = file->bytes_per_checksum;
    start = start / piece * piece;
    end = SNE_MIN((end + piece - 1) / piece * piece, file->size);
  }
  const size_t size = end - start;
  window->bytes.size = 0;
  SNE_TRY(sne_buffer_reserve(&window->bytes, size + 1));
  uint8_t *data = window->bytes.data;
  SNE_TRY(file->is_local ? read_fully(file->descriptor, start, data, size)
                         : file->host->read_file(file->host->self, file->input, start, data, size));
  if (has_checksums) SNE_TRY(verify_checksums(file, start, data, size));
  window->offset = start;
  window->bytes.size = size;
  *file->bytes_read += (int64_t)size;
  return SNE_OK;
}

static sne_status check_range(const sne_file *file, uint64_t offset, uint64_t size) {
  if (offset <= file->size && size <= file->size - offset) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_CORRUPT, "the file's metadata points past its end");
}

sne_status sne_file_view(sne_file *file, sne_file_window *window, uint64_t offset, size_t size,
                         size_t likely_size, uint64_t limit, const uint8_t **data) {
  SNE_TRY(check_range(file, offset, size));
  if (holds(&file->prefetched, offset, size)) {
    window = &file->prefetched;
  } else if (!holds(window, offset, size)) {
    const size_t ahead =
        file->is_local ? likely_size : SNE_MAX(likely_size, file->remote_read_size);
    const uint64_t end = SNE_MIN(offset + ahead, SNE_MIN(limit, file->size));
    SNE_TRY(fill(file, window, offset, SNE_MAX(end, offset + size)));
  }
  *data = window->bytes.data + (offset - window->offset);
  return SNE_OK;
}

sne_status sne_file_prefetch(sne_file *file, uint64_t offset, uint64_t size) {
  if (!size || size > (file->is_local ? MAX_LOCAL_PREFETCH : MAX_REMOTE_READ)) return SNE_OK;
  SNE_TRY(check_range(file, offset, size));
  if (holds(&file->prefetched, offset, size)) return SNE_OK;
  return fill(file, &file->prefetched, offset, offset + size);
}

// The file of a scan's current split. A local file is read with pread, never mapped, since a mapped
// file that shrinks kills the process; Hadoop's checksums beside it are verified. Any other file is
// read through the host, where each request may be a round trip, so it is read in large ranges.
#ifndef SNE_FORMAT_FILE_H
#define SNE_FORMAT_FILE_H

#include "base/memory.h"

// Some bytes of the file, kept for the reads that follow. Start it as `{.bytes.memory = memory}`,
// and empty it before using it on another file.
typedef struct sne_file_window {
  sne_buffer bytes;
  uint64_t offset;
} sne_file_window;

// Equal for two files only if they have the same contents.
typedef struct sne_file_identity {
  uint64_t device;
  uint64_t inode;
  uint64_t size;
  uint64_t change_nanoseconds;
} sne_file_identity;

typedef struct sne_file {
  const sne_host *host;
  uint32_t input;
  int64_t *bytes_read;
  size_t remote_read_size;  // what one window takes at a time from a file that is not local

  uint64_t size;
  bool is_local;
  sne_file_identity identity;  // of a local file
  int descriptor;
  int checksum_descriptor;
  uint32_t bytes_per_checksum;
  sne_buffer checksums;
  sne_file_window prefetched;
} sne_file;

// One `sne_file` serves an input's splits in turn. What it reads is added to `*bytes_read`.
void sne_file_init(sne_file *file, const sne_host *host, uint32_t input, sne_memory *memory,
                   int64_t *bytes_read);
// `local_path` is empty if the host reads the file. Fails if a local file's size is not `size`.
SNE_STATUS sne_file_open(sne_file *file, const char *local_path, uint64_t size);
// May be called more than once.
void sne_file_close(sne_file *file);

// Gives `size` bytes, and SNE_PADDING more that are readable, until the window's next use or the
// next prefetch. The caller expects to go on to read `likely_size` bytes from `offset`, and may go
// on up to `limit`.
SNE_STATUS sne_file_view(sne_file *file, sne_file_window *window, uint64_t offset, size_t size,
                         size_t likely_size, uint64_t limit, const uint8_t **data);
// Says that much of a range will be read, in pieces. One request fetches it if that pays.
SNE_STATUS sne_file_prefetch(sne_file *file, uint64_t offset, uint64_t size);

#endif

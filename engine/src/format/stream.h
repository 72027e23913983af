// Buffered reading of the host's streams.
#ifndef SNE_FORMAT_STREAM_H
#define SNE_FORMAT_STREAM_H

#include "base/memory.h"

// Start it as `{.host = host, .handle = SNE_NO_HANDLE, .buffer = {.memory = memory}}`. One of these
// can read many streams in turn. It closes none of them.
typedef struct sne_stream {
  const sne_host *host;
  sne_handle handle;
  sne_buffer buffer;
  size_t position;  // of the first byte in `buffer` that is not consumed
  bool has_more;    // the host may have bytes that are not in `buffer`
  uint64_t bytes_read;
} sne_stream;

// Forgets what is buffered and turns to `handle`; SNE_NO_HANDLE is an empty stream.
void sne_stream_start(sne_stream *stream, sne_handle handle);
// Gives all the buffered bytes: at least `size`, unless the stream ends before. They stay where
// they are until a later call has to read.
SNE_STATUS sne_stream_peek(sne_stream *stream, size_t size, sne_bytes *bytes);

SNE_INLINE void sne_stream_consume(sne_stream *stream, size_t size) { stream->position += size; }

// Fails, in the way that makes the host produce the stream's data again.
SNE_STATUS sne_stream_report_damage(const sne_stream *stream, const char *cause);

// Appends the rest of a stream to `buffer`.
SNE_STATUS sne_stream_read_all(const sne_host *host, sne_handle handle, sne_buffer *buffer);

#endif

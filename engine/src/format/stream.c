#include "format/stream.h"

// Large enough to make a host call cheap, small enough to stay in cache.
#define READ_SIZE (64 * SNE_KB)

static sne_status read_more(const sne_host *host, sne_handle handle, size_t room,
                            sne_buffer *buffer, bool *has_more) {
  SNE_TRY(sne_buffer_reserve(buffer, room));
  size_t size;
  SNE_TRY(host->read(host->self, handle, buffer->data + buffer->size, room, &size));
  buffer->size += size;
  *has_more = size == room;
  return SNE_OK;
}

// Growing with what has really arrived bounds the cost of a damaged size.
static size_t next_read_size(const sne_buffer *buffer) {
  return SNE_MIN(SNE_MAX(READ_SIZE, buffer->size), 256 * SNE_MB);
}

void sne_stream_start(sne_stream *stream, sne_handle handle) {
  stream->handle = handle;
  stream->buffer.size = 0;
  stream->position = 0;
  stream->has_more = handle != SNE_NO_HANDLE;
}

sne_status sne_stream_peek(sne_stream *stream, size_t size, sne_bytes *bytes) {
  sne_buffer *buffer = &stream->buffer;
  while (buffer->size - stream->position < size && stream->has_more) {
    const size_t kept = buffer->size - stream->position;
    if (stream->position) memmove(buffer->data, buffer->data + stream->position, kept);
    buffer->size = kept;
    stream->position = 0;
    SNE_TRY(
        read_more(stream->host, stream->handle, next_read_size(buffer), buffer, &stream->has_more));
    stream->bytes_read += buffer->size - kept;
  }
  const size_t available = buffer->size - stream->position;
  *bytes = (sne_bytes){available ? buffer->data + stream->position : NULL, available};
  return SNE_OK;
}

sne_status sne_stream_read_all(const sne_host *host, sne_handle handle, sne_buffer *buffer) {
  for (bool has_more = true; has_more;) {
    SNE_TRY(read_more(host, handle, next_read_size(buffer), buffer, &has_more));
  }
  return SNE_OK;
}

sne_status sne_stream_report_damage(const sne_stream *stream, const char *cause) {
  sne_error_set("%s", cause);
  SNE_TRY(stream->host->report_damage(stream->host->self, stream->handle, cause));
  return SNE_ERROR_CORRUPT;
}

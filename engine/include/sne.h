// The engine's public interface. It knows nothing of the JVM: the embedder is a `sne_host`.
//
// Call order, per task: sne_task_open, sne_task_next until a piece of size 0, sne_task_metrics,
// sne_task_close. A task runs on one thread at a time and calls its host on that thread; tasks
// run in parallel. After a failure only sne_task_metrics and sne_task_close may follow.
#ifndef SNE_H
#define SNE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SNE_MUST_CHECK __attribute__((warn_unused_result))

typedef enum sne_status {
  SNE_OK = 0,
  SNE_ERROR_HOST,         // a host call failed, and the host knows why
  SNE_ERROR_MEMORY,       // the system refused an allocation
  SNE_ERROR_IO,           // a file could not be read
  SNE_ERROR_CORRUPT,      // a file or block breaks its format
  SNE_ERROR_UNSUPPORTED,  // valid input that the engine cannot handle exactly
  SNE_ERROR_INTERNAL,     // a malformed plan or a broken invariant
} sne_status;

// The cause of this thread's latest failure.
const char *sne_error_message(void);

typedef struct sne_bytes {
  const uint8_t *data;
  size_t size;
} sne_bytes;

// Names a stream or a spill file of the host's. Whatever is still open ends with the task.
typedef int32_t sne_handle;
#define SNE_NO_HANDLE (-1)

// What a task needs from its embedder. Data crosses as streams of bytes, in these formats:
//   rows    UnsafeRows, each after its size as a little-endian int64
//   blocks  the engine's own blocks, as an earlier task's pieces held them
//   arrow   one batch in Arrow's layout, framed as format/arrow/layout.h says
//   split   one encoded `FileSplit` of the plan schema
typedef struct sne_host {
  void *self;

  // Opens the next stream of one of the plan's inputs and closes the one before it. Gives
  // SNE_NO_HANDLE after the last. No row or block spans two streams.
  sne_status (*next_stream)(void *self, uint32_t input, sne_handle *stream);
  // Fills `buffer`; a `size` below `capacity` means that the stream has ended.
  sne_status (*read)(void *self, sne_handle stream, void *buffer, size_t capacity, size_t *size);
  // Always fails, in the way that makes the host produce the stream's data again.
  sne_status (*report_damage)(void *self, sne_handle stream, const char *cause);
  // Closes a stream or deletes a spill file. Cannot fail.
  void (*close)(void *self, sne_handle handle);

  // Reads exactly `size` bytes from the file of an input's current split.
  sne_status (*read_file)(void *self, uint32_t input, uint64_t offset, void *buffer, size_t size);
  // Has the host read an input's current split itself, as a stream of rows of the scan's columns.
  // If it `is_resumed`, the engine counts off the rows that it has dealt with, so none is pruned.
  sne_status (*open_split_rows)(void *self, uint32_t input, bool is_resumed, sne_handle *stream);

  // A spill file is written once, then read from its start any number of times. A write of no
  // bytes says that it is complete, so that it need not stay open while it waits.
  sne_status (*create_spill)(void *self, sne_handle *spill);
  sne_status (*write_spill)(void *self, sne_handle spill, const void *data, size_t size);
  sne_status (*open_spill)(void *self, sne_handle spill, sne_handle *stream);

  // Applies one of the plan's host functions to each row of arguments, giving a stream of
  // one-column rows. This is also how a query's errors are raised: the call fails, and the engine
  // may then try again with fewer rows.
  sne_status (*evaluate)(void *self, uint32_t function, sne_bytes rows, sne_handle *stream);

  // The host may grant less than is wanted, or nothing.
  sne_status (*acquire_memory)(void *self, size_t wanted, size_t *granted);
  void (*release_memory)(void *self, size_t size);
  // Fails if the task has been killed.
  sne_status (*check_cancelled)(void *self);
} sne_host;

// Counters kept for each node of a plan.
typedef enum sne_metric {
  SNE_METRIC_ROWS,               // rows handed on
  SNE_METRIC_NANOSECONDS,        // without the time of the node's children
  SNE_METRIC_PEAK_MEMORY,        // bytes
  SNE_METRIC_SPILLED_BYTES,      // written to spill files
  SNE_METRIC_IO_BYTES,           // read from files and streams, or handed out in pieces
  SNE_METRIC_ROW_BYTES,          // the size that an exchange's rows would have as UnsafeRows
  SNE_METRIC_HOST_ROWS,          // rows that the host evaluated or read for this node
  SNE_METRIC_PRUNED_ROWS,        // rows that a scan skipped without decoding
  SNE_METRIC_KEY_FILTERED_ROWS,  // rows dropped by run-time filters
  SNE_METRIC_ROW_CHECKSUM,       // of a shuffle's rows, whatever their order
  SNE_METRIC_COUNT,
} sne_metric;

typedef struct sne_task_options {
  sne_bytes plan_id;             // unique to `plan`: tasks that share it share the decoded plan
  sne_bytes plan;                // an encoded `Plan`
  int32_t partition;             // the task's index in its stage
  const uint8_t *skipped_nodes;  // NULL, or per node: a union's branch with no part in this task
} sne_task_options;

// Some of a task's output: whole rows or whole blocks. A shuffle's pieces come in partition order.
typedef struct sne_piece {
  sne_bytes bytes;  // valid until the next call on the task
  uint32_t partition;
  uint64_t row_count;
} sne_piece;

typedef struct sne_task sne_task;

SNE_MUST_CHECK sne_status sne_task_open(const sne_host *host, const sne_task_options *options,
                                        sne_task **task);
SNE_MUST_CHECK sne_status sne_task_next(sne_task *task, sne_piece *piece);
// Releases about `wanted` bytes to the host if it can, spilling if need be. It may also be called
// from within a call to the host, and leaves the latest piece valid. If it fails, so does the task.
SNE_MUST_CHECK sne_status sne_task_spill(sne_task *task, size_t wanted);
// Writes SNE_METRIC_COUNT counters for each node of the plan.
void sne_task_metrics(const sne_task *task, int64_t *metrics);
void sne_task_close(sne_task *task);

// Bytes that the engine holds in this process: for tasks, for shared objects and for reuse.
size_t sne_memory_in_use(void);
// The part of that which belongs to no task: decoded plans and broadcast tables.
size_t sne_memory_shared(void);
// Frees shared objects that no task has used for the given time, and memory kept for reuse.
void sne_release_idle(uint32_t idle_milliseconds);

// The vector instructions that kernels use on this processor: "avx2" or "portable".
const char *sne_instruction_set(void);

#endif

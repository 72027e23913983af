// Accounted memory. Every allocation belongs to a `sne_memory`, which frees what is left when it
// is cleared, so no failure path needs to free anything. A task's memories share one budget.
//
// Allocation never waits for the budget. Instead an operator that can spill asks, between
// batches, whether it may grow (sne_memory_may_grow), and spills if not.
#ifndef SNE_BASE_MEMORY_H
#define SNE_BASE_MEMORY_H

#include "base/platform.h"
#include "base/status.h"

// Allocations start on a multiple of this. That many bytes past their end may be read, so a kernel
// can load a whole word or register at the last value.
#define SNE_PADDING 64

// What each operator may hold whatever the budget says, so that all of them make progress.
#define SNE_MEMORY_FLOOR (4 * SNE_MB)

typedef struct sne_budget {
  const sne_host *host;
  size_t used;
  size_t granted;  // by the host
  // Set while the host is asked for memory or an operator is asked to spill: neither may start
  // within the other.
  bool is_frozen;
} sne_budget;

typedef struct sne_memory {
  sne_budget *budget;  // NULL for objects that belong to no task
  struct sne_allocation *allocations;
  size_t used;
  size_t peak;
} sne_memory;

// These return NULL, with the message set, on failure.
void *sne_memory_allocate(sne_memory *memory, size_t size);
void *sne_memory_allocate_zeroed(sne_memory *memory, size_t size);
// Like realloc. `data` may be NULL, and stays valid on failure.
void *sne_memory_resize(sne_memory *memory, void *data, size_t size);
void sne_memory_free(sne_memory *memory, void *data);
void sne_memory_clear(sne_memory *memory);

// Gives `pointer` the result of an allocation, or returns the failure from the calling function.
#define SNE_ASSIGN(pointer, allocation)                     \
  do {                                                      \
    void *allocated_ = (allocation);                        \
    if (SNE_UNLIKELY(!allocated_)) return SNE_ERROR_MEMORY; \
    (pointer) = allocated_;                                 \
  } while (0)

// Point `pointer` at `count` elements of its type: zeroed ones, or the old ones and then more.
#define SNE_NEW(pointer, memory, count) \
  SNE_ASSIGN(pointer, sne_memory_allocate_zeroed(memory, (size_t)(count) * sizeof *(pointer)))
#define SNE_RESIZE(pointer, memory, count) \
  SNE_ASSIGN(pointer, sne_memory_resize(memory, pointer, (size_t)(count) * sizeof *(pointer)))

// Whether the budget covers what the task holds and `extra` bytes more; asks the host if need be.
SNE_STATUS sne_memory_may_grow(sne_memory *memory, size_t extra, bool *may_grow);

// Brings the host's grant into line with what the task holds. Cheap when they are close.
SNE_STATUS sne_budget_settle(sne_budget *budget);
// Returns what is granted above `kept` bytes.
void sne_budget_shrink(sne_budget *budget, size_t kept);

// A growable run of bytes. Start it as `{.memory = memory}`.
typedef struct sne_buffer {
  sne_memory *memory;
  uint8_t *data;
  size_t size;
  size_t capacity;
} sne_buffer;

// Makes room for `extra` bytes after `size`.
SNE_STATUS sne_buffer_reserve(sne_buffer *buffer, size_t extra);
SNE_STATUS sne_buffer_append(sne_buffer *buffer, const void *data, size_t size);
// Leaves the buffer empty and usable.
void sne_buffer_free(sne_buffer *buffer);

#endif

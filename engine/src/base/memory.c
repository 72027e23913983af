#include "base/memory.h"

#include "base/pages.h"

// The host is asked for memory in steps of at least this, to keep calls rare.
#define GRANT_STEP (8 * SNE_MB)
// Above any real request, and low enough that adding to it cannot overflow.
#define MAX_ALLOCATION ((size_t)1 << 46)

// Precedes each allocation, by SNE_PADDING bytes.
typedef struct sne_allocation {
  struct sne_allocation *previous;
  struct sne_allocation *next;
  size_t size;  // with the header and the padding
} allocation;

static allocation *header_of(void *data) { return (allocation *)((uint8_t *)data - SNE_PADDING); }

static size_t size_to_hold(size_t size) { return sne_pages_round(size + 2 * (size_t)SNE_PADDING); }

static void *adopt(sne_memory *memory, allocation *header, size_t size) {
  *header = (allocation){.next = memory->allocations, .size = size};
  if (header->next) header->next->previous = header;
  memory->allocations = header;
  memory->used += size;
  memory->peak = SNE_MAX(memory->peak, memory->used);
  if (memory->budget) memory->budget->used += size;
  return (uint8_t *)header + SNE_PADDING;
}

static void disown(sne_memory *memory, const allocation *header) {
  if (header->next) header->next->previous = header->previous;
  *(header->previous ? &header->previous->next : &memory->allocations) = header->next;
  memory->used -= header->size;
  if (memory->budget) memory->budget->used -= header->size;
}

static void *refuse(size_t size) {
  sne_error_set("the system refused %zu bytes of native memory, with %zu in use", size,
                sne_memory_in_use());
  return NULL;
}

static void *allocate(sne_memory *memory, size_t size, bool *is_zeroed) {
  allocation *header = size < MAX_ALLOCATION ? sne_pages_take(size_to_hold(size), is_zeroed) : NULL;
  return header ? adopt(memory, header, size_to_hold(size)) : refuse(size);
}

void *sne_memory_allocate(sne_memory *memory, size_t size) {
  bool is_zeroed;
  return allocate(memory, size, &is_zeroed);
}

void *sne_memory_allocate_zeroed(sne_memory *memory, size_t size) {
  bool is_zeroed = false;
  void *data = allocate(memory, size, &is_zeroed);
  return data && !is_zeroed ? memset(data, 0, size) : data;
}

void *sne_memory_resize(sne_memory *memory, void *data, size_t size) {
  if (!data) return sne_memory_allocate(memory, size);
  if (size >= MAX_ALLOCATION) return refuse(size);
  allocation *header = header_of(data);
  const size_t old_size = header->size;
  const size_t new_size = size_to_hold(size);
  if (new_size <= old_size) return data;
  disown(memory, header);
  allocation *grown = sne_pages_grow(header, old_size, new_size);
  if (grown) return adopt(memory, grown, new_size);
  adopt(memory, header, old_size);
  return refuse(size);
}

void sne_memory_free(sne_memory *memory, void *data) {
  if (!data) return;
  allocation *header = header_of(data);
  disown(memory, header);
  sne_pages_return(header, header->size);
}

void sne_memory_clear(sne_memory *memory) {
  while (memory->allocations) sne_memory_free(memory, (uint8_t *)memory->allocations + SNE_PADDING);
}

static SNE_STATUS cover(sne_budget *budget, size_t needed) {
  if (needed <= budget->granted || budget->is_frozen) return SNE_OK;
  const size_t wanted = sne_round_up(needed - budget->granted, GRANT_STEP);
  size_t granted = 0;
  budget->is_frozen = true;
  const sne_status status = budget->host->acquire_memory(budget->host->self, wanted, &granted);
  budget->is_frozen = false;
  budget->granted += granted;
  return status;
}

sne_status sne_memory_may_grow(sne_memory *memory, size_t extra, bool *may_grow) {
  sne_budget *budget = memory->budget;
  *may_grow = true;
  if (!budget || memory->used + extra <= SNE_MEMORY_FLOOR) return SNE_OK;
  SNE_TRY(cover(budget, budget->used + extra));
  *may_grow = budget->used + extra <= budget->granted;
  return SNE_OK;
}

sne_status sne_budget_settle(sne_budget *budget) {
  // An operator that is still growing has asked for about twice what it holds.
  const size_t kept = 2 * budget->used + GRANT_STEP;
  if (budget->granted > kept + GRANT_STEP && !budget->is_frozen) sne_budget_shrink(budget, kept);
  return budget->used > SNE_MEMORY_FLOOR ? cover(budget, budget->used) : SNE_OK;
}

void sne_budget_shrink(sne_budget *budget, size_t kept) {
  if (budget->granted <= kept) return;
  const size_t released = budget->granted - kept;
  budget->granted = kept;
  budget->host->release_memory(budget->host->self, released);
}

sne_status sne_buffer_reserve(sne_buffer *buffer, size_t extra) {
  if (buffer->data && extra <= buffer->capacity - buffer->size) return SNE_OK;
  const size_t needed = buffer->size + SNE_MIN(extra, MAX_ALLOCATION);
  const size_t capacity = SNE_MAX(needed, 2 * buffer->capacity);
  SNE_RESIZE(buffer->data, buffer->memory, capacity);
  buffer->capacity = capacity;
  return SNE_OK;
}

sne_status sne_buffer_append(sne_buffer *buffer, const void *data, size_t size) {
  SNE_TRY(sne_buffer_reserve(buffer, size));
  if (size) memcpy(buffer->data + buffer->size, data, size);
  buffer->size += size;
  return SNE_OK;
}

void sne_buffer_free(sne_buffer *buffer) {
  sne_memory_free(buffer->memory, buffer->data);
  *buffer = (sne_buffer){.memory = buffer->memory};
}

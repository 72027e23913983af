// Bump allocation for values that die together, such as a batch's temporaries.
// Start an arena as `{.memory = memory}`; it ends with that memory.
#ifndef SNE_BASE_ARENA_H
#define SNE_BASE_ARENA_H

#include "base/memory.h"

typedef struct sne_arena {
  sne_memory *memory;
  uint8_t *next;
  uint8_t *end;
  struct sne_arena_chunk *chunk;  // the newest, which leads to the older ones
  size_t size;                    // of all chunks
  size_t peak;                    // the most that a reset has found in use
} sne_arena;

void *sne_arena_allocate_in_new_chunk(sne_arena *arena, size_t size);

// Unaligned bytes, for text. NULL, with the message set, on failure.
SNE_INLINE void *sne_arena_allocate_bytes(sne_arena *arena, size_t size) {
  if (SNE_UNLIKELY(size >= (size_t)(arena->end - arena->next))) {
    return sne_arena_allocate_in_new_chunk(arena, size);
  }
  void *data = arena->next;
  arena->next += size;
  return data;
}

// Aligned, and readable for SNE_PADDING bytes past the end.
void *sne_arena_allocate(sne_arena *arena, size_t size);
void *sne_arena_allocate_zeroed(sne_arena *arena, size_t size);

// Point `pointer` at `count` elements of its type, or return the failure.
#define SNE_SCRATCH(pointer, arena, count) \
  SNE_ASSIGN(pointer, sne_arena_allocate(arena, (size_t)(count) * sizeof *(pointer)))
#define SNE_SCRATCH_ZEROED(pointer, arena, count) \
  SNE_ASSIGN(pointer, sne_arena_allocate_zeroed(arena, (size_t)(count) * sizeof *(pointer)))

// Forgets every allocation and keeps the newest chunk, so a steady load allocates nothing.
void sne_arena_reset(sne_arena *arena);
// Leaves the arena empty and usable.
void sne_arena_free(sne_arena *arena);

#endif

#include "base/arena.h"

// Chunks double between these sizes.
#define MIN_CHUNK (4 * SNE_KB)
#define MAX_CHUNK (2 * SNE_MB)
// What sne_memory adds to a chunk; leaving room for it keeps the whole a power of two.
#define OVERHEAD (2 * (size_t)SNE_PADDING)

// Takes the first SNE_PADDING bytes of a chunk.
typedef struct sne_arena_chunk {
  struct sne_arena_chunk *older;
  size_t size;
} chunk;

static void start_chunk(sne_arena *arena, chunk *newest) {
  arena->chunk = newest;
  arena->next = (uint8_t *)newest + SNE_PADDING;
  arena->end = (uint8_t *)newest + newest->size;
  arena->size += newest->size;
}

void *sne_arena_allocate_in_new_chunk(sne_arena *arena, size_t size) {
  const size_t usual = sne_next_power_of_two(SNE_MAX(2 * (arena->size + size), MIN_CHUNK));
  const size_t needed = sne_round_up(SNE_MIN(size, SIZE_MAX / 2), SNE_PADDING) + SNE_PADDING;
  const size_t chunk_size = SNE_MAX(SNE_MIN(usual, MAX_CHUNK) - OVERHEAD, needed);
  chunk *newest = sne_memory_allocate(arena->memory, chunk_size);
  if (!newest) return NULL;
  *newest = (chunk){arena->chunk, chunk_size};
  start_chunk(arena, newest);
  void *data = arena->next;
  arena->next += size;
  return data;
}

void *sne_arena_allocate(sne_arena *arena, size_t size) {
  // Chunks end on a multiple of the alignment, so this stays within one.
  if (arena->next) arena->next += -(uintptr_t)arena->next % SNE_PADDING;
  return sne_arena_allocate_bytes(arena, size);
}

void *sne_arena_allocate_zeroed(sne_arena *arena, size_t size) {
  void *data = sne_arena_allocate(arena, size);
  return data ? memset(data, 0, size) : NULL;
}

static void free_chunks(sne_memory *memory, chunk *newest) {
  while (newest) {
    chunk *older = newest->older;
    sne_memory_free(memory, newest);
    newest = older;
  }
}

void sne_arena_reset(sne_arena *arena) {
  if (!arena->chunk) return;
  arena->peak = SNE_MAX(arena->peak, arena->size - (size_t)(arena->end - arena->next));
  free_chunks(arena->memory, arena->chunk->older);
  arena->chunk->older = NULL;
  arena->size = 0;
  start_chunk(arena, arena->chunk);
}

void sne_arena_free(sne_arena *arena) {
  free_chunks(arena->memory, arena->chunk);
  *arena = (sne_arena){.memory = arena->memory};
}

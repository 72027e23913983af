// The index of a hash table whose entries lie elsewhere, numbered in order of arrival.
//
// A slot holds an entry's number and a 32-bit tag of its key, so that a search looks at no other
// entry than the one it wants. Searches start at the hash's top bits and go on linearly; the slots
// are at most half full.
#ifndef SNE_TABLE_SLOTS_H
#define SNE_TABLE_SLOTS_H

#include "base/memory.h"

// How many rows ahead of a batch's current one to fetch slots.
#define SNE_PREFETCH_DISTANCE 16

typedef struct sne_slot {
  uint32_t tag;
  uint32_t entry;  // its number plus one; 0 in a free slot
} sne_slot;

typedef struct sne_slots {
  sne_slot *slots;
  size_t mask;
  uint32_t shift;
} sne_slots;

// Replaces the slots by free ones, enough for `capacity` entries.
SNE_INLINE SNE_STATUS sne_slots_renew(sne_slots *index, sne_memory *memory, size_t capacity) {
  const size_t count = sne_next_power_of_two(2 * SNE_MAX(capacity, 8));
  sne_memory_free(memory, index->slots);
  *index = (sne_slots){.mask = count - 1, .shift = 65 - sne_bit_width(count)};
  SNE_NEW(index->slots, memory, count);
  return SNE_OK;
}

SNE_INLINE size_t sne_slots_capacity(const sne_slots *index) { return (index->mask + 1) / 2; }

SNE_INLINE void sne_slots_prefetch(const sne_slots *index, uint64_t hash) {
  __builtin_prefetch(&index->slots[hash >> index->shift]);
}

// Adds an entry that is known to be absent.
SNE_INLINE void sne_slots_add(const sne_slots *index, uint64_t hash, uint32_t tag,
                              uint32_t number) {
  size_t at = hash >> index->shift;
  while (index->slots[at].entry) at = (at + 1) & index->mask;
  index->slots[at] = (sne_slot){tag, number + 1};
}

#endif

#include "vector/radix_sort.h"

#define MAX_RADIX_BITS 11
#define MAX_INSERTION_ENTRIES 24  // sorted by insertion rather than by radix

static void insertion_sort(uint64_t *entries, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    const uint64_t entry = entries[i];
    uint32_t hole = i;
    for (; hole > 0 && entries[hole - 1] > entry; hole--) entries[hole] = entries[hole - 1];
    entries[hole] = entry;
  }
}

// Most significant bits first. Each level of recursion takes at least four of the 64.
void sne_radix_sort(uint64_t *entries, uint64_t *spare, uint32_t count, uint32_t row_bits) {
  if (count <= MAX_INSERTION_ENTRIES) {
    insertion_sort(entries, count);
    return;
  }
  uint32_t ordered = 1;
  while (ordered < count && entries[ordered - 1] < entries[ordered]) ordered++;
  if (ordered == count) return;

  uint64_t varying = 0;
  for (uint32_t i = 1; i < count; i++) varying |= entries[i] ^ entries[0];
  const uint32_t top = sne_bit_width(varying);
  const uint32_t bits = SNE_MIN(SNE_MIN(top - row_bits, sne_bit_width(count)), MAX_RADIX_BITS);
  const uint32_t shift = top - bits;
  const uint32_t mask = (1U << bits) - 1;

  uint32_t ends[1U << MAX_RADIX_BITS];
  memset(ends, 0, sizeof *ends << bits);
  for (uint32_t i = 0; i < count; i++) ends[entries[i] >> shift & mask]++;
  uint32_t largest = 0;
  for (uint32_t bucket = 0, start = 0; bucket <= mask; bucket++) {
    const uint32_t size = ends[bucket];
    largest = SNE_MAX(largest, size);
    ends[bucket] = start;
    start += size;
  }
  for (uint32_t i = 0; i < count; i++) spare[ends[entries[i] >> shift & mask]++] = entries[i];
  memcpy(entries, spare, count * sizeof *entries);

  if (!(varying >> row_bits & (((uint64_t)1 << (shift - row_bits)) - 1))) return;
  if (largest <= MAX_INSERTION_ENTRIES) {
    insertion_sort(entries, count);
    return;
  }
  for (uint32_t bucket = 0, start = 0; bucket <= mask; start = ends[bucket++]) {
    if (ends[bucket] - start > 1)
      sne_radix_sort(entries + start, spare, ends[bucket] - start, row_bits);
  }
}

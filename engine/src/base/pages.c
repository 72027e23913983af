#include "base/pages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sne.h"

#define CACHE_LINE 64
#define HUGE_PAGE (2 * SNE_MB)
// Kept blocks take the engine at most this far above the most that it has lately had in use.
#define KEPT_SLACK (32 * SNE_MB)
#define MAX_KEPT_BLOCKS 1024
#define KEPT_NANOSECONDS 2000000000U
// From here on, moving a block's pages is cheaper than copying them, and needs no second copy.
#define MIN_REMAPPED (64 * SNE_MB)

#ifdef __SANITIZE_ADDRESS__
#define MIN_MAPPED SIZE_MAX  // the sanitiser watches only malloc's blocks
#else
#define MIN_MAPPED (64 * SNE_KB)
#endif

typedef struct block {
  void *address;
  size_t size;
  uint64_t kept_at;
} block;

static atomic_size_t bytes_in_use;
static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static block kept[MAX_KEPT_BLOCKS];  // oldest first
static size_t kept_count;
static size_t kept_bytes;
static size_t recent_peak;  // of the bytes that are in use and not merely kept

size_t sne_memory_in_use(void) { return atomic_load(&bytes_in_use); }

size_t sne_pages_round(size_t size) {
  if (size < MIN_MAPPED) return sne_round_up(size, CACHE_LINE);
  const size_t step = sne_next_power_of_two(size) / 8;              // four sizes per doubling
  return sne_round_up(size, SNE_MAX(step, (size_t)getpagesize()));  // Arm's pages may be 64 KB
}

static void *map(size_t size) {
  const size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
  uint8_t *mapped =
      mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  if (!slack) return mapped;
  const size_t head = sne_round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
  if (head) munmap(mapped, head);
  munmap(mapped + head + size, slack - head);
  madvise(mapped + head, size, MADV_HUGEPAGE);
  return mapped + head;
}

static void unmap(block unused) {
  munmap(unused.address, unused.size);
  bytes_in_use -= unused.size;
}

// Called with the lock held.
static block remove_kept(size_t index) {
  const block removed = kept[index];
  kept_count--;
  kept_bytes -= removed.size;
  memmove(kept + index, kept + index + 1, (kept_count - index) * sizeof *kept);
  return removed;
}

// Called with the lock held.
static void drop_stale(void) {
  const uint64_t now = sne_clock_nanoseconds();
  while (kept_count && now - kept[0].kept_at > KEPT_NANOSECONDS) {
    recent_peak -= SNE_MIN(recent_peak, kept[0].size);
    unmap(remove_kept(0));
  }
}

// If no block of that size is kept, makes room for a new one.
static void *take_kept(size_t size) {
  void *address = NULL;
  pthread_mutex_lock(&kept_lock);
  recent_peak = SNE_MAX(recent_peak, bytes_in_use - kept_bytes + size);
  for (size_t i = kept_count; i-- > 0 && !address;) {
    if (kept[i].size == size) address = remove_kept(i).address;
  }
  while (!address && kept_count && bytes_in_use + size > recent_peak + KEPT_SLACK) {
    unmap(remove_kept(0));
  }
  pthread_mutex_unlock(&kept_lock);
  return address;
}

void *sne_pages_take(size_t size, bool *is_zeroed) {
  *is_zeroed = false;
  void *address = NULL;
  if (size < MIN_MAPPED) {
    address = aligned_alloc(CACHE_LINE, size);
  } else {
    address = take_kept(size);
    if (address) return address;
    address = map(size);
    *is_zeroed = true;
  }
  if (address) bytes_in_use += size;
  return address;
}

void *sne_pages_grow(void *address, size_t old_size, size_t new_size) {
  bool is_zeroed;
  void *grown = sne_pages_take(new_size, &is_zeroed);
  if (!grown) return NULL;
  if (is_zeroed && old_size >= MIN_REMAPPED &&
      mremap(address, old_size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, grown) == grown) {
    bytes_in_use -= old_size;
    return grown;
  }
  memcpy(grown, address, old_size);
  sne_pages_return(address, old_size);
  return grown;
}

void sne_pages_return(void *address, size_t size) {
  if (size < MIN_MAPPED) {
    free(address);
    bytes_in_use -= size;
    return;
  }
  pthread_mutex_lock(&kept_lock);
  drop_stale();
  if (kept_count == MAX_KEPT_BLOCKS) unmap(remove_kept(0));
  kept[kept_count++] = (block){address, size, sne_clock_nanoseconds()};
  kept_bytes += size;
  pthread_mutex_unlock(&kept_lock);
}

void sne_pages_trim(void) {
  pthread_mutex_lock(&kept_lock);
  while (kept_count) unmap(remove_kept(kept_count - 1));
  recent_peak = 0;
  pthread_mutex_unlock(&kept_lock);
}

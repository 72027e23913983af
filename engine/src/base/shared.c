#include "base/shared.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND 1000000000L
#define CANCEL_CHECK_NANOSECONDS 50000000L

typedef enum state { UNBUILT, BUILDING, BUILT } state;

// An entry lives in `entry_memory`, so that a failed build can clear `object_memory` alone.
struct sne_shared {
  sne_shared *next;
  state state;
  uint32_t users;        // with those that wait or build
  uint64_t released_at;  // on the clock
  const void *object;
  sne_memory object_memory;
  size_t key_size;
  uint8_t key[];
};

// The lock guards all of these, and each entry's `next`, `state`, `users` and `released_at`.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t build_ended = PTHREAD_COND_INITIALIZER;
static sne_memory entry_memory;
static sne_shared *entries;  // newest first, which is where running stages find theirs

static atomic_size_t shared_bytes;

size_t sne_memory_shared(void) { return atomic_load(&shared_bytes); }

static sne_shared *find_or_add(sne_bytes key) {
  for (sne_shared *entry = entries; entry; entry = entry->next) {
    if (entry->key_size == key.size && !memcmp(entry->key, key.data, key.size)) return entry;
  }
  sne_shared *entry = sne_memory_allocate_zeroed(&entry_memory, sizeof *entry + key.size);
  if (!entry) return NULL;
  entry->key_size = key.size;
  memcpy(entry->key, key.data, key.size);
  entry->next = entries;
  entries = entry;
  return entry;
}

// Called with the lock held, and returns with it held.
static SNE_STATUS wait_for_builder(const sne_host *host, const sne_shared *entry) {
  while (entry->state == BUILDING) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += CANCEL_CHECK_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_cond_timedwait(&build_ended, &lock, &until);
    pthread_mutex_unlock(&lock);
    const sne_status status = host->check_cancelled(host->self);
    pthread_mutex_lock(&lock);
    SNE_TRY(status);
  }
  return SNE_OK;
}

// Called with the lock held, and returns with it held.
static SNE_STATUS build_object(sne_shared *entry, sne_shared_builder build, void *argument) {
  entry->state = BUILDING;
  pthread_mutex_unlock(&lock);
  const sne_status status = build(argument, &entry->object_memory, &entry->object);
  if (status != SNE_OK) sne_memory_clear(&entry->object_memory);
  shared_bytes += entry->object_memory.used;
  pthread_mutex_lock(&lock);
  entry->state = status == SNE_OK ? BUILT : UNBUILT;
  pthread_cond_broadcast(&build_ended);
  return status;
}

sne_status sne_shared_acquire(const sne_host *host, sne_bytes key, sne_shared_builder build,
                              void *argument, sne_shared **shared) {
  pthread_mutex_lock(&lock);
  sne_shared *entry = find_or_add(key);
  sne_status status = SNE_ERROR_MEMORY;
  if (entry) {
    entry->users++;
    status = wait_for_builder(host, entry);
    if (status == SNE_OK && entry->state == UNBUILT) status = build_object(entry, build, argument);
  }
  pthread_mutex_unlock(&lock);
  if (status != SNE_OK) sne_shared_release(entry);
  *shared = status == SNE_OK ? entry : NULL;
  return status;
}

const void *sne_shared_object(const sne_shared *shared) { return shared->object; }

void sne_shared_release(sne_shared *shared) {
  if (!shared) return;
  const uint64_t now = sne_clock_nanoseconds();
  pthread_mutex_lock(&lock);
  shared->users--;
  shared->released_at = now;
  pthread_mutex_unlock(&lock);
}

bool sne_shared_free_idle(uint64_t idle_nanoseconds) {
  pthread_mutex_lock(&lock);
  const uint64_t now = sne_clock_nanoseconds();
  for (sne_shared **link = &entries; *link;) {
    sne_shared *entry = *link;
    if (entry->users || now - entry->released_at < idle_nanoseconds) {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
    shared_bytes -= entry->object_memory.used;
    sne_memory_clear(&entry->object_memory);
    sne_memory_free(&entry_memory, entry);
  }
  const bool is_empty = !entries;
  pthread_mutex_unlock(&lock);
  return is_empty;
}

// Objects that the tasks of an executor build once and share read-only: decoded plans and the
// tables of broadcast joins. An object outlives its last user until sne_release_idle frees it.
#ifndef SNE_BASE_SHARED_H
#define SNE_BASE_SHARED_H

#include "base/memory.h"

typedef struct sne_shared sne_shared;

// Builds an object wholly in `memory`, which lasts as long as the object.
typedef sne_status (*sne_shared_builder)(void *argument, sne_memory *memory, const void **object);

// Finds the object of `key`, or builds it while others that want it wait. If the builder fails,
// the next in line tries. A waiting task notices its cancellation.
SNE_STATUS sne_shared_acquire(const sne_host *host, sne_bytes key, sne_shared_builder build,
                              void *argument, sne_shared **shared);
const void *sne_shared_object(const sne_shared *shared);
// Accepts NULL.
void sne_shared_release(sne_shared *shared);

// Frees the objects that have had no user for that long, and says whether none is left.
bool sne_shared_free_idle(uint64_t idle_nanoseconds);

#endif

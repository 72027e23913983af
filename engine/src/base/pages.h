// Raw memory for base/memory.c. Faulting a page in costs more than filling it, and tasks are short,
// so large blocks are kept a moment for the next task, and backed by huge pages.
#ifndef SNE_BASE_PAGES_H
#define SNE_BASE_PAGES_H

#include "base/platform.h"

// The size to ask for, given the size needed.
size_t sne_pages_round(size_t size);
// Sizes come from sne_pages_round. Blocks are aligned to a cache line; NULL on failure.
void *sne_pages_take(size_t size, bool *is_zeroed);
void *sne_pages_grow(void *address, size_t old_size, size_t new_size);
void sne_pages_return(void *address, size_t size);
// Gives the kept blocks back to the system.
void sne_pages_trim(void);

#endif

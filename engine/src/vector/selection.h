// Loops over flags (a byte per row, 0 or 1) and selections (lists of row numbers).
#ifndef SNE_VECTOR_SELECTION_H
#define SNE_VECTOR_SELECTION_H

#include "base/arena.h"

// 0, 1, 2 … for a whole batch.
const uint32_t *sne_all_rows(void);
// `flags`, or a batch's worth of zeros in place of NULL.
const uint8_t *sne_flags_or_none(const uint8_t *flags);

// Lists the rows whose flag is `wanted`, ascending, and returns how many. `rows` holds `count`.
uint32_t sne_flags_to_rows(const uint8_t *flags, uint32_t count, bool wanted, uint32_t *rows);
bool sne_flags_any(const uint8_t *flags, size_t count);
size_t sne_flags_count(const uint8_t *flags, size_t count);
// `out` may be `flags`.
void sne_flags_invert(const uint8_t *flags, size_t count, uint8_t *out);
// Clears the flags that are set in `removed`.
void sne_flags_remove(const uint8_t *removed, size_t count, uint8_t *flags);
// The union of two sets of flags. NULL stands for the empty set, in the result too.
SNE_STATUS sne_flags_union(const uint8_t *left, const uint8_t *right, uint32_t count,
                           sne_arena *arena, const uint8_t **either);

// out[i] = values[rows[i]]
void sne_gather(const void *values, uint32_t width, const uint32_t *rows, size_t count, void *out);
// out[rows[i]] = values[i]
void sne_scatter(const void *values, uint32_t width, const uint32_t *rows, size_t count, void *out);
// out[i] = *value
void sne_fill(const void *value, uint32_t width, size_t count, void *out);

#endif

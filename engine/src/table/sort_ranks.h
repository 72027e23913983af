// Stands small integers in for strings that repeat, which a sort then reads once and in sequence.
#ifndef SNE_TABLE_SORT_RANKS_H
#define SNE_TABLE_SORT_RANKS_H

#include "vector/vector.h"

// Gives a vector in `arena` that is ordered as the flat `strings` are, which may be of any length.
// If too many of them are distinct, it is `strings` itself.
SNE_STATUS sne_sort_rank_strings(const sne_vector *strings, uint32_t count, const sne_host *host,
                                 sne_arena *arena, sne_vector *ranks);

#endif

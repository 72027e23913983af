// Numbers the distinct keys of any columns 0, 1, 2 … in order of arrival. Joins, aggregates and
// windows keep whatever they know about a key in arrays under that number.
//
// Keys are equal if their bits are, and null equals null. Strings are first numbered themselves,
// once per dictionary entry, so every key is a few integers. Those are packed into as few bits as
// the values seen so far need, and the packed key is an index into an array while it is small,
// and goes into a hash table otherwise.
#ifndef SNE_TABLE_KEY_TABLE_H
#define SNE_TABLE_KEY_TABLE_H

#include "vector/vector.h"

#define SNE_NO_KEY UINT32_MAX

typedef struct sne_key_table sne_key_table;

// Copies `types`. With no columns, all rows have one key.
SNE_STATUS sne_key_table_new(sne_memory *memory, const sne_type *types, uint32_t column_count,
                             sne_key_table **table);
void sne_key_table_free(sne_key_table *table);

// Optional: shows an empty table all the keys to come, flat and any number of them, so that it
// settles its layout once.
SNE_STATUS sne_key_table_expect(sne_key_table *table, const sne_batch *keys);
// Gives each row of a batch of keys its number, adding the keys that are new.
SNE_STATUS sne_key_table_insert(sne_key_table *table, const sne_batch *keys, sne_arena *scratch,
                                uint32_t *numbers);
// Gives SNE_NO_KEY to keys that are absent or hold a null. Threads may share a table to do this.
SNE_STATUS sne_key_table_find(const sne_key_table *table, const sne_batch *keys, sne_arena *scratch,
                              uint32_t *numbers);

uint32_t sne_key_table_count(const sne_key_table *table);
// The keys numbered from `first` on, a batch at most. Strings come as dictionaries.
SNE_STATUS sne_key_table_keys(const sne_key_table *table, uint32_t first, uint32_t count,
                              sne_arena *scratch, sne_vector *keys);

#endif

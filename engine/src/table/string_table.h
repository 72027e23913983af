// Numbers the distinct strings of a column, so that keys can hold numbers instead. The empty
// string is number 0, and so is every null: callers tell nulls by the column's flags.
#ifndef SNE_TABLE_STRING_TABLE_H
#define SNE_TABLE_STRING_TABLE_H

#include "table/slots.h"
#include "vector/vector.h"

#define SNE_NO_STRING (-1)

typedef struct sne_string_table {
  sne_memory *memory;
  sne_string *strings;  // a dictionary, under `dictionary_id`
  uint32_t count;
  uint64_t dictionary_id;
  sne_arena bytes;
  sne_slots index;

  // The numbers of the entries seen so far of the latest input dictionary, else SNE_NO_STRING.
  uint64_t known_id;
  int32_t *known;
  uint32_t known_count;
} sne_string_table;

SNE_STATUS sne_string_table_init(sne_string_table *table, sne_memory *memory);
void sne_string_table_free(sne_string_table *table);

// Both take a batch's worth of rows. The second gives SNE_NO_STRING to strings that are absent.
SNE_STATUS sne_string_table_insert(sne_string_table *table, const sne_vector *column,
                                   uint32_t count, int32_t *numbers);
void sne_string_table_find(const sne_string_table *table, const sne_vector *column, uint32_t count,
                           int32_t *numbers);

#endif

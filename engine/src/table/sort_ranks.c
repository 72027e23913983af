#include "table/sort_ranks.h"

#include "table/key_table.h"
#include "table/sort.h"
#include "vector/store.h"

#define MAX_RANKS ((uint32_t)INT16_MAX)
#define MIN_ROWS_PER_RANK 4

// Numbers the distinct strings, unless there are more than `limit`.
static sne_status number_strings(sne_key_table *table, const sne_vector *strings, uint32_t count,
                                 uint32_t limit, sne_arena *scratch, uint16_t *numbers) {
  for (uint32_t first = 0; first < count; first += SNE_BATCH_ROWS) {
    const sne_vector slice = sne_vector_slice(strings, first);
    const sne_batch batch = {&slice, 1, SNE_MIN(count - first, SNE_BATCH_ROWS)};
    uint32_t found[SNE_BATCH_ROWS];
    sne_arena_reset(scratch);
    SNE_TRY(sne_key_table_insert(table, &batch, scratch, found));
    if (sne_key_table_count(table) > limit) break;
    for (uint32_t i = 0; i < batch.count; i++) numbers[first + i] = (uint16_t)found[i];
  }
  return SNE_OK;
}

// Replaces each number by the rank of its string.
static sne_status rank_numbers(const sne_key_table *table, const sne_type *type,
                               const sne_host *host, sne_arena *scratch, uint32_t count,
                               uint16_t *numbers) {
  const uint32_t distinct_count = sne_key_table_count(table);
  sne_store distinct;
  SNE_TRY(sne_store_init(&distinct, scratch->memory, type, 1));
  for (uint32_t first = 0; first < distinct_count; first += SNE_BATCH_ROWS) {
    sne_vector keys;
    const sne_batch batch = {&keys, 1, SNE_MIN(distinct_count - first, SNE_BATCH_ROWS)};
    SNE_TRY(sne_key_table_keys(table, first, batch.count, scratch, &keys));
    SNE_TRY(sne_store_append(&distinct, &batch));
  }
  Sne__Plan__SortKey ascending = SNE__PLAN__SORT_KEY__INIT;
  Sne__Plan__SortKey *keys = &ascending;
  sne_buffer workspace = {.memory = scratch->memory};
  const uint32_t *order;
  uint16_t *ranks;
  SNE_TRY(sne_sort_rows(&keys, 1, distinct.columns, distinct_count, host, &workspace, &order));
  SNE_SCRATCH(ranks, scratch, distinct_count);
  for (uint32_t rank = 0; rank < distinct_count; rank++) ranks[order[rank]] = (uint16_t)rank;
  for (uint32_t row = 0; row < count; row++) numbers[row] = ranks[numbers[row]];
  return SNE_OK;
}

static sne_status rank_in(sne_memory *temporary, const sne_vector *strings, uint32_t count,
                          const sne_host *host, sne_arena *arena, sne_vector *ranks) {
  const uint32_t limit = SNE_MIN(count / MIN_ROWS_PER_RANK, MAX_RANKS);
  const sne_vector values = {.type = strings->type, .values = strings->values};
  sne_arena scratch = {.memory = temporary};
  sne_key_table *table;
  uint16_t *numbers;
  *ranks = *strings;
  SNE_SCRATCH(numbers, arena, count);
  SNE_TRY(sne_key_table_new(temporary, strings->type, 1, &table));
  SNE_TRY(number_strings(table, &values, count, limit, &scratch, numbers));
  if (sne_key_table_count(table) > limit) return SNE_OK;
  *ranks = (sne_vector){.type = sne_type_of(SNE_SHORT), .values = numbers, .nulls = strings->nulls};
  return rank_numbers(table, strings->type, host, &scratch, count, numbers);
}

sne_status sne_sort_rank_strings(const sne_vector *strings, uint32_t count, const sne_host *host,
                                 sne_arena *arena, sne_vector *ranks) {
  sne_memory temporary = {.budget = arena->memory->budget};
  const sne_status status = rank_in(&temporary, strings, count, host, arena, ranks);
  sne_memory_clear(&temporary);
  return status;
}

#include "table/string_table.h"

#include "table/hash.h"
#include "vector/selection.h"

// The tag is the hash's top half, from which a larger index can place the entry again.
SNE_INLINE uint32_t tag_of(uint64_t hash) { return (uint32_t)(hash >> 32); }

// The slot of a string, or the free one where it belongs.
SNE_INLINE sne_slot *search(const sne_string_table *table, const sne_string *string,
                            uint64_t hash) {
  for (size_t at = hash >> table->index.shift;; at = (at + 1) & table->index.mask) {
    sne_slot *slot = &table->index.slots[at];
    if (!slot->entry) return slot;
    if (slot->tag == tag_of(hash) && sne_string_equal(&table->strings[slot->entry - 1], string)) {
      return slot;
    }
  }
}

static SNE_STATUS grow(sne_string_table *table) {
  if (table->count > INT32_MAX / 4) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "one table holds too many distinct strings");
  }
  const sne_slots old = table->index;
  table->index.slots = NULL;
  SNE_TRY(sne_slots_renew(&table->index, table->memory, 2 * (size_t)table->count));
  for (size_t at = 0; old.slots && at <= old.mask; at++) {
    const sne_slot slot = old.slots[at];
    if (slot.entry)
      sne_slots_add(&table->index, (uint64_t)slot.tag << 32, slot.tag, slot.entry - 1);
  }
  sne_memory_free(table->memory, old.slots);
  SNE_RESIZE(table->strings, table->memory, sne_slots_capacity(&table->index));
  return SNE_OK;
}

SNE_INLINE SNE_STATUS insert(sne_string_table *table, const sne_string *string, uint64_t hash,
                             int32_t *number) {
  sne_slot *slot = search(table, string, hash);
  if (slot->entry) {
    *number = (int32_t)slot->entry - 1;
    return SNE_OK;
  }
  *number = (int32_t)table->count;
  table->strings[table->count] = *string;
  SNE_TRY(sne_string_keep(&table->strings[table->count], &table->bytes));
  *slot = (sne_slot){tag_of(hash), ++table->count};
  return table->count < sne_slots_capacity(&table->index) ? SNE_OK : grow(table);
}

sne_status sne_string_table_init(sne_string_table *table, sne_memory *memory) {
  *table = (sne_string_table){
      .memory = memory, .dictionary_id = sne_dictionary_new_id(), .bytes.memory = memory};
  SNE_TRY(grow(table));
  const sne_string empty = {0};
  int32_t number;
  return insert(table, &empty, sne_hash_string(&empty), &number);
}

void sne_string_table_free(sne_string_table *table) {
  sne_memory_free(table->memory, table->strings);
  sne_memory_free(table->memory, table->index.slots);
  sne_memory_free(table->memory, table->known);
  sne_arena_free(&table->bytes);
}

// Hashes the strings at `positions`, and starts fetching their slots.
static void hash_strings(const sne_string_table *table, const sne_string *strings,
                         const uint32_t *positions, uint32_t count, uint64_t *hashes) {
  for (uint32_t i = 0; i < count; i++) {
    hashes[i] = sne_hash_string(&strings[positions[i]]);
    sne_slots_prefetch(&table->index, hashes[i]);
  }
}

static SNE_STATUS insert_strings(sne_string_table *table, const sne_string *strings,
                                 const uint32_t *positions, uint32_t count, int32_t *numbers) {
  uint64_t hashes[SNE_BATCH_ROWS];
  hash_strings(table, strings, positions, count, hashes);
  for (uint32_t i = 0; i < count; i++) {
    SNE_TRY(insert(table, &strings[positions[i]], hashes[i], &numbers[i]));
  }
  return SNE_OK;
}

static SNE_STATUS track_dictionary(sne_string_table *table, const sne_vector *column) {
  if (table->known_id != column->dictionary_id) table->known_count = 0;
  table->known_id = column->dictionary_id;
  if (column->dictionary_size <= table->known_count) return SNE_OK;
  SNE_RESIZE(table->known, table->memory, column->dictionary_size);
  memset(table->known + table->known_count, 0xFF,
         (column->dictionary_size - table->known_count) * sizeof *table->known);
  table->known_count = column->dictionary_size;
  return SNE_OK;
}

// Looks up only the entries that no earlier row has used.
static SNE_STATUS insert_dictionary(sne_string_table *table, const sne_vector *column,
                                    uint32_t count, int32_t *numbers) {
  SNE_TRY(track_dictionary(table, column));
  int32_t *known = table->known;
  sne_gather(known, sizeof *known, column->indices, count, numbers);
  int32_t any_unknown = 0;
  for (uint32_t row = 0; row < count; row++) any_unknown |= numbers[row];
  if (any_unknown >= 0) return SNE_OK;

  uint32_t entries[SNE_BATCH_ROWS];
  uint32_t entry_count = 0;
  for (uint32_t row = 0; row < count; row++) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a dictionary always has indices.
    const uint32_t entry = column->indices[row];
    if (known[entry] != SNE_NO_STRING) continue;
    known[entry] = 0;
    entries[entry_count++] = entry;
  }
  SNE_TRY(insert_strings(table, column->values, entries, entry_count, numbers));
  sne_scatter(numbers, sizeof *known, entries, entry_count, known);
  sne_gather(known, sizeof *known, column->indices, count, numbers);
  return SNE_OK;
}

sne_status sne_string_table_insert(sne_string_table *table, const sne_vector *column,
                                   uint32_t count, int32_t *numbers) {
  const uint32_t *positions = column->indices ? column->indices : sne_all_rows();
  if (column->is_constant) {
    int32_t number;
    SNE_TRY(insert_strings(table, column->values, positions, 1, &number));
    sne_fill(&number, sizeof number, count, numbers);
  } else if (column->dictionary_id) {
    SNE_TRY(insert_dictionary(table, column, count, numbers));
  } else {
    SNE_TRY(insert_strings(table, column->values, positions, count, numbers));
  }
  const uint8_t *nulls = column->nulls;
  for (uint32_t row = 0; nulls && row < count; row++) numbers[row] &= nulls[row] - 1;
  return SNE_OK;
}

void sne_string_table_find(const sne_string_table *table, const sne_vector *column, uint32_t count,
                           int32_t *numbers) {
  const sne_string *strings = column->values;
  const uint32_t *positions = column->indices ? column->indices : sne_all_rows();
  uint64_t hashes[SNE_BATCH_ROWS];
  hash_strings(table, strings, positions, count, hashes);
  for (uint32_t row = 0; row < count; row++) {
    numbers[row] = (int32_t)search(table, &strings[positions[row]], hashes[row])->entry - 1;
  }
}

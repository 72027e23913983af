#include "table/key_table.h"

#include "table/hash.h"
#include "table/key_packing.h"
#include "table/slots.h"
#include "table/string_table.h"
#include "vector/selection.h"

// Packed keys index an array if it has no more entries than this, or than this many for each key.
#define ALWAYS_DIRECT ((size_t)1 << 18)
#define DIRECT_ENTRIES_PER_KEY 8
#define MAX_KEYS ((size_t)INT32_MAX)

// A column is a null flag and then one field, or two for the halves of a 128-bit value.
typedef struct key_column {
  sne_type type;
  uint32_t flag_field;
  sne_string_table strings;  // for a string column
} key_column;

struct sne_key_table {
  sne_memory *memory;
  key_column *columns;
  uint32_t column_count;
  sne_packing packing;
  bool has_layout;

  uint64_t *keys;  // packed, by number
  uint32_t count;
  size_t capacity;
  // One of these leads from a key to its number plus one.
  uint32_t *direct;
  sne_slots index;
};

sne_status sne_key_table_new(sne_memory *memory, const sne_type *types, uint32_t column_count,
                             sne_key_table **table) {
  sne_key_table *self;
  SNE_NEW(self, memory, 1);
  *self = (sne_key_table){.memory = memory, .column_count = column_count};
  SNE_NEW(self->columns, memory, column_count);
  SNE_NEW(self->packing.fields, memory, 3 * (size_t)column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    key_column *column = &self->columns[i];
    column->type = types[i];
    column->flag_field = self->packing.field_count;
    self->packing.field_count += types[i].storage == SNE_INT128 ? 3 : 2;
    self->packing.fields[column->flag_field].is_flag = true;
    if (types[i].storage == SNE_VIEW) SNE_TRY(sne_string_table_init(&column->strings, memory));
  }
  for (uint32_t i = 0; i < self->packing.field_count; i++) {
    self->packing.fields[i].low = INT64_MAX;
    self->packing.fields[i].high = INT64_MIN;
  }
  *table = self;
  return SNE_OK;
}

void sne_key_table_free(sne_key_table *table) {
  if (!table) return;
  for (uint32_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].strings.memory) sne_string_table_free(&table->columns[i].strings);
  }
  void *parts[] = {table->columns, table->packing.fields, table->keys,
                   table->direct,  table->index.slots,    table};
  sne_memory *memory = table->memory;
  for (size_t i = 0; i < SNE_LENGTH(parts); i++) sne_memory_free(memory, parts[i]);
}

uint32_t sne_key_table_count(const sne_key_table *table) { return table->count; }

// Turning a batch into fields

static SNE_STATUS split_halves(const sne_vector *flat, uint32_t count, sne_arena *scratch,
                               sne_field_values *halves) {
  const int64_t *words = flat->values;
  for (size_t half = 0; half < 2; half++) {
    int64_t *values;
    SNE_SCRATCH(values, scratch, count);
    for (size_t row = 0; row < count; row++) values[row] = words[2 * row + half];
    halves[half] = (sne_field_values){values, sizeof *values, flat->nulls};
  }
  return SNE_OK;
}

// Strings that are new are numbered if `adds`; otherwise they get a number that no key has.
static SNE_STATUS to_fields(const sne_key_table *table, const sne_batch *keys, bool adds,
                            sne_arena *scratch, sne_field_values **fields) {
  const uint32_t count = keys->count;
  SNE_SCRATCH_ZEROED(*fields, scratch, table->packing.field_count);
  for (uint32_t i = 0; i < table->column_count; i++) {
    key_column *column = &table->columns[i];
    sne_vector source = keys->columns[i];
    sne_field_values *flag = *fields + column->flag_field;
    if (adds) *flag = (sne_field_values){source.nulls, 1};
    if (column->type.storage == SNE_VIEW) {
      int32_t *numbers;
      SNE_SCRATCH(numbers, scratch, count);
      if (adds) {
        SNE_TRY(sne_string_table_insert(&column->strings, &source, count, numbers));
      } else {
        sne_string_table_find(&column->strings, &source, count, numbers);
      }
      flag[1] = (sne_field_values){numbers, sizeof *numbers, source.nulls};
      continue;
    }
    SNE_TRY(sne_vector_flatten(&source, count, scratch, &source));
    if (column->type.storage == SNE_INT128) {
      SNE_TRY(split_halves(&source, count, scratch, flag + 1));
    } else {
      flag[1] = (sne_field_values){source.values, column->type.width, source.nulls};
    }
  }
  return SNE_OK;
}

// The index

// A key of at most 32 bits is its own tag, so finding it reads nothing but its slot.
SNE_INLINE uint32_t tag_of(uint64_t first_word, uint64_t hash, bool is_short) {
  return (uint32_t)(is_short ? first_word : hash >> 8);
}

// Word `w` of key `k` is at `words[k * key_stride + w * word_stride]`.
static void hash_keys(const sne_key_table *table, const uint64_t *words, size_t key_stride,
                      size_t word_stride, uint32_t count, uint64_t *hashes) {
  for (uint32_t k = 0; k < count; k++) hashes[k] = sne_hash_word(0, words[k * key_stride]);
  for (uint32_t w = 1; w < table->packing.word_count; w++) {
    for (uint32_t k = 0; k < count; k++) {
      hashes[k] = sne_hash_word(hashes[k], words[k * key_stride + w * word_stride]);
    }
  }
  // Prefetching runs past the last key.
  memset(hashes + count, 0, SNE_PREFETCH_DISTANCE * sizeof *hashes);
}

static bool suits_direct(uint32_t bits, size_t capacity) {
  return bits < 32 &&
         (size_t)1 << bits <= SNE_MAX(ALWAYS_DIRECT, DIRECT_ENTRIES_PER_KEY * capacity);
}

static SNE_STATUS rebuild_index(sne_key_table *table) {
  const uint32_t word_count = table->packing.word_count;
  sne_memory_free(table->memory, table->direct);
  table->direct = NULL;
  if (suits_direct(table->packing.bits, table->capacity)) {
    sne_memory_free(table->memory, table->index.slots);
    table->index.slots = NULL;
    SNE_NEW(table->direct, table->memory, (size_t)1 << table->packing.bits);
    for (uint32_t k = 0; k < table->count; k++) table->direct[table->keys[k]] = k + 1;
    return SNE_OK;
  }
  SNE_TRY(sne_slots_renew(&table->index, table->memory, table->capacity));
  const bool is_short = table->packing.bits <= 32;
  uint64_t hashes[SNE_BATCH_ROWS + SNE_PREFETCH_DISTANCE];
  for (uint32_t first = 0; first < table->count; first += SNE_BATCH_ROWS) {
    const uint32_t count = SNE_MIN(SNE_BATCH_ROWS, table->count - first);
    const uint64_t *keys = table->keys + (size_t)first * word_count;
    hash_keys(table, keys, word_count, 1, count, hashes);
    for (uint32_t k = 0; k < count; k++) {
      sne_slots_prefetch(&table->index, hashes[k + SNE_PREFETCH_DISTANCE]);
      const uint32_t tag = tag_of(keys[(size_t)k * word_count], hashes[k], is_short);
      sne_slots_add(&table->index, hashes[k], tag, first + k);
    }
  }
  return SNE_OK;
}

// Changing the layout

// Packing does not track ranges, so they are read back from the keys when they are needed.
static void include_stored_keys(sne_key_table *table) {
  const uint32_t word_count = table->packing.word_count;
  int64_t values[SNE_BATCH_ROWS];
  for (uint32_t first = 0; first < table->count; first += SNE_BATCH_ROWS) {
    const uint32_t count = SNE_MIN(SNE_BATCH_ROWS, table->count - first);
    for (uint32_t i = 0; i < table->packing.field_count; i++) {
      sne_field *field = &table->packing.fields[i];
      if (!field->mask) continue;
      sne_field_unpack(field, table->keys + (size_t)first * word_count, word_count, count,
                       sizeof *values, values);
      sne_field_include(field, (sne_field_values){values, sizeof *values}, count);
    }
  }
}

static SNE_STATUS repack_keys(sne_key_table *table, const sne_packing *old) {
  const sne_packing *packing = &table->packing;
  uint64_t *keys;
  SNE_ASSIGN(keys, sne_memory_allocate(table->memory,
                                       table->capacity * packing->word_count * sizeof *keys));
  int64_t values[SNE_BATCH_ROWS];
  for (uint32_t first = 0; first < table->count; first += SNE_BATCH_ROWS) {
    const uint32_t count = SNE_MIN(SNE_BATCH_ROWS, table->count - first);
    uint64_t *out = keys + (size_t)first * packing->word_count;
    memset(out, 0, (size_t)count * packing->word_count * sizeof *out);
    for (uint32_t i = 0; i < packing->field_count; i++) {
      const sne_field field = packing->fields[i];
      if (!field.mask) continue;
      sne_field_unpack(&old->fields[i], table->keys + (size_t)first * old->word_count,
                       old->word_count, count, sizeof *values, values);
      for (size_t k = 0; k < count; k++) {
        out[k * packing->word_count + field.word] |= (uint64_t)(values[k] - field.min)
                                                     << field.shift;
      }
    }
  }
  sne_memory_free(table->memory, table->keys);
  table->keys = keys;
  return SNE_OK;
}

// Lays the keys out for the table's capacity and the fields' ranges.
static SNE_STATUS lay_out(sne_key_table *table, bool may_widen) {
  sne_packing *packing = &table->packing;
  include_stored_keys(table);
  sne_packing old = *packing;
  SNE_NEW(old.fields, table->memory, old.field_count);
  memcpy(old.fields, packing->fields, old.field_count * sizeof *old.fields);

  sne_packing_plan(packing, may_widen);
  if (may_widen && !suits_direct(packing->bits, table->capacity)) sne_packing_spread(packing);
  SNE_TRY(repack_keys(table, &old));
  sne_memory_free(table->memory, old.fields);
  table->has_layout = true;
  return rebuild_index(table);
}

static SNE_STATUS grow(sne_key_table *table, size_t needed) {
  if (needed > MAX_KEYS) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "one table holds too many keys");
  // Small tables grow faster: they cost little memory, and rebuilding them costs time.
  const size_t factor = table->capacity < 16 * (size_t)SNE_BATCH_ROWS ? 4 : 2;
  table->capacity = sne_next_power_of_two(SNE_MAX(needed, factor * table->capacity));
  if (!table->has_layout) return SNE_OK;
  // A short key may by now be dense enough for an array, once its spare bits are gone.
  if (!table->direct && table->packing.bits <= 32) return lay_out(table, true);
  SNE_RESIZE(table->keys, table->memory, table->capacity * table->packing.word_count);
  return table->direct ? SNE_OK : rebuild_index(table);
}

sne_status sne_key_table_expect(sne_key_table *table, const sne_batch *keys) {
  if (!keys->count) return SNE_OK;
  table->capacity = keys->count;
  for (uint32_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].type.width > sizeof(int64_t)) return SNE_OK;
  }
  for (uint32_t i = 0; i < table->column_count; i++) {
    const sne_vector *source = &keys->columns[i];
    sne_field *flag = &table->packing.fields[table->columns[i].flag_field];
    sne_field_include(flag, (sne_field_values){source->nulls, 1}, keys->count);
    sne_field_include(flag + 1,
                      (sne_field_values){source->values, source->type->width, source->nulls},
                      keys->count);
  }
  return lay_out(table, false);
}

// Searching

static void insert_direct(sne_key_table *table, const uint64_t *words, uint32_t count,
                          uint32_t *numbers) {
  uint32_t *direct = table->direct;
  uint32_t key_count = table->count;
  for (uint32_t row = 0; row < count; row++) {
    uint32_t entry = direct[words[row]];
    if (SNE_UNLIKELY(!entry)) {
      table->keys[key_count] = words[row];
      direct[words[row]] = entry = ++key_count;
    }
    numbers[row] = entry - 1;
  }
  table->count = key_count;
}

static void find_direct(const sne_key_table *table, const uint64_t *words, const uint8_t *misses,
                        uint32_t count, uint32_t *numbers) {
  const uint32_t *direct = table->direct;
  for (uint32_t row = 0; row < count; row++) {
    numbers[row] = (direct[words[row]] - 1) | -(uint32_t)misses[row];
  }
}

// Adds the keys that it does not find, unless there are `misses` to skip instead. Returns the new
// number of keys. A `word_count` of 0 stands for a key of at most 32 bits.
SNE_INLINE uint32_t search_loop(const sne_key_table *table, const uint64_t *words,
                                const uint64_t *hashes, const uint8_t *misses, size_t count,
                                uint32_t *numbers, bool adds, size_t word_count) {
  const sne_slots index = table->index;
  uint64_t *keys = table->keys;
  uint32_t key_count = table->count;
  for (size_t row = 0; row < count; row++) {
    sne_slots_prefetch(&index, hashes[row + SNE_PREFETCH_DISTANCE]);
    if (!adds && misses[row]) {
      numbers[row] = SNE_NO_KEY;
      continue;
    }
    const uint32_t tag = tag_of(words[row], hashes[row], word_count == 0);
    sne_slot *slot;
    for (size_t at = hashes[row] >> index.shift;; at = (at + 1) & index.mask) {
      slot = &index.slots[at];
      if (!slot->entry) break;
      if (slot->tag != tag) continue;
      const uint64_t *key = keys + (slot->entry - 1) * word_count;
      uint64_t difference = 0;
      for (size_t w = 0; w < word_count; w++) difference |= key[w] ^ words[w * count + row];
      if (SNE_LIKELY(!difference)) break;
    }
    if (adds && !slot->entry) {
      const size_t stored = SNE_MAX(word_count, 1);
      for (size_t w = 0; w < stored; w++) keys[key_count * stored + w] = words[w * count + row];
      *slot = (sne_slot){tag, ++key_count};
    }
    numbers[row] = slot->entry - 1;
  }
  return key_count;
}

SNE_INLINE uint32_t search(const sne_key_table *table, const uint64_t *words, const uint8_t *misses,
                           uint32_t count, uint32_t *numbers, bool adds) {
  uint64_t hashes[SNE_BATCH_ROWS + SNE_PREFETCH_DISTANCE];
  hash_keys(table, words, 1, count, count, hashes);
  const uint32_t word_count = table->packing.bits <= 32 ? 0 : table->packing.word_count;
  switch (word_count) {
    case 0: return search_loop(table, words, hashes, misses, count, numbers, adds, 0);
    case 1: return search_loop(table, words, hashes, misses, count, numbers, adds, 1);
    case 2: return search_loop(table, words, hashes, misses, count, numbers, adds, 2);
    default: return search_loop(table, words, hashes, misses, count, numbers, adds, word_count);
  }
}

// Packs a batch into new scratch words. Gives NULL if a value is out of range and `misses` is NULL.
static SNE_STATUS pack(const sne_key_table *table, const sne_field_values *fields, uint32_t count,
                       uint8_t *misses, sne_arena *scratch, uint64_t **words) {
  SNE_SCRATCH(*words, scratch, (size_t)table->packing.word_count * count);
  if (!sne_packing_pack(&table->packing, fields, count, *words, misses) && !misses) *words = NULL;
  return SNE_OK;
}

sne_status sne_key_table_insert(sne_key_table *table, const sne_batch *keys, sne_arena *scratch,
                                uint32_t *numbers) {
  const uint32_t count = keys->count;
  if (!count) return SNE_OK;
  sne_field_values *fields;
  SNE_TRY(to_fields(table, keys, true, scratch, &fields));
  const size_t needed = (size_t)table->count + count;
  if (needed > table->capacity) SNE_TRY(grow(table, needed));

  uint64_t *words = NULL;
  if (table->has_layout) SNE_TRY(pack(table, fields, count, NULL, scratch, &words));
  if (!words) {
    for (uint32_t i = 0; i < table->packing.field_count; i++) {
      sne_field_include(&table->packing.fields[i], fields[i], count);
    }
    SNE_TRY(lay_out(table, true));
    SNE_TRY(pack(table, fields, count, NULL, scratch, &words));
    if (!words) return SNE_FAIL(SNE_ERROR_INTERNAL, "a key is outside the range made for it");
  }
  if (table->direct) {
    insert_direct(table, words, count, numbers);
  } else {
    table->count = search(table, words, NULL, count, numbers, true);
  }
  return SNE_OK;
}

sne_status sne_key_table_find(const sne_key_table *table, const sne_batch *keys, sne_arena *scratch,
                              uint32_t *numbers) {
  const uint32_t count = keys->count;
  if (!table->count) {
    memset(numbers, 0xFF, count * sizeof *numbers);
    return SNE_OK;
  }
  sne_field_values *fields;
  uint8_t *misses;
  uint64_t *words;
  SNE_TRY(to_fields(table, keys, false, scratch, &fields));
  SNE_SCRATCH_ZEROED(misses, scratch, count);
  SNE_TRY(pack(table, fields, count, misses, scratch, &words));
  if (table->direct) {
    find_direct(table, words, misses, count, numbers);
  } else {
    search(table, words, misses, count, numbers, false);
  }
  return SNE_OK;
}

sne_status sne_key_table_keys(const sne_key_table *table, uint32_t first, uint32_t count,
                              sne_arena *scratch, sne_vector *keys) {
  const uint32_t word_count = table->packing.word_count;
  const uint64_t *packed = table->keys + (size_t)first * word_count;
  for (uint32_t i = 0; i < table->column_count; i++) {
    const key_column *column = &table->columns[i];
    const sne_field *flag = &table->packing.fields[column->flag_field];
    const bool is_string = column->type.storage == SNE_VIEW;
    const uint32_t width = is_string ? sizeof(uint32_t) : column->type.width;
    uint8_t *values;
    SNE_SCRATCH(values, scratch, (size_t)count * width);
    sne_field_unpack(flag + 1, packed, word_count, count, width, values);
    if (width == 16) sne_field_unpack(flag + 2, packed, word_count, count, width, values + 8);

    uint8_t *nulls = NULL;
    if (flag->mask) {
      SNE_SCRATCH(nulls, scratch, count);
      sne_field_unpack(flag, packed, word_count, count, 1, nulls);
      if (!sne_flags_any(nulls, count)) nulls = NULL;
    }
    keys[i] = (sne_vector){&column->type, values, nulls};
    if (!is_string) continue;
    keys[i].values = column->strings.strings;
    keys[i].indices = (const uint32_t *)values;
    keys[i].dictionary_id = column->strings.dictionary_id;
    keys[i].dictionary_size = column->strings.count;
  }
  return SNE_OK;
}

// Keys are read as a series of digits: unsigned 64-bit words that are ordered as the values are.
// Each row has an entry, one word with its row number in the low bits and as many digits above it
// as fit. Entries are radix sorted, and each run of ties is then sorted by the digits that follow.
//
// A digit takes only the bits by which it varies within the run at hand. So several narrow keys are
// sorted at once, and a key or a prefix that a run has in common takes no bits at all.
// A string key that is read much and repeats its values is swapped for their ranks along the way.
#include "table/sort.h"

#include "table/sort_ranks.h"
#include "vector/radix_sort.h"

#define MAX_COMPARED_ROWS 4   // sorted by comparing their values rather than by digits
#define MIN_RANKED_ROWS 4096  // fewer strings stay in cache
#define ROWS_PER_CANCEL_CHECK (1U << 20)
// More entries are first split by this many of their top bits, to notice cancellation in between.
#define MAX_ENTRIES_AT_ONCE (1U << 22)
#define SPLIT_BITS 11
#define STRING_DIGIT_BYTES 7  // the eighth byte says how many there are, or that more follow

// Digit 0 of a key is whether it is null; those of its value follow.
typedef struct digit {
  uint32_t key;
  uint32_t number;
} digit;

// Entries that tie on everything before `next`. They are in the order of their row numbers.
typedef struct run {
  uint32_t first;
  uint32_t count;
  digit next;
} run;

typedef struct string_key {
  size_t digits_read;
  sne_vector ranks;  // without a type until ranking has been tried
} string_key;

typedef struct sorting {
  Sne__Plan__SortKey *const *keys;
  uint32_t key_count;
  const sne_vector *columns;
  uint32_t count;
  const sne_host *host;
  string_key *strings;  // NULL, or one for each key
  sne_arena arena;      // for those
  uint64_t *entries;
  uint64_t *words;  // one digit of a run, and then the other half of its radix sort
  uint32_t row_bits;
  uint64_t row_mask;
  sne_buffer runs;  // a stack of those still to sort
  size_t unchecked_rows;
} sorting;

// Comes before each pass over some rows.
static sne_status check_cancelled(sorting *sort, uint32_t count) {
  sort->unchecked_rows += count;
  if (sort->unchecked_rows < ROWS_PER_CANCEL_CHECK) return SNE_OK;
  sort->unchecked_rows = 0;
  return sort->host->check_cancelled(sort->host->self);
}

static const sne_vector *column_of(const sorting *sort, uint32_t key) {
  const bool is_ranked = sort->strings && sort->strings[key].ranks.type;
  return is_ranked ? &sort->strings[key].ranks : &sort->columns[sort->keys[key]->column];
}

// Ranking reads the whole column, so it waits until the key has cost a fair share of that. A rank
// stands for all the digits of its string, so it serves a run whichever digit is next.
static sne_status consider_ranking(sorting *sort, run ties) {
  const sne_vector *column = column_of(sort, ties.next.key);
  if (sort->count < MIN_RANKED_ROWS || column->type->storage != SNE_VIEW) return SNE_OK;
  if (!sort->strings) SNE_SCRATCH_ZEROED(sort->strings, &sort->arena, sort->key_count);
  string_key *key = &sort->strings[ties.next.key];
  key->digits_read += ties.count;
  if (key->ranks.type || key->digits_read < sort->count / 8) return SNE_OK;
  return sne_sort_rank_strings(column, sort->count, sort->host, &sort->arena, &key->ranks);
}

static int compare_rows(const sorting *sort, uint32_t first_key, uint32_t left, uint32_t right) {
  for (uint32_t key = first_key; key < sort->key_count; key++) {
    const sne_vector *column = column_of(sort, key);
    const int order = sne_order_compare(&sort->keys[key], 1, column, left, column, right);
    if (order) return order;
  }
  return 0;
}

static void sort_by_comparing(const sorting *sort, run ties) {
  uint64_t *entries = sort->entries + ties.first;
  for (uint32_t i = 1; i < ties.count; i++) {
    const uint32_t row = (uint32_t)(entries[i] & sort->row_mask);
    uint32_t hole = i;
    for (; hole > 0; hole--) {
      const uint32_t before = (uint32_t)(entries[hole - 1] & sort->row_mask);
      if (compare_rows(sort, ties.next.key, before, row) <= 0) break;
      entries[hole] = before;
    }
    entries[hole] = row;
  }
}

SNE_INLINE uint64_t string_digit(const sne_string *string, size_t offset) {
  if (string->length <= offset) return 0;
  const uint64_t remaining = SNE_MIN(string->length - offset, STRING_DIGIT_BYTES + 1);
  const uint64_t size = SNE_MIN(remaining, STRING_DIGIT_BYTES);
  const uint64_t bytes = __builtin_bswap64(sne_load64(sne_string_data(string) + offset));
  return (bytes & ~(UINT64_MAX >> 8 * size)) | remaining;
}

SNE_INLINE uint64_t value_digit(const void *values, size_t row, uint32_t number,
                                sne_storage storage) {
  if (storage == SNE_VIEW) {
    return string_digit((const sne_string *)values + row,
                        (size_t)(number - 1) * STRING_DIGIT_BYTES);
  }
  if (storage == SNE_INT128) {
    // The halves of the value plus 2^63, so that the high one is 0 for any that fits 64 bits.
    const sne_uint128 biased = ((const sne_uint128 *)values)[row] + SNE_SIGN_BIT;
    return number == 1 ? (uint64_t)(biased >> 64) ^ SNE_SIGN_BIT : (uint64_t)biased;
  }
  return (uint64_t)sne_order_of_number(values, row, storage) ^ SNE_SIGN_BIT;
}

// What is known of a digit over a run.
typedef struct digit_range {
  uint64_t min;
  uint64_t max;
  bool is_last;  // of its key
} digit_range;

static digit_range read_null_digits(const sorting *sort, run ties, const uint8_t *nulls) {
  const uint64_t *entries = sort->entries + ties.first;
  const uint64_t row_mask = sort->row_mask;
  const uint64_t flip = sort->keys[ties.next.key]->nulls_first != 0;
  uint64_t *words = sort->words;
  uint32_t null_count = 0;
  for (uint32_t i = 0; i < ties.count; i++) {
    const uint8_t is_null = nulls[entries[i] & row_mask];
    words[i] = is_null ^ flip;
    null_count += is_null;
  }
  return (digit_range){0, null_count && null_count < ties.count, null_count == ties.count};
}

// A null row repeats the digit of one that is not null, which leaves the range as it is.
SNE_INLINE void read_value_digits(const sorting *sort, run ties, const sne_vector *column,
                                  digit_range *range, sne_storage storage) {
  const uint64_t *entries = sort->entries + ties.first;
  const uint64_t row_mask = sort->row_mask;
  const uint64_t flip = sort->keys[ties.next.key]->descending ? UINT64_MAX : 0;
  const uint8_t *nulls = column->nulls;
  const void *values = column->values;
  uint64_t *words = sort->words;
  uint32_t model = 0;
  while (nulls && model < ties.count && nulls[entries[model] & row_mask]) model++;
  if (model == ties.count) {
    *range = (digit_range){.is_last = true};
    return;
  }
  const size_t model_row = entries[model] & row_mask;
  uint64_t min = UINT64_MAX, max = 0, all_bits = 0;
  for (uint32_t i = 0; i < ties.count; i++) {
    size_t row = entries[i] & row_mask;
    if (nulls && nulls[row]) row = model_row;
    const uint64_t word = value_digit(values, row, ties.next.number, storage) ^ flip;
    words[i] = word;
    min = SNE_MIN(min, word);
    max = SNE_MAX(max, word);
    all_bits |= word ^ flip;
  }
  *range = (digit_range){min, max, true};
  if (storage == SNE_VIEW) range->is_last = !(all_bits & (STRING_DIGIT_BYTES + 1));
  if (storage == SNE_INT128) range->is_last = ties.next.number == 2;
}

// Fills `words` with the next digit of a run, unless its range is empty.
static digit_range read_digits(const sorting *sort, run ties) {
  const sne_vector *column = column_of(sort, ties.next.key);
  digit_range range = {0};
  if (ties.next.number > 0) {
    SNE_WITH_ORDERED_STORAGE(column->type->storage, read_value_digits, sort, ties, column, &range);
  } else if (column->nulls) {
    range = read_null_digits(sort, ties, column->nulls);
  }
  return range;
}

// Packs digits into a run's entries, and gives the first one that is not there in full.
SNE_VECTORISED static sne_status pack_digits(sorting *sort, run ties, digit *next) {
  uint64_t *restrict entries = sort->entries + ties.first;
  const uint64_t row_mask = sort->row_mask;
  for (uint32_t i = 0; i < ties.count; i++) entries[i] &= row_mask;

  uint32_t free_bits = 64 - sort->row_bits;
  while (ties.next.key < sort->key_count && free_bits) {
    SNE_TRY(check_cancelled(sort, ties.count));
    if (ties.next.number > 0) SNE_TRY(consider_ranking(sort, ties));
    const digit_range range = read_digits(sort, ties);
    const uint32_t bits = sne_bit_width(range.max - range.min);
    const uint32_t taken = SNE_MIN(bits, free_bits);
    free_bits -= taken;
    if (taken) {
      const uint64_t *words = sort->words;
      const uint32_t shift = sort->row_bits + free_bits;
      for (uint32_t i = 0; i < ties.count; i++) {
        entries[i] |= (words[i] - range.min) >> (bits - taken) << shift;
      }
    }
    if (taken < bits) break;
    ties.next = range.is_last ? (digit){ties.next.key + 1, 0}
                              : (digit){ties.next.key, ties.next.number + 1};
  }
  *next = ties.next;
  return SNE_OK;
}

static sne_status schedule(sorting *sort, run ties) {
  if (ties.count > MAX_COMPARED_ROWS) return sne_buffer_append(&sort->runs, &ties, sizeof ties);
  sort_by_comparing(sort, ties);
  return check_cancelled(sort, ties.count);
}

static sne_status sort_entries(sorting *sort, uint64_t *entries, uint32_t count) {
  SNE_TRY(check_cancelled(sort, count));
  uint64_t varying = 0;
  for (uint32_t i = 1; count > MAX_ENTRIES_AT_ONCE && i < count; i++) {
    varying |= entries[i] ^ entries[0];
  }
  const uint32_t low_bits = SNE_MAX(sne_bit_width(varying >> SPLIT_BITS), sort->row_bits);
  sne_radix_sort(entries, sort->words, count, low_bits);
  if (low_bits == sort->row_bits) return SNE_OK;
  for (uint32_t start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && !((entries[end] ^ entries[start]) >> low_bits);) end++;
    SNE_TRY(sort_entries(sort, entries + start, end - start));
  }
  return SNE_OK;
}

static sne_status sort_run(sorting *sort, run ties) {
  uint64_t *entries = sort->entries + ties.first;
  digit next;
  SNE_TRY(pack_digits(sort, ties, &next));
  SNE_TRY(sort_entries(sort, entries, ties.count));
  if (next.key == sort->key_count) return SNE_OK;

  const uint64_t row_mask = sort->row_mask;
  for (uint32_t start = 0, end; start < ties.count; start = end) {
    for (end = start + 1; end < ties.count && (entries[end] ^ entries[start]) <= row_mask;) end++;
    if (end - start > 1) SNE_TRY(schedule(sort, (run){ties.first + start, end - start, next}));
  }
  return SNE_OK;
}

static sne_status sort_all(sorting *sort) {
  const uint32_t count = sort->count;
  if (count > MAX_COMPARED_ROWS) {
    SNE_TRY(sort_run(sort, (run){.count = count}));
  } else {
    sort_by_comparing(sort, (run){.count = count});
  }
  while (sort->runs.size) {
    run ties;
    sort->runs.size -= sizeof ties;
    memcpy(&ties, sort->runs.data + sort->runs.size, sizeof ties);
    SNE_TRY(sort_run(sort, ties));
  }
  return SNE_OK;
}

sne_status sne_sort_rows(Sne__Plan__SortKey *const *keys, uint32_t key_count,
                         const sne_vector *columns, uint32_t count, const sne_host *host,
                         sne_buffer *workspace, const uint32_t **rows) {
  *rows = NULL;
  if (count == 0) return SNE_OK;
  workspace->size = 0;
  SNE_TRY(sne_buffer_reserve(workspace, (size_t)count * SNE_SORT_ROW_BYTES));
  const uint32_t row_bits = sne_bit_width(count - 1);
  sorting sort = {
      .keys = keys,
      .key_count = key_count,
      .columns = columns,
      .count = count,
      .host = host,
      .arena = {.memory = workspace->memory},
      .entries = (uint64_t *)workspace->data,
      .words = (uint64_t *)workspace->data + count,
      .row_bits = row_bits,
      .row_mask = ((uint64_t)1 << row_bits) - 1,
      .runs = {.memory = workspace->memory},
  };
  for (uint32_t row = 0; row < count; row++) sort.entries[row] = row;
  SNE_TRY(sort_all(&sort));
  sne_arena_free(&sort.arena);
  sne_buffer_free(&sort.runs);

  uint32_t *sorted = (uint32_t *)sort.words;
  for (uint32_t i = 0; i < count; i++) sorted[i] = (uint32_t)(sort.entries[i] & sort.row_mask);
  *rows = sorted;
  return SNE_OK;
}

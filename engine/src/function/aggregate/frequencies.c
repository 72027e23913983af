// What is made of a map from values to their counts: exact percentiles, the mode, and Spark's own
// buffer for them. That buffer is a record of a value and its count for each entry, after its size
// as a big-endian int32, and then -1.
#include <math.h>

#include "function/row_kernel.h"
#include "vector/nested.h"
#include "vector/radix_sort.h"

#define SIZE_BYTES sizeof(uint32_t)
#define END_OF_BUFFER UINT32_MAX

typedef struct entries {
  sne_lists values;
  sne_lists counts;
} entries;

static SNE_STATUS unpack(sne_call *call, entries *unpacked) {
  sne_vector arrays;
  SNE_TRY(sne_maps_part(call->arguments, SNE_MAP_KEYS, call->count, call->scratch, &arrays));
  SNE_TRY(sne_arrays_unpack(&arrays, call->count, call->scratch, &unpacked->values));
  SNE_TRY(sne_maps_part(call->arguments, SNE_MAP_VALUES, call->count, call->scratch, &arrays));
  return sne_arrays_unpack(&arrays, call->count, call->scratch, &unpacked->counts);
}

static uint8_t *write_size(uint8_t *out, uint32_t size) {
  const uint32_t big_endian = __builtin_bswap32(size);
  return (uint8_t *)memcpy(out, &big_endian, SIZE_BYTES) + SIZE_BYTES;
}

static sne_status to_buffer(sne_call *call) {
  entries all;
  SNE_TRY(unpack(call, &all));
  const uint32_t *offsets = all.values.offsets;
  const sne_vector fields[] = {all.values.elements, all.counts.elements};
  sne_string *records;
  SNE_SCRATCH(records, call->scratch, offsets[call->count]);
  SNE_TRY(sne_structs_pack(&(sne_batch){fields, 2, offsets[call->count]}, call->scratch, records));
  for (uint32_t row = 0; row < call->count; row++) {
    size_t size = SIZE_BYTES;
    for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++)
      size += SIZE_BYTES + records[i].length;
    uint8_t *buffer;
    SNE_TRY(sne_nested_allocate(size, call->scratch, &buffer));
    uint8_t *out = buffer;
    for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
      out = write_size(out, records[i].length);
      out = (uint8_t *)memcpy(out, records[i].pointer, records[i].length) + records[i].length;
    }
    write_size(out, END_OF_BUFFER);
    SNE_RESULT(sne_string, call, row) = sne_string_view(buffer, (uint32_t)size);
  }
  return SNE_OK;
}

// Returns how many records a buffer has, and lists them if there is room.
static uint32_t list_records(const sne_string *buffer, sne_string *records) {
  const uint8_t *data = sne_string_data(buffer);
  uint32_t count = 0;
  for (size_t at = SIZE_BYTES; at < buffer->length; count++) {
    const uint32_t size = __builtin_bswap32(sne_load32(data + at - SIZE_BYTES));
    if (records) records[count] = sne_string_view(data + at, size);
    at += size + SIZE_BYTES;
  }
  return count;
}

static sne_status from_buffer(sne_call *call) {
  const sne_string *buffers = call->arguments->values;
  uint32_t *offsets;
  SNE_SCRATCH_ZEROED(offsets, call->scratch, call->count + 1);
  for (uint32_t row = 0; row < call->count; row++) {
    const bool is_null = sne_vector_is_null(call->arguments, row);
    offsets[row + 1] = offsets[row] + (is_null ? 0 : list_records(&buffers[row], NULL));
  }
  sne_string *records;
  SNE_SCRATCH(records, call->scratch, offsets[call->count]);
  for (uint32_t row = 0; row < call->count; row++) {
    if (offsets[row + 1] > offsets[row]) list_records(&buffers[row], records + offsets[row]);
  }
  const sne_type fields[] = {*call->type->children[SNE_MAP_KEYS].children, *sne_type_of(SNE_LONG)};
  sne_type record = *sne_type_of(SNE_STRUCT);
  record.child_count = 2;
  record.children = fields;
  sne_string *arrays[2];
  for (uint32_t part = 0; part < 2; part++) {
    sne_lists lists = {offsets};
    SNE_TRY(sne_structs_field(&(sne_vector){&record, records}, part, offsets[call->count],
                              call->scratch, &lists.elements));
    SNE_SCRATCH(arrays[part], call->scratch, call->count);
    SNE_TRY(sne_arrays_pack(&lists, call->count, call->scratch, arrays[part]));
  }
  return sne_maps_pack(arrays[0], arrays[1], call->count, call->scratch, call->values);
}

// Spark's choice among equally frequent values follows its hash table, so it makes that one.
static sne_status mode(sne_call *call) {
  entries all;
  SNE_TRY(unpack(call, &all));
  const int64_t *counts = all.counts.elements.values;
  const size_t width = call->type->width;
  for (uint32_t row = 0; row < call->count; row++) {
    uint32_t best = all.values.offsets[row];
    sne_row_outcome outcome = best == all.values.offsets[row + 1] ? SNE_ROW_NULL : SNE_ROW_DONE;
    for (uint32_t i = best + 1; i < all.values.offsets[row + 1]; i++) {
      if (counts[i] < counts[best]) continue;
      outcome = counts[i] == counts[best] ? SNE_ROW_DEFERRED : SNE_ROW_DONE;
      best = i;
    }
    if (outcome == SNE_ROW_DONE) {
      memcpy((uint8_t *)call->values + row * width, sne_vector_at(&all.values.elements, best),
             width);
    } else {
      SNE_TRY(sne_call_mark(call, row, outcome));
    }
  }
  return SNE_OK;
}

// One group's distinct values in order, as words, and how many values there are up to each.
typedef struct distribution {
  const sne_type *type;
  uint64_t *words;
  int64_t *totals;
  uint32_t count;
  uint64_t flip;  // all ones for a descending order
} distribution;

// False for a decimal that one division does not turn into the nearest double.
static bool to_word(const sne_vector *values, uint32_t index, uint64_t *word) {
  const void *value = sne_vector_at(values, index);
  sne_int128 number;
  switch (values->type->storage) {
    case SNE_FLOAT32: *word = sne_double_to_word(*(const float *)value); return true;
    case SNE_FLOAT64: *word = sne_double_to_word(*(const double *)value); return true;
    case SNE_INT128: number = *(const sne_int128 *)value; break;
    default: number = sne_integer_at(value, 0, values->type->width);
  }
  *word = (uint64_t)number ^ SNE_SIGN_BIT;
  const sne_int128 limit = (sne_int128)1 << 53;
  return values->type->kind != SNE_DECIMAL ||
         (number < limit && number > -limit && values->type->scale <= 22);
}

static double number_at(const distribution *sorted, uint32_t index) {
  const uint64_t word = sorted->words[index] ^ sorted->flip;
  if (sorted->type->kind == SNE_FLOAT || sorted->type->kind == SNE_DOUBLE) {
    return sne_word_to_double(word);
  }
  return (double)(int64_t)(word ^ SNE_SIGN_BIT) / (double)sne_powers_of_ten[sorted->type->scale];
}

// The first position whose word is at least `wanted`, or the last.
static uint32_t search(const uint64_t *ascending, uint32_t count, uint64_t wanted) {
  uint32_t first = 0;
  for (uint32_t left = count; left > 1; left -= left / 2) {
    if (ascending[first + left / 2 - 1] < wanted) first += left / 2;
  }
  return first;
}

static bool sort_entries(const entries *all, uint32_t first, distribution *sorted) {
  const int64_t *counts = all->counts.elements.values;
  for (uint32_t i = 0; i < sorted->count; i++) {
    if (!to_word(&all->values.elements, first + i, &sorted->words[i])) return false;
    sorted->words[i] ^= sorted->flip;
  }
  sne_radix_sort(sorted->words, (uint64_t *)sorted->totals, sorted->count, 0);
  for (uint32_t i = 0; i < sorted->count; i++) sorted->totals[i] = 1;
  for (uint32_t i = first; i < first + sorted->count; i++) {
    uint64_t word;
    if (counts[i] == 1 || !to_word(&all->values.elements, i, &word)) continue;
    sorted->totals[search(sorted->words, sorted->count, word ^ sorted->flip)] = counts[i];
  }
  for (uint32_t i = 1; i < sorted->count; i++) sorted->totals[i] += sorted->totals[i - 1];
  return true;
}

static double percentile_of(const distribution *sorted, double fraction, bool is_discrete) {
  const uint64_t *totals = (const uint64_t *)sorted->totals;
  const int64_t total = sorted->totals[sorted->count - 1];
  if (is_discrete) {
    return number_at(sorted,
                     search(totals, sorted->count, (uint64_t)ceil((double)total * fraction)));
  }
  const double position = (double)(total - 1) * fraction;
  const double lower = floor(position), higher = ceil(position);
  const uint32_t below = search(totals, sorted->count, (uint64_t)lower + 1);
  const uint32_t above = search(totals, sorted->count, (uint64_t)higher + 1);
  const double low = number_at(sorted, below), high = number_at(sorted, above);
  if (below == above || (low == 0 && high == 0)) return low;
  return (higher - position) * low + (position - lower) * high;
}

// The options are 1 for a descending order and 1 for no interpolation; the table is the fractions.
static sne_status percentile(sne_call *call) {
  entries all;
  SNE_TRY(unpack(call, &all));
  const uint32_t *offsets = all.values.offsets;
  const ProtobufCBinaryData fractions = call->plan->tables[0];
  const uint32_t bounds[] = {0, (uint32_t)(fractions.len / sizeof(double))};
  distribution sorted = {all.values.elements.type, .flip = call->plan->options[0] ? UINT64_MAX : 0};
  double *results;
  SNE_SCRATCH(sorted.words, call->scratch, offsets[call->count]);
  SNE_SCRATCH(sorted.totals, call->scratch, offsets[call->count]);
  SNE_SCRATCH(results, call->scratch, bounds[1]);
  for (uint32_t row = 0; row < call->count; row++) {
    sorted.count = offsets[row + 1] - offsets[row];
    if (!sorted.count || !bounds[1] || !sort_entries(&all, offsets[row], &sorted)) {
      SNE_TRY(sne_call_mark(call, row, sorted.count ? SNE_ROW_DEFERRED : SNE_ROW_NULL));
      continue;
    }
    memcpy(results, fractions.data, fractions.len);
    for (uint32_t i = 0; i < bounds[1]; i++) {
      results[i] = percentile_of(&sorted, results[i], call->plan->options[1]);
    }
    if (call->type->kind == SNE_DOUBLE) {
      SNE_RESULT(double, call, row) = *results;
    } else {
      const sne_lists list = {bounds, {call->type->children, results}};
      SNE_TRY(sne_arrays_pack(&list, 1, call->scratch, &SNE_RESULT(sne_string, call, row)));
    }
  }
  return SNE_OK;
}

const sne_function sne_frequency_functions[] = {
    {"frequencies_to_buffer", to_buffer},
    {"frequencies_from_buffer", from_buffer},
    {"mode", mode},
    {"percentile", percentile},
    {0},
};

#include "operator/scan_prune.h"

#include <stdlib.h>

#include "format/parquet/statistics.h"

// Fewer rows take less time to decode than their page index takes to read.
#define MIN_INDEXED_ROWS 4096

typedef struct range {
  const void *min;  // NULL if there is no bound
  const void *max;
} range;

typedef struct sne_scan_restriction {
  const Sne__Plan__Restriction *plan;
  range *ranges;
} restriction;

static sne_status decode_bound(const Sne__Plan__Value *value, const sne_type *type,
                               sne_arena *arena, const void **bound) {
  sne_vector vector = {0};
  if (value) SNE_TRY(sne_plan_value(value, type, 1, arena, &vector));
  *bound = vector.values;
  return SNE_OK;
}

sne_status sne_scan_pruner_open(sne_scan_pruner *pruner, const Sne__Plan__Scan *plan,
                                const sne_scan_column *columns, uint32_t column_count,
                                sne_arena *lasting) {
  *pruner = (sne_scan_pruner){.columns = columns,
                              .column_count = column_count,
                              .restriction_count = plan->n_restrictions,
                              .gaps.memory = lasting->memory};
  SNE_SCRATCH(pruner->restrictions, lasting, plan->n_restrictions);
  for (size_t i = 0; i < plan->n_restrictions; i++) {
    const Sne__Plan__Restriction *message = plan->restrictions[i];
    if (message->column >= column_count) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan restricts a column that it lacks");
    }
    const sne_type *type = columns[message->column].type;
    range *ranges;
    SNE_SCRATCH(ranges, lasting, message->n_ranges);
    for (size_t r = 0; r < message->n_ranges; r++) {
      SNE_TRY(decode_bound(message->ranges[r]->min, type, lasting, &ranges[r].min));
      SNE_TRY(decode_bound(message->ranges[r]->max, type, lasting, &ranges[r].max));
    }
    pruner->restrictions[i] = (restriction){message, ranges};
  }
  return SNE_OK;
}

// False if either is NaN.
static bool is_less(const sne_type *type, const void *left, const void *right) {
  switch (type->storage) {
#define COMPARE(storage, c_type, name) \
  case storage: return *(const c_type *)left < *(const c_type *)right;
    SNE_NUMBER_STORAGES(COMPARE)
#undef COMPARE
    default: return sne_string_compare(left, right) < 0;
  }
}

// NaN is Spark's greatest float, and may be present whatever the statistics say.
static bool includes_nan(const sne_type *type, range wanted) {
  if (type->storage == SNE_FLOAT32) {
    return !wanted.max || __builtin_isnan(*(const float *)wanted.max);
  }
  return type->storage == SNE_FLOAT64 &&
         (!wanted.max || __builtin_isnan(*(const double *)wanted.max));
}

static bool may_meet(const restriction *self, const sne_type *type,
                     const sne_parquet_bounds *bounds) {
  if (self->plan->keeps_nulls && bounds->may_have_nulls) return true;
  for (size_t i = 0; bounds->may_have_values && i < self->plan->n_ranges; i++) {
    const range wanted = self->ranges[i];
    if (!bounds->has_range || includes_nan(type, wanted)) return true;
    if (wanted.min && is_less(type, &bounds->max, wanted.min)) continue;
    if (!wanted.max || !is_less(type, wanted.max, &bounds->min)) return true;
  }
  return false;
}

static bool may_have_key(const sne_key_filter *keys, const sne_type *type,
                         const sne_parquet_bounds *bounds) {
  if (keys->keeps_nulls && bounds->may_have_nulls) return true;
  if (!bounds->may_have_values) return false;
  return !bounds->has_range ||
         sne_key_filter_overlaps(keys, sne_integer_at(&bounds->min, 0, type->width),
                                 sne_integer_at(&bounds->max, 0, type->width));
}

static bool may_pass(const sne_scan_pruner *pruner, uint32_t index,
                     const sne_parquet_bounds *bounds) {
  const sne_scan_column *column = &pruner->columns[index];
  for (size_t i = 0; i < pruner->restriction_count; i++) {
    const restriction *self = &pruner->restrictions[i];
    if (self->plan->column == index && !may_meet(self, column->type, bounds)) return false;
  }
  for (uint32_t i = 0; i < column->key_filter_count; i++) {
    if (!may_have_key(column->key_filters[i], column->type, bounds)) return false;
  }
  return true;
}

static bool is_tested(const sne_scan_pruner *pruner, uint32_t index) {
  for (size_t i = 0; i < pruner->restriction_count; i++) {
    if (pruner->restrictions[i].plan->column == index) return true;
  }
  return pruner->columns[index].key_filter_count;
}

// Whether more is asked of a column than not to be null.
static bool has_value_tests(const sne_scan_pruner *pruner, uint32_t index) {
  for (size_t i = 0; i < pruner->restriction_count; i++) {
    const restriction *self = &pruner->restrictions[i];
    if (self->plan->column != index) continue;
    if (self->plan->n_ranges != 1 || self->ranges[0].min || self->ranges[0].max) return true;
  }
  return pruner->columns[index].key_filter_count;
}

static sne_status add_gap(sne_scan_pruner *pruner, uint64_t start, uint64_t end) {
  return sne_buffer_append(&pruner->gaps, &(sne_scan_gap){start, end}, sizeof(sne_scan_gap));
}

static int compare_starts(const void *left, const void *right) {
  const uint64_t left_start = ((const sne_scan_gap *)left)->start;
  const uint64_t right_start = ((const sne_scan_gap *)right)->start;
  return (left_start > right_start) - (left_start < right_start);
}

static sne_status prune_pages(sne_scan_pruner *pruner, const sne_parquet_footer *footer,
                              uint32_t index, sne_arena *scratch) {
  sne_parquet_page_bounds *pages;
  uint32_t count;
  SNE_TRY(
      sne_parquet_page_index_read(footer, &pruner->columns[index].reader, scratch, &pages, &count));
  for (uint32_t i = 0; i < count; i++) {
    if (may_pass(pruner, index, &pages[i].bounds)) continue;
    SNE_TRY(add_gap(pruner, pages[i].start, pages[i].end));
  }
  return SNE_OK;
}

sne_status sne_scan_pruner_start(sne_scan_pruner *pruner, const sne_parquet_footer *footer,
                                 uint64_t row_count, sne_arena *scratch) {
  pruner->gaps.size = 0;
  pruner->next_gap = 0;
  for (uint32_t i = 0; i < pruner->column_count; i++) {
    if (pruner->columns[i].origin != SNE_SCAN_FLAT || !is_tested(pruner, i)) continue;
    const sne_parquet_bounds bounds = sne_parquet_chunk_bounds(footer, &pruner->columns[i].reader);
    if (!may_pass(pruner, i, &bounds)) return add_gap(pruner, 0, row_count);
  }
  for (uint32_t i = 0; row_count >= MIN_INDEXED_ROWS && i < pruner->column_count; i++) {
    if (pruner->columns[i].origin != SNE_SCAN_FLAT || !has_value_tests(pruner, i)) continue;
    SNE_TRY(prune_pages(pruner, footer, i, scratch));
  }
  const size_t count = pruner->gaps.size / sizeof(sne_scan_gap);
  if (count) qsort(pruner->gaps.data, count, sizeof(sne_scan_gap), compare_starts);
  return SNE_OK;
}

void sne_scan_pruner_next_stretch(sne_scan_pruner *pruner, uint64_t *start, uint64_t *end) {
  const sne_scan_gap *gaps = (const sne_scan_gap *)pruner->gaps.data;
  for (; pruner->next_gap < pruner->gaps.size / sizeof *gaps; pruner->next_gap++) {
    const sne_scan_gap gap = gaps[pruner->next_gap];
    if (gap.start > *start) {
      *end = gap.start;
      return;
    }
    *start = SNE_MAX(*start, gap.end);
  }
}

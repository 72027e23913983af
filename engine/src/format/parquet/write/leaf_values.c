#include "format/parquet/write/leaf_values.h"

#include <math.h>

#include "format/parquet/calendar.h"
#include "function/time/calendar.h"
#include "vector/selection.h"

// Makes the vector flat values of `type` that may be changed, and gives them.
static void *renew(sne_vector *values, const sne_type *type, uint32_t count, sne_arena *arena) {
  void *fresh = sne_arena_allocate(arena, (size_t)count * type->width);
  *values = (sne_vector){type, fresh};
  return fresh;
}

SNE_VECTORISED static void change(const sne_vector *flat, size_t count, void *restrict out) {
  const void *in = flat->values;
  switch (flat->type->storage) {
    case SNE_INT8:
      for (size_t i = 0; i < count; i++) ((int32_t *)out)[i] = ((const int8_t *)in)[i];
      break;
    case SNE_INT16:
      for (size_t i = 0; i < count; i++) ((int32_t *)out)[i] = ((const int16_t *)in)[i];
      break;
    case SNE_FLOAT32:
      for (size_t i = 0; i < count; i++) {
        const float value = ((const float *)in)[i];
        ((float *)out)[i] = isnan(value) ? NAN : value;
      }
      break;
    case SNE_FLOAT64:
      for (size_t i = 0; i < count; i++) {
        const double value = ((const double *)in)[i];
        ((double *)out)[i] = isnan(value) ? (double)NAN : value;
      }
      break;
    default:
      for (size_t i = 0; i < count; i++) {
        ((int64_t *)out)[i] = sne_floor_divide(((const int64_t *)in)[i], 1000);
      }
  }
}

// Has a host function replace the values below `first_agreed`.
static sne_status rebase(const sne_expr_scope *scope, uint32_t function, int64_t first_agreed,
                         uint32_t count, sne_arena *arena, sne_vector *values) {
  const sne_type *type = values->type;
  sne_vector flat;
  SNE_TRY(sne_vector_flatten(values, count, arena, &flat));
  uint32_t *early;
  uint32_t early_count = 0;
  SNE_SCRATCH(early, arena, count);
  for (uint32_t i = 0; i < count; i++) {
    early[early_count] = i;
    early_count += sne_integer_at(flat.values, i, type->width) < first_agreed;
  }
  void *rebased;
  SNE_ASSIGN(rebased, renew(values, type, count, arena));
  memcpy(rebased, flat.values, (size_t)count * type->width);
  for (uint32_t first = 0; first < early_count; first += SNE_BATCH_ROWS) {
    const sne_vector column = {type, flat.values, .indices = early + first};
    const sne_batch arguments = {&column, 1, SNE_MIN(early_count - first, SNE_BATCH_ROWS)};
    sne_vector results;
    SNE_TRY(scope->bridge(scope->bridge_self, function, &arguments, type, arena, &results));
    sne_scatter(results.values, type->width, column.indices, arguments.count, rebased);
  }
  return SNE_OK;
}

sne_status sne_parquet_leaf_values_prepare(const sne_parquet_field *leaf,
                                           sne_parquet_workshop *workshop, uint32_t count,
                                           sne_vector *values) {
  const Sne__Plan__ParquetOutput *plan = workshop->plan;
  const sne_expr_scope *scope = workshop->scope;
  sne_arena *arena = &workshop->scratch;
  const sne_kind kind = values->type->kind;
  if (kind == SNE_DATE && plan->n_early_date_function) {
    SNE_TRY(rebase(scope, *plan->early_date_function, SNE_PARQUET_FIRST_AGREED_DAY, count, arena,
                   values));
  } else if (kind == SNE_TIMESTAMP && plan->n_early_timestamp_function) {
    SNE_TRY(rebase(scope, *plan->early_timestamp_function, SNE_PARQUET_FIRST_AGREED_MICROSECOND,
                   count, arena, values));
  }
  const bool is_small = kind == SNE_BYTE || kind == SNE_SHORT;
  const bool has_coarser_unit = leaf->logical.annotation == SNE_PARQUET_TIMESTAMP_MILLIS ||
                                leaf->logical.annotation == SNE_PARQUET_TIME_MICROS;
  if (!is_small && !has_coarser_unit && kind != SNE_FLOAT && kind != SNE_DOUBLE) return SNE_OK;
  sne_vector flat;
  void *changed;
  SNE_TRY(sne_vector_flatten(values, count, arena, &flat));
  SNE_ASSIGN(changed, renew(values, is_small ? sne_type_of(SNE_INT) : flat.type, count, arena));
  change(&flat, count, changed);
  return SNE_OK;
}

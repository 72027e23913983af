// Evaluates a call that reads one dictionary column once for each entry, and only when a row has
// that entry, so that it fails only where Spark would. Results are kept by slot: 0 for null, and
// then one for each entry.
#include "expr/node.h"
#include "vector/selection.h"

typedef struct sne_entry_cache {
  uint64_t input_id;
  uint64_t result_id;
  uint32_t slot_count;
  uint8_t *is_known;
  uint8_t *nulls;
  uint8_t *values;
  bool has_nulls;
  sne_arena strings;
} entry_cache;

static SNE_STATUS track(sne_expr *expr, const sne_vector *column) {
  sne_memory *memory = expr->scope->memory;
  if (!expr->entries) {
    SNE_NEW(expr->entries, memory, 1);
    expr->entries->strings.memory = memory;
  }
  entry_cache *cache = expr->entries;
  if (cache->input_id != column->dictionary_id) {
    cache->input_id = column->dictionary_id;
    cache->result_id = sne_dictionary_new_id();
    cache->slot_count = 0;
    cache->has_nulls = false;
    sne_arena_reset(&cache->strings);
  }
  const uint32_t count = column->dictionary_size + 1;
  if (count <= cache->slot_count) return SNE_OK;
  SNE_RESIZE(cache->is_known, memory, count);
  SNE_RESIZE(cache->nulls, memory, count);
  SNE_RESIZE(cache->values, memory, (size_t)count * expr->type->width);
  memset(cache->is_known + cache->slot_count, 0, count - cache->slot_count);
  cache->slot_count = count;
  return SNE_OK;
}

// Evaluates the given rows of `column`, which have the given slots.
static SNE_STATUS learn(sne_expr *expr, const sne_frame *frame, const sne_vector *column,
                        const uint32_t *rows, const uint32_t *slots, uint32_t count) {
  entry_cache *cache = expr->entries;
  sne_vector *columns;
  SNE_SCRATCH(columns, frame->arena, (size_t)expr->column + 1);
  SNE_TRY(sne_vector_select(column, rows, count, frame->arena, &columns[expr->column]));
  columns[expr->column].dictionary_id = 0;
  sne_vector results;
  SNE_TRY(sne_expr_evaluate(expr, &(sne_batch){columns, expr->column + 1, count}, frame->arena,
                            &results));
  SNE_TRY(sne_vector_flatten(&results, count, frame->arena, &results));
  sne_scatter(results.values, expr->type->width, slots, count, cache->values);
  sne_scatter(sne_flags_or_none(results.nulls), 1, slots, count, cache->nulls);
  cache->has_nulls |= sne_flags_any(results.nulls, count);
  for (uint32_t i = 0; i < count; i++) {
    if (expr->type->storage == SNE_VIEW) {
      SNE_TRY(sne_string_keep((sne_string *)cache->values + slots[i], &cache->strings));
    }
    cache->is_known[slots[i]] = 1;
  }
  return SNE_OK;
}

static SNE_STATUS learn_unknown(sne_expr *expr, const sne_frame *frame, const sne_vector *column,
                                const uint32_t *slots) {
  uint8_t *is_known = expr->entries->is_known;
  uint32_t *rows;
  uint32_t *new_slots;
  SNE_SCRATCH(rows, frame->arena, frame->count);
  SNE_SCRATCH(new_slots, frame->arena, frame->count);
  uint32_t count = 0;
  for (uint32_t row = 0; row < frame->count; row++) {
    if (SNE_LIKELY(is_known[slots[row]])) continue;
    is_known[slots[row]] = 1;
    rows[count] = row;
    new_slots[count++] = slots[row];
  }
  // The marks only kept repeats out. A failed evaluation may be tried again.
  for (uint32_t i = 0; i < count; i++) is_known[new_slots[i]] = 0;
  return count ? learn(expr, frame, column, rows, new_slots, count) : SNE_OK;
}

sne_status sne_form_by_entry(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const uint32_t count = frame->count;
  sne_vector column = frame->batch->columns[expr->column];
  if (frame->rows) SNE_TRY(sne_vector_select(&column, frame->rows, count, frame->arena, &column));
  SNE_TRY(track(expr, &column));
  uint32_t *slots;
  SNE_SCRATCH(slots, frame->arena, count);
  const uint8_t *is_null = sne_flags_or_none(column.nulls);
  for (uint32_t row = 0; row < count; row++)
    slots[row] = (column.indices[row] + 1) & (is_null[row] - 1U);
  SNE_TRY(learn_unknown(expr, frame, &column, slots));

  const entry_cache *cache = expr->entries;
  const sne_vector by_slot = {expr->type, cache->values, cache->has_nulls ? cache->nulls : NULL};
  SNE_TRY(sne_vector_select(&by_slot, slots, count, frame->arena, result));
  if (expr->type->storage != SNE_VIEW)
    return sne_vector_flatten(result, count, frame->arena, result);
  result->dictionary_id = cache->result_id;
  result->dictionary_size = cache->slot_count;
  return SNE_OK;
}

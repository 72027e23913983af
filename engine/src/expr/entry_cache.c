// Evaluates an expression over one dictionary column once per entry, and keeps the answers for as
// long as batches use that dictionary.
//
// An entry is evaluated when a row first needs it, so unused entries cost nothing and cannot fail.
// Its answer is a code: twice a number, plus 1 if the result is null. For a condition the code is
// a byte and the number is the truth value. Otherwise the number is a position among the results,
// which form a new dictionary that only ever grows.
#include "expr/node.h"
#include "vector/selection.h"

#define MAX_ENTRIES (1U << 20)
// Results that outgrow this are dropped, and the cache starts again.
#define MAX_RESULT_BYTES (16 * SNE_MB)
#define UNKNOWN UINT32_MAX  // in a byte, 255

typedef struct sne_entry_cache {
  uint64_t source_id;
  uint64_t batch_id;   // of the last use, whose result is still alive
  uint64_t work_done;  // on this dictionary without the cache

  void *codes;          // first for a null input, then for each entry
  uint32_t code_count;  // 0 until the cache is worth its clearing
  uint32_t code_width;

  sne_arena arena;  // of the results, which stay where they were when they outgrow their array
  void *results;
  uint32_t result_count;
  uint32_t result_capacity;
  uint64_t result_id;
} entry_cache;

static bool is_condition(const sne_expr *expr) { return expr->type->kind == SNE_BOOLEAN; }

static bool applies(const sne_expr *expr, const sne_frame *frame) {
  // Looking up a condition's byte beats even gathering the values to compare.
  if (expr->cost < (is_condition(expr) ? 1 : SNE_COST_SELECTION)) return false;
  if (expr->column >= SNE_MANY_COLUMNS || frame->ignores_dictionaries) return false;
  if (expr->form == SNE_FORM_RETYPE) return false;
  const sne_vector *column = &frame->batch->columns[expr->column];
  return column->dictionary_id && column->indices && column->dictionary_size <= MAX_ENTRIES;
}

static void start_again(entry_cache *cache, uint64_t source_id) {
  sne_arena_reset(&cache->arena);
  *cache = (entry_cache){source_id, .codes = cache->codes, .code_width = cache->code_width,
                         .arena = cache->arena, .result_id = sne_dictionary_new_id()};
}

static SNE_STATUS cover_entries(entry_cache *cache, uint32_t entry_count) {
  const uint32_t needed = 1 + SNE_MAX(entry_count, 1);
  if (needed <= cache->code_count) return SNE_OK;
  const size_t width = cache->code_width;
  const uint32_t count = SNE_MAX(needed, 2 * cache->code_count);
  SNE_ASSIGN(cache->codes, sne_memory_resize(cache->arena.memory, cache->codes, count * width));
  memset((uint8_t *)cache->codes + cache->code_count * width, 0xFF,
         (count - cache->code_count) * width);
  cache->code_count = count;
  return SNE_OK;
}

SNE_INLINE uint32_t code_at(const void *codes, size_t index, uint32_t width) {
  return (uint32_t)sne_integer_at(codes, index, width);
}

SNE_INLINE void set_code(void *codes, size_t index, uint32_t code, uint32_t width) {
  if (width == 1) {
    ((uint8_t *)codes)[index] = (uint8_t)code;
  } else {
    ((uint32_t *)codes)[index] = code;
  }
}

static uint32_t place_of(const sne_vector *column, uint32_t row) {
  return sne_vector_is_null(column, row) ? 0 : column->indices[row] + 1;
}

// Gives null rows the code of a null input, flags the unknown codes, and says if there are any.
#define DEFINE_FIND_UNKNOWN(name, code_type)                                                 \
  SNE_VECTORISED static bool name(code_type null_code, const uint8_t *nulls, size_t count,   \
                                  code_type *restrict codes, uint8_t *restrict is_unknown) { \
    uint8_t any = 0;                                                                         \
    for (size_t row = 0; row < count; row++) {                                               \
      const code_type found = codes[row];                                                    \
      const code_type code = nulls[row] ? null_code : found;                                 \
      codes[row] = code;                                                                     \
      is_unknown[row] = code == (code_type)UNKNOWN;                                          \
      any |= code == (code_type)UNKNOWN;                                                     \
    }                                                                                        \
    return any;                                                                              \
  }
DEFINE_FIND_UNKNOWN(find_unknown_bytes, uint8_t)
DEFINE_FIND_UNKNOWN(find_unknown_words, uint32_t)

// Turns codes into their numbers and nulls, and says if there are nulls.
#define DEFINE_SPLIT(name, code_type)                                      \
  SNE_VECTORISED static bool name(code_type *restrict codes, size_t count, \
                                  uint8_t *restrict nulls) {               \
    uint8_t any = 0;                                                       \
    for (size_t row = 0; row < count; row++) {                             \
      nulls[row] = codes[row] & 1;                                         \
      any |= nulls[row];                                                   \
      codes[row] >>= 1;                                                    \
    }                                                                      \
    return any;                                                            \
  }
DEFINE_SPLIT(split_bytes, uint8_t)
DEFINE_SPLIT(split_words, uint32_t)

static SNE_STATUS append_results(entry_cache *cache, const sne_vector *answers, uint32_t count) {
  const size_t width = answers->type->width;
  if (cache->result_count + count > cache->result_capacity) {
    cache->result_capacity = 2 * (cache->result_count + count);
    void *larger;
    SNE_ASSIGN(larger, sne_arena_allocate(&cache->arena, cache->result_capacity * width));
    if (cache->result_count) memcpy(larger, cache->results, cache->result_count * width);
    cache->results = larger;
  }
  void *added = (uint8_t *)cache->results + cache->result_count * width;
  memcpy(added, answers->values, count * width);
  if (answers->type->storage == SNE_VIEW) SNE_TRY(sne_strings_keep(added, count, &cache->arena));
  cache->result_count += count;
  return SNE_OK;
}

// Evaluates one row for each entry that the flagged rows need, and corrects their codes.
static SNE_STATUS learn(sne_expr *expr, const sne_frame *frame, const sne_vector *column,
                        const uint8_t *is_unknown, void *row_codes) {
  entry_cache *cache = expr->entries;
  const uint32_t width = cache->code_width;
  uint32_t *rows;
  uint32_t *firsts;
  SNE_SCRATCH(rows, frame->arena, frame->count);
  const uint32_t row_count = sne_flags_to_rows(is_unknown, frame->count, true, rows);
  SNE_SCRATCH(firsts, frame->arena, row_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < row_count; i++) {
    const uint32_t place = place_of(column, rows[i]);
    firsts[count] = rows[i];
    count += code_at(cache->codes, place, width) == UNKNOWN;
    set_code(cache->codes, place, 0, width);
  }
  // Those codes only kept repeats out. An evaluation that fails may be tried again on fewer rows.
  for (uint32_t i = 0; i < count; i++) {
    set_code(cache->codes, place_of(column, firsts[i]), UNKNOWN, width);
  }

  sne_frame selected;
  sne_vector answers;
  SNE_TRY(sne_frame_select(frame, expr->scope, firsts, count, &selected));
  selected.ignores_dictionaries = true;
  SNE_TRY(sne_expr_compute(expr, &selected, &answers));
  SNE_TRY(sne_vector_flatten(&answers, count, frame->arena, &answers));

  const bool are_truths = is_condition(expr);
  const uint8_t *truths = answers.values;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t number = are_truths ? truths[i] & 1 : cache->result_count + i;
    const uint32_t code = 2 * number + sne_vector_is_null(&answers, i);
    set_code(cache->codes, place_of(column, firsts[i]), code, width);
  }
  for (uint32_t i = 0; i < row_count; i++) {
    set_code(row_codes, rows[i], code_at(cache->codes, place_of(column, rows[i]), width), width);
  }
  return are_truths ? SNE_OK : append_results(cache, &answers, count);
}

static SNE_STATUS look_up(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const entry_cache *cache = expr->entries;
  const uint32_t width = cache->code_width;
  const uint32_t count = frame->count;
  sne_vector column = frame->batch->columns[expr->column];
  if (frame->rows) SNE_TRY(sne_vector_select(&column, frame->rows, count, frame->arena, &column));

  void *codes;
  uint8_t *flags;
  SNE_ASSIGN(codes, sne_arena_allocate(frame->arena, (size_t)count * width));
  SNE_SCRATCH(flags, frame->arena, count);
  sne_gather((const uint8_t *)cache->codes + width, width, column.indices, count, codes);
  const uint32_t null_code = code_at(cache->codes, 0, width);
  const uint8_t *nulls = sne_flags_or_none(column.nulls);
  if (width == 1 ? find_unknown_bytes((uint8_t)null_code, nulls, count, codes, flags)
                 : find_unknown_words(null_code, nulls, count, codes, flags)) {
    SNE_TRY(learn(expr, frame, &column, flags, codes));
  }

  if (is_condition(expr)) {
    *result = (sne_vector){expr->type, codes, split_bytes(codes, count, flags) ? flags : NULL};
  } else {
    *result =
        (sne_vector){expr->type, cache->results,   split_words(codes, count, flags) ? flags : NULL,
                     codes,      cache->result_id, cache->result_count};
  }
  return SNE_OK;
}

sne_status sne_expr_by_entry(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  result->type = NULL;
  if (!applies(expr, frame)) return SNE_OK;
  if (!expr->entries) {
    SNE_SCRATCH_ZEROED(expr->entries, &expr->scope->bound->arena, 1);
    expr->entries->arena.memory = expr->scope->memory;
    expr->entries->code_width = is_condition(expr) ? 1 : sizeof(uint32_t);
  }
  entry_cache *cache = expr->entries;
  const sne_vector *column = &frame->batch->columns[expr->column];
  if (cache->source_id != column->dictionary_id ||
      (cache->arena.size > MAX_RESULT_BYTES && cache->batch_id != frame->batch_id)) {
    start_again(cache, column->dictionary_id);
  }
  cache->batch_id = frame->batch_id;
  if (!cache->code_count) {
    // Learning an entry costs a selection: wait until as much has gone into plain evaluation.
    cache->work_done += (uint64_t)frame->count * expr->cost;
    if (cache->work_done < (uint64_t)column->dictionary_size * SNE_COST_SELECTION) {
      sne_frame plain = *frame;
      plain.ignores_dictionaries = true;
      return sne_expr_compute(expr, &plain, result);
    }
  }
  SNE_TRY(cover_entries(cache, column->dictionary_size));
  return look_up(expr, frame, result);
}

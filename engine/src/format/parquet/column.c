// A read proceeds in blocks: the chosen rows among at most BLOCK_ROWS consecutive rows of one page.
#include "format/parquet/column.h"

#include "format/parquet/column_pages.h"
#include "vector/selection.h"

#define BLOCK_ROWS SNE_BATCH_ROWS
// Picking one code costs about as much as unpacking this many.
#define PICK_COST 10

typedef struct block {
  uint32_t first;        // the page's row that is chosen first
  uint32_t extent;       // from that to the last chosen one, inclusive
  uint32_t count;        // equal to `extent` if all are chosen; otherwise:
  const uint32_t *rows;  // the chosen rows are `base + rows[i]`, in wrapping arithmetic
  uint32_t base;
} block;

// Gives values of the column's type: those at `offset + positions[i]`.
static void look_up(const sne_parquet_column *column, const sne_parquet_values *values,
                    uint32_t offset, const uint32_t *restrict positions, uint32_t count,
                    void *restrict out) {
  const uint32_t width = sne_parquet_column_held_width(column);
  const uint8_t *data = values->data + (size_t)offset * width;
  if (column->conversion.method == SNE_PARQUET_FROM_INT32) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
      ((int64_t *)out)[i] = (int32_t)sne_load32(data + (size_t)positions[i] * 4);
    }
  } else {
    sne_gather(data, width, positions, count, out);
  }
}

// Gives consecutive values of the column's type.
SNE_VECTORISED static void copy_from(const sne_parquet_column *column,
                                     const sne_parquet_values *values, uint32_t offset,
                                     uint32_t count, void *restrict out) {
  const size_t width = sne_parquet_column_held_width(column);
  const uint8_t *data = values->data + offset * width;
  if (column->conversion.method == SNE_PARQUET_FROM_INT32) {
    for (size_t i = 0; i < count; i++) ((int64_t *)out)[i] = (int32_t)sne_load32(data + i * 4);
  } else {
    memcpy(out, data, count * width);
  }
}

SNE_VECTORISED static bool flag_code(const uint32_t *restrict codes, uint32_t count, uint32_t code,
                                     uint8_t *restrict flags) {
  uint8_t any = 0;
  for (size_t i = 0; i < count; i++) {
    flags[i] = codes[i] == code;
    any |= flags[i];
  }
  return any;
}

SNE_VECTORISED static uint32_t max_code(const uint32_t *codes, uint32_t count) {
  uint32_t max = 0;
  for (size_t i = 0; i < count; i++) max = SNE_MAX(max, codes[i]);
  return max;
}

static sne_status check_codes(const sne_parquet_column *column, bool is_decoded,
                              const uint32_t *codes, uint32_t count) {
  if (is_decoded && (!count || max_code(codes, count) < column->dictionary.count)) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's dictionary codes are missing or out of range");
}

// Gives the positions of the chosen rows' values, and flags the null ones if the page has any.
static void locate(const sne_parquet_column *column, const block *chosen, uint32_t *positions,
                   uint8_t *nulls) {
  const uint32_t *rows = chosen->rows;
  const uint32_t base = chosen->base;
  const uint32_t count = chosen->count;
  if (column->nulls.count) {
    sne_parquet_nulls_locate(&column->nulls, base, rows, count, column->values.count - 1, positions,
                             nulls);
  } else {
    for (size_t i = 0; i < count; i++) positions[i] = base + rows[i];
  }
}

static sne_status unpack_codes(sne_parquet_column *column, uint32_t first, uint32_t count,
                               uint32_t *codes) {
  const sne_parquet_nulls *nulls = &column->nulls;
  if (!nulls->count) {
    return check_codes(column, sne_rle_decode(&column->codes, first, count, codes), codes, count);
  }
  uint32_t present[BLOCK_ROWS + SNE_RLE_SLACK];
  const uint32_t start = sne_parquet_nulls_position(nulls, first);
  const uint32_t size = sne_parquet_nulls_position(nulls, first + count) - start;
  SNE_TRY(check_codes(column, sne_rle_decode(&column->codes, start, size, present), present, size));
  sne_parquet_nulls_spread(nulls, first, count, present, column->dictionary.count, codes);
  return SNE_OK;
}

static sne_status pick_codes(sne_parquet_column *column, const block *chosen, uint32_t *codes) {
  uint8_t nulls[BLOCK_ROWS];
  const uint32_t count = chosen->count;
  const bool has_nulls = column->nulls.count;
  locate(column, chosen, codes, nulls);
  SNE_TRY(check_codes(column, sne_rle_pick(&column->codes, codes, count, codes), codes, count));
  if (has_nulls) {
    const uint32_t null_code = column->dictionary.count;
    for (size_t i = 0; i < count; i++) codes[i] = nulls[i] ? null_code : codes[i];
  }
  return SNE_OK;
}

static sne_status read_codes(sne_parquet_column *column, const block *chosen,
                             uint32_t *restrict codes) {
  const uint32_t count = chosen->count;
  if (!column->values.count) {
    sne_fill(&column->dictionary.count, sizeof *codes, count, codes);
    return SNE_OK;
  }
  if (count == chosen->extent) return unpack_codes(column, chosen->first, count, codes);
  if (count * PICK_COST < chosen->extent) return pick_codes(column, chosen, codes);
  uint32_t all[BLOCK_ROWS + SNE_RLE_SLACK];
  SNE_TRY(unpack_codes(column, chosen->first, chosen->extent, all));
  const uint32_t *rows = chosen->rows;
  const size_t first_row = rows[0];
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) codes[i] = all[rows[i] - first_row];
  return SNE_OK;
}

// Reads from a page that has its values itself. `nulls` starts zeroed.
static void read_values(const sne_parquet_column *column, const block *chosen, void *values,
                        uint8_t *nulls) {
  const sne_parquet_nulls *page_nulls = &column->nulls;
  const uint32_t first = chosen->first;
  const uint32_t count = chosen->count;
  const uint32_t start = page_nulls->count ? sne_parquet_nulls_position(page_nulls, first) : first;
  uint32_t positions[BLOCK_ROWS];
  if (start == column->values.count) {
    memset(values, 0, (size_t)count * column->conversion.type->width);
    memset(nulls, 1, count);
  } else if (count < chosen->extent) {
    locate(column, chosen, positions, nulls);
    look_up(column, &column->values, 0, positions, count, values);
  } else if (page_nulls->count) {
    sne_parquet_nulls_flags(page_nulls, first, count, nulls);
    memset(nulls + count, 0, 8);
    sne_parquet_nulls_spread(page_nulls, first, count, sne_all_rows(), 0, positions);
    look_up(column, &column->values, start, positions, count, values);
  } else {
    copy_from(column, &column->values, start, count, values);
  }
}

static void decode_codes(const sne_parquet_column *column, const uint32_t *codes, uint32_t count,
                         uint32_t offset, sne_parquet_rows *result) {
  uint8_t *values = (uint8_t *)result->values + (size_t)offset * column->conversion.type->width;
  look_up(column, &column->dictionary, 0, codes, count, values);
  flag_code(codes, count, column->dictionary.count, result->nulls + offset);
}

// Adds a block to a result that has `done` of its `total` rows. A writer gives up on a dictionary
// that grows too large, so the result may have to turn from codes to values.
static sne_status read_block(sne_parquet_column *column, const block *chosen, uint32_t done,
                             uint32_t total, sne_arena *arena, sne_parquet_rows *result) {
  const size_t width = column->conversion.type->width;
  result->has_nulls |= column->nulls.count != 0;
  if (column->is_page_coded && !result->values) {
    if (!result->codes) SNE_SCRATCH(result->codes, arena, total + SNE_RLE_SLACK);
    return read_codes(column, chosen, result->codes + done);
  }
  if (!result->values) {
    SNE_ASSIGN(result->values, sne_arena_allocate(arena, total * width));
    SNE_SCRATCH_ZEROED(result->nulls, arena, total + 8);
    if (result->codes) decode_codes(column, result->codes, done, 0, result);
    result->codes = NULL;
  }
  if (column->is_page_coded) {
    uint32_t codes[BLOCK_ROWS + SNE_RLE_SLACK];
    SNE_TRY(read_codes(column, chosen, codes));
    decode_codes(column, codes, chosen->count, done, result);
  } else {
    read_values(column, chosen, (uint8_t *)result->values + done * width, result->nulls + done);
  }
  return SNE_OK;
}

// The first of `rows` is below `limit`.
static uint32_t count_below(const uint32_t *rows, uint32_t count, uint32_t limit) {
  const uint32_t *last = rows;
  while (count > 1) {
    const uint32_t half = count / 2;
    last = last[half] < limit ? last + half : last;
    count -= half;
  }
  return (uint32_t)(last - rows) + 1;
}

sne_status sne_parquet_column_read(sne_parquet_column *column, uint64_t first, const uint32_t *rows,
                                   uint32_t count, sne_arena *arena, sne_parquet_rows *result) {
  sne_parquet_column_free_earlier_pages(column);
  *result = (sne_parquet_rows){0};
  for (uint32_t done = 0; done < count;) {
    const uint64_t row = first + (rows ? rows[done] : done);
    if (row >= column->page_end) SNE_TRY(sne_parquet_column_seek(column, row, done > 0));
    const uint32_t reach = (uint32_t)SNE_MIN(column->page_end - row, BLOCK_ROWS);
    block chosen = {.first = (uint32_t)(row - column->page_start),
                    .count = SNE_MIN(reach, count - done)};
    chosen.extent = chosen.count;
    if (rows) {
      chosen.rows = rows + done;
      chosen.base = chosen.first - rows[done];
      chosen.count = count_below(chosen.rows, chosen.count, rows[done] + reach);
      chosen.extent = chosen.rows[chosen.count - 1] - rows[done] + 1;
    }
    SNE_TRY(read_block(column, &chosen, done, count, arena, result));
    done += chosen.count;
  }
  return SNE_OK;
}

sne_status sne_parquet_column_read_values(sne_parquet_column *column, uint32_t first,
                                          const uint32_t *positions, uint32_t count, void *values) {
  if (!count) return SNE_OK;
  block chosen = {.first = first, .extent = count, .count = count};
  if (positions) {
    chosen = (block){positions[0], positions[count - 1] - positions[0] + 1, count, positions};
  }
  if (column->is_page_coded) {
    uint32_t codes[BLOCK_ROWS + SNE_RLE_SLACK];
    SNE_TRY(read_codes(column, &chosen, codes));
    look_up(column, &column->dictionary, 0, codes, count, values);
  } else if (positions) {
    look_up(column, &column->values, 0, positions, count, values);
  } else {
    copy_from(column, &column->values, first, count, values);
  }
  return SNE_OK;
}

// Points `taken` at the chosen elements of an array, copying them unless they are consecutive.
static sne_status take(const void *array, uint32_t width, const uint32_t *rows, uint32_t offset,
                       uint32_t count, sne_arena *arena, const void **taken) {
  if (!rows) {
    *taken = (const uint8_t *)array + (size_t)offset * width;
    return SNE_OK;
  }
  void *copy;
  SNE_ASSIGN(copy, sne_arena_allocate(arena, (size_t)count * width));
  sne_gather(array, width, rows, count, copy);
  *taken = copy;
  return SNE_OK;
}

sne_status sne_parquet_column_vector(const sne_parquet_column *column, const sne_parquet_rows *read,
                                     const uint32_t *rows, uint32_t offset, uint32_t count,
                                     sne_arena *arena, sne_vector *vector) {
  const sne_type *type = column->conversion.type;
  *vector = (sne_vector){.type = type};
  const void *taken;
  if (!read->codes) {
    if (read->has_nulls) {
      SNE_TRY(take(read->nulls, 1, rows, offset, count, arena, &taken));
      if (sne_flags_any(taken, count)) vector->nulls = taken;
    }
    return take(read->values, type->width, rows, offset, count, arena, &vector->values);
  }

  SNE_TRY(take(read->codes, sizeof *read->codes, rows, offset, count, arena, &taken));
  const uint32_t *codes = taken;
  if (read->has_nulls) {
    uint8_t *nulls;
    SNE_SCRATCH(nulls, arena, count);
    if (flag_code(codes, count, column->dictionary.count, nulls)) vector->nulls = nulls;
  }
  if (type->storage == SNE_VIEW) {
    vector->values = column->dictionary.data;
    vector->indices = codes;
    vector->dictionary_id = column->dictionary_id;
    vector->dictionary_size = column->dictionary.count + 1;
    return SNE_OK;
  }
  void *values;
  SNE_ASSIGN(values, sne_arena_allocate(arena, (size_t)count * type->width));
  look_up(column, &column->dictionary, 0, codes, count, values);
  vector->values = values;
  return SNE_OK;
}

sne_status sne_parquet_column_entries(const sne_parquet_column *column, uint32_t first,
                                      uint32_t count, sne_arena *arena, sne_vector *vector) {
  const sne_type *type = column->conversion.type;
  *vector = (sne_vector){.type = type};
  if (column->conversion.method == SNE_PARQUET_FROM_INT32) {
    int64_t *values;
    SNE_SCRATCH(values, arena, count);
    copy_from(column, &column->dictionary, first, count, values);
    vector->values = values;
  } else {
    vector->values = column->dictionary.data + (size_t)first * type->width;
  }
  if (first + count > column->dictionary.count) {
    uint8_t *nulls;
    SNE_SCRATCH_ZEROED(nulls, arena, count);
    nulls[count - 1] = 1;
    vector->nulls = nulls;
  }
  return SNE_OK;
}

// Levels are decoded a block at a time, and values only for the entries that are kept.
#include "format/parquet/leaf.h"

#include "vector/selection.h"

#define BLOCK_ENTRIES SNE_BATCH_ROWS
// What an entry takes, besides its text, on the way into a nested value.
#define ENTRY_SIZE 24
// A leaf's part of one row.
#define MAX_ROW_SIZE (512 * SNE_MB)
// Pages that gathered strings point into.
#define MAX_HELD_SIZE (8 * SNE_MB)
// Fewer rows take less time to pass than the page index takes to read.
#define MIN_JUMP_ROWS 256

// The rows of one gathering.
typedef struct choice {
  uint64_t first;
  const uint32_t *rows;
  uint32_t count;
  uint32_t begun;
  bool is_in_row;  // whether the row that began last is chosen
  size_t held_size;
} choice;

// Consecutive entries of one page.
typedef struct block {
  uint32_t repetitions[BLOCK_ENTRIES + SNE_RLE_SLACK];
  uint32_t definitions[BLOCK_ENTRIES + SNE_RLE_SLACK];
  uint32_t count;
  uint32_t row_count;  // that begin in it
  uint32_t value_count;
} block;

void sne_parquet_leaf_init(sne_parquet_leaf *leaf, sne_parquet_source *source, size_t budget,
                           sne_memory *memory) {
  *leaf = (sne_parquet_leaf){.budget = budget,
                             .index_memory.memory = memory,
                             .repetitions.memory = memory,
                             .definitions.memory = memory,
                             .values.memory = memory};
  sne_parquet_column_init(&leaf->column, source, memory);
}

void sne_parquet_leaf_start(sne_parquet_leaf *leaf) {
  sne_parquet_column_start(&leaf->column);
  leaf->next_entry = leaf->next_page = leaf->rest_rows = 0;
  leaf->next_row = 0;
  leaf->is_index_read = leaf->has_jumped = false;
}

static const sne_type *type_of(const sne_parquet_leaf *leaf) {
  return leaf->column.conversion.type;
}

// The definition level of entries that have a value to read.
static uint32_t value_level(const sne_parquet_leaf *leaf) {
  if (type_of(leaf)->kind == SNE_NULL) return UINT32_MAX;
  return leaf->column.conversion.field->definition_level;
}

static uint32_t page_size(const sne_parquet_leaf *leaf) {
  return (uint32_t)(leaf->column.page_end - leaf->column.page_start);
}

static bool is_last_page(const sne_parquet_leaf *leaf) {
  const sne_parquet_column *column = &leaf->column;
  const sne_parquet_range pages = column->chunk.pages;
  return column->page_end == column->chunk.entry_count ||
         (leaf->has_jumped && column->next_header >= pages.offset + pages.size);
}

// A header does not tell how many rows its repeated entries make, but the page index does.
static sne_status jump_towards(sne_parquet_leaf *leaf, uint64_t row) {
  sne_parquet_column *column = &leaf->column;
  if (!leaf->is_index_read) {
    leaf->is_index_read = true;
    sne_arena_reset(&leaf->index_memory);
    SNE_TRY(sne_parquet_column_read_dictionary(column));
    SNE_TRY(sne_parquet_offset_index_read(column, &leaf->index_memory, &leaf->pages,
                                          &leaf->page_count));
  }
  while (leaf->next_page < leaf->page_count && leaf->pages[leaf->next_page].end <= row) {
    leaf->next_page++;
  }
  if (leaf->next_page == leaf->page_count) return SNE_OK;
  const sne_parquet_page_bounds *page = &leaf->pages[leaf->next_page];
  if (page->start > leaf->next_row && page->offset > column->next_header) {
    column->next_header = page->offset;
    leaf->next_row = page->start;
    leaf->has_jumped = true;
  }
  return SNE_OK;
}

// Opens the next page, unless it can be seen to have no chosen row.
static sne_status turn_page(sne_parquet_leaf *leaf, choice *chosen) {
  sne_parquet_column *column = &leaf->column;
  const bool repeats = column->conversion.field->repetition_level;
  const uint64_t next_chosen =
      chosen->begun < chosen->count ? chosen->first + chosen->rows[chosen->begun] : leaf->next_row;
  if (repeats && !chosen->is_in_row && next_chosen - leaf->next_row >= MIN_JUMP_ROWS) {
    SNE_TRY(jump_towards(leaf, next_chosen));
  }
  const bool keeps_strings = leaf->values.size && type_of(leaf)->storage == SNE_VIEW;
  if (keeps_strings && !column->is_page_coded) chosen->held_size += column->page_memory.size;
  sne_parquet_page page;
  SNE_TRY(sne_parquet_column_next_page(column, keeps_strings, &page));
  if (!page.count || (!repeats && leaf->next_row + page.count <= next_chosen)) {
    leaf->next_row += page.count;
    leaf->next_entry = page.count;
    return SNE_OK;
  }
  leaf->next_entry = leaf->next_value = 0;
  return sne_parquet_column_open_levels(column, &page, &leaf->levels);
}

// Ends the block before any more than `max_rows` rows begin, and says whether that cut it short.
static sne_status decode_block(sne_parquet_leaf *leaf, uint64_t max_rows, block *out,
                               bool *is_cut) {
  sne_parquet_levels levels = leaf->levels;
  const uint32_t first = leaf->next_entry;
  out->count = SNE_MIN(page_size(leaf) - first, BLOCK_ENTRIES);
  if (!sne_rle_decode(&levels.repetitions, first, out->count, out->repetitions) ||
      !sne_rle_decode(&levels.definitions, first, out->count, out->definitions) ||
      (!leaf->next_row && out->repetitions[0])) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a page's levels are malformed");
  }
  out->row_count = sne_rle_count_decoded(out->repetitions, out->count, 0);
  *is_cut = out->row_count > max_rows;
  if (!*is_cut) leaf->levels = levels;
  while (out->row_count > max_rows) out->row_count -= !out->repetitions[--out->count];
  out->value_count = sne_rle_count_decoded(out->definitions, out->count, value_level(leaf));
  return SNE_OK;
}

SNE_VECTORISED static void append_levels(sne_buffer *buffer, const uint32_t *restrict levels,
                                         uint32_t count) {
  uint8_t *restrict out = buffer->data + buffer->size;
  for (size_t i = 0; i < count; i++) out[i] = (uint8_t)levels[i];
  buffer->size += count;
}

// Appends the levels of the flagged rows' entries, and lists the positions of their values.
static uint32_t append_flagged(sne_parquet_leaf *leaf, const block *entries,
                               const uint8_t *restrict flags, uint32_t *restrict positions) {
  uint8_t *restrict repetitions = leaf->repetitions.data + leaf->repetitions.size;
  uint8_t *restrict definitions = leaf->definitions.data + leaf->definitions.size;
  const uint32_t level = value_level(leaf);
  uint32_t position = leaf->next_value;
  size_t row = 0;
  size_t kept = 0;
  size_t kept_values = 0;
  for (size_t i = 0, count = entries->count; i < count; i++) {
    const uint32_t has_value = entries->definitions[i] == level;
    row += !entries->repetitions[i];
    repetitions[kept] = (uint8_t)entries->repetitions[i];
    definitions[kept] = (uint8_t)entries->definitions[i];
    positions[kept_values] = position;
    kept += flags[row];
    kept_values += flags[row] & has_value;
    position += has_value;
  }
  leaf->repetitions.size += kept;
  leaf->definitions.size += kept;
  return (uint32_t)kept_values;
}

static sne_status append_values(sne_parquet_leaf *leaf, const uint32_t *positions, uint32_t count) {
  const sne_type *type = type_of(leaf);
  SNE_TRY(sne_buffer_reserve(&leaf->values, (size_t)count * type->width));
  void *values = leaf->values.data + leaf->values.size;
  SNE_TRY(
      sne_parquet_column_read_values(&leaf->column, leaf->next_value, positions, count, values));
  leaf->values.size += (size_t)count * type->width;
  if (type->storage != SNE_VIEW) return SNE_OK;
  size_t text_size = 0;
  for (size_t i = 0; i < count; i++) text_size += ((const sne_string *)values)[i].length;
  leaf->size += text_size;
  return SNE_OK;
}

static sne_status keep_chosen(sne_parquet_leaf *leaf, const block *entries, choice *chosen) {
  // For the row that the block may continue, and then for each that begins in it.
  uint8_t flags[BLOCK_ENTRIES + 1];
  const bool continues_chosen = chosen->is_in_row && entries->count && entries->repetitions[0];
  memset(flags, 0, entries->row_count + 1);
  flags[0] = chosen->is_in_row;
  const uint32_t *rows = chosen->rows + chosen->begun;
  const uint64_t base = chosen->first - leaf->next_row;
  const uint32_t remaining = chosen->count - chosen->begun;
  uint32_t count = 0;
  for (; count < remaining && base + rows[count] < entries->row_count; count++) {
    flags[base + rows[count] + 1] = 1;
  }
  chosen->begun += count;
  chosen->is_in_row = flags[entries->row_count];
  if (!count && !continues_chosen) return SNE_OK;

  SNE_TRY(sne_buffer_reserve(&leaf->repetitions, entries->count));
  SNE_TRY(sne_buffer_reserve(&leaf->definitions, entries->count));
  const size_t earlier = leaf->repetitions.size;
  if (count == entries->row_count && (continues_chosen || !entries->repetitions[0])) {
    append_levels(&leaf->repetitions, entries->repetitions, entries->count);
    append_levels(&leaf->definitions, entries->definitions, entries->count);
    SNE_TRY(append_values(leaf, NULL, entries->value_count));
  } else {
    uint32_t positions[BLOCK_ENTRIES];
    SNE_TRY(append_values(leaf, positions, append_flagged(leaf, entries, flags, positions)));
  }
  leaf->size += (leaf->repetitions.size - earlier) * ENTRY_SIZE;
  return SNE_OK;
}

static sne_status too_large(void) {
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a row has over %zu MB", MAX_ROW_SIZE / SNE_MB);
}

// Reads on until the last chosen row is seen to end. Over budget, that is the row that has begun.
static sne_status read_rows(sne_parquet_leaf *leaf, choice *chosen) {
  const bool repeats = leaf->column.conversion.field->repetition_level;
  for (bool is_cut = false; !is_cut;) {
    if (leaf->size > leaf->budget || chosen->held_size > MAX_HELD_SIZE) {
      chosen->count = chosen->begun;
    }
    if (leaf->repetitions.size > MAX_ROW_SIZE / ENTRY_SIZE) return too_large();
    const bool have_all_begun = chosen->begun == chosen->count;
    if (have_all_begun && !(repeats && chosen->is_in_row)) break;
    if (leaf->next_entry == page_size(leaf)) {
      if (!is_last_page(leaf)) {
        SNE_TRY(turn_page(leaf, chosen));
        continue;
      }
      if (have_all_begun) break;
      return SNE_FAIL(SNE_ERROR_CORRUPT, "a column chunk has too few rows");
    }
    block entries;
    const uint64_t end = chosen->first + chosen->rows[chosen->count - 1] + 1;
    SNE_TRY(decode_block(leaf, end - leaf->next_row, &entries, &is_cut));
    SNE_TRY(keep_chosen(leaf, &entries, chosen));
    leaf->next_entry += entries.count;
    leaf->next_value += entries.value_count;
    leaf->next_row += entries.row_count;
  }
  return SNE_OK;
}

static sne_status refill(sne_parquet_leaf *leaf, choice chosen) {
  sne_parquet_column_free_earlier_pages(&leaf->column);
  leaf->repetitions.size = leaf->definitions.size = leaf->values.size = leaf->size = 0;
  SNE_TRY(read_rows(leaf, &chosen));
  const size_t width = type_of(leaf)->width;
  const uint32_t value_count = (uint32_t)(leaf->values.size / width);
  SNE_TRY(sne_buffer_append(&leaf->values, &(sne_string){0}, width));
  leaf->rest =
      (sne_parquet_entries){leaf->repetitions.data, leaf->definitions.data,
                            (uint32_t)leaf->repetitions.size, leaf->values.data, value_count};
  leaf->rest_rows = chosen.count;
  return SNE_OK;
}

// Lowers `*count` to the row that uses up the budget.
static sne_status fit(const sne_parquet_leaf *leaf, uint32_t *count) {
  const sne_parquet_entries *rest = &leaf->rest;
  const sne_string *strings = (const sne_string *)rest->values;
  const uint32_t level = type_of(leaf)->storage == SNE_VIEW ? value_level(leaf) : UINT32_MAX;
  uint32_t rows = 0;
  size_t size = 0;
  for (uint32_t i = 0; i < rest->count; i++) {
    if (!rest->repetitions[i] && (rows == *count || size > leaf->budget)) break;
    rows += !rest->repetitions[i];
    size += ENTRY_SIZE + (rest->definitions[i] == level ? strings++->length : 0);
  }
  *count = rows;
  return size > MAX_ROW_SIZE ? too_large() : SNE_OK;
}

sne_status sne_parquet_leaf_gather(sne_parquet_leaf *leaf, uint64_t first, const uint32_t *rows,
                                   uint32_t *count) {
  if (!leaf->rest_rows)
    SNE_TRY(refill(leaf, (choice){first, rows ? rows : sne_all_rows(), *count}));
  *count = SNE_MIN(*count, leaf->rest_rows);
  // Gathering stops a block late, which matters only if that block has long strings.
  return leaf->size > 2 * leaf->budget + BLOCK_ENTRIES * ENTRY_SIZE ? fit(leaf, count) : SNE_OK;
}

sne_parquet_entries sne_parquet_leaf_take(sne_parquet_leaf *leaf, uint32_t count) {
  sne_parquet_entries *rest = &leaf->rest;
  sne_parquet_entries taken = *rest;
  leaf->rest_rows -= count;
  if (!leaf->rest_rows) return taken;
  const uint32_t level = value_level(leaf);
  taken.count = taken.value_count = 0;
  for (uint32_t rows = 0; (rows += !rest->repetitions[taken.count]) <= count; taken.count++) {
    taken.value_count += rest->definitions[taken.count] == level;
  }
  rest->repetitions += taken.count;
  rest->definitions += taken.count;
  rest->count -= taken.count;
  rest->values += (size_t)taken.value_count * type_of(leaf)->width;
  rest->value_count -= taken.value_count;
  return taken;
}

// Reads every column of a Parquet file, whole and sparsely, under libFuzzer:
//
//   CC=clang-14 cmake -S engine -B build/engine-fuzz -G Ninja -DSNE_SANITIZE=ON -DSNE_FUZZ=ON
//   ninja -C build/engine-fuzz parquet_fuzz
//   build/engine-fuzz/parquet_fuzz NEW_CORPUS_DIR DIR_OF_SMALL_PARQUET_FILES
#include <stdlib.h>

#include "format/parquet/statistics.h"

// A few bytes can stand for any number of rows.
#define MAX_ROWS 20000

static volatile uint8_t sink;

static sne_status read_file(void *self, SNE_UNUSED uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  const sne_bytes *file = self;
  if (offset + size > file->size) abort();
  memcpy(buffer, file->data + offset, size);
  return SNE_OK;
}

// Lets the sanitizers see each value.
static void touch(const sne_vector *vector, uint32_t count) {
  for (uint32_t row = 0; row < count; row++) {
    const uint8_t *value = sne_vector_at(vector, row);
    sink = value[vector->type->width - 1] + sne_vector_is_null(vector, row);
    const sne_string *string = (const sne_string *)value;
    if (vector->type->storage == SNE_VIEW && string->length) {
      sink = sne_string_data(string)[string->length - 1];
    }
  }
}

static sne_status read_chunk(sne_parquet_column *column, uint32_t step, sne_arena *arena) {
  sne_parquet_column_start(column);
  const uint64_t end = SNE_MIN(column->chunk.row_count, MAX_ROWS);
  uint32_t rows[SNE_BATCH_ROWS];
  for (uint64_t first = 0; first < end; first += SNE_BATCH_ROWS) {
    const uint32_t size = (uint32_t)SNE_MIN(end - first, SNE_BATCH_ROWS);
    uint32_t count = 0;
    for (uint32_t row = 0; row < size; row += step) rows[count++] = row;
    sne_parquet_rows read;
    sne_vector vector;
    sne_arena_reset(arena);
    SNE_TRY(sne_parquet_column_read(column, first, step > 1 ? rows : NULL, count, arena, &read));
    SNE_TRY(sne_parquet_column_vector(column, &read, NULL, 0, count, arena, &vector));
    touch(&vector, count);
  }
  return SNE_OK;
}

static sne_status read_field(sne_parquet_source *source, const sne_parquet_footer *footer,
                             const sne_parquet_field *field, const sne_type *type,
                             sne_memory *memory) {
  sne_arena arena = {.memory = memory};
  sne_parquet_column column;
  sne_parquet_column_init(&column, source, memory);
  SNE_TRY(sne_parquet_conversion_choose(field, type, (sne_parquet_time_rules){.reads_int96 = true},
                                        &column.conversion));
  for (uint32_t i = 0; i < footer->row_group_count; i++) {
    if (!footer->row_groups[i].row_count) continue;
    SNE_TRY(sne_parquet_footer_chunk(footer, &footer->row_groups[i], field, &column.chunk));
    sink = sne_parquet_chunk_bounds(footer, &column).has_range;
    sne_parquet_page_bounds *pages;
    uint32_t page_count;
    SNE_TRY(sne_parquet_page_index_read(footer, &column, &arena, &pages, &page_count));
    SNE_TRY(read_chunk(&column, 1, &arena));
    SNE_TRY(read_chunk(&column, 3, &arena));
    SNE_TRY(read_chunk(&column, 37, &arena));
  }
  return SNE_OK;
}

static sne_status read_all(sne_parquet_source *source, size_t size, sne_memory *memory) {
  sne_arena arena = {.memory = memory};
  sne_shared *shared = NULL;  // only local files share their footers
  const sne_parquet_footer *footer;
  SNE_TRY(sne_file_open(&source->file, "", size));
  SNE_TRY(sne_parquet_footer_read(&source->file, &source->window, &arena, &shared, &footer));
  for (uint32_t i = 0; i < footer->schema.field_count; i++) {
    const sne_parquet_field *field = &footer->schema.fields[i];
    const sne_type decimal = sne_type_decimal(field->logical.precision > SNE_MAX_INT64_PRECISION
                                                  ? SNE_MAX_PRECISION
                                                  : SNE_MAX_INT64_PRECISION,
                                              (int32_t)(field->logical.scale & 15));
    for (sne_kind kind = SNE_BOOLEAN; kind <= SNE_BINARY; kind++) {
      const sne_type *type = kind == SNE_DECIMAL ? &decimal : sne_type_of(kind);
      sne_memory column_memory = {0};
      sink = (uint8_t)read_field(source, footer, field, type, &column_memory);
      sne_memory_clear(&column_memory);
    }
  }
  return SNE_OK;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sne_bytes file = {data, size};
  const sne_host host = {.self = &file, .read_file = read_file};
  sne_memory memory = {0};
  int64_t bytes_read = 0;
  sne_parquet_source source = {.window.bytes.memory = &memory};
  sne_file_init(&source.file, &host, 0, &memory, &bytes_read);
  sink = (uint8_t)read_all(&source, size, &memory);
  sne_decompressor_close(&source.decompressor);
  sne_memory_clear(&memory);
  return 0;
}

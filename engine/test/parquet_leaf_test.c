// The leaves of nested columns, on a chunk whose rows run across pages.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// cmocka needs the headers above.
#include <cmocka.h>

#include "format/parquet/leaf.h"

// The column is a repeated string. Row `i` has `i % CYCLE` copies of the dictionary's one entry.
#define ROWS 3000U
#define CYCLE 9
#define TEXT_SIZE 5000
#define PAGE_ENTRIES 25

typedef struct stream {
  uint8_t bytes[64 * ROWS];
  size_t size;
} stream;

static void put(stream *out, const void *data, size_t size) {
  memcpy(out->bytes + out->size, data, size);
  out->size += size;
}

// The next field of a Thrift struct.
static void put_integer(stream *out, uint32_t value) {
  out->bytes[out->size++] = 1 << 4 | SNE_THRIFT_I32;
  for (value *= 2; value > 127; value >>= 7) out->bytes[out->size++] = (uint8_t)(value | 128);
  out->bytes[out->size++] = (uint8_t)value;
}

static void put_header(stream *out, sne_parquet_page_type type, uint32_t size, uint32_t count) {
  const bool is_data = type == SNE_PARQUET_DATA_PAGE;
  put_integer(out, type);
  put_integer(out, size);
  put_integer(out, size);
  out->bytes[out->size++] = (is_data ? 2 : 4) << 4 | SNE_THRIFT_STRUCT;
  put_integer(out, count);
  put_integer(out, is_data ? SNE_PARQUET_RLE_DICTIONARY : SNE_PARQUET_PLAIN);
  for (int level = 0; is_data && level < 2; level++) put_integer(out, SNE_PARQUET_RLE);
  put(out, "\0\0", 2);
}

// As a run for each.
static void put_levels(stream *out, const uint8_t *levels, uint32_t count) {
  put(out, &(uint32_t){2 * count}, 4);
  for (uint32_t i = 0; i < count; i++) put(out, (uint8_t[]){2, levels[i]}, 2);
}

static uint32_t write_chunk(stream *out) {
  static uint8_t repetitions[CYCLE * ROWS];
  static uint8_t definitions[CYCLE * ROWS];
  uint32_t total = 0;
  for (uint32_t row = 0; row < ROWS; row++) {
    for (uint32_t i = 0; i < SNE_MAX(row % CYCLE, 1); i++, total++) {
      repetitions[total] = i > 0;
      definitions[total] = row % CYCLE > 0;
    }
  }
  out->size = 0;
  put_header(out, SNE_PARQUET_DICTIONARY_PAGE, 4 + TEXT_SIZE, 1);
  put(out, &(uint32_t){TEXT_SIZE}, 4);
  out->size += TEXT_SIZE;
  for (uint32_t first = 0; first < total; first += PAGE_ENTRIES) {
    const uint32_t count = SNE_MIN(total - first, PAGE_ENTRIES);
    put_header(out, SNE_PARQUET_DATA_PAGE, 2 * (4 + 2 * count) + 1, count);
    put_levels(out, repetitions + first, count);
    put_levels(out, definitions + first, count);
    put(out, "", 1);  // codes of no bits
  }
  return total;
}

static sne_status read_file(void *self, SNE_UNUSED uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  memcpy(buffer, ((const stream *)self)->bytes + offset, size);
  return SNE_OK;
}

static void assert_rows(const sne_parquet_entries *entries, const uint32_t *rows, uint32_t count) {
  uint32_t entry = 0;
  uint32_t value_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t length = rows[i] % CYCLE;
    for (uint32_t element = 0; element < SNE_MAX(length, 1); element++, entry++) {
      assert_int_equal(entries->repetitions[entry], element > 0);
      assert_int_equal(entries->definitions[entry], length > 0);
    }
    value_count += length;
  }
  assert_int_equal(entries->count, entry);
  assert_int_equal(entries->value_count, value_count);
}

// Takes at most `max_taken` rows at a time, as when another leaf has larger ones.
static void read_chunk(uint32_t step, size_t budget, uint32_t max_taken) {
  static stream file;
  static uint32_t rows[ROWS];
  const uint32_t entry_count = write_chunk(&file);
  const sne_host host = {.self = &file, .read_file = read_file};
  const sne_parquet_field field = {
      .definition_level = 1, .repetition_level = 1, .physical = SNE_PARQUET_BYTES};
  sne_memory memory = {0};
  int64_t bytes_read = 0;
  sne_parquet_source source = {.window.bytes.memory = &memory};
  sne_file_init(&source.file, &host, 0, &memory, &bytes_read);
  assert_int_equal(sne_file_open(&source.file, "", file.size), SNE_OK);
  sne_parquet_leaf leaf;
  sne_parquet_leaf_init(&leaf, &source, budget, &memory);
  leaf.column.conversion = (sne_parquet_conversion){&field, sne_type_of(SNE_STRING)};
  leaf.column.chunk =
      (sne_parquet_chunk){.pages.size = file.size, .row_count = ROWS, .entry_count = entry_count};
  sne_parquet_leaf_start(&leaf);

  uint32_t total = 0;
  for (uint32_t row = (ROWS - 1) % step; row < ROWS; row += step) rows[total++] = row;
  for (uint32_t done = 0, count; done < total; done += count) {
    count = SNE_MIN(total - done, SNE_BATCH_ROWS);
    assert_int_equal(sne_parquet_leaf_gather(&leaf, 0, rows + done, &count), SNE_OK);
    assert_true(count > 0);
    count = SNE_MIN(count, max_taken);
    const sne_parquet_entries entries = sne_parquet_leaf_take(&leaf, count);
    assert_rows(&entries, rows + done, count);
    assert_true((size_t)entries.value_count * TEXT_SIZE <= 2 * budget + 100 * SNE_KB);
  }
  sne_memory_clear(&memory);
}

static void gives_whole_rows(SNE_UNUSED void **state) {
  for (uint32_t step = 1; step < 500; step = 2 * step + 1) {
    read_chunk(step, 100 * SNE_MB, SNE_BATCH_ROWS);
  }
}

static void gives_fewer_rows_when_they_are_large(SNE_UNUSED void **state) {
  read_chunk(1, SNE_KB, SNE_BATCH_ROWS);
  read_chunk(1, SNE_MB, SNE_BATCH_ROWS);
  read_chunk(2, SNE_MB, 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_whole_rows),
      cmocka_unit_test(gives_fewer_rows_when_they_are_large),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

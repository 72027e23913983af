// The sizes of blocks, and the checksum of rows. format_test.c has their round trips.
#include "format/block.h"

#include "format/block_layout.h"
#include "format/row_checksum.h"
#include "support/fixture.h"
#include "vector/nested.h"

// Writes the rows and reads them back. Gives the size of the largest block.
static size_t largest_block(fixture *self, const sne_batch *rows) {
  sne_type *types = sne_arena_allocate(&self->arena, rows->column_count * sizeof *types);
  for (uint32_t c = 0; c < rows->column_count; c++) types[c] = *rows->columns[c].type;
  sne_block_hints *hints =
      sne_arena_allocate_zeroed(&self->arena, rows->column_count * sizeof *hints);
  sne_stream stream = {.host = &self->host, .buffer.memory = &self->memory};
  size_t largest = 0;
  for (uint32_t offset = 0; offset < rows->count;) {
    const size_t start = stream.buffer.size;
    assert_ok(sne_block_write(rows, &offset, rows->count, hints, &stream.buffer));
    largest = SNE_MAX(largest, stream.buffer.size - start);
  }
  sne_batch batch;
  for (uint32_t offset = 0; offset < rows->count; offset += batch.count) {
    sne_arena arena = {.memory = &self->memory};
    sne_block_reader reader;
    assert_ok(sne_block_reader_begin(&reader, types, rows->column_count, &arena));
    assert_ok(sne_block_reader_fill(&reader, &stream));
    assert_ok(sne_block_reader_finish(&reader, &batch));
    assert_true(batch.count > 0 && arena.size < 4 * SNE_BLOCK_BYTES);
    const sne_vector *last = &batch.columns[batch.column_count - 1];
    for (uint32_t row = 0; row < batch.count; row++) {
      const void *wanted = sne_vector_at(&rows->columns[batch.column_count - 1], offset + row);
      if (last->type->storage == SNE_VIEW) {
        assert_true(sne_string_equal(wanted, sne_vector_at(last, row)));
      } else {
        assert_memory_equal(wanted, sne_vector_at(last, row), last->type->width);
      }
    }
    sne_arena_free(&arena);
  }
  return largest;
}

static uint64_t *random_words(fixture *self, size_t count) {
  uint64_t *words = sne_arena_allocate(&self->arena, count * sizeof *words);
  for (size_t i = 0; i < count; i++) words[i] = fixture_random(self);
  return words;
}

static void long_strings_end_a_block(void **state) {
  enum { COUNT = 40, SIZE = 700000 };
  const uint64_t *noise = random_words(*state, SIZE);
  sne_string strings[COUNT];
  for (size_t i = 0; i < COUNT; i++) strings[i] = sne_string_view(noise + i, SIZE);
  const sne_vector column = {sne_type_of(SNE_BINARY), strings};
  assert_in_range(largest_block(*state, &(sne_batch){&column, 1, COUNT}), SIZE, SNE_BLOCK_BYTES);
}

static void many_columns_end_a_block(void **state) {
  enum { COUNT = 1000 };
  sne_vector columns[COUNT];
  columns[0] = (sne_vector){sne_type_of(SNE_LONG), random_words(*state, SNE_BATCH_ROWS)};
  for (size_t c = 1; c < COUNT; c++) columns[c] = columns[0];
  assert_in_range(largest_block(*state, &(sne_batch){columns, COUNT, SNE_BATCH_ROWS}),
                  SNE_BLOCK_BYTES / 2, SNE_BLOCK_BYTES + 16 * SNE_KB);
}

static void nested_values_lose_their_padding(void **state) {
  fixture *self = *state;
  static const uint32_t counts[] = {12, 200, SNE_BATCH_ROWS};
  for (size_t i = 0; i < SNE_LENGTH(counts); i++) {
    const sne_vector fields[] = {{sne_type_of(SNE_SHORT), random_words(self, counts[i])},
                                 {sne_type_of(SNE_INT), random_words(self, counts[i])}};
    sne_string structs[SNE_BATCH_ROWS];
    assert_ok(sne_structs_pack(&(sne_batch){fields, 2, counts[i]}, &self->arena, structs));
    const sne_vector column = {sne_type_of(SNE_STRUCT), structs};
    const size_t size = largest_block(self, &(sne_batch){&column, 1, counts[i]});
    assert_in_range(size, 1, (size_t)counts[i] * structs[0].length * 3 / 4);
  }
}

static int64_t checksum_of(fixture *self, const int64_t *values, const uint32_t *partitions) {
  const sne_kind kinds[] = {SNE_INT, SNE_STRING};
  const sne_batch rows = sne_store_rows(fixture_rows(self, kinds, 2, values, 2));
  int64_t checksum = 0;
  sne_row_checksum_add(&rows, partitions, &checksum);
  assert_true(checksum >= 0);
  return checksum;
}

static void the_row_checksum_ignores_only_order(void **state) {
  const int64_t first = checksum_of(*state, (int64_t[]){1, 2, 0, 3}, (uint32_t[]){0, 1});
  assert_true(first == checksum_of(*state, (int64_t[]){0, 3, 1, 2}, (uint32_t[]){1, 0}));
  assert_true(first != checksum_of(*state, (int64_t[]){0, 3, 1, 2}, (uint32_t[]){0, 1}));
  assert_true(first != checksum_of(*state, (int64_t[]){1, 3, 0, 2}, (uint32_t[]){0, 1}));
  assert_true(first != checksum_of(*state, (int64_t[]){1, 2, TEST_NULL, 3}, (uint32_t[]){0, 1}));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(long_strings_end_a_block),
      FIXTURE_TEST(many_columns_end_a_block),
      FIXTURE_TEST(nested_values_lose_their_padding),
      FIXTURE_TEST(the_row_checksum_ignores_only_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

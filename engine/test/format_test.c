// Blocks, spill files and UnsafeRows.
#include "format/block.h"
#include "format/block_layout.h"
#include "format/packing.h"
#include "format/spill.h"
#include "format/unsafe_row.h"
#include "support/fixture.h"

static const sne_kind kinds[] = {SNE_BOOLEAN, SNE_BYTE,   SNE_SHORT,   SNE_INT,
                                 SNE_LONG,    SNE_DOUBLE, SNE_DECIMAL, SNE_STRING};
#define COLUMNS ((uint32_t)SNE_LENGTH(kinds))

static void fill_types(sne_type *types) {
  for (uint32_t c = 0; c < COLUMNS; c++) types[c] = *sne_type_of(kinds[c]);
}

// Every 700 rows, each column changes its range and its share of nulls.
static sne_batch varied_rows(fixture *self, uint32_t count) {
  int64_t *values = sne_arena_allocate(&self->arena, (size_t)count * COLUMNS * sizeof *values);
  for (uint32_t c = 0; c < COLUMNS; c++) {
    uint64_t style = 0;
    for (uint32_t row = 0; row < count; row++) {
      if (row % 700 == 0) style = fixture_random(self);
      const uint64_t random = fixture_random(self);
      const int64_t value = (int64_t)(random >> 1 >> (style & 128 ? 60 : style % 64)) - 3;
      const bool is_null = random % 4 < (style >> 8) % 5;
      values[row * COLUMNS + c] = is_null ? TEST_NULL : c ? value : value & 1;
    }
  }
  return sne_store_rows(fixture_rows(self, kinds, COLUMNS, values, count));
}

static void assert_rows_equal(const sne_batch *expected, uint32_t offset, const sne_batch *actual) {
  for (uint32_t c = 0; c < expected->column_count; c++) {
    const sne_vector *left = &expected->columns[c];
    const sne_vector *right = &actual->columns[c];
    for (uint32_t row = 0; row < actual->count; row++) {
      assert_int_equal(sne_vector_is_null(left, offset + row), sne_vector_is_null(right, row));
      if (sne_vector_is_null(right, row)) continue;
      const void *wanted = sne_vector_at(left, offset + row);
      if (left->type->storage == SNE_VIEW) {
        assert_true(sne_string_equal(wanted, sne_vector_at(right, row)));
      } else {
        assert_memory_equal(wanted, sne_vector_at(right, row), left->type->width);
      }
    }
  }
}

static sne_stream stream_of(fixture *self, const uint8_t *data, size_t size) {
  sne_stream stream = {.host = &self->host, .buffer.memory = &self->memory};
  sne_stream_start(&stream, fixture_stream(self, (sne_bytes){data, size}));
  return stream;
}

static sne_buffer one_block(fixture *self, const sne_batch *rows) {
  sne_buffer block = {.memory = &self->memory};
  sne_block_hints hints[COLUMNS] = {0};
  uint32_t offset = 0;
  assert_ok(sne_block_write(rows, &offset, rows->count, hints, &block));
  assert_int_equal(offset, rows->count);
  return block;
}

static sne_status decode(fixture *self, const sne_buffer *blocks, const sne_type *types,
                         uint32_t column_count, sne_arena *arena, sne_batch *batch) {
  sne_stream stream = stream_of(self, blocks->data, blocks->size);
  sne_block_reader reader;
  assert_ok(sne_block_reader_begin(&reader, types, column_count, arena));
  const sne_status status = sne_block_reader_fill(&reader, &stream);
  sne_buffer_free(&stream.buffer);
  return status == SNE_OK ? sne_block_reader_finish(&reader, batch) : status;
}

static void integers_take_the_bytes_of_their_range(void **state) {
  enum { COUNT = 100 };
  for (uint32_t width = 1; width <= 8; width *= 2) {
    for (uint32_t bits = 0; bits <= 8 * width; bits++) {
      const uint64_t least = (uint64_t)1 << (8 * width - 1);
      const uint64_t range = bits ? UINT64_MAX >> (64 - bits) : 0;
      int64_t values[COUNT];
      for (size_t i = 0; i < COUNT; i++) {
        const uint64_t value = least + (i < 2 ? i * range : fixture_random(*state) & range);
        memcpy((uint8_t *)values + i * width, &value, width);
      }
      uint8_t packed[sizeof values + SNE_PADDING];
      sne_bytes in = {packed, (size_t)(sne_pack_integers(values, width, COUNT, packed) - packed)};
      assert_int_equal(in.size, 1 + width + COUNT * (bits > 48 ? 8 : (bits + 7) / 8));
      int64_t unpacked[COUNT];
      assert_true(sne_unpack_integers(&in, width, COUNT, unpacked));
      assert_int_equal(in.size, 0);
      assert_memory_equal(values, unpacked, (size_t)COUNT * width);
    }
  }
}

static void spills_merge_small_batches_and_read_twice(void **state) {
  fixture *self = *state;
  const sne_batch rows = varied_rows(self, 60000);
  sne_type types[COLUMNS];
  fill_types(types);
  for (uint32_t column_count = 0; column_count <= COLUMNS; column_count += COLUMNS) {
    int64_t written = 0;
    sne_spill *spill;
    assert_ok(sne_spill_new(&self->host, &self->memory, types, column_count, &written, &spill));
    for (uint32_t offset = 0; offset < rows.count;) {
      const uint32_t size = (uint32_t)(fixture_random(self) % 400) + 1;
      sne_batch slice;
      assert_ok(
          sne_batch_slice(&rows, offset, SNE_MIN(size, rows.count - offset), &self->arena, &slice));
      assert_ok(sne_spill_write(spill, &slice));
      offset += slice.count;
    }
    for (int pass = 0; pass < 2; pass++) {
      assert_ok(sne_spill_rewind(spill));
      uint32_t offset = 0;
      for (sne_batch batch = {.count = 1}; batch.count; offset += batch.count) {
        assert_ok(sne_spill_read(spill, &batch));
        assert_true(batch.count > SNE_BATCH_ROWS - 400 || offset + batch.count == rows.count);
        assert_rows_equal(&(sne_batch){rows.columns, column_count, rows.count}, offset, &batch);
      }
      assert_int_equal(offset, rows.count);
    }
    assert_true(written > 0);
    sne_spill_free(spill);
  }
}

static void repeated_strings_become_a_dictionary(void **state) {
  fixture *self = *state;
  int64_t values[1000];
  for (size_t i = 0; i < SNE_LENGTH(values); i++) values[i] = (int64_t)(fixture_random(self) % 9);
  const sne_kind kind = SNE_STRING;
  const sne_batch rows = sne_store_rows(fixture_rows(self, &kind, 1, values, SNE_LENGTH(values)));
  const sne_buffer block = one_block(self, &rows);
  assert_in_range(block.size, rows.count, rows.count + 200);
  sne_batch batch;
  assert_ok(decode(self, &block, sne_type_of(kind), 1, &self->arena, &batch));
  assert_int_equal(batch.columns[0].dictionary_size, 9);
  assert_rows_equal(&rows, 0, &batch);
}

static void damage_is_reported_and_never_overruns(void **state) {
  fixture *self = *state;
  sne_type types[COLUMNS];
  fill_types(types);
  sne_arena arena = {.memory = &self->memory};
  for (int round = 0; round < 12; round++) {
    const sne_batch rows = varied_rows(self, 300);
    sne_buffer block = one_block(self, &rows);
    const size_t size = block.size;
    for (int trial = 0; trial < 300; trial++) {
      sne_arena_reset(&arena);
      sne_batch batch;
      const size_t position = fixture_random(self) % size;
      block.size = SNE_MAX(position, 1);
      assert_int_equal(decode(self, &block, types, COLUMNS, &arena, &batch), SNE_ERROR_CORRUPT);
      block.size = size;

      const sne_block_header header = *(sne_block_header *)block.data;
      const uint8_t byte = block.data[position];
      block.data[position] ^= (uint8_t)(1U << trial % 8);
      assert_int_equal(decode(self, &block, types, COLUMNS, &arena, &batch), SNE_ERROR_CORRUPT);
      // With a matching checksum, only the decoder's own checks and the sanitisers remain.
      ((sne_block_header *)block.data)->checksum = sne_block_checksum(block.data, size);
      const sne_status status = decode(self, &block, types, COLUMNS, &arena, &batch);
      assert_true(status == SNE_OK || status == SNE_ERROR_CORRUPT);
      block.data[position] = byte;
      *(sne_block_header *)block.data = header;
    }
  }
}

static void rows_survive_a_stream(void **state) {
  fixture *self = *state;
  const sne_batch rows = varied_rows(self, 20000);
  sne_buffer bytes = {.memory = &self->memory};
  for (uint32_t offset = 0; offset < rows.count; offset += 2000) {
    sne_batch slice;
    assert_ok(sne_batch_slice(&rows, offset, 2000, &self->arena, &slice));
    assert_ok(sne_unsafe_rows_write(&slice, &self->arena, &bytes));
  }
  assert_int_equal(bytes.size, sne_records_size(&rows) + rows.count * sizeof(int64_t));
  sne_type types[COLUMNS];
  fill_types(types);
  sne_stream stream = stream_of(self, bytes.data, bytes.size);
  uint32_t offset = 0;
  for (sne_batch batch = {.count = 1}; batch.count; offset += batch.count) {
    assert_ok(sne_unsafe_rows_next(&stream, types, COLUMNS, &self->arena, &batch));
    if (batch.count) assert_rows_equal(&rows, offset, &batch);
  }
  assert_int_equal(offset, rows.count);
}

static void rows_have_sparks_layout(void **state) {
  fixture *self = *state;
  const sne_kind layout[] = {SNE_INT, SNE_DECIMAL, SNE_STRING};
  const int64_t values[] = {-2, -129, 1234, TEST_NULL, TEST_NULL, TEST_NULL};
  const sne_batch rows = sne_store_rows(fixture_rows(self, layout, 3, values, 2));
  sne_buffer bytes = {.memory = &self->memory};
  assert_ok(sne_unsafe_rows_write(&rows, &self->arena, &bytes));
  const uint64_t full[] = {56,     0, 0xfffffffe, 32ULL << 32 | 2, 48ULL << 32 | 4,
                           0x7fff, 0, 0x34333231};
  const uint64_t empty[] = {48, 7, 0, 32ULL << 32, 0, 0, 0};
  assert_int_equal(bytes.size, sizeof full + sizeof empty);
  assert_memory_equal(bytes.data, full, sizeof full);
  assert_memory_equal(bytes.data + sizeof full, empty, sizeof empty);
}

static void decimals_keep_all_their_digits(void **state) {
  fixture *self = *state;
  sne_int128 values[4 * 126];
  for (size_t bit = 0; bit < 126; bit++) {
    const sne_int128 power = (sne_int128)1 << bit;
    memcpy(values + 4 * bit, (sne_int128[]){power, power - 1, -power, -power - 1},
           4 * sizeof power);
  }
  const sne_vector column = {sne_type_of(SNE_DECIMAL), values};
  const sne_batch rows = {&column, 1, SNE_LENGTH(values)};
  sne_batch batch;
  const sne_buffer block = one_block(self, &rows);
  assert_ok(decode(self, &block, column.type, 1, &self->arena, &batch));
  assert_memory_equal(batch.columns[0].values, values, sizeof values);

  sne_buffer bytes = {.memory = &self->memory};
  assert_ok(sne_unsafe_rows_write(&rows, &self->arena, &bytes));
  sne_bytes unread = {bytes.data, bytes.size};
  assert_ok(sne_unsafe_rows_read(&unread, column.type, 1, &self->arena, &batch));
  assert_memory_equal(batch.columns[0].values, values, sizeof values);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(integers_take_the_bytes_of_their_range),
      FIXTURE_TEST(spills_merge_small_batches_and_read_twice),
      FIXTURE_TEST(repeated_strings_become_a_dictionary),
      FIXTURE_TEST(damage_is_reported_and_never_overruns),
      FIXTURE_TEST(rows_survive_a_stream),
      FIXTURE_TEST(rows_have_sparks_layout),
      FIXTURE_TEST(decimals_keep_all_their_digits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

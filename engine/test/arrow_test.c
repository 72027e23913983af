// Arrow's layout: what is written reads back, and no damage leads a read astray.
#include "format/arrow/reader.h"
#include "format/arrow/writer.h"
#include "support/fixture.h"
#include "vector/nested.h"

#define ROWS 21U
#define COLUMNS 6U

typedef struct sample {
  sne_type types[COLUMNS];
  sne_type map_parts[2];
  sne_vector columns[COLUMNS];
  uint8_t nulls[ROWS];
  uint8_t flags[ROWS];
  int64_t decimals[ROWS];
  uint32_t offsets[ROWS + 1];
  sne_string texts[ROWS], variants[ROWS], arrays[ROWS], maps[ROWS], structs[ROWS];
} sample;

static const int variant_flags[] = {true};
static const sne_arrow_variants variants = {variant_flags, 1};

// A flag, a decimal, a string, a variant, a map of strings, and a struct of the first three.
static sne_batch make_sample(sample *self, sne_arena *arena) {
  static const char text[] = "\2\0\0\0a value and then its metadata";
  for (uint32_t row = 0; row < ROWS; row++) {
    self->nulls[row] = row % 5 == 3;
    self->flags[row] = row % 2;
    self->decimals[row] = 500 - 70 * (int64_t)row;
    self->texts[row] = sne_string_view_unpadded(text + 4, row);
    self->variants[row] = sne_string_view_unpadded(text, 6 + row);
    self->offsets[row + 1] = self->offsets[row] + row % 3;
  }
  sne_type *types = self->types;
  const sne_kind kinds[] = {SNE_BOOLEAN, SNE_DECIMAL, SNE_STRING, SNE_BINARY, SNE_MAP, SNE_STRUCT};
  const void *values[] = {self->flags,    self->decimals, self->texts,
                          self->variants, self->maps,     self->structs};
  for (uint32_t i = 0; i < COLUMNS; i++) {
    types[i] = kinds[i] == SNE_DECIMAL ? sne_type_decimal(3, 1) : *sne_type_of(kinds[i]);
    self->columns[i] = (sne_vector){&types[i], values[i], self->nulls};
  }
  self->map_parts[0] = (sne_type){SNE_ARRAY, SNE_VIEW, 16, .child_count = 1, .children = &types[2]};
  self->map_parts[1] = self->map_parts[0];
  types[4].children = self->map_parts;
  types[4].child_count = 2;
  types[5].children = types;
  types[5].child_count = 3;
  const sne_lists lists = {self->offsets, {&types[2], self->texts}};
  assert_ok(sne_arrays_pack(&lists, ROWS, arena, self->arrays));
  assert_ok(sne_maps_pack(self->arrays, self->arrays, ROWS, arena, self->maps));
  assert_ok(sne_structs_pack(&(sne_batch){self->columns, 3, ROWS}, arena, self->structs));
  return (sne_batch){self->columns, COLUMNS, ROWS};
}

static void assert_same(const sne_vector *read, const sne_vector *written, uint32_t count) {
  for (uint32_t row = 0; row < count; row++) {
    assert_int_equal(sne_vector_is_null(read, row), sne_vector_is_null(written, row));
    if (sne_vector_is_null(read, row)) continue;
    const void *left = sne_vector_at(read, row), *right = sne_vector_at(written, row);
    assert_true(read->type->storage == SNE_VIEW ? sne_string_equal(left, right)
                                                : !memcmp(left, right, read->type->width));
  }
}

static void reads_back_any_range_of_rows(void **state) {
  fixture *self = *state;
  sample made = {0};
  const sne_batch batch = make_sample(&made, &self->arena);
  for (int is_large = 0; is_large < 2; is_large++) {
    sne_buffer out = {.memory = &self->memory};
    sne_arrow_batch checked;
    assert_ok(sne_arrow_write(&batch, variants, is_large, &self->arena, &out));
    assert_ok(sne_arrow_check((sne_bytes){out.data, out.size}, made.types, COLUMNS, variants,
                              &self->arena, &checked));
    assert_int_equal(checked.count, ROWS);
    for (uint32_t first = 0; first <= ROWS; first++) {
      for (uint32_t i = 0; i < COLUMNS; i++) {
        sne_vector read;
        assert_ok(sne_arrow_read(&checked.columns[i], first, ROWS - first, &self->arena, &read));
        const sne_vector written = sne_vector_slice(&batch.columns[i], first);
        assert_same(&read, &written, ROWS - first);
      }
    }
  }
}

// Reads the whole batch, under the sanitiser's eye, unless it is refused.
static bool is_refused(sne_bytes bytes, const sne_type *types) {
  sne_memory memory = {0};
  sne_arena arena = {.memory = &memory};
  sne_buffer copy = {.memory = &memory};
  sne_arrow_batch checked;
  assert_ok(sne_buffer_append(&copy, bytes.data, bytes.size));
  const sne_status status = sne_arrow_check((sne_bytes){copy.data, copy.size}, types, COLUMNS,
                                            variants, &arena, &checked);
  assert_true(status == SNE_OK || status == SNE_ERROR_CORRUPT);
  for (uint32_t i = 0; status == SNE_OK && i < COLUMNS; i++) {
    sne_vector read;
    sne_buffer again = {.memory = &memory};
    assert_ok(sne_arrow_read(&checked.columns[i], 0, checked.count, &arena, &read));
    assert_ok(sne_arrow_write(&(sne_batch){&read, 1, checked.count}, variants, 0, &arena, &again));
  }
  sne_memory_clear(&memory);
  return status != SNE_OK;
}

static void refuses_or_reads_safely_whatever_is_damaged(void **state) {
  fixture *self = *state;
  sample made = {0};
  const sne_batch batch = make_sample(&made, &self->arena);
  for (int is_large = 0; is_large < 2; is_large++) {
    sne_buffer out = {.memory = &self->memory};
    assert_ok(sne_arrow_write(&batch, variants, is_large, &self->arena, &out));
    size_t refusals = 0;
    for (size_t at = 0; at < out.size; at++) {
      assert_true(is_refused((sne_bytes){out.data, at}, made.types));
      for (unsigned bit = 1; bit < 256; bit <<= 1) {
        out.data[at] ^= bit;
        refusals += is_refused((sne_bytes){out.data, out.size}, made.types);
        out.data[at] ^= bit;
      }
    }
    assert_in_range(refusals, out.size, 7 * out.size);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(reads_back_any_range_of_rows),
      FIXTURE_TEST(refuses_or_reads_safely_whatever_is_damaged),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

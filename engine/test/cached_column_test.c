// Columns of Spark's table cache, whole and damaged. tests/test_cache.py reads those Spark writes.
#include "format/cached_column.h"

#include "support/fixture.h"

#define ROWS 5
#define I32(value) (value), 0, 0, 0
#define I64(value) I32(value), I32(0)
#define NULL_AT_1_AND_4 I32(2), I32(1), I32(4)
#define COLUMN(...) \
  { (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}) }

typedef struct example {
  sne_kind kind;
  sne_bytes column;
  int64_t values[ROWS];  // a string's is its one byte
} example;

static const example examples[] = {
    {SNE_LONG,
     COLUMN(NULL_AT_1_AND_4, I32(0), I64(7), I64(8), I64(9)),
     {7, TEST_NULL, 8, 9, TEST_NULL}},
    {SNE_BINARY,
     COLUMN(NULL_AT_1_AND_4, I32(1), 7, I32(1), 8, I32(1), 9),
     {7, TEST_NULL, 8, 9, TEST_NULL}},
    {SNE_SHORT, COLUMN(I32(0), I32(1), 7, 0, I32(3), 8, 0, I32(2)), {7, 7, 7, 8, 8}},
    {SNE_STRING,
     COLUMN(NULL_AT_1_AND_4, I32(1), I32(1), 7, I32(2), I32(1), 8, I32(1)),
     {7, TEST_NULL, 7, 8, TEST_NULL}},
    {SNE_STRING,
     COLUMN(NULL_AT_1_AND_4, I32(2), I32(2), I32(1), 7, I32(1), 8, 1, 0, 0, 0, 1, 0),
     {8, TEST_NULL, 7, 8, TEST_NULL}},
    {SNE_BOOLEAN, COLUMN(I32(0), I32(3), I32(ROWS), 0x19), {1, 0, 0, 1, 1}},
    {SNE_INT,
     COLUMN(I32(0), I32(4), 0x80, I32(7), 1, 0xF0, 0, 0x80, I32(200)),
     {7, 8, -8, -8, 200}},
    {SNE_LONG,
     COLUMN(NULL_AT_1_AND_4, I32(5), 0x80, I64(7), 0xFF, 2),
     {7, TEST_NULL, 6, 8, TEST_NULL}},
};

// Decodes from an allocation of exactly its size, and reads every row.
static sne_status decode(sne_kind kind, sne_bytes column, int64_t *values) {
  sne_memory memory = {0};
  sne_arena arena = {.memory = &memory};
  column.data = memcpy(sne_memory_allocate(&memory, column.size), column.data, column.size);
  const sne_type *type = sne_type_of(kind);
  sne_vector vector;
  const sne_status status = sne_cached_column_decode(column, type, false, ROWS, &arena, &vector);
  for (uint32_t row = 0; status == SNE_OK && row < ROWS; row++) {
    const void *value = sne_vector_at(&vector, row);
    values[row] =
        type->storage == SNE_VIEW ? *sne_string_data(value) : sne_integer_at(value, 0, type->width);
    if (sne_vector_is_null(&vector, row)) values[row] = TEST_NULL;
  }
  sne_memory_clear(&memory);
  return status;
}

static void each_scheme_decodes(SNE_UNUSED void **state) {
  for (const example *each = examples; each < examples + SNE_LENGTH(examples); each++) {
    int64_t values[ROWS];
    assert_ok(decode(each->kind, each->column, values));
    assert_memory_equal(values, each->values, sizeof values);
  }
}

static void a_column_cut_short_is_damaged(SNE_UNUSED void **state) {
  for (const example *each = examples; each < examples + SNE_LENGTH(examples); each++) {
    for (size_t size = 0; size < each->column.size; size++) {
      int64_t values[ROWS];
      assert_int_equal(decode(each->kind, (sne_bytes){each->column.data, size}, values),
                       SNE_ERROR_CORRUPT);
    }
  }
}

static void no_changed_byte_leads_out_of_bounds(SNE_UNUSED void **state) {
  for (const example *each = examples; each < examples + SNE_LENGTH(examples); each++) {
    for (size_t change = 0; change < 256 * each->column.size; change++) {
      uint8_t bytes[64];
      memcpy(bytes, each->column.data, each->column.size);
      bytes[change / 256] = (uint8_t)change;
      int64_t values[ROWS];
      const sne_status status = decode(each->kind, (sne_bytes){bytes, each->column.size}, values);
      assert_true(status == SNE_OK || status == SNE_ERROR_CORRUPT);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_scheme_decodes),
      cmocka_unit_test(a_column_cut_short_is_damaged),
      cmocka_unit_test(no_changed_byte_leads_out_of_bounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

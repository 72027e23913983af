// What the engine's tests share: a host that keeps its streams in memory, and operators run over
// rows that a test makes.
#ifndef SNE_TEST_FIXTURE_H
#define SNE_TEST_FIXTURE_H

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "operator/operator.h"
#include "vector/store.h"

#define assert_ok(call)                                        \
  do {                                                         \
    if ((call) != SNE_OK) fail_msg("%s", sne_error_message()); \
  } while (0)

// Stands for null in the rows of a test.
#define TEST_NULL INT64_MIN

typedef struct test_file {
  sne_buffer bytes;
  size_t position;
  bool owns_bytes;  // a spill file, as opposed to a stream
} test_file;

typedef struct fixture {
  sne_host host;
  sne_memory memory;  // for the test's own use
  sne_arena arena;
  sne_context context;
  size_t memory_limit;  // of all grants together
  size_t granted;
  test_file *files;
  uint32_t file_count;
  uint64_t random_state;
} fixture;

// For cmocka_unit_test_setup_teardown. Tearing down checks that the engine holds no memory.
int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

uint64_t fixture_random(fixture *self);
// A stream of the host's with these bytes.
sne_handle fixture_stream(fixture *self, sne_bytes bytes);

// A store of the given kinds, from integers in row order. A string is its number's digits, with a
// long prefix on every third; a decimal has 128 bits.
sne_store *fixture_rows(fixture *self, const sne_kind *kinds, uint32_t column_count,
                        const int64_t *values, uint32_t row_count);
// The integer that a row's value was made from.
int64_t fixture_value(const sne_vector *column, uint32_t row);

// Makes the operator of a node, whose children give the rows of `inputs` in batches of varying
// size. Its expressions are those of `plan`, which may be NULL.
sne_operator *fixture_operator(fixture *self, Sne__Plan__Node *node, const sne_kind *output,
                               uint32_t column_count, sne_store *const *inputs,
                               uint32_t input_count, const Sne__Plan__Plan *plan);
// Runs an operator to its end.
sne_store *fixture_drain(fixture *self, sne_operator *root);

#endif

// Sorting, top-N and range search, in memory and under a budget that makes them spill.
#include "table/sort.h"

#include <math.h>

#include "support/fixture.h"
#include "table/order.h"

enum { SMALL, TEXT, WIDE, ANY, ID, COLUMNS };
static const sne_kind kinds[COLUMNS] = {SNE_BYTE, SNE_STRING, SNE_DECIMAL, SNE_LONG, SNE_INT};

typedef struct ordering {
  Sne__Plan__SortKey keys[ID];
  Sne__Plan__SortKey *pointers[ID];
  uint32_t count;
} ordering;

static sne_store *random_rows(fixture *self, uint32_t count) {
  int64_t *values = sne_arena_allocate(&self->arena, (size_t)count * COLUMNS * sizeof *values);
  for (uint32_t row = 0; row < count; row++) {
    int64_t *value = values + (size_t)row * COLUMNS;
    value[SMALL] = (int64_t)(fixture_random(self) % 5) - 2;
    value[TEXT] = (int64_t)(fixture_random(self) % 300);
    value[WIDE] = ((int64_t)(fixture_random(self) % 7) - 3) * (INT64_MAX / 3);
    value[ANY] = (int64_t)fixture_random(self) >> fixture_random(self) % 64;
    if (fixture_random(self) % 4 == 0) value[fixture_random(self) % ID] = TEST_NULL;
    value[ID] = row;
  }
  return fixture_rows(self, kinds, COLUMNS, values, count);
}

static void random_ordering(fixture *self, ordering *order) {
  const uint64_t first = fixture_random(self);
  order->count = (uint32_t)(1 + fixture_random(self) % ID);
  for (uint32_t i = 0; i < order->count; i++) {
    order->pointers[i] = &order->keys[i];
    sne__plan__sort_key__init(&order->keys[i]);
    order->keys[i].column = (uint32_t)((first + i) % ID);
    order->keys[i].descending = fixture_random(self) % 2 == 0;
    order->keys[i].nulls_first = fixture_random(self) % 2 == 0;
  }
}

static int compare(const ordering *order, const sne_store *left, uint32_t left_row,
                   const sne_store *right, uint32_t right_row) {
  sne_vector left_keys[ID], right_keys[ID];
  sne_order_side(order->pointers, order->count, left->columns, left_keys);
  sne_order_side(order->pointers, order->count, right->columns, right_keys);
  return sne_order_compare(order->pointers, order->count, left_keys, left_row, right_keys,
                           right_row);
}

static uint32_t id_of(const sne_store *rows, uint32_t row) {
  return (uint32_t)fixture_value(&rows->columns[ID], row);
}

static sne_store *run(fixture *self, Sne__Plan__Node *node, sne_store *input, bool spills) {
  sne_budget_shrink(&self->context.budget, 0);
  self->memory_limit = spills ? 0 : SIZE_MAX;
  sne_operator *root = fixture_operator(self, node, kinds, COLUMNS, &input, 1, NULL);
  sne_store *output = fixture_drain(self, root);
  assert_int_equal(root->metrics[SNE_METRIC_SPILLED_BYTES] > 0, spills);
  return output;
}

// Rows that each equal the input's row of their id, in strictly rising order, are the stable sort.
static sne_store *check_sort(fixture *self, ordering *order, sne_store *input, bool spills) {
  Sne__Plan__Sort sort = SNE__PLAN__SORT__INIT;
  sort.keys = order->pointers;
  sort.n_keys = order->count;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_SORT;
  node.sort = &sort;
  sne_store *sorted = run(self, &node, input, spills);
  assert_int_equal(sorted->count, input->count);
  for (uint32_t row = 0; row < sorted->count; row++) {
    assert_int_equal(compare(order, sorted, row, input, id_of(sorted, row)), 0);
    const int step = row ? compare(order, sorted, row - 1, sorted, row) : -1;
    assert_true(step < 0 || (step == 0 && id_of(sorted, row - 1) < id_of(sorted, row)));
  }
  return sorted;
}

static void check_top_n(fixture *self, ordering *order, sne_store *input, const sne_store *sorted,
                        uint32_t limit, bool spills) {
  Sne__Plan__TopN top_n = SNE__PLAN__TOP_N__INIT;
  top_n.keys = order->pointers;
  top_n.n_keys = order->count;
  top_n.limit = limit;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_TOP_N;
  node.top_n = &top_n;
  const sne_store *first = run(self, &node, input, spills);
  assert_int_equal(first->count, SNE_MIN(limit, sorted->count));
  for (uint32_t row = 0; row < first->count; row++) {
    assert_int_equal(id_of(first, row), id_of(sorted, row));
  }
}

static void sorts_stably_and_finds_the_first_rows(void **state) {
  static const uint32_t sizes[] = {0, 1, 2, 4, 5, 30, 1000, 9000};
  static const uint32_t limits[] = {0, 1, 100, 3000, INT32_MAX};
  for (uint32_t trial = 0; trial < 120; trial++) {
    ordering order;
    random_ordering(*state, &order);
    sne_store *input = random_rows(*state, sizes[trial % SNE_LENGTH(sizes)]);
    const sne_store *sorted = check_sort(*state, &order, input, false);
    check_top_n(*state, &order, input, sorted, limits[trial % SNE_LENGTH(limits)], false);
  }
}

static void merges_more_runs_than_fit_one_pass(void **state) {
  fixture *self = *state;
  ordering order;
  random_ordering(self, &order);
  order.count = 1;
  order.keys[0].column = TEXT;
  sne_store *input = random_rows(self, 700000);
  const sne_store *sorted = check_sort(self, &order, input, true);
  assert_true(self->file_count > 2 * 17);  // each run is a file and a stream
  check_top_n(self, &order, input, sorted, 90000, true);
}

static void check_order(fixture *self, sne_kind kind, const void *values, const uint32_t *expected,
                        uint32_t count) {
  Sne__Plan__SortKey key = SNE__PLAN__SORT_KEY__INIT;
  Sne__Plan__SortKey *keys = &key;
  const sne_vector column = {.type = sne_type_of(kind), .values = values};
  sne_buffer workspace = {.memory = &self->memory};
  const uint32_t *rows;
  assert_ok(sne_sort_rows(&keys, 1, &column, count, &self->host, &workspace, &rows));
  assert_memory_equal(rows, expected, count * sizeof *rows);
}

static void orders_special_values_as_spark_does(void **state) {
  fixture *self = *state;
  const double numbers[] = {NAN, 0.0, -INFINITY, -0.0, -NAN, INFINITY, -1e-320, 0.0, -2};
  check_order(self, SNE_DOUBLE, numbers, (uint32_t[]){2, 8, 6, 1, 3, 7, 5, 0, 4}, 9);

  const sne_int128 half = (sne_int128)1 << 63;
  const sne_int128 decimals[] = {half, -half - 1, half * 4, -1, half - 1, -half, 0};
  check_order(self, SNE_DECIMAL, decimals, (uint32_t[]){1, 5, 3, 6, 4, 0, 2}, 7);

  static const char texts[][16] = {"abcdefg", "\xff", "abcdefg", "", "abcdefg", "abcdefgh", ""};
  static const uint32_t lengths[] = {9, 1, 7, 1, 8, 8, 0};  // some end in zero bytes
  sne_string *strings = sne_arena_allocate(&self->arena, 7 * sizeof *strings);
  for (uint32_t i = 0; i < 7; i++) strings[i] = sne_string_view(texts[i], lengths[i]);
  check_order(self, SNE_STRING, strings, (uint32_t[]){6, 3, 2, 4, 0, 5, 1}, 7);
}

static uint32_t cancel_checks;

static sne_status count_cancel_check(SNE_UNUSED void *self) {
  cancel_checks++;
  return SNE_OK;
}

static void checks_for_cancellation_all_through_a_long_sort(void **state) {
  fixture *self = *state;
  const uint32_t count = 4400000, distinct = count / 2;
  int32_t *values = sne_memory_allocate(&self->memory, count * sizeof *values);
  uint32_t *expected = sne_memory_allocate(&self->memory, count * sizeof *expected);
  for (uint32_t row = 0; row < count; row++) {
    values[row] = (int32_t)((uint64_t)row * 7919 % distinct);
    expected[2 * values[row] + row / distinct] = row;
  }
  self->host.check_cancelled = count_cancel_check;
  check_order(self, SNE_INT, values, expected, count);
  assert_true(cancel_checks >= 6);
}

static void counts_the_bounds_before_each_row(void **state) {
  for (uint32_t bound_count = 0; bound_count < 20; bound_count++) {
    ordering order;
    random_ordering(*state, &order);
    const sne_store *rows = random_rows(*state, 500);
    const sne_store *bounds = check_sort(*state, &order, random_rows(*state, bound_count), false);
    sne_vector row_keys[ID], bound_keys[ID];
    uint32_t positions[500];
    sne_order_side(order.pointers, order.count, rows->columns, row_keys);
    sne_order_side(order.pointers, order.count, bounds->columns, bound_keys);
    sne_order_search(order.pointers, order.count, row_keys, rows->count, bound_keys, bound_count,
                     positions);
    for (uint32_t row = 0; row < rows->count; row++) {
      uint32_t before = 0;
      while (before < bound_count && compare(&order, bounds, before, rows, row) < 0) before++;
      assert_int_equal(positions[row], before);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(sorts_stably_and_finds_the_first_rows),
      FIXTURE_TEST(merges_more_runs_than_fit_one_pass),
      FIXTURE_TEST(orders_special_values_as_spark_does),
      FIXTURE_TEST(checks_for_cancellation_all_through_a_long_sort),
      FIXTURE_TEST(counts_the_bounds_before_each_row),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

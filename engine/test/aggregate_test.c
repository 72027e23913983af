// Grouping, in every mode of the key table, in memory and spilled.
#include <stdlib.h>

#include "support/fixture.h"

// Group `g` has the keys that this gives, which tell it from every other group.
typedef void (*key_maker)(int64_t group, int64_t *keys);

typedef struct scenario {
  sne_kind kinds[3];
  key_maker make_keys;
  uint32_t group_count;
  uint32_t row_count;
  bool is_partial;
} scenario;

static void dense_keys(int64_t group, int64_t *keys) {
  keys[0] = group % 100 ? group % 100 - 50 : TEST_NULL;
  keys[1] = group / 100;
  keys[2] = TEST_NULL;
}

static void extreme_keys(int64_t group, int64_t *keys) {
  keys[0] = group % 2 ? INT64_MAX - group : INT64_MIN + 1 + group;
  keys[1] = group % 5 ? (int64_t)((uint64_t)group * 0x9E3779B97F4A7C15U) : TEST_NULL;
  keys[2] = -group;
}

// Runs min(group), count(*) and sum(row) and checks each group, however often it comes out.
static int64_t check_groups(fixture *self, scenario test) {
  int64_t *values = calloc(test.row_count, 5 * sizeof *values);
  int64_t *counts = calloc(test.group_count, sizeof *counts);
  int64_t *sums = calloc(test.group_count, sizeof *sums);
  uint32_t distinct = 0;
  for (int64_t row = 0; row < test.row_count; row++) {
    // The range widens as rows go by, so the layout has to change.
    const int64_t group =
        (int64_t)(fixture_random(self) % SNE_MIN((uint64_t)row * 40 + 1, test.group_count));
    test.make_keys(group, values + row * 5);
    values[row * 5 + 3] = group;
    values[row * 5 + 4] = row;
    distinct += !counts[group]++;
    sums[group] += row;
  }
  const sne_kind kinds[] = {test.kinds[0], test.kinds[1], test.kinds[2],
                            SNE_LONG,      SNE_LONG,      SNE_LONG};
  sne_store *input = fixture_rows(self, kinds, 5, values, test.row_count);

  Sne__Plan__Type type = SNE__PLAN__TYPE__INIT;
  type.kind = SNE__PLAN__TYPE__KIND__LONG;
  Sne__Plan__Type *outputs = &type;
  uint32_t columns[] = {0, 1, 2, 3, 4};
  Sne__Plan__AggregateCall calls[3];
  char *names[] = {"min", "sum", "count"};
  for (size_t i = 0; i < 3; i++) {
    sne__plan__aggregate_call__init(&calls[i]);
    calls[i].name = names[i];
    calls[i].n_outputs = 1;
    calls[i].outputs = &outputs;
    calls[i].n_arguments = i < 2;
    calls[i].arguments = columns + 3 + i;
  }
  Sne__Plan__Aggregate plan = SNE__PLAN__AGGREGATE__INIT;
  plan.keys = columns;
  plan.calls = (Sne__Plan__AggregateCall *[]){&calls[0], &calls[1], &calls[2]};
  plan.n_keys = plan.n_calls = 3;
  plan.is_partial = test.is_partial;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_AGGREGATE;
  node.aggregate = &plan;
  sne_operator *aggregate = fixture_operator(self, &node, kinds, 6, &input, 1, NULL);
  const sne_store *result = fixture_drain(self, aggregate);

  if (!test.is_partial) assert_int_equal(result->count, distinct);
  for (uint32_t row = 0; row < result->count; row++) {
    const int64_t group = fixture_value(&result->columns[3], row);
    int64_t keys[3];
    test.make_keys(group, keys);
    for (size_t i = 0; i < 3; i++)
      assert_int_equal(fixture_value(&result->columns[i], row), keys[i]);
    sums[group] -= fixture_value(&result->columns[4], row);
    counts[group] -= fixture_value(&result->columns[5], row);
  }
  for (uint32_t group = 0; group < test.group_count; group++) {
    assert_true(counts[group] == 0 && sums[group] == 0);
  }
  free(values);
  free(counts);
  free(sums);
  return aggregate->metrics[SNE_METRIC_SPILLED_BYTES];
}

static void groups_by_dense_keys(void **state) {
  check_groups(*state, (scenario){{SNE_BYTE, SNE_INT, SNE_STRING}, dense_keys, 5000, 30000});
  check_groups(*state, (scenario){{SNE_LONG, SNE_STRING, SNE_INT}, dense_keys, 900000, 100000});
}

static void groups_by_keys_of_several_words(void **state) {
  check_groups(*state, (scenario){{SNE_LONG, SNE_LONG, SNE_DECIMAL}, extreme_keys, 20000, 60000});
  check_groups(*state,
               (scenario){{SNE_STRING, SNE_DECIMAL, SNE_STRING}, extreme_keys, 9000, 30000});
}

static void spills_when_memory_is_short(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  const scenario test = {{SNE_STRING, SNE_LONG, SNE_DECIMAL}, extreme_keys, 400000, 500000};
  assert_true(check_groups(self, test) > 0);
}

static void partial_groups_never_spill(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  scenario test = {{SNE_LONG, SNE_LONG, SNE_STRING}, extreme_keys, 30000, 200000, true};
  assert_int_equal(check_groups(self, test), 0);
  test.group_count = 4000000;
  assert_int_equal(check_groups(self, test), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(groups_by_dense_keys),
      FIXTURE_TEST(groups_by_keys_of_several_words),
      FIXTURE_TEST(spills_when_memory_is_short),
      FIXTURE_TEST(partial_groups_never_spill),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

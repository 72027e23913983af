// Every kind of join, by every algorithm, against the definition: in memory and spilled.
#include <stdlib.h>

#include "support/fixture.h"
#include "table/hash.h"

typedef Sne__Plan__Join__Kind join_kind;

// Each side has a key and the row's number. Keys ascend, after the nulls.
typedef struct side {
  int64_t *values;
  uint32_t count;
  sne_store *rows;
} side;

// A multiset of result rows, as their number and the sum of their hashes.
typedef struct digest {
  uint64_t count;
  uint64_t sum;
} digest;

typedef struct scenario {
  side sides[2];
  bool has_keys;
  bool has_condition;  // the left row's number is less than the right's
} scenario;

static void add_row(digest *rows, int64_t left, int64_t right) {
  rows->count++;
  rows->sum += sne_hash_word(sne_hash_word(0, (uint64_t)left), (uint64_t)right);
}

// A new key starts at about one row in `repeats`, and skips ahead by up to `step`.
static side make_side(fixture *self, sne_kind kind, uint32_t count, uint32_t repeats,
                      uint32_t step) {
  side made = {sne_arena_allocate(&self->arena, sizeof(int64_t) * 2 * count), count};
  int64_t key = 0;
  for (size_t row = 0; row < count; row++) {
    if (fixture_random(self) % repeats == 0) key += 1 + (int64_t)(fixture_random(self) % step);
    made.values[2 * row] = repeats > 1 && row < count / 50 ? TEST_NULL : key;
    made.values[2 * row + 1] = (int64_t)row;
  }
  made.rows = fixture_rows(self, (sne_kind[]){kind, SNE_LONG}, 2, made.values, count);
  return made;
}

static digest expected_rows(const scenario *test, join_kind kind) {
  const side *left = &test->sides[0];
  const side *right = &test->sides[1];
  const bool has_pairs = kind <= SNE__PLAN__JOIN__KIND__FULL_OUTER;
  bool *right_matched = calloc(right->count + 1, sizeof *right_matched);
  digest rows = {0};
  int64_t first = 0;
  for (int64_t l = 0; l < left->count; l++) {
    const int64_t key = left->values[2 * l];
    while (test->has_keys && first < right->count && right->values[2 * first] < key) first++;
    bool matched = false;
    for (int64_t r = first; r < right->count; r++) {
      if (test->has_keys && (key == TEST_NULL || right->values[2 * r] != key)) break;
      if (test->has_condition && l >= r) continue;
      matched = right_matched[r] = true;
      if (has_pairs) add_row(&rows, l, r);
    }
    const bool keeps_unmatched =
        kind == SNE__PLAN__JOIN__KIND__LEFT_OUTER || kind == SNE__PLAN__JOIN__KIND__FULL_OUTER;
    if (keeps_unmatched && !matched) add_row(&rows, l, TEST_NULL);
    if (kind == (matched ? SNE__PLAN__JOIN__KIND__LEFT_SEMI : SNE__PLAN__JOIN__KIND__LEFT_ANTI)) {
      add_row(&rows, l, l);
    }
    if (kind == SNE__PLAN__JOIN__KIND__EXISTENCE) add_row(&rows, l, matched);
  }
  if (kind == SNE__PLAN__JOIN__KIND__RIGHT_OUTER || kind == SNE__PLAN__JOIN__KIND__FULL_OUTER) {
    for (int64_t r = 0; r < right->count; r++) {
      if (!right_matched[r]) add_row(&rows, TEST_NULL, r);
    }
  }
  free(right_matched);
  return rows;
}

static const Sne__Plan__Plan *condition_plan(void) {
  static Sne__Plan__Type types[2] = {SNE__PLAN__TYPE__INIT, SNE__PLAN__TYPE__INIT};
  static Sne__Plan__Expression parts[3];
  static Sne__Plan__Expression *expressions[] = {&parts[0], &parts[1], &parts[2]};
  static uint32_t arguments[] = {0, 1};
  static Sne__Plan__Call call = SNE__PLAN__CALL__INIT;
  static Sne__Plan__Plan plan = SNE__PLAN__PLAN__INIT;
  types[0].kind = SNE__PLAN__TYPE__KIND__LONG;
  types[1].kind = SNE__PLAN__TYPE__KIND__BOOLEAN;
  call.name = "less";
  call.arguments = arguments;
  call.n_arguments = 2;
  for (uint32_t i = 0; i < 3; i++) {
    sne__plan__expression__init(&parts[i]);
    parts[i].type = &types[i == 2];
    parts[i].kind_case = SNE__PLAN__EXPRESSION__KIND_COLUMN;
    parts[i].column = 2 * i + 1;
  }
  parts[2].kind_case = SNE__PLAN__EXPRESSION__KIND_CALL;
  parts[2].call = &call;
  plan.expressions = expressions;
  plan.n_expressions = 3;
  return &plan;
}

// Returns the bytes spilled.
static int64_t check_join(fixture *self, const scenario *test, join_kind kind,
                          Sne__Plan__Join__Side build, bool merges) {
  const bool is_existence = kind == SNE__PLAN__JOIN__KIND__EXISTENCE;
  const bool has_pairs = kind <= SNE__PLAN__JOIN__KIND__FULL_OUTER;
  Sne__Plan__Join plan = SNE__PLAN__JOIN__INIT;
  plan.kind = kind;
  plan.build = build;
  plan.left_keys = plan.right_keys = (uint32_t[]){0};
  plan.n_left_keys = plan.n_right_keys = test->has_keys;
  plan.condition = (uint32_t[]){2};
  plan.n_condition = test->has_condition;
  plan.columns = (uint32_t[]){1, has_pairs ? 3 : 1 + 3 * is_existence};
  plan.n_columns = 2;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case =
      merges ? SNE__PLAN__NODE__OPERATOR_MERGE_JOIN : SNE__PLAN__NODE__OPERATOR_HASH_JOIN;
  node.hash_join = &plan;
  const sne_kind output[] = {SNE_LONG, is_existence ? SNE_BOOLEAN : SNE_LONG};
  sne_store *inputs[] = {test->sides[0].rows, test->sides[1].rows};
  sne_operator *join = fixture_operator(self, &node, output, 2, inputs, 2, condition_plan());
  sne_store *result = fixture_drain(self, join);

  const int64_t spilled = join->metrics[SNE_METRIC_SPILLED_BYTES];
  const bool keeps_left_order = !spilled && build == SNE__PLAN__JOIN__SIDE__RIGHT &&
                                kind != SNE__PLAN__JOIN__KIND__RIGHT_OUTER &&
                                kind != SNE__PLAN__JOIN__KIND__FULL_OUTER;
  digest rows = {0};
  int64_t previous = 0;
  for (uint32_t row = 0; row < result->count; row++) {
    const int64_t left = fixture_value(&result->columns[0], row);
    add_row(&rows, left, fixture_value(&result->columns[1], row));
    if (keeps_left_order && left < previous) fail_msg("row %u is out of order", row);
    previous = left;
  }
  sne_store_clear(result);
  const digest expected = expected_rows(test, kind);
  assert_int_equal(rows.count, expected.count);
  assert_int_equal(rows.sum, expected.sum);
  return spilled;
}

static void check_all_joins(fixture *self, scenario test, bool can_merge) {
  for (join_kind kind = 0; kind <= SNE__PLAN__JOIN__KIND__EXISTENCE; kind++) {
    for (int has_condition = 0; has_condition < 2; has_condition++) {
      test.has_condition = has_condition;
      for (Sne__Plan__Join__Side build = 0; build <= SNE__PLAN__JOIN__SIDE__SMALLER; build++) {
        check_join(self, &test, kind, build, false);
      }
      if (can_merge) check_join(self, &test, kind, SNE__PLAN__JOIN__SIDE__RIGHT, true);
    }
  }
}

static void joins_unique_and_repeated_keys(void **state) {
  fixture *self = *state;
  const side unique = make_side(self, SNE_INT, 5000, 1, 2);
  const side repeated = make_side(self, SNE_INT, 9000, 3, 3);
  const side empty = make_side(self, SNE_INT, 0, 1, 1);
  check_all_joins(self, (scenario){{unique, repeated}, true}, true);
  check_all_joins(self, (scenario){{repeated, unique}, true}, true);
  check_all_joins(self, (scenario){{repeated, repeated}, true}, true);
  check_all_joins(self, (scenario){{repeated, empty}, true}, true);
  check_all_joins(self, (scenario){{empty, unique}, true}, true);
}

static void joins_strings_and_wide_keys(void **state) {
  fixture *self = *state;
  const sne_kind kinds[] = {SNE_STRING, SNE_DECIMAL};
  for (size_t i = 0; i < SNE_LENGTH(kinds); i++) {
    const scenario test = {
        {make_side(self, kinds[i], 3000, 2, 2), make_side(self, kinds[i], 4000, 2, 3)}, true};
    check_all_joins(self, test, kinds[i] != SNE_STRING);
  }
}

static void joins_keys_longer_than_a_batch(void **state) {
  fixture *self = *state;
  const side few = make_side(self, SNE_LONG, 20, 3, 1);
  const side many = make_side(self, SNE_LONG, 12000, 3000, 1);
  check_all_joins(self, (scenario){{few, many}, true}, true);
  check_all_joins(self, (scenario){{many, few}, false}, false);
}

static void spills_by_partition(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  scenario test = {
      {make_side(self, SNE_LONG, 120000, 2, 2), make_side(self, SNE_LONG, 100000, 2, 3)}, true};
  for (join_kind kind = 0; kind <= SNE__PLAN__JOIN__KIND__EXISTENCE; kind++) {
    test.has_condition = kind % 2;
    assert_true(check_join(self, &test, kind, kind % 3, false) > 0);
  }
}

// Most rows of each side have one key, which no partitioning can divide. For nulls that key makes
// no pairs, and the rest are few.
static void spills_a_key_larger_than_memory(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  scenario test = {.has_keys = true};
  for (size_t i = 0; i < 2; i++) {
    side *made = &test.sides[i];
    *made = make_side(self, SNE_LONG, 200000 + 1000 * i, 2, 2);
    for (size_t row = 0; row < 190000; row++) made->values[2 * row] = TEST_NULL;
    for (size_t row = 190000; row < made->count; row++)
      made->values[2 * row] = (int64_t)(row / (2 + i) + 31667 * i);
    made->rows = fixture_rows(self, (sne_kind[]){SNE_LONG, SNE_LONG}, 2, made->values, made->count);
  }
  for (join_kind kind = 0; kind <= SNE__PLAN__JOIN__KIND__EXISTENCE; kind++) {
    assert_true(check_join(self, &test, kind, SNE__PLAN__JOIN__SIDE__RIGHT, false) > 0);
  }
}

// The build side's key 20 is larger than memory, amid keys that only one side has.
static void merges_a_key_larger_than_memory(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  side large = make_side(self, SNE_LONG, 100000, 1, 1);
  side small = make_side(self, SNE_LONG, 60, 1, 1);
  for (int64_t row = 0; row < large.count; row++) {
    large.values[2 * row] = row < 10 ? 2 * row : SNE_MAX(20, row - 99900);
  }
  for (int64_t row = 0; row < small.count; row++) small.values[2 * row] = row / 2 + 3;
  const sne_kind kinds[] = {SNE_LONG, SNE_LONG};
  large.rows = fixture_rows(self, kinds, 2, large.values, large.count);
  small.rows = fixture_rows(self, kinds, 2, small.values, small.count);
  for (join_kind kind = 0; kind <= SNE__PLAN__JOIN__KIND__EXISTENCE; kind++) {
    const bool builds_left = kind == SNE__PLAN__JOIN__KIND__RIGHT_OUTER;
    const scenario test = {
        {builds_left ? large : small, builds_left ? small : large}, true, kind % 2};
    assert_true(check_join(self, &test, kind, SNE__PLAN__JOIN__SIDE__RIGHT, true) > 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(joins_unique_and_repeated_keys),  FIXTURE_TEST(joins_strings_and_wide_keys),
      FIXTURE_TEST(joins_keys_longer_than_a_batch),  FIXTURE_TEST(spills_by_partition),
      FIXTURE_TEST(spills_a_key_larger_than_memory), FIXTURE_TEST(merges_a_key_larger_than_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// Window functions against their definitions, and a spilled partition against one in memory.
#include "support/fixture.h"

#define EDGE(kind) SNE__PLAN__FRAME_EDGE__KIND__##kind

enum { PARTITION, KEY, NUMBER, TEXT, COLUMNS };
static const sne_kind kinds[COLUMNS] = {SNE_INT, SNE_LONG, SNE_LONG, SNE_STRING};

typedef struct edge {
  Sne__Plan__FrameEdge__Kind kind;
  int64_t offset;
} edge;

static const edge frames[][2] = {
    {{EDGE(UNBOUNDED)}, {EDGE(UNBOUNDED)}},
    {{EDGE(UNBOUNDED)}, {EDGE(PEERS)}},
    {{EDGE(UNBOUNDED)}, {EDGE(ROWS), -1}},
    {{EDGE(PEERS)}, {EDGE(PEERS)}},
    {{EDGE(ROWS), -2}, {EDGE(ROWS), 1}},
    {{EDGE(ROWS), 3}, {EDGE(ROWS), 90}},
    {{EDGE(KEY_OFFSET), -30}, {EDGE(KEY_OFFSET), -2}},
    {{EDGE(PEERS)}, {EDGE(UNBOUNDED)}},
};

// The window's outputs.
enum { SUM, MAX_TEXT, SECOND_TEXT, SECOND_LAST, LAST_TEXT, ROW_NUMBER, CALLS };
static const sne_kind outputs[CALLS] = {SNE_LONG, SNE_STRING, SNE_STRING,
                                        SNE_LONG, SNE_STRING, SNE_INT};

// Sorted rows, where one in `partition_size` begins a partition.
static sne_store *random_rows(fixture *self, uint32_t count, uint32_t partition_size) {
  int64_t *values = sne_arena_allocate(&self->arena, (size_t)count * COLUMNS * sizeof *values);
  int64_t partition = 0, key = 0;
  for (uint32_t row = 0; row < count; row++) {
    int64_t *value = values + (size_t)row * COLUMNS;
    partition += fixture_random(self) % partition_size == 0;
    key += fixture_random(self) % 3 == 0;
    value[PARTITION] = partition;
    value[KEY] = key;
    value[NUMBER] = fixture_random(self) % 3 ? (int64_t)(fixture_random(self) % 999) : TEST_NULL;
    // Long texts of one length, which are ordered as their numbers, and mostly rise.
    value[TEXT] = 3 * (int64_t)(1000000 + row + fixture_random(self) % 5);
    if (fixture_random(self) % 3 == 0) value[TEXT] = TEST_NULL;
  }
  return fixture_rows(self, kinds, COLUMNS, values, count);
}

static void describe_edge(const edge *from, Sne__Plan__FrameEdge *to, Sne__Plan__Value *offset) {
  sne__plan__frame_edge__init(to);
  sne__plan__value__init(offset);
  offset->data = (ProtobufCBinaryData){sizeof from->offset, (uint8_t *)&from->offset};
  to->kind = from->kind;
  to->rows = from->offset;
  to->offset = offset;
}

typedef struct call {
  Sne__Plan__WindowCall plan;
  Sne__Plan__FramePick pick;
  Sne__Plan__Ranking ranking;
  Sne__Plan__FrameAggregate aggregate;
  Sne__Plan__AggregateCall function;
  Sne__Plan__Type type, *types;
} call;

static void describe_call(call *to, uint32_t output) {
  *to = (call){SNE__PLAN__WINDOW_CALL__INIT,
               SNE__PLAN__FRAME_PICK__INIT,
               SNE__PLAN__RANKING__INIT,
               SNE__PLAN__FRAME_AGGREGATE__INIT,
               SNE__PLAN__AGGREGATE_CALL__INIT,
               SNE__PLAN__TYPE__INIT,
               &to->type};
  to->pick.column = outputs[output] == SNE_STRING ? TEXT : NUMBER;
  if (output == ROW_NUMBER) {
    to->plan.function_case = SNE__PLAN__WINDOW_CALL__FUNCTION_RANKING;
    to->plan.ranking = &to->ranking;
  } else if (output > MAX_TEXT) {
    to->plan.function_case = SNE__PLAN__WINDOW_CALL__FUNCTION_PICK;
    to->plan.pick = &to->pick;
    to->pick.position = output == LAST_TEXT ? 1 : 2;
    to->pick.ignores_nulls = output != LAST_TEXT;
    to->pick.counts_from_end = output != SECOND_TEXT;
  } else {
    to->plan.function_case = SNE__PLAN__WINDOW_CALL__FUNCTION_AGGREGATE;
    to->plan.aggregate = &to->aggregate;
    to->aggregate.call = &to->function;
    to->aggregate.is_commutative = true;
    to->function.name = output == SUM ? "sum" : "max";
    to->function.arguments = &to->pick.column;
    to->function.outputs = &to->types;
    to->function.n_arguments = to->function.n_outputs = 1;
    to->type.kind = (Sne__Plan__Type__Kind)outputs[output];
  }
}

static sne_store *run_window(fixture *self, sne_store *input, const edge *frame, bool spills) {
  Sne__Plan__FrameEdge edges[2];
  Sne__Plan__Value offsets[2];
  call calls[CALLS];
  Sne__Plan__WindowCall *call_plans[CALLS];
  for (uint32_t i = 0; i < 2; i++) describe_edge(&frame[i], &edges[i], &offsets[i]);
  for (uint32_t i = 0; i < CALLS; i++) {
    describe_call(&calls[i], i);
    call_plans[i] = &calls[i].plan;
    call_plans[i]->start = &edges[0];
    call_plans[i]->end = &edges[1];
  }
  Sne__Plan__SortKey key = SNE__PLAN__SORT_KEY__INIT, *keys = &key;
  key.column = KEY;
  Sne__Plan__Window window = SNE__PLAN__WINDOW__INIT;
  window.partition_keys = (uint32_t[]){PARTITION};
  window.order_keys = &keys;
  window.n_partition_keys = window.n_order_keys = 1;
  window.calls = call_plans;
  window.n_calls = CALLS;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_WINDOW;
  node.window = &window;

  sne_budget_shrink(&self->context.budget, 0);
  self->memory_limit = spills ? 0 : SIZE_MAX;
  sne_operator *root = fixture_operator(self, &node, outputs, CALLS, &input, 1, NULL);
  sne_store *output = fixture_drain(self, root);
  assert_int_equal(root->metrics[SNE_METRIC_SPILLED_BYTES] > 0, spills);
  assert_int_equal(output->count, input->count);
  return output;
}

static int64_t at(const sne_store *rows, uint32_t column, uint32_t row) {
  return fixture_value(&rows->columns[column], row);
}

// How far a row is past the edge of the current row's frame.
static int64_t distance(const sne_store *input, edge side, uint32_t current, uint32_t row) {
  if (side.kind == EDGE(UNBOUNDED)) return 0;
  if (side.kind == EDGE(ROWS)) return (int64_t)row - current - side.offset;
  return at(input, KEY, row) - at(input, KEY, current) - side.offset;
}

static void check_row(const sne_store *input, const int64_t *texts, const edge *frame,
                      const sne_store *output, uint32_t current) {
  int64_t expected[CALLS] = {TEST_NULL, TEST_NULL, TEST_NULL, TEST_NULL, TEST_NULL};
  int64_t last_number = TEST_NULL, text_count = 0;
  const int64_t partition = at(input, PARTITION, current);
  uint32_t row = current;
  while (row > 0 && at(input, PARTITION, row - 1) == partition) row--;
  expected[ROW_NUMBER] = current - row + 1;
  for (; row < input->count && at(input, PARTITION, row) == partition; row++) {
    if (distance(input, frame[0], current, row) < 0) continue;
    if (distance(input, frame[1], current, row) > 0) break;
    const int64_t number = at(input, NUMBER, row);
    if (number != TEST_NULL) {
      expected[SUM] = SNE_MAX(expected[SUM], 0) + number;
      expected[SECOND_LAST] = last_number;
      last_number = number;
    }
    expected[MAX_TEXT] = SNE_MAX(expected[MAX_TEXT], texts[row]);
    if (texts[row] != TEST_NULL && ++text_count == 2) expected[SECOND_TEXT] = texts[row];
    expected[LAST_TEXT] = texts[row];
  }
  for (uint32_t i = 0; i < CALLS; i++) assert_int_equal(at(output, i, current), expected[i]);
}

static void computes_each_frame(void **state) {
  fixture *self = *state;
  for (uint32_t partition_size = 2; partition_size < 5000; partition_size *= 35) {
    sne_store *input = random_rows(self, 7000, partition_size);
    int64_t texts[7000];
    for (uint32_t row = 0; row < input->count; row++) texts[row] = at(input, TEXT, row);
    for (uint32_t frame = 0; frame < SNE_LENGTH(frames); frame++) {
      const sne_store *output = run_window(self, input, frames[frame], false);
      for (uint32_t row = 0; row < input->count; row += 1 + partition_size / 200) {
        check_row(input, texts, frames[frame], output, row);
      }
    }
  }
}

static void spills_a_large_partition(void **state) {
  fixture *self = *state;
  sne_store *input = random_rows(self, 120000, UINT32_MAX);
  // The partitions on either side stay in memory.
  int32_t *partitions = (int32_t *)input->columns[PARTITION].values;
  for (uint32_t row = 0; row < input->count; row++) partitions[row] = (row > 9) + (row > 115000);
  for (uint32_t frame = 0; frame < SNE_LENGTH(frames); frame++) {
    sne_store *spilled = run_window(self, input, frames[frame], true);
    sne_store *expected = run_window(self, input, frames[frame], false);
    for (uint32_t row = 0; row < input->count; row += 7) {
      for (uint32_t i = 0; i < CALLS; i++)
        assert_int_equal(at(spilled, i, row), at(expected, i, row));
    }
    sne_store_clear(spilled);
    sne_store_clear(expected);
  }
}

static sne_store *run_group_limit(fixture *self, sne_store *input, uint32_t limit,
                                  bool is_partial) {
  Sne__Plan__SortKey key = SNE__PLAN__SORT_KEY__INIT, *keys = &key;
  key.column = KEY;
  Sne__Plan__WindowGroupLimit plan = SNE__PLAN__WINDOW_GROUP_LIMIT__INIT;
  plan.partition_keys = (uint32_t[]){PARTITION};
  plan.order_keys = &keys;
  plan.n_partition_keys = plan.n_order_keys = 1;
  plan.ranking = SNE__PLAN__RANKING__KIND__RANK;
  plan.limit = limit;
  plan.is_partial = is_partial;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_WINDOW_GROUP_LIMIT;
  node.window_group_limit = &plan;
  return fixture_drain(self, fixture_operator(self, &node, kinds, COLUMNS, &input, 1, NULL));
}

// The input is sorted, so what a partial limit leaves is too.
static void partial_limit_gives_up_without_losing_rows(void **state) {
  fixture *self = *state;
  sne_store *input = random_rows(self, 400000, 4);
  const uint32_t expected = run_group_limit(self, input, 3, false)->count;
  for (uint32_t has_memory = 0; has_memory < 2; has_memory++) {
    sne_budget_shrink(&self->context.budget, 0);
    self->memory_limit = has_memory ? SIZE_MAX : 0;
    sne_store *candidates = run_group_limit(self, input, 3, true);
    assert_in_range(candidates->count, expected + 1, input->count - 1);
    assert_int_equal(run_group_limit(self, candidates, 3, false)->count, expected);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(computes_each_frame),
      FIXTURE_TEST(spills_a_large_partition),
      FIXTURE_TEST(partial_limit_gives_up_without_losing_rows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// What SQL cannot see of the evaluator: which rows and entries it evaluates, and how often.
#include "support/fixture.h"

#define MAX_EXPRESSIONS 16
#define POISON 13

// A plan's expressions over longs, and a host that negates a long but fails on POISON.
typedef struct bench {
  fixture *fixture;
  Sne__Plan__Plan message;
  Sne__Plan__Expression *expressions[MAX_EXPRESSIONS];
  sne_type types[MAX_EXPRESSIONS];
  sne_plan plan;
  sne_expr_scope scope;
  uint32_t host_rows;
} bench;

static void *copy_of(bench *self, const void *data, size_t size) {
  void *copy = sne_arena_allocate(&self->fixture->arena, size);
  assert_non_null(copy);
  return memcpy(copy, data, size);
}

// Every row reaches it, since the calls below divide by zero.
static sne_status negate_on_host(void *host, SNE_UNUSED uint32_t function,
                                 const sne_batch *arguments, const sne_type *type, sne_arena *arena,
                                 sne_vector *result) {
  int64_t *values;
  SNE_SCRATCH(values, arena, arguments->count);
  for (uint32_t row = 0; row < arguments->count; row++) {
    values[row] = -fixture_value(&arguments->columns[0], row);
    if (values[row] == -POISON) return SNE_FAIL(SNE_ERROR_HOST, "poison");
  }
  ((bench *)host)->host_rows += arguments->count;
  *result = (sne_vector){type, values};
  return SNE_OK;
}

static void open_bench(bench *self, void **state) {
  *self = (bench){*state, SNE__PLAN__PLAN__INIT};
  self->message.expressions = self->expressions;
  self->plan = (sne_plan){&self->message, self->types};
  self->scope = (sne_expr_scope){&self->plan, &self->fixture->memory, negate_on_host, self};
}

static uint32_t add(bench *self, sne_kind kind, Sne__Plan__Expression expression) {
  self->expressions[self->message.n_expressions] = copy_of(self, &expression, sizeof expression);
  self->types[self->message.n_expressions] = *sne_type_of(kind);
  return (uint32_t)self->message.n_expressions++;
}

static uint32_t column(bench *self) {
  return add(self, SNE_LONG,
             (Sne__Plan__Expression){.kind_case = SNE__PLAN__EXPRESSION__KIND_COLUMN});
}

static uint32_t literal(bench *self, int64_t number) {
  const Sne__Plan__Value value = {.data = {sizeof number, copy_of(self, &number, sizeof number)}};
  return add(self, SNE_LONG,
             (Sne__Plan__Expression){.kind_case = SNE__PLAN__EXPRESSION__KIND_LITERAL,
                                     .literal = copy_of(self, &value, sizeof value)});
}

static uint32_t call(bench *self, sne_kind kind, char *name, uint32_t left, uint32_t right) {
  const uint32_t arguments[] = {left, right};
  const Sne__Plan__Call message = {
      .name = name, .n_arguments = 2, .arguments = copy_of(self, arguments, sizeof arguments)};
  return add(self, kind,
             (Sne__Plan__Expression){.kind_case = SNE__PLAN__EXPRESSION__KIND_CALL,
                                     .call = copy_of(self, &message, sizeof message)});
}

static uint32_t host_call(bench *self, uint32_t argument) {
  static uint32_t function;
  const uint32_t position = call(self, SNE_LONG, "quotient", argument, literal(self, 0));
  Sne__Plan__Call *message = self->expressions[position]->call;
  message->ansi = message->can_fail = true;
  message->n_host_function = 1;
  message->host_function = &function;
  return position;
}

static sne_expr *bound(bench *self, uint32_t position) {
  sne_expr *expr = NULL;
  assert_ok(sne_expr_bind(&self->scope, position, &expr));
  return expr;
}

static sne_status evaluate(bench *self, sne_expr *expr, const sne_vector *input, uint32_t count,
                           sne_vector *result) {
  return sne_expr_evaluate(expr, &(sne_batch){input, 1, count}, &self->fixture->arena, result);
}

static void assert_values(const sne_vector *vector, const int64_t *expected, uint32_t count) {
  for (uint32_t row = 0; row < count; row++) {
    assert_int_equal(fixture_value(vector, row), expected[row]);
  }
}

static void evaluates_only_used_entries_and_each_once(void **state) {
  bench self;
  open_bench(&self, state);
  const uint32_t position = call(&self, SNE_LONG, "coalesce", host_call(&self, column(&self)), 1);
  sne_expr *expr = bound(&self, position);
  sne_vector input = {sne_type_of(SNE_LONG),      (int64_t[]){5, POISON, 7, 9},
                      (uint8_t[]){0, 1, 0, 0, 0}, (uint32_t[]){0, 1, 2, 0, 3},
                      sne_dictionary_new_id(),    3};
  sne_vector first;
  assert_ok(evaluate(&self, expr, &input, 4, &first));
  assert_values(&first, (int64_t[]){-5, 0, -7, -5}, 4);
  assert_int_equal(self.host_rows, 2);

  sne_vector grown;
  input.dictionary_size = 4;
  assert_ok(evaluate(&self, expr, &input, 5, &grown));
  assert_values(&grown, (int64_t[]){-5, 0, -7, -5, -9}, 5);
  assert_int_equal(self.host_rows, 3);
  assert_int_equal(grown.dictionary_id, first.dictionary_id);

  sne_vector other;
  input.values = (int64_t[]){1, 2, 3, 4};
  input.dictionary_id = sne_dictionary_new_id();
  assert_ok(evaluate(&self, expr, &input, 5, &other));
  assert_values(&other, (int64_t[]){-1, 0, -3, -1, -4}, 5);
  assert_int_not_equal(other.dictionary_id, first.dictionary_id);
}

static void learns_nothing_from_a_failure(void **state) {
  bench self;
  open_bench(&self, state);
  sne_expr *expr = bound(&self, host_call(&self, column(&self)));
  const sne_vector input = {sne_type_of(SNE_LONG), (int64_t[]){5, POISON},  NULL,
                            (uint32_t[]){0, 1},    sne_dictionary_new_id(), 2};
  sne_vector result;
  assert_int_equal(evaluate(&self, expr, &input, 2, &result), SNE_ERROR_HOST);
  assert_ok(evaluate(&self, expr, &input, 1, &result));
  assert_values(&result, (int64_t[]){-5}, 1);
  assert_int_equal(evaluate(&self, expr, &input, 2, &result), SNE_ERROR_HOST);
}

static void evaluates_a_shared_part_once(void **state) {
  bench self;
  open_bench(&self, state);
  const uint32_t x = column(&self);
  const uint32_t shared = host_call(&self, x);
  const uint32_t doubled = call(&self, SNE_LONG, "add", shared, shared);
  const uint32_t is_large = call(&self, SNE_BOOLEAN, "greater", x, literal(&self, 1));
  const uint32_t guarded = call(&self, SNE_LONG, "case", is_large, shared);
  sne_expr *const exprs[] = {bound(&self, doubled), bound(&self, guarded)};
  const sne_vector input = {sne_type_of(SNE_LONG), (int64_t[]){1, 2, 3}};
  sne_vector results[2];
  assert_ok(
      sne_expr_evaluate_all(exprs, 2, &(sne_batch){&input, 1, 3}, &self.fixture->arena, results));
  assert_values(&results[0], (int64_t[]){-2, -4, -6}, 3);
  assert_values(&results[1], (int64_t[]){TEST_NULL, -2, -3}, 3);
  assert_int_equal(self.host_rows, 3);
}

static void keeps_rejected_rows_from_a_condition_that_can_fail(void **state) {
  bench self;
  open_bench(&self, state);
  const uint32_t x = column(&self);
  const uint32_t guard = call(&self, SNE_BOOLEAN, "not_equal", x, literal(&self, POISON));
  const uint32_t risky = call(&self, SNE_BOOLEAN, "less", host_call(&self, x), x);
  sne_expr *expr = bound(&self, call(&self, SNE_BOOLEAN, "and", guard, risky));
  const sne_vector input = {sne_type_of(SNE_LONG), (int64_t[]){-1, POISON, 2, POISON},
                            (uint8_t[]){0, 0, 0, 1}};
  uint32_t rows[SNE_BATCH_ROWS];
  uint32_t count;
  assert_ok(sne_expr_select(expr, &(sne_batch){&input, 1, 4}, &self.fixture->arena, rows, &count));
  assert_int_equal(count, 1);
  assert_int_equal(rows[0], 2);
  assert_int_equal(self.host_rows, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(evaluates_only_used_entries_and_each_once),
      FIXTURE_TEST(learns_nothing_from_a_failure),
      FIXTURE_TEST(evaluates_a_shared_part_once),
      FIXTURE_TEST(keeps_rejected_rows_from_a_condition_that_can_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

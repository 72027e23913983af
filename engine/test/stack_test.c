// A plan of any depth either runs or is refused, on a thread with the JVM's default stack.
#include <pthread.h>

#include "support/fixture.h"

typedef struct deep_task {
  sne_task_options options;
  sne_status status;
  uint64_t row_count;
  bool names_cause;
} deep_task;

static sne_status next_stream(SNE_UNUSED void *self, SNE_UNUSED uint32_t input,
                              sne_handle *stream) {
  *stream = 0;
  return SNE_OK;
}

// One row of one column, which is true.
static sne_status read_row(SNE_UNUSED void *self, SNE_UNUSED sne_handle stream, void *buffer,
                           SNE_UNUSED size_t capacity, size_t *size) {
  const uint64_t row[] = {16, 0, 1};
  memcpy(buffer, row, sizeof row);
  *size = sizeof row;
  return SNE_OK;
}

static sne_status acquire_memory(SNE_UNUSED void *self, SNE_UNUSED size_t wanted, size_t *granted) {
  *granted = 0;
  return SNE_OK;
}

static sne_status check_cancelled(SNE_UNUSED void *self) { return SNE_OK; }

static void *run_task(void *argument) {
  deep_task *self = argument;
  const sne_host host = {.next_stream = next_stream,
                         .read = read_row,
                         .acquire_memory = acquire_memory,
                         .check_cancelled = check_cancelled};
  sne_task *task;
  sne_piece piece = {0};
  self->status = sne_task_open(&host, &self->options, &task);
  if (self->status == SNE_OK) {
    self->status = sne_task_next(task, &piece);
    sne_task_close(task);
  }
  self->row_count = piece.row_count;
  self->names_cause = strstr(sne_error_message(), "nested too deeply") != NULL;
  return NULL;
}

static void *zeroed(fixture *self, size_t size) {
  return sne_arena_allocate_zeroed(&self->arena, size);
}

// A chain of filters, each on the same chain of calls.
static sne_bytes encode_plan(fixture *self, uint32_t filters, uint32_t calls,
                             const char *function) {
  Sne__Plan__Type boolean = SNE__PLAN__TYPE__INIT, *output = &boolean;
  boolean.kind = SNE__PLAN__TYPE__KIND__BOOLEAN;
  Sne__Plan__Plan plan = SNE__PLAN__PLAN__INIT;
  plan.expressions = zeroed(self, (calls + 1) * sizeof(void *));
  plan.nodes = zeroed(self, (filters + 2) * sizeof(void *));
  for (uint32_t i = 0; i <= calls; i++) {
    Sne__Plan__Expression *expression = zeroed(self, sizeof *expression);
    sne__plan__expression__init(expression);
    expression->type = &boolean;
    expression->kind_case =
        i ? SNE__PLAN__EXPRESSION__KIND_CALL : SNE__PLAN__EXPRESSION__KIND_COLUMN;
    plan.expressions[plan.n_expressions++] = expression;
    if (!i) continue;
    Sne__Plan__Call *call = expression->call = zeroed(self, sizeof *call);
    sne__plan__call__init(call);
    call->name = (char *)function;
    call->n_arguments = 2;
    call->arguments = zeroed(self, 2 * sizeof(uint32_t));
    call->arguments[0] = i - 1;
  }
  Sne__Plan__StreamInput input = SNE__PLAN__STREAM_INPUT__INIT;
  Sne__Plan__Filter filter = SNE__PLAN__FILTER__INIT;
  Sne__Plan__RowOutput rows = SNE__PLAN__ROW_OUTPUT__INIT;
  filter.condition = calls;
  for (uint32_t i = 0; i < filters + 2; i++) {
    Sne__Plan__Node *node = plan.nodes[plan.n_nodes++] = zeroed(self, sizeof *node);
    sne__plan__node__init(node);
    node->n_output = 1;
    node->output = &output;
    node->n_children = i > 0;
    node->children = zeroed(self, sizeof(uint32_t));
    node->children[0] = i - 1;
    node->operator_case = SNE__PLAN__NODE__OPERATOR_FILTER;
    node->filter = &filter;
  }
  plan.nodes[0]->operator_case = SNE__PLAN__NODE__OPERATOR_ROW_INPUT;
  plan.nodes[0]->row_input = &input;
  plan.nodes[filters + 1]->operator_case = SNE__PLAN__NODE__OPERATOR_ROW_OUTPUT;
  plan.nodes[filters + 1]->row_output = &rows;
  uint8_t *encoded = zeroed(self, sne__plan__plan__get_packed_size(&plan));
  return (sne_bytes){encoded, sne__plan__plan__pack(&plan, encoded)};
}

static bool runs(fixture *self, uint32_t filters, uint32_t calls, const char *function) {
  deep_task task = {{{(const uint8_t *)"deep", 4}, encode_plan(self, filters, calls, function)}};
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SNE_MB);
  assert_int_equal(pthread_create(&thread, &attributes, run_task, &task), 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
  sne_release_idle(0);
  assert_true(task.status == SNE_OK ? task.row_count == 1 : task.names_cause);
  return task.status == SNE_OK;
}

static void refuses_only_what_would_overflow(void **state) {
  static const char *const functions[] = {"equal", "and", "or", "coalesce", "case"};
  for (uint32_t depth = 500; depth <= 32000; depth *= 2) {
    bool have_all_run = runs(*state, depth, 1, "equal");
    for (size_t i = 0; i < SNE_LENGTH(functions); i++) {
      have_all_run &= runs(*state, 1, depth, functions[i]);
    }
    if (depth == 500) assert_true(have_all_run);  // the deepest expression that is planned
    if (depth == 32000) assert_false(have_all_run);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(refuses_only_what_would_overflow)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

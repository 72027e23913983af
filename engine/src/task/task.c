// The public interface: a task is a tree of operators over a plan that its stage's tasks share.
#include "base/pages.h"
#include "base/shared.h"
#include "operator/reclaim.h"
#include "task/bridge.h"

#define NANOSECONDS_PER_MILLISECOND 1000000U

struct sne_task {
  sne_memory memory;  // holds the task itself, and the operators' structs
  sne_host host;
  sne_context context;
  sne_shared *plan;
  int64_t *metrics;
  sne_operator *root;
};

static sne_status decode_plan(void *encoded, sne_memory *memory, const void **object) {
  const sne_plan *plan = NULL;
  SNE_TRY(sne_plan_decode(*(const sne_bytes *)encoded, memory, &plan));
  if (!plan->message->n_nodes) return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has no nodes");
  *object = plan;
  return SNE_OK;
}

static size_t node_count(const sne_task *task) { return task->context.plan->message->n_nodes; }

static SNE_STATUS create_operators(sne_task *task, const sne_task_options *options) {
  sne_bytes encoded = options->plan;
  SNE_TRY(sne_shared_acquire(&task->host, options->plan_id, decode_plan, &encoded, &task->plan));
  task->context = (sne_context){
      .host = &task->host,
      .plan = sne_shared_object(task->plan),
      .bridge = sne_bridge_evaluate,
      .budget.host = &task->host,
      .partition = options->partition,
  };
  task->context.makes_strings = sne_plan_makes_strings(task->context.plan);
  sne_arena arena = {.memory = &task->memory};
  if (options->skipped_nodes) {
    uint8_t *skipped;
    SNE_SCRATCH(skipped, &arena, node_count(task));
    task->context.skipped_nodes = memcpy(skipped, options->skipped_nodes, node_count(task));
  }
  SNE_SCRATCH_ZEROED(task->metrics, &arena, node_count(task) * SNE_METRIC_COUNT);
  const uint32_t root = (uint32_t)node_count(task) - 1;
  SNE_TRY(sne_operator_create(&task->context, root, task->metrics, &arena, &task->root));
  if (task->root->class->next_piece) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan's last node is not an output");
}

sne_status sne_task_open(const sne_host *host, const sne_task_options *options, sne_task **opened) {
  sne_memory memory = {0};
  sne_task *task;
  SNE_NEW(task, &memory, 1);
  task->memory = memory;
  task->host = *host;
  const sne_status status = create_operators(task, options);
  if (status != SNE_OK) sne_task_close(task);
  *opened = status == SNE_OK ? task : NULL;
  return status;
}

sne_status sne_task_next(sne_task *task, sne_piece *piece) {
  return sne_operator_next_piece(task->root, piece);
}

sne_status sne_task_spill(sne_task *task, size_t wanted) {
  const size_t held = task->context.budget.used;
  SNE_TRY(sne_reclaim_for_host(&task->context, wanted));
  if (task->context.budget.used < held) sne_pages_trim();  // the host is about to use the room
  return SNE_OK;
}

void sne_task_metrics(const sne_task *task, int64_t *metrics) {
  memcpy(metrics, task->metrics, node_count(task) * SNE_METRIC_COUNT * sizeof *metrics);
}

void sne_task_close(sne_task *task) {
  if (task->root) sne_operator_close(task->root);
  sne_budget_shrink(&task->context.budget, 0);
  sne_shared_release(task->plan);
  sne_memory memory = task->memory;
  sne_memory_clear(&memory);
}

void sne_release_idle(uint32_t idle_milliseconds) {
  // Every task holds a plan, so with nothing shared the engine has been idle for that long.
  if (sne_shared_free_idle((uint64_t)idle_milliseconds * NANOSECONDS_PER_MILLISECOND)) {
    sne_pages_trim();
  }
}

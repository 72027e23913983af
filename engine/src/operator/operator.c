#include "operator/operator.h"

#include "base/stack.h"
#include "operator/classes.h"

#define CANCEL_CHECK_NANOSECONDS 50000000U

sne_status sne_operator_create(sne_context *context, uint32_t node, int64_t *metrics,
                               sne_arena *arena, sne_operator **created) {
  SNE_TRY(sne_stack_check());
  const Sne__Plan__Node *message = context->plan->message->nodes[node];
  const sne_operator_class *class = sne_operator_class_of(message);
  if (!class) return SNE_FAIL(SNE_ERROR_INTERNAL, "node %u of the plan has no operator", node);
  sne_operator *self;
  SNE_ASSIGN(self, sne_arena_allocate_zeroed(arena, class->size));
  *self = (sne_operator){
      .class = class,
      .context = context,
      .node = message,
      .types = context->plan->node_types[node],
      .column_count = (uint32_t)message->n_output,
      .memory.budget = &context->budget,
      .scratch.memory = &self->memory,
      .lasting.memory = &self->memory,
      .expressions = {.plan = context->plan,
                      .memory = &self->memory,
                      .bridge = context->bridge,
                      .bridge_self = self,
                      .partition = context->partition},
      .metrics = metrics + (size_t)node * SNE_METRIC_COUNT,
  };
  SNE_SCRATCH(self->children, arena, message->n_children);
  for (size_t i = 0; i < message->n_children; i++) {
    const uint32_t child = message->children[i];
    if (child >= node) return SNE_FAIL(SNE_ERROR_INTERNAL, "node %u precedes its child", node);
    if (context->skipped_nodes && context->skipped_nodes[child]) continue;
    SNE_TRY(
        sne_operator_create(context, child, metrics, arena, &self->children[self->child_count]));
    self->child_count++;
  }
  if (class->spill) {
    self->next_holder = context->holders;
    context->holders = self;
  }
  *created = self;
  return SNE_OK;
}

static SNE_STATUS ensure_open(sne_operator *self) {
  if (SNE_LIKELY(self->is_open)) return SNE_OK;
  self->is_open = true;
  return self->class->open ? self->class->open(self) : SNE_OK;
}

// Now and then, hears from the host whether the task was killed, and tells it what memory is held.
static SNE_STATUS consult_host(sne_context *context, uint64_t now) {
  if (SNE_LIKELY(now < context->next_cancel_check)) return SNE_OK;
  context->next_cancel_check = now + CANCEL_CHECK_NANOSECONDS;
  SNE_TRY(context->host->check_cancelled(context->host->self));
  return sne_budget_settle(&context->budget);
}

sne_status sne_operator_check_cancelled(sne_operator *self) {
  return consult_host(self->context, sne_clock_nanoseconds());
}

static SNE_STATUS run(sne_operator *self, sne_batch *batch, sne_piece *piece) {
  SNE_TRY(sne_stack_check());
  SNE_TRY(ensure_open(self));
  if (batch) return sne_batch_cut_next(self, batch);
  sne_arena_reset(&self->scratch);
  return self->class->next_piece(self, piece);
}

// Gives a batch or a piece, whichever is asked for, and keeps the metrics.
static SNE_STATUS advance(sne_operator *self, sne_batch *batch, sne_piece *piece) {
  if (self->is_closed) return SNE_OK;
  sne_context *context = self->context;
  const uint64_t attributed = context->attributed_time;
  const uint64_t start = sne_clock_nanoseconds();
  SNE_TRY(consult_host(context, start));
  SNE_TRY(context->spill_status);
  sne_operator *parent = context->running;
  if (parent && context->makes_strings) sne_batch_pace(parent, &self->cutter);
  context->running = self;
  const sne_status status = run(self, batch, piece);
  context->running = parent;
  SNE_TRY(context->spill_status);
  SNE_TRY(status);
  if (batch ? !batch->count : !piece->bytes.size) sne_operator_close(self);

  const uint64_t elapsed = sne_clock_nanoseconds() - start;
  const uint64_t below = context->attributed_time - attributed;
  context->attributed_time = attributed + elapsed;
  self->metrics[SNE_METRIC_NANOSECONDS] += (int64_t)(elapsed - below);
  self->metrics[SNE_METRIC_ROWS] += batch ? batch->count : (int64_t)piece->row_count;
  self->metrics[SNE_METRIC_PEAK_MEMORY] = (int64_t)self->memory.peak;
  return SNE_OK;
}

sne_status sne_operator_next(sne_operator *self, sne_batch *batch) {
  *batch = (sne_batch){0};
  return advance(self, batch, NULL);
}

sne_status sne_operator_next_piece(sne_operator *self, sne_piece *piece) {
  *piece = (sne_piece){0};
  return advance(self, NULL, piece);
}

sne_status sne_operator_offer_filter(sne_operator *self, uint32_t column,
                                     const sne_key_filter *filter) {
  if (self->is_closed || !self->class->take_filter) return SNE_OK;
  SNE_TRY(sne_stack_check());
  SNE_TRY(ensure_open(self));
  return self->expressions.is_volatile ? SNE_OK : self->class->take_filter(self, column, filter);
}

void sne_operator_close(sne_operator *self) {
  if (self->is_closed) return;
  self->is_closed = true;
  // Children first: they may hold this operator's filters.
  for (uint32_t i = 0; i < self->child_count; i++) sne_operator_close(self->children[i]);
  if (self->is_open && self->class->close) self->class->close(self);
  sne_expr_scope_close(&self->expressions);
  sne_memory_clear(&self->memory);
}

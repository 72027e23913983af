#include "operator/reclaim.h"

// Asks the operators that hold over `least` bytes to spill, until `wanted` of the grant is free.
static SNE_STATUS reclaim(sne_context *context, size_t wanted, size_t least) {
  sne_budget *budget = &context->budget;
  budget->is_frozen = true;
  for (sne_operator *holder = context->holders; holder; holder = holder->next_holder) {
    if (context->spill_status != SNE_OK || budget->used + wanted <= budget->granted) break;
    if (holder == context->running || holder->memory.used <= least) continue;
    context->spill_status = holder->class->spill(holder);
  }
  budget->is_frozen = false;
  return context->spill_status;
}

sne_status sne_operator_may_grow(sne_operator *self, size_t extra, bool *may_grow) {
  sne_context *context = self->context;
  SNE_TRY(sne_memory_may_grow(&self->memory, extra, may_grow));
  if (*may_grow || context->budget.is_frozen) return SNE_OK;
  SNE_TRY(reclaim(context, extra, SNE_MAX(2 * self->memory.used, SNE_MEMORY_FLOOR)));
  *may_grow = context->budget.used + extra <= context->budget.granted;
  return SNE_OK;
}

sne_status sne_reclaim_for_host(sne_context *context, size_t wanted) {
  sne_budget *budget = &context->budget;
  if (budget->is_frozen) return SNE_OK;
  SNE_TRY(reclaim(context, SNE_MIN(wanted, budget->granted), SNE_MEMORY_FLOOR));
  sne_budget_shrink(budget, budget->used);
  return SNE_OK;
}

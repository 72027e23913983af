#include "operator/row_map.h"

typedef struct trial {
  sne_expr_scope real;
  bool was_stopped;
} trial;

static bool can_fail(const sne_plan *plan, uint32_t function) {
  for (size_t i = 0; i < plan->message->n_expressions; i++) {
    const Sne__Plan__Expression *expression = plan->message->expressions[i];
    if (expression->kind_case != SNE__PLAN__EXPRESSION__KIND_CALL) continue;
    const Sne__Plan__Call *call = expression->call;
    if (call->n_host_function && call->host_function[0] == function) return call->can_fail;
  }
  return true;
}

static sne_status trial_bridge(void *self, uint32_t function, const sne_batch *arguments,
                               const sne_type *type, sne_arena *arena, sne_vector *result) {
  trial *attempt = self;
  const sne_expr_scope *real = &attempt->real;
  attempt->was_stopped = can_fail(real->plan, function);
  if (attempt->was_stopped) return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a row may fail");
  return real->bridge(real->bridge_self, function, arguments, type, arena, result);
}

// Maps the whole of the input, or else none of it.
static SNE_STATUS try_whole(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch) {
  trial attempt = {.real = self->expressions};
  self->expressions.bridge = trial_bridge;
  self->expressions.bridge_self = &attempt;
  const sne_status status = step(self, &map->input, batch);
  self->expressions.bridge = attempt.real.bridge;
  self->expressions.bridge_self = attempt.real.bridge_self;
  if (!attempt.was_stopped) return status;
  map->next_row = 0;
  return SNE_OK;
}

sne_status sne_row_map_next(sne_operator *self, sne_row_map *map, sne_row_map_step step,
                            sne_batch *batch) {
  for (;;) {
    if (map->next_row < map->input.count) {
      sne_batch row;
      SNE_TRY(sne_batch_slice(&map->input, map->next_row++, 1, &self->scratch, &row));
      SNE_TRY(step(self, &row, batch));
    } else {
      SNE_TRY(sne_operator_next(self->children[0], &map->input));
      map->next_row = map->input.count;
      if (!map->input.count) return SNE_OK;
      SNE_TRY(self->is_below_limit ? try_whole(self, map, step, batch)
                                   : step(self, &map->input, batch));
    }
    if (batch->count) return SNE_OK;
    sne_arena_reset(&self->scratch);
  }
}

void sne_row_map_mark_below(sne_operator *limit) {
  for (uint32_t i = 0; i < limit->child_count; i++) {
    sne_operator *child = limit->children[i];
    switch (child->node->operator_case) {
      case SNE__PLAN__NODE__OPERATOR_AGGREGATE:
      case SNE__PLAN__NODE__OPERATOR_SORT:
      case SNE__PLAN__NODE__OPERATOR_TOP_N: break;  // these read all their input
      default: child->is_below_limit = true; sne_row_map_mark_below(child);
    }
  }
}

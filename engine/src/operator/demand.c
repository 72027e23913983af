#include "operator/demand.h"

static bool changes_order(const sne_operator *self) {
  const Sne__Plan__Node *node = self->node;
  switch (node->operator_case) {
    case SNE__PLAN__NODE__OPERATOR_AGGREGATE: return true;
    case SNE__PLAN__NODE__OPERATOR_HASH_JOIN:
      if (!node->hash_join->shared_id.len || node->hash_join->is_rewritten) return true;
      return changes_order(self->children[node->hash_join->build == SNE__PLAN__JOIN__SIDE__LEFT]);
    case SNE__PLAN__NODE__OPERATOR_SORT:
    case SNE__PLAN__NODE__OPERATOR_TOP_N: return false;
    default:
      for (uint32_t i = 0; i < self->child_count; i++) {
        if (changes_order(self->children[i])) return true;
      }
      return false;
  }
}

static bool reads(const Sne__Plan__Plan *plan, const Sne__Plan__Node *parent,
                  const Sne__Plan__Node *child) {
  for (size_t i = 0; i < parent->n_children; i++) {
    if (parent->children[i] < plan->n_nodes && plan->nodes[parent->children[i]] == child) {
      return true;
    }
  }
  return false;
}

sne_demand sne_demand_on(const sne_operator *self) {
  const Sne__Plan__Plan *plan = self->context->plan->message;
  const Sne__Plan__Node *reader = self->node;
  // Parents come after their children, so one pass climbs to the root.
  for (size_t i = 0; i < plan->n_nodes; i++) {
    if (!reads(plan, plan->nodes[i], reader)) continue;
    reader = plan->nodes[i];
    switch (reader->operator_case) {
      case SNE__PLAN__NODE__OPERATOR_LIMIT: {
        // One without a bound stands for a limit that the host applies.
        const int64_t rows = SNE_MIN(SNE_MAX(reader->limit->limit, 1), (int64_t)SNE_BATCH_ROWS);
        return (sne_demand){true, (uint32_t)rows, changes_order(self)};
      }
      case SNE__PLAN__NODE__OPERATOR_ARROW_OUTPUT:
      case SNE__PLAN__NODE__OPERATOR_ROW_OUTPUT:
        return (sne_demand){true, SNE_BATCH_ROWS, changes_order(self)};
      case SNE__PLAN__NODE__OPERATOR_AGGREGATE:
      case SNE__PLAN__NODE__OPERATOR_SORT:
      case SNE__PLAN__NODE__OPERATOR_TOP_N: return (sne_demand){.rows = SNE_BATCH_ROWS};
      default: break;
    }
  }
  return (sne_demand){.rows = SNE_BATCH_ROWS};
}

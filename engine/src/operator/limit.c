// Limit: a range of its child's rows. It takes no filters, which would change the rows counted.
#include "operator/operator.h"

typedef struct limit {
  sne_operator base;
  uint64_t seen;
} limit;

static sne_status next(sne_operator *base, sne_batch *batch) {
  limit *self = (limit *)base;
  const Sne__Plan__Limit *plan = base->node->limit;
  const uint64_t end = plan->limit < 0 ? UINT64_MAX : (uint64_t)plan->limit;
  while (self->seen < end) {
    sne_batch input;
    SNE_TRY(sne_operator_next(base->children[0], &input));
    if (!input.count) break;
    const uint64_t start = self->seen;
    self->seen += input.count;
    const uint64_t first = SNE_MAX(start, plan->offset);
    const uint64_t last = SNE_MIN(self->seen, end);
    if (first < last) {
      return sne_batch_slice(&input, (uint32_t)(first - start), (uint32_t)(last - first),
                             &base->scratch, batch);
    }
  }
  return SNE_OK;
}

const sne_operator_class sne_limit_class = {.size = sizeof(limit), .next = next};

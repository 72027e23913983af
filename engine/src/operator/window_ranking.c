// Window functions of a row's position alone.
#include "operator/window_call.h"
#include "table/order_breaks.h"

typedef struct ranking {
  sne_window_call base;
  uint32_t dense_rank;  // of the previous row
} ranking;

// The first `size % buckets` buckets have one row more than the others.
static uint32_t bucket_of(uint32_t position, uint32_t size, uint32_t buckets) {
  const uint32_t small_size = size / buckets;
  const uint32_t large_count = size % buckets;
  return position < large_count * (small_size + 1) ? position / (small_size + 1)
                                                   : (position - large_count) / small_size;
}

static void compute_ranks(ranking *self, const sne_window_batch *current,
                          uint32_t *restrict ranks) {
  const Sne__Plan__Ranking *plan = self->base.plan->ranking;
  const uint32_t *starts = current->partition_starts;
  const uint32_t count = current->input.count;
  switch (plan->kind) {
    case SNE__PLAN__RANKING__KIND__ROW_NUMBER:
      for (uint32_t row = 0; row < count; row++)
        ranks[row] = current->first + row - starts[row] + 1;
      break;
    case SNE__PLAN__RANKING__KIND__RANK:
      for (uint32_t row = 0; row < count; row++) {
        ranks[row] = current->peer_starts[row] - starts[row] + 1;
      }
      break;
    case SNE__PLAN__RANKING__KIND__DENSE_RANK:
      for (uint32_t row = 0, rank = self->dense_rank; row < count; row++) {
        rank = current->breaks[row] == SNE_BREAK_PARTITION ? 1 : rank + current->breaks[row];
        ranks[row] = rank;
      }
      self->dense_rank = ranks[count - 1];
      break;
    default:
      for (uint32_t row = 0; row < count; row++) {
        ranks[row] = 1 + bucket_of(current->first + row - starts[row],
                                   current->partition_ends[row] - starts[row], plan->buckets);
      }
  }
}

static void compute_shares(bool is_percent_rank, const sne_window_batch *current, double *shares) {
  const uint32_t *counted_to = is_percent_rank ? current->peer_starts : current->peer_ends;
  for (uint32_t row = 0; row < current->input.count; row++) {
    const uint32_t start = current->partition_starts[row];
    const uint32_t total = current->partition_ends[row] - start - is_percent_rank;
    shares[row] = (double)(counted_to[row] - start) / SNE_MAX(total, 1);
  }
}

static sne_status compute(sne_window_call *call, const sne_window_batch *current,
                          SNE_UNUSED sne_frames frames, sne_vector *output) {
  const Sne__Plan__Ranking__Kind kind = call->plan->ranking->kind;
  const bool is_percent_rank = kind == SNE__PLAN__RANKING__KIND__PERCENT_RANK;
  if (is_percent_rank || kind == SNE__PLAN__RANKING__KIND__CUME_DIST) {
    double *shares;
    SNE_SCRATCH(shares, &call->owner->scratch, current->input.count);
    compute_shares(is_percent_rank, current, shares);
    *output = (sne_vector){.type = sne_type_of(SNE_DOUBLE), .values = shares};
  } else {
    uint32_t *ranks;
    SNE_SCRATCH(ranks, &call->owner->scratch, current->input.count);
    compute_ranks((ranking *)call, current, ranks);
    *output = (sne_vector){.type = sne_type_of(SNE_INT), .values = ranks};
  }
  return SNE_OK;
}

sne_status sne_window_ranking_new(sne_operator *owner, const Sne__Plan__WindowCall *plan,
                                  sne_window_call **call) {
  ranking *self;
  SNE_SCRATCH_ZEROED(self, &owner->lasting, 1);
  self->base =
      (sne_window_call){.owner = owner, .plan = plan, .output_count = 1, .compute = compute};
  *call = &self->base;
  return sne_window_rows_init(&self->base.arguments, owner, NULL, 0);
}

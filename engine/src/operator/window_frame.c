#include "operator/window_frame.h"

#include "function/passes.h"
#include "table/order.h"

sne_status sne_frame_edge_init(sne_frame_edge *edge, sne_operator *owner,
                               const Sne__Plan__FrameEdge *plan, bool is_end) {
  *edge = (sne_frame_edge){.plan = plan, .is_end = is_end};
  if (plan->kind < SNE__PLAN__FRAME_EDGE__KIND__KEY_OFFSET) {
    return sne_window_rows_init(&edge->keys, owner, NULL, 0);
  }
  edge->key = owner->node->window->order_keys[0];
  SNE_TRY(sne_window_rows_init(&edge->keys, owner, &edge->key->column, 1));
  if (plan->kind == SNE__PLAN__FRAME_EDGE__KIND__KEY_OFFSET) {
    sne_vector offset;
    SNE_TRY(sne_plan_value(plan->offset, edge->keys.types, 1, &owner->lasting, &offset));
    edge->offset = sne_exact_at(&offset, 0);
  }
  return SNE_OK;
}

// Adds the offset to each current key. Integers wrap, as Spark's do. A decimal sum may have a digit
// more than its type, which always fits a short one; a long one saturates, past every key.
static sne_status add_offset(const sne_frame_edge *edge, const sne_batch *input,
                             sne_vector *reaches, uint8_t *overflows) {
  const sne_vector *keys = &input->columns[edge->key->column];
  const size_t width = keys->type->width;
  const sne_int128 saturated = sne_powers_of_ten[SNE_MAX_PRECISION];
  uint8_t *sums;
  SNE_SCRATCH(sums, &edge->keys.owner->scratch, input->count * width + sizeof(sne_int128));
  *reaches = (sne_vector){.type = keys->type, .values = sums, .nulls = keys->nulls};
  for (uint32_t row = 0; row < input->count; row++) {
    sne_int128 sum;
    if (__builtin_add_overflow(sne_exact_at(keys, row), edge->offset, &sum)) {
      sum = edge->offset < 0 ? -saturated : saturated;
    }
    memcpy(sums + row * width, &sum, sizeof sum);  // the next row overwrites the high bytes
    overflows[row] = sne_exact_at(reaches, row) != sum && !sne_vector_is_null(keys, row);
  }
  return SNE_OK;
}

static sne_status raise_overflow(const sne_frame_edge *edge, const sne_batch *input, uint32_t row) {
  sne_operator *owner = edge->keys.owner;
  const sne_vector key = sne_vector_slice(&input->columns[edge->key->column], row);
  sne_vector result;
  return owner->context->bridge(owner, edge->plan->host_function[0], &(sne_batch){&key, 1, 1},
                                key.type, &owner->scratch, &result);
}

// Moves an edge on, as Spark does, while the key there is before the current row's reach; an end
// also passes keys that equal it. It stops at the row's limit.
static sne_status find_by_key(sne_frame_edge *edge, const sne_window_batch *current,
                              const uint32_t *limits, uint32_t *edges) {
  sne_window_rows *keys = &edge->keys;
  uint8_t overflows[SNE_BATCH_ROWS];
  sne_vector reaches;
  if (edge->plan->kind == SNE__PLAN__FRAME_EDGE__KIND__KEY_OFFSET) {
    SNE_TRY(add_offset(edge, &current->input, &reaches, overflows));
  } else {
    reaches = current->input.columns[edge->plan->column];
    memset(overflows, 0, current->input.count);
  }
  for (uint32_t row = 0; row < current->input.count; row++) {
    keys->released = SNE_MAX(keys->released, current->partition_starts[row]);
    if (overflows[row] && edge->plan->n_host_function && keys->released < limits[row]) {
      SNE_TRY(raise_overflow(edge, &current->input, row));
    }
    for (; keys->released < limits[row]; keys->released++) {
      SNE_TRY(sne_window_rows_load(keys, keys->released + 1));
      const int order = sne_order_compare(&edge->key, 1, keys->columns,
                                          keys->released - keys->first, &reaches, row);
      if (order >= (int)edge->is_end) break;
    }
    edges[row] = keys->released;
  }
  return SNE_OK;
}

static sne_status find_edges(sne_frame_edge *edge, const sne_window_batch *current,
                             const uint32_t *limits, const uint32_t **found) {
  const uint32_t count = current->input.count;
  if (edge->plan->kind == SNE__PLAN__FRAME_EDGE__KIND__UNBOUNDED) {
    *found = edge->is_end ? current->partition_ends : current->partition_starts;
    return SNE_OK;
  }
  uint32_t *edges;
  SNE_SCRATCH(edges, &edge->keys.owner->scratch, count);
  *found = edges;
  if (edge->plan->kind == SNE__PLAN__FRAME_EDGE__KIND__PEERS) {
    const uint32_t *peers = edge->is_end ? current->peer_ends : current->peer_starts;
    for (uint32_t row = 0; row < count; row++) edges[row] = SNE_MIN(peers[row], limits[row]);
  } else if (edge->plan->kind == SNE__PLAN__FRAME_EDGE__KIND__ROWS) {
    const int64_t first = edge->plan->rows + current->first + edge->is_end;
    for (uint32_t row = 0; row < count; row++) {
      const int64_t in_partition = SNE_MAX(first + row, (int64_t)current->partition_starts[row]);
      edges[row] = (uint32_t)SNE_MIN(in_partition, (int64_t)limits[row]);
    }
  } else {
    SNE_TRY(find_by_key(edge, current, limits, edges));
  }
  return SNE_OK;
}

sne_status sne_frames_find(sne_frame_edge *start, sne_frame_edge *end,
                           const sne_window_batch *current, sne_frames *frames) {
  SNE_TRY(find_edges(end, current, current->partition_ends, &frames->ends));
  return find_edges(start, current, frames->ends, &frames->starts);
}

#include "operator/sort_merge.h"

#include "table/order.h"

sne_status sne_sort_merge_init(sne_sort_merge *merge, sne_operator *owner,
                               Sne__Plan__SortKey *const *keys, uint32_t key_count) {
  *merge = (sne_sort_merge){.keys = keys, .key_count = key_count};
  for (uint32_t i = 0; i < SNE_MERGE_WIDTH; i++) {
    SNE_SCRATCH(merge->inputs[i].keys, &owner->lasting, key_count);
  }
  return SNE_OK;
}

void sne_sort_merge_start(sne_sort_merge *merge, sne_spill **runs, uint32_t run_count) {
  sne_sort_merge_close(merge);
  for (uint32_t i = 0; i < run_count; i++) {
    merge->inputs[i] = (sne_merge_input){.run = runs[i], .keys = merge->inputs[i].keys};
    runs[i] = NULL;
  }
}

static void close_input(sne_merge_input *input) {
  sne_spill_free(input->run);
  input->run = NULL;
}

void sne_sort_merge_close(sne_sort_merge *merge) {
  for (uint32_t i = 0; i < SNE_MERGE_WIDTH; i++) close_input(&merge->inputs[i]);
}

static sne_status refill(const sne_sort_merge *merge, sne_merge_input *input) {
  if (!input->run || input->taken < input->batch.count) return SNE_OK;
  SNE_TRY(sne_spill_read(input->run, &input->batch));
  input->taken = 0;
  if (input->batch.count) {
    sne_order_side(merge->keys, merge->key_count, input->batch.columns, input->keys);
  } else {
    close_input(input);
  }
  return SNE_OK;
}

// Whether a row comes no later than the last row in the batch of `bound`.
static bool is_within(const sne_sort_merge *merge, const sne_merge_input *input, uint32_t row,
                      const sne_merge_input *bound) {
  const int order = sne_order_compare(merge->keys, merge->key_count, input->keys, row, bound->keys,
                                      bound->batch.count - 1);
  return order ? order < 0 : input <= bound;
}

static uint32_t find_end(const sne_sort_merge *merge, const sne_merge_input *input,
                         const sne_merge_input *bound) {
  uint32_t low = input->taken, high = input->batch.count;
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    if (is_within(merge, input, middle, bound)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// No row yet unread comes before the end of the batch that ends first, so take all rows up to that.
sne_status sne_sort_merge_take(sne_sort_merge *merge, sne_arena *scratch, sne_store *rows) {
  const sne_merge_input *bound = NULL;
  for (uint32_t i = 0; i < SNE_MERGE_WIDTH; i++) {
    sne_merge_input *input = &merge->inputs[i];
    SNE_TRY(refill(merge, input));
    if (input->run && (!bound || is_within(merge, input, input->batch.count - 1, bound))) {
      bound = input;
    }
  }
  for (uint32_t i = 0; bound && i < SNE_MERGE_WIDTH; i++) {
    sne_merge_input *input = &merge->inputs[i];
    if (!input->run) continue;
    const uint32_t end = find_end(merge, input, bound);
    if (end == input->taken) continue;
    sne_batch slice;
    SNE_TRY(sne_batch_slice(&input->batch, input->taken, end - input->taken, scratch, &slice));
    SNE_TRY(sne_store_append(rows, &slice));
    input->taken = end;
  }
  return SNE_OK;
}

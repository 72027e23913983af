#include "operator/groups.h"

#include "vector/selection.h"

static SNE_STATUS extend_states(sne_groups *groups, uint32_t count) {
  const size_t extra = (count - groups->count) * groups->state_size;
  SNE_TRY(sne_buffer_reserve(&groups->states, extra));
  memset(groups->states.data + groups->states.size, 0, extra);
  groups->states.size += extra;
  groups->count = count;
  return SNE_OK;
}

sne_status sne_groups_init(sne_groups *groups, sne_operator *owner) {
  const Sne__Plan__Aggregate *plan = owner->node->aggregate;
  *groups = (sne_groups){.owner = owner,
                         .key_count = (uint32_t)plan->n_keys,
                         .call_count = (uint32_t)plan->n_calls,
                         .states.memory = &owner->memory,
                         .heap.memory = &owner->memory};
  SNE_SCRATCH(groups->calls, &owner->lasting, groups->call_count);
  for (uint32_t i = 0; i < groups->call_count; i++) {
    SNE_TRY(sne_aggregate_bind(&groups->calls[i], plan->calls[i], owner->context->host,
                               &owner->lasting, &groups->heap));
    groups->state_size += groups->calls[i].state_size;
  }
  return groups->key_count ? SNE_OK : extend_states(groups, 1);
}

void sne_groups_clear(sne_groups *groups) {
  sne_key_table_free(groups->keys);
  groups->keys = NULL;
  groups->count = 0;
  sne_buffer_free(&groups->states);
  sne_arena_free(&groups->heap);
}

// Gives the states of a batch of keys, starting new ones as needed.
static SNE_STATUS find_states(sne_groups *groups, const sne_batch *keys, sne_arena *scratch,
                              sne_states *states) {
  uint32_t *numbers = NULL;
  if (groups->key_count) {
    sne_operator *owner = groups->owner;
    if (!groups->keys) {
      SNE_TRY(sne_key_table_new(&owner->memory, owner->types, groups->key_count, &groups->keys));
    }
    SNE_SCRATCH(numbers, scratch, keys->count);
    SNE_TRY(sne_key_table_insert(groups->keys, keys, scratch, numbers));
    SNE_TRY(extend_states(groups, sne_key_table_count(groups->keys)));
  }
  *states = (sne_states){groups->states.data, groups->state_size, numbers};
  return SNE_OK;
}

static SNE_STATUS update(const sne_groups *groups, const sne_batch *input, sne_states states,
                         sne_arena *scratch) {
  // A column that several calls read is flattened once.
  sne_vector *columns;
  SNE_SCRATCH(columns, scratch, input->column_count);
  for (uint32_t i = 0; i < input->column_count; i++) columns[i] = input->columns[i];
  const sne_batch flattened = {columns, input->column_count, input->count};
  for (uint32_t i = 0; i < groups->call_count; i++) {
    const sne_aggregate *call = &groups->calls[i];
    for (size_t a = 0; !call->plan->n_filter && a < call->plan->n_arguments; a++) {
      sne_vector *argument = &columns[call->plan->arguments[a]];
      SNE_TRY(sne_vector_flatten(argument, input->count, scratch, argument));
    }
    SNE_TRY(sne_aggregate_add(call, &flattened, states, scratch));
    states.base += call->state_size;
  }
  return SNE_OK;
}

static SNE_STATUS keys_of(const sne_groups *groups, const sne_batch *input, sne_arena *scratch,
                          sne_batch *keys) {
  return sne_batch_project(input, groups->owner->node->aggregate->keys, groups->key_count, scratch,
                           keys);
}

sne_status sne_groups_add(sne_groups *groups, const sne_batch *input, sne_arena *scratch) {
  sne_batch keys;
  sne_states states;
  SNE_TRY(keys_of(groups, input, scratch, &keys));
  SNE_TRY(find_states(groups, &keys, scratch, &states));
  return update(groups, input, states, scratch);
}

static SNE_STATUS merge(const sne_groups *groups, const sne_batch *earlier, sne_states states,
                        sne_arena *scratch) {
  const uint32_t count = earlier->count;
  const sne_vector *columns = earlier->columns + groups->key_count;
  for (uint32_t i = 0; i < groups->call_count; i++) {
    const sne_aggregate *call = &groups->calls[i];
    sne_batch arguments = {columns, call->output_count, count};
    SNE_TRY(sne_batch_flatten(&arguments, scratch, &arguments));
    SNE_TRY(call->function->merge(call, arguments.columns, count, states));
    columns += call->output_count;
    states.base += call->state_size;
  }
  return SNE_OK;
}

sne_status sne_groups_merge(sne_groups *groups, const sne_batch *earlier, sne_arena *scratch) {
  const sne_batch keys = {earlier->columns, groups->key_count, earlier->count};
  sne_states states;
  SNE_TRY(find_states(groups, &keys, scratch, &states));
  return merge(groups, earlier, states, scratch);
}

// Fills the columns after the keys from consecutive states.
static SNE_STATUS finish(const sne_groups *groups, uint8_t *first_state, uint32_t count,
                         sne_arena *scratch, sne_vector *columns, sne_batch *output) {
  *output = (sne_batch){columns, groups->owner->column_count, count};
  sne_states states = {first_state, groups->state_size};
  columns += groups->key_count;
  for (uint32_t i = 0; i < groups->call_count; i++) {
    const sne_aggregate *call = &groups->calls[i];
    SNE_TRY(call->function->finish(call, states, count, scratch, columns));
    columns += call->output_count;
    states.base += call->state_size;
  }
  return SNE_OK;
}

sne_status sne_groups_read(const sne_groups *groups, uint32_t first, sne_arena *scratch,
                           sne_batch *output) {
  // Finishing copies what the states point to.
  const size_t fitting = SNE_BATCH_BYTES * groups->count / (groups->heap.size + 1) + 1;
  const uint32_t count = (uint32_t)SNE_MIN(SNE_MIN(SNE_BATCH_ROWS, groups->count - first), fitting);
  sne_vector *columns;
  SNE_SCRATCH(columns, scratch, groups->owner->column_count);
  if (groups->keys) SNE_TRY(sne_key_table_keys(groups->keys, first, count, scratch, columns));
  return finish(groups, groups->states.data + first * groups->state_size, count, scratch, columns,
                output);
}

sne_status sne_groups_compact(sne_groups *groups) {
  sne_arena scratch = {.memory = groups->heap.memory};
  sne_batch row;
  SNE_TRY(sne_groups_read(groups, 0, &scratch, &row));
  if (sne_batch_string_bytes(&row) < groups->heap.size / 4) {
    sne_arena old_heap = groups->heap;
    groups->heap = (sne_arena){.memory = old_heap.memory};
    memset(groups->states.data, 0, groups->state_size);
    SNE_TRY(merge(groups, &row, (sne_states){groups->states.data, groups->state_size}, &scratch));
    sne_arena_free(&old_heap);
  }
  sne_arena_free(&scratch);
  return SNE_OK;
}

sne_status sne_groups_bypass(sne_groups *groups, const sne_batch *input, sne_arena *scratch,
                             sne_batch *output) {
  sne_arena_reset(&groups->heap);
  sne_vector *columns;
  uint8_t *states;
  SNE_SCRATCH(columns, scratch, groups->owner->column_count);
  SNE_SCRATCH_ZEROED(states, scratch, input->count * groups->state_size);
  const uint32_t *keys = groups->owner->node->aggregate->keys;
  for (uint32_t i = 0; i < groups->key_count; i++) columns[i] = input->columns[keys[i]];
  SNE_TRY(update(groups, input, (sne_states){states, groups->state_size, sne_all_rows()}, scratch));
  return finish(groups, states, input->count, scratch, columns, output);
}

#include "function/aggregate/aggregate.h"

#include "vector/selection.h"

// clang-format off
#define FUNCTIONS(X) \
  X(count) X(sum) X(try_sum) X(decimal_sum) X(bits) X(moments) X(covariance) \
  X(min) X(max) X(extreme_by) X(first) X(last) \
  X(collect_list) X(collect_set) X(frequencies) X(quantiles) X(hyperloglog) X(bloom_filter)
// clang-format on

#define DECLARE(name) extern const sne_aggregate_function sne_##name##_aggregate;
FUNCTIONS(DECLARE)

#define ROW(name) &sne_##name##_aggregate,
static const sne_aggregate_function *const functions[] = {FUNCTIONS(ROW)};

sne_status sne_aggregate_bind(sne_aggregate *aggregate, const Sne__Plan__AggregateCall *plan,
                              const sne_host *host, sne_arena *arena, sne_arena *heap) {
  *aggregate = (sne_aggregate){
      .plan = plan, .output_count = (uint32_t)plan->n_outputs, .host = host, .heap = heap};
  SNE_TRY(sne_plan_types(plan->outputs, plan->n_outputs, arena, &aggregate->outputs));
  for (size_t i = 0; i < SNE_LENGTH(functions); i++) {
    if (strcmp(functions[i]->name, plan->name) != 0) continue;
    aggregate->function = functions[i];
    aggregate->state_size = functions[i]->state_size(aggregate);
    return SNE_OK;
  }
  return SNE_FAIL(SNE_ERROR_INTERNAL, "there is no aggregate function %s", plan->name);
}

// Narrows the arguments and their groups to the rows where a boolean column is true.
static SNE_STATUS apply_filter(const sne_vector *filter, sne_arena *scratch, sne_batch *arguments,
                               sne_states *states) {
  const uint32_t count = arguments->count;
  sne_vector flat;
  uint32_t *rows;
  SNE_TRY(sne_vector_flatten(filter, count, scratch, &flat));
  SNE_SCRATCH(rows, scratch, count);
  const uint8_t *is_true = flat.values;
  const uint8_t *nulls = sne_flags_or_none(flat.nulls);
  uint8_t passes[SNE_BATCH_ROWS];
  for (uint32_t row = 0; row < count; row++) passes[row] = is_true[row] & ~nulls[row];
  const uint32_t passed = sne_flags_to_rows(passes, count, true, rows);
  if (passed == count) return SNE_OK;
  if (states->groups) {
    uint32_t *groups;
    SNE_SCRATCH(groups, scratch, passed);
    sne_gather(states->groups, sizeof *groups, rows, passed, groups);
    states->groups = groups;
  }
  return sne_batch_select(arguments, rows, passed, scratch, arguments);
}

sne_status sne_aggregate_add(const sne_aggregate *aggregate, const sne_batch *input,
                             sne_states states, sne_arena *scratch) {
  const Sne__Plan__AggregateCall *plan = aggregate->plan;
  sne_batch arguments;
  SNE_TRY(
      sne_batch_project(input, plan->arguments, (uint32_t)plan->n_arguments, scratch, &arguments));
  if (plan->n_filter) {
    SNE_TRY(apply_filter(&input->columns[plan->filter[0]], scratch, &arguments, &states));
  }
  if (!arguments.count) return SNE_OK;
  SNE_TRY(sne_batch_flatten(&arguments, scratch, &arguments));
  const sne_aggregate_step step =
      plan->merges ? aggregate->function->merge : aggregate->function->update;
  return step(aggregate, arguments.columns, arguments.count, states);
}

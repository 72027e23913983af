#include "function/apply.h"

#include "vector/selection.h"

static SNE_STATUS run_batches(const sne_binding *binding, const sne_batch *arguments,
                              sne_arena *scratch, uint8_t *values, uint8_t *nulls,
                              uint8_t *deferred) {
  const size_t width = binding->type->width;
  sne_vector *slices;
  SNE_SCRATCH(slices, scratch, arguments->column_count);
  for (size_t first = 0; first < arguments->count; first += SNE_BATCH_ROWS) {
    const uint32_t count = (uint32_t)SNE_MIN(arguments->count - first, SNE_BATCH_ROWS);
    sne_call call = {binding->plan, binding->type,  slices,  arguments->column_count,
                     count,         binding->state, scratch, values + first * width};
    for (uint32_t i = 0; i < arguments->column_count; i++) {
      const sne_vector *argument = &arguments->columns[i];
      slices[i] = sne_vector_slice(argument, argument->is_constant ? 0 : (uint32_t)first);
      SNE_TRY(sne_flags_union(call.nulls, slices[i].nulls, count, scratch, &call.nulls));
    }
    if (binding->kernel) SNE_TRY(binding->kernel(&call));
    memmove(values + first * width, call.values, count * width);
    for (uint32_t row = 0; row < count; row++) {
      nulls[first + row] = call.nulls && call.nulls[row];
      deferred[first + row] =
          !nulls[first + row] && (!binding->kernel || (call.deferred && call.deferred[row]));
    }
  }
  return SNE_OK;
}

sne_status sne_function_apply(const Sne__Plan__Call *plan, const sne_batch *arguments,
                              const sne_type *type, sne_arena *scratch, sne_vector *result,
                              const uint8_t **deferred) {
  uint8_t *values, *nulls, *flags;
  SNE_SCRATCH_ZEROED(values, scratch, (size_t)arguments->count * type->width);
  SNE_SCRATCH(nulls, scratch, arguments->count);
  SNE_SCRATCH(flags, scratch, arguments->count);
  *result = (sne_vector){type, values, nulls};
  *deferred = flags;

  const sne_function *function = sne_function_find(plan->name);
  sne_memory memory = {.budget = scratch->memory->budget};
  sne_binding binding = {
      plan, type, arguments->columns, arguments->column_count, &memory, function->kernel};
  sne_status status = function->bind ? function->bind(&binding) : SNE_OK;
  if (status == SNE_OK) status = run_batches(&binding, arguments, scratch, values, nulls, flags);
  if (binding.destroy) binding.destroy(binding.state);
  sne_memory_clear(&memory);
  return status;
}

#include "function/json/conversion.h"

sne_status sne_json_conversion_begin(sne_json_conversion *conversion, sne_call *call) {
  *conversion = (sne_json_conversion){call->plan, call->scratch, call->plan->tables,
                                      .writer = {call->scratch}};
  return sne_call_deferred(call, &conversion->deferred);
}

sne_status sne_json_convert_with(sne_json_conversion *conversion, const char *function,
                                 const sne_batch *arguments, const uint32_t *rows,
                                 const sne_type *type, sne_vector *result) {
  const size_t name_count = (size_t)conversion->plan->options[0];
  // Only a timestamp has a zone, and only a pattern has no option.
  const bool has_zone =
      type->kind == SNE_TIMESTAMP || arguments->columns->type->kind == SNE_TIMESTAMP;
  int64_t option = 0;
  Sne__Plan__Call plan = SNE__PLAN__CALL__INIT;
  plan.name = (char *)function;
  plan.ansi = true;
  plan.n_options = arguments->column_count == 1;
  plan.options = &option;
  plan.n_tables = has_zone ? conversion->plan->n_tables - name_count : 0;
  plan.tables = plan.n_tables ? conversion->plan->tables + name_count : NULL;
  const uint8_t *deferred;
  SNE_TRY(sne_function_apply(&plan, arguments, type, conversion->scratch, result, &deferred));
  for (uint32_t i = 0; i < arguments->count; i++) conversion->deferred[rows[i]] |= deferred[i];
  return SNE_OK;
}

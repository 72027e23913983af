// Making a struct, and taking one of its fields.
#include "function/function.h"
#include "vector/nested.h"

static sne_status named_struct(sne_call *call) {
  const sne_batch fields = {call->arguments, call->argument_count, call->count};
  return sne_structs_pack(&fields, call->scratch, call->values);
}

// The option is the field's position.
static sne_status struct_field(sne_call *call) {
  sne_vector field;
  SNE_TRY(sne_structs_field(&call->arguments[0], (uint32_t)call->plan->options[0], call->count,
                            call->scratch, &field));
  call->values = (void *)field.values;
  call->nulls = field.nulls;
  return SNE_OK;
}

const sne_function sne_struct_functions[] = {
    {"named_struct", named_struct, .handles_nulls = true},
    {"struct_field", struct_field},
    {0},
};

// Structs, as far as merged scalar subqueries need them.
#include "function/function.h"
#include "vector/selection.h"

static sne_status named_struct(sne_call *call) {
  memcpy(call->values, sne_all_rows(), call->count * sizeof(uint32_t));
  call->children = call->arguments;
  return SNE_OK;
}

const sne_function sne_struct_functions[] = {
    {"named_struct", named_struct, .handles_nulls = true, .is_cheap = true},
    {0},
};

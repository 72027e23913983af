#include "function/function.h"

// clang-format off
#define FAMILIES(X) \
  X(comparison) X(set) X(arithmetic) X(decimal) X(rescale) X(floating) X(math) X(struct) \
  X(string) X(like) X(letter_case) X(regex) X(url) \
  X(time) X(date_format) X(time_cast) X(text_cast) X(hash)
// clang-format on

#define DECLARE(name) extern const sne_function sne_##name##_functions[];
FAMILIES(DECLARE)

#define ROW(name) sne_##name##_functions,
static const sne_function *const families[] = {FAMILIES(ROW)};

const sne_function *sne_function_find(const char *name) {
  for (size_t i = 0; i < SNE_LENGTH(families); i++) {
    for (const sne_function *function = families[i]; function->name; function++) {
      if (strcmp(function->name, name) == 0) return function;
    }
  }
  return NULL;
}

sne_status sne_call_nulls(sne_call *call, uint8_t **nulls) {
  if (!call->own_nulls || call->nulls != call->own_nulls) {
    SNE_SCRATCH_ZEROED(call->own_nulls, call->scratch, call->count);
    if (call->nulls) memcpy(call->own_nulls, call->nulls, call->count);
    call->nulls = call->own_nulls;
  }
  *nulls = call->own_nulls;
  return SNE_OK;
}

sne_status sne_call_deferred(sne_call *call, uint8_t **deferred) {
  if (!call->deferred) SNE_SCRATCH_ZEROED(call->deferred, call->scratch, call->count);
  *deferred = call->deferred;
  return SNE_OK;
}

sne_status sne_call_invalid(sne_call *call, uint8_t **invalid) {
  return call->plan->ansi ? sne_call_deferred(call, invalid) : sne_call_nulls(call, invalid);
}

#include "function/function.h"

#define FOLDERS(X) X(number) X(cast) X(text) X(time) X(hash) X(nested) X(json) X(aggregate)

#define DECLARE(name) extern const sne_function *const sne_##name##_families[];
FOLDERS(DECLARE)

#define ROW(name) sne_##name##_families,
static const sne_function *const *const folders[] = {FOLDERS(ROW)};

// The expression bridge: with no kernel, every row goes to Spark.
static const sne_function spark = {"spark", .handles_nulls = true};

const sne_function *sne_function_find(const char *name) {
  for (size_t i = 0; i < SNE_LENGTH(folders); i++) {
    for (const sne_function *const *family = folders[i]; *family; family++) {
      for (const sne_function *function = *family; function->name; function++) {
        if (strcmp(function->name, name) == 0) return function;
      }
    }
  }
  return strcmp(spark.name, name) == 0 ? &spark : NULL;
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

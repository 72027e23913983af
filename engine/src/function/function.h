// Scalar functions. A function is a row in its family's table and a kernel: a loop over flat,
// dense arguments. Selections, dictionaries and null propagation are the evaluator's business.
//
// A kernel never raises a query's error. It defers the row, and Spark's own form of the function
// evaluates it: that gives Spark's error, with its class, message and position, or Spark's result
// for an input with no exact native path. Deferring is always right, and slow.
#ifndef SNE_FUNCTION_FUNCTION_H
#define SNE_FUNCTION_FUNCTION_H

#include "plan/plan.h"

// One batch's worth of work for a kernel.
typedef struct sne_call {
  const Sne__Plan__Call *plan;
  const sne_type *type;         // of the result
  const sne_vector *arguments;  // flat
  uint32_t argument_count;
  uint32_t count;      // at least 1, at most SNE_BATCH_ROWS
  void *state;         // from `bind`
  sne_arena *scratch;  // lasts as long as the result, which may also point into the arguments

  // To be filled for every row, null and deferred ones too, with a valid value. A kernel may
  // instead point it at values that it has made in `scratch`.
  void *values;
  // The result's nulls. They start as the rows with a null argument, unless the function
  // `handles_nulls`. NULL if there are none.
  const uint8_t *nulls;
  uint8_t *own_nulls;  // for sne_call_nulls
  uint8_t *deferred;   // for sne_call_deferred
} sne_call;

// Flags to set for rows whose result is null; they become `call->nulls`.
SNE_STATUS sne_call_nulls(sne_call *call, uint8_t **nulls);
// Flags, at first all 0, to set for rows left to Spark. A flag on a null row is ignored.
SNE_STATUS sne_call_deferred(sne_call *call, uint8_t **deferred);
// Flags to set for invalid input: deferred rows in ANSI mode, and otherwise nulls.
SNE_STATUS sne_call_invalid(sne_call *call, uint8_t **invalid);

typedef sne_status (*sne_kernel)(sne_call *call);

// What a function learns, once per task, to choose its kernel.
typedef struct sne_binding {
  const Sne__Plan__Call *plan;
  const sne_type *type;
  // Each has its `type`. A literal is also `is_constant` and has one row; it outlives the task.
  const sne_vector *arguments;
  uint32_t argument_count;
  sne_memory *memory;  // for `state`, and for whatever a library allocates

  sne_kernel kernel;  // to be set; left NULL, every row is deferred
  void *state;
  void (*destroy)(void *state);  // only for what is not in `memory`

  int32_t partition;  // the task's, which seeds `rand`
} sne_binding;

typedef struct sne_function {
  const char *name;
  sne_kernel kernel;                         // if one serves all calls
  sne_status (*bind)(sne_binding *binding);  // otherwise, or to prepare state
  bool handles_nulls;                        // a null argument does not imply a null result
  bool is_cheap;  // on numbers it costs less per row than looking up an earlier result
} sne_function;

// A family is an array `sne_NAME_functions` that ends with a function without a name. Each folder
// lists its families in its families.c, as `LIST(X)` with an `X(NAME)` for each.
#define SNE_FAMILY_DECLARATION(name) extern const sne_function sne_##name##_functions[];
#define SNE_FAMILY_ROW(name) sne_##name##_functions,
#define SNE_FAMILIES(folder, LIST) \
  LIST(SNE_FAMILY_DECLARATION)     \
  const sne_function *const sne_##folder##_families[] = {LIST(SNE_FAMILY_ROW) NULL}

// NULL if no family has it.
const sne_function *sne_function_find(const char *name);

#endif

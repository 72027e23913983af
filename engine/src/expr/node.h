// The bound form of an expression, and what the parts of the evaluator share.
#ifndef SNE_EXPR_NODE_H
#define SNE_EXPR_NODE_H

#include "expr/expr.h"
#include "function/function.h"

// The rows that an expression is evaluated on: a batch, or some rows of one.
typedef struct sne_frame {
  const sne_batch *batch;
  const uint32_t *rows;  // NULL for all
  uint32_t count;
  sne_arena *arena;
  uint64_t id;  // results are remembered under it
} sne_frame;

// Evaluates a form that chooses which rows its arguments see.
typedef sne_status (*sne_form)(sne_expr *expr, const sne_frame *frame, sne_vector *result);

#define SNE_NO_COLUMN UINT32_MAX
#define SNE_SEVERAL_COLUMNS (UINT32_MAX - 1)

struct sne_expr {
  sne_expr_scope *scope;
  const Sne__Plan__Expression *plan;
  const sne_type *type;
  sne_expr **arguments;
  uint32_t argument_count;
  bool can_fail;    // here or below
  uint32_t column;  // the only one that is read here and below, or one of the two marks above

  sne_vector literal;  // of one row
  sne_form form;       // of a call
  const sne_function *function;
  sne_binding binding;
  struct sne_entry_cache *entries;

  uint64_t result_frame;
  sne_vector result;
};

typedef struct sne_expr_table {
  uint64_t frame_count;
  sne_arena literals;
  sne_expr *by_index[];
} sne_expr_table;

// Some rows of a frame, ascending.
SNE_STATUS sne_frame_narrow(sne_expr *expr, const sne_frame *frame, const uint32_t *rows,
                            uint32_t count, sne_frame *narrow);
// Gives a flat result.
SNE_STATUS sne_frame_evaluate_flat(sne_expr *expr, const sne_frame *frame, sne_vector *result);
// Evaluates on some rows only, and puts the results in their places among `values` and `nulls`.
SNE_STATUS sne_frame_evaluate_into(sne_expr *expr, const sne_frame *frame, const uint32_t *rows,
                                   uint32_t count, void *values, uint8_t *nulls);
// Makes a flat vector of nulls, to be filled by the above.
SNE_STATUS sne_frame_nulls(const sne_frame *frame, const sne_type *type, void **values,
                           uint8_t **nulls);

// expr/call.c: the form of every function with a kernel.
SNE_STATUS sne_form_call(sne_expr *expr, const sne_frame *frame, sne_vector *result);
// expr/logic.c: AND, OR, CASE and COALESCE; NULL for any other name.
sne_form sne_form_find(const char *name);
SNE_STATUS sne_form_and(sne_expr *expr, const sne_frame *frame, sne_vector *result);
// expr/entry_cache.c: evaluates a call on one dictionary column once for each entry in use.
SNE_STATUS sne_form_by_entry(sne_expr *expr, const sne_frame *frame, sne_vector *result);

#endif

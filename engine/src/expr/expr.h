// Expressions of the plan, bound to their kernels for one task.
//
// Only the rows of the batch are evaluated, and under AND, OR, CASE and COALESCE only the rows
// that reach an argument, unless that argument cannot fail.
#ifndef SNE_EXPR_EXPR_H
#define SNE_EXPR_EXPR_H

#include "plan/plan.h"

// Has Spark evaluate a host function on each row of `arguments`, into a flat `result`.
typedef sne_status (*sne_bridge)(void *self, uint32_t function, const sne_batch *arguments,
                                 const sne_type *type, sne_arena *arena, sne_vector *result);

// What an operator's expressions have in common. They all end with sne_expr_scope_close.
typedef struct sne_expr_scope {
  const sne_plan *plan;
  sne_memory *memory;
  sne_bridge bridge;
  void *bridge_self;
  int32_t partition;             // the task's
  struct sne_expr_table *bound;  // starts NULL; once set, the scope must not move
  bool is_volatile;              // some result depends on which rows came before
} sne_expr_scope;

typedef struct sne_expr sne_expr;

SNE_STATUS sne_expr_bind(sne_expr_scope *scope, uint32_t index, sne_expr **expr);
void sne_expr_scope_close(sne_expr_scope *scope);

// The result, which need not be flat, lives in `arena` and refers to the batch and, until its
// next evaluation, to the expression. Only the columns that the expression names are read.
SNE_STATUS sne_expr_evaluate(sne_expr *expr, const sne_batch *batch, sne_arena *arena,
                             sne_vector *result);
// Evaluates several expressions, and the parts that they share only once.
SNE_STATUS sne_expr_evaluate_all(sne_expr *const *exprs, uint32_t count, const sne_batch *batch,
                                 sne_arena *arena, sne_vector *results);
// Lists the rows where a condition is true, ascending. `rows` holds a whole batch. As in Spark's
// filter, a conjunct that can fail sees only the rows for which those before it are true.
SNE_STATUS sne_expr_select(sne_expr *expr, const sne_batch *batch, sne_arena *arena, uint32_t *rows,
                           uint32_t *count);

// Sets the flag of each column that the expression reads.
void sne_expr_mark_columns(const sne_expr *expr, uint8_t *is_read);

#endif

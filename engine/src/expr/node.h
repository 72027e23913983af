// What the parts of the evaluator share: the bound form of an expression, and frames.
#ifndef SNE_EXPR_NODE_H
#define SNE_EXPR_NODE_H

#include "expr/expr.h"
#include "function/function.h"

typedef enum sne_form {
  SNE_FORM_COLUMN,
  SNE_FORM_LITERAL,
  SNE_FORM_KERNEL,
  SNE_FORM_RETYPE,  // the argument's values, read as another type
  SNE_FORM_IS_NULL,
  SNE_FORM_IS_NOT_NULL,
  SNE_FORM_AND,
  SNE_FORM_OR,
  SNE_FORM_CASE,  // conditions and values in turn, then perhaps the value for other rows
  SNE_FORM_COALESCE,
  SNE_FORM_LET,  // from here on they have a body: see lambda.c
  SNE_FORM_TRANSFORM,
  SNE_FORM_FILTER,
  SNE_FORM_FOLD,
} sne_form;

// Costs are per row, in units of one vectorised pass over numbers.
#define SNE_COST_SELECTION 6  // of gathering a row's input and scattering its result
#define SNE_COST_EXPENSIVE 16

#define SNE_NO_COLUMN UINT32_MAX
#define SNE_MANY_COLUMNS (UINT32_MAX - 1)

// Some rows of a batch, for which expressions are evaluated. Vectors hold just those rows.
typedef struct sne_frame {
  const sne_batch *batch;
  const uint32_t *rows;  // NULL for the whole batch
  uint32_t count;
  sne_arena *arena;
  uint64_t id;
  uint64_t batch_id;  // of the frame of the whole batch
  bool ignores_dictionaries;
} sne_frame;

struct sne_expr {
  sne_expr_scope *scope;
  const sne_type *type;
  sne_form form;
  const Sne__Plan__Call *plan;
  sne_expr **arguments;
  uint32_t argument_count;

  // These three cover the arguments too.
  uint32_t column;  // the only one read, SNE_NO_COLUMN or SNE_MANY_COLUMNS
  uint32_t cost;
  bool can_fail;

  sne_kernel kernel;
  void *state;
  void (*destroy)(void *state);
  bool handles_nulls;

  sne_expr *body;     // the plan's last argument, whose columns are not the batch's
  sne_arena *arenas;  // two, for what evaluating the body leaves behind

  sne_vector literal;  // of one row until more are needed, and then of a whole batch
  bool is_literal_filled;
  struct sne_entry_cache *entries;

  // The last result, and the frame it is for.
  uint64_t frame_id;
  sne_vector result;
  sne_vector flat_result;  // without a type until it is needed
};

typedef struct sne_expr_table {
  sne_arena arena;
  sne_expr **by_position;  // in the plan
  uint64_t last_frame_id;
} sne_expr_table;

// evaluate.c. Frames have at least one row.

sne_frame sne_frame_of(sne_expr_scope *scope, const sne_batch *batch, sne_arena *arena);
// The given rows of a frame.
SNE_STATUS sne_frame_select(const sne_frame *frame, sne_expr_scope *scope, const uint32_t *rows,
                            uint32_t count, sne_frame *selected);
// Takes the result from an earlier evaluation or a dictionary's cache, if it can.
SNE_STATUS sne_expr_get(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_get_flat(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_compute(sne_expr *expr, const sne_frame *frame, sne_vector *result);

// call.c

SNE_STATUS sne_expr_call(sne_expr *expr, const sne_frame *frame, sne_vector *result);

// lambda.c

SNE_STATUS sne_expr_let(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_each_element(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_fold(sne_expr *expr, const sne_frame *frame, sne_vector *result);

// conditional.c

// A flat result for the whole frame, but meaningful only in the flagged rows. The others cannot
// make it fail.
SNE_STATUS sne_expr_get_where(sne_expr *expr, const sne_frame *frame, const uint8_t *wanted,
                              sne_vector *result);
// The same for the rows that are not flagged, where NULL flags none.
SNE_STATUS sne_expr_get_unless(sne_expr *expr, const sne_frame *frame, const uint8_t *unwanted,
                               sne_vector *result);
SNE_STATUS sne_expr_connective(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_case(sne_expr *expr, const sne_frame *frame, sne_vector *result);
SNE_STATUS sne_expr_coalesce(sne_expr *expr, const sne_frame *frame, sne_vector *result);
// Flags the rows for which all the conditions are true.
SNE_STATUS sne_expr_filter(sne_expr *const *conditions, uint32_t count, const sne_frame *frame,
                           const uint8_t **passes);

// entry_cache.c

// Evaluates an expression over one dictionary column once per entry. If that does not apply or
// would not pay, it leaves `result` without a type.
SNE_STATUS sne_expr_by_entry(sne_expr *expr, const sne_frame *frame, sne_vector *result);

#endif

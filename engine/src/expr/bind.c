// Binds the plan's expressions for one task. One that several others use is bound once.
#include "expr/node.h"

static SNE_STATUS bind_function(sne_expr *expr) {
  const Sne__Plan__Call *call = expr->plan->call;
  expr->form = sne_form_call;
  expr->function = sne_function_find(call->name);
  if (!expr->function) return SNE_FAIL(SNE_ERROR_INTERNAL, "there is no function %s", call->name);
  expr->binding = (sne_binding){.plan = call,
                                .type = expr->type,
                                .argument_count = expr->argument_count,
                                .memory = expr->scope->memory,
                                .kernel = expr->function->kernel};
  if (!expr->function->bind) return SNE_OK;
  sne_vector *arguments;
  SNE_NEW(arguments, expr->scope->memory, expr->argument_count);
  for (uint32_t i = 0; i < expr->argument_count; i++) arguments[i] = expr->arguments[i]->literal;
  expr->binding.arguments = arguments;
  return expr->function->bind(&expr->binding);
}

static SNE_STATUS bind_call(sne_expr *expr, uint32_t index) {
  const Sne__Plan__Call *call = expr->plan->call;
  expr->argument_count = (uint32_t)call->n_arguments;
  expr->can_fail = call->can_fail;
  SNE_NEW(expr->arguments, expr->scope->memory, expr->argument_count);
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    if (call->arguments[i] >= index) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "expression %u precedes its argument", index);
    }
    SNE_TRY(sne_expr_bind(expr->scope, call->arguments[i], &expr->arguments[i]));
    const sne_expr *argument = expr->arguments[i];
    expr->can_fail |= argument->can_fail;
    if (argument->column == SNE_NO_COLUMN || argument->column == expr->column) continue;
    expr->column = expr->column == SNE_NO_COLUMN ? argument->column : SNE_SEVERAL_COLUMNS;
  }
  expr->form = sne_form_find(call->name);
  return expr->form ? SNE_OK : bind_function(expr);
}

sne_status sne_expr_bind(sne_expr_scope *scope, uint32_t index, sne_expr **expr) {
  const Sne__Plan__Plan *plan = scope->plan->message;
  if (index >= plan->n_expressions) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has no expression %u", index);
  }
  if (!scope->bound) {
    SNE_ASSIGN(scope->bound,
               sne_memory_allocate_zeroed(
                   scope->memory, sizeof *scope->bound + plan->n_expressions * sizeof(void *)));
    scope->bound->literals.memory = scope->memory;
  }
  *expr = scope->bound->by_index[index];
  if (*expr) return SNE_OK;
  sne_expr *made;
  SNE_NEW(made, scope->memory, 1);
  *expr = scope->bound->by_index[index] = made;
  made->scope = scope;
  made->plan = plan->expressions[index];
  made->literal.type = made->type = &scope->plan->expression_types[index];
  made->column = SNE_NO_COLUMN;
  switch (made->plan->kind_case) {
    case SNE__PLAN__EXPRESSION__KIND_COLUMN: made->column = made->plan->column; return SNE_OK;
    case SNE__PLAN__EXPRESSION__KIND_CALL: return bind_call(made, index);
    case SNE__PLAN__EXPRESSION__KIND_LITERAL:
      return sne_plan_value(made->plan->literal, made->type, 1, &scope->bound->literals,
                            &made->literal);
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "expression %u has no kind", index);
  }
}

void sne_expr_scope_close(sne_expr_scope *scope) {
  for (size_t i = 0; scope->bound && i < scope->plan->message->n_expressions; i++) {
    const sne_expr *expr = scope->bound->by_index[i];
    if (expr && expr->binding.destroy) expr->binding.destroy(expr->binding.state);
  }
  scope->bound = NULL;
}

void sne_expr_mark_columns(const sne_expr *expr, uint8_t *is_read) {
  if (expr->column < SNE_SEVERAL_COLUMNS) is_read[expr->column] = 1;
  for (uint32_t i = 0; expr->column == SNE_SEVERAL_COLUMNS && i < expr->argument_count; i++) {
    sne_expr_mark_columns(expr->arguments[i], is_read);
  }
}

// Binds the plan's expressions to their kernels. A scope binds each only once, so that equal
// subexpressions are one node and are evaluated once per batch.
#include "base/stack.h"
#include "expr/node.h"

// Far enough from overflow to be summed, and high enough to outweigh everything it is compared to.
#define MAX_COST (1U << 16)

static const struct {
  const char *name;
  sne_form form;
  uint32_t cost;  // for each argument
} special_forms[] = {
    {"and", SNE_FORM_AND, 1},
    {"or", SNE_FORM_OR, 1},
    {"is_not_null", SNE_FORM_IS_NOT_NULL, 0},
    {"is_null", SNE_FORM_IS_NULL, 0},
    {"retype", SNE_FORM_RETYPE, 0},
    {"case", SNE_FORM_CASE, 1},
    {"coalesce", SNE_FORM_COALESCE, 1},
    {"let", SNE_FORM_LET, 1},
    {"transform", SNE_FORM_TRANSFORM, SNE_COST_EXPENSIVE},
    {"filter", SNE_FORM_FILTER, SNE_COST_EXPENSIVE},
    {"fold", SNE_FORM_FOLD, SNE_COST_EXPENSIVE},
};

static void add_cost(sne_expr *expr, uint32_t cost) {
  expr->cost = SNE_MIN(expr->cost + cost, MAX_COST);
}

static SNE_STATUS bind_kernel(sne_expr *expr) {
  const sne_function *function = sne_function_find(expr->plan->name);
  if (!function) return SNE_FAIL(SNE_ERROR_INTERNAL, "no function is named %s", expr->plan->name);
  sne_vector *arguments;
  SNE_SCRATCH(arguments, &expr->scope->bound->arena, expr->argument_count);
  bool is_cheap = function->is_cheap;
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    const sne_expr *argument = expr->arguments[i];
    arguments[i] = argument->literal;
    arguments[i].type = argument->type;
    is_cheap &= argument->type->storage != SNE_VIEW;
  }
  sne_binding binding = {expr->plan,           expr->type,          arguments,
                         expr->argument_count, expr->scope->memory, function->kernel};
  binding.partition = expr->scope->partition;
  const sne_status status = function->bind ? function->bind(&binding) : SNE_OK;
  expr->kernel = binding.kernel;
  expr->state = binding.state;
  expr->destroy = binding.destroy;
  expr->handles_nulls = function->handles_nulls;
  add_cost(expr, is_cheap ? 1 : SNE_COST_EXPENSIVE);
  return status;
}

static SNE_STATUS take_body(sne_expr *expr) {
  if (!expr->argument_count || expr->plan->n_options < 2) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "%s has no body", expr->plan->name);
  }
  expr->body = expr->arguments[--expr->argument_count];
  SNE_SCRATCH(expr->arenas, &expr->scope->bound->arena, 2);
  expr->arenas[0] = expr->arenas[1] = (sne_arena){.memory = expr->scope->memory};
  return SNE_OK;
}

static void choose_form(sne_expr *expr) {
  expr->form = SNE_FORM_KERNEL;
  for (size_t i = 0; i < SNE_LENGTH(special_forms); i++) {
    if (strcmp(expr->plan->name, special_forms[i].name) != 0) continue;
    expr->form = special_forms[i].form;
    add_cost(expr, special_forms[i].cost * expr->argument_count);
  }
}

static SNE_STATUS bind_call(sne_expr *expr, uint32_t position, const Sne__Plan__Call *call) {
  SNE_TRY(sne_stack_check());
  expr->plan = call;
  expr->can_fail = call->can_fail;
  expr->scope->is_volatile |= call->is_volatile;
  expr->argument_count = (uint32_t)call->n_arguments;
  SNE_SCRATCH(expr->arguments, &expr->scope->bound->arena, call->n_arguments);
  for (size_t i = 0; i < call->n_arguments; i++) {
    if (call->arguments[i] >= position) {
      return SNE_FAIL(SNE_ERROR_INTERNAL, "an argument of %s comes after it", call->name);
    }
    SNE_TRY(sne_expr_bind(expr->scope, call->arguments[i], &expr->arguments[i]));
    expr->can_fail |= expr->arguments[i]->can_fail;
    add_cost(expr, expr->arguments[i]->cost);
  }
  choose_form(expr);
  if (expr->form >= SNE_FORM_LET) SNE_TRY(take_body(expr));
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    const uint32_t column = expr->arguments[i]->column;
    if (column == SNE_NO_COLUMN || column == expr->column) continue;
    expr->column = expr->column == SNE_NO_COLUMN ? column : SNE_MANY_COLUMNS;
  }
  // No result may be looked up by the value of a column.
  const bool calls_user = strcmp(call->name, "spark") == 0 && call->n_options && call->options[0];
  if (call->is_volatile || calls_user) expr->column = SNE_MANY_COLUMNS;
  return expr->form == SNE_FORM_KERNEL ? bind_kernel(expr) : SNE_OK;
}

static SNE_STATUS open_table(sne_expr_scope *scope) {
  sne_expr_table *table;
  SNE_NEW(table, scope->memory, 1);
  table->arena.memory = scope->memory;
  SNE_SCRATCH_ZEROED(table->by_position, &table->arena, scope->plan->message->n_expressions);
  scope->bound = table;
  return SNE_OK;
}

sne_status sne_expr_bind(sne_expr_scope *scope, uint32_t index, sne_expr **expr) {
  if (index >= scope->plan->message->n_expressions) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has no expression %u", index);
  }
  if (!scope->bound) SNE_TRY(open_table(scope));
  sne_expr_table *table = scope->bound;
  *expr = table->by_position[index];
  if (*expr) return SNE_OK;

  sne_expr *node;
  SNE_SCRATCH(node, &table->arena, 1);
  *node = (sne_expr){scope, &scope->plan->expression_types[index], .column = SNE_NO_COLUMN};
  *expr = table->by_position[index] = node;
  const Sne__Plan__Expression *message = scope->plan->message->expressions[index];
  switch (message->kind_case) {
    case SNE__PLAN__EXPRESSION__KIND_COLUMN:
      node->form = SNE_FORM_COLUMN;
      node->column = message->column;
      return SNE_OK;
    case SNE__PLAN__EXPRESSION__KIND_LITERAL:
      node->form = SNE_FORM_LITERAL;
      return sne_plan_value(message->literal, node->type, 1, &table->arena, &node->literal);
    case SNE__PLAN__EXPRESSION__KIND_CALL: return bind_call(node, index, message->call);
    default: return SNE_FAIL(SNE_ERROR_INTERNAL, "expression %u is empty", index);
  }
}

void sne_expr_scope_close(sne_expr_scope *scope) {
  if (!scope->bound) return;
  for (size_t i = 0; i < scope->plan->message->n_expressions; i++) {
    const sne_expr *expr = scope->bound->by_position[i];
    if (expr && expr->destroy) expr->destroy(expr->state);
  }
  scope->bound = NULL;
}

void sne_expr_mark_columns(const sne_expr *expr, uint8_t *is_read) {
  if (expr->column == SNE_MANY_COLUMNS) {
    for (uint32_t i = 0; i < expr->argument_count; i++) {
      sne_expr_mark_columns(expr->arguments[i], is_read);
    }
  } else if (expr->column != SNE_NO_COLUMN) {
    is_read[expr->column] = 1;
  }
}

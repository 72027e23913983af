// Decodes arbitrary plans. In one that is accepted, everything that the decoder vouches for is then
// used: the types, the literals, and the links between expressions and between nodes.
#include <stdlib.h>

#include "operator/operator.h"

static volatile uint32_t sink;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
static void use_type(const sne_type *type) {
  if (type->kind == SNE_DECIMAL) {
    sink = (uint32_t)(sne_powers_of_ten[type->precision] + sne_powers_of_ten[type->scale]);
  }
  if (type->kind == SNE_ARRAY) sink = type->children[0].width;
  if (type->kind == SNE_MAP) {
    sink = type->children[0].children[0].width + type->children[1].children[0].width;
  }
  for (uint32_t i = 0; i < type->child_count; i++) use_type(&type->children[i]);
}

static void use_expression(const sne_plan *plan, uint32_t index, sne_arena *arena) {
  const Sne__Plan__Expression *expression = plan->message->expressions[index];
  const sne_type *type = &plan->expression_types[index];
  use_type(type);
  if (expression->kind_case == SNE__PLAN__EXPRESSION__KIND_LITERAL) {
    sne_vector constant;
    if (sne_plan_value(expression->literal, type, 1, arena, &constant) != SNE_OK) return;
    sink = ((const uint8_t *)sne_vector_at(&constant, 0))[type->width - 1];
  } else if (expression->kind_case == SNE__PLAN__EXPRESSION__KIND_CALL) {
    for (size_t i = 0; i < expression->call->n_arguments; i++) {
      if (expression->call->arguments[i] >= index) abort();
    }
  }
}

static sne_status use_plan(sne_bytes encoded, sne_memory *memory) {
  const sne_plan *plan;
  SNE_TRY(sne_plan_decode(encoded, memory, &plan));
  const Sne__Plan__Plan *message = plan->message;
  sne_arena arena = {.memory = memory};
  for (uint32_t i = 0; i < message->n_expressions; i++) use_expression(plan, i, &arena);
  for (size_t i = 0; i < message->n_nodes; i++) {
    for (size_t c = 0; c < message->nodes[i]->n_output; c++) use_type(&plan->node_types[i][c]);
  }
  sne_context context = {.plan = plan};
  int64_t *metrics;
  SNE_SCRATCH(metrics, &arena, message->n_nodes * SNE_METRIC_COUNT);
  sne_operator *root;
  return sne_operator_create(&context, (uint32_t)message->n_nodes - 1, metrics, &arena, &root);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sne_memory memory = {0};
  const sne_status status = use_plan((sne_bytes){data, size}, &memory);
  if (status != SNE_OK && status != SNE_ERROR_INTERNAL) abort();
  sne_memory_clear(&memory);
  return 0;
}

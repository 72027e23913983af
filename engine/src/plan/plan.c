#include "plan/plan.h"

#include "base/stack.h"

typedef struct unpacking {
  sne_arena *arena;
  bool lacks_memory;  // protobuf-c fails in the same way for that and for a malformed message
} unpacking;

static void *allocate_in_arena(void *state, size_t size) {
  unpacking *self = state;
  void *data = sne_arena_allocate(self->arena, size);
  self->lacks_memory |= !data;
  return data;
}

static void leave_in_arena(SNE_UNUSED void *state, SNE_UNUSED void *data) {}

sne_status sne_plan_unpack(const ProtobufCMessageDescriptor *descriptor, sne_bytes encoded,
                           sne_arena *arena, void **message) {
  unpacking state = {arena};
  ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, &state};
  *message = protobuf_c_message_unpack(descriptor, &allocator, encoded.size, encoded.data);
  if (state.lacks_memory) return SNE_ERROR_MEMORY;
  return *message ? SNE_OK : SNE_FAIL(SNE_ERROR_INTERNAL, "cannot decode a %s", descriptor->name);
}

static bool is_valid_type(const Sne__Plan__Type *type) {
  if (!type || (uint32_t)type->kind > SNE_MAP) return false;
  switch ((sne_kind)type->kind) {
    case SNE_DECIMAL:
      return type->precision <= SNE_MAX_PRECISION && (uint32_t)type->scale <= type->precision;
    case SNE_ARRAY: return type->n_children == 1;
    case SNE_MAP:
      return type->n_children == 2 && type->children[0]->kind == SNE__PLAN__TYPE__KIND__ARRAY &&
             type->children[1]->kind == SNE__PLAN__TYPE__KIND__ARRAY;
    default: return true;
  }
}

// Arguments come before their users, and children before their one parent. So following the links
// ends, and making the operators takes a step for each node.
static SNE_STATUS check_links(const Sne__Plan__Plan *plan, sne_arena *arena) {
  bool is_valid = true;
  for (size_t i = 0; i < plan->n_expressions; i++) {
    if (plan->expressions[i]->kind_case != SNE__PLAN__EXPRESSION__KIND_CALL) continue;
    const Sne__Plan__Call *call = plan->expressions[i]->call;
    for (size_t a = 0; a < call->n_arguments; a++) is_valid &= call->arguments[a] < i;
  }
  bool *has_parent;
  SNE_SCRATCH_ZEROED(has_parent, arena, plan->n_nodes);
  for (size_t i = 0; i < plan->n_nodes; i++) {
    for (size_t c = 0; is_valid && c < plan->nodes[i]->n_children; c++) {
      const uint32_t child = plan->nodes[i]->children[c];
      is_valid = child < i && !has_parent[child];
      if (is_valid) has_parent[child] = true;
    }
  }
  return is_valid ? SNE_OK : SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has an invalid link");
}

static SNE_STATUS decode_type(const Sne__Plan__Type *message, sne_arena *arena, sne_type *type) {
  if (!is_valid_type(message)) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has an invalid type");
  }
  const sne_kind kind = (sne_kind)message->kind;
  *type = kind == SNE_DECIMAL ? sne_type_decimal(message->precision, message->scale)
                              : *sne_type_of(kind);
  type->child_count = (uint32_t)message->n_children;
  if (!type->child_count) return SNE_OK;
  SNE_TRY(sne_stack_check());
  return sne_plan_types(message->children, message->n_children, arena, &type->children);
}

sne_status sne_plan_types(Sne__Plan__Type *const *messages, size_t count, sne_arena *arena,
                          const sne_type **types) {
  sne_type *decoded;
  SNE_SCRATCH(decoded, arena, count);
  for (size_t i = 0; i < count; i++) SNE_TRY(decode_type(messages[i], arena, &decoded[i]));
  *types = decoded;
  return SNE_OK;
}

sne_status sne_plan_value(const Sne__Plan__Value *value, const sne_type *type, uint32_t count,
                          sne_arena *arena, sne_vector *constant) {
  if (value->is_null) return sne_vector_constant(type, NULL, count, arena, constant);
  if (type->storage == SNE_VIEW) {
    const sne_string string = sne_string_view_unpadded(value->data.data, (uint32_t)value->data.len);
    return sne_vector_constant(type, &string, count, arena, constant);
  }
  if (value->data.len != type->width) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "a value of the plan does not fit its type");
  }
  return sne_vector_constant(type, value->data.data, count, arena, constant);
}

sne_status sne_plan_decode(sne_bytes encoded, sne_memory *memory, const sne_plan **plan) {
  sne_arena arena = {.memory = memory};
  void *unpacked;
  SNE_TRY(sne_plan_unpack(&sne__plan__plan__descriptor, encoded, &arena, &unpacked));
  const Sne__Plan__Plan *message = unpacked;
  if (!message->n_nodes) return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has no nodes");
  SNE_TRY(check_links(message, &arena));

  sne_type *expression_types;
  SNE_SCRATCH(expression_types, &arena, message->n_expressions);
  for (size_t i = 0; i < message->n_expressions; i++) {
    SNE_TRY(decode_type(message->expressions[i]->type, &arena, &expression_types[i]));
  }
  const sne_type **node_types;
  SNE_SCRATCH(node_types, &arena, message->n_nodes);
  for (size_t i = 0; i < message->n_nodes; i++) {
    const Sne__Plan__Node *node = message->nodes[i];
    SNE_TRY(sne_plan_types(node->output, node->n_output, &arena, &node_types[i]));
  }
  sne_plan *decoded;
  SNE_SCRATCH(decoded, &arena, 1);
  *decoded = (sne_plan){message, expression_types, node_types};
  *plan = decoded;
  return SNE_OK;
}

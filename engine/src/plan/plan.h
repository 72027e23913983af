// A stage's plan, decoded once and shared read-only by its tasks. The messages are those of
// engine/proto, under the names that protobuf-c gives them.
#ifndef SNE_PLAN_PLAN_H
#define SNE_PLAN_PLAN_H

#include "plan.pb-c.h"
#include "vector/vector.h"

typedef struct sne_plan {
  const Sne__Plan__Plan *message;
  const sne_type *expression_types;  // for each expression
  const sne_type **node_types;       // for each node, its output
} sne_plan;

SNE_STATUS sne_plan_decode(sne_bytes encoded, sne_memory *memory, const sne_plan **plan);

// Decodes any message of the schema, with the padding of `arena` after each string.
SNE_STATUS sne_plan_unpack(const ProtobufCMessageDescriptor *descriptor, sne_bytes encoded,
                           sne_arena *arena, void **message);
SNE_STATUS sne_plan_types(Sne__Plan__Type *const *messages, size_t count, sne_arena *arena,
                          const sne_type **types);
// `count` copies of a value. Strings refer to the message.
SNE_STATUS sne_plan_value(const Sne__Plan__Value *value, const sne_type *type, uint32_t count,
                          sne_arena *arena, sne_vector *constant);

#endif

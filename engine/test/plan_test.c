// What the plan decoder refuses.
#include "support/fixture.h"

#define TYPE(name, ...)                                                     \
  ((Sne__Plan__Type){PROTOBUF_C_MESSAGE_INIT(&sne__plan__type__descriptor), \
                     SNE__PLAN__TYPE__KIND__##name, __VA_ARGS__})

static sne_status decode(fixture *self, const Sne__Plan__Plan *message) {
  uint8_t *encoded = sne_arena_allocate(&self->arena, sne__plan__plan__get_packed_size(message));
  const sne_plan *plan;
  return sne_plan_decode((sne_bytes){encoded, sne__plan__plan__pack(message, encoded)},
                         &self->memory, &plan);
}

static sne_status decode_type(fixture *self, Sne__Plan__Type *type) {
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.n_output = 1;
  node.output = &type;
  Sne__Plan__Plan plan = SNE__PLAN__PLAN__INIT;
  plan.n_nodes = 1;
  plan.nodes = (Sne__Plan__Node *[]){&node};
  return decode(self, &plan);
}

static void types_must_be_whole(void **state) {
  Sne__Plan__Type *numbers[] = {&TYPE(DECIMAL, 38, 38), &TYPE(DECIMAL, 1, 0)};
  Sne__Plan__Type *arrays[] = {&TYPE(ARRAY, 0, 0, 1, numbers), &TYPE(ARRAY, 0, 0, 1, numbers + 1)};
  assert_ok(decode_type(*state, &TYPE(MAP, 0, 0, 2, arrays)));
  Sne__Plan__Type invalid[] = {TYPE(DECIMAL, 39, 0),       TYPE(DECIMAL, 38, 39),
                               TYPE(DECIMAL, 38, -1),      TYPE(ARRAY, 0),
                               TYPE(MAP, 0, 0, 1, arrays), TYPE(MAP, 0, 0, 2, numbers)};
  for (size_t i = 0; i < SNE_LENGTH(invalid); i++) {
    assert_int_equal(decode_type(*state, &invalid[i]), SNE_ERROR_INTERNAL);
  }
}

static void links_must_lead_back(void **state) {
  Sne__Plan__Node leaf = SNE__PLAN__NODE__INIT;
  Sne__Plan__Node root = SNE__PLAN__NODE__INIT;
  root.n_children = 2;
  root.children = (uint32_t[]){0, 1};
  Sne__Plan__Call call = SNE__PLAN__CALL__INIT;
  Sne__Plan__Expression expression = SNE__PLAN__EXPRESSION__INIT;
  expression.type = &TYPE(INT, 0);
  expression.kind_case = SNE__PLAN__EXPRESSION__KIND_CALL;
  expression.call = &call;
  Sne__Plan__Plan plan = SNE__PLAN__PLAN__INIT;
  plan.n_nodes = 3;
  plan.nodes = (Sne__Plan__Node *[]){&leaf, &leaf, &root};
  plan.n_expressions = 1;
  plan.expressions = (Sne__Plan__Expression *[]){&expression};
  assert_ok(decode(*state, &plan));

  root.children[1] = 0;
  assert_int_equal(decode(*state, &plan), SNE_ERROR_INTERNAL);
  root.children[1] = 2;
  assert_int_equal(decode(*state, &plan), SNE_ERROR_INTERNAL);
  root.children[1] = 1;
  call.n_arguments = 1;
  call.arguments = (uint32_t[]){0};
  assert_int_equal(decode(*state, &plan), SNE_ERROR_INTERNAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(types_must_be_whole),
      FIXTURE_TEST(links_must_lead_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

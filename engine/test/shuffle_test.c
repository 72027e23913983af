// The shuffle writer: every row reaches Spark's partition, in order, whatever memory there is.
#include "format/block.h"
#include "function/hash/spark_hash.h"
#include "support/fixture.h"

static const sne_kind kinds[] = {SNE_LONG, SNE_STRING};

static int64_t label_of(int64_t id) { return id % 7 ? id % 1000 : TEST_NULL; }

// Shuffles rows by their ids, checks them, and returns the bytes spilled.
static int64_t shuffle(fixture *self, uint32_t row_count, uint32_t partition_count) {
  int64_t *values = sne_arena_allocate(&self->arena, (size_t)row_count * 2 * sizeof *values);
  for (int64_t id = 0; id < row_count; id++) {
    values[2 * id] = id;
    values[2 * id + 1] = label_of(id);
  }
  sne_store *input = fixture_rows(self, kinds, 2, values, row_count);
  Sne__Plan__ShuffleOutput plan = SNE__PLAN__SHUFFLE_OUTPUT__INIT;
  plan.partition_count = partition_count;
  plan.hash_columns = (uint32_t[]){0};
  plan.n_hash_columns = 1;
  Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  node.operator_case = SNE__PLAN__NODE__OPERATOR_SHUFFLE_OUTPUT;
  node.shuffle_output = &plan;
  sne_operator *root = fixture_operator(self, &node, kinds, 2, &input, 1, NULL);

  sne_arena arena = {.memory = &self->memory};
  sne_stream stream = {.host = &self->host, .buffer.memory = &self->memory};
  int64_t previous = -1;
  uint32_t seen = 0;
  for (;;) {
    sne_piece piece;
    assert_ok(sne_operator_next_piece(root, &piece));
    if (!piece.bytes.size) break;
    sne_arena_reset(&arena);
    sne_stream_start(&stream, SNE_NO_HANDLE);
    assert_ok(sne_buffer_append(&stream.buffer, piece.bytes.data, piece.bytes.size));
    sne_block_reader reader;
    sne_batch batch;
    assert_ok(sne_block_reader_begin(&reader, root->types, 2, &arena));
    assert_ok(sne_block_reader_fill(&reader, &stream));
    assert_ok(sne_block_reader_finish(&reader, &batch));
    assert_int_equal(batch.count, piece.row_count);
    for (uint32_t row = 0; row < batch.count; row++, seen++) {
      const int64_t id = fixture_value(&batch.columns[0], row);
      const int64_t hash = (int32_t)sne_murmur3_long((uint64_t)id, SNE_SPARK_HASH_SEED);
      assert_int_equal(piece.partition,
                       (hash % partition_count + partition_count) % partition_count);
      assert_int_equal(fixture_value(&batch.columns[1], row), label_of(id));
      const int64_t place = (int64_t)piece.partition * row_count + id;
      assert_true(place > previous);
      previous = place;
    }
  }
  assert_int_equal(seen, row_count);
  assert_int_equal(self->context.budget.used, 0);
  return root->metrics[SNE_METRIC_SPILLED_BYTES];
}

static void rows_reach_sparks_partition(void **state) {
  const uint32_t counts[] = {2, 3, 200, 4096, 10007};
  for (size_t i = 0; i < SNE_LENGTH(counts); i++) {
    assert_int_equal(shuffle(*state, 0, counts[i]), 0);
    assert_int_equal(shuffle(*state, 5, counts[i]), 0);
    assert_int_equal(shuffle(*state, 100000, counts[i]), 0);
  }
}

static void a_shuffle_without_memory_merges_its_spills(void **state) {
  fixture *self = *state;
  self->memory_limit = 0;
  assert_true(shuffle(self, 1200000, 200) > 0);
  // More files than one merge takes, each opened once.
  assert_true(self->file_count > 2 * 24);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(rows_reach_sparks_partition),
      FIXTURE_TEST(a_shuffle_without_memory_merges_its_spills),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

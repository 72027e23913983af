// What an executor's tasks share, under ThreadSanitizer: the cache of built objects, a broadcast's
// table, and the pages kept for reuse.
#include "base/shared.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/pages.h"
#include "support/fixture.h"
#include "table/join_table.h"

#define THREADS 4
#define ROUNDS 400
#define KEYS 6
#define TABLE_ROWS 1000U

typedef struct worker {
  pthread_t thread;
  uint64_t random;
  uint32_t table;  // that it wants
  uint32_t probes;
  uint32_t wrong_rows;
} worker;

static atomic_bool has_ended;

static bool now_and_then(worker *self) {
  self->random = self->random * 6364136223846793005U + 1442695040888963407U;
  return self->random >> 61 == 0;
}

static sne_status check_cancelled(void *self) {
  return now_and_then(self) ? SNE_FAIL(SNE_ERROR_HOST, "cancelled") : SNE_OK;
}

// Row `i` of table `t` has the keys `i * 1000003 + t` and that number's bytes, twice, as a string.
static SNE_STATUS make_keys(uint32_t table, sne_arena *arena, sne_batch *keys) {
  int64_t *numbers, *texts;
  sne_string *strings;
  sne_vector *columns;
  SNE_SCRATCH(numbers, arena, TABLE_ROWS);
  SNE_SCRATCH(texts, arena, 2 * TABLE_ROWS);
  SNE_SCRATCH(strings, arena, TABLE_ROWS);
  SNE_SCRATCH(columns, arena, 2);
  for (size_t i = 0; i < TABLE_ROWS; i++) {
    numbers[i] = texts[2 * i] = texts[2 * i + 1] = (int64_t)(i * 1000003 + table);
    strings[i] = sne_string_view(&texts[2 * i], 2 * sizeof *texts);
  }
  columns[0] = (sne_vector){sne_type_of(SNE_LONG), numbers};
  columns[1] = (sne_vector){sne_type_of(SNE_BINARY), strings};
  *keys = (sne_batch){columns, 2, TABLE_ROWS};
  return SNE_OK;
}

static sne_status build(void *argument, sne_memory *memory, const void **object) {
  worker *self = argument;
  const sne_type types[] = {*sne_type_of(SNE_LONG), *sne_type_of(SNE_BINARY)};
  sne_arena arena = {.memory = memory};
  sne_join_table *table;
  sne_batch keys;
  SNE_NEW(table, memory, 1);
  SNE_TRY(sne_store_init(&table->rows, memory, types, 2));
  SNE_TRY(make_keys(self->table, &arena, &keys));
  SNE_TRY(sne_store_append(&table->rows, &keys));
  SNE_TRY(check_cancelled(self));
  *object = table;
  return sne_join_table_index(table, (uint32_t[]){0, 1}, 2, 0, &arena);
}

static SNE_STATUS probe(worker *self, const sne_join_table *table, sne_memory *memory) {
  sne_arena arena = {.memory = memory};
  sne_batch keys;
  uint32_t *rows = NULL;
  SNE_NEW(rows, memory, 32 * SNE_KB);  // large enough to be kept for reuse, as is its growth
  SNE_RESIZE(rows, memory, 64 * SNE_KB);
  SNE_TRY(make_keys(self->table, &arena, &keys));
  SNE_TRY(sne_key_table_find(table->keys, &keys, &arena, rows));
  for (uint32_t i = 0; i < TABLE_ROWS; i++) self->wrong_rows += rows[i] != i;
  self->probes++;
  return SNE_OK;
}

static void *work(void *argument) {
  worker *self = argument;
  const sne_host host = {.self = self, .check_cancelled = check_cancelled};
  for (uint32_t round = 0; round < ROUNDS; round++) {
    self->table = round / 4 % KEYS;
    const sne_bytes key = {(const uint8_t *)&self->table, sizeof self->table};
    sne_shared *shared;
    if (sne_shared_acquire(&host, key, build, self, &shared) != SNE_OK) continue;
    sne_memory memory = {0};
    self->wrong_rows += probe(self, sne_shared_object(shared), &memory) != SNE_OK;
    sne_memory_clear(&memory);
    sne_shared_release(shared);
  }
  return NULL;
}

static void *release_idle(SNE_UNUSED void *argument) {
  while (!has_ended) {
    if (sne_shared_free_idle(0) && sne_memory_in_use() > sne_memory_shared()) sne_pages_trim();
    sched_yield();
  }
  return NULL;
}

static void tasks_share_tables_while_idle_ones_are_freed(SNE_UNUSED void **state) {
  pthread_t releaser;
  worker workers[THREADS];
  assert_int_equal(pthread_create(&releaser, NULL, release_idle, NULL), 0);
  for (size_t i = 0; i < THREADS; i++) {
    workers[i] = (worker){.random = i};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  }
  for (size_t i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
  has_ended = true;
  pthread_join(releaser, NULL);

  for (size_t i = 0; i < THREADS; i++) {
    assert_true(workers[i].probes > ROUNDS / 2);
    assert_int_equal(workers[i].wrong_rows, 0);
  }
  assert_true(sne_shared_free_idle(0));
  sne_pages_trim();
  assert_int_equal(sne_memory_in_use(), 0);
  assert_int_equal(sne_memory_shared(), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tasks_share_tables_while_idle_ones_are_freed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

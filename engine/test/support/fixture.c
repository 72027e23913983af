#include "support/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/pages.h"

#define LONG_PREFIX "a prefix that is not inline "

static void *allocate(fixture *self, size_t size) {
  void *data = sne_arena_allocate_zeroed(&self->arena, size);
  if (!data) abort();
  return data;
}

// The host

static sne_handle add_file(fixture *self, test_file file) {
  self->files = sne_memory_resize(&self->memory, self->files, (self->file_count + 1) * sizeof file);
  self->files[self->file_count] = file;
  return (sne_handle)self->file_count++;
}

sne_handle fixture_stream(fixture *self, sne_bytes bytes) {
  return add_file(self, (test_file){{.data = (uint8_t *)bytes.data, .size = bytes.size}});
}

static sne_status read_stream(void *self, sne_handle stream, void *buffer, size_t capacity,
                              size_t *size) {
  test_file *file = &((fixture *)self)->files[stream];
  *size = SNE_MIN(capacity, file->bytes.size - file->position);
  if (*size) memcpy(buffer, file->bytes.data + file->position, *size);
  file->position += *size;
  return SNE_OK;
}

static sne_status report_damage(SNE_UNUSED void *self, SNE_UNUSED sne_handle stream,
                                const char *cause) {
  return SNE_FAIL(SNE_ERROR_CORRUPT, "%s", cause);
}

static void close_file(void *self, sne_handle handle) {
  test_file *file = &((fixture *)self)->files[handle];
  if (file->owns_bytes) sne_buffer_free(&file->bytes);
}

static sne_status create_spill(void *state, sne_handle *spill) {
  fixture *self = state;
  *spill = add_file(self, (test_file){{.memory = &self->memory}, .owns_bytes = true});
  return SNE_OK;
}

static sne_status write_spill(void *self, sne_handle spill, const void *data, size_t size) {
  return sne_buffer_append(&((fixture *)self)->files[spill].bytes, data, size);
}

static sne_status open_spill(void *self, sne_handle spill, sne_handle *stream) {
  const sne_buffer bytes = ((fixture *)self)->files[spill].bytes;
  *stream = fixture_stream(self, (sne_bytes){bytes.data, bytes.size});
  return SNE_OK;
}

static sne_status acquire_memory(void *state, size_t wanted, size_t *granted) {
  fixture *self = state;
  *granted = SNE_MIN(wanted, self->memory_limit - self->granted);
  self->granted += *granted;
  return SNE_OK;
}

static void release_memory(void *self, size_t size) { ((fixture *)self)->granted -= size; }

static sne_status check_cancelled(SNE_UNUSED void *self) { return SNE_OK; }

int fixture_set_up(void **state) {
  fixture *self = calloc(1, sizeof *self);
  if (!self) return -1;
  self->host = (sne_host){.self = self,
                          .read = read_stream,
                          .report_damage = report_damage,
                          .close = close_file,
                          .create_spill = create_spill,
                          .write_spill = write_spill,
                          .open_spill = open_spill,
                          .acquire_memory = acquire_memory,
                          .release_memory = release_memory,
                          .check_cancelled = check_cancelled};
  self->arena.memory = &self->memory;
  self->context = (sne_context){.host = &self->host, .budget.host = &self->host};
  self->memory_limit = SIZE_MAX;
  *state = self;
  return 0;
}

int fixture_tear_down(void **state) {
  fixture *self = *state;
  sne_memory_clear(&self->memory);
  free(self);
  sne_pages_trim();
  return sne_memory_in_use() == 0 ? 0 : -1;
}

uint64_t fixture_random(fixture *self) {
  self->random_state = self->random_state * 6364136223846793005U + 1442695040888963407U;
  return self->random_state ^ self->random_state >> 32;
}

// Rows

static const sne_type *types_of(fixture *self, const sne_kind *kinds, uint32_t count) {
  sne_type *types = allocate(self, count * sizeof *types);
  for (uint32_t i = 0; i < count; i++) types[i] = *sne_type_of(kinds[i]);
  return types;
}

static sne_store *new_store(fixture *self, const sne_type *types, uint32_t column_count) {
  sne_store *store = allocate(self, sizeof *store);
  assert_ok(sne_store_init(store, &self->memory, types, column_count));
  return store;
}

static void write_value(fixture *self, const sne_type *type, int64_t value, uint8_t *out) {
  const sne_int128 wide = value;
  if (type->storage != SNE_VIEW) {
    memcpy(out, &wide, type->width);
    return;
  }
  char text[64];
  const int length = snprintf(text, sizeof text, "%s%" PRId64, value % 3 ? "" : LONG_PREFIX, value);
  sne_string string = sne_string_view_unpadded(text, (uint32_t)length);
  assert_ok(sne_string_keep(&string, &self->arena));
  memcpy(out, &string, sizeof string);
}

sne_store *fixture_rows(fixture *self, const sne_kind *kinds, uint32_t column_count,
                        const int64_t *values, uint32_t row_count) {
  const sne_type *types = types_of(self, kinds, column_count);
  sne_vector *columns = allocate(self, column_count * sizeof *columns);
  for (uint32_t i = 0; i < column_count; i++) {
    uint8_t *data = allocate(self, (size_t)row_count * types[i].width);
    uint8_t *nulls = allocate(self, row_count);
    for (size_t row = 0; row < row_count; row++) {
      const int64_t value = values[row * column_count + i];
      nulls[row] = value == TEST_NULL;
      write_value(self, &types[i], nulls[row] ? 7 : value, data + row * types[i].width);
    }
    columns[i] = (sne_vector){&types[i], data, nulls};
  }
  sne_store *store = new_store(self, types, column_count);
  assert_ok(sne_store_append(store, &(sne_batch){columns, column_count, row_count}));
  return store;
}

int64_t fixture_value(const sne_vector *column, uint32_t row) {
  if (sne_vector_is_null(column, row)) return TEST_NULL;
  const void *value = sne_vector_at(column, row);
  if (column->type->storage != SNE_VIEW) return sne_integer_at(value, 0, column->type->width);
  const sne_string *string = value;
  char text[64] = "";
  memcpy(text, sne_string_data(string), string->length);
  return strtoll(text + (text[0] == 'a' ? strlen(LONG_PREFIX) : 0), NULL, 10);
}

// Operators

typedef struct source {
  sne_operator base;
  fixture *owner;
  sne_batch rows;
  uint32_t given;
} source;

static sne_status next_of_source(sne_operator *base, sne_batch *batch) {
  source *self = (source *)base;
  const uint64_t random = fixture_random(self->owner);
  const uint32_t size = random % 4 ? SNE_BATCH_ROWS : (uint32_t)(random / 4 % SNE_BATCH_ROWS) + 1;
  const uint32_t count = SNE_MIN(size, self->rows.count - self->given);
  if (count) SNE_TRY(sne_batch_slice(&self->rows, self->given, count, &base->scratch, batch));
  self->given += count;
  return SNE_OK;
}

static const sne_operator_class source_class = {.size = sizeof(source), .next = next_of_source};

static sne_operator *new_source(fixture *self, const sne_store *rows) {
  static const Sne__Plan__Node node = SNE__PLAN__NODE__INIT;
  sne_type *types = allocate(self, rows->column_count * sizeof *types);
  for (uint32_t i = 0; i < rows->column_count; i++) types[i] = *rows->columns[i].type;
  source *made = allocate(self, sizeof *made);
  *made = (source){{.class = &source_class,
                    .context = &self->context,
                    .node = &node,
                    .types = types,
                    .column_count = rows->column_count,
                    .scratch.memory = &made->base.memory,
                    .metrics = allocate(self, SNE_METRIC_COUNT * sizeof(int64_t))},
                   self,
                   sne_store_rows(rows)};
  return &made->base;
}

sne_operator *fixture_operator(fixture *self, Sne__Plan__Node *node, const sne_kind *output,
                               uint32_t column_count, sne_store *const *inputs,
                               uint32_t input_count, const Sne__Plan__Plan *plan) {
  Sne__Plan__Type *types = allocate(self, column_count * sizeof *types);
  node->output = allocate(self, column_count * sizeof(void *));
  node->n_output = column_count;
  for (uint32_t i = 0; i < column_count; i++) {
    sne__plan__type__init(&types[i]);
    types[i].kind = (Sne__Plan__Type__Kind)output[i];
    types[i].precision = SNE_MAX_PRECISION;
    node->output[i] = &types[i];
  }
  Sne__Plan__Plan whole = SNE__PLAN__PLAN__INIT;
  if (plan) whole = *plan;
  whole.nodes = &node;
  whole.n_nodes = 1;
  uint8_t *encoded = allocate(self, sne__plan__plan__get_packed_size(&whole));
  const size_t size = sne__plan__plan__pack(&whole, encoded);
  assert_ok(sne_plan_decode((sne_bytes){encoded, size}, &self->memory, &self->context.plan));

  sne_operator *made = NULL;
  int64_t *metrics = allocate(self, SNE_METRIC_COUNT * sizeof *metrics);
  assert_ok(sne_operator_create(&self->context, 0, metrics, &self->arena, &made));
  if (!made) abort();
  made->children = allocate(self, input_count * sizeof(void *));
  made->child_count = input_count;
  for (uint32_t i = 0; i < input_count; i++) made->children[i] = new_source(self, inputs[i]);
  return made;
}

sne_store *fixture_drain(fixture *self, sne_operator *root) {
  sne_store *rows = new_store(self, root->types, root->column_count);
  for (sne_batch batch = {.count = 1}; batch.count;) {
    assert_ok(sne_operator_next(root, &batch));
    assert_in_range(batch.count, 0, SNE_BATCH_ROWS);
    assert_ok(sne_store_append(rows, &batch));
  }
  assert_int_equal(self->context.budget.used, 0);
  return rows;
}

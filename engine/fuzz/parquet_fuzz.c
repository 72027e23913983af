// Reads every column of a Parquet file, whole and sparsely, as types that suit its schema. Seed it
// with small Parquet files.
#include <stdlib.h>

#include "format/parquet/nested.h"
#include "vector/nested.h"

// A few bytes can stand for any number of values, or of fields.
#define MAX_ENTRIES 20000
#define MAX_FIELDS 200
#define MAX_DEPTH 12
// Small, so that batches are cut short.
#define LEAF_BUDGET (4 * SNE_KB)

typedef struct reading {
  sne_parquet_source source;
  const sne_parquet_footer *footer;
  sne_parquet_rules rules;
  uint32_t variant;  // picks among the ways to ask for a field
  sne_arena lasting;
  sne_arena scratch;
} reading;

static volatile uint8_t sink;

static sne_status read_file(void *self, SNE_UNUSED uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  const sne_bytes *file = self;
  if (offset + size > file->size) abort();
  memcpy(buffer, file->data + offset, size);
  return SNE_OK;
}

static void choose_leaf_type(reading *self, const sne_parquet_field *field, sne_type *type) {
  const sne_parquet_logical *logical = &field->logical;
  const uint32_t first = self->variant++;
  for (uint32_t i = 0; i <= SNE_BINARY; i++) {
    const sne_kind kind = (first + i) % (SNE_BINARY + 1);
    const bool is_wide = logical->precision > 16 || first % 2;
    *type = kind == SNE_DECIMAL
                ? sne_type_decimal(is_wide ? SNE_MAX_PRECISION : SNE_MAX_INT64_PRECISION,
                                   (int32_t)((logical->scale & 15) + first % 3 / 2))
                : *sne_type_of(kind);
    sne_parquet_conversion conversion;
    if (!sne_parquet_conversion_choose(field, type, 0, &self->rules, &conversion)) return;
  }
}

static sne_status make_parent(reading *self, sne_kind kind, uint32_t count, Sne__Plan__Field *plan,
                              sne_type *type, sne_type **children) {
  SNE_SCRATCH(*children, &self->lasting, count);
  SNE_SCRATCH(plan->children, &self->lasting, count);
  plan->n_children = count;
  *type = *sne_type_of(kind);
  type->child_count = count;
  type->children = *children;
  return SNE_OK;
}

// Asks for a field as Spark would infer it. If `is_element`, its repetition is accounted for.
static sne_status ask(reading *self, const sne_parquet_field *field, bool is_element,
                      uint32_t depth, Sne__Plan__Field **result, sne_type *type) {
  if (depth > MAX_DEPTH) return SNE_ERROR_UNSUPPORTED;
  Sne__Plan__Field *plan;
  SNE_SCRATCH(plan, &self->lasting, 1);
  sne__plan__field__init(*result = plan);
  SNE_SCRATCH_ZEROED(plan->name, &self->lasting, field->name.text.size + 2);
  memcpy(plan->name, field->name.text.data, field->name.text.size);
  const sne_parquet_annotation annotation = field->logical.annotation;
  sne_type *children;
  if (field->is_repeated && !is_element) {
    SNE_TRY(make_parent(self, SNE_ARRAY, 1, plan, type, &children));
    return ask(self, field, true, depth + 1, plan->children, children);
  }
  if (field->is_leaf) {
    choose_leaf_type(self, field, type);
    return SNE_OK;
  }
  if (annotation == SNE_PARQUET_LIST && field->child_count) {
    const bool is_wrapper =
        field[1].child_count == 1 && !sne_parquet_text_is(field[1].name.text, "array");
    SNE_TRY(make_parent(self, SNE_ARRAY, 1, plan, type, &children));
    return ask(self, field + 1 + is_wrapper, true, depth + 1, plan->children, children);
  }
  const bool is_map =
      annotation == SNE_PARQUET_MAP && field->child_count && field[1].child_count == 2;
  const sne_parquet_field *group = field + is_map;
  SNE_TRY(
      make_parent(self, is_map ? SNE_MAP : SNE_STRUCT, group->child_count, plan, type, &children));
  const sne_parquet_field *child = group + 1;
  for (uint32_t i = 0; i < group->child_count; i++, child += child->extent) {
    sne_type *child_type = &children[i];
    if (is_map)
      SNE_TRY(make_parent(self, SNE_ARRAY, 1, &(Sne__Plan__Field){0}, child_type, &child_type));
    SNE_TRY(ask(self, child, false, depth + 1, &plan->children[i], child_type));
    // Some fields are asked for under a name that the file lacks.
    if (self->variant++ % 7 == 0) plan->children[i]->name[child->name.text.size] = '?';
  }
  return SNE_OK;
}

// Lets the sanitizers see each value, down to the leaves.
static void touch(const void *value, const sne_type *type) {
  sink = ((const uint8_t *)value)[type->width - 1];
  const sne_string *string = value;
  if (type->storage != SNE_VIEW || !string->length) return;
  sink = sne_string_data(string)[string->length - 1];
  if (type->kind == SNE_MAP) {
    for (uint32_t part = SNE_MAP_KEYS; part <= SNE_MAP_VALUES; part++) {
      const sne_string array = sne_map_part(string, part);
      touch(&array, &type->children[part]);
    }
  } else if (sne_type_is_nested(type)) {
    const bool is_array = type->kind == SNE_ARRAY;
    const sne_items items =
        is_array ? sne_array_items(string, type) : sne_struct_items(string, type);
    for (uint32_t i = 0; i < items.count; i++) {
      if (sne_items_is_null(&items, i)) continue;
      const sne_type *item_type = &type->children[is_array ? 0 : i];
      sne_value item;
      sne_items_read(&items, i, item_type, &item);
      touch(&item, item_type);
    }
  }
}

static void touch_vector(const sne_vector *vector, uint32_t count) {
  for (uint32_t row = 0; row < count; row++) {
    sink = sne_vector_is_null(vector, row);
    touch(sne_vector_at(vector, row), vector->type);
  }
}

static sne_status read_batch(reading *self, sne_parquet_column *flat, sne_parquet_nested *nested,
                             uint64_t first, const uint32_t *rows, uint32_t *count) {
  sne_vector vector;
  sne_arena_reset(&self->scratch);
  if (flat) {
    sne_parquet_rows read;
    SNE_TRY(sne_parquet_column_read(flat, first, rows, *count, &self->scratch, &read));
    SNE_TRY(sne_parquet_column_vector(flat, &read, NULL, 0, *count, &self->scratch, &vector));
  } else {
    SNE_TRY(sne_parquet_nested_gather(nested, first, rows, count));
    SNE_TRY(sne_parquet_nested_take(nested, *count, &self->scratch, &vector));
  }
  touch_vector(&vector, *count);
  return SNE_OK;
}

// Reads every `step`th row of a column that has been started, which is either flat or nested.
static sne_status read_rows(reading *self, sne_parquet_column *flat, sne_parquet_nested *nested,
                            uint32_t row_count, uint32_t step) {
  uint32_t rows[MAX_ENTRIES];
  uint32_t total = 0;
  for (uint32_t row = step / 2; row < row_count; row += step) rows[total++] = row;
  for (uint32_t done = 0, count; done < total; done += count) {
    count = SNE_MIN(total - done, SNE_BATCH_ROWS);
    SNE_TRY(step > 1 ? read_batch(self, flat, nested, 0, rows + done, &count)
                     : read_batch(self, flat, nested, done, NULL, &count));
  }
  return SNE_OK;
}

static const uint32_t steps[] = {1, 3, 37, 700};

static sne_status read_flat(reading *self, const sne_parquet_request *request,
                            const sne_parquet_row_group *group) {
  sne_parquet_column column;
  sne_parquet_column_init(&column, &self->source, self->lasting.memory);
  column.conversion = request->conversion;
  SNE_TRY(sne_parquet_footer_chunk(self->footer, group, column.conversion.field, &column.chunk));
  sink = sne_parquet_chunk_bounds(self->footer, &column).has_range;
  sne_parquet_page_bounds *pages;
  uint32_t page_count;
  SNE_TRY(sne_parquet_page_index_read(self->footer, &column, &self->scratch, &pages, &page_count));
  for (size_t i = 0; i < SNE_LENGTH(steps); i++) {
    sne_parquet_column_start(&column);
    SNE_TRY(read_rows(self, &column, NULL, (uint32_t)group->row_count, steps[i]));
  }
  return SNE_OK;
}

static sne_status read_nested(reading *self, const sne_parquet_request *request,
                              const sne_parquet_row_group *group) {
  sne_parquet_nested nested;
  SNE_TRY(sne_parquet_nested_open(&nested, request, &self->source, LEAF_BUDGET, &self->lasting));
  for (size_t i = 0; i < SNE_LENGTH(steps); i++) {
    SNE_TRY(sne_parquet_nested_start(&nested, self->footer, group));
    for (uint32_t leaf = 0; leaf < nested.leaf_count; leaf++) {
      if (nested.leaves[leaf].column.chunk.entry_count > MAX_ENTRIES) return SNE_OK;
    }
    SNE_TRY(read_rows(self, NULL, &nested, (uint32_t)group->row_count, steps[i]));
  }
  return SNE_OK;
}

// Reads a column, and each field of its structs as a column too.
static sne_status read_request(reading *self, const sne_parquet_request *request,
                               const sne_parquet_row_group *group) {
  if (!request->is_present || request->type->kind == SNE_NULL) return SNE_OK;
  if (!sne_type_is_nested(request->type)) return read_flat(self, request, group);
  for (uint32_t i = 0; request->type->kind == SNE_STRUCT && i < request->child_count; i++) {
    SNE_TRY(read_request(self, &request->children[i], group));
  }
  return read_nested(self, request, group);
}

static sne_status read_column(reading *self, const sne_parquet_field *field) {
  Sne__Plan__Field plan = SNE__PLAN__FIELD__INIT;
  sne_type type;
  sne_type *column_type;
  sne_parquet_request row;
  SNE_TRY(make_parent(self, SNE_STRUCT, 1, &plan, &type, &column_type));
  SNE_TRY(ask(self, field, false, 0, plan.children, column_type));
  SNE_TRY(sne_parquet_request_open(&plan, &type, &self->lasting, &row));
  SNE_TRY(sne_parquet_request_bind(&row, &self->footer->schema, &self->rules));
  uint64_t row_count = 0;
  for (uint32_t i = 0; i < self->footer->row_group_count; i++) {
    const sne_parquet_row_group *group = &self->footer->row_groups[i];
    row_count += group->row_count;
    if (row_count > MAX_ENTRIES) break;
    if (group->row_count) SNE_TRY(read_request(self, row.children, group));
  }
  return SNE_OK;
}

static sne_status read_all(reading *self, size_t size, sne_arena *arena) {
  sne_shared *shared = NULL;  // only local files share their footers
  sne_parquet_source *source = &self->source;
  SNE_TRY(sne_file_open(&source->file, "", size));
  SNE_TRY(sne_parquet_footer_read(&source->file, &source->window, arena, &shared, &self->footer));
  self->rules.datetime_calendar = self->footer->datetime_calendar;
  self->rules.int96_calendar = SNE_PARQUET_CALENDAR_GREGORIAN;
  const sne_parquet_field *root = self->footer->schema.root;
  if (root->extent > MAX_FIELDS) return SNE_OK;
  for (const sne_parquet_field *field = root + 1; field < root + root->extent;
       field += field->extent) {
    sne_memory memory = {0};
    self->lasting = self->scratch = (sne_arena){.memory = &memory};
    sink = (uint8_t)read_column(self, field);
    sne_memory_clear(&memory);
  }
  return SNE_OK;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sne_bytes file = {data, size};
  const sne_host host = {.self = &file, .read_file = read_file};
  Sne__Plan__ReadRules settings = SNE__PLAN__READ_RULES__INIT;
  settings.reads_int96 = true;
  sne_memory memory = {0};
  int64_t bytes_read = 0;
  reading self = {.source.window.bytes.memory = &memory,
                  .rules.settings = &settings,
                  .variant = size > 4 ? data[0] : 0};
  sne_file_init(&self.source.file, &host, 0, &memory, &bytes_read);
  sink = (uint8_t)read_all(&self, size, &(sne_arena){.memory = &memory});
  sne_decompressor_close(&self.source.decompressor);
  sne_memory_clear(&memory);
  return 0;
}

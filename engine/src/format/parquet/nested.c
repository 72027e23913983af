// Values are put together a level at a time, from the leaves up. The levels of a value's first leaf
// give its nulls and lengths; the other leaves need only agree on how many values there are.
#include "format/parquet/nested.h"

#include "vector/nested.h"
#include "vector/selection.h"

// A struct needs a leaf of its own only when its fields need none.
static uint32_t max_leaf_count(const sne_parquet_request *request) {
  uint32_t count = !request->child_count;
  for (uint32_t i = 0; i < request->child_count; i++)
    count += max_leaf_count(&request->children[i]);
  return count;
}

sne_status sne_parquet_nested_open(sne_parquet_nested *nested, const sne_parquet_request *request,
                                   sne_parquet_source *source, size_t leaf_budget,
                                   sne_arena *lasting) {
  const uint32_t count = max_leaf_count(request);
  *nested = (sne_parquet_nested){.request = request};
  SNE_SCRATCH(nested->leaves, lasting, count);
  for (uint32_t i = 0; i < count; i++) {
    sne_parquet_leaf_init(&nested->leaves[i], source, leaf_budget, lasting->memory);
  }
  return SNE_OK;
}

static void list_leaves(sne_parquet_nested *nested, const sne_parquet_request *request) {
  if (!request->is_present) return;
  if (request->conversion.field) {
    nested->leaves[nested->leaf_count++].column.conversion = request->conversion;
  }
  for (uint32_t i = 0; i < request->child_count; i++) list_leaves(nested, &request->children[i]);
}

sne_status sne_parquet_nested_start(sne_parquet_nested *nested, const sne_parquet_footer *footer,
                                    const sne_parquet_row_group *group) {
  nested->leaf_count = 0;
  list_leaves(nested, nested->request);
  for (uint32_t i = 0; i < nested->leaf_count; i++) {
    sne_parquet_column *column = &nested->leaves[i].column;
    SNE_TRY(sne_parquet_footer_chunk(footer, group, column->conversion.field, &column->chunk));
    sne_parquet_leaf_start(&nested->leaves[i]);
  }
  return SNE_OK;
}

sne_status sne_parquet_nested_gather(sne_parquet_nested *nested, uint64_t first,
                                     const uint32_t *rows, uint32_t *count) {
  for (uint32_t i = 0; i < nested->leaf_count; i++) {
    SNE_TRY(sne_parquet_leaf_gather(&nested->leaves[i], first, rows, count));
  }
  return SNE_OK;
}

typedef struct assembly {
  const sne_parquet_entries *next_leaf;
  sne_arena *arena;
} assembly;

// Where a request's values lie among a leaf's entries.
typedef struct shape {
  uint8_t *nulls;
  uint32_t *offsets;  // for each value and for the end: how many of its parts come before
} shape;

// A part of a value is an entry that repeats at no deeper level than the first of these and is
// defined to the second: an element, or a leaf's own value.
static sne_status find_shape(const sne_parquet_request *request, const sne_parquet_entries *entries,
                             uint8_t part_repetition, uint8_t part_level, uint32_t count,
                             sne_arena *arena, shape *out) {
  uint8_t *restrict nulls;
  uint32_t *restrict offsets;
  SNE_SCRATCH(nulls, arena, (size_t)entries->count + 1);
  SNE_SCRATCH(offsets, arena, (size_t)entries->count + 1);
  const uint8_t *repetitions = entries->repetitions;
  const uint8_t *definitions = entries->definitions;
  const uint8_t repetition_level = request->repetition_level;
  const uint8_t parent_level = request->parent_level;
  const uint8_t value_level = request->value_level;
  size_t found = 0;
  uint32_t parts = 0;
  for (size_t i = 0, end = entries->count; i < end; i++) {
    offsets[found] = parts;
    nulls[found] = definitions[i] < value_level;
    found += (repetitions[i] <= repetition_level) & (definitions[i] >= parent_level);
    parts += (repetitions[i] <= part_repetition) & (definitions[i] >= part_level);
  }
  offsets[found] = parts;
  if (found != count) return SNE_FAIL(SNE_ERROR_CORRUPT, "the leaves of a column disagree");
  *out = (shape){sne_flags_any(nulls, count) ? nulls : NULL, offsets};
  return SNE_OK;
}

static sne_status assemble(assembly *self, const sne_parquet_request *request, uint32_t count,
                           sne_vector *vector);

static sne_status assemble_leaf(assembly *self, const sne_parquet_request *request, uint32_t count,
                                sne_vector *vector) {
  const sne_parquet_entries *entries = self->next_leaf++;
  if (request->type->kind == SNE_NULL) {
    return sne_vector_constant(request->type, NULL, count, self->arena, vector);
  }
  *vector = (sne_vector){request->type, entries->values};
  if (entries->value_count == count) return SNE_OK;
  shape found;
  SNE_TRY(
      find_shape(request, entries, UINT8_MAX, request->value_level, count, self->arena, &found));
  if (found.offsets[count] != entries->value_count) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a definition level is out of range");
  }
  vector->nulls = found.nulls;
  vector->indices = found.offsets;
  return SNE_OK;
}

static sne_status assemble_struct(assembly *self, const sne_parquet_request *request,
                                  uint32_t count, sne_string *structs, const uint8_t **nulls) {
  const sne_parquet_entries *entries = self->next_leaf;
  if (request->conversion.field) self->next_leaf++;
  shape found = {0};
  if (request->value_level > request->parent_level && entries->value_count < entries->count) {
    SNE_TRY(find_shape(request, entries, 0, 0, count, self->arena, &found));
  }
  *nulls = found.nulls;
  sne_vector *fields;
  SNE_SCRATCH(fields, self->arena, request->child_count);
  for (uint32_t i = 0; i < request->child_count; i++) {
    SNE_TRY(assemble(self, &request->children[i], count, &fields[i]));
  }
  return sne_structs_pack(&(sne_batch){fields, request->child_count, count}, self->arena, structs);
}

// An array, or a map, which is an array of keys and one of values.
static sne_status assemble_collection(assembly *self, const sne_parquet_request *request,
                                      uint32_t count, sne_string *values, const uint8_t **nulls) {
  const sne_parquet_request *first = &request->children[0];
  shape found;
  SNE_TRY(find_shape(request, self->next_leaf, first->repetition_level, first->parent_level, count,
                     self->arena, &found));
  *nulls = found.nulls;
  sne_lists lists = {found.offsets};
  SNE_TRY(assemble(self, first, found.offsets[count], &lists.elements));
  if (request->type->kind == SNE_ARRAY) return sne_arrays_pack(&lists, count, self->arena, values);

  if (lists.elements.nulls && sne_flags_any(lists.elements.nulls, found.offsets[count])) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a map has a null key");
  }
  sne_string *arrays;
  SNE_SCRATCH(arrays, self->arena, 2 * (size_t)count);
  SNE_TRY(sne_arrays_pack(&lists, count, self->arena, arrays));
  SNE_TRY(assemble(self, &request->children[1], found.offsets[count], &lists.elements));
  SNE_TRY(sne_arrays_pack(&lists, count, self->arena, arrays + count));
  return sne_maps_pack(arrays, arrays + count, count, self->arena, values);
}

static sne_status assemble(assembly *self, const sne_parquet_request *request, uint32_t count,
                           sne_vector *vector) {
  const sne_type *type = request->type;
  if (!request->is_present) return sne_vector_constant(type, NULL, count, self->arena, vector);
  if (!sne_type_is_nested(type)) return assemble_leaf(self, request, count, vector);
  sne_string *values;
  SNE_SCRATCH(values, self->arena, count);
  *vector = (sne_vector){type, values};
  return type->kind == SNE_STRUCT
             ? assemble_struct(self, request, count, values, &vector->nulls)
             : assemble_collection(self, request, count, values, &vector->nulls);
}

sne_status sne_parquet_nested_take(sne_parquet_nested *nested, uint32_t count, sne_arena *arena,
                                   sne_vector *vector) {
  sne_parquet_entries *entries;
  SNE_SCRATCH(entries, arena, nested->leaf_count);
  for (uint32_t i = 0; i < nested->leaf_count; i++) {
    entries[i] = sne_parquet_leaf_take(&nested->leaves[i], count);
  }
  return assemble(&(assembly){entries, arena}, nested->request, count, vector);
}

#include "format/parquet/write/shredder.h"

#include "format/parquet/write/leaf_values.h"
#include "vector/selection.h"

typedef sne_parquet_entries entries;

SNE_VECTORISED static void define_all(const uint8_t *restrict nulls, size_t count, uint8_t level,
                                      uint8_t *restrict definition) {
  for (size_t i = 0; i < count; i++) definition[i] = nulls[i] ? level : SNE_PARQUET_DEFINED;
}

// `nulls` has a flag for each entry with a value, and padding.
static void define_some(const uint8_t *restrict nulls, const uint8_t *restrict before, size_t count,
                        uint8_t level, uint8_t *restrict definition) {
  for (size_t i = 0, value = 0; i < count; i++) {
    const bool has_value = before[i] == SNE_PARQUET_DEFINED;
    definition[i] = has_value & (nulls[value] != 0) ? level : before[i];
    value += has_value;
  }
}

// Entries whose value is null end at the parent's level, and lose their value.
static sne_status drop_nulls(const sne_parquet_field *field, uint32_t parent_level,
                             sne_arena *arena, entries *self) {
  const uint32_t count = self->value_count;
  if (self->values.type->kind == SNE_NULL) {
    SNE_TRY(sne_vector_constant(self->values.type, NULL, count, arena, &self->values));
  }
  const uint8_t *nulls = self->values.nulls;
  self->values.nulls = NULL;
  if (!nulls || !sne_flags_any(nulls, count)) return SNE_OK;
  if (field->definition_level == parent_level) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the field %.*s is declared not null, but has a null",
                    (int)field->name.text.size, field->name.text.data);
  }
  uint8_t *definition;
  uint32_t *present;
  SNE_SCRATCH(definition, arena, self->count);
  SNE_SCRATCH(present, arena, count);
  if (self->definition) {
    define_some(nulls, self->definition, self->count, (uint8_t)parent_level, definition);
  } else {
    define_all(nulls, count, (uint8_t)parent_level, definition);
  }
  self->definition = definition;
  self->value_count = sne_flags_to_rows(nulls, count, false, present);
  self->values.is_constant = false;
  return sne_vector_select(&self->values, present, self->value_count, arena, &self->values);
}

// Replaces the entry of each list by one for each element. That of an empty list stays, and ends.
static sne_status repeat(const sne_parquet_field *repeated, const sne_lists *lists,
                         sne_arena *arena, entries *self) {
  const uint32_t element_count = lists->offsets[self->value_count];
  const size_t most = (size_t)self->count + element_count;
  uint8_t *repetition;
  uint8_t *definition;
  SNE_SCRATCH(repetition, arena, most);
  SNE_SCRATCH(definition, arena, most);
  memset(repetition, (int)repeated->repetition_level, most);
  memset(definition, SNE_PARQUET_DEFINED, most);
  uint32_t count = 0;
  for (uint32_t i = 0, list = 0; i < self->count; i++) {
    repetition[count] = self->repetition ? self->repetition[i] : 0;
    if (self->definition && self->definition[i] != SNE_PARQUET_DEFINED) {
      definition[count++] = self->definition[i];
      continue;
    }
    const uint32_t length = lists->offsets[list + 1] - lists->offsets[list];
    definition[count] = length ? SNE_PARQUET_DEFINED : (uint8_t)(repeated->definition_level - 1);
    count += SNE_MAX(length, 1);
    list++;
  }
  *self = (entries){.row_count = self->row_count,
                    .count = count,
                    .repetition = repetition,
                    .definition = count > element_count ? definition : NULL,
                    .value_count = element_count,
                    .values = lists->elements};
  return SNE_OK;
}

static sne_status shred(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                        uint32_t parent_level, entries given);

static sne_status shred_struct(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                               const entries *structs) {
  const sne_parquet_field *child = field + 1;
  for (uint32_t i = 0; i < field->child_count; i++, child += child->extent) {
    entries part = *structs;
    SNE_TRY(sne_structs_field(&structs->values, i, structs->value_count,
                              &shredder->workshop->scratch, &part.values));
    SNE_TRY(shred(shredder, child, field->definition_level, part));
  }
  return SNE_OK;
}

static sne_status shred_array(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                              entries arrays) {
  sne_arena *arena = &shredder->workshop->scratch;
  const sne_parquet_field *repeated = field + 1;
  // In the legacy format, an element that cannot be null is itself the repeated field.
  const bool is_element = sne_parquet_text_is(repeated->name.text, "array");
  sne_lists lists;
  SNE_TRY(sne_arrays_unpack(&arrays.values, arrays.value_count, arena, &lists));
  SNE_TRY(repeat(repeated, &lists, arena, &arrays));
  return shred(shredder, is_element ? repeated : repeated + 1, repeated->definition_level, arrays);
}

static sne_status shred_map(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                            const entries *maps) {
  sne_arena *arena = &shredder->workshop->scratch;
  const sne_parquet_field *repeated = field + 1;
  const sne_parquet_field *child = repeated + 1;
  entries pairs = *maps;
  for (uint32_t part = SNE_MAP_KEYS; part <= SNE_MAP_VALUES; part++, child += child->extent) {
    sne_vector arrays;
    sne_lists lists;
    SNE_TRY(sne_maps_part(&maps->values, part, maps->value_count, arena, &arrays));
    SNE_TRY(sne_arrays_unpack(&arrays, maps->value_count, arena, &lists));
    if (part == SNE_MAP_KEYS) SNE_TRY(repeat(repeated, &lists, arena, &pairs));
    pairs.values = lists.elements;
    SNE_TRY(shred(shredder, child, repeated->definition_level, pairs));
  }
  return SNE_OK;
}

static sne_status shred(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                        uint32_t parent_level, entries given) {
  sne_parquet_workshop *workshop = shredder->workshop;
  SNE_TRY(drop_nulls(field, parent_level, &workshop->scratch, &given));
  switch (given.values.type->kind) {
    case SNE_STRUCT: return shred_struct(shredder, field, &given);
    case SNE_ARRAY: return shred_array(shredder, field, given);
    case SNE_MAP: return shred_map(shredder, field, &given);
    default:
      SNE_TRY(sne_parquet_leaf_values_prepare(field, workshop, given.value_count, &given.values));
      return sne_parquet_column_writer_add(&shredder->leaves[field->leaf], &given);
  }
}

sne_status sne_parquet_shred(const sne_parquet_shredder *shredder, const sne_parquet_field *field,
                             const sne_vector *column, uint32_t row_count) {
  sne_arena_reset(&shredder->workshop->scratch);
  const entries rows = {row_count, row_count, .value_count = row_count, .values = *column};
  return shred(shredder, field, 0, rows);
}

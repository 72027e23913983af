#include "format/arrow/writer.h"

#include "vector/nested.h"
#include "vector/selection.h"

typedef struct writer {
  sne_arrow_variants variants;
  bool has_large_offsets;
  sne_arena *scratch;
  sne_buffer *out;
} writer;

static sne_status write_column(writer *self, const sne_vector *column, uint32_t count);

// Gives zeroed room, which lasts until the next buffer is added. A short string may overshoot it.
static sne_status add_buffer(writer *self, size_t size, uint8_t **data) {
  sne_buffer *out = self->out;
  const size_t padded = sne_round_up(size, 8);
  SNE_TRY(sne_buffer_reserve(out, 8 + padded + SNE_STRING_INLINE));
  sne_store64(out->data + out->size, size);
  *data = memset(out->data + out->size + 8, 0, padded);
  out->size += 8 + padded;
  return SNE_OK;
}

// Sets a bit for each flag that is `wanted`.
static sne_status add_bits(writer *self, const uint8_t *flags, uint32_t count, bool wanted) {
  uint8_t *bits;
  SNE_TRY(add_buffer(self, ((size_t)count + 7) / 8, &bits));
  for (uint32_t row = 0; row < count; row++) {
    bits[row / 8] |= (uint8_t)((flags[row] == wanted) << row % 8);
  }
  return SNE_OK;
}

// Adds the first buffer too, which has a bit for each row that is not null.
static sne_status add_node(writer *self, const uint8_t *nulls, uint32_t count,
                           uint32_t buffer_count) {
  const uint32_t null_count = nulls ? (uint32_t)sne_flags_count(nulls, count) : 0;
  const sne_arrow_node node = {count, null_count, buffer_count, self->has_large_offsets};
  SNE_TRY(sne_buffer_append(self->out, &node, sizeof node));
  return add_bits(self, nulls, null_count ? count : 0, false);
}

SNE_INLINE void zero_nulls(uint8_t *values, const uint8_t *nulls, uint32_t count, size_t width) {
  for (size_t row = 0; row < count; row++) {
    if (nulls[row]) memset(values + row * width, 0, width);
  }
}

static sne_status write_numbers(writer *self, const sne_vector *column, uint32_t count) {
  const sne_type *type = column->type;
  const size_t width = type->kind == SNE_DECIMAL ? SNE_ARROW_DECIMAL_SIZE : type->width;
  SNE_TRY(add_node(self, column->nulls, count, 2));
  if (type->kind == SNE_BOOLEAN) return add_bits(self, column->values, count, true);
  uint8_t *values;
  SNE_TRY(add_buffer(self, count * width, &values));
  if (width != type->width) {
    for (size_t row = 0; row < count; row++) {
      const sne_int128 wide = ((const int64_t *)column->values)[row];
      memcpy(values + row * sizeof wide, &wide, sizeof wide);
    }
  } else if (count) {
    memcpy(values, column->values, count * width);
  }
  if (column->nulls) SNE_WITH_WIDTH(width, zero_nulls, values, column->nulls, count)
  return SNE_OK;
}

static sne_status write_strings(writer *self, const sne_vector *column, uint32_t count) {
  const sne_string *strings = column->values;
  const size_t width = self->has_large_offsets ? 8 : 4;
  uint8_t *offsets;
  SNE_TRY(add_node(self, column->nulls, count, 3));
  SNE_TRY(add_buffer(self, ((size_t)count + 1) * width, &offsets));
  uint64_t size = 0;
  for (size_t row = 0; row < count; row++) {
    size += sne_vector_is_null(column, row) ? 0 : strings[row].length;
    sne_store64(offsets + (row + 1) * width, size);  // the next row overwrites any high bytes
  }
  if (size > INT32_MAX) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a column of an Arrow batch exceeds 2 GB");
  }
  uint8_t *next;
  SNE_TRY(add_buffer(self, size, &next));
  for (uint32_t row = 0; row < count; row++) {
    const sne_string *string = &strings[row];
    if (sne_vector_is_null(column, row)) continue;
    if (string->length > SNE_STRING_INLINE) {
      memcpy(next, string->pointer, string->length);
    } else {
      memcpy(next, string->inlined, SNE_STRING_INLINE);
    }
    next += string->length;
  }
  return SNE_OK;
}

static sne_status write_variants(writer *self, const sne_vector *column, uint32_t count) {
  SNE_TRY(add_node(self, column->nulls, count, 1));
  sne_string *parts;
  SNE_SCRATCH_ZEROED(parts, self->scratch, count);
  for (uint32_t part = 0; part < SNE_VARIANT_PARTS; part++) {
    for (uint32_t row = 0; row < count; row++) {
      const sne_string *variant = (const sne_string *)column->values + row;
      if (sne_vector_is_null(column, row)) continue;
      const uint8_t *value = sne_string_data(variant) + 4;
      const uint32_t size = sne_load32(variant->prefix);
      parts[row] = part == SNE_VARIANT_VALUE
                       ? sne_string_view_unpadded(value, size)
                       : sne_string_view_unpadded(value + size, variant->length - 4 - size);
    }
    SNE_TRY(write_strings(self, &(sne_vector){column->type, parts, column->nulls}, count));
  }
  return SNE_OK;
}

static sne_status write_structs(writer *self, const sne_vector *column, uint32_t count) {
  SNE_TRY(add_node(self, column->nulls, count, 1));
  for (uint32_t field = 0; field < column->type->child_count; field++) {
    sne_vector values;
    SNE_TRY(sne_structs_field(column, field, count, self->scratch, &values));
    SNE_TRY(write_column(self, &values, count));
  }
  return SNE_OK;
}

// Writes all of a column of arrays but the elements.
static sne_status start_lists(writer *self, const sne_vector *arrays, uint32_t count,
                              sne_lists *lists) {
  const size_t size = ((size_t)count + 1) * sizeof *lists->offsets;
  uint8_t *offsets;
  SNE_TRY(sne_arrays_unpack(arrays, count, self->scratch, lists));
  SNE_TRY(add_node(self, arrays->nulls, count, 2));
  SNE_TRY(add_buffer(self, size, &offsets));
  memcpy(offsets, lists->offsets, size);
  return SNE_OK;
}

static sne_status write_arrays(writer *self, const sne_vector *column, uint32_t count) {
  sne_lists lists;
  SNE_TRY(start_lists(self, column, count, &lists));
  return write_column(self, &lists.elements, lists.offsets[count]);
}

// To Arrow a map is an array of structs, each of a key and a value.
static sne_status write_maps(writer *self, const sne_vector *column, uint32_t count) {
  sne_vector arrays;
  sne_lists lists;
  SNE_TRY(sne_maps_part(column, SNE_MAP_KEYS, count, self->scratch, &arrays));
  SNE_TRY(start_lists(self, &arrays, count, &lists));
  const uint32_t entry_count = lists.offsets[count];
  SNE_TRY(add_node(self, NULL, entry_count, 1));
  SNE_TRY(write_column(self, &lists.elements, entry_count));
  SNE_TRY(sne_maps_part(column, SNE_MAP_VALUES, count, self->scratch, &arrays));
  SNE_TRY(sne_arrays_unpack(&arrays, count, self->scratch, &lists));
  return write_column(self, &lists.elements, entry_count);
}

static sne_status write_column(writer *self, const sne_vector *column, uint32_t count) {
  if (sne_arrow_is_variant(&self->variants, column->type)) {
    return write_variants(self, column, count);
  }
  switch (column->type->kind) {
    case SNE_NULL: {
      const sne_arrow_node node = {.length = count, .null_count = count};
      return sne_buffer_append(self->out, &node, sizeof node);
    }
    case SNE_STRING:
    case SNE_BINARY: return write_strings(self, column, count);
    case SNE_STRUCT: return write_structs(self, column, count);
    case SNE_ARRAY: return write_arrays(self, column, count);
    case SNE_MAP: return write_maps(self, column, count);
    default: return write_numbers(self, column, count);
  }
}

sne_status sne_arrow_write(const sne_batch *batch, sne_arrow_variants variants,
                           bool has_large_offsets, sne_arena *scratch, sne_buffer *out) {
  writer self = {variants, has_large_offsets, scratch, out};
  const uint64_t row_count = batch->count;
  SNE_TRY(sne_buffer_append(out, &row_count, sizeof row_count));
  for (uint32_t i = 0; i < batch->column_count; i++) {
    SNE_TRY(write_column(&self, &batch->columns[i], batch->count));
  }
  return SNE_OK;
}

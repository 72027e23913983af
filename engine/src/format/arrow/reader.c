#include "format/arrow/reader.h"

#include "vector/nested.h"

SNE_INLINE bool bit_at(const uint8_t *bits, size_t row) { return bits[row / 8] >> row % 8 & 1; }

SNE_INLINE bool is_null_at(const sne_arrow_column *column, size_t row) {
  return column->validity && !bit_at(column->validity, row);
}

SNE_INLINE int64_t offset_at(const sne_arrow_column *column, size_t row) {
  return sne_integer_at(column->offsets, row, column->has_large_offsets ? 8 : 4);
}

SNE_INLINE sne_int128 decimal_at(const sne_arrow_column *column, size_t row) {
  sne_int128 value;
  memcpy(&value, column->values + row * sizeof value, sizeof value);
  return is_null_at(column, row) ? 0 : value;
}

// Checking. A column is checked as far as its parent refers to it: its first `count` rows.

typedef struct checker {
  sne_bytes rest;
  sne_arrow_variants variants;
  sne_arena *arena;
} checker;

static sne_status check_column(checker *self, const sne_type *type, uint32_t count,
                               sne_arrow_column *column);

static sne_status take(checker *self, uint64_t size, const uint8_t **data) {
  if (size > self->rest.size || sne_round_up(size, 8) > self->rest.size) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "the batch is cut short");
  }
  *data = self->rest.data;
  self->rest.data += sne_round_up(size, 8);
  self->rest.size -= sne_round_up(size, 8);
  return SNE_OK;
}

static sne_status take_buffer(checker *self, uint64_t least_size, const uint8_t **data) {
  SNE_TRY(take(self, 8, data));
  const uint64_t size = sne_load64(*data);
  if (size < least_size) return SNE_FAIL(SNE_ERROR_CORRUPT, "a buffer is too short for its rows");
  return take(self, size, data);
}

// Takes the first buffer too, if there are any.
static sne_status take_node(checker *self, uint32_t count, uint32_t buffer_count,
                            sne_arrow_column *column) {
  const uint8_t *data;
  SNE_TRY(take(self, sizeof(sne_arrow_node), &data));
  const sne_arrow_node *node = (const sne_arrow_node *)data;
  if (node->buffer_count != buffer_count) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "a column has the buffers of another type");
  }
  if (node->length < count) return SNE_FAIL(SNE_ERROR_CORRUPT, "a column has too few rows");
  column->has_large_offsets = node->has_large_offsets && buffer_count == 3;
  if (!buffer_count) return SNE_OK;
  SNE_TRY(take_buffer(self, node->null_count ? ((uint64_t)count + 7) / 8 : 0, &data));
  column->validity = node->null_count ? data : NULL;
  return SNE_OK;
}

// Gives the last offset. With no rows, there need not be one.
static sne_status take_offsets(checker *self, uint32_t count, sne_arrow_column *column,
                               uint64_t *end) {
  const uint64_t width = column->has_large_offsets ? 8 : 4;
  SNE_TRY(take_buffer(self, count ? ((uint64_t)count + 1) * width : 0, &column->offsets));
  *end = 0;
  if (!count) return SNE_OK;
  bool is_valid = offset_at(column, 0) >= 0;
  for (size_t row = 0; row < count; row++) {
    const int64_t start = offset_at(column, row), next = offset_at(column, row + 1);
    is_valid &= start <= next && (uint64_t)next - (uint64_t)start <= INT32_MAX;
  }
  *end = (uint64_t)offset_at(column, count);
  return is_valid ? SNE_OK : SNE_FAIL(SNE_ERROR_CORRUPT, "a column's offsets are out of order");
}

static sne_status check_numbers(checker *self, uint32_t count, sne_arrow_column *column) {
  const sne_type *type = column->type;
  const uint64_t width = type->kind == SNE_DECIMAL ? SNE_ARROW_DECIMAL_SIZE : type->width;
  const uint64_t size = type->kind == SNE_BOOLEAN ? ((uint64_t)count + 7) / 8 : count * width;
  SNE_TRY(take_node(self, count, 2, column));
  SNE_TRY(take_buffer(self, size, &column->values));
  const sne_int128 limit = sne_powers_of_ten[type->precision];
  for (size_t row = 0; type->kind == SNE_DECIMAL && row < count; row++) {
    const sne_int128 value = decimal_at(column, row);
    if (value >= limit || value <= -limit) {
      return SNE_FAIL(SNE_ERROR_CORRUPT, "a decimal has more than %d digits", type->precision);
    }
  }
  return SNE_OK;
}

static sne_status check_strings(checker *self, uint32_t count, sne_arrow_column *column) {
  uint64_t size;
  SNE_TRY(take_node(self, count, 3, column));
  SNE_TRY(take_offsets(self, count, column, &size));
  return take_buffer(self, size, &column->values);
}

static sne_status check_variants(checker *self, uint32_t count, sne_arrow_column *column) {
  SNE_TRY(take_node(self, count, 1, column));
  SNE_SCRATCH_ZEROED(column->children, self->arena, SNE_VARIANT_PARTS);
  for (uint32_t part = 0; part < SNE_VARIANT_PARTS; part++) {
    column->children[part].type = column->type;
    SNE_TRY(check_strings(self, count, &column->children[part]));
  }
  return SNE_OK;
}

static sne_status check_nested(checker *self, uint32_t count, sne_arrow_column *column) {
  const sne_type *type = column->type;
  uint64_t child_rows = count;
  SNE_TRY(take_node(self, count, type->kind == SNE_STRUCT ? 1 : 2, column));
  if (type->kind != SNE_STRUCT) SNE_TRY(take_offsets(self, count, column, &child_rows));
  if (type->kind == SNE_MAP) {
    sne_arrow_column entries;
    SNE_TRY(take_node(self, (uint32_t)child_rows, 1, &entries));
  }
  SNE_SCRATCH(column->children, self->arena, type->child_count);
  for (uint32_t i = 0; i < type->child_count; i++) {
    const sne_type *child = type->kind == SNE_MAP ? type->children[i].children : &type->children[i];
    SNE_TRY(check_column(self, child, (uint32_t)child_rows, &column->children[i]));
  }
  return SNE_OK;
}

static sne_status check_column(checker *self, const sne_type *type, uint32_t count,
                               sne_arrow_column *column) {
  *column = (sne_arrow_column){type, sne_arrow_is_variant(&self->variants, type)};
  if (column->is_variant) return check_variants(self, count, column);
  if (sne_type_is_nested(type)) return check_nested(self, count, column);
  if (type->storage == SNE_VIEW) return check_strings(self, count, column);
  if (type->kind == SNE_NULL) return take_node(self, count, 0, column);
  return check_numbers(self, count, column);
}

sne_status sne_arrow_check(sne_bytes bytes, const sne_type *types, uint32_t column_count,
                           sne_arrow_variants variants, sne_arena *arena, sne_arrow_batch *batch) {
  checker self = {bytes, variants, arena};
  const uint8_t *header;
  SNE_TRY(take(&self, 8, &header));
  const uint64_t count = sne_load64(header);
  if (count > INT32_MAX) return SNE_FAIL(SNE_ERROR_CORRUPT, "the batch has too many rows");
  sne_arrow_column *columns;
  SNE_SCRATCH(columns, arena, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    SNE_TRY(check_column(&self, &types[i], (uint32_t)count, &columns[i]));
  }
  *batch = (sne_arrow_batch){columns, column_count, (uint32_t)count};
  return SNE_OK;
}

// Reading. Each of these fills in the `count` values of the rows from `first` on.

// Makes a flag of each bit, which is set if the bit is `wanted`.
static void read_bits(const uint8_t *bits, size_t first, uint32_t count, bool wanted,
                      uint8_t *flags) {
  for (size_t row = 0; row < count; row++) flags[row] = bit_at(bits, first + row) == wanted;
}

static void read_decimals(const sne_arrow_column *column, size_t first, uint32_t count,
                          void *values) {
  for (size_t row = 0; row < count; row++) {
    const sne_int128 value = decimal_at(column, first + row);
    if (column->type->storage == SNE_INT128) {
      ((sne_int128 *)values)[row] = value;
    } else {
      ((int64_t *)values)[row] = (int64_t)value;
    }
  }
}

SNE_INLINE sne_string string_at(const sne_arrow_column *column, size_t row) {
  const int64_t start = offset_at(column, row);
  return sne_string_view(column->values + start, (uint32_t)(offset_at(column, row + 1) - start));
}

static sne_status read_variants(const sne_arrow_column *column, size_t first, uint32_t count,
                                sne_arena *arena, sne_string *variants) {
  for (size_t row = 0; row < count; row++) {
    const sne_string value = string_at(&column->children[SNE_VARIANT_VALUE], first + row);
    const sne_string metadata = string_at(&column->children[SNE_VARIANT_METADATA], first + row);
    const size_t size = (size_t)4 + value.length + metadata.length;
    uint8_t *bytes;
    SNE_TRY(sne_nested_allocate(size, arena, &bytes));
    memcpy(bytes, &value.length, 4);
    memcpy(bytes + 4, sne_string_data(&value), value.length);
    memcpy(bytes + 4 + value.length, sne_string_data(&metadata), metadata.length);
    variants[row] = sne_string_view(bytes, (uint32_t)size);
  }
  return SNE_OK;
}

static sne_status read_structs(const sne_arrow_column *column, uint32_t first, uint32_t count,
                               sne_arena *arena, sne_string *structs) {
  const uint32_t field_count = column->type->child_count;
  sne_vector *fields;
  SNE_SCRATCH(fields, arena, field_count);
  for (uint32_t i = 0; i < field_count; i++) {
    SNE_TRY(sne_arrow_read(&column->children[i], first, count, arena, &fields[i]));
  }
  return sne_structs_pack(&(sne_batch){fields, field_count, count}, arena, structs);
}

// Makes arrays of one child's values: an array's elements, or a map's keys or values.
static sne_status read_lists(const sne_arrow_column *column, uint32_t child, size_t first,
                             uint32_t count, sne_arena *arena, sne_string *arrays) {
  const int64_t start = offset_at(column, first);
  uint32_t *offsets;
  SNE_SCRATCH(offsets, arena, (size_t)count + 1);
  for (size_t row = 0; row <= count; row++) {
    offsets[row] = (uint32_t)(offset_at(column, first + row) - start);
  }
  sne_lists lists = {offsets};
  SNE_TRY(sne_arrow_read(&column->children[child], (uint32_t)start, offsets[count], arena,
                         &lists.elements));
  return sne_arrays_pack(&lists, count, arena, arrays);
}

static sne_status read_maps(const sne_arrow_column *column, uint32_t first, uint32_t count,
                            sne_arena *arena, sne_string *maps) {
  sne_string *parts;
  SNE_SCRATCH(parts, arena, 2 * (size_t)count);
  SNE_TRY(read_lists(column, SNE_MAP_KEYS, first, count, arena, parts));
  SNE_TRY(read_lists(column, SNE_MAP_VALUES, first, count, arena, parts + count));
  return sne_maps_pack(parts, parts + count, count, arena, maps);
}

static sne_status convert(const sne_arrow_column *column, uint32_t first, uint32_t count,
                          sne_arena *arena, void *values) {
  if (column->is_variant) return read_variants(column, first, count, arena, values);
  switch (column->type->kind) {
    case SNE_STRUCT: return read_structs(column, first, count, arena, values);
    case SNE_ARRAY: return read_lists(column, 0, first, count, arena, values);
    case SNE_MAP: return read_maps(column, first, count, arena, values);
    case SNE_BOOLEAN: read_bits(column->values, first, count, true, values); break;
    case SNE_DECIMAL: read_decimals(column, first, count, values); break;
    default:
      for (size_t row = 0; row < count; row++) {
        ((sne_string *)values)[row] = string_at(column, first + row);
      }
  }
  return SNE_OK;
}

sne_status sne_arrow_read(const sne_arrow_column *column, uint32_t first, uint32_t count,
                          sne_arena *arena, sne_vector *vector) {
  const sne_type *type = column->type;
  if (type->kind == SNE_NULL) return sne_vector_constant(type, NULL, count, arena, vector);
  *vector = (sne_vector){.type = type};
  if (column->validity) {
    uint8_t *nulls;
    SNE_SCRATCH(nulls, arena, count);
    read_bits(column->validity, first, count, false, nulls);
    vector->nulls = nulls;
  }
  if (type->storage != SNE_VIEW && type->kind != SNE_BOOLEAN && type->kind != SNE_DECIMAL) {
    vector->values = column->values + (size_t)first * type->width;
    return SNE_OK;
  }
  void *values;
  SNE_ASSIGN(values, sne_arena_allocate(arena, (size_t)count * type->width));
  vector->values = values;
  return count ? convert(column, first, count, arena, values) : SNE_OK;
}

// Field ids are those of parquet.thrift.
#include "format/parquet/statistics.h"

#include <math.h>

#include "format/parquet/encoding.h"

#define MAX_INDEX_SIZE (2 * SNE_MB)

// Whether the writer ordered values as Spark orders the column's type.
static bool has_sound_order(const sne_parquet_footer *footer, const sne_parquet_field *field,
                            bool has_type_order) {
  if (field->physical == SNE_PARQUET_INT96) return false;
  if (field->physical >= SNE_PARQUET_BYTES) {
    return has_type_order &&
           !(footer->misorders_decimals && field->logical.annotation == SNE_PARQUET_DECIMAL);
  }
  return has_type_order || field->logical.annotation != SNE_PARQUET_UNSIGNED;
}

static bool decode_bound(const sne_parquet_conversion *conversion, sne_bytes encoded,
                         sne_parquet_bound *bound) {
  if (!encoded.data) return false;
  const sne_parquet_field *field = conversion->field;
  const void *stored = encoded.data;
  sne_string string;
  if (field->physical >= SNE_PARQUET_BYTES) {
    // A string's bound may be shortened; a number's would then be another number.
    if (field->physical == SNE_PARQUET_FIXED_BYTES && encoded.size != field->fixed_size) {
      return false;
    }
    string = sne_string_view(encoded.data, (uint32_t)encoded.size);
    stored = &string;
  } else if (encoded.size != sne_parquet_decoded_width(field->physical)) {
    return false;
  }
  // Rebasing can change the order of early values.
  sne_parquet_conversion ordered = *conversion;
  if (ordered.calendar == SNE_PARQUET_CALENDAR_LEGACY) {
    ordered.calendar = SNE_PARQUET_CALENDAR_UNSTATED;
  }
  if (sne_parquet_convert(&ordered, stored, 1, bound) != SNE_OK) return false;
  if (conversion->type->storage == SNE_FLOAT32) return !isnan(*(const float *)bound);
  return conversion->type->storage != SNE_FLOAT64 || !isnan(*(const double *)bound);
}

static sne_parquet_bounds to_bounds(const sne_parquet_footer *footer,
                                    const sne_parquet_conversion *conversion,
                                    const sne_parquet_statistics *statistics, uint64_t row_count) {
  const sne_parquet_field *field = conversion->field;
  // Some writers do not count the nulls of a field's null struct.
  const bool is_optional = field->definition_level;
  sne_parquet_bounds bounds = {
      .may_have_nulls = is_optional && (statistics->null_count != 0 || field->is_in_group),
      .may_have_values = !is_optional || statistics->null_count != (int64_t)row_count};
  bounds.has_range = has_sound_order(footer, field, statistics->has_type_order) &&
                     decode_bound(conversion, statistics->min, &bounds.min) &&
                     decode_bound(conversion, statistics->max, &bounds.max);
  return bounds;
}

sne_parquet_bounds sne_parquet_chunk_bounds(const sne_parquet_footer *footer,
                                            const sne_parquet_column *column) {
  return to_bounds(footer, &column->conversion, &column->chunk.statistics, column->chunk.row_count);
}

static sne_status open_index(sne_parquet_source *source, sne_parquet_range range, sne_arena *arena,
                             sne_thrift *in) {
  const uint8_t *data;
  SNE_TRY(sne_file_view(&source->file, &source->window, range.offset, range.size, 0,
                        source->file.size, &data));
  uint8_t *copy;
  SNE_SCRATCH(copy, arena, range.size);
  *in = sne_thrift_over((sne_bytes){memcpy(copy, data, range.size), range.size});
  return SNE_OK;
}

// Gives each page its place and its rows.
static sne_status parse_offset_index(sne_thrift *in, uint64_t row_count, sne_arena *arena,
                                     sne_parquet_page_bounds **result, uint32_t *page_count) {
  sne_thrift_field locations = {0};
  if (!sne_thrift_next(in, &locations) || locations.id != 1) sne_thrift_fail(in);
  const sne_thrift_list list = sne_thrift_open_list(in, locations.type);
  sne_parquet_page_bounds *pages;
  SNE_SCRATCH(pages, arena, list.count);
  for (uint32_t i = 0; i < list.count && !in->failed; i++) {
    pages[i] = (sne_parquet_page_bounds){.end = row_count};
    for (sne_thrift_field field = sne_thrift_struct(in, list.type); sne_thrift_next(in, &field);) {
      if (field.id == 1) {
        pages[i].offset = sne_thrift_size(in, field.type, INT64_MAX);
      } else if (field.id == 3) {
        pages[i].start = sne_thrift_size(in, field.type, row_count - 1);
      } else {
        sne_thrift_skip(in, field.type);
      }
    }
    if (i ? pages[i].start <= pages[i - 1].start : pages[i].start != 0) sne_thrift_fail(in);
    if (i) pages[i - 1].end = pages[i].start;
  }
  *result = pages;
  *page_count = list.count;
  return SNE_OK;
}

sne_status sne_parquet_offset_index_read(const sne_parquet_column *column, sne_arena *arena,
                                         sne_parquet_page_bounds **pages, uint32_t *page_count) {
  const sne_parquet_chunk *chunk = &column->chunk;
  *page_count = 0;
  if (!chunk->offset_index.size || chunk->offset_index.size > MAX_INDEX_SIZE) return SNE_OK;
  sne_thrift in;
  SNE_TRY(open_index(column->source, chunk->offset_index, arena, &in));
  SNE_TRY(parse_offset_index(&in, chunk->row_count, arena, pages, page_count));
  if (in.failed) *page_count = 0;
  return SNE_OK;
}

static void parse_column_index(sne_thrift *in, const sne_parquet_page_bounds *pages,
                               uint32_t page_count, sne_parquet_statistics *statistics) {
  enum { NULL_PAGES = 1, MINS = 2, MAXES = 3, NULL_COUNTS = 5 };
  for (sne_thrift_field field = {0}; sne_thrift_next(in, &field);) {
    if (field.id < NULL_PAGES || (field.id > MAXES && field.id != NULL_COUNTS)) {
      sne_thrift_skip(in, field.type);
      continue;
    }
    const sne_thrift_list list = sne_thrift_open_list(in, field.type);
    if (list.count != page_count) sne_thrift_fail(in);
    for (uint32_t i = 0; i < page_count && !in->failed; i++) {
      sne_parquet_statistics *page = &statistics[i];
      if (field.id == NULL_PAGES) {
        // The bounds of such a page mean nothing. Only its null count is trusted to say that it
        // has no values, since some writers also mark pages that merely lack statistics.
        page->has_type_order = sne_thrift_byte(in) != SNE_THRIFT_TRUE;
      } else if (field.id == NULL_COUNTS) {
        page->null_count = sne_thrift_integer(in, list.type);
        if (page->null_count > (int64_t)(pages[i].end - pages[i].start)) sne_thrift_fail(in);
      } else {
        const sne_bytes bound = sne_thrift_binary(in, list.type);
        if (page->has_type_order) *(field.id == MINS ? &page->min : &page->max) = bound;
      }
    }
  }
}

sne_status sne_parquet_page_index_read(const sne_parquet_footer *footer,
                                       const sne_parquet_column *column, sne_arena *arena,
                                       sne_parquet_page_bounds **pages, uint32_t *page_count) {
  const sne_parquet_chunk *chunk = &column->chunk;
  *page_count = 0;
  if (!footer->has_type_orders || !chunk->column_index.size ||
      chunk->column_index.size > MAX_INDEX_SIZE) {
    return SNE_OK;
  }
  sne_thrift values;
  uint32_t count;
  SNE_TRY(open_index(column->source, chunk->column_index, arena, &values));
  SNE_TRY(sne_parquet_offset_index_read(column, arena, pages, &count));
  if (!count) return SNE_OK;

  sne_parquet_statistics *statistics;
  SNE_SCRATCH(statistics, arena, count);
  for (uint32_t i = 0; i < count; i++) statistics[i] = (sne_parquet_statistics){.null_count = -1};
  parse_column_index(&values, *pages, count, statistics);
  if (values.failed) return SNE_OK;
  for (uint32_t i = 0; i < count; i++) {
    sne_parquet_page_bounds *page = &(*pages)[i];
    page->bounds = to_bounds(footer, &column->conversion, &statistics[i], page->end - page->start);
  }
  *page_count = count;
  return SNE_OK;
}

// Field ids and enumerations are those of parquet.thrift.
#include "format/parquet/footer.h"

#include "format/parquet/encoding.h"
#include "format/parquet/validation.h"

// The file ends with the footer, its size in four bytes, and the magic.
#define TAIL_SIZE 8
#define MAGIC "PAR1"
#define MAGIC_SIZE 4
#define MAX_FOOTER_SIZE (256 * SNE_MB)
// Most footers fit the first read. A remote one is worth a longer guess.
#define LOCAL_TAIL_GUESS (8 * SNE_KB)
#define REMOTE_TAIL_GUESS (512 * SNE_KB)
// Smaller footers take less time to parse than they are worth keeping.
#define MIN_SHARED_SIZE (64 * SNE_KB)
// Keeps sums of sizes and counts from overflowing.
#define MAX_SIZE ((uint64_t)1 << 56)

typedef struct chunk_metadata {
  sne_parquet_chunk chunk;
  int64_t physical;
  uint64_t path_hash;
  uint64_t data_offset;
  int64_t dictionary_offset;  // negative if absent
} chunk_metadata;

static sne_status malformed(void) { return SNE_FAIL(SNE_ERROR_CORRUPT, "the footer is malformed"); }

static bool starts_with(sne_bytes text, const char *prefix) {
  return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static void parse_statistics(sne_thrift *in, sne_thrift_type type, sne_parquet_statistics *out) {
  sne_bytes min = {0};
  sne_bytes max = {0};
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1: out->max = sne_thrift_binary(in, field.type); break;
      case 2: out->min = sne_thrift_binary(in, field.type); break;
      case 3: out->null_count = sne_thrift_integer(in, field.type); break;
      case 5: max = sne_thrift_binary(in, field.type); break;
      case 6: min = sne_thrift_binary(in, field.type); break;
      default: sne_thrift_skip(in, field.type);
    }
  }
  if (min.data && max.data) *out = (sne_parquet_statistics){min, max, true, out->null_count};
}

static bool parse_is_all_dictionary(sne_thrift *in, sne_thrift_type type) {
  const sne_thrift_list list = sne_thrift_open_list(in, type);
  bool has_dictionary_data = false;
  bool has_other_data = false;
  for (uint32_t i = 0; i < list.count && !in->failed; i++) {
    int64_t page_type = SNE_PARQUET_DATA_PAGE;
    int64_t encoding = SNE_PARQUET_PLAIN;
    for (sne_thrift_field field = sne_thrift_struct(in, list.type); sne_thrift_next(in, &field);) {
      switch (field.id) {
        case 1: page_type = sne_thrift_integer(in, field.type); break;
        case 2: encoding = sne_thrift_integer(in, field.type); break;
        default: sne_thrift_skip(in, field.type);
      }
    }
    if (page_type == SNE_PARQUET_DICTIONARY_PAGE) continue;
    *(sne_parquet_uses_dictionary(encoding) ? &has_dictionary_data : &has_other_data) = true;
  }
  return has_dictionary_data && !has_other_data;
}

static void parse_column_metadata(sne_thrift *in, sne_thrift_type type, chunk_metadata *out) {
  sne_parquet_chunk *chunk = &out->chunk;
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1: out->physical = sne_thrift_integer(in, field.type); break;
      case 3: {
        const sne_thrift_list names = sne_thrift_open_list(in, field.type);
        for (uint32_t i = 0; i < names.count; i++) {
          out->path_hash = sne_parquet_path_hash(out->path_hash, sne_thrift_binary(in, names.type));
        }
        break;
      }
      case 4: chunk->codec = sne_thrift_size(in, field.type, UINT8_MAX); break;
      case 5: chunk->entry_count = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 6: chunk->uncompressed_size = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 7: chunk->pages.size = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 9: out->data_offset = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 11: out->dictionary_offset = (int64_t)sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 12: parse_statistics(in, field.type, &chunk->statistics); break;
      case 13: chunk->is_all_dictionary = parse_is_all_dictionary(in, field.type); break;
      default: sne_thrift_skip(in, field.type);
    }
  }
}

static sne_status parse_chunk(sne_thrift *in, chunk_metadata *out) {
  *out = (chunk_metadata){.chunk.statistics.null_count = -1, .dictionary_offset = -1};
  sne_parquet_chunk *chunk = &out->chunk;
  for (sne_thrift_field field = {0}; sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1:
        if (!sne_thrift_binary(in, field.type).size) break;
        return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a column is in another file");
      case 3: parse_column_metadata(in, field.type, out); break;
      case 4: chunk->offset_index.offset = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 5: chunk->offset_index.size = sne_thrift_size(in, field.type, INT32_MAX); break;
      case 6: chunk->column_index.offset = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 7: chunk->column_index.size = sne_thrift_size(in, field.type, INT32_MAX); break;
      default: sne_thrift_skip(in, field.type);
    }
  }
  return in->failed ? malformed() : SNE_OK;
}

sne_status sne_parquet_footer_chunk(const sne_parquet_footer *footer,
                                    const sne_parquet_row_group *row_group,
                                    const sne_parquet_field *field, sne_parquet_chunk *chunk) {
  const uint32_t position = row_group->chunks[field->leaf];
  sne_thrift in =
      sne_thrift_over((sne_bytes){footer->bytes.data + position, footer->bytes.size - position});
  chunk_metadata metadata;
  SNE_TRY(parse_chunk(&in, &metadata));
  *chunk = metadata.chunk;
  chunk->row_count = row_group->row_count;
  // Some writers give a dictionary offset of zero for "none".
  chunk->pages.offset = metadata.dictionary_offset > 0
                            ? SNE_MIN((uint64_t)metadata.dictionary_offset, metadata.data_offset)
                            : metadata.data_offset;
  chunk->statistics.has_type_order &= footer->has_type_orders;
  const bool has_its_rows = field->repetition_level ? chunk->entry_count >= chunk->row_count
                                                    : chunk->entry_count == chunk->row_count;
  if (has_its_rows && chunk->pages.offset + chunk->pages.size <= footer->file_size) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_CORRUPT, "a column chunk does not fit its row group or its file");
}

static bool is_chunk_of(const chunk_metadata *metadata, const sne_parquet_field *leaf) {
  const sne_parquet_statistics *bounds = &metadata->chunk.statistics;
  const bool has_short_number =
      leaf->physical < SNE_PARQUET_BYTES && leaf->physical != SNE_PARQUET_INT96 &&
      bounds->min.data && bounds->max.data &&
      SNE_MIN(bounds->min.size, bounds->max.size) < sne_parquet_decoded_width(leaf->physical);
  return metadata->physical == leaf->physical && metadata->path_hash == leaf->path_hash &&
         !has_short_number;
}

// Sets the midpoint to where the chunks start, and gives their total size.
static sne_status parse_chunks(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                               const sne_parquet_footer *footer, sne_parquet_row_group *out,
                               uint64_t *size) {
  const sne_thrift_list chunks = sne_thrift_open_list(in, type);
  if (!chunks.count || chunks.count != footer->schema.leaf_count) return malformed();
  SNE_SCRATCH(out->chunks, arena, chunks.count);
  const sne_parquet_field *leaf = footer->schema.root;
  for (uint32_t i = 0; i < chunks.count; i++, leaf++) {
    while (!leaf->is_leaf) leaf++;
    out->chunks[i] = (uint32_t)(in->next - footer->bytes.data);
    chunk_metadata metadata;
    SNE_TRY(parse_chunk(in, &metadata));
    if (!is_chunk_of(&metadata, leaf)) return malformed();
    if (!i) out->midpoint = SNE_MIN((uint64_t)metadata.dictionary_offset, metadata.data_offset);
    *size += metadata.chunk.pages.size;
  }
  return SNE_OK;
}

// The midpoint follows parquet-mr's rule exactly, since Spark may read the file's other splits.
// Unlike the start of the pages, it counts a dictionary offset of zero.
static sne_status parse_row_group(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                  const sne_parquet_footer *footer, sne_parquet_row_group *out) {
  int64_t stated_size = -1;
  uint64_t size = 0;
  *out = (sne_parquet_row_group){0};
  for (sne_thrift_field field = sne_thrift_struct(in, type); sne_thrift_next(in, &field);) {
    switch (field.id) {
      case 1: SNE_TRY(parse_chunks(in, field.type, arena, footer, out, &size)); break;
      case 3: out->row_count = sne_thrift_size(in, field.type, MAX_SIZE); break;
      case 6: stated_size = (int64_t)sne_thrift_size(in, field.type, MAX_SIZE); break;
      default: sne_thrift_skip(in, field.type);
    }
  }
  out->midpoint += (stated_size < 0 ? size : (uint64_t)stated_size) / 2;
  return in->failed || !out->chunks ? malformed() : SNE_OK;
}

static sne_status parse_row_groups(sne_thrift *in, sne_thrift_type type, sne_arena *arena,
                                   sne_parquet_footer *footer) {
  const sne_thrift_list list = sne_thrift_open_list(in, type);
  SNE_SCRATCH(footer->row_groups, arena, list.count);
  footer->row_group_count = list.count;
  uint64_t row_count = 0;
  for (uint32_t i = 0; i < list.count; i++) {
    sne_parquet_row_group *group = &footer->row_groups[i];
    SNE_TRY(parse_row_group(in, list.type, arena, footer, group));
    group->first_row = row_count;
    row_count += group->row_count;
  }
  return SNE_OK;
}

// Spark compares its versions as text.
static sne_parquet_calendar calendar(sne_bytes version, const char *first_gregorian,
                                     bool is_marked_legacy) {
  if (!version.data) return SNE_PARQUET_CALENDAR_UNSTATED;
  const size_t length = strlen(first_gregorian);
  const int order = memcmp(version.data, first_gregorian, SNE_MIN(version.size, length));
  const bool is_older = order < 0 || (order == 0 && version.size < length);
  return is_older || is_marked_legacy ? SNE_PARQUET_CALENDAR_LEGACY
                                      : SNE_PARQUET_CALENDAR_GREGORIAN;
}

static void parse_properties(sne_thrift *in, sne_thrift_type type, sne_parquet_footer *footer) {
  sne_bytes spark_version = {0};
  bool has_legacy_datetimes = false;
  bool has_legacy_int96 = false;
  const sne_thrift_list list = sne_thrift_open_list(in, type);
  for (uint32_t i = 0; i < list.count && !in->failed; i++) {
    sne_bytes key = {0};
    sne_bytes value = {0};
    for (sne_thrift_field field = sne_thrift_struct(in, list.type); sne_thrift_next(in, &field);) {
      switch (field.id) {
        case 1: key = sne_thrift_binary(in, field.type); break;
        case 2: value = sne_thrift_binary(in, field.type); break;
        default: sne_thrift_skip(in, field.type);
      }
    }
    if (sne_parquet_text_is(key, "org.apache.spark.version")) spark_version = value;
    if (sne_parquet_text_is(key, "org.apache.spark.timeZone")) footer->time_zone = value;
    has_legacy_datetimes |=
        value.data && sne_parquet_text_is(key, "org.apache.spark.legacyDateTime");
    has_legacy_int96 |= value.data && sne_parquet_text_is(key, "org.apache.spark.legacyINT96");
  }
  footer->datetime_calendar = calendar(spark_version, "3.0.0", has_legacy_datetimes);
  footer->int96_calendar = calendar(spark_version, "3.1.0", has_legacy_int96);
}

static bool parse_has_type_orders(sne_thrift *in, sne_thrift_type type, uint32_t leaf_count) {
  enum { TYPE_ORDER = 1, IEEE_754_TOTAL_ORDER };
  const sne_thrift_list list = sne_thrift_open_list(in, type);
  if (list.count < leaf_count) sne_thrift_fail(in);
  bool all_known = list.count == leaf_count;
  for (uint32_t i = 0; i < list.count && !in->failed; i++) {
    const int64_t order = sne_thrift_union_member(in, list.type);
    all_known &= order == TYPE_ORDER || order == IEEE_754_TOTAL_ORDER;
  }
  return all_known;
}

static sne_status parse_footer(sne_arena *arena, sne_parquet_footer *footer) {
  if (!sne_parquet_is_valid_footer(footer->bytes)) return malformed();
  sne_thrift in = sne_thrift_over(footer->bytes);
  for (sne_thrift_field field = {0}; sne_thrift_next(&in, &field);) {
    switch (field.id) {
      case 2:
        if (footer->schema.root) return malformed();
        SNE_TRY(sne_parquet_schema_parse(&in, field.type, arena, &footer->schema));
        break;
      case 4: SNE_TRY(parse_row_groups(&in, field.type, arena, footer)); break;
      case 5: parse_properties(&in, field.type, footer); break;
      case 6:
        // Arrow fixed PARQUET-1655 in the release that renamed the writer to parquet-cpp-arrow.
        footer->misorders_decimals =
            starts_with(sne_thrift_binary(&in, field.type), "parquet-cpp version");
        break;
      case 7:
        footer->has_type_orders = parse_has_type_orders(&in, field.type, footer->schema.leaf_count);
        break;
      case 8: return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "the file has encrypted columns");
      default: sne_thrift_skip(&in, field.type);
    }
  }
  return in.failed || !footer->schema.root || !footer->row_groups ? malformed() : SNE_OK;
}

typedef struct footer_source {
  sne_file *file;
  sne_file_window *window;
  size_t size;
} footer_source;

static sne_status load(const footer_source *source, sne_arena *arena,
                       const sne_parquet_footer **result) {
  sne_file *file = source->file;
  const uint8_t *data;
  SNE_TRY(sne_file_view(file, source->window, file->size - TAIL_SIZE - source->size, source->size,
                        0, file->size, &data));
  uint8_t *copy;
  SNE_SCRATCH(copy, arena, source->size);
  sne_parquet_footer *footer;
  SNE_SCRATCH_ZEROED(footer, arena, 1);
  footer->bytes = (sne_bytes){memcpy(copy, data, source->size), source->size};
  footer->file_size = file->size;
  *result = footer;
  return parse_footer(arena, footer);
}

static sne_status load_shared(void *source, sne_memory *memory, const void **object) {
  sne_arena arena = {.memory = memory};
  return load(source, &arena, (const sne_parquet_footer **)object);
}

sne_status sne_parquet_footer_read(sne_file *file, sne_file_window *window, sne_arena *arena,
                                   sne_shared **shared, const sne_parquet_footer **footer) {
  if (file->size < MAGIC_SIZE + TAIL_SIZE) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "the file is too short to be Parquet");
  }
  const size_t guess = SNE_MIN(file->size, file->is_local ? LOCAL_TAIL_GUESS : REMOTE_TAIL_GUESS);
  const uint8_t *data;
  SNE_TRY(sne_file_prefetch(file, file->size - guess, guess));
  SNE_TRY(sne_file_view(file, window, file->size - guess, guess, 0, file->size, &data));
  const uint8_t *tail = data + guess - TAIL_SIZE;
  if (memcmp(tail + 4, MAGIC, MAGIC_SIZE) != 0) {
    return SNE_FAIL(SNE_ERROR_CORRUPT, "the file is encrypted or not Parquet");
  }
  footer_source source = {file, window, sne_load32(tail)};
  if (!source.size || source.size > SNE_MIN(file->size - MAGIC_SIZE - TAIL_SIZE, MAX_FOOTER_SIZE)) {
    return malformed();
  }
  if (!file->is_local || source.size < MIN_SHARED_SIZE) return load(&source, arena, footer);

  const struct {
    char kind[8];
    sne_file_identity identity;
  } key = {"footer", file->identity};
  SNE_TRY(sne_shared_acquire(file->host, (sne_bytes){(const uint8_t *)&key, sizeof key},
                             load_shared, &source, shared));
  *footer = sne_shared_object(*shared);
  return SNE_OK;
}

#include "format/parquet/write/column_writer.h"

#include "format/packing.h"
#include "format/parquet/write/plain.h"
#include "format/parquet/write/runs.h"
#include "vector/selection.h"

typedef sne_parquet_column_writer column_writer;

static void start_page(column_writer *self) {
  // An INT96 has no order in Parquet.
  self->page = (sne_parquet_written_page){
      .extremes.is_unknown = self->chunk.leaf->physical == SNE_PARQUET_INT96,
      .type = SNE_PARQUET_DATA_PAGE,
      .first_row = self->row_count};
  self->repetition.size = self->definition.size = self->values.size = self->plain_bytes = 0;
}

static void start_chunk(column_writer *self) {
  const sne_parquet_physical physical = self->chunk.leaf->physical;
  self->is_plain = !self->workshop->plan->max_dictionary_bytes || physical == SNE_PARQUET_BOOLEAN ||
                   physical == SNE_PARQUET_FIXED_BYTES;
  self->row_count = self->dictionary_bytes = 0;
  start_page(self);
}

void sne_parquet_column_writer_init(column_writer *self, sne_parquet_workshop *workshop,
                                    const sne_parquet_field *leaf, const sne_bytes *path,
                                    uint32_t path_length, sne_arena *arena) {
  const sne_buffer empty = {.memory = workshop->memory};
  *self = (column_writer){.workshop = workshop,
                          .chunk = {.leaf = leaf,
                                    .path = path,
                                    .path_length = path_length,
                                    .arena = arena,
                                    .pages = empty,
                                    .parts = empty,
                                    .kept = {empty, empty}},
                          .dictionary.entries = empty,
                          .repetition = empty,
                          .definition = empty,
                          .values = empty,
                          .kept = {empty, empty}};
  start_chunk(self);
}

// Levels

SNE_VECTORISED static void copy_levels(const uint8_t *restrict levels, size_t count, uint8_t max,
                                       uint8_t *restrict out) {
  for (size_t i = 0; i < count; i++) out[i] = SNE_MIN(levels[i], max);
}

// Gives the page's entries before `end` that have no level yet that of a value.
static sne_status fill_definition(column_writer *self, size_t end) {
  sne_buffer *levels = &self->definition;
  SNE_TRY(sne_buffer_reserve(levels, end - levels->size));
  memset(levels->data + levels->size, (int)self->chunk.leaf->definition_level, end - levels->size);
  levels->size = end;
  return SNE_OK;
}

static sne_status add_levels(column_writer *self, const sne_parquet_entries *entries) {
  if (entries->repetition) {
    SNE_TRY(sne_buffer_append(&self->repetition, entries->repetition, entries->count));
  }
  if (!entries->definition) return SNE_OK;
  sne_buffer *levels = &self->definition;
  SNE_TRY(fill_definition(self, self->page.count));
  SNE_TRY(sne_buffer_reserve(levels, entries->count));
  copy_levels(entries->definition, entries->count, (uint8_t)self->chunk.leaf->definition_level,
              levels->data + levels->size);
  levels->size += entries->count;
  return SNE_OK;
}

// Levels follow their size in bytes.
static sne_status write_levels(const sne_buffer *levels, uint32_t max, sne_buffer *body) {
  if (!max) return SNE_OK;
  uint32_t size = 0;
  SNE_TRY(sne_buffer_append(body, &size, sizeof size));
  const size_t start = body->size;
  SNE_TRY(sne_runs_write_levels(levels->data, levels->size, sne_bit_width(max), body));
  size = (uint32_t)(body->size - start);
  memcpy(body->data + start - sizeof size, &size, sizeof size);
  return SNE_OK;
}

// Values

static sne_vector entries_from(const column_writer *self, const uint32_t *codes) {
  return (sne_vector){&self->chunk.type, self->dictionary.entries.data, .indices = codes};
}

static sne_status add_extremes(column_writer *self, const sne_vector *flat, uint32_t count) {
  return sne_parquet_extremes_add(&self->page.extremes, flat, count, self->kept);
}

static sne_status add_plain(column_writer *self, const sne_vector *values, uint32_t count) {
  sne_vector flat;
  SNE_TRY(sne_vector_flatten(values, count, &self->workshop->scratch, &flat));
  SNE_TRY(sne_parquet_plain_write(self->chunk.leaf, &flat, count, &self->values));
  self->plain_bytes = self->values.size;
  return add_extremes(self, &flat, count);
}

static uint32_t code_count(const column_writer *self) {
  return (uint32_t)(self->values.size / sizeof(uint32_t));
}

static sne_status abandon_dictionary(column_writer *self) {
  const uint32_t count = code_count(self);
  sne_buffer codes = self->values;
  self->values = (sne_buffer){.memory = codes.memory};
  self->is_plain = true;
  const sne_vector values = entries_from(self, (const uint32_t *)codes.data);
  if (count) SNE_TRY(add_plain(self, &values, count));
  sne_buffer_free(&codes);
  sne_parquet_dictionary_free(&self->dictionary);
  return SNE_OK;
}

static sne_status add_coded(column_writer *self, sne_vector values, uint32_t count) {
  const sne_parquet_field *leaf = self->chunk.leaf;
  sne_parquet_dictionary *dictionary = &self->dictionary;
  if (leaf->physical != SNE_PARQUET_BYTES) {
    SNE_TRY(sne_vector_flatten(&values, count, &self->workshop->scratch, &values));
  }
  const uint32_t known = dictionary->count;
  SNE_TRY(sne_buffer_reserve(&self->values, count * sizeof(uint32_t)));
  uint32_t *codes = (uint32_t *)self->values.data + code_count(self);
  SNE_TRY(sne_parquet_dictionary_encode(dictionary, &values, count, codes));
  self->values.size += count * sizeof(uint32_t);
  self->plain_bytes += sne_parquet_plain_size(leaf, &values, count);

  const sne_vector all = entries_from(self, NULL);
  const sne_vector added = sne_vector_slice(&all, known);
  self->dictionary_bytes += sne_parquet_plain_size(leaf, &added, dictionary->count - known);
  return SNE_OK;
}

static bool outgrows_dictionary(const column_writer *self) {
  return !self->is_plain && self->dictionary_bytes > self->workshop->plan->max_dictionary_bytes;
}

sne_status sne_parquet_column_writer_add(column_writer *self, const sne_parquet_entries *entries) {
  self->chunk.type = *entries->values.type;
  SNE_TRY(add_levels(self, entries));
  if (entries->value_count) {
    SNE_TRY(self->is_plain ? add_plain(self, &entries->values, entries->value_count)
                           : add_coded(self, entries->values, entries->value_count));
  }
  self->page.count += entries->count;
  self->page.null_count += entries->count - entries->value_count;
  self->row_count += entries->row_count;
  const Sne__Plan__ParquetOutput *plan = self->workshop->plan;
  const bool is_full = self->row_count % plan->max_page_rows == 0 || outgrows_dictionary(self) ||
                       sne_parquet_column_writer_page_bytes(self) >= plan->max_page_bytes;
  return is_full ? sne_parquet_column_writer_end_page(self) : SNE_OK;
}

// Pages

// Compares each entry that the page uses once.
static sne_status find_extremes_of_codes(column_writer *self) {
  if (self->page.extremes.is_unknown) return SNE_OK;
  sne_arena *scratch = &self->workshop->scratch;
  const uint32_t *codes = (const uint32_t *)self->values.data;
  const uint32_t entry_count = self->dictionary.count;
  uint32_t count = code_count(self);
  if (entry_count < count) {
    uint8_t *is_used;
    uint32_t *used;
    SNE_SCRATCH_ZEROED(is_used, scratch, entry_count);
    SNE_SCRATCH(used, scratch, entry_count);
    for (size_t i = 0; i < count; i++) is_used[codes[i]] = 1;
    count = sne_flags_to_rows(is_used, entry_count, true, used);
    codes = used;
  }
  sne_vector values = entries_from(self, codes);
  if (count) SNE_TRY(sne_vector_flatten(&values, count, scratch, &values));
  return add_extremes(self, &values, count);
}

// Writes nothing if the chunk is better off without its dictionary.
static sne_status write_codes(column_writer *self, sne_buffer *body) {
  const size_t start = body->size;
  const uint8_t width = (uint8_t)sne_bit_width(SNE_MAX(self->dictionary.count, 1) - 1);
  SNE_TRY(sne_buffer_append(body, &width, sizeof width));
  SNE_TRY(sne_runs_write_codes((const uint32_t *)self->values.data, code_count(self), width, body));
  if (!self->page.first_row && body->size - start + self->dictionary_bytes >= self->plain_bytes) {
    body->size = start;
    return abandon_dictionary(self);
  }
  self->page.encoding = SNE_PARQUET_PLAIN_DICTIONARY;
  return find_extremes_of_codes(self);
}

static sne_status write_plain(column_writer *self, sne_buffer *body) {
  const sne_buffer *values = &self->values;
  self->page.encoding = SNE_PARQUET_PLAIN;
  if (self->chunk.leaf->physical != SNE_PARQUET_BOOLEAN) {
    return sne_buffer_append(body, values->data, values->size);
  }
  SNE_TRY(sne_buffer_reserve(body, values->size / 8 + 1));
  const uint8_t *end = sne_pack_bits(values->data, (uint32_t)values->size, body->data + body->size);
  body->size = (size_t)(end - body->data);
  return SNE_OK;
}

sne_status sne_parquet_column_writer_end_page(column_writer *self) {
  if (!self->page.count) return SNE_OK;
  const sne_parquet_field *leaf = self->chunk.leaf;
  sne_buffer *body = &self->workshop->body;
  body->size = 0;
  if (leaf->definition_level) SNE_TRY(fill_definition(self, self->page.count));
  SNE_TRY(write_levels(&self->repetition, leaf->repetition_level, body));
  SNE_TRY(write_levels(&self->definition, leaf->definition_level, body));
  if (!self->is_plain) SNE_TRY(write_codes(self, body));
  if (self->is_plain) SNE_TRY(write_plain(self, body));
  SNE_TRY(sne_parquet_chunk_add_page(&self->chunk, self->workshop, self->page));
  self->is_plain |= outgrows_dictionary(self);
  start_page(self);
  return SNE_OK;
}

void sne_parquet_column_writer_trim(column_writer *self) {
  sne_buffer_free(&self->repetition);
  sne_buffer_free(&self->definition);
  sne_buffer_free(&self->values);
}

sne_status sne_parquet_column_writer_end_chunk(column_writer *self) {
  SNE_TRY(sne_parquet_column_writer_end_page(self));
  if (self->dictionary.count) {
    const sne_vector entries = entries_from(self, NULL);
    const sne_parquet_written_page page = {.type = SNE_PARQUET_DICTIONARY_PAGE,
                                           .encoding = SNE_PARQUET_PLAIN_DICTIONARY,
                                           .count = self->dictionary.count};
    self->workshop->body.size = 0;
    SNE_TRY(sne_parquet_plain_write(self->chunk.leaf, &entries, page.count, &self->workshop->body));
    SNE_TRY(sne_parquet_chunk_add_page(&self->chunk, self->workshop, page));
  }
  sne_parquet_dictionary_free(&self->dictionary);
  sne_parquet_column_writer_trim(self);
  start_chunk(self);
  return SNE_OK;
}

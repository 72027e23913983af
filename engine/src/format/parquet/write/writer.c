#include "format/parquet/write/writer.h"

#include "format/parquet/write/footer_writer.h"
#include "format/parquet/write/shredder.h"

// Rows are added in steps of this share of a page or a row group, but at least as many as
// parquet-java adds before it checks a size.
#define STEPS_PER_LIMIT 8
#define MIN_STEP_ROWS 100U
// A dictionary takes several times its values' size, so the steps of a wide table are cut to this.
#define MAX_STEP_BYTES (2 * SNE_MB)

struct sne_parquet_writer {
  sne_parquet_workshop *workshop;
  sne_parquet_shredder shredder;
  sne_parquet_footer_writer footer;
  sne_arena lasting;
  sne_arena pages;  // the row group's finished ones

  uint64_t file_size;  // up to the row group being filled
  uint32_t group_rows;
  uint32_t step_rows;
  size_t group_memory;  // all that ending the row group would free
  size_t page_memory;   // the part of that which ending its pages would

  sne_buffer output;  // sne_bytes that are ready
  size_t next_part;
};

// Makes the writers of the leaves among a group's descendants. `path` leads to the group.
static sne_status init_leaves(sne_parquet_writer *self, const sne_parquet_field *group,
                              const sne_bytes *path, uint32_t depth) {
  const sne_parquet_field *field = group + 1;
  for (uint32_t i = 0; i < group->child_count; i++, field += field->extent) {
    sne_bytes *longer;
    SNE_SCRATCH(longer, &self->lasting, depth + 1);
    for (uint32_t level = 0; level < depth; level++) longer[level] = path[level];
    longer[depth] = field->name.text;
    if (field->is_leaf) {
      sne_parquet_column_writer_init(&self->shredder.leaves[field->leaf], self->workshop, field,
                                     longer, depth + 1, &self->pages);
    } else {
      SNE_TRY(init_leaves(self, field, longer, depth + 1));
    }
  }
  return SNE_OK;
}

sne_status sne_parquet_writer_new(sne_parquet_workshop *workshop, sne_parquet_writer **writer) {
  const Sne__Plan__ParquetOutput *plan = workshop->plan;
  sne_memory *memory = workshop->memory;
  SNE_NEW(*writer, memory, 1);
  sne_parquet_writer *self = *writer;
  *self = (sne_parquet_writer){.workshop = workshop,
                               .shredder.workshop = workshop,
                               .lasting.memory = memory,
                               .pages.memory = memory,
                               .step_rows = MIN_STEP_ROWS,
                               .output.memory = memory};
  const sne_bytes footer = {plan->empty_footer.data, plan->empty_footer.len};
  SNE_TRY(sne_parquet_footer_writer_init(&self->footer, footer, &self->lasting));
  const sne_parquet_schema *schema = &self->footer.schema;
  if (schema->root->child_count != plan->n_data_columns || !plan->max_page_rows ||
      !plan->max_group_rows) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan's Parquet output is malformed");
  }
  SNE_NEW(self->shredder.leaves, memory, schema->leaf_count);
  return init_leaves(self, schema->root, NULL, 0);
}

uint32_t sne_parquet_writer_leaf_count(const sne_parquet_writer *self) {
  return self->footer.schema.leaf_count;
}

uint32_t sne_parquet_writer_room(const sne_parquet_writer *self) {
  const Sne__Plan__ParquetOutput *plan = self->workshop->plan;
  const uint32_t in_page = plan->max_page_rows - self->group_rows % plan->max_page_rows;
  const uint32_t in_group = plan->max_group_rows - self->group_rows;
  return SNE_MIN(self->step_rows, SNE_MIN(in_page, in_group));
}

sne_status sne_parquet_writer_end_group(sne_parquet_writer *self) {
  if (!self->group_rows) return SNE_OK;
  if (!self->file_size) {
    SNE_TRY(sne_buffer_append(&self->output, &SNE_PARQUET_MAGIC, sizeof(sne_bytes)));
    self->file_size = SNE_PARQUET_MAGIC.size;
  }
  sne_parquet_written_group group = {self->group_rows, self->file_size};
  for (uint32_t i = 0; i < self->footer.schema.leaf_count; i++) {
    sne_parquet_column_writer *leaf = &self->shredder.leaves[i];
    sne_arena_reset(&self->workshop->scratch);
    SNE_TRY(sne_parquet_column_writer_end_chunk(leaf));
    const uint64_t offset = group.offset + group.size;
    group.size += leaf->chunk.dictionary_size + leaf->chunk.data_size;
    group.uncompressed_size += leaf->chunk.uncompressed_size;
    SNE_TRY(sne_parquet_chunk_finish(&leaf->chunk, self->workshop, offset, &self->output,
                                     &self->footer.trailer));
    SNE_TRY(sne_parquet_footer_writer_add_chunk(&self->footer));
  }
  self->file_size += group.size;
  self->group_rows = 0;
  self->group_memory = self->page_memory = 0;
  return sne_parquet_footer_writer_add_group(&self->footer, group);
}

// Sets the next step from the size of the rows so far, and gives the row group's size.
static uint64_t measure(sne_parquet_writer *self) {
  const Sne__Plan__ParquetOutput *plan = self->workshop->plan;
  uint64_t group_bytes = 0;
  uint64_t plain_bytes = 1;
  uint64_t largest = 1;
  self->page_memory = 0;
  for (uint32_t i = 0; i < self->footer.schema.leaf_count; i++) {
    const sne_parquet_column_writer *leaf = &self->shredder.leaves[i];
    const size_t page_bytes = sne_parquet_column_writer_page_bytes(leaf);
    group_bytes += leaf->chunk.data_size + page_bytes;
    plain_bytes += leaf->chunk.uncompressed_size + page_bytes;
    largest = SNE_MAX(largest, leaf->chunk.uncompressed_size + page_bytes);
    self->page_memory +=
        leaf->repetition.capacity + leaf->definition.capacity + leaf->values.capacity;
  }
  const uint64_t step_bytes = SNE_MIN(plan->max_group_bytes / STEPS_PER_LIMIT, MAX_STEP_BYTES);
  const uint64_t for_group = step_bytes * self->group_rows / plain_bytes;
  const uint64_t for_page =
      (uint64_t)plan->max_page_bytes / STEPS_PER_LIMIT * self->group_rows / largest;
  const uint64_t rows = SNE_MIN(SNE_MIN(for_group, for_page), SNE_BATCH_ROWS);
  self->step_rows = (uint32_t)SNE_MAX(rows, MIN_STEP_ROWS);
  return group_bytes;
}

// Other writers share the memory, so a writer counts the changes since it was called.
static void count_memory(sne_parquet_writer *self, size_t used_before) {
  const size_t held = self->group_memory + self->workshop->memory->used;
  self->group_memory = held - SNE_MIN(held, used_before);
}

sne_status sne_parquet_writer_add(sne_parquet_writer *self, const sne_batch *rows) {
  const Sne__Plan__ParquetOutput *plan = self->workshop->plan;
  const size_t used = self->workshop->memory->used;
  const sne_parquet_field *field = self->footer.schema.root + 1;
  for (uint32_t i = 0; i < rows->column_count; i++, field += field->extent) {
    SNE_TRY(sne_parquet_shred(&self->shredder, field, &rows->columns[i], rows->count));
  }
  self->group_rows += rows->count;
  count_memory(self, used);
  const bool is_full =
      measure(self) >= plan->max_group_bytes || self->group_rows == plan->max_group_rows;
  return is_full ? sne_parquet_writer_end_group(self) : SNE_OK;
}

sne_status sne_parquet_writer_end_file(sne_parquet_writer *self) {
  SNE_TRY(sne_parquet_writer_end_group(self));
  SNE_TRY(sne_parquet_footer_writer_finish(&self->footer, self->file_size, &self->output));
  self->file_size = 0;
  return SNE_OK;
}

sne_status sne_parquet_writer_take(sne_parquet_writer *self, sne_bytes *bytes) {
  sne_bytes *parts = (sne_bytes *)self->output.data;
  const size_t part_count = self->output.size / sizeof *parts;
  sne_buffer *taken = &self->workshop->taken;
  taken->size = 0;
  while (self->next_part < part_count && taken->size < SNE_PARQUET_TAKEN_BYTES) {
    sne_bytes *part = &parts[self->next_part];
    const size_t size = SNE_MIN(part->size, SNE_PARQUET_TAKEN_BYTES - taken->size);
    SNE_TRY(sne_buffer_append(taken, part->data, size));
    if (size < part->size) {
      *part = (sne_bytes){part->data + size, part->size - size};
    } else {
      self->next_part++;
    }
  }
  if (part_count && self->next_part == part_count) {
    self->output.size = self->next_part = 0;
    sne_arena_free(&self->pages);
  }
  *bytes = (sne_bytes){taken->data, taken->size};
  return SNE_OK;
}

// Buffers and dictionaries double, and those of like columns do so at once.
size_t sne_parquet_writer_growth(const sne_parquet_writer *self) {
  const size_t held = self->group_memory;
  return held - SNE_MIN(held, self->pages.size);
}

sne_status sne_parquet_writer_shrink(sne_parquet_writer *self) {
  // Each row group adds to the metadata, which stays until the file ends.
  const size_t held = self->group_memory;
  if (held < SNE_MAX(SNE_MEMORY_FLOOR, self->footer.trailer.metadata.capacity)) return SNE_OK;
  if (self->page_memory < held / 3) return sne_parquet_writer_end_group(self);
  const size_t used = self->workshop->memory->used;
  for (uint32_t i = 0; i < self->footer.schema.leaf_count; i++) {
    sne_arena_reset(&self->workshop->scratch);
    SNE_TRY(sne_parquet_column_writer_end_page(&self->shredder.leaves[i]));
    sne_parquet_column_writer_trim(&self->shredder.leaves[i]);
  }
  self->page_memory = 0;
  count_memory(self, used);
  return SNE_OK;
}

// Decodes any bytes as each of Parquet's Thrift structures. Seed it with footers and page headers.
#include <stdlib.h>

#include "format/parquet/footer.h"
#include "format/parquet/page.h"

#define MAGIC "PAR1"

static volatile uint64_t sink;

// The input has no padding here, so the sanitizers see a read of even one byte too many.
static void skip_value(sne_bytes input, sne_thrift_type type) {
  sne_thrift in = sne_thrift_over(input);
  sne_thrift_skip(&in, type);
  if (in.next < input.data || in.next > in.end || (in.failed && in.next != in.end)) abort();
}

static void parse_schema(sne_bytes input, sne_arena *arena) {
  sne_thrift in = sne_thrift_over(input);
  sne_parquet_schema schema;
  if (sne_parquet_schema_parse(&in, SNE_THRIFT_LIST, arena, &schema) != SNE_OK) return;
  for (const sne_parquet_field *group = schema.root; group < schema.root + schema.root->extent;
       group++) {
    const sne_parquet_field *child = group + 1;
    for (uint32_t i = 0; i < group->child_count; i++) child += child->extent;
    if (child != group + group->extent) abort();
  }
}

static sne_status read_file(void *self, SNE_UNUSED uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  const sne_buffer *file = self;
  if (offset + size > file->size) abort();
  memcpy(buffer, file->data + offset, size);
  return SNE_OK;
}

static sne_status parse_footer(sne_file *file, sne_file_window *window, sne_arena *arena) {
  sne_shared *shared = NULL;  // only local files share their footers
  const sne_parquet_footer *footer;
  SNE_TRY(sne_parquet_footer_read(file, window, arena, &shared, &footer));
  const sne_parquet_field *root = footer->schema.root;
  for (uint32_t i = 0; i < footer->row_group_count; i++) {
    for (const sne_parquet_field *field = root; field < root + root->extent; field++) {
      sne_parquet_chunk chunk;
      if (!field->is_leaf) continue;
      SNE_TRY(sne_parquet_footer_chunk(footer, &footer->row_groups[i], field, &chunk));
      sink = chunk.pages.offset;
    }
  }
  return SNE_OK;
}

// Makes the input the footer of a file, whose first page header it also is.
static sne_status parse_in_file(sne_bytes input, sne_arena *arena) {
  sne_buffer bytes = {.memory = arena->memory};
  const uint32_t size = (uint32_t)input.size;
  SNE_TRY(sne_buffer_append(&bytes, MAGIC, strlen(MAGIC)));
  SNE_TRY(sne_buffer_append(&bytes, input.data, input.size));
  SNE_TRY(sne_buffer_append(&bytes, &size, sizeof size));
  SNE_TRY(sne_buffer_append(&bytes, MAGIC, strlen(MAGIC)));
  const sne_host host = {.self = &bytes, .read_file = read_file};
  int64_t bytes_read = 0;
  sne_file file;
  sne_file_window window = {.bytes.memory = arena->memory};
  sne_file_init(&file, &host, 0, arena->memory, &bytes_read);
  SNE_TRY(sne_file_open(&file, "", bytes.size));
  sne_parquet_page page;
  if (sne_parquet_page_read_header(&file, &window, strlen(MAGIC), bytes.size, &page) == SNE_OK &&
      page.offset + page.size > bytes.size) {
    abort();
  }
  return parse_footer(&file, &window, arena);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const sne_bytes input = {data, size};
  sne_memory memory = {0};
  sne_arena arena = {.memory = &memory};
  for (sne_thrift_type type = SNE_THRIFT_STOP; type <= SNE_THRIFT_STRUCT; type++) {
    skip_value(input, type);
  }
  parse_schema(input, &arena);
  sink = parse_in_file(input, &arena);
  sne_memory_clear(&memory);
  return 0;
}

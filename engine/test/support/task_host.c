#include "support/task_host.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/status.h"
#include "plan.pb-c.h"
#include "table/hash.h"

#define MANY_ROWS 12000
#define FEW_ROWS 50
#define TEXT_SIZE 1600
#define SMALL_GRANT (28 * SNE_MB)
#define MAX_FILES 4096
#define MAX_NODES 16
#define PARQUET_PATH SNE_TEST_SOURCES "/plans/few_rows.parquet"

// The host keeps out of the engine's allocator, whose every byte the tests account for.
typedef struct bytes {
  uint8_t *data;
  size_t size;
  size_t capacity;
} bytes;

typedef struct file {
  bytes content;
  size_t position;
  bool owns_content;
} file;

typedef struct task_host {
  pressure kind;
  task_host_fault fault;
  sne_task *task;
  size_t granted;
  uint32_t streams_opened[TASK_HOST_INPUTS];
  file files[MAX_FILES];
  uint32_t file_count;
  bool is_evaluating;  // until the stream of results is closed
  bool has_failed_for_good;
  bytes *pieces;  // NULL, or where to keep the output
} task_host;

enum { HOST_SPLIT, LOCAL_SPLIT, DAMAGED_SPLIT, SPLIT_COUNT };
enum { MANY, FEW, BLOCKS, SPLITS };

static bytes inputs[SPLITS];
static bytes splits[SPLIT_COUNT];
static bytes parquet;

static void append(bytes *to, const void *data, size_t size) {
  if (to->size + size > to->capacity) {
    to->capacity = 2 * (to->size + size);
    uint8_t *grown = realloc(to->data, to->capacity);
    if (!grown) abort();
    to->data = grown;
  }
  if (size) memcpy(to->data + to->size, data, size);
  to->size += size;
}

static bytes read_path(const char *path) {
  bytes content = {0};
  FILE *in = fopen(path, "rbe");
  if (!in) abort();
  char part[4096];
  for (size_t size; (size = fread(part, 1, sizeof part, in));) append(&content, part, size);
  (void)fclose(in);
  return content;
}

// The host's calls

SNE_INLINE sne_status maybe_fail(task_host *host, const char *call) {
  if (!host->fault || !host->fault()) return SNE_OK;
  host->has_failed_for_good = !host->is_evaluating;
  return SNE_FAIL(SNE_ERROR_HOST, "the host failed in %s", call);
}

#define MAY_FAIL(self) SNE_TRY(maybe_fail(self, __func__))

static sne_handle add_file(task_host *host, bytes content, bool owns_content) {
  if (host->file_count == MAX_FILES) abort();
  host->files[host->file_count] = (file){content, 0, owns_content};
  return (sne_handle)host->file_count++;
}

static sne_status next_stream(void *self, uint32_t input, sne_handle *stream) {
  MAY_FAIL(self);
  task_host *host = self;
  const uint32_t number = host->streams_opened[input]++;
  *stream = number >= (input == SPLITS ? SPLIT_COUNT : 1)
                ? SNE_NO_HANDLE
                : add_file(host, input == SPLITS ? splits[number] : inputs[input], false);
  return SNE_OK;
}

static sne_status press(task_host *host, pressure when) {
  return host->kind == when && host->task ? sne_task_spill(host->task, SIZE_MAX) : SNE_OK;
}

static sne_status read_stream(void *self, sne_handle stream, void *buffer, size_t capacity,
                              size_t *size) {
  MAY_FAIL(self);
  // Spark may hold a failure back, and the engine must stop all the same.
  const sne_status held_back = press(self, PRESSURE_WHILE_READING);
  (void)held_back;
  file *from = &((task_host *)self)->files[stream];
  *size = SNE_MIN(capacity, from->content.size - from->position);
  if (*size) memcpy(buffer, from->content.data + from->position, *size);
  from->position += *size;
  return SNE_OK;
}

static sne_status report_damage(SNE_UNUSED void *self, SNE_UNUSED sne_handle stream,
                                const char *cause) {
  return SNE_FAIL(SNE_ERROR_CORRUPT, "%s", cause);
}

static void close_file(void *self, sne_handle handle) {
  ((task_host *)self)->is_evaluating = false;
  file *closed = &((task_host *)self)->files[handle];
  if (closed->owns_content) free(closed->content.data);
  *closed = (file){0};
}

static sne_status read_file(void *self, uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  MAY_FAIL(self);
  memcpy(buffer, parquet.data + offset, size);
  if (((task_host *)self)->streams_opened[input] == DAMAGED_SPLIT + 1) memset(buffer, 0, size);
  return SNE_OK;
}

static sne_status open_split_rows(void *self, SNE_UNUSED uint32_t input, SNE_UNUSED bool is_resumed,
                                  sne_handle *stream) {
  MAY_FAIL(self);
  *stream = add_file(self, inputs[FEW], false);
  return SNE_OK;
}

static sne_status create_spill(void *self, sne_handle *spill) {
  MAY_FAIL(self);
  *spill = add_file(self, (bytes){0}, true);
  return SNE_OK;
}

static sne_status write_spill(void *self, sne_handle spill, const void *data, size_t size) {
  MAY_FAIL(self);
  append(&((task_host *)self)->files[spill].content, data, size);
  return SNE_OK;
}

static sne_status open_spill(void *self, sne_handle spill, sne_handle *stream) {
  MAY_FAIL(self);
  *stream = add_file(self, ((task_host *)self)->files[spill].content, false);
  return SNE_OK;
}

static sne_status evaluate(void *self, SNE_UNUSED uint32_t function, sne_bytes rows,
                           sne_handle *stream) {
  ((task_host *)self)->is_evaluating = true;
  MAY_FAIL(self);
  bytes copy = {0};
  append(&copy, rows.data, rows.size);
  *stream = add_file(self, copy, true);
  return SNE_OK;
}

static sne_status acquire_memory(void *self, size_t wanted, size_t *granted) {
  MAY_FAIL(self);
  task_host *host = self;
  SNE_TRY(press(host, PRESSURE_WHILE_READING));  // as Spark does when it is short
  *granted = host->kind == PRESSURE_NO_GRANTS      ? 0
             : host->kind == PRESSURE_SMALL_GRANTS ? SNE_MIN(wanted, SMALL_GRANT - host->granted)
                                                   : wanted;
  host->granted += *granted;
  return SNE_OK;
}

static void release_memory(void *self, size_t size) { ((task_host *)self)->granted -= size; }

static sne_status check_cancelled(void *self) {
  MAY_FAIL(self);
  return SNE_OK;
}

// Running

static uint64_t digest_rows(sne_bytes rows) {
  uint64_t digest = 0;
  for (const uint8_t *row = rows.data; row < rows.data + rows.size; row += 8 + sne_load64(row)) {
    digest += sne_hash_bytes(row + 8, sne_load64(row));
  }
  return digest;
}

static sne_status drain(task_host *host, bool gives_rows, task_result *result) {
  for (;;) {
    sne_piece piece;
    SNE_TRY(sne_task_next(host->task, &piece));
    if (!piece.bytes.size) return SNE_OK;
    SNE_TRY(press(host, PRESSURE_BETWEEN_PIECES));
    result->row_count += piece.row_count;
    if (gives_rows) result->digest += digest_rows(piece.bytes);
    if (host->pieces) append(host->pieces, piece.bytes.data, piece.bytes.size);
  }
}

static task_result run(const char *name, task_host *self) {
  const sne_host host = {.self = self,
                         .next_stream = next_stream,
                         .read = read_stream,
                         .report_damage = report_damage,
                         .close = close_file,
                         .read_file = read_file,
                         .open_split_rows = open_split_rows,
                         .create_spill = create_spill,
                         .write_spill = write_spill,
                         .open_spill = open_spill,
                         .evaluate = evaluate,
                         .acquire_memory = acquire_memory,
                         .release_memory = release_memory,
                         .check_cancelled = check_cancelled};
  char path[4096];
  (void)snprintf(path, sizeof path, "%s/%s.pb", SNE_TEST_PLANS, name);
  const bytes plan = read_path(path);
  Sne__Plan__Plan *message = sne__plan__plan__unpack(NULL, plan.size, plan.data);
  if (!message || message->n_nodes > MAX_NODES) abort();
  const bool gives_rows =
      message->nodes[message->n_nodes - 1]->operator_case == SNE__PLAN__NODE__OPERATOR_ROW_OUTPUT;
  sne__plan__plan__free_unpacked(message, NULL);

  const sne_task_options options = {{(const uint8_t *)name, strlen(name)}, {plan.data, plan.size}};
  task_result result = {sne_task_open(&host, &options, &self->task)};
  if (result.status == SNE_OK) {
    result.status = drain(self, gives_rows, &result);
    int64_t metrics[MAX_NODES][SNE_METRIC_COUNT] = {0};
    sne_task_metrics(self->task, metrics[0]);
    for (size_t i = 0; i < MAX_NODES; i++)
      result.spilled_bytes += metrics[i][SNE_METRIC_SPILLED_BYTES];
    sne_task_close(self->task);
  }
  for (uint32_t i = 0; i < self->file_count; i++) close_file(self, (sne_handle)i);
  free(plan.data);
  result.granted = self->granted;
  result.must_fail = self->has_failed_for_good;
  return result;
}

task_result task_host_run(const char *name, pressure kind, task_host_fault fault) {
  return run(name, &(task_host){.kind = kind, .fault = fault});
}

// Inputs

static void add_row(bytes *rows, uint64_t key, uint64_t id, uint64_t text_size) {
  const uint64_t fixed_size = 4 * sizeof(uint64_t);
  const uint64_t head[] = {fixed_size + text_size, 0, key, id, fixed_size << 32 | text_size};
  char text[TEXT_SIZE + 1];
  (void)snprintf(text, sizeof text, "%08u%*s", (unsigned)(id * 7919 % MANY_ROWS), TEXT_SIZE - 8,
                 "");
  append(rows, head, sizeof head);
  append(rows, text, text_size);
}

int task_host_make_inputs(SNE_UNUSED void **state) {
  for (uint64_t id = 0; id < MANY_ROWS; id++) {
    const bool has_large_key = id >= FEW_ROWS / 2 && id < MANY_ROWS * 2 / 3;
    add_row(&inputs[MANY], has_large_key ? FEW_ROWS / 2 : id, id, TEXT_SIZE);
  }
  for (uint64_t id = 0; id < FEW_ROWS; id++) add_row(&inputs[FEW], id, id, 16);
  parquet = read_path(PARQUET_PATH);
  for (size_t i = 0; i < SPLIT_COUNT; i++) {
    Sne__Plan__FileSplit split = SNE__PLAN__FILE_SPLIT__INIT;
    split.local_path = i == LOCAL_SPLIT ? PARQUET_PATH : "";
    split.file_size = split.length = parquet.size;
    uint8_t encoded[8192];
    append(&splits[i], encoded, sne__plan__file_split__pack(&split, encoded));
  }
  return run("blocks", &(task_host){.pieces = &inputs[BLOCKS]}).status == SNE_OK ? 0 : -1;
}

int task_host_free_inputs(SNE_UNUSED void **state) {
  for (size_t i = 0; i < SNE_LENGTH(inputs); i++) free(inputs[i].data);
  for (size_t i = 0; i < SNE_LENGTH(splits); i++) free(splits[i].data);
  free(parquet.data);
  return 0;
}

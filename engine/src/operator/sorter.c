#include "operator/sorter.h"

#include "operator/partitions.h"
#include "operator/reclaim.h"
#include "table/sort.h"

// A merge holds each run's batch about this many times: as read, as decoded and as taken.
#define COPIES_PER_RUN 4
// What a merge may take even if the runs were smaller.
#define MIN_MERGE_BYTES (16 * SNE_MB)

sne_status sne_sorter_init(sne_sorter *sorter, sne_operator *owner, Sne__Plan__SortKey *const *keys,
                           uint32_t key_count, uint64_t limit) {
  *sorter = (sne_sorter){.owner = owner,
                         .keys = keys,
                         .key_count = key_count,
                         .limit = limit,
                         .workspace.memory = &owner->memory,
                         .views.memory = &owner->memory,
                         .merge_width = SNE_MERGE_WIDTH};
  SNE_TRY(sne_store_init(&sorter->spare, &owner->memory, owner->types, owner->column_count));
  return sne_store_init(&sorter->rows, &owner->memory, owner->types, owner->column_count);
}

static sne_status sort_rows(sne_sorter *sorter) {
  sorter->position = 0;
  return sne_sort_rows(sorter->keys, sorter->key_count, sorter->rows.columns, sorter->rows.count,
                       sorter->owner->context->host, &sorter->workspace, &sorter->order);
}

static sne_status start_reading_rows(sne_sorter *sorter) {
  sorter->given = 0;
  return sort_rows(sorter);
}

static void start_reading_runs(sne_sorter *sorter, uint32_t first, uint32_t count) {
  sne_sort_merge_start(&sorter->merge, sorter->runs + first, count);
  sne_store_reset(&sorter->rows);
  sorter->position = 0;
  sorter->given = 0;
  sorter->is_merging = true;
}

// The batch refers to `rows`, and is valid until the next call.
static sne_status next_sorted(sne_sorter *sorter, sne_batch *batch) {
  sne_arena_reset(&sorter->views);
  *batch = (sne_batch){0};
  if (sorter->given == sorter->limit) return SNE_OK;
  if (sorter->is_merging && sorter->position == sorter->rows.count) {
    sne_store_reset(&sorter->rows);
    SNE_TRY(sne_sort_merge_take(&sorter->merge, &sorter->views, &sorter->rows));
    SNE_TRY(sort_rows(sorter));
  }
  const uint32_t available = SNE_MIN(sorter->rows.count - sorter->position, SNE_BATCH_ROWS);
  const uint32_t count = (uint32_t)SNE_MIN(available, sorter->limit - sorter->given);
  if (count == 0) return SNE_OK;
  const sne_batch all = sne_store_rows(&sorter->rows);
  SNE_TRY(sne_batch_select(&all, sorter->order + sorter->position, count, &sorter->views, batch));
  if (sorter->owner->context->has_long_values) batch->count = sne_batch_rows_that_fit(batch, 0);
  sorter->position += batch->count;
  sorter->given += batch->count;
  return SNE_OK;
}

sne_status sne_sorter_next(sne_sorter *sorter, sne_batch *batch) {
  SNE_TRY(next_sorted(sorter, batch));
  if (!sorter->copies_output) return SNE_OK;
  sne_store_reset(&sorter->spare);
  SNE_TRY(sne_store_append(&sorter->spare, batch));
  *batch = sne_store_rows(&sorter->spare);
  return SNE_OK;
}

// Writes out all that is being read.
static sne_status write_run(sne_sorter *sorter, sne_spill **run) {
  sne_operator *owner = sorter->owner;
  SNE_TRY(sne_operator_new_spill(owner, owner->types, owner->column_count, run));
  for (;;) {
    sne_batch batch;
    SNE_TRY(sne_operator_check_cancelled(owner));
    SNE_TRY(next_sorted(sorter, &batch));
    if (batch.count == 0) return sne_spill_rewind(*run);
    SNE_TRY(sne_spill_write(*run, &batch));
  }
}

// Merges no more runs at once than fit where these rows did.
static void narrow_merge(sne_sorter *sorter) {
  const size_t size = sne_store_size(&sorter->rows);
  const size_t row_size = size / sorter->rows.count + 1;
  const size_t batch_size = SNE_MAX(SNE_MIN(row_size * SNE_BATCH_ROWS, SNE_BATCH_BYTES), row_size);
  const size_t width = SNE_MAX(size, MIN_MERGE_BYTES) / (COPIES_PER_RUN * batch_size);
  sorter->merge_width = (uint32_t)SNE_MAX(SNE_MIN(width, sorter->merge_width), 2);
}

// Moves the sorted rows that are not yet read to a new run.
static sne_status add_run(sne_sorter *sorter) {
  SNE_RESIZE(sorter->runs, &sorter->owner->memory, sorter->run_count + 1);
  sne_spill **run = &sorter->runs[sorter->run_count++];
  *run = NULL;
  SNE_TRY(write_run(sorter, run));
  sne_store_clear(&sorter->rows);
  sne_buffer_free(&sorter->workspace);
  return SNE_OK;
}

static sne_status spill_rows(sne_sorter *sorter) {
  if (!sorter->rows.count) return SNE_OK;
  sne_store_clear(&sorter->spare);
  SNE_TRY(start_reading_rows(sorter));
  return add_run(sorter);
}

// Whether there is memory to add another batch and then to sort.
static sne_status has_room(const sne_sorter *sorter, bool *room) {
  const sne_store *rows = &sorter->rows;
  *room = rows->count < SNE_STORE_MAX_ROWS - SNE_BATCH_ROWS;
  if (!*room) return SNE_OK;
  const size_t extra = (size_t)rows->count * SNE_SORT_ROW_BYTES + sne_store_growth(rows);
  return sne_operator_may_grow(sorter->owner, extra, room);
}

sne_status sne_sorter_add(sne_sorter *sorter, const sne_batch *batch) {
  bool room;
  SNE_TRY(sne_store_append(&sorter->rows, batch));
  SNE_TRY(has_room(sorter, &room));
  if (room) return SNE_OK;
  narrow_merge(sorter);
  return spill_rows(sorter);
}

sne_status sne_sorter_trim(sne_sorter *sorter) {
  SNE_TRY(start_reading_rows(sorter));
  for (;;) {
    sne_batch batch;
    SNE_TRY(sne_operator_check_cancelled(sorter->owner));
    SNE_TRY(next_sorted(sorter, &batch));
    if (batch.count == 0) break;
    SNE_TRY(sne_store_append(&sorter->spare, &batch));
  }
  sne_store_replace(&sorter->rows, &sorter->spare);
  return SNE_OK;
}

// Merges neighbours, which keeps ties in order, and stops once the rest fit one merge.
static sne_status reduce_runs(sne_sorter *sorter) {
  const uint32_t widest = sorter->merge_width;
  uint32_t read = 0, written = 0;
  while (read < sorter->run_count) {
    const uint32_t unread = sorter->run_count - read;
    const uint32_t excess = SNE_MAX(written + unread, widest) - widest;
    const uint32_t width = SNE_MIN(SNE_MIN(excess + 1, unread), widest);
    if (width > 1) {
      start_reading_runs(sorter, read, width);
      SNE_TRY(write_run(sorter, &sorter->runs[written]));
    } else {
      sne_spill *run = sorter->runs[read];
      sorter->runs[read] = NULL;
      sorter->runs[written] = run;
    }
    read += width;
    written++;
  }
  sorter->run_count = written;
  return SNE_OK;
}

static sne_status merge_runs(sne_sorter *sorter) {
  SNE_TRY(sne_sort_merge_init(&sorter->merge, sorter->owner, sorter->keys, sorter->key_count));
  while (sorter->run_count > sorter->merge_width) SNE_TRY(reduce_runs(sorter));
  start_reading_runs(sorter, 0, sorter->run_count);
  return SNE_OK;
}

sne_status sne_sorter_finish(sne_sorter *sorter) {
  sorter->is_finished = true;
  if (sorter->run_count) {
    SNE_TRY(spill_rows(sorter));
    return merge_runs(sorter);
  }
  sne_store_clear(&sorter->spare);
  sorter->copies_output = sne_store_size(&sorter->rows) > SNE_MEMORY_FLOOR;
  return start_reading_rows(sorter);
}

sne_status sne_sorter_spill(sne_sorter *sorter) {
  if (!sorter->is_finished) {
    if (sorter->rows.count) narrow_merge(sorter);
    return spill_rows(sorter);
  }
  if (!sorter->copies_output) return SNE_OK;
  sorter->copies_output = false;
  SNE_TRY(add_run(sorter));
  return merge_runs(sorter);
}

void sne_sorter_close(sne_sorter *sorter) {
  sne_sort_merge_close(&sorter->merge);
  for (uint32_t run = 0; run < sorter->run_count; run++) sne_spill_free(sorter->runs[run]);
  sorter->run_count = 0;
}

#include "operator/file_drafts.h"

#include <libdeflate.h>

#include "operator/reclaim.h"

// With more, a batch has too few rows for each, and their dictionaries fall out of the cache.
#define MAX_DRAFTS 128U
#define MAX_LEAVES 4096U

typedef struct spilled {
  sne_handle file;
  uint32_t checksum;
} spilled;

sne_status sne_file_drafts_init(sne_file_drafts *self, sne_operator *owner,
                                sne_parquet_workshop *workshop, uint32_t leaf_count) {
  *self = (sne_file_drafts){owner, workshop,
                            .capacity = SNE_MAX(SNE_MIN(MAX_LEAVES / leaf_count, MAX_DRAFTS), 1)};
  SNE_NEW(self->drafts, &owner->memory, self->capacity);
  return SNE_OK;
}

// Moves the bytes that the draft's writer has ready, if any, to a spill file.
static sne_status spill_ready_bytes(sne_file_drafts *self, sne_file_draft *draft) {
  const sne_host *host = self->owner->context->host;
  sne_bytes bytes;
  SNE_TRY(sne_parquet_writer_take(draft->writer, &bytes));
  if (!bytes.size) return SNE_OK;
  spilled spill = {0};
  SNE_TRY(host->create_spill(host->self, &spill.file));
  while (bytes.size) {
    SNE_TRY(host->write_spill(host->self, spill.file, bytes.data, bytes.size));
    spill.checksum = libdeflate_crc32(spill.checksum, bytes.data, bytes.size);
    self->owner->metrics[SNE_METRIC_SPILLED_BYTES] += (int64_t)bytes.size;
    SNE_TRY(sne_parquet_writer_take(draft->writer, &bytes));
  }
  SNE_TRY(host->write_spill(host->self, spill.file, "", 0));
  return sne_buffer_append(&draft->spills, &spill, sizeof spill);
}

static void set_growth(sne_file_drafts *self, sne_file_draft *draft, size_t growth) {
  self->growth = self->growth - draft->growth + growth;
  draft->growth = growth;
}

static sne_status close_draft(sne_file_drafts *self, sne_file_draft *draft) {
  draft->is_closed = true;
  set_growth(self, draft, 0);
  SNE_TRY(sne_parquet_writer_end_group(draft->writer));
  return spill_ready_bytes(self, draft);
}

static sne_file_draft *longest_unused(const sne_file_drafts *self) {
  sne_file_draft *oldest = NULL;
  for (uint32_t key = 0; key < self->count; key++) {
    sne_file_draft *draft = &self->drafts[key];
    if (!draft->is_closed && (!oldest || draft->last_use < oldest->last_use)) oldest = draft;
  }
  return oldest;
}

sne_status sne_file_drafts_make_room(sne_file_drafts *self, size_t extra, bool *has_room) {
  for (;;) {
    SNE_TRY(sne_operator_may_grow(self->owner, self->growth + extra, has_room));
    sne_file_draft *oldest = *has_room ? NULL : longest_unused(self);
    if (!oldest) return SNE_OK;
    SNE_TRY(close_draft(self, oldest));
  }
}

sne_status sne_file_drafts_close_all(sne_file_drafts *self) {
  for (uint32_t key = 0; key < self->count; key++) {
    if (!self->drafts[key].is_closed) SNE_TRY(close_draft(self, &self->drafts[key]));
  }
  return SNE_OK;
}

// Adds as many of the listed rows as the draft takes.
static sne_status add_rows(sne_file_drafts *self, sne_file_draft *draft, const sne_batch *batch,
                           const uint32_t *rows, uint32_t count, uint32_t *added) {
  sne_arena *scratch = &self->owner->scratch;
  const uint64_t max_rows = self->workshop->plan->max_file_rows;
  draft->last_use = ++self->uses;
  for (*added = 0; *added < count && !draft->is_closed;) {
    const uint32_t room = sne_parquet_writer_room(draft->writer);
    const uint32_t step =
        (uint32_t)SNE_MIN(SNE_MIN(count - *added, room), max_rows - draft->row_count);
    sne_batch part;
    sne_arena_reset(scratch);
    SNE_TRY(count == batch->count ? sne_batch_slice(batch, *added, step, scratch, &part)
                                  : sne_batch_select(batch, rows + *added, step, scratch, &part));
    SNE_TRY(sne_parquet_writer_add(draft->writer, &part));
    SNE_TRY(spill_ready_bytes(self, draft));
    *added += step;
    draft->row_count += step;
    set_growth(self, draft, sne_parquet_writer_growth(draft->writer));
    if (draft->row_count == max_rows) SNE_TRY(close_draft(self, draft));
    bool has_room;
    SNE_TRY(sne_file_drafts_make_room(self, 0, &has_room));
  }
  return SNE_OK;
}

sne_status sne_file_drafts_add(sne_file_drafts *self, const sne_batch *batch, const uint32_t *keys,
                               uint32_t *left, uint32_t *left_count) {
  // A counting sort, in which all keys without a draft come last.
  const uint32_t others = self->capacity;
  uint32_t ends[MAX_DRAFTS + 2] = {0};
  uint32_t rows[SNE_BATCH_ROWS];
  for (uint32_t row = 0; row < batch->count; row++) ends[SNE_MIN(keys[row], others) + 1]++;
  for (uint32_t key = 1; key <= others; key++) ends[key] += ends[key - 1];
  for (uint32_t row = 0; row < batch->count; row++) rows[ends[SNE_MIN(keys[row], others)]++] = row;

  *left_count = 0;
  for (uint32_t key = 0, start = 0; key <= others; start = ends[key++]) {
    const uint32_t count = ends[key] - start;
    uint32_t added = 0;
    if (count && key < others) {
      sne_file_draft *draft = &self->drafts[key];
      if (key == self->count) {
        *draft = (sne_file_draft){.spills.memory = &self->owner->memory, .stream = SNE_NO_HANDLE};
        SNE_TRY(sne_parquet_writer_new(self->workshop, &draft->writer));
        self->count++;
      }
      SNE_TRY(add_rows(self, draft, batch, rows + start, count, &added));
    }
    memcpy(left + *left_count, rows + start + added, (count - added) * sizeof *rows);
    *left_count += count - added;
  }
  return SNE_OK;
}

sne_file_draft *sne_file_drafts_take(sne_file_drafts *self, uint32_t key) {
  sne_file_draft *draft = &self->drafts[key];
  draft->is_closed = true;
  set_growth(self, draft, 0);
  return draft;
}

sne_status sne_file_drafts_replay(sne_file_drafts *self, sne_file_draft *draft, sne_bytes *bytes) {
  const sne_host *host = self->owner->context->host;
  sne_buffer *buffer = &self->workshop->taken;
  *bytes = (sne_bytes){0};
  while (!bytes->size && draft->next_spill < draft->spills.size / sizeof(spilled)) {
    const spilled spill = ((const spilled *)draft->spills.data)[draft->next_spill];
    if (draft->stream == SNE_NO_HANDLE) {
      SNE_TRY(host->open_spill(host->self, spill.file, &draft->stream));
      draft->checksum = 0;
    }
    buffer->size = 0;
    SNE_TRY(sne_buffer_reserve(buffer, SNE_PARQUET_TAKEN_BYTES));
    bytes->data = buffer->data;
    SNE_TRY(host->read(host->self, draft->stream, buffer->data, buffer->capacity, &bytes->size));
    draft->checksum = libdeflate_crc32(draft->checksum, bytes->data, bytes->size);
    if (bytes->size == buffer->capacity) break;
    if (draft->checksum != spill.checksum) {
      return host->report_damage(host->self, draft->stream, "a spill file has the wrong checksum");
    }
    host->close(host->self, draft->stream);
    host->close(host->self, spill.file);
    draft->stream = SNE_NO_HANDLE;
    draft->next_spill++;
  }
  return SNE_OK;
}

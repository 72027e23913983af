#include "operator/window_rows.h"

#include "operator/partitions.h"

sne_status sne_window_rows_init(sne_window_rows *rows, sne_operator *owner, const uint32_t *sources,
                                uint32_t column_count) {
  *rows = (sne_window_rows){.owner = owner, .sources = sources, .column_count = column_count};
  SNE_SCRATCH(rows->columns, &owner->lasting, column_count);
  SNE_SCRATCH(rows->types, &owner->lasting, column_count);
  for (uint32_t column = 0; column < column_count; column++) {
    rows->types[column] = owner->children[0]->types[sources[column]];
  }
  return SNE_OK;
}

static sne_status begin_spill(sne_window_rows *rows) {
  sne_operator *owner = rows->owner;
  if (!rows->loaded.memory) {
    SNE_TRY(sne_store_init(&rows->loaded, &owner->memory, rows->types, rows->column_count));
    SNE_TRY(sne_store_init(&rows->spare, &owner->memory, rows->types, rows->column_count));
  }
  return sne_operator_new_spill(owner, rows->types, rows->column_count, &rows->spill);
}

sne_status sne_window_rows_spill(sne_window_rows *rows, const sne_batch *input) {
  if (rows->column_count == 0) return SNE_OK;
  if (!rows->spill) SNE_TRY(begin_spill(rows));
  sne_batch own;
  SNE_TRY(sne_batch_project(input, rows->sources, rows->column_count, &rows->owner->scratch, &own));
  return sne_spill_write(rows->spill, &own);
}

sne_status sne_window_rows_start(sne_window_rows *rows, const sne_store *buffered) {
  rows->first = rows->end = rows->released = 0;
  if (rows->spill) return sne_spill_rewind(rows->spill);
  rows->end = UINT32_MAX;
  for (uint32_t column = 0; column < rows->column_count; column++) {
    rows->columns[column] = buffered->columns[rows->sources[column]];
  }
  return SNE_OK;
}

void sne_window_rows_stop(sne_window_rows *rows) {
  if (!rows->spill) return;
  sne_spill_free(rows->spill);
  rows->spill = NULL;
  sne_store_clear(&rows->loaded);
  sne_store_clear(&rows->spare);
}

// Waits until most rows are released, so that each row is moved about once.
static sne_status drop_released(sne_window_rows *rows) {
  const uint32_t dropped = SNE_MIN(rows->released, rows->end) - rows->first;
  if (dropped == 0 || dropped < rows->loaded.count / 2) return SNE_OK;
  for (uint32_t row = dropped; row < rows->loaded.count; row += SNE_BATCH_ROWS) {
    sne_batch kept;
    SNE_TRY(sne_store_slice(&rows->loaded, row, &rows->owner->scratch, &kept));
    SNE_TRY(sne_store_append(&rows->spare, &kept));
  }
  sne_store_replace(&rows->loaded, &rows->spare);
  rows->first += dropped;
  return SNE_OK;
}

sne_status sne_window_rows_load_spilled(sne_window_rows *rows, uint32_t end) {
  while (rows->end < end) {
    sne_batch batch;
    SNE_TRY(sne_operator_check_cancelled(rows->owner));
    SNE_TRY(drop_released(rows));
    SNE_TRY(sne_spill_read(rows->spill, &batch));
    if (batch.count == 0) return SNE_FAIL(SNE_ERROR_CORRUPT, "a window's spill file ends early");
    SNE_TRY(sne_store_append(&rows->loaded, &batch));
    rows->end += batch.count;
  }
  memcpy(rows->columns, rows->loaded.columns, rows->column_count * sizeof *rows->columns);
  return SNE_OK;
}

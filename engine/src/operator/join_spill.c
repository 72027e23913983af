#include "operator/join_spill.h"

#include "operator/reclaim.h"

sne_status sne_join_is_full(sne_operator *join, const sne_join_table *table, bool *is_full) {
  const sne_store *rows = &table->rows;
  bool may_grow = true;
  if (rows->count > SNE_BATCH_ROWS || rows->strings.size > 2 * SNE_BATCH_BYTES) {
    const size_t extra = (size_t)rows->count * SNE_JOIN_INDEX_BYTES + sne_store_growth(rows);
    SNE_TRY(sne_operator_may_grow(join, extra, &may_grow));
  }
  *is_full = !may_grow || rows->count > SNE_STORE_MAX_ROWS / 2;
  return SNE_OK;
}

sne_status sne_join_spill_new(sne_join_probe *probe, sne_join_table *tables,
                              sne_join_spill **spill) {
  SNE_SCRATCH(*spill, &probe->owner->lasting, 1);
  **spill =
      (sne_join_spill){.probe = probe, .tables = tables, .matched.memory = &probe->owner->memory};
  return SNE_OK;
}

void sne_join_spill_add(sne_join_spill *spill, sne_join_files *files) {
  files->next = spill->pending;
  spill->pending = files;
}

static SNE_STATUS write_rows(const sne_join_probe *probe, uint32_t side, const sne_batch *rows,
                             sne_partitions *partitions) {
  sne_arena *scratch = &probe->owner->scratch;
  sne_batch keys;
  SNE_TRY(sne_batch_project(rows, probe->sides[side].keys, probe->key_count, scratch, &keys));
  SNE_TRY(sne_partitions_write(partitions, rows, &keys, scratch));
  sne_arena_reset(scratch);
  return sne_operator_check_cancelled(probe->owner);
}

static SNE_STATUS write_table(sne_join_spill *spill, uint32_t side, sne_partitions *partitions) {
  const sne_store *held = &spill->tables[side].rows;
  for (uint32_t first = 0; first < held->count; first += SNE_BATCH_ROWS) {
    sne_batch rows;
    SNE_TRY(sne_store_slice(held, first, &spill->probe->owner->scratch, &rows));
    SNE_TRY(write_rows(spill->probe, side, &rows, partitions));
  }
  sne_join_table_clear(&spill->tables[side]);
  return SNE_OK;
}

// Writes the rest of a file or, without one, of a child.
static SNE_STATUS write_rest(const sne_join_probe *probe, uint32_t side, sne_spill *file,
                             sne_partitions *partitions) {
  for (;;) {
    sne_batch rows;
    SNE_TRY(file ? sne_spill_read(file, &rows)
                 : sne_operator_next(probe->owner->children[side], &rows));
    if (!rows.count) break;
    SNE_TRY(write_rows(probe, side, &rows, partitions));
  }
  sne_spill_free(file);
  return sne_partitions_rewind(partitions);
}

static uint64_t smaller_row_count(const sne_join_files *files) {
  return SNE_MIN(sne_spill_row_count(files->sides[SNE_LEFT]),
                 sne_spill_row_count(files->sides[SNE_RIGHT]));
}

sne_status sne_join_spill_tables(sne_join_spill *spill) {
  const sne_join_probe *probe = spill->probe;
  const uint32_t depth = spill->current ? spill->current->depth : 0;
  for (uint32_t side = SNE_LEFT; side <= SNE_RIGHT; side++) {
    sne_partitions *partitions = &spill->partitions[side];
    if (!partitions->files[0]) {
      SNE_TRY(sne_partitions_init(partitions, probe->owner, probe->sides[side].types,
                                  probe->sides[side].column_count, depth));
    }
    SNE_TRY(write_table(spill, side, partitions));
  }
  return SNE_OK;
}

// Partitions what the tables hold and the rest of the current files or, with none, of the children.
static SNE_STATUS partition(sne_join_spill *spill) {
  const sne_join_probe *probe = spill->probe;
  const sne_join_files *source = spill->current;
  const uint64_t rows_before = source ? smaller_row_count(source) : UINT64_MAX;
  sne_partitions *partitions = spill->partitions;
  SNE_TRY(sne_join_spill_tables(spill));
  for (uint32_t side = SNE_LEFT; side <= SNE_RIGHT; side++) {
    SNE_TRY(write_rest(probe, side, source ? source->sides[side] : NULL, &partitions[side]));
  }
  for (uint32_t i = 0; i < SNE_PARTITION_COUNT; i++) {
    sne_join_files *files;
    SNE_SCRATCH(files, &probe->owner->lasting, 1);
    *files = (sne_join_files){{partitions[SNE_LEFT].files[i], partitions[SNE_RIGHT].files[i]},
                              .depth = partitions->depth + 1};
    files->is_divisible = probe->key_count && smaller_row_count(files) < rows_before / 2;
    sne_join_spill_add(spill, files);
  }
  partitions[SNE_LEFT] = partitions[SNE_RIGHT] = (sne_partitions){0};
  spill->current = NULL;
  return SNE_OK;
}

sne_status sne_join_spill_children(sne_join_spill *spill) { return partition(spill); }

static uint32_t build_side_of(const sne_join_files *files) {
  return sne_spill_row_count(files->sides[SNE_LEFT]) < sne_spill_row_count(files->sides[SNE_RIGHT])
             ? SNE_LEFT
             : SNE_RIGHT;
}

static bool is_all_loaded(const sne_join_spill *spill) {
  return spill->rows_loaded == smaller_row_count(spill->current);
}

// Loads as much more of the build file as fits.
static SNE_STATUS load_part(sne_join_spill *spill, uint32_t side) {
  sne_join_table *table = &spill->tables[side];
  for (bool is_full = false; !is_full && !is_all_loaded(spill);) {
    sne_batch rows;
    SNE_TRY(sne_operator_check_cancelled(spill->probe->owner));
    SNE_TRY(sne_spill_read(spill->current->sides[side], &rows));
    if (!rows.count) return SNE_FAIL(SNE_ERROR_CORRUPT, "a spill file has lost rows");
    SNE_TRY(sne_store_append(&table->rows, &rows));
    spill->rows_loaded += rows.count;
    SNE_TRY(sne_join_is_full(spill->probe->owner, table, &is_full));
  }
  return SNE_OK;
}

static SNE_STATUS start_carrying_matches(sne_join_spill *spill, uint32_t probe_side) {
  if (spill->matched.data || spill->probe->sides[probe_side].lone_rows == SNE_LONE_NONE)
    return SNE_OK;
  const size_t size = sne_spill_row_count(spill->current->sides[probe_side]) / 8 + 1;
  SNE_TRY(sne_buffer_reserve(&spill->matched, size));
  memset(spill->matched.data, 0, size);
  return SNE_OK;
}

// Gives the probe its next table, or leaves no current files.
static SNE_STATUS next_table(sne_join_spill *spill) {
  sne_join_table_clear(&spill->tables[SNE_LEFT]);
  sne_join_table_clear(&spill->tables[SNE_RIGHT]);
  if (spill->current && is_all_loaded(spill)) {
    sne_spill_free(spill->current->sides[SNE_LEFT]);
    sne_spill_free(spill->current->sides[SNE_RIGHT]);
    sne_buffer_free(&spill->matched);
    spill->current = NULL;
  }
  for (;;) {
    if (!spill->current) {
      spill->current = spill->pending;
      if (!spill->current) return SNE_OK;
      spill->pending = spill->current->next;
      spill->rows_loaded = 0;
    }
    const uint32_t side = build_side_of(spill->current);
    SNE_TRY(load_part(spill, side));
    if (!is_all_loaded(spill) && spill->current->is_divisible) {
      SNE_TRY(partition(spill));
      continue;
    }
    if (!is_all_loaded(spill)) SNE_TRY(start_carrying_matches(spill, !side));
    spill->is_table_probed = false;
    spill->rows_probed = 0;
    SNE_TRY(sne_spill_rewind(spill->current->sides[!side]));
    SNE_TRY(sne_join_probe_index(spill->probe, &spill->tables[side], side));
    return sne_join_probe_use(spill->probe, &spill->tables[side], side);
  }
}

// Starts the probe on the next batch for this table, or finds that there is none.
static SNE_STATUS next_input(sne_join_spill *spill) {
  sne_join_probe *probe = spill->probe;
  uint8_t *bits = spill->matched.data;
  for (uint32_t row = 0; bits && row < probe->input.count; row++) {
    const uint64_t bit = spill->rows_probed + row;
    bits[bit / 8] |= (uint8_t)(spill->batch_matched[row] << bit % 8);
  }
  spill->rows_probed += probe->input.count;
  probe->input.count = probe->next_row = 0;

  sne_batch rows;
  SNE_TRY(sne_operator_check_cancelled(probe->owner));
  SNE_TRY(sne_spill_read(spill->current->sides[!probe->build_side], &rows));
  spill->is_table_probed = !rows.count;
  if (!rows.count) return SNE_OK;
  for (uint32_t row = 0; bits && row < rows.count; row++) {
    const uint64_t bit = spill->rows_probed + row;
    spill->batch_matched[row] = bits[bit / 8] >> bit % 8 & 1;
  }
  return sne_join_probe_start(probe, &rows, bits ? spill->batch_matched : NULL,
                              is_all_loaded(spill));
}

sne_status sne_join_spill_next(sne_join_spill *spill, sne_batch *batch) {
  sne_join_probe *probe = spill->probe;
  if (!spill->current) SNE_TRY(next_table(spill));
  while (spill->current) {
    SNE_TRY(spill->is_table_probed ? sne_join_probe_leftovers(probe, batch)
                                   : sne_join_probe_next(probe, batch));
    if (batch->count) return SNE_OK;
    sne_arena_reset(&probe->owner->scratch);
    SNE_TRY(spill->is_table_probed ? next_table(spill) : next_input(spill));
  }
  return SNE_OK;
}

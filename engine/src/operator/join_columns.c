#include "operator/join_pairs.h"
#include "vector/selection.h"

static SNE_STATUS make_table_column(const sne_join_probe *probe, uint32_t column,
                                    const sne_join_pairs *rows, sne_vector *out) {
  sne_arena *scratch = &probe->owner->scratch;
  if (!rows->table_rows || !probe->table->rows.count) {
    return sne_vector_constant(&probe->sides[probe->build_side].types[column], NULL, rows->count,
                               scratch, out);
  }
  SNE_TRY(sne_join_table_column(probe->table, column, rows->table_rows, rows->count, scratch, out));
  return sne_flags_union(out->nulls, rows->lacks_table_row, rows->count, scratch, &out->nulls);
}

static void copy_runs(const sne_join_pairs *rows, uint32_t table_count, bool is_of_table,
                      const sne_vector *source, uint8_t *out) {
  const uint32_t width = source->type->width;
  for (uint32_t at = 0, run; at < rows->count; at += run) {
    run = SNE_MIN(table_count - rows->table_rows[at], rows->count - at);
    uint8_t *target = out + (size_t)at * width;
    if (is_of_table) {
      memcpy(target, sne_vector_at(source, rows->table_rows[at]), (size_t)run * width);
    } else {
      sne_fill(sne_vector_at(source, rows->input_rows[at]), width, run, target);
    }
  }
}

// A nested loop's condition reads every pair, and copying runs is far cheaper than gathering rows.
// Strings do better as dictionaries.
static SNE_STATUS make_column_of_runs(const sne_join_probe *probe, uint32_t side, uint32_t column,
                                      const sne_join_pairs *rows, sne_vector *out) {
  const sne_store *table = &probe->table->rows;
  const bool is_of_table = side == probe->build_side;
  const sne_vector *source = is_of_table ? &table->columns[column] : &probe->input.columns[column];
  uint8_t *values;
  uint8_t *nulls = NULL;
  SNE_SCRATCH(values, &probe->owner->scratch, (size_t)rows->count * source->type->width);
  copy_runs(rows, table->count, is_of_table, source, values);
  if (source->nulls) {
    SNE_SCRATCH(nulls, &probe->owner->scratch, rows->count);
    const sne_vector flags = {sne_type_of(SNE_BOOLEAN), source->nulls};
    copy_runs(rows, table->count, is_of_table, &flags, nulls);
  }
  *out = (sne_vector){source->type, values, nulls};
  return SNE_OK;
}

// Makes the given columns of both sides, at `out[i]` or, without `columns`, those that the
// condition reads, each in its own place.
static SNE_STATUS make_columns(const sne_join_probe *probe, const sne_join_pairs *rows,
                               const uint32_t *columns, uint32_t column_count, sne_batch *out) {
  sne_arena *scratch = &probe->owner->scratch;
  sne_vector *made;
  sne_vector *from_input;  // selected together, to share their indices
  uint32_t *places;
  uint32_t from_input_count = 0;
  SNE_SCRATCH_ZEROED(made, scratch, column_count);
  SNE_SCRATCH(from_input, scratch, column_count);
  SNE_SCRATCH(places, scratch, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    if (!columns && !probe->condition_reads[i]) continue;
    const uint32_t joined = columns ? columns[i] : i;
    const uint32_t side = sne_join_side_of(probe, joined);
    const uint32_t column = joined - probe->sides[side].first_column;
    if (joined == sne_join_column_count(probe)) {
      made[i] = (sne_vector){sne_type_of(SNE_BOOLEAN), rows->exists};
    } else if (!columns && rows->is_in_runs && rows->input_rows &&
               probe->sides[side].types[column].storage != SNE_VIEW) {
      SNE_TRY(make_column_of_runs(probe, side, column, rows, &made[i]));
    } else if (side == probe->build_side) {
      SNE_TRY(make_table_column(probe, column, rows, &made[i]));
    } else if (!rows->input_rows) {
      SNE_TRY(sne_vector_constant(&probe->sides[side].types[column], NULL, rows->count, scratch,
                                  &made[i]));
    } else {
      places[from_input_count] = i;
      from_input[from_input_count++] = probe->input.columns[column];
    }
  }
  sne_batch selected = {from_input, from_input_count, probe->input.count};
  if (from_input_count && !rows->is_whole_input) {
    SNE_TRY(sne_batch_select(&selected, rows->input_rows, rows->count, scratch, &selected));
  }
  for (uint32_t i = 0; i < from_input_count; i++) made[places[i]] = selected.columns[i];
  *out = (sne_batch){made, column_count, rows->count};
  return SNE_OK;
}

sne_status sne_join_make_output(const sne_join_probe *probe, const sne_join_pairs *rows,
                                sne_batch *output) {
  if (!rows->count) return SNE_OK;
  return make_columns(probe, rows, probe->plan->columns, probe->owner->column_count, output);
}

sne_status sne_join_apply_condition(const sne_join_probe *probe, sne_join_pairs *found) {
  sne_arena *scratch = &probe->owner->scratch;
  sne_batch joined;
  SNE_TRY(make_columns(probe, found, NULL, sne_join_column_count(probe), &joined));
  uint32_t passed[SNE_BATCH_ROWS];
  uint32_t count;
  SNE_TRY(sne_expr_select(probe->condition, &joined, scratch, passed, &count));
  if (count == found->count) return SNE_OK;
  for (uint32_t i = 0; i < count; i++) {
    found->input_rows[i] = found->input_rows[passed[i]];
    found->table_rows[i] = found->table_rows[passed[i]];
  }
  found->count = count;
  found->is_whole_input = found->is_in_runs = false;
  return SNE_OK;
}

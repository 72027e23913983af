#include "operator/join_probe.h"

#include "operator/trial.h"
#include "vector/selection.h"

// Rows of the result, before their columns are made.
typedef struct pairs {
  uint32_t *input_rows;  // NULL if the input has no part in them
  uint32_t *table_rows;  // NULL if the table has none
  uint32_t count;
  const uint8_t *lacks_table_row;  // NULL, or flags for the rows of an outer join that found none
  const uint8_t *exists;           // the flags of an existence join
  bool is_whole_input;             // `input_rows` are 0, 1, 2 … to the end
} pairs;

static const struct {
  sne_lone_rows lone_rows[2];
  bool emits_pairs;
} kinds[] = {
    [SNE__PLAN__JOIN__KIND__INNER] = {{SNE_LONE_NONE, SNE_LONE_NONE}, true},
    [SNE__PLAN__JOIN__KIND__LEFT_OUTER] = {{SNE_LONE_UNMATCHED, SNE_LONE_NONE}, true},
    [SNE__PLAN__JOIN__KIND__RIGHT_OUTER] = {{SNE_LONE_NONE, SNE_LONE_UNMATCHED}, true},
    [SNE__PLAN__JOIN__KIND__FULL_OUTER] = {{SNE_LONE_UNMATCHED, SNE_LONE_UNMATCHED}, true},
    [SNE__PLAN__JOIN__KIND__LEFT_SEMI] = {{SNE_LONE_MATCHED, SNE_LONE_NONE}, false},
    [SNE__PLAN__JOIN__KIND__LEFT_ANTI] = {{SNE_LONE_UNMATCHED, SNE_LONE_NONE}, false},
    [SNE__PLAN__JOIN__KIND__EXISTENCE] = {{SNE_LONE_ALL, SNE_LONE_NONE}, false},
    [SNE__PLAN__JOIN__KIND__NULL_AWARE_ANTI] = {{SNE_LONE_UNMATCHED, SNE_LONE_NONE}, false},
};

static uint32_t joined_column_count(const sne_join_probe *probe) {
  return probe->sides[SNE_LEFT].column_count + probe->sides[SNE_RIGHT].column_count;
}

static uint32_t side_of(const sne_join_probe *probe, uint32_t joined_column) {
  return joined_column < probe->sides[SNE_RIGHT].first_column ? SNE_LEFT : SNE_RIGHT;
}

sne_status sne_join_probe_init(sne_join_probe *probe, sne_operator *owner,
                               const Sne__Plan__Join *plan) {
  if (owner->child_count != 2 || (size_t)plan->kind >= SNE_LENGTH(kinds)) {
    return SNE_FAIL(SNE_ERROR_INTERNAL, "the plan has a malformed join");
  }
  *probe = (sne_join_probe){.owner = owner,
                            .plan = plan,
                            .key_count = (uint32_t)plan->n_left_keys,
                            .emits_pairs = kinds[plan->kind].emits_pairs};
  for (uint32_t side = SNE_LEFT; side <= SNE_RIGHT; side++) {
    const sne_operator *child = owner->children[side];
    probe->sides[side] = (sne_join_side){
        .keys = side == SNE_LEFT ? plan->left_keys : plan->right_keys,
        .types = child->types,
        .column_count = child->column_count,
        .first_column = side == SNE_LEFT ? 0 : owner->children[SNE_LEFT]->column_count,
        .lone_rows = kinds[plan->kind].lone_rows[side]};
  }
  // After the keys, the flags of a batch that carries none.
  SNE_SCRATCH(probe->keys, &owner->lasting, SNE_BATCH_ROWS + SNE_BATCH_ROWS / sizeof(uint32_t));
  if (!plan->n_condition) return SNE_OK;
  SNE_TRY(sne_expr_bind(&owner->expressions, plan->condition[0], &probe->condition));
  SNE_SCRATCH_ZEROED(probe->condition_reads, &owner->lasting, joined_column_count(probe));
  sne_expr_mark_columns(probe->condition, probe->condition_reads);
  return SNE_OK;
}

sne_status sne_join_probe_index(sne_join_probe *probe, sne_join_table *table, uint32_t side) {
  sne_operator *owner = probe->owner;
  for (uint32_t first = 0; first == 0 || first < table->rows.count; first += SNE_BATCH_ROWS) {
    SNE_TRY(sne_operator_check_cancelled(owner));
    SNE_TRY(sne_join_table_index(table, probe->sides[side].keys, probe->key_count, first,
                                 &owner->scratch));
    sne_arena_reset(&owner->scratch);
  }
  return SNE_OK;
}

sne_status sne_join_probe_use(sne_join_probe *probe, const sne_join_table *table, uint32_t side) {
  sne_memory_free(&probe->owner->memory, probe->build_matched);
  probe->build_matched = NULL;
  probe->table = table;
  probe->build_side = side;
  probe->next_leftover = 0;
  probe->input.count = probe->next_row = 0;
  if (probe->sides[side].lone_rows != SNE_LONE_NONE) {
    SNE_NEW(probe->build_matched, &probe->owner->memory, table->rows.count);
  }
  return SNE_OK;
}

// Making columns

static SNE_STATUS make_table_column(const sne_join_probe *probe, uint32_t column, const pairs *rows,
                                    sne_vector *out) {
  sne_arena *scratch = &probe->owner->scratch;
  if (!rows->table_rows || !probe->table->rows.count) {
    return sne_vector_constant(&probe->sides[probe->build_side].types[column], NULL, rows->count,
                               scratch, out);
  }
  SNE_TRY(sne_join_table_column(probe->table, column, rows->table_rows, rows->count, scratch, out));
  return sne_flags_union(out->nulls, rows->lacks_table_row, rows->count, scratch, &out->nulls);
}

// Makes the given columns of both sides, at `out[i]` or, without `columns`, those that the
// condition reads, each in its own place.
static SNE_STATUS make_columns(const sne_join_probe *probe, const pairs *rows,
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
    const uint32_t side = side_of(probe, joined);
    const uint32_t column = joined - probe->sides[side].first_column;
    if (joined == joined_column_count(probe)) {
      made[i] = (sne_vector){sne_type_of(SNE_BOOLEAN), rows->exists};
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

static SNE_STATUS make_output(const sne_join_probe *probe, const pairs *rows, sne_batch *output) {
  if (!rows->count) return SNE_OK;
  return make_columns(probe, rows, probe->plan->columns, probe->owner->column_count, output);
}

// Lists the lone rows among `count` rows with the given flags.
static SNE_STATUS list_lone_rows(sne_lone_rows kind, const uint8_t *matched, uint32_t count,
                                 sne_arena *scratch, uint32_t **rows, uint32_t *found) {
  SNE_SCRATCH(*rows, scratch, count);
  if (kind == SNE_LONE_ALL) {
    memcpy(*rows, sne_all_rows(), count * sizeof **rows);
    *found = count;
  } else {
    *found = sne_flags_to_rows(matched, count, kind == SNE_LONE_MATCHED, *rows);
  }
  return SNE_OK;
}

// Matching

SNE_VECTORISED static void flag_found(const uint32_t *keys, size_t count, uint8_t *restrict found) {
  for (size_t row = 0; row < count; row++) found[row] |= keys[row] != SNE_NO_KEY;
}

// NOT IN: a null on either side may equal anything, unless the table is empty.
static void match_nulls(sne_join_probe *probe) {
  const sne_store *rows = &probe->table->rows;
  const uint8_t *nulls = probe->input.columns[probe->sides[SNE_LEFT].keys[0]].nulls;
  if (rows->columns[probe->sides[SNE_RIGHT].keys[0]].nulls) {
    memset(probe->matched, 1, probe->input.count);
  } else if (rows->count && nulls) {
    for (uint32_t row = 0; row < probe->input.count; row++) probe->matched[row] |= nulls[row];
  }
}

sne_status sne_join_probe_start(sne_join_probe *probe, const sne_batch *input, uint8_t *matched,
                                bool is_final) {
  const sne_join_side *side = &probe->sides[!probe->build_side];
  probe->input = *input;
  probe->matched = matched ? matched : memset(probe->keys + SNE_BATCH_ROWS, 0, input->count);
  probe->input_lone_rows = is_final ? side->lone_rows : SNE_LONE_NONE;
  probe->next_row = probe->candidates_done = probe->next_lone_row = 0;
  probe->goes_singly = false;
  if (probe->plan->kind == SNE__PLAN__JOIN__KIND__NULL_AWARE_ANTI) match_nulls(probe);
  sne_batch keys;
  SNE_TRY(sne_batch_project(input, side->keys, probe->key_count, &probe->owner->scratch, &keys));
  return sne_key_table_find(probe->table->keys, &keys, &probe->owner->scratch, probe->keys);
}

// Without pairs to hand on or to test, it is enough to know which keys were found.
static void match_by_key(sne_join_probe *probe) {
  const sne_join_table *table = probe->table;
  flag_found(probe->keys, probe->input.count, probe->matched);
  for (uint32_t row = 0; probe->build_matched && row < probe->input.count; row++) {
    const uint32_t key = probe->keys[row];
    if (key == SNE_NO_KEY) continue;
    const uint32_t end = sne_join_table_start(table, key + 1);
    for (uint32_t at = sne_join_table_start(table, key); at < end; at++) {
      uint8_t *matched = &probe->build_matched[sne_join_table_member(table, at)];
      if (*matched) break;  // and so are the rest
      *matched = 1;
    }
  }
  probe->next_row = probe->input.count;
}

static void pair_with_unique_keys(sne_join_probe *probe, pairs *found) {
  const uint32_t count = probe->input.count;
  uint8_t has_key[SNE_BATCH_ROWS];
  memset(has_key, 0, count);
  flag_found(probe->keys, count, has_key);
  found->count = sne_flags_to_rows(has_key, count, true, found->input_rows);
  found->is_whole_input = found->count == count;
  if (found->is_whole_input) {
    found->table_rows = probe->keys;
  } else {
    sne_gather(probe->keys, sizeof(uint32_t), found->input_rows, found->count, found->table_rows);
  }
  probe->next_row = count;
}

// Lists candidates until they and the rows without one would fill a batch.
static void pair_with_repeated_keys(sne_join_probe *probe, pairs *found) {
  const uint32_t *starts = probe->table->starts;
  const uint32_t *members = probe->table->members;
  // Where one match settles an input row, its further candidates are left out.
  const bool needs_one = !probe->emits_pairs && !probe->build_matched;
  uint32_t room = SNE_BATCH_ROWS;
  uint32_t count = 0;
  uint32_t row = probe->next_row;
  uint32_t done = probe->candidates_done;
  for (; row < probe->input.count && room; row++, done = 0) {
    const uint32_t key = probe->keys[row];
    if (key == SNE_NO_KEY || (needs_one && probe->matched[row])) {
      room--;
      continue;
    }
    const uint32_t start = starts[key] + done;
    const uint32_t taken = SNE_MIN(starts[key + 1] - start, room);
    for (uint32_t i = 0; i < taken; i++) {
      found->input_rows[count + i] = row;
      found->table_rows[count + i] = members[start + i];
    }
    count += taken;
    room -= taken;
    done += taken;
    if (start + taken < starts[key + 1]) break;
  }
  found->count = count;
  probe->next_row = row;
  probe->candidates_done = done;
}

// Lists the next candidate alone, unless the row has none or it can change nothing.
static void pair_singly(sne_join_probe *probe, pairs *found) {
  const uint32_t row = probe->next_row;
  const uint32_t key = probe->keys[row];
  found->count = 0;
  if (key != SNE_NO_KEY && (probe->emits_pairs || probe->build_matched || !probe->matched[row])) {
    const uint32_t at = sne_join_table_start(probe->table, key) + probe->candidates_done++;
    const uint32_t member = sne_join_table_member(probe->table, at);
    found->input_rows[0] = row;
    found->table_rows[0] = member;
    found->count = probe->emits_pairs || !probe->build_matched || !probe->build_matched[member];
    if (at + 1 < sne_join_table_start(probe->table, key + 1)) return;
  }
  probe->next_row++;
  probe->candidates_done = 0;
}

static SNE_STATUS apply_condition(const sne_join_probe *probe, pairs *found) {
  sne_arena *scratch = &probe->owner->scratch;
  sne_batch joined;
  SNE_TRY(make_columns(probe, found, NULL, joined_column_count(probe), &joined));
  uint32_t passed[SNE_BATCH_ROWS];
  uint32_t count;
  SNE_TRY(sne_expr_select(probe->condition, &joined, scratch, passed, &count));
  if (count == found->count) return SNE_OK;
  for (uint32_t i = 0; i < count; i++) {
    found->input_rows[i] = found->input_rows[passed[i]];
    found->table_rows[i] = found->table_rows[passed[i]];
  }
  found->count = count;
  found->is_whole_input = false;
  return SNE_OK;
}

// Applies the condition, unless it may fail for some pair.
static SNE_STATUS try_condition(const sne_join_probe *probe, pairs *found, bool *may_fail) {
  sne_trial trial;
  sne_trial_begin(&trial, &probe->owner->expressions);
  const sne_status status = apply_condition(probe, found);
  *may_fail = sne_trial_end(&trial);
  return *may_fail ? SNE_OK : status;
}

// Spark stops at a row's first match, in an order of its own. So any match that comes without an
// error settles the next row, before the pairs that may fail are tested.
static SNE_STATUS settle_without_errors(sne_join_probe *probe) {
  uint32_t row = probe->next_row;
  const uint32_t key = probe->keys[row];
  if (key == SNE_NO_KEY) return SNE_OK;
  const uint32_t end = sne_join_table_start(probe->table, key + 1);
  for (uint32_t at = sne_join_table_start(probe->table, key); at < end && !probe->matched[row];
       at++) {
    uint32_t member = sne_join_table_member(probe->table, at);
    pairs one = {.input_rows = &row, .table_rows = &member, .count = 1};
    bool may_fail;
    SNE_TRY(try_condition(probe, &one, &may_fail));
    probe->matched[row] = one.count && !may_fail;
    sne_arena_reset(&probe->owner->scratch);
    SNE_TRY(sne_operator_check_cancelled(probe->owner));
  }
  return SNE_OK;
}

// Lists some more pairs that meet the condition, or else turns to going singly.
static SNE_STATUS find_pairs(sne_join_probe *probe, pairs *found) {
  const uint32_t row = probe->next_row;
  const uint32_t candidates_done = probe->candidates_done;
  if (probe->goes_singly) {
    pair_singly(probe, found);
  } else if (probe->table->starts) {
    pair_with_repeated_keys(probe, found);
  } else {
    pair_with_unique_keys(probe, found);
  }
  if (!probe->condition || !found->count) return SNE_OK;
  const bool needs_all = probe->emits_pairs && !probe->owner->is_below_limit;
  if (needs_all || probe->goes_singly) return apply_condition(probe, found);
  SNE_TRY(try_condition(probe, found, &probe->goes_singly));
  if (probe->goes_singly) {
    probe->next_row = row;
    probe->candidates_done = probe->emits_pairs ? candidates_done : 0;
    found->count = 0;
    found->is_whole_input = false;
  }
  return SNE_OK;
}

// Puts the input rows from `first` that are done and unmatched in their places among the pairs.
static SNE_STATUS add_unmatched(const sne_join_probe *probe, uint32_t first, pairs *found) {
  const uint32_t done = probe->next_row - first;
  if (sne_flags_count(probe->matched + first, done) == done) return SNE_OK;
  sne_arena *scratch = &probe->owner->scratch;
  pairs all = {0};
  uint8_t *lacks;
  SNE_SCRATCH(all.input_rows, scratch, SNE_BATCH_ROWS);
  SNE_SCRATCH(all.table_rows, scratch, SNE_BATCH_ROWS);
  SNE_SCRATCH(lacks, scratch, SNE_BATCH_ROWS);
  uint32_t pair = 0;
  for (uint32_t row = first; row <= probe->next_row; row++) {
    for (; pair < found->count && found->input_rows[pair] == row; pair++, all.count++) {
      all.input_rows[all.count] = row;
      all.table_rows[all.count] = found->table_rows[pair];
      lacks[all.count] = 0;
    }
    if (row == probe->next_row || probe->matched[row]) continue;
    all.input_rows[all.count] = row;
    all.table_rows[all.count] = 0;
    lacks[all.count++] = 1;
  }
  all.lacks_table_row = lacks;
  all.is_whole_input = all.count == probe->input.count &&
                       memcmp(all.input_rows, sne_all_rows(), all.count * sizeof(uint32_t)) == 0;
  *found = all;
  return SNE_OK;
}

// Matches some more of the input, and gives the rows of the result that come of it, if any.
static SNE_STATUS match_by_pairs(sne_join_probe *probe, sne_batch *output) {
  sne_arena *scratch = &probe->owner->scratch;
  const uint32_t first = probe->next_row;
  if (probe->goes_singly && !probe->emits_pairs && !probe->build_matched &&
      !probe->candidates_done) {
    SNE_TRY(settle_without_errors(probe));
  }
  pairs found = {0};
  SNE_SCRATCH(found.input_rows, scratch, SNE_BATCH_ROWS);
  SNE_SCRATCH(found.table_rows, scratch, SNE_BATCH_ROWS);
  SNE_TRY(find_pairs(probe, &found));

  if (probe->sides[!probe->build_side].lone_rows != SNE_LONE_NONE) {
    for (uint32_t i = 0; i < found.count; i++) probe->matched[found.input_rows[i]] = 1;
  }
  for (uint32_t i = 0; probe->build_matched && i < found.count; i++) {
    probe->build_matched[found.table_rows[i]] = 1;
  }
  if (!probe->emits_pairs) return SNE_OK;
  if (probe->input_lone_rows != SNE_LONE_NONE) SNE_TRY(add_unmatched(probe, first, &found));
  return make_output(probe, &found, output);
}

// Of a join without pairs: the lone rows among the input rows that have been done since last time.
static SNE_STATUS give_lone_rows(sne_join_probe *probe, sne_batch *output) {
  if (probe->emits_pairs || probe->input_lone_rows == SNE_LONE_NONE) return SNE_OK;
  const uint32_t first = probe->next_lone_row;
  probe->next_lone_row = probe->next_row;
  pairs lone = {.exists = probe->matched + first};
  SNE_TRY(list_lone_rows(probe->input_lone_rows, lone.exists, probe->next_row - first,
                         &probe->owner->scratch, &lone.input_rows, &lone.count));
  for (uint32_t i = 0; first && i < lone.count; i++) lone.input_rows[i] += first;
  lone.is_whole_input = lone.count == probe->input.count;
  return make_output(probe, &lone, output);
}

sne_status sne_join_probe_next(sne_join_probe *probe, sne_batch *output) {
  sne_operator *owner = probe->owner;
  *output = (sne_batch){0};
  if (probe->next_row == probe->input.count) return SNE_OK;
  if (!probe->emits_pairs && !probe->condition) match_by_key(probe);
  while (probe->next_row < probe->input.count) {
    SNE_TRY(match_by_pairs(probe, output));
    if (probe->goes_singly) SNE_TRY(give_lone_rows(probe, output));
    if (output->count) return SNE_OK;
    sne_arena_reset(&owner->scratch);
    SNE_TRY(sne_operator_check_cancelled(owner));
  }
  return give_lone_rows(probe, output);
}

sne_status sne_join_probe_leftovers(sne_join_probe *probe, sne_batch *output) {
  *output = (sne_batch){0};
  while (probe->build_matched && probe->next_leftover < probe->table->rows.count &&
         !output->count) {
    sne_arena_reset(&probe->owner->scratch);
    const uint32_t first = probe->next_leftover;
    const uint32_t count = SNE_MIN(SNE_BATCH_ROWS, probe->table->rows.count - first);
    probe->next_leftover += count;
    pairs lone = {.exists = probe->build_matched + first};
    SNE_TRY(list_lone_rows(probe->sides[probe->build_side].lone_rows, lone.exists, count,
                           &probe->owner->scratch, &lone.table_rows, &lone.count));
    for (uint32_t i = 0; i < lone.count; i++) lone.table_rows[i] += first;
    SNE_TRY(make_output(probe, &lone, output));
  }
  return SNE_OK;
}

// Run-time filters

bool sne_join_probe_drops_unmatched(const sne_join_probe *probe, uint32_t side) {
  const sne_lone_rows lone_rows = probe->sides[side].lone_rows;
  return probe->plan->kind != SNE__PLAN__JOIN__KIND__NULL_AWARE_ANTI &&
         (lone_rows == SNE_LONE_NONE || lone_rows == SNE_LONE_MATCHED);
}

sne_status sne_join_probe_pass_filter(const sne_join_probe *probe, uint32_t column,
                                      const sne_key_filter *filter, uint32_t open_sides) {
  const uint32_t joined = probe->plan->columns[column];
  if (joined == joined_column_count(probe)) return SNE_OK;
  const uint32_t side = side_of(probe, joined);
  const uint32_t own_column = joined - probe->sides[side].first_column;
  // Dropping this side's rows would turn pairs into lone rows of the other.
  if (probe->sides[!side].lone_rows != SNE_LONE_NONE) return SNE_OK;
  sne_operator *const *children = probe->owner->children;
  if (open_sides >> side & 1)
    SNE_TRY(sne_operator_offer_filter(children[side], own_column, filter));

  // Where only matches count, a filter on a key holds for the other side's key too.
  if (!(open_sides >> !side & 1) || !sne_join_probe_drops_unmatched(probe, side)) return SNE_OK;
  for (uint32_t key = 0; key < probe->key_count; key++) {
    if (probe->sides[side].keys[key] != own_column) continue;
    SNE_TRY(sne_operator_offer_filter(children[!side], probe->sides[!side].keys[key], filter));
  }
  return SNE_OK;
}

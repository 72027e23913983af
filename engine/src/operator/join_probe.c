#include "operator/join_probe.h"

#include "operator/join_pairs.h"
#include "vector/selection.h"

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

static SNE_STATUS bind_tests(sne_join_probe *probe) {
  sne_operator *owner = probe->owner;
  const Sne__Plan__Join *plan = probe->plan;
  if (plan->n_condition) {
    SNE_TRY(sne_expr_bind(&owner->expressions, plan->condition[0], &probe->condition));
    SNE_SCRATCH_ZEROED(probe->condition_reads, &owner->lasting, sne_join_column_count(probe));
    sne_expr_mark_columns(probe->condition, probe->condition_reads);
  }
  SNE_SCRATCH(probe->trial, &owner->lasting, 1);
  SNE_TRY(sne_trial_init(probe->trial, owner));
  probe->may_use_rounds = probe->trial->wanted == SNE_BATCH_ROWS;
  if (!plan->n_second_match_error) return SNE_OK;
  probe->trial->postpones = false;  // the row's first match has gone out as if it were the only one
  return sne_expr_bind(&owner->expressions, plan->second_match_error[0],
                       &probe->second_match_error);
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
  return plan->n_condition || plan->n_second_match_error ? bind_tests(probe) : SNE_OK;
}

sne_status sne_join_probe_init_tables(const sne_join_probe *probe, sne_join_table tables[2]) {
  for (uint32_t side = SNE_LEFT; side <= SNE_RIGHT; side++) {
    const sne_join_side *columns = &probe->sides[side];
    SNE_TRY(sne_store_init(&tables[side].rows, &probe->owner->memory, columns->types,
                           columns->column_count));
  }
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
  sne_memory_free(&probe->owner->memory, probe->build_doubts);
  probe->build_matched = probe->build_doubts = NULL;
  probe->table = table;
  probe->build_side = side;
  probe->next_leftover = 0;
  probe->input.count = probe->next_row = 0;
  if (probe->sides[side].lone_rows != SNE_LONE_NONE) {
    SNE_NEW(probe->build_matched, &probe->owner->memory, table->rows.count);
  }
  return SNE_OK;
}

// Matching

static const sne_join_round one_round = {0, UINT32_MAX};
static const sne_join_round first_round = {0, 1};

static bool is_in_rounds(const sne_join_probe *probe) { return probe->round.end != one_round.end; }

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

// Constant keys, such as a partition's, are looked up once.
static SNE_STATUS find_keys(sne_join_probe *probe, const sne_join_side *side) {
  sne_arena *scratch = &probe->owner->scratch;
  sne_batch keys;
  SNE_TRY(sne_batch_project(&probe->input, side->keys, probe->key_count, scratch, &keys));
  bool is_constant = true;
  for (uint32_t i = 0; i < keys.column_count; i++) is_constant &= keys.columns[i].is_constant;
  if (is_constant) keys.count = 1;
  SNE_TRY(sne_key_table_find(probe->table->keys, &keys, scratch, probe->keys));
  if (is_constant) {
    sne_fill(probe->keys, sizeof *probe->keys, probe->input.count - 1, probe->keys + 1);
  }
  return SNE_OK;
}

sne_status sne_join_probe_start(sne_join_probe *probe, const sne_batch *input, uint8_t *matched,
                                bool is_final) {
  const sne_join_side *side = &probe->sides[!probe->build_side];
  probe->input = *input;
  probe->matched = matched ? matched : memset(probe->keys + SNE_BATCH_ROWS, 0, input->count);
  probe->input_lone_rows = is_final ? side->lone_rows : SNE_LONE_NONE;
  probe->next_row = probe->candidates_done = probe->next_lone_row = 0;
  const bool needs_one = probe->condition && !probe->emits_pairs && !probe->build_matched;
  probe->round =
      needs_one && probe->table->starts && probe->may_use_rounds ? first_round : one_round;
  probe->may_use_rounds = true;
  if (probe->plan->kind == SNE__PLAN__JOIN__KIND__NULL_AWARE_ANTI) match_nulls(probe);
  return find_keys(probe, side);
}

// Without pairs to hand on or to test, it is enough to know which keys were found.
static void match_by_key(sne_join_probe *probe) {
  const sne_join_table *table = probe->table;
  sne_join_flag_found(probe, probe->matched);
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

// Raises the error of a single join if a left row has a second match.
static SNE_STATUS require_single_matches(sne_join_probe *probe, const sne_join_pairs *found) {
  const bool is_left_built = probe->build_side == SNE_LEFT;
  uint8_t *matched = is_left_built ? probe->build_matched : probe->matched;
  const uint32_t *rows = is_left_built ? found->table_rows : found->input_rows;
  uint32_t marked = 0;
  while (marked < found->count && !matched[rows[marked]]) matched[rows[marked++]] = 1;
  if (marked == found->count) return SNE_OK;
  for (uint32_t i = 0; i < marked; i++) matched[rows[i]] = 0;
  sne_vector unused;
  return sne_expr_evaluate(probe->second_match_error, &(sne_batch){.count = 1},
                           &probe->owner->scratch, &unused);
}

static SNE_STATUS test_pairs(sne_join_probe *probe, sne_join_pairs *found) {
  if (probe->condition && found->count) SNE_TRY(sne_join_apply_condition(probe, found));
  return probe->second_match_error ? require_single_matches(probe, found) : SNE_OK;
}

// Spark stops at a row's first match, in an order of its own. So in a join without pairs, an error
// only puts the row in doubt: it counts if no other candidate matches.
static SNE_STATUS note_failure(sne_join_probe *probe, uint32_t input_row, uint32_t table_row) {
  if (probe->emits_pairs) {
    // If the error is postponed, neither row may come out as unmatched.
    probe->matched[input_row] = 1;
    if (probe->build_matched) probe->build_matched[table_row] = 1;
    return sne_trial_reject(probe->trial);
  }
  if (probe->build_matched) {
    if (!probe->build_doubts) {
      SNE_NEW(probe->build_doubts, &probe->owner->memory, probe->table->rows.count);
    }
    probe->build_doubts[table_row] = 1;
  } else {
    probe->is_in_doubt = true;
    probe->doubtful_row = input_row;
  }
  return sne_trial_doubt(probe->trial);
}

// Lists some more pairs that meet the condition; perhaps none.
static SNE_STATUS find_pairs(sne_join_probe *probe, sne_join_pairs *found) {
  if (!probe->trial) {
    sne_join_list_candidates(probe, SNE_BATCH_ROWS, found);
    return SNE_OK;
  }
  const uint32_t row = probe->next_row;
  const uint32_t candidates_done = probe->candidates_done;
  const uint32_t room = sne_trial_begin(probe->trial, SNE_BATCH_ROWS);
  const uint32_t used = sne_join_list_candidates(probe, room, found);
  sne_verdict verdict;
  SNE_TRY(sne_trial_end(probe->trial, used, test_pairs(probe, found), &verdict));
  if (verdict == SNE_TRIAL_PASSED) return SNE_OK;
  found->count = 0;
  found->is_whole_input = false;
  if (is_in_rounds(probe)) {
    // From here each row is finished before the next, so that those before a failing one go out.
    probe->round = one_round;
    probe->next_row = probe->candidates_done = 0;
  } else if (verdict == SNE_TRIAL_AGAIN) {
    probe->next_row = row;
    probe->candidates_done = candidates_done;
  } else {
    return note_failure(probe, found->input_rows[0], found->table_rows[0]);
  }
  return SNE_OK;
}

static void mark_matches(sne_join_probe *probe, const sne_join_pairs *found) {
  if (probe->sides[!probe->build_side].lone_rows != SNE_LONE_NONE) {
    for (uint32_t i = 0; i < found->count; i++) probe->matched[found->input_rows[i]] = 1;
  }
  for (uint32_t i = 0; probe->build_matched && i < found->count; i++) {
    probe->build_matched[found->table_rows[i]] = 1;
  }
  for (uint32_t i = 0; probe->build_doubts && i < found->count; i++) {
    if (probe->build_doubts[found->table_rows[i]]) probe->trial->doubts = 0;
    probe->build_doubts[found->table_rows[i]] = 0;
  }
}

// All rows before the doubtful one have gone out, and none after it is done.
static SNE_STATUS settle_doubt(sne_join_probe *probe) {
  if (!probe->is_in_doubt || probe->next_row == probe->doubtful_row) return SNE_OK;
  probe->is_in_doubt = false;
  probe->trial->doubts = 0;
  if (probe->matched[probe->doubtful_row]) return SNE_OK;
  probe->next_lone_row = probe->next_row;
  // A row that is yet to meet other tables cannot be left out.
  probe->trial->postpones &= probe->input_lone_rows != SNE_LONE_NONE;
  return sne_trial_reject(probe->trial);
}

static void start_next_round(sne_join_probe *probe) {
  const uint32_t first = probe->round.end;
  probe->round = (sne_join_round){first, (uint32_t)SNE_MIN(4 * (uint64_t)first, INT32_MAX)};
  probe->next_row = probe->candidates_done = 0;
}

// Giving rows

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

// Puts the input rows from `first` that are done and unmatched in their places among the pairs.
static SNE_STATUS add_unmatched(const sne_join_probe *probe, uint32_t first,
                                sne_join_pairs *found) {
  const uint32_t done = probe->next_row - first;
  if (sne_flags_count(probe->matched + first, done) == done) return SNE_OK;
  sne_arena *scratch = &probe->owner->scratch;
  sne_join_pairs all = {0};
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

// Of a join without pairs: the lone rows among the input rows that have been done since last time.
static SNE_STATUS give_lone_rows(sne_join_probe *probe, sne_batch *output) {
  if (probe->emits_pairs || probe->input_lone_rows == SNE_LONE_NONE) return SNE_OK;
  const uint32_t first = probe->next_lone_row;
  probe->next_lone_row = probe->next_row;
  sne_join_pairs lone = {.exists = probe->matched + first};
  SNE_TRY(list_lone_rows(probe->input_lone_rows, lone.exists, probe->next_row - first,
                         &probe->owner->scratch, &lone.input_rows, &lone.count));
  for (uint32_t i = 0; first && i < lone.count; i++) lone.input_rows[i] += first;
  lone.is_whole_input = lone.count == probe->input.count;
  return sne_join_make_output(probe, &lone, output);
}

// Matches some more of the input, and gives the rows of the result that come of it, if any.
static SNE_STATUS match_by_pairs(sne_join_probe *probe, sne_batch *output) {
  sne_arena *scratch = &probe->owner->scratch;
  const uint32_t first = probe->next_row;
  sne_join_pairs found = {0};
  SNE_SCRATCH(found.input_rows, scratch, SNE_BATCH_ROWS);
  SNE_SCRATCH(found.table_rows, scratch, SNE_BATCH_ROWS);
  SNE_TRY(find_pairs(probe, &found));
  mark_matches(probe, &found);
  if (probe->emits_pairs) {
    if (probe->input_lone_rows != SNE_LONE_NONE) SNE_TRY(add_unmatched(probe, first, &found));
    return sne_join_make_output(probe, &found, output);
  }
  SNE_TRY(settle_doubt(probe));
  const bool has_round_ended = probe->next_row == probe->input.count;
  if (has_round_ended && probe->round.leaves_some) {
    start_next_round(probe);
    return SNE_OK;
  }
  return has_round_ended || !is_in_rounds(probe) ? give_lone_rows(probe, output) : SNE_OK;
}

sne_status sne_join_probe_next(sne_join_probe *probe, sne_batch *output) {
  sne_operator *owner = probe->owner;
  *output = (sne_batch){0};
  if (probe->next_row == probe->input.count) return SNE_OK;
  if (!probe->emits_pairs && !probe->condition) {
    match_by_key(probe);
    return give_lone_rows(probe, output);
  }
  for (;;) {
    SNE_TRY(match_by_pairs(probe, output));
    if (output->count || probe->next_row == probe->input.count) return SNE_OK;
    sne_arena_reset(&owner->scratch);
    SNE_TRY(sne_operator_check_cancelled(owner));
  }
}

// The table's next rows, up to one that is still in doubt, which has therefore failed.
static SNE_STATUS give_leftovers(sne_join_probe *probe, sne_batch *output) {
  const uint32_t first = probe->next_leftover;
  uint32_t count = SNE_MIN(SNE_BATCH_ROWS, probe->table->rows.count - first);
  const uint8_t *doubts = probe->build_doubts ? probe->build_doubts + first : NULL;
  const uint8_t *failed = doubts ? memchr(doubts, 1, count) : NULL;
  if (failed) count = (uint32_t)(failed - doubts);
  probe->next_leftover += SNE_MAX(count, 1);
  if (!count) return sne_trial_reject(probe->trial);
  sne_join_pairs lone = {.exists = probe->build_matched + first};
  SNE_TRY(list_lone_rows(probe->sides[probe->build_side].lone_rows, lone.exists, count,
                         &probe->owner->scratch, &lone.table_rows, &lone.count));
  for (uint32_t i = 0; i < lone.count; i++) lone.table_rows[i] += first;
  return sne_join_make_output(probe, &lone, output);
}

sne_status sne_join_probe_leftovers(sne_join_probe *probe, sne_batch *output) {
  *output = (sne_batch){0};
  while (probe->build_matched && probe->next_leftover < probe->table->rows.count) {
    sne_arena_reset(&probe->owner->scratch);
    SNE_TRY(give_leftovers(probe, output));
    if (output->count) return SNE_OK;
  }
  return probe->trial ? sne_trial_finish(probe->trial) : SNE_OK;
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
  if (joined == sne_join_column_count(probe)) return SNE_OK;
  const uint32_t side = sne_join_side_of(probe, joined);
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

#include "operator/join_pairs.h"
#include "vector/selection.h"

// Shorter runs are gathered as quickly as they are copied.
#define MIN_RUN_ROWS 16

SNE_VECTORISED void sne_join_flag_found(const sne_join_probe *probe, uint8_t *restrict flags) {
  const uint32_t *keys = probe->keys;
  const size_t count = probe->input.count;
  for (size_t row = 0; row < count; row++) flags[row] |= keys[row] != SNE_NO_KEY;
}

// Lists the whole input's candidates, where no row has more than one.
static void list_unique(sne_join_probe *probe, sne_join_pairs *found) {
  const uint32_t count = probe->input.count;
  uint8_t has_key[SNE_BATCH_ROWS];
  memset(has_key, 0, count);
  sne_join_flag_found(probe, has_key);
  found->count = sne_flags_to_rows(has_key, count, true, found->input_rows);
  found->is_whole_input = found->count == count;
  if (found->is_whole_input) {
    memcpy(found->table_rows, probe->keys, count * sizeof *probe->keys);
  } else {
    sne_gather(probe->keys, sizeof(uint32_t), found->input_rows, found->count, found->table_rows);
  }
  probe->next_row = count;
}

SNE_INLINE uint32_t list(sne_join_probe *probe, uint32_t room, sne_join_pairs *found,
                         bool is_backwards) {
  const sne_join_table table = *probe->table;
  const sne_join_round round = probe->round;
  const uint32_t *keys = probe->keys;
  // Where one match settles an input row, its further candidates are left out.
  const uint8_t *settled = probe->emits_pairs || probe->build_matched ? NULL : probe->matched;
  const uint32_t end_row = probe->is_in_doubt ? probe->doubtful_row + 1 : probe->input.count;
  uint32_t *restrict input_rows = found->input_rows;
  uint32_t *restrict table_rows = found->table_rows;
  uint32_t used = 0;
  uint32_t count = 0;
  uint32_t row = probe->next_row;
  uint32_t done = SNE_MAX(probe->candidates_done, round.first);
  bool leaves_some = false;
  for (; row < end_row && used < room; row++, done = round.first) {
    const uint32_t key = keys[row];
    const bool has_none = key == SNE_NO_KEY || (settled && settled[row]);
    const uint32_t start = has_none ? 0 : sne_join_table_start(&table, key);
    const uint32_t total = has_none ? 0 : sne_join_table_start(&table, key + 1) - start;
    const uint32_t end = SNE_MIN(total, round.end);
    if (done >= end) {
      used++;
      continue;
    }
    leaves_some |= end < total;
    const size_t taken = SNE_MIN(end - done, room - used);
    const size_t first = is_backwards ? start + total - 1 - done : start + done;
    for (size_t i = 0; i < taken; i++) {
      const size_t at = is_backwards ? first - i : first + i;
      input_rows[count + i] = row;
      table_rows[count + i] = table.members ? table.members[at] : (uint32_t)at;
    }
    count += (uint32_t)taken;
    used += (uint32_t)taken;
    done += (uint32_t)taken;
    if (done < end) break;
  }
  found->count = count;
  probe->next_row = row;
  probe->candidates_done = done;
  probe->round.leaves_some |= leaves_some;
  return used;
}

// Spark's hash table gives the rows of a key from the last to the first. Only a broadcast follows
// it, since no other hash join here keeps Spark's order anyway.
SNE_VECTORISED static uint32_t list_repeated(sne_join_probe *probe, uint32_t room,
                                             sne_join_pairs *found) {
  const bool is_backwards = probe->key_count && probe->plan->shared_id.len;
  return is_backwards ? list(probe, room, found, true) : list(probe, room, found, false);
}

// Where one match settles a row of the table, its further pairs need no test.
static void drop_settled(const uint8_t *matched, sne_join_pairs *found) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < found->count; i++) {
    found->input_rows[kept] = found->input_rows[i];
    found->table_rows[kept] = found->table_rows[i];
    kept += !matched[found->table_rows[i]];
  }
  if (kept < found->count) found->is_whole_input = found->is_in_runs = false;
  found->count = kept;
}

uint32_t sne_join_list_candidates(sne_join_probe *probe, uint32_t room, sne_join_pairs *found) {
  const sne_join_table *table = probe->table;
  uint32_t used = probe->input.count;
  if (!table->starts && !probe->next_row && used <= room) {
    list_unique(probe, found);
  } else {
    used = list_repeated(probe, room, found);
    found->is_in_runs = !probe->key_count && table->rows.count >= MIN_RUN_ROWS &&
                        !probe->round.first && probe->round.end >= table->rows.count;
  }
  if (!probe->emits_pairs && probe->build_matched) drop_settled(probe->build_matched, found);
  return used;
}

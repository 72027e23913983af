// The parts of a join's probe: listing the pairs of rows whose keys are equal (join_candidates.c),
// and making columns of pairs (join_columns.c).
#ifndef SNE_OPERATOR_JOIN_PAIRS_H
#define SNE_OPERATOR_JOIN_PAIRS_H

#include "operator/join_probe.h"

// Rows of the result, before their columns are made.
typedef struct sne_join_pairs {
  uint32_t *input_rows;  // NULL if the input has no part in them
  uint32_t *table_rows;  // NULL if the table has none
  uint32_t count;
  const uint8_t *lacks_table_row;  // NULL, or flags for the rows of an outer join that found none
  const uint8_t *exists;           // the flags of an existence join
  bool is_whole_input;             // `input_rows` are 0, 1, 2 … to the end
  bool is_in_runs;  // each input row has the table's rows in turn, to the last or the list's end
} sne_join_pairs;

// Sets the flags of the input rows whose key the table has.
void sne_join_flag_found(const sne_join_probe *probe, uint8_t *flags);
// Lists candidates from the probe's place, which it moves on, until they and the rows without one
// come to `room`. Returns how much of that it has used.
uint32_t sne_join_list_candidates(sne_join_probe *probe, uint32_t room, sne_join_pairs *found);

// Keeps the pairs that meet the join's condition.
SNE_STATUS sne_join_apply_condition(const sne_join_probe *probe, sne_join_pairs *found);
// Leaves `output` as it is if there are no rows.
SNE_STATUS sne_join_make_output(const sne_join_probe *probe, const sne_join_pairs *rows,
                                sne_batch *output);

SNE_INLINE uint32_t sne_join_column_count(const sne_join_probe *probe) {
  return probe->sides[SNE_LEFT].column_count + probe->sides[SNE_RIGHT].column_count;
}

SNE_INLINE uint32_t sne_join_side_of(const sne_join_probe *probe, uint32_t joined_column) {
  return joined_column < probe->sides[SNE_RIGHT].first_column ? SNE_LEFT : SNE_RIGHT;
}

#endif

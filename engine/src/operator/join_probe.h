// What every join does once one side is in a table: match the other side's batches against it, test
// the condition, and make the rows that the kind of join calls for, in the probing side's order.
//
// Call order: sne_join_probe_init; then for each table sne_join_probe_use, for each batch
// sne_join_probe_start and sne_join_probe_next until it gives no rows, and last
// sne_join_probe_leftovers until that gives none. Results live in the operator's scratch.
#ifndef SNE_OPERATOR_JOIN_PROBE_H
#define SNE_OPERATOR_JOIN_PROBE_H

#include "operator/trial.h"
#include "table/join_table.h"

// Sides are numbered as the operator's children.
enum { SNE_LEFT, SNE_RIGHT };

// Which of a side's rows come out alone, with nulls or nothing for the other side.
typedef enum sne_lone_rows {
  SNE_LONE_NONE,
  SNE_LONE_UNMATCHED,
  SNE_LONE_MATCHED,
  SNE_LONE_ALL,
} sne_lone_rows;

typedef struct sne_join_side {
  const uint32_t *keys;
  const sne_type *types;
  uint32_t column_count;
  uint32_t first_column;  // among the columns of both sides
  sne_lone_rows lone_rows;
} sne_join_side;

// Where one match settles a row, most rows need only their first few candidates. So the input is
// gone through in rounds, each of which takes more candidates of the rows that remain.
typedef struct sne_join_round {
  uint32_t first;  // these two are positions among a row's candidates
  uint32_t end;
  bool leaves_some;
} sne_join_round;

typedef struct sne_join_probe {
  sne_operator *owner;
  const Sne__Plan__Join *plan;
  sne_join_side sides[2];
  uint32_t key_count;
  bool emits_pairs;
  sne_expr *condition;           // or NULL
  uint8_t *condition_reads;      // a flag for each column of both sides
  sne_expr *second_match_error;  // or NULL
  sne_trial *trial;              // NULL if pairs are not tested
  bool may_use_rounds;           // not at first below a limit, which may want only a few rows

  const sne_join_table *table;
  uint32_t build_side;
  uint8_t *build_matched;  // NULL if nothing depends on it
  uint8_t *build_doubts;   // NULL, or flags for the unmatched rows for which the condition failed
  uint32_t next_leftover;

  sne_batch input;
  uint32_t *keys;  // each input row's number in the table
  uint8_t *matched;
  sne_lone_rows input_lone_rows;
  uint32_t next_row;
  uint32_t candidates_done;  // of that row
  uint32_t next_lone_row;
  sne_join_round round;
  bool is_in_doubt;  // the condition has failed for `doubtful_row`, which is not yet done
  uint32_t doubtful_row;
} sne_join_probe;

SNE_STATUS sne_join_probe_init(sne_join_probe *probe, sne_operator *owner,
                               const Sne__Plan__Join *plan);
// Starts an empty table for each side.
SNE_STATUS sne_join_probe_init_tables(const sne_join_probe *probe, sne_join_table tables[2]);
// Indexes a table of one side's rows.
SNE_STATUS sne_join_probe_index(sne_join_probe *probe, sne_join_table *table, uint32_t side);
SNE_STATUS sne_join_probe_use(sne_join_probe *probe, const sne_join_table *table, uint32_t side);

// The batch must last until its rows are done. Where it meets several tables in turn, `matched`
// holds a flag for each row that starts at 0 and is carried from one to the next, and only the
// last table `is_final`. Otherwise it is NULL.
SNE_STATUS sne_join_probe_start(sne_join_probe *probe, const sne_batch *input, uint8_t *matched,
                                bool is_final);
SNE_STATUS sne_join_probe_next(sne_join_probe *probe, sne_batch *output);
// The table's own lone rows.
SNE_STATUS sne_join_probe_leftovers(sne_join_probe *probe, sne_batch *output);

// Whether rows of a side that match nothing have no part in the result.
bool sne_join_probe_drops_unmatched(const sne_join_probe *probe, uint32_t side);
// Passes a filter on an output column down to the sides whose rows it may drop: a bit for each in
// `open_sides`.
SNE_STATUS sne_join_probe_pass_filter(const sne_join_probe *probe, uint32_t column,
                                      const sne_key_filter *filter, uint32_t open_sides);

#endif

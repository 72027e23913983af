// A join whose build side does not fit in memory.
//
// Both sides are partitioned to files by their keys, and each pair of files is joined alone, or
// partitioned again. Where that cannot help, since one key is too large or there are no keys, the
// smaller file is loaded a part at a time, and the other read once for each part.
#ifndef SNE_OPERATOR_JOIN_SPILL_H
#define SNE_OPERATOR_JOIN_SPILL_H

#include "operator/join_probe.h"
#include "operator/partitions.h"

typedef struct sne_join_files {
  sne_spill *sides[2];
  uint32_t depth;
  bool is_divisible;  // partitioning again may make them smaller
  struct sne_join_files *next;
} sne_join_files;

typedef struct sne_join_spill {
  sne_join_probe *probe;
  sne_join_table *tables;        // one for each side
  sne_partitions partitions[2];  // have no files unless they are being written
  sne_join_files *pending;

  sne_join_files *current;
  uint64_t rows_loaded;  // of the build file, with those in the table
  sne_buffer matched;    // a bit for each row of the probe file, if it is read more than once
  uint64_t rows_probed;
  bool is_table_probed;
  uint8_t batch_matched[SNE_BATCH_ROWS];
} sne_join_spill;

SNE_STATUS sne_join_spill_new(sne_join_probe *probe, sne_join_table *tables,
                              sne_join_spill **spill);

// There are two ways to give it rows. One is to move the rows in `tables` to files, any number of
// times, and then once the rest of both children.
SNE_STATUS sne_join_spill_tables(sne_join_spill *spill);
SNE_STATUS sne_join_spill_children(sne_join_spill *spill);
// The other is a pair of rewound files with one key, which it takes over. `files` must last until
// the pair is joined.
void sne_join_spill_add(sne_join_spill *spill, sne_join_files *files);

// Gives the next rows of the result, or none once all files are joined.
SNE_STATUS sne_join_spill_next(sne_join_spill *spill, sne_batch *batch);

// Whether a table has to stop growing.
SNE_STATUS sne_join_is_full(sne_operator *join, const sne_join_table *table, bool *is_full);

#endif

// A whole `sne_host` for the plans in test/plans, which run through the public interface.
//
// Every input has the columns key (long), id (long) and text (string), in the order of the keys:
//   0  rows: more than SNE_MEMORY_FLOOR of them with one key, and as much again with their own keys
//   1  a few rows
//   2  the rows of input 0 as blocks
//   3  splits that each hold the few rows: a file of the host's, a local file, and a damaged file
// Host function 0 gives back its argument.
#ifndef SNE_TEST_TASK_HOST_H
#define SNE_TEST_TASK_HOST_H

#include "base/platform.h"
#include "sne.h"

#define TASK_HOST_INPUTS 4

typedef enum pressure {
  PRESSURE_NONE,
  PRESSURE_NO_GRANTS,
  PRESSURE_SMALL_GRANTS,    // enough for one operator, which a later one has to take back
  PRESSURE_WHILE_READING,   // asks the task to spill from within its calls
  PRESSURE_BETWEEN_PIECES,  // asks the task to spill while it is idle
  PRESSURE_COUNT,
} pressure;

typedef struct task_result {
  sne_status status;
  uint64_t row_count;
  uint64_t digest;  // of an output of rows, whatever their order
  int64_t spilled_bytes;
  size_t granted;  // after the task is closed
  bool must_fail;  // a call failed, and not the evaluation of rows, which may be tried again
} task_result;

// Called before each host call that can fail, and says whether it does.
typedef bool (*task_host_fault)(void);

// For cmocka_run_group_tests.
int task_host_make_inputs(void **state);
int task_host_free_inputs(void **state);

// Runs test/plans/NAME.txtpb to its end or its failure, and closes it. `fault` may be NULL.
task_result task_host_run(const char *name, pressure kind, task_host_fault fault);

#endif

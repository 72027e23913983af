// The state of every volatile kernel. Copying it back rewinds the kernel, to try rows again.
#ifndef SNE_FUNCTION_NUMBER_RANDOM_H
#define SNE_FUNCTION_NUMBER_RANDOM_H

#include "base/platform.h"

typedef struct sne_row_sequence {
  uint64_t state;
  double spare;  // the second of a pair of normal values
  bool has_spare;
} sne_row_sequence;

#endif

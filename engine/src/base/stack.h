// The engine runs on its host's threads, where overflowing the stack would end the process.
#ifndef SNE_BASE_STACK_H
#define SNE_BASE_STACK_H

#include "base/status.h"

// For each level of a recursion that follows the plan. Fails unless the stack has room for the
// deepest work that does not.
SNE_STATUS sne_stack_check(void);

#endif

#include "base/stack.h"

#include <pthread.h>

#include "base/platform.h"

// A radix sort takes the most, at about 130 KB. The JVM's guard pages are within the stack too.
#define RESERVE (192 * SNE_KB)

static _Thread_local uintptr_t stack_end;

static uintptr_t find_stack_end(void) {
  pthread_attr_t attributes;
  void *end = NULL;
  size_t size;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  pthread_attr_getstack(&attributes, &end, &size);
  pthread_attr_destroy(&attributes);
  return (uintptr_t)end;
}

sne_status sne_stack_check(void) {
  if (SNE_UNLIKELY(!stack_end)) stack_end = find_stack_end();
  if (SNE_LIKELY((uintptr_t)__builtin_frame_address(0) - stack_end > RESERVE)) return SNE_OK;
  return SNE_FAIL(SNE_ERROR_UNSUPPORTED,
                  "the query is nested too deeply for the task's stack, which -Xss can enlarge");
}

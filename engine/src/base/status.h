// Failure handling: a function that can fail returns a status, and the thread keeps the message.
#ifndef SNE_BASE_STATUS_H
#define SNE_BASE_STATUS_H

#include "sne.h"

// The return type of every function that can fail.
#define SNE_STATUS SNE_MUST_CHECK sne_status

#define SNE_TRY(call)                                         \
  do {                                                        \
    const sne_status tried_ = (call);                         \
    if (__builtin_expect(tried_ != SNE_OK, 0)) return tried_; \
  } while (0)

// Sets the thread's message, which may itself be among the arguments.
__attribute__((cold, format(printf, 1, 2))) void sne_error_set(const char *format, ...);

// `return SNE_FAIL(SNE_ERROR_CORRUPT, "page %d is empty", page);`
#define SNE_FAIL(status, ...) (sne_error_set(__VA_ARGS__), (status))

#endif

// Intervals. A year-month interval is an int of months and a day-time one a long of microseconds.
// The older kind, which has both and days between them, is a binary value.
#ifndef SNE_FUNCTION_TIME_INTERVAL_H
#define SNE_FUNCTION_TIME_INTERVAL_H

#include "function/row_kernel.h"

// As an UnsafeRow holds it.
typedef struct sne_calendar_interval {
  int32_t months;
  int32_t days;
  int64_t micros;
} sne_calendar_interval;

SNE_INLINE sne_calendar_interval sne_call_calendar_interval(const sne_call *call, uint32_t index,
                                                            uint32_t row) {
  sne_calendar_interval interval;
  memcpy(&interval, SNE_ARGUMENT(sne_string, call, index, row).pointer, sizeof interval);
  return interval;
}

#endif

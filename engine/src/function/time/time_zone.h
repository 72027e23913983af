// A call's time zone, as the JVM describes it in the call's first table. No table means UTC.
//
// The table is a list of periods, ascending, the first of which has no start. If the zone's rules
// go on for ever, the list ends a whole era into them, with a period of offset SNE_ZONE_REPEATS.
#ifndef SNE_FUNCTION_TIME_TIME_ZONE_H
#define SNE_FUNCTION_TIME_TIME_ZONE_H

#include "function/row_kernel.h"
#include "function/time/calendar.h"

#define SNE_ZONE_REPEATS INT64_MIN

typedef struct sne_zone_period {
  int64_t start;   // seconds since 1970, UTC
  int64_t offset;  // seconds to add for local time
} sne_zone_period;

typedef struct sne_zone_rules {
  const sne_zone_period *periods;
  size_t count;
} sne_zone_rules;

// A timestamp as a clock on the wall shows it.
typedef struct sne_local_time {
  int32_t days;
  uint32_t second;  // of the day
  uint32_t micros;  // of the second
  int32_t offset;
} sne_local_time;

// The offsets that can turn a local time into an instant. They differ around a change of clocks:
// the time occurs twice if `before` is greater, and never if `after` is.
typedef struct sne_zone_offsets {
  int32_t before;
  int32_t after;
  int64_t change;  // its instant, in seconds, if they differ
} sne_zone_offsets;

int32_t sne_zone_rules_offset_at(sne_zone_rules rules, int64_t instant_seconds);
sne_zone_offsets sne_zone_rules_offsets_for(sne_zone_rules rules, int64_t local_seconds);

// For a call that has a table.
SNE_INLINE sne_zone_rules sne_zone_rules_of(const Sne__Plan__Call *plan) {
  return (sne_zone_rules){(const sne_zone_period *)plan->tables[0].data,
                          plan->tables[0].len / sizeof(sne_zone_period)};
}

SNE_INLINE int32_t sne_zone_offset_at(const Sne__Plan__Call *plan, int64_t instant_seconds) {
  return plan->n_tables ? sne_zone_rules_offset_at(sne_zone_rules_of(plan), instant_seconds) : 0;
}

SNE_INLINE sne_zone_offsets sne_zone_offsets_for(const Sne__Plan__Call *plan,
                                                 int64_t local_seconds) {
  if (plan->n_tables == 0) return (sne_zone_offsets){0};
  return sne_zone_rules_offsets_for(sne_zone_rules_of(plan), local_seconds);
}

SNE_INLINE sne_local_time sne_zone_local_time(const Sne__Plan__Call *plan, int64_t timestamp) {
  const int64_t instant = sne_floor_divide(timestamp, SNE_MICROS_PER_SECOND);
  const int32_t offset = sne_zone_offset_at(plan, instant);
  const int64_t days = sne_floor_divide(instant + offset, SNE_SECONDS_PER_DAY);
  return (sne_local_time){(int32_t)days, (uint32_t)(instant + offset - days * SNE_SECONDS_PER_DAY),
                          (uint32_t)(timestamp - instant * SNE_MICROS_PER_SECOND), offset};
}

// Java's choice: the earlier of two instants, and a skipped time moved on by the length of the gap.
SNE_INLINE int64_t sne_zone_instant(const Sne__Plan__Call *plan, int64_t local_seconds) {
  return local_seconds - sne_zone_offsets_for(plan, local_seconds).before;
}

// The same for a time that was moved from one at `offset`, which it keeps if it occurs twice.
SNE_INLINE int64_t sne_zone_moved_instant(const Sne__Plan__Call *plan, int64_t local_seconds,
                                          int32_t offset) {
  const sne_zone_offsets offsets = sne_zone_offsets_for(plan, local_seconds);
  const bool keeps_offset = offsets.before > offsets.after && offsets.after == offset;
  return local_seconds - (keeps_offset ? offsets.after : offsets.before);
}

// A day whose midnight was skipped starts when the clocks change.
SNE_INLINE int64_t sne_zone_start_of_day(const Sne__Plan__Call *plan, int64_t days) {
  const int64_t midnight = days * SNE_SECONDS_PER_DAY;
  const sne_zone_offsets offsets = sne_zone_offsets_for(plan, midnight);
  return offsets.after > offsets.before ? offsets.change : midnight - offsets.before;
}

SNE_INLINE sne_local_time sne_call_local_time(const sne_call *call, uint32_t index, uint32_t row) {
  return sne_zone_local_time(call->plan, SNE_ARGUMENT(int64_t, call, index, row));
}

// Stores a date, or defers one that overflows.
SNE_INLINE sne_row_outcome sne_call_put_date(sne_call *call, uint32_t row, int64_t days) {
  SNE_RESULT(int32_t, call, row) = (int32_t)days;
  return days == (int32_t)days ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

// Stores a timestamp, or defers one that overflows.
SNE_INLINE sne_row_outcome sne_call_put_timestamp(sne_call *call, uint32_t row, int64_t seconds,
                                                  int64_t micros) {
  const sne_int128 timestamp = (sne_int128)seconds * SNE_MICROS_PER_SECOND + micros;
  SNE_RESULT(int64_t, call, row) = (int64_t)timestamp;
  return timestamp == (int64_t)timestamp ? SNE_ROW_DONE : SNE_ROW_DEFERRED;
}

#endif

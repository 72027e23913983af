#include "function/time/time_zone.h"

#define SECONDS_PER_ERA (SNE_DAYS_PER_ERA * SNE_SECONDS_PER_DAY)

typedef struct zone {
  const sne_zone_period *periods;
  size_t count;
  int64_t shift;  // whole eras to take from a time, to bring it within the periods
} zone;

SNE_INLINE zone zone_near(const Sne__Plan__Call *plan, int64_t seconds) {
  zone near = {(const sne_zone_period *)plan->tables[0].data,
               plan->tables[0].len / sizeof(sne_zone_period), 0};
  const sne_zone_period *last = &near.periods[near.count - 1];
  if (last->offset == SNE_ZONE_REPEATS) {
    near.count--;
    if (seconds >= last->start) {
      near.shift = ((seconds - last->start) / SECONDS_PER_ERA + 1) * SECONDS_PER_ERA;
    }
  }
  return near;
}

// The last period that has begun: at an instant, or at a local time by the lesser of its offsets.
SNE_INLINE const sne_zone_period *period_at(zone near, int64_t seconds, bool is_local) {
  const sne_zone_period *period = near.periods;
  for (size_t count = near.count; count > 1; count -= count / 2) {
    const sne_zone_period *middle = period + count / 2;
    const int64_t lead = is_local ? SNE_MIN(middle[-1].offset, middle->offset) : 0;
    period = middle->start + lead <= seconds - near.shift ? middle : period;
  }
  return period;
}

int32_t sne_zone_offset_at(const Sne__Plan__Call *plan, int64_t instant_seconds) {
  if (plan->n_tables == 0) return 0;
  return (int32_t)period_at(zone_near(plan, instant_seconds), instant_seconds, false)->offset;
}

sne_zone_offsets sne_zone_offsets_for(const Sne__Plan__Call *plan, int64_t local_seconds) {
  if (plan->n_tables == 0) return (sne_zone_offsets){0};
  const zone near = zone_near(plan, local_seconds);
  const sne_zone_period *period = period_at(near, local_seconds, true);
  sne_zone_offsets offsets = {(int32_t)period->offset, (int32_t)period->offset,
                              period->start + near.shift};
  if (period != near.periods &&
      local_seconds < offsets.change + SNE_MAX(period[-1].offset, period->offset)) {
    offsets.before = (int32_t)period[-1].offset;
  }
  return offsets;
}

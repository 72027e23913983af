#include "function/time/time_zone.h"

#define SECONDS_PER_ERA (SNE_DAYS_PER_ERA * SNE_SECONDS_PER_DAY)
#define SECONDS_PER_HALF_YEAR (SECONDS_PER_ERA / 800)

// Drops the mark of repeating rules, and returns the whole eras to take from a time to bring it
// within the periods.
SNE_INLINE int64_t eras_past(sne_zone_rules *rules, int64_t seconds) {
  const sne_zone_period *last = &rules->periods[rules->count - 1];
  if (last->offset != SNE_ZONE_REPEATS) return 0;
  rules->count--;
  if (seconds < last->start) return 0;
  return ((seconds - last->start) / SECONDS_PER_ERA + 1) * SECONDS_PER_ERA;
}

// At an instant, or at a local time by the lesser of its offsets. Not for the first period.
SNE_INLINE bool has_begun(const sne_zone_period *period, int64_t seconds, bool is_local) {
  return period->start + (is_local ? SNE_MIN(period[-1].offset, period->offset) : 0) <= seconds;
}

// The last period that has begun.
SNE_INLINE const sne_zone_period *period_at(sne_zone_rules rules, int64_t seconds, bool is_local) {
  const sne_zone_period *last = &rules.periods[rules.count - 1];
  if (rules.count == 1 || has_begun(last, seconds, is_local)) return last;
  // Most zones with summer time have had two changes a year for decades, which saves the search.
  const uint64_t back = (uint64_t)(last->start - seconds) / SECONDS_PER_HALF_YEAR;
  if (back > 0 && back + 3 < rules.count) {
    const sne_zone_period *guess = last - 1 - back;
    if (has_begun(guess - 1, seconds, is_local) && !has_begun(guess + 2, seconds, is_local)) {
      return guess - 1 + has_begun(guess, seconds, is_local) +
             has_begun(guess + 1, seconds, is_local);
    }
  }
  const sne_zone_period *period = rules.periods;
  for (size_t count = rules.count; count > 1; count -= count / 2) {
    const sne_zone_period *middle = period + count / 2;
    period = has_begun(middle, seconds, is_local) ? middle : period;
  }
  return period;
}

int32_t sne_zone_rules_offset_at(sne_zone_rules rules, int64_t instant_seconds) {
  const int64_t shift = eras_past(&rules, instant_seconds);
  return (int32_t)period_at(rules, instant_seconds - shift, false)->offset;
}

sne_zone_offsets sne_zone_rules_offsets_for(sne_zone_rules rules, int64_t local_seconds) {
  const int64_t shift = eras_past(&rules, local_seconds);
  const sne_zone_period *period = period_at(rules, local_seconds - shift, true);
  sne_zone_offsets offsets = {(int32_t)period->offset, (int32_t)period->offset,
                              period->start + shift};
  if (period != rules.periods &&
      local_seconds < offsets.change + SNE_MAX(period[-1].offset, period->offset)) {
    offsets.before = (int32_t)period[-1].offset;
  }
  return offsets;
}

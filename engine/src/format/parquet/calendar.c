#include "format/parquet/calendar.h"

#include "function/time/calendar.h"

// The Julian 1 March of the year 0. From there a leap day is always the last of a year.
#define JULIAN_START (-719470)
#define JULIAN_CENTURY 36525
// Earlier dates may overflow in Spark.
#define FIRST_REBASED_DAY (-2000000000)

#define SHIFT_SIZE (2 * sizeof(int64_t))

// The Gregorian calendar drops the leap day of three centuries in four. The two agree in the third.
static int32_t rebase_day(int32_t day) {
  const int64_t century = sne_floor_divide((int64_t)day - JULIAN_START, JULIAN_CENTURY);
  return (int32_t)(day + 2 - century + sne_floor_divide(century, 4));
}

bool sne_parquet_rebase_days(sne_parquet_calendar calendar, int32_t *days, uint32_t count) {
  for (size_t i = 0; i < count; i++) {
    if (days[i] >= SNE_PARQUET_FIRST_AGREED_DAY) continue;
    if (calendar != SNE_PARQUET_CALENDAR_LEGACY || days[i] < FIRST_REBASED_DAY) return false;
    days[i] = rebase_day(days[i]);
  }
  return true;
}

bool sne_parquet_rebase_micros(sne_parquet_calendar calendar, sne_bytes zone_shifts,
                               int64_t *micros, uint32_t count) {
  for (size_t i = 0; i < count; i++) {
    if (micros[i] >= SNE_PARQUET_FIRST_AGREED_MICROSECOND) continue;
    size_t end = calendar == SNE_PARQUET_CALENDAR_LEGACY ? zone_shifts.size / SHIFT_SIZE : 0;
    while (end && micros[i] < (int64_t)sne_load64(zone_shifts.data + (end - 1) * SHIFT_SIZE)) end--;
    if (!end) return false;
    micros[i] += (int64_t)sne_load64(zone_shifts.data + end * SHIFT_SIZE - sizeof(int64_t));
  }
  return true;
}

// The proleptic Gregorian calendar. Days count from 1970-01-01, and year 0 precedes year 1.
#ifndef SNE_FUNCTION_TIME_CALENDAR_H
#define SNE_FUNCTION_TIME_CALENDAR_H

#include "base/platform.h"

#define SNE_MICROS_PER_SECOND INT64_C(1000000)
#define SNE_SECONDS_PER_DAY INT64_C(86400)
#define SNE_MICROS_PER_MINUTE (60 * SNE_MICROS_PER_SECOND)
#define SNE_MICROS_PER_HOUR (60 * SNE_MICROS_PER_MINUTE)
#define SNE_MICROS_PER_DAY (24 * SNE_MICROS_PER_HOUR)
// The calendar repeats, weekdays and all, after an era of 400 years.
#define SNE_DAYS_PER_ERA 146097U

typedef struct sne_date {
  int32_t year;
  uint32_t month;  // from 1
  uint32_t day;    // from 1
} sne_date;

// For a positive divisor.
SNE_INLINE int64_t sne_floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

SNE_INLINE int64_t sne_floor_modulo(int64_t value, int64_t divisor) {
  return value - sne_floor_divide(value, divisor) * divisor;
}

SNE_INLINE bool sne_is_leap_year(int32_t year) { return (year & (year % 25 ? 3 : 15)) == 0; }

SNE_INLINE uint32_t sne_days_in_month(int32_t year, uint32_t month) {
  return month == 2 ? 28U + sne_is_leap_year(year) : 30 + ((month ^ month >> 3) & 1);
}

SNE_INLINE bool sne_date_is_valid(sne_date date) {
  return date.month - 1 < 12 && date.day - 1 < sne_days_in_month(date.year, date.month);
}

// Works in years that start in March, so that a leap day comes last, and in unsigned 32-bit
// arithmetic, so that loops over it vectorise.
SNE_INLINE sne_date sne_date_of(int32_t days) {
  // Day INT32_MIN is this many days into this era.
  const uint32_t first_day = 131235;
  const int32_t first_era = -14695;
  const uint32_t elapsed = (uint32_t)days - (uint32_t)INT32_MIN;
  const uint32_t quarter_days = 4 * (elapsed % SNE_DAYS_PER_ERA + first_day) + 3;
  const uint32_t century = elapsed / SNE_DAYS_PER_ERA * 4 + quarter_days / SNE_DAYS_PER_ERA;
  const uint32_t in_century = quarter_days % SNE_DAYS_PER_ERA | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const uint32_t months = (5 * in_year + 2) / 153;
  const bool is_next_year = in_year >= 306;
  return (sne_date){first_era * 400 + (int32_t)(century * 100 + in_century / 1461 + is_next_year),
                    is_next_year ? months - 9 : months + 3, in_year - (153 * months + 2) / 5 + 1};
}

SNE_INLINE int64_t sne_days_of(sne_date date) {
  const int64_t year = (int64_t)date.year - (date.month <= 2);
  const int64_t century = sne_floor_divide(year, 100);
  const uint32_t months = date.month > 2 ? date.month - 3 : date.month + 9;
  const int64_t days_before_1970 = 719468;
  return year * 365 + (year >> 2) - century + (century >> 2) + (153 * months + 2) / 5 + date.day -
         1 - days_before_1970;
}

// From 1.
SNE_INLINE uint32_t sne_day_of_year(sne_date date) {
  const uint32_t short_february = date.month <= 2 ? 0 : 2 - sne_is_leap_year(date.year);
  return (367 * date.month - 362) / 12 - short_february + date.day;
}

// From 0, for Monday.
SNE_INLINE uint32_t sne_weekday(int32_t days) { return (uint32_t)(days % 7 + 10) % 7; }

// A day past the end of the new month becomes its last.
SNE_INLINE int64_t sne_add_months(int32_t days, int32_t months) {
  sne_date date = sne_date_of(days);
  const int64_t total = (int64_t)date.month - 1 + months;
  date.year += (int32_t)sne_floor_divide(total, 12);
  date.month = (uint32_t)sne_floor_modulo(total, 12) + 1;
  const uint32_t last = sne_days_in_month(date.year, date.month);
  date.day = SNE_MIN(date.day, last);
  return sne_days_of(date);
}

#endif

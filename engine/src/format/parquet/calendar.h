// Spark 2, and later versions on request, wrote dates and timestamps in the legacy calendar, which
// is Julian until 1582. Rebasing gives each value the same year, month, day and time of day in the
// Gregorian calendar, as Spark's RebaseDateTime does.
#ifndef SNE_FORMAT_PARQUET_CALENDAR_H
#define SNE_FORMAT_PARQUET_CALENDAR_H

#include "base/platform.h"
#include "sne.h"

// From these on, the calendars and their time zones agree: 15 October 1582, and the start of 1900.
#define SNE_PARQUET_FIRST_AGREED_DAY (-141427)
#define SNE_PARQUET_FIRST_AGREED_MICROSECOND (-2208988800LL * 1000000)

// An INT96 timestamp counts days as astronomers do.
#define SNE_PARQUET_JULIAN_DAY_OF_1970 2440588

// In the order of `ReadRules.Calendar` in the plan schema.
typedef enum sne_parquet_calendar {
  SNE_PARQUET_CALENDAR_UNSTATED,
  SNE_PARQUET_CALENDAR_GREGORIAN,
  SNE_PARQUET_CALENDAR_LEGACY,
} sne_parquet_calendar;

// These rebase values of a calendar that is not the Gregorian, and say whether all are certain.

bool sne_parquet_rebase_days(sne_parquet_calendar calendar, int32_t *days, uint32_t count);
// `zone_shifts` is the table of the writer's time zone, if there is one: pairs of int64, each the
// ascending start of a period and what to add to its timestamps.
bool sne_parquet_rebase_micros(sne_parquet_calendar calendar, sne_bytes zone_shifts,
                               int64_t *micros, uint32_t count);

#endif

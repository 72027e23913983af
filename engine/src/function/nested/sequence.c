// Arrays that count from a start to a stop. The step is a third argument, or else 1 or -1. If the
// option is set, the ends are dates and the step is in months, in the call's time zone.
#include "function/nested/lists.h"
#include "function/passes.h"
#include "function/time/time_zone.h"

// Spark counts months in timestamps, which overflow for dates and steps well beyond these.
#define MAX_DAYS 10000000
#define MAX_MONTHS 100000

typedef struct range {
  int64_t start;
  int64_t stop;
  int64_t step;
} range;

SNE_INLINE range range_of(const sne_call *call, uint32_t row) {
  const int64_t start = (int64_t)sne_call_integer(call, 0, row);
  const int64_t stop = (int64_t)sne_call_integer(call, 1, row);
  if (call->argument_count == 2) return (range){start, stop, start <= stop ? 1 : -1};
  return (range){start, stop, (int64_t)sne_call_integer(call, 2, row)};
}

static int64_t count_months(range ends) {
  if (SNE_MAX(ends.start, ends.stop) > MAX_DAYS || SNE_MIN(ends.start, ends.stop) < -MAX_DAYS ||
      ends.step > MAX_MONTHS || ends.step < -MAX_MONTHS) {
    return 0;
  }
  const sne_date start = sne_date_of((int32_t)ends.start);
  const sne_date stop = sne_date_of((int32_t)ends.stop);
  const int64_t steps =
      ((int64_t)(stop.year - start.year) * 12 + stop.month - start.month) / ends.step;
  const int64_t last = sne_add_months((int32_t)ends.start, (int32_t)(steps * ends.step));
  return steps + (ends.step > 0 ? last <= ends.stop : last >= ends.stop);
}

// 0 for a row that is left to Spark.
static uint32_t count_elements(range ends, bool is_in_months) {
  int64_t span;
  if (__builtin_sub_overflow(ends.stop, ends.start, &span) || span == INT64_MIN) return 0;
  if (span && (!ends.step || (span > 0) != (ends.step > 0))) return 0;
  if (is_in_months) return (uint32_t)count_months(ends);
  const int64_t steps = span ? span / ends.step : 0;
  return steps < SNE_MAX_MADE_LENGTH ? (uint32_t)steps + 1 : 0;
}

static bool has_one_midnight(const sne_call *call, int64_t date) {
  const sne_zone_offsets offsets = sne_zone_offsets_for(call->plan, date * SNE_SECONDS_PER_DAY);
  return offsets.before == offsets.after;
}

// Whether no change of the clocks moves a step, the one past the end included, off its midnight.
static bool keeps_midnight(const sne_call *call, range ends, uint32_t length) {
  for (uint32_t i = 0; i <= length; i++) {
    const int64_t date = sne_add_months((int32_t)ends.start, (int32_t)(ends.step * i));
    if (!has_one_midnight(call, date)) return false;
  }
  return has_one_midnight(call, ends.stop);
}

SNE_INLINE void fill_steps(range ends, uint32_t length, void *out, uint32_t width) {
  for (uint32_t i = 0; i < length; i++) sne_exact_store(out, i, ends.start + ends.step * i, width);
}

SNE_INLINE sne_row_outcome sequence_row(sne_call *call, uint32_t row) {
  const bool is_in_months = call->plan->options[0];
  const range ends = range_of(call, row);
  const uint32_t length = count_elements(ends, is_in_months);
  if (!length) return SNE_ROW_DEFERRED;
  if (call->plan->n_tables && !keeps_midnight(call, ends, length)) return SNE_ROW_DEFERRED;
  const size_t width = call->type->children->width;
  const size_t header_size = 8 + sne_null_bits_size(length);
  const size_t size = header_size + sne_round_up(length * width, 8);
  uint8_t *array = sne_arena_allocate_bytes(call->scratch, size + 7);
  if (!array) return SNE_ROW_NO_MEMORY;
  array += -(uintptr_t)array % 8;
  memset(array, 0, header_size);
  sne_store64(array, length);
  sne_store64(array + size - 8, 0);
  if (is_in_months) {
    for (uint32_t i = 0; i < length; i++) {
      const int64_t date = sne_add_months((int32_t)ends.start, (int32_t)(ends.step * i));
      sne_exact_store(array + header_size, i, date, sizeof(int32_t));
    }
  } else {
    SNE_WITH_INTEGER_WIDTH(width, fill_steps, ends, length, array + header_size)
  }
  SNE_RESULT(sne_string, call, row) = sne_string_view(array, (uint32_t)size);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(sequence)

const sne_function sne_sequence_functions[] = {{"sequence", sequence}, {0}};

// shift_zone(timestamp and one or two zones): what clocks in one zone show when those in another
// show the timestamp.
#include "function/time/zone_names.h"

// The options: which argument each is. A zone is UTC if its option is negative.
enum { TIMESTAMP, SOURCE, TARGET };

SNE_INLINE sne_row_outcome shift_zone_row(sne_call *call, uint32_t row) {
  const int64_t *options = call->plan->options;
  const int64_t timestamp = SNE_ARGUMENT(int64_t, call, options[TIMESTAMP], row);
  int64_t seconds = sne_floor_divide(timestamp, SNE_MICROS_PER_SECOND);
  const int64_t micros = timestamp - seconds * SNE_MICROS_PER_SECOND;
  sne_zone_rules rules;
  if (options[SOURCE] >= 0) {
    if (!sne_call_zone_rules(call, options[SOURCE], row, seconds, &rules)) return SNE_ROW_DEFERRED;
    seconds -= sne_zone_rules_offsets_for(rules, seconds).before;
  }
  if (options[TARGET] >= 0) {
    if (!sne_call_zone_rules(call, options[TARGET], row, seconds, &rules)) return SNE_ROW_DEFERRED;
    seconds += sne_zone_rules_offset_at(rules, seconds);
  }
  return sne_call_put_timestamp(call, row, seconds, micros);
}
SNE_ROW_KERNEL(shift_zone)

const sne_function sne_zone_shift_functions[] = {
    {"shift_zone", shift_zone, sne_zone_names_bind},
    {NULL},
};

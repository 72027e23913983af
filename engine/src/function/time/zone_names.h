// Time zones that a call's arguments name. The call's first table holds the periods of many zones,
// and its second the names that the JVM resolved to them. Any other name is Spark's to look up.
#ifndef SNE_FUNCTION_TIME_ZONE_NAMES_H
#define SNE_FUNCTION_TIME_ZONE_NAMES_H

#include "function/time/time_zone.h"

typedef struct sne_named_zone {
  // The times, local or not and in seconds, for which the periods hold.
  int64_t from;
  int64_t until;
  uint32_t first_period;
  uint32_t period_count;
  uint32_t name_size;
  uint8_t name[36];
} sne_named_zone;

// A call's state.
typedef struct sne_zone_names {
  const sne_named_zone **slots;
  size_t mask;
  const sne_named_zone *constants[];  // for each argument; NULL unless it is a known literal
} sne_zone_names;

SNE_STATUS sne_zone_names_bind(sne_binding *binding);

// NULL for an unknown name.
const sne_named_zone *sne_zone_names_find(const sne_zone_names *names, const sne_string *name);

// Finds the rules of the zone that an argument names, if they are known around that time.
SNE_INLINE bool sne_call_zone_rules(const sne_call *call, size_t index, uint32_t row,
                                    int64_t seconds, sne_zone_rules *rules) {
  const sne_zone_names *names = call->state;
  const sne_named_zone *zone = names->constants[index];
  if (!zone) zone = sne_zone_names_find(names, &SNE_ARGUMENT(sne_string, call, index, row));
  if (!zone || seconds < zone->from || seconds >= zone->until) return false;
  *rules = (sne_zone_rules){sne_zone_rules_of(call->plan).periods + zone->first_period,
                            zone->period_count};
  return true;
}

#endif

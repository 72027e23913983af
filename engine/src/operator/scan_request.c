#include "operator/scan_request.h"

// Far above the name of any time zone.
#define MAX_ZONE_SIZE 256

sne_status sne_scan_request_open(sne_scan_request *request, sne_operator *scan) {
  const Sne__Plan__Scan *plan = scan->node->scan;
  if (!plan->rules) return SNE_FAIL(SNE_ERROR_INTERNAL, "a scan has no rules");
  *request = (sne_scan_request){.scan = scan, .zone_memory.memory = &scan->memory};
  const sne_type *type;
  SNE_TRY(sne_plan_types(&plan->row_type, 1, &scan->lasting, &type));
  return sne_parquet_request_open(plan->row, type, &scan->lasting, &request->row);
}

// A zone without data is the JVM's own.
static sne_status fetch_zone_shifts(sne_scan_request *request, sne_bytes zone) {
  const bool is_known = zone.data && request->zone.data
                            ? sne_parquet_text_equal(zone, request->zone)
                            : zone.data == request->zone.data;
  if (request->has_zone && is_known) return SNE_OK;
  if (zone.size > MAX_ZONE_SIZE) return SNE_FAIL(SNE_ERROR_CORRUPT, "the time zone is malformed");
  sne_operator *scan = request->scan;
  sne_arena *arena = &request->zone_memory;
  sne_arena_reset(arena);
  uint8_t *copy;
  SNE_SCRATCH(copy, arena, zone.size);
  request->zone = (sne_bytes){zone.data ? memcpy(copy, zone.data, zone.size) : NULL, zone.size};

  const sne_string name = sne_string_view_unpadded(copy, (uint32_t)zone.size);
  sne_vector argument;
  sne_vector result;
  SNE_TRY(
      sne_vector_constant(sne_type_of(SNE_STRING), zone.data ? &name : NULL, 1, arena, &argument));
  // This is not a row of the query's.
  const int64_t host_rows = scan->metrics[SNE_METRIC_HOST_ROWS];
  SNE_TRY(scan->context->bridge(scan, scan->node->scan->calendar_function[0],
                                &(sne_batch){&argument, 1, 1}, sne_type_of(SNE_BINARY), arena,
                                &result));
  scan->metrics[SNE_METRIC_HOST_ROWS] = host_rows;
  const sne_string *table = result.values;
  request->zone_shifts = (sne_bytes){sne_string_data(table), table->length};
  request->has_zone = true;
  return SNE_OK;
}

static sne_parquet_calendar either(const Sne__Plan__ReadRules *rules, sne_parquet_calendar stated,
                                   Sne__Plan__ReadRules__Calendar assumed) {
  const bool is_stated = stated != SNE_PARQUET_CALENDAR_UNSTATED;
  return is_stated && !rules->ignores_stated_calendars ? stated : (sne_parquet_calendar)assumed;
}

sne_status sne_scan_request_bind(sne_scan_request *request, const sne_parquet_footer *footer) {
  const Sne__Plan__Scan *plan = request->scan->node->scan;
  sne_parquet_rules rules = {
      plan->rules, either(plan->rules, footer->datetime_calendar, plan->rules->datetime_calendar),
      either(plan->rules, footer->int96_calendar, plan->rules->int96_calendar)};
  if (plan->n_calendar_function && (rules.datetime_calendar == SNE_PARQUET_CALENDAR_LEGACY ||
                                    rules.int96_calendar == SNE_PARQUET_CALENDAR_LEGACY)) {
    SNE_TRY(fetch_zone_shifts(request, footer->time_zone));
    rules.zone_shifts = request->zone_shifts;
  }
  return sne_parquet_request_bind(&request->row, &footer->schema, &rules);
}

// Binds what a scan asks for to each of its files, under Spark's settings and the file's calendar.
#ifndef SNE_OPERATOR_SCAN_REQUEST_H
#define SNE_OPERATOR_SCAN_REQUEST_H

#include "format/parquet/footer.h"
#include "format/parquet/request.h"
#include "operator/operator.h"

typedef struct sne_scan_request {
  sne_operator *scan;
  sne_parquet_request row;
  // The latest time zone of a file in the legacy calendar, and the host's table for it.
  bool has_zone;
  sne_bytes zone;
  sne_bytes zone_shifts;
  sne_arena zone_memory;
} sne_scan_request;

SNE_STATUS sne_scan_request_open(sne_scan_request *request, sne_operator *scan);
SNE_STATUS sne_scan_request_bind(sne_scan_request *request, const sne_parquet_footer *footer);

#endif

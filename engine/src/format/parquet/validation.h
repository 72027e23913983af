// Checks metadata against parquet.thrift: required fields, their types, and enumerations. The
// reader's own parsers look only at what they use, and would pass over damage that Spark reports.
#ifndef SNE_FORMAT_PARQUET_VALIDATION_H
#define SNE_FORMAT_PARQUET_VALIDATION_H

#include "sne.h"

bool sne_parquet_is_valid_footer(sne_bytes footer);
bool sne_parquet_is_valid_page_header(sne_bytes header);

#endif

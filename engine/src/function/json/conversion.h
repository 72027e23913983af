// What from_json and to_json share. Both work down a type, a column of values at a time, and leave
// numbers and times to the kernels of casts. A value that they cannot convert defers its whole row.
//
// The option is the number of field names. They are the first tables, in the order in which the
// type lists them, a struct's own before those within it; the time zone's tables follow.
#ifndef SNE_FUNCTION_JSON_CONVERSION_H
#define SNE_FUNCTION_JSON_CONVERSION_H

#include "function/apply.h"
#include "function/json/writer.h"
#include "vector/nested.h"

typedef struct sne_json_conversion {
  const Sne__Plan__Call *plan;
  sne_arena *scratch;
  const ProtobufCBinaryData *next_name;
  uint8_t *deferred;  // for each row of the call
  sne_json_writer writer;
} sne_json_conversion;

SNE_STATUS sne_json_conversion_begin(sne_json_conversion *conversion, sne_call *call);

// Runs another function strictly, on values that belong to `rows`.
SNE_STATUS sne_json_convert_with(sne_json_conversion *conversion, const char *function,
                                 const sne_batch *arguments, const uint32_t *rows,
                                 const sne_type *type, sne_vector *result);

SNE_INLINE SNE_STATUS sne_json_note(sne_json_conversion *conversion, uint32_t row,
                                    sne_row_outcome outcome) {
  conversion->deferred[row] |= outcome == SNE_ROW_DEFERRED;
  return outcome == SNE_ROW_NO_MEMORY ? SNE_ERROR_MEMORY : SNE_OK;
}

#endif

// The loop shape for kernels that branch on each row's value, such as those that read text.
#ifndef SNE_FUNCTION_ROW_KERNEL_H
#define SNE_FUNCTION_ROW_KERNEL_H

#include "function/function.h"
#include "function/passes.h"

typedef enum sne_row_outcome {
  SNE_ROW_DONE,
  SNE_ROW_NULL,
  SNE_ROW_INVALID,  // an error in ANSI mode, and otherwise null
  SNE_ROW_DEFERRED,
  SNE_ROW_NO_MEMORY,
} sne_row_outcome;

// Computes one row. It need write the result only if it returns SNE_ROW_DONE.
typedef sne_row_outcome (*sne_row_function)(sne_call *call, uint32_t row);

#define SNE_ARGUMENT(type, call, index, row) (((const type *)(call)->arguments[index].values)[row])
#define SNE_RESULT(type, call, row) (((type *)(call)->values)[row])

// Records any outcome but SNE_ROW_DONE.
SNE_STATUS sne_call_mark(sne_call *call, uint32_t row, sne_row_outcome outcome);

// Applies `function` to the rows that are not null.
SNE_INLINE SNE_STATUS sne_call_each_row(sne_call *call, sne_row_function function) {
  const uint8_t *nulls = call->nulls;
  const uint32_t count = call->count;
  if (nulls) memset(call->values, 0, (size_t)count * call->type->width);
  for (uint32_t row = 0; row < count; row++) {
    if (nulls && nulls[row]) continue;
    const sne_row_outcome outcome = function(call, row);
    if (SNE_UNLIKELY(outcome != SNE_ROW_DONE)) SNE_TRY(sne_call_mark(call, row, outcome));
  }
  return SNE_OK;
}

// Defines the kernel `name` from the row function `name_row`.
#define SNE_ROW_KERNEL(name) \
  static sne_status name(sne_call *call) { return sne_call_each_row(call, name##_row); }

// Stores the result of a call whose type is held as an integer, if that integer can hold it.
SNE_INLINE sne_row_outcome sne_call_put_integer(sne_call *call, uint32_t row, sne_int128 value) {
  bool fits = true;
  switch (call->type->storage) {
    case SNE_INT8: fits = (SNE_RESULT(int8_t, call, row) = (int8_t)value) == value; break;
    case SNE_INT16: fits = (SNE_RESULT(int16_t, call, row) = (int16_t)value) == value; break;
    case SNE_INT32: fits = (SNE_RESULT(int32_t, call, row) = (int32_t)value) == value; break;
    case SNE_INT64: fits = (SNE_RESULT(int64_t, call, row) = (int64_t)value) == value; break;
    default: SNE_RESULT(sne_int128, call, row) = value; break;
  }
  return fits ? SNE_ROW_DONE : SNE_ROW_INVALID;
}

// Stores `value` * 10^`exponent` as the call's decimal type, rounded half up, if it fits.
// The value has at most 38 digits.
sne_row_outcome sne_call_put_decimal(sne_call *call, uint32_t row, sne_int128 value,
                                     int32_t exponent);

// Reads an argument whose type is held as an integer of any width.
SNE_INLINE sne_int128 sne_call_integer(const sne_call *call, uint32_t index, uint32_t row) {
  return sne_exact_at(&call->arguments[index], row);
}

// Reads an argument that is a float or a double.
SNE_INLINE double sne_call_floating(const sne_call *call, uint32_t index, uint32_t row) {
  return sne_floating_at(call->arguments[index].values, row, call->arguments[index].type);
}

#endif

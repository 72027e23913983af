// convert_units(integer): changes the unit of a count, such as a timestamp's or an interval's.
// A result that does not fit its type is deferred.
#include "function/time/units.h"

#include "function/passes.h"
#include "function/row_kernel.h"

// The options, applied in this order. 1 leaves out a step, but for FLOORS, which is a flag.
enum { MODULUS, DIVISOR, FLOORS, FACTOR };

static void keep_remainders(const int64_t *values, int64_t size, size_t count, int64_t *out) {
  const sne_unit unit = sne_unit_of(size);
  for (size_t row = 0; row < count; row++) {
    out[row] = values[row] - sne_units_in(values[row], unit) * size;
  }
}

static void divide_all(const int64_t *values, int64_t size, bool floors, size_t count,
                       int64_t *out) {
  const sne_unit unit = sne_unit_of(size);
  for (size_t row = 0; row < count; row++) {
    const int64_t whole = sne_units_in(values[row], unit);
    out[row] = whole - (floors & (whole * size > values[row]));
  }
}

SNE_INLINE SNE_STATUS store_products(sne_call *call, const int64_t *values, int64_t factor,
                                     uint32_t width) {
  const uint32_t count = call->count;
  void *out = call->values;
  for (uint32_t row = 0; row < count; row++) {
    int64_t product;
    const bool overflows = __builtin_mul_overflow(values[row], factor, &product);
    sne_exact_store(out, row, product, width);
    if (SNE_UNLIKELY(overflows || sne_integer_at(out, row, width) != product)) {
      SNE_TRY(sne_call_mark(call, row, SNE_ROW_DEFERRED));
    }
  }
  return SNE_OK;
}

static sne_status convert_units(sne_call *call) {
  const int64_t *options = call->plan->options;
  const void *values;
  SNE_TRY(sne_exact_resized(call->arguments, call->count, sizeof(int64_t), call->scratch, &values));
  int64_t *work;
  SNE_SCRATCH(work, call->scratch, call->count);
  if (options[MODULUS] > 1) {
    keep_remainders(values, options[MODULUS], call->count, work);
    values = work;
  }
  if (options[DIVISOR] > 1) {
    divide_all(values, options[DIVISOR], options[FLOORS], call->count, work);
    values = work;
  }
  switch (call->type->width) {
    case 1: return store_products(call, values, options[FACTOR], 1);
    case 2: return store_products(call, values, options[FACTOR], 2);
    case 4: return store_products(call, values, options[FACTOR], 4);
    default: return store_products(call, values, options[FACTOR], 8);
  }
}

const sne_function sne_units_functions[] = {
    {"convert_units", convert_units, .is_cheap = true},
    {NULL},
};

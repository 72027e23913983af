// Comparisons, null tests and the other functions of values of any type. NaN equals itself and is
// the greatest number, and -0.0 equals 0.0.
#include <stdlib.h>

#include "function/function.h"
#include "vector/selection.h"

// A set of integers that span less than this becomes a table.
#define MAX_TABLE_SPAN 32768

#define IS_NAN(value) __builtin_isnan((double)(value))
#define NUMBER_EQUAL(a, b) (((a) == (b)) | (IS_NAN(a) & IS_NAN(b)))
#define NUMBER_LESS(a, b) (((a) < (b)) | (IS_NAN(b) & !IS_NAN(a)))
#define STRING_EQUAL(a, b) sne_string_equal(&(a), &(b))
#define STRING_LESS(a, b) (sne_string_compare(&(a), &(b)) < 0)

// out[i] = (left[i] OP right[i]) ^ flip
typedef void (*comparer)(const void *left, const void *right, size_t count, uint8_t flip,
                         uint8_t *out);

#define DEFINE_COMPARER(name, Type, OP)                                                            \
  SNE_VECTORISED static void name(const void *left, const void *right, size_t count, uint8_t flip, \
                                  uint8_t *restrict out) {                                         \
    const Type *a = left;                                                                          \
    const Type *b = right;                                                                         \
    for (size_t i = 0; i < count; i++) out[i] = OP(a[i], b[i]) ^ flip;                             \
  }
#define DEFINE_NUMBER_COMPARERS(storage, Type, name) \
  DEFINE_COMPARER(equal_##name, Type, NUMBER_EQUAL) DEFINE_COMPARER(less_##name, Type, NUMBER_LESS)
SNE_NUMBER_STORAGES(DEFINE_NUMBER_COMPARERS)
DEFINE_COMPARER(equal_string, sne_string, STRING_EQUAL)
DEFINE_COMPARER(less_string, sne_string, STRING_LESS)

#define COMPARERS(storage, Type, name) [storage] = {equal_##name, less_##name},
static const struct {
  comparer equal;
  comparer less;
} comparers[] = {[SNE_VIEW] = {equal_string, less_string}, SNE_NUMBER_STORAGES(COMPARERS)};

static sne_status compare(sne_call *call, bool orders, uint32_t first, uint8_t flip) {
  const sne_storage storage = call->arguments[0].type->storage;
  (orders ? comparers[storage].less : comparers[storage].equal)(call->arguments[first].values,
                                                                call->arguments[!first].values,
                                                                call->count, flip, call->values);
  return SNE_OK;
}

static sne_status equal(sne_call *call) { return compare(call, false, 0, 0); }
static sne_status not_equal(sne_call *call) { return compare(call, false, 0, 1); }
static sne_status less(sne_call *call) { return compare(call, true, 0, 0); }
static sne_status greater_equal(sne_call *call) { return compare(call, true, 0, 1); }
static sne_status greater(sne_call *call) { return compare(call, true, 1, 0); }
static sne_status less_equal(sne_call *call) { return compare(call, true, 1, 1); }

static sne_status null_safe_equal(sne_call *call) {
  const uint8_t *left = sne_flags_or_none(call->arguments[0].nulls);
  const uint8_t *right = sne_flags_or_none(call->arguments[1].nulls);
  uint8_t *out = call->values;
  SNE_TRY(equal(call));
  for (size_t row = 0, count = call->count; row < count; row++) {
    out[row] = (left[row] & right[row]) | (out[row] & ~(left[row] | right[row]));
  }
  return SNE_OK;
}

static sne_status copy_flags(sne_call *call, const uint8_t *flags, uint8_t flip) {
  uint8_t *restrict out = call->values;
  flags = sne_flags_or_none(flags);
  for (size_t row = 0, count = call->count; row < count; row++) out[row] = flags[row] ^ flip;
  return SNE_OK;
}

static sne_status negation(sne_call *call) { return copy_flags(call, call->arguments->values, 1); }
static sne_status is_null(sne_call *call) { return copy_flags(call, call->arguments->nulls, 0); }
static sne_status is_not_null(sne_call *call) {
  return copy_flags(call, call->arguments->nulls, 1);
}

// Skips nulls. Of equal values, the first stays.
static sne_status pick_extreme(sne_call *call, bool is_greatest) {
  const uint32_t count = call->count;
  const size_t width = call->type->width;
  uint8_t *best = memcpy(call->values, call->arguments->values, count * width);
  uint8_t *nulls;
  SNE_TRY(sne_call_nulls(call, &nulls));
  memcpy(nulls, sne_flags_or_none(call->arguments->nulls), count);
  for (uint32_t i = 1; i < call->argument_count; i++) {
    const uint8_t *values = call->arguments[i].values;
    const uint8_t *absent = sne_flags_or_none(call->arguments[i].nulls);
    uint8_t wins[SNE_BATCH_ROWS];
    uint32_t rows[SNE_BATCH_ROWS];
    sne_int128 winners[SNE_BATCH_ROWS];
    comparers[call->type->storage].less(is_greatest ? best : values, is_greatest ? values : best,
                                        count, 0, wins);
    for (size_t row = 0; row < count; row++) {
      wins[row] = (wins[row] | nulls[row]) & ~absent[row];
      nulls[row] &= absent[row];
    }
    const uint32_t won = sne_flags_to_rows(wins, count, true, rows);
    sne_gather(values, call->type->width, rows, won, winners);
    sne_scatter(winners, call->type->width, rows, won, best);
  }
  return SNE_OK;
}

static sne_status least(sne_call *call) { return pick_extreme(call, false); }
static sne_status greatest(sne_call *call) { return pick_extreme(call, true); }

static sne_status named_struct(sne_call *call) {
  memcpy(call->values, sne_all_rows(), call->count * sizeof(uint32_t));
  call->children = call->arguments;
  return SNE_OK;
}

// in_set. Its tables are the members, each after its length, and two flags: one member is null;
// even a null is not in the set.

typedef struct set {
  uint8_t *members;  // sorted
  size_t count;
  int64_t min;
  uint64_t span;
  uint8_t *table;  // NULL, or a flag for each integer from `min`, and a 0 after them
} set;

static int compare_members(const void *left, const void *right, void *type) {
  const comparer is_less = comparers[((const sne_type *)type)->storage].less;
  uint8_t before;
  uint8_t after;
  is_less(left, right, 1, 0, &before);
  is_less(right, left, 1, 0, &after);
  return after - before;
}

SNE_INLINE void look_up(const set *self, const void *values, size_t count, uint8_t *restrict out,
                        uint32_t width) {
  for (size_t row = 0; row < count; row++) {
    const uint64_t offset = (uint64_t)sne_integer_at(values, row, width) - (uint64_t)self->min;
    out[row] = self->table[SNE_MIN(offset, self->span + 1)];
  }
}

// A binary search of all rows at once, so that each step is one loop of a comparer.
static void search(const set *self, const sne_vector *column, uint32_t count, uint8_t *out) {
  const sne_type *type = column->type;
  uint32_t positions[SNE_BATCH_ROWS];
  sne_int128 members[SNE_BATCH_ROWS];
  memset(positions, 0, count * sizeof *positions);
  for (size_t remaining = self->count; remaining > 1; remaining -= remaining / 2) {
    const uint32_t half = (uint32_t)(remaining / 2);
    sne_gather(self->members + (size_t)half * type->width, type->width, positions, count, members);
    comparers[type->storage].less(column->values, members, count, 1, out);
    for (size_t row = 0; row < count; row++) positions[row] += half & -(uint32_t)out[row];
  }
  sne_gather(self->members, type->width, positions, count, members);
  comparers[type->storage].equal(column->values, members, count, 0, out);
}

static sne_status in_set(sne_call *call) {
  const set *self = call->state;
  const sne_vector *column = call->arguments;
  const uint8_t *flags = call->plan->tables[1].data;
  uint8_t *out = call->values;
  if (self->table) {
    SNE_WITH_WIDTH(column->type->width, look_up, self, column->values, call->count, out);
  } else if (self->count) {
    search(self, column, call->count, out);
  } else {
    memset(out, 0, call->count);
  }
  call->nulls = flags[1] ? NULL : column->nulls;
  if (!flags[0]) return SNE_OK;
  uint8_t *nulls;
  SNE_TRY(sne_call_nulls(call, &nulls));
  for (uint32_t row = 0; row < call->count; row++) nulls[row] |= !out[row];
  return SNE_OK;
}

static sne_status bind_in_set(sne_binding *binding) {
  const sne_type *type = binding->arguments->type;
  const ProtobufCBinaryData list = binding->plan->tables[0];
  sne_buffer members = {.memory = binding->memory};
  for (size_t at = 0; at < list.len; at += sizeof(uint32_t) + sne_load32(list.data + at)) {
    const uint8_t *value = list.data + at + sizeof(uint32_t);
    const sne_string string = sne_string_view(value, sne_load32(list.data + at));
    SNE_TRY(sne_buffer_append(&members, type->storage == SNE_VIEW ? (const void *)&string : value,
                              type->width));
  }
  set *self;
  SNE_NEW(self, binding->memory, 1);
  *self = (set){members.data, members.size / type->width};
  binding->state = self;
  if (!self->count) return SNE_OK;
  qsort_r(self->members, self->count, type->width, compare_members, (void *)type);
  if (!sne_type_is_integer(type)) return SNE_OK;
  self->min = sne_integer_at(self->members, 0, type->width);
  self->span =
      (uint64_t)sne_integer_at(self->members, self->count - 1, type->width) - (uint64_t)self->min;
  if (self->span >= MAX_TABLE_SPAN) return SNE_OK;
  SNE_NEW(self->table, binding->memory, self->span + 2);
  for (size_t i = 0; i < self->count; i++) {
    self->table[sne_integer_at(self->members, i, type->width) - self->min] = 1;
  }
  return SNE_OK;
}

const sne_function sne_comparison_functions[] = {
    {"equal", equal},
    {"not_equal", not_equal},
    {"less", less},
    {"less_equal", less_equal},
    {"greater", greater},
    {"greater_equal", greater_equal},
    {"null_safe_equal", null_safe_equal, .handles_nulls = true},
    {"not", negation},
    {"is_null", is_null, .handles_nulls = true, .is_cheap = true},
    {"is_not_null", is_not_null, .handles_nulls = true, .is_cheap = true},
    {"least", least, .handles_nulls = true},
    {"greatest", greatest, .handles_nulls = true},
    {"in_set", in_set, bind_in_set, .handles_nulls = true},
    {"named_struct", named_struct, .handles_nulls = true},
    {0},
};

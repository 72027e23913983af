// The forms that evaluate a body, such as a lambda function's, over batches of their own. The
// body's columns are its variables and then the values it captures, which are the form's last
// arguments and cannot fail. The options are the numbers of other arguments and of variables.
//
//   form       arguments             variables
//   let        values                those values
//   transform  arrays                an element of each, null past its end; perhaps their index
//   filter     arrays                likewise. It keeps one array's elements, or two as a map.
//   fold       an array, a start     the result so far, an element
#include "expr/node.h"
#include "function/nested/lists.h"
#include "function/passes.h"
#include "vector/selection.h"

#define CAPTURED_BYTES (2 * SNE_MB)

enum { INPUT_COUNT, VARIABLE_COUNT };

// One evaluation of a form.
typedef struct lambda_call {
  sne_expr *expr;
  const sne_frame *frame;
  uint32_t input_count;
  uint32_t variable_count;
  sne_vector *inputs;
  const uint8_t *nulls;  // the rows with a null array, which the arrays themselves have too
  sne_batch captured;
} lambda_call;

// The first `array_count` inputs are arrays. As in Spark, a null one ends the row's evaluation.
static SNE_STATUS begin(sne_expr *expr, const sne_frame *frame, uint32_t array_count,
                        lambda_call *call) {
  const int64_t *options = expr->plan->options;
  *call =
      (lambda_call){expr, frame, (uint32_t)options[INPUT_COUNT], (uint32_t)options[VARIABLE_COUNT]};
  sne_vector *values;
  SNE_SCRATCH(values, frame->arena, expr->argument_count);
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    if (i < call->input_count) {
      SNE_TRY(sne_expr_get_unless(expr->arguments[i], frame, call->nulls, &values[i]));
    } else {
      SNE_TRY(sne_expr_get(expr->arguments[i], frame, &values[i]));
    }
    if (i >= array_count) continue;
    SNE_TRY(
        sne_flags_union(call->nulls, values[i].nulls, frame->count, frame->arena, &call->nulls));
  }
  for (uint32_t i = 0; i < array_count; i++) values[i].nulls = call->nulls;
  call->inputs = values;
  call->captured =
      (sne_batch){values + call->input_count, expr->argument_count - call->input_count};
  return SNE_OK;
}

// Makes a batch for the body whose variables are still to be set. Its rows belong to `owners`.
static SNE_STATUS capture(const lambda_call *call, const uint32_t *owners, uint32_t count,
                          sne_arena *arena, sne_vector **variables, sne_batch *batch) {
  *batch = (sne_batch){NULL, call->variable_count + call->captured.column_count, count};
  SNE_SCRATCH(*variables, arena, batch->column_count);
  batch->columns = *variables;
  for (uint32_t i = 0; i < call->captured.column_count; i++) {
    SNE_TRY(sne_vector_select(&call->captured.columns[i], owners, count, arena,
                              &(*variables)[call->variable_count + i]));
  }
  return SNE_OK;
}

static SNE_STATUS get_body(const sne_expr *expr, const sne_batch *batch, sne_arena *arena,
                           sne_vector *result) {
  sne_frame frame = sne_frame_of(expr->scope, batch, arena);
  // A node of the body may also serve outside it, where its cached results are still in use.
  frame.ignores_dictionaries = true;
  return sne_expr_get_flat(expr->body, &frame, result);
}

sne_status sne_expr_let(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  lambda_call call;
  SNE_TRY(begin(expr, frame, 0, &call));
  const sne_batch batch = {call.inputs, expr->argument_count, frame->count};
  return get_body(expr, &batch, frame->arena, result);
}

// Evaluates the body for any number of elements, `most` at a time, into the form's first arena.
static SNE_STATUS get_body_for_all(sne_expr *expr, const sne_batch *all, uint32_t most,
                                   sne_vector *result) {
  sne_arena *arena = &expr->arenas[0];
  sne_arena *passing = &expr->arenas[1];
  if (all->count && all->count <= most) return get_body(expr, all, arena, result);
  const sne_type *type = expr->body->type;
  uint8_t *values;
  uint8_t *nulls;
  SNE_SCRATCH(values, arena, (size_t)all->count * type->width);
  SNE_SCRATCH(nulls, arena, all->count);
  for (uint32_t first = 0; first < all->count; first += most) {
    sne_batch batch;
    sne_vector part;
    sne_arena_reset(passing);
    SNE_TRY(sne_batch_slice(all, first, SNE_MIN(all->count - first, most), passing, &batch));
    SNE_TRY(get_body(expr, &batch, passing, &part));
    memcpy(values + (size_t)first * type->width, part.values, (size_t)batch.count * type->width);
    memcpy(nulls + first, sne_flags_or_none(part.nulls), batch.count);
    if (type->storage == SNE_VIEW) {
      SNE_TRY(sne_strings_keep((sne_string *)values + first, batch.count, arena));
    }
  }
  *result = (sne_vector){type, values, sne_flags_any(nulls, all->count) ? nulls : NULL};
  return SNE_OK;
}

static uint32_t longest_array(const lambda_call *call, uint32_t array_count, uint32_t row) {
  uint32_t longest = 0;
  if (call->nulls && call->nulls[row]) return 0;
  for (uint32_t i = 0; i < array_count; i++) {
    const uint32_t length = sne_array_length((const sne_string *)call->inputs[i].values + row);
    longest = SNE_MAX(longest, length);
  }
  return longest;
}

// How many of a row's elements make a batch. What is computed for each element can be as large as
// what it captures, so there are fewer of them if that is large.
static uint32_t batch_rows(const lambda_call *call, uint32_t row) {
  size_t size = 0;
  for (uint32_t i = 0; i < call->captured.column_count; i++) {
    const sne_vector *value = &call->captured.columns[i];
    if (value->type->storage != SNE_VIEW) continue;
    size += ((const sne_string *)sne_vector_at(value, row))->length;
  }
  if (size <= CAPTURED_BYTES / SNE_BATCH_ROWS) return SNE_BATCH_ROWS;
  return (uint32_t)SNE_MAX(CAPTURED_BYTES / size, 1);
}

// Rows that are evaluated together: as many as have a batch of elements, or else one.
typedef struct row_group {
  uint32_t first;
  uint32_t count;
  uint32_t *offsets;
  uint32_t batch_rows;
} row_group;

static void next_group(const lambda_call *call, row_group *group) {
  *group = (row_group){group->first + group->count, 0, group->offsets, SNE_BATCH_ROWS};
  uint32_t total = group->offsets[0] = 0;
  for (uint32_t row = group->first; row < call->frame->count; row++) {
    const uint32_t own_rows = batch_rows(call, row);
    const uint32_t most = SNE_MIN(group->batch_rows, own_rows);
    total += longest_array(call, call->input_count, row);
    if (total > most && group->count) return;
    group->batch_rows = most;
    group->offsets[++group->count] = total;
  }
}

// An array's elements, each row's filled up with nulls to its length in the group.
static SNE_STATUS unpack_padded(const sne_vector *arrays, const row_group *group, sne_arena *arena,
                                sne_vector *elements) {
  const sne_vector rows = sne_vector_slice(arrays, group->first);
  const uint32_t total = group->offsets[group->count];
  sne_lists lists;
  SNE_TRY(sne_arrays_unpack(&rows, group->count, arena, &lists));
  *elements = lists.elements;
  if (lists.offsets[group->count] == total) return SNE_OK;
  uint32_t *positions;
  SNE_SCRATCH(positions, arena, total);
  for (uint32_t row = 0; row < group->count; row++) {
    uint32_t source = lists.offsets[row];
    for (uint32_t i = group->offsets[row]; i < group->offsets[row + 1]; i++) {
      positions[i] = source < lists.offsets[row + 1] ? source++ : SNE_NO_ELEMENT;
    }
  }
  return sne_elements_pick(&lists.elements, positions, total, arena, elements);
}

static SNE_STATUS unpack_group(const lambda_call *call, const row_group *group, sne_arena *arena,
                               sne_batch *batch) {
  const uint32_t total = group->offsets[group->count];
  const bool has_index = call->variable_count > call->input_count;
  uint32_t *owners;
  uint32_t *indexes;
  SNE_SCRATCH(owners, arena, total);
  SNE_SCRATCH(indexes, arena, total);
  for (uint32_t row = 0; (has_index || call->captured.column_count) && row < group->count; row++) {
    for (uint32_t start = group->offsets[row], end = group->offsets[row + 1], i = start; i < end;
         i++) {
      owners[i] = group->first + row;
      indexes[i] = i - start;
    }
  }
  sne_vector *variables;
  SNE_TRY(capture(call, owners, total, arena, &variables, batch));
  for (uint32_t i = 0; i < call->input_count; i++) {
    SNE_TRY(unpack_padded(&call->inputs[i], group, arena, &variables[i]));
  }
  if (has_index) variables[call->input_count] = (sne_vector){sne_type_of(SNE_INT), indexes};
  return SNE_OK;
}

static SNE_STATUS pack_passing(const lambda_call *call, const row_group *group,
                               const sne_batch *elements, const sne_vector *conditions,
                               sne_string *packed) {
  sne_arena *arena = &call->expr->arenas[0];
  uint8_t *flags;
  SNE_SCRATCH(flags, arena, elements->count);
  memcpy(flags, conditions->values, elements->count);
  if (conditions->nulls) sne_flags_remove(conditions->nulls, elements->count, flags);
  const bool is_map = call->expr->type->kind == SNE_MAP;
  sne_lists kept[2];
  for (uint32_t i = 0; i < (is_map ? 2 : 1); i++) {
    const sne_lists all = {group->offsets, elements->columns[i]};
    SNE_TRY(sne_lists_keep(&all, flags, group->count, arena, &kept[i]));
  }
  return is_map ? sne_lists_pack_maps(kept, group->count, call->frame->arena, packed)
                : sne_arrays_pack(kept, group->count, call->frame->arena, packed);
}

sne_status sne_expr_each_element(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  lambda_call call;
  SNE_TRY(begin(expr, frame, (uint32_t)expr->plan->options[INPUT_COUNT], &call));
  row_group group = {0};
  sne_string *packed;
  SNE_SCRATCH(group.offsets, frame->arena, frame->count + 1);
  SNE_SCRATCH(packed, frame->arena, frame->count);
  for (next_group(&call, &group); group.count; next_group(&call, &group)) {
    sne_batch elements;
    sne_lists mapped = {group.offsets};
    sne_arena_reset(&expr->arenas[0]);
    SNE_TRY(unpack_group(&call, &group, &expr->arenas[0], &elements));
    SNE_TRY(get_body_for_all(expr, &elements, group.batch_rows, &mapped.elements));
    SNE_TRY(expr->form == SNE_FORM_FILTER
                ? pack_passing(&call, &group, &elements, &mapped.elements, packed + group.first)
                : sne_arrays_pack(&mapped, group.count, frame->arena, packed + group.first));
  }
  *result = (sne_vector){expr->type, packed, call.nulls};
  return SNE_OK;
}

// A fold takes one element from each row that still has any, and so has its rows side by side.
typedef struct fold {
  lambda_call call;
  uint8_t *values;  // the results so far
  uint8_t *nulls;
  uint32_t *rows;
  uint32_t row_count;
} fold;

static SNE_STATUS read_elements(const fold *self, uint32_t index, sne_arena *arena,
                                sne_vector *elements) {
  const sne_vector *arrays = &self->call.inputs[0];
  const sne_type *type = arrays->type->children;
  uint8_t *values;
  uint8_t *nulls;
  SNE_SCRATCH_ZEROED(values, arena, self->row_count * type->width);
  SNE_SCRATCH(nulls, arena, self->row_count);
  for (uint32_t i = 0; i < self->row_count; i++) {
    const sne_items items = sne_array_items(sne_vector_at(arrays, self->rows[i]), arrays->type);
    nulls[i] = sne_items_is_null(&items, index);
    if (!nulls[i]) sne_items_read(&items, index, type, values + i * type->width);
  }
  *elements = (sne_vector){type, values, sne_flags_any(nulls, self->row_count) ? nulls : NULL};
  return SNE_OK;
}

// Lists the rows with over `length` elements. Their results go to `arena`, the others' for good.
static SNE_STATUS keep_longer(fold *self, uint32_t length, sne_arena *arena) {
  const lambda_call *call = &self->call;
  const bool is_view = call->expr->type->storage == SNE_VIEW;
  uint32_t count = 0;
  for (uint32_t i = 0; i < self->row_count; i++) {
    const uint32_t row = self->rows[i];
    const bool goes_on = longest_array(call, 1, row) > length;
    self->rows[count] = row;
    count += goes_on;
    if (!is_view || !length) continue;
    SNE_TRY(
        sne_string_keep((sne_string *)self->values + row, goes_on ? arena : call->frame->arena));
  }
  self->row_count = count;
  return SNE_OK;
}

static SNE_STATUS fold_in(fold *self, uint32_t index, sne_arena *arena) {
  const sne_expr *expr = self->call.expr;
  const sne_vector so_far = {expr->type, self->values, self->nulls};
  sne_vector *variables;
  sne_batch batch;
  sne_vector next;
  SNE_TRY(capture(&self->call, self->rows, self->row_count, arena, &variables, &batch));
  SNE_TRY(sne_vector_select(&so_far, self->rows, self->row_count, arena, &variables[0]));
  SNE_TRY(read_elements(self, index, arena, &variables[1]));
  SNE_TRY(get_body(expr, &batch, arena, &next));
  sne_scatter(next.values, expr->type->width, self->rows, self->row_count, self->values);
  sne_scatter(sne_flags_or_none(next.nulls), 1, self->rows, self->row_count, self->nulls);
  return keep_longer(self, index + 1, arena);
}

sne_status sne_expr_fold(sne_expr *expr, const sne_frame *frame, sne_vector *result) {
  const uint32_t count = frame->count;
  fold self = {.row_count = count};
  SNE_TRY(begin(expr, frame, 1, &self.call));
  SNE_SCRATCH(self.values, frame->arena, count * expr->type->width);
  SNE_SCRATCH(self.nulls, frame->arena, count);
  SNE_SCRATCH(self.rows, frame->arena, count);
  memcpy(self.values, self.call.inputs[1].values, (size_t)count * expr->type->width);
  memcpy(self.nulls, sne_flags_or_none(self.call.inputs[1].nulls), count);
  memcpy(self.rows, sne_all_rows(), count * sizeof *self.rows);
  SNE_TRY(keep_longer(&self, 0, NULL));
  for (uint32_t index = 0; self.row_count; index++) {
    // The other arena holds the results of the step before.
    sne_arena *arena = &expr->arenas[index % 2];
    sne_arena_reset(arena);
    SNE_TRY(fold_in(&self, index, arena));
  }
  *result = (sne_vector){expr->type, self.values};
  return sne_flags_union(sne_flags_any(self.nulls, count) ? self.nulls : NULL, self.call.nulls,
                         count, frame->arena, &result->nulls);
}

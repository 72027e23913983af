// Functions that tell how alike strings are.
#include "function/text/cursor.h"
#include "function/text/text.h"

#define ASCII_SIZE 0x80
#define STRIPE_ROWS 64U
// With a threshold Spark gives up early on long strings that differ, and this kernel does not.
#define MAX_LENGTH_WITH_THRESHOLD 4096

typedef struct distance_state {
  sne_buffer work;
  uint64_t ascii_rows[ASCII_SIZE];  // for each character, the stripe's rows that have it
} distance_state;

static size_t decode_all(sne_bytes text, int32_t *characters) {
  size_t count = 0;
  for (sne_cursor in = sne_cursor_over(text); !sne_cursor_is_done(&in);) {
    characters[count++] = sne_text_decode(&in.at);
  }
  return count;
}

// Myers' bit-parallel form of the table of distances, for a stripe of its rows. `steps` has the
// change from each column to the next, along the row above the stripe and then along its last.
static void advance(uint64_t *ascii_rows, const int32_t *rows, uint32_t row_count,
                    const int32_t *columns, size_t column_count, int32_t *steps) {
  for (uint32_t i = 0; i < row_count; i++) {
    if (rows[i] < ASCII_SIZE) ascii_rows[rows[i]] |= UINT64_C(1) << i;
  }
  uint64_t rises_down = UINT64_MAX;
  uint64_t falls_down = 0;
  for (size_t column = 0; column < column_count; column++) {
    const int32_t character = columns[column];
    uint64_t equal = character < ASCII_SIZE ? ascii_rows[character] : 0;
    for (uint32_t i = 0; character >= ASCII_SIZE && i < row_count; i++) {
      equal |= (uint64_t)(rows[i] == character) << i;
    }
    const uint64_t rises_above = steps[column] > 0;
    const uint64_t falls_above = steps[column] < 0;
    const uint64_t level_down = equal | falls_down;
    equal |= falls_above;
    const uint64_t level_across = (((equal & rises_down) + rises_down) ^ rises_down) | equal;
    uint64_t rises_across = falls_down | ~(level_across | rises_down);
    uint64_t falls_across = rises_down & level_across;
    steps[column] = (int32_t)(rises_across >> (row_count - 1) & 1) -
                    (int32_t)(falls_across >> (row_count - 1) & 1);
    rises_across = rises_across << 1 | rises_above;
    falls_across = falls_across << 1 | falls_above;
    rises_down = falls_across | ~(level_down | rises_across);
    falls_down = rises_across & level_down;
  }
  for (uint32_t i = 0; i < row_count; i++) ascii_rows[rows[i] % ASCII_SIZE] = 0;
}

// levenshtein(text, text[, threshold]), which is -1 past the threshold.
static sne_row_outcome levenshtein_row(sne_call *call, uint32_t row) {
  distance_state *state = call->state;
  const sne_string *left = sne_string_argument(call, 0, row);
  const sne_string *right = sne_string_argument(call, 1, row);
  const sne_string *longer = left->length > right->length ? left : right;
  const sne_string *shorter = longer == left ? right : left;
  const bool has_threshold = call->argument_count == 3;
  const size_t work_size = (longer->length + 2 * (size_t)shorter->length + 1) * sizeof(int32_t);
  if (!sne_text_is_valid(left) || !sne_text_is_valid(right) || work_size > SNE_TEXT_MAX_RESULT ||
      (has_threshold && shorter->length > MAX_LENGTH_WITH_THRESHOLD)) {
    return SNE_ROW_DEFERRED;
  }
  if (sne_buffer_reserve(&state->work, work_size)) return SNE_ROW_NO_MEMORY;
  int32_t *rows = (int32_t *)state->work.data;
  const size_t row_count = decode_all(sne_text_of(longer), rows);
  int32_t *columns = rows + row_count;
  const size_t column_count = decode_all(sne_text_of(shorter), columns);
  int32_t *steps = columns + column_count;
  const int64_t threshold = has_threshold ? SNE_ARGUMENT(int32_t, call, 2, row) : INT32_MAX;
  int64_t distance = (int64_t)row_count - (int64_t)column_count;  // at least
  if (distance <= threshold) {
    for (size_t column = 0; column < column_count; column++) steps[column] = 1;
    for (size_t first = 0; first < row_count; first += STRIPE_ROWS) {
      advance(state->ascii_rows, rows + first, (uint32_t)SNE_MIN(row_count - first, STRIPE_ROWS),
              columns, column_count, steps);
    }
    distance = (int64_t)row_count;
    for (size_t column = 0; column < column_count; column++) distance += steps[column];
  }
  SNE_RESULT(int32_t, call, row) = distance <= threshold ? (int32_t)distance : -1;
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(levenshtein)

static sne_status bind_levenshtein(sne_binding *binding) {
  distance_state *state;
  SNE_NEW(state, binding->memory, 1);
  state->work.memory = binding->memory;
  binding->state = state;
  return SNE_OK;
}

// '0' parts two equal sounds, and '-' does not.
SNE_INLINE uint8_t sound_of(uint8_t byte) {
  return sne_is_letter(byte) ? (uint8_t) "0123012-02245501262301-202"[(byte | 0x20) - 'a'] : '0';
}

SNE_INLINE sne_row_outcome soundex_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  if (!text.size || !sne_is_letter(text.data[0])) return sne_text_put_unchanged(call, row);
  uint8_t code[] = {text.data[0] & ~0x20, '0', '0', '0'};
  uint8_t previous = sound_of(text.data[0]);
  for (size_t at = 1, size = 1; at < text.size && size < sizeof code; at++) {
    const uint8_t sound = sound_of(text.data[at]);
    if (sound == '-') continue;
    if (sound != '0' && sound != previous) code[size++] = sound;
    previous = sound;
  }
  SNE_RESULT(sne_string, call, row) = sne_string_view_unpadded(code, sizeof code);
  return SNE_ROW_DONE;
}
SNE_ROW_KERNEL(soundex)

const sne_function sne_similarity_functions[] = {
    {"levenshtein", levenshtein, bind_levenshtein},
    {"soundex", soundex},
    {NULL},
};

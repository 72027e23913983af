// upper, lower and initcap. Beyond ASCII they follow the call's tables, which the JVM made with the
// mapping that Spark uses. Without tables such text is deferred.
#include <utf8proc.h>

#include "function/text/cursor.h"
#include "function/text/text.h"

#define PLANE_SIZE 0x10000
// The table covers the first plane. No character from here on has a case.
#define FIRST_CASELESS 0x1f000
// A character of two bytes may become three of two bytes each.
#define MAX_GROWTH 3

// The table lists the characters that change. `to` is padded with zeros, and is all zeros if the
// result depends on the characters around.
typedef struct case_entry {
  uint16_t from;
  uint16_t to[3];
} case_entry;

typedef struct case_state {
  sne_memory *memory;
  uint16_t *entry_numbers[2];  // for each table and character, from 1; built when first needed
} case_state;

// Flips the case of the ASCII letters from `first` on, in a word of ASCII.
SNE_INLINE uint64_t flip_word(uint64_t word, uint8_t first) {
  const uint64_t ones = SNE_HIGH_BITS >> 7;
  const uint64_t is_letter = (word + ones * (0x80 - first)) & ~(word + ones * (0x80 - first - 26));
  return word ^ (is_letter & SNE_HIGH_BITS) >> 2;
}

static SNE_STATUS index_tables(const Sne__Plan__Call *plan, case_state *state) {
  for (size_t table = 0; table < plan->n_tables; table++) {
    const case_entry *entries = (const case_entry *)plan->tables[table].data;
    SNE_NEW(state->entry_numbers[table], state->memory, PLANE_SIZE);
    for (size_t i = 0; i < plan->tables[table].len / sizeof *entries; i++) {
      state->entry_numbers[table][entries[i].from] = (uint16_t)(i + 1);
    }
  }
  return SNE_OK;
}

// A second table, if there is one, is for the first character and for each after a space.
static sne_row_outcome map_by_table(sne_call *call, uint32_t row, uint8_t first) {
  if (call->plan->n_tables == 0) return SNE_ROW_DEFERRED;
  case_state *state = call->state;
  if (!state->entry_numbers[0] && index_tables(call->plan, state)) return SNE_ROW_NO_MEMORY;
  const bool has_titles = call->plan->n_tables == 2;
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  SNE_TEXT_RESERVE(start, call, sne_cursor_rest(in).size * MAX_GROWTH);
  uint8_t *out = start;
  while (!sne_cursor_is_done(&in)) {
    const bool is_title = has_titles && (out == start || out[-1] == ' ');
    if (*in.at < 0x80) {
      *out++ = (uint8_t)flip_word(*in.at++, is_title ? 'a' : first);
      continue;
    }
    int32_t character;
    const ptrdiff_t size = utf8proc_iterate(in.at, in.end - in.at, &character);
    if (size < 0 || (character >= PLANE_SIZE && character < FIRST_CASELESS))
      return SNE_ROW_DEFERRED;
    in.at += size;
    const uint32_t number = character < PLANE_SIZE ? state->entry_numbers[is_title][character] : 0;
    if (!number) {
      out += utf8proc_encode_char(character, out);
      continue;
    }
    const case_entry *entry = (const case_entry *)call->plan->tables[is_title].data + number - 1;
    if (!entry->to[0]) return SNE_ROW_DEFERRED;
    for (size_t i = 0; i < SNE_LENGTH(entry->to) && entry->to[i]; i++) {
      out += utf8proc_encode_char(entry->to[i], out);
    }
  }
  return sne_text_put(call, row, start, out);
}

SNE_INLINE sne_row_outcome map_row(sne_call *call, uint32_t row, uint8_t first) {
  const sne_string *string = &SNE_ARGUMENT(sne_string, call, 0, row);
  if (!sne_text_is_ascii(string)) return map_by_table(call, row, first);
  const size_t size = string->length;
  if (size <= SNE_STRING_INLINE) {
    SNE_RESULT(sne_string, call, row) =
        (sne_string){.words = {size | flip_word(string->words[0] >> 32, first) << 32,
                               flip_word(string->words[1], first)}};
    return SNE_ROW_DONE;
  }
  uint8_t *out = sne_text_reserve(call, size);
  if (!out) return SNE_ROW_NO_MEMORY;
  for (size_t next = 0; next < size; next += 8) {
    const size_t at = SNE_MIN(next, size - 8);
    const uint64_t word = flip_word(sne_load64(string->pointer + at), first);
    memcpy(out + at, &word, sizeof word);
  }
  return sne_text_put(call, row, out, out + size);
}

SNE_INLINE sne_row_outcome upper_row(sne_call *call, uint32_t row) {
  return map_row(call, row, 'a');
}
SNE_ROW_KERNEL(upper)

SNE_INLINE sne_row_outcome lower_row(sne_call *call, uint32_t row) {
  return map_row(call, row, 'A');
}
SNE_ROW_KERNEL(lower)

SNE_INLINE sne_row_outcome initcap_row(sne_call *call, uint32_t row) {
  const sne_string *string = sne_string_argument(call, 0, row);
  if (!sne_text_is_ascii(string)) return map_by_table(call, row, 'A');
  const sne_bytes text = sne_text_of(string);
  SNE_TEXT_RESERVE(start, call, text.size + 8);
  const uint64_t ones = SNE_HIGH_BITS >> 7;
  uint64_t previous = ' ';
  for (size_t at = 0; at < text.size; at += 8) {
    uint64_t word = 0;
    if (at + 8 <= text.size) {
      word = sne_load64(text.data + at);
    } else {
      for (size_t i = text.size; i > at; i--) word = word << 8 | text.data[i - 1];
    }
    const uint64_t before = (word << 8 | previous) ^ ones * ' ';
    const uint64_t is_initial = ((~(before + ones * 0x7f) & SNE_HIGH_BITS) >> 7) * 0xff;
    sne_store64(start + at,
                (flip_word(word, 'a') & is_initial) | (flip_word(word, 'A') & ~is_initial));
    previous = word >> 56;
  }
  return sne_text_put(call, row, start, start + text.size);
}
SNE_ROW_KERNEL(initcap)

static sne_status bind_case(sne_binding *binding, sne_kernel kernel) {
  case_state *state;
  SNE_NEW(state, binding->memory, 1);
  state->memory = binding->memory;
  binding->state = state;
  binding->kernel = kernel;
  return SNE_OK;
}

static sne_status bind_upper(sne_binding *binding) { return bind_case(binding, upper); }
static sne_status bind_lower(sne_binding *binding) { return bind_case(binding, lower); }
static sne_status bind_initcap(sne_binding *binding) { return bind_case(binding, initcap); }

const sne_function sne_letter_case_functions[] = {
    {"upper", .bind = bind_upper},
    {"lower", .bind = bind_lower},
    {"initcap", .bind = bind_initcap},
    {NULL},
};

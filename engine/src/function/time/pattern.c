#include "function/time/pattern.h"

#include "function/text/cursor.h"

// The parser recurses into optional sections.
#define MAX_SECTION_DEPTH 16

const char *const sne_month_names[12] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
const char *const sne_weekday_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                          "Friday", "Saturday", "Sunday"};

static bool is_supported(uint8_t letter, size_t count) {
  static const uint8_t longest[128] = {
      ['G'] = 3, ['y'] = 6, ['Q'] = 3, ['q'] = 2, ['M'] = 4, ['L'] = 2, ['D'] = 3,
      ['d'] = 2, ['E'] = 4, ['a'] = 1, ['H'] = 2, ['h'] = 2, ['K'] = 2, ['k'] = 2,
      ['m'] = 2, ['s'] = 2, ['S'] = 9, ['X'] = 3, ['x'] = 3, ['Z'] = 3,
  };
  return letter == 'V' ? count == 2 : count <= longest[letter];
}

// Two quotes stand for one, within quotes or outside them.
sne_status sne_pattern_compile(const sne_string *source, sne_arena *arena, sne_pattern *pattern) {
  *pattern = (sne_pattern){0};
  if (!sne_text_is_valid(source)) return SNE_OK;
  sne_pattern_item *items;
  SNE_SCRATCH(items, arena, source->length);
  bool is_quoted = false;
  int32_t depth = 0;
  size_t count = 0;
  for (sne_cursor in = sne_cursor_over(sne_text_of(source)); !sne_cursor_is_done(&in);) {
    const uint8_t byte = *in.at++;
    size_t run = 0;
    if (byte == '\'') {
      const bool is_doubled = sne_cursor_take(&in, '\'');
      // Java takes a third quote as part of one literal that the first opened.
      if (is_doubled && !is_quoted && sne_cursor_peek(&in) == '\'') return SNE_OK;
      is_quoted ^= !is_doubled;
      if (!is_doubled) continue;
    } else if (!is_quoted && sne_is_letter(byte)) {
      for (run = 1; sne_cursor_take(&in, byte);) run++;
      if (!is_supported(byte, run)) return SNE_OK;
    } else if (!is_quoted && sne_is_one_of(byte, "[]")) {
      run = 1;
      depth += byte == '[' ? 1 : -1;
      if (depth < 0 || depth > MAX_SECTION_DEPTH) return SNE_OK;
    } else if (!is_quoted && sne_is_one_of(byte, "{}#")) {
      return SNE_OK;
    }
    items[count++] = (sne_pattern_item){byte, (uint8_t)run};
  }
  if (!is_quoted && depth == 0) *pattern = (sne_pattern){items, count};
  return SNE_OK;
}

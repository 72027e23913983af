// A recursive-descent parser. Its functions return false for a pattern that is left to Spark.
#include "function/text/java_regex.h"

#include <utf8proc.h>

#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

#define MAX_DEPTH 50
#define MAX_GROUPS 63
#define MAX_PATTERN_SIZE (16 * SNE_KB)
// The most bytes that one byte of a pattern becomes: a `^` in multiline mode.
#define MAX_GROWTH 80

// Byte limits. Java steps through surrogate pairs by halves, the two engines know different
// versions of Unicode, and what Java counts as a word changed in JDK 19.
#define ANY_TEXT 0xff
#define FIRST_PLANE 0xf0
#define UP_TO_CYRILLIC 0xd4
#define ASCII 0x80

// Line terminators other than CR and LF.
#define RARE_BREAKS "\\x{85}\\x{2028}\\x{2029}"

enum { IGNORES_CASE = 1, DOT_IS_ALL = 2, IS_MULTILINE = 4 };

typedef struct translator {
  sne_cursor in;
  uint8_t *out;
  uint32_t flags;
  uint32_t depth;
  uint32_t lookbehind_depth;
  uint32_t group_count;
  uint64_t closed_groups;
  uint64_t referenced_groups;
  sne_java_regex *regex;
} translator;

// What a quantifier needs to know of the thing that it follows.
typedef struct atom {
  bool may_be_empty;
  bool is_repeatable;
  bool is_group;
  uint64_t own_group;
  uint64_t inner_groups;
} atom;

static bool emit(translator *t, const char *text) {
  t->out = sne_text_write_word(t->out, text);
  return true;
}

static void emit_source(translator *t, const uint8_t *from) {
  t->out = sne_text_write(t->out, (sne_bytes){from, (size_t)(t->in.at - from)});
}

static void limit_bytes(translator *t, uint8_t limit) {
  t->regex->byte_limit = SNE_MIN(t->regex->byte_limit, limit);
}

static void emit_character(translator *t, int32_t character) {
  if (character < 0x80 && !sne_is_alphanumeric((uint32_t)character)) *t->out++ = '\\';
  t->out += utf8proc_encode_char(character, t->out);
}

static void emit_range(translator *t, int32_t first, int32_t last) {
  if (first > last) return;
  emit_character(t, first);
  if (first == last) return;
  emit(t, "-");
  emit_character(t, last);
}

// Members of a class. Java ignores the case of ASCII letters alone.
static void emit_members(translator *t, int32_t first, int32_t last) {
  if (last >= 0xd800) limit_bytes(t, FIRST_PLANE);
  emit_range(t, first, last);
  if (!(t->flags & IGNORES_CASE)) return;
  emit_range(t, SNE_MAX(first, 'a') - 32, SNE_MIN(last, 'z') - 32);
  if (first <= 'Z') emit_range(t, SNE_MAX(first, 'A') + 32, SNE_MIN(last, 'Z') + 32);
}

static bool emit_literal(translator *t, int32_t character) {
  const bool has_two_cases = t->flags & IGNORES_CASE && sne_is_letter((uint32_t)character);
  if (has_two_cases) emit(t, "[");
  emit_members(t, character, character);
  return emit(t, has_two_cases ? "]" : "");
}

static bool take_text(translator *t, const char *text) {
  const size_t size = strlen(text);
  if (sne_cursor_rest(t->in).size < size || memcmp(t->in.at, text, size) != 0) return false;
  t->in.at += size;
  return true;
}

static bool take_plain(translator *t, int32_t *character) {
  const ptrdiff_t size = utf8proc_iterate(t->in.at, t->in.end - t->in.at, character);
  if (size <= 0) return false;
  t->in.at += size;
  return true;
}

static bool take_hexadecimal(translator *t, int digits, int32_t *character) {
  for (*character = 0; digits; digits--, t->in.at++) {
    const uint32_t digit = sne_text_digit_value(sne_cursor_peek(&t->in));
    if (digit >= 16) return false;
    *character = *character * 16 + (int32_t)digit;
  }
  return *character < 0xd800 || *character > 0xdfff;
}

// After `\0`: up to three digits, as long as they make at most 255.
static bool take_octal(translator *t, int32_t *character) {
  const uint8_t *start = t->in.at;
  *character = 0;
  while (t->in.at < start + 3 && *character < 32 &&
         sne_text_digit_value(sne_cursor_peek(&t->in)) < 8) {
    *character = *character * 8 + (*t->in.at++ - '0');
  }
  return t->in.at > start;
}

// One character, plain or escaped.
static bool take_character(translator *t, int32_t *character) {
  static const char letters[] = "tnrfae";
  if (!sne_cursor_take(&t->in, '\\')) return take_plain(t, character);
  if (sne_cursor_take(&t->in, '0')) return take_octal(t, character);
  if (sne_cursor_take(&t->in, 'x')) return take_hexadecimal(t, 2, character);
  if (sne_cursor_take(&t->in, 'u')) return take_hexadecimal(t, 4, character);
  if (!take_plain(t, character)) return false;
  if (!sne_is_one_of((uint32_t)*character, letters)) {
    return !sne_is_alphanumeric((uint32_t)*character);
  }
  *character = (uint8_t) "\t\n\r\f\a\033"[strchr(letters, *character) - letters];
  return true;
}

static bool is_at_named_set(const translator *t) {
  return sne_cursor_rest(t->in).size >= 2 && t->in.at[0] == '\\' &&
         sne_is_one_of(t->in.at[1], "dDsSwWpP");
}

// The members of \d, \p{Alpha} and the like, or of their opposites in capitals.
static bool named_set(translator *t) {
  static const struct {
    const char *name;
    const char *ranges;  // ascending pairs of bounds; NULL for a Unicode category
    bool has_case;
  } sets[] = {
      {"d", "09"},
      {"s", "\t\r  "},
      {"w", "09AZ__az"},
      {"{Digit}", "09"},
      {"{Space}", "\t\r  "},
      {"{Blank}", "\t\t  "},
      {"{Alpha}", "AZaz"},
      {"{Alnum}", "09AZaz"},
      {"{XDigit}", "09AFaf"},
      {"{Punct}", "!/:@[`{~"},
      {"{Graph}", "!~"},
      {"{Print}", " ~"},
      {"{ASCII}", "\0\x7f"},
      {"{Cntrl}", "\0\x1f\x7f\x7f"},
      {"{Lower}", "az", true},
      {"{Upper}", "AZ", true},
      {"{Ll}", NULL, true},
      {"{Lu}", NULL, true},
      {"{L}"},
      {"{M}"},
      {"{N}"},
      {"{Nd}"},
      {"{P}"},
      {"{S}"},
      {"{Z}"},
  };
  const uint8_t *start = t->in.at;
  const bool is_negated = start[1] < 'a';
  const char letter = (char)(start[1] | 0x20);
  t->in.at += 2;
  for (size_t i = 0; i < SNE_LENGTH(sets); i++) {
    const char *name = sets[i].name;
    if (letter == 'p' ? name[0] != '{' || !take_text(t, name) : name[0] != letter) continue;
    if (sets[i].has_case && t->flags & IGNORES_CASE) return false;
    if (!sets[i].ranges) {
      limit_bytes(t, UP_TO_CYRILLIC);
      emit_source(t, start);
      return true;
    }
    int32_t next = 0;
    for (const char *range = sets[i].ranges; !next || *range; next = range[1] + 1, range += 2) {
      emit_range(t, is_negated ? next : range[0], is_negated ? range[0] - 1 : range[1]);
    }
    if (is_negated) emit_range(t, next, 0x10ffff);
    return true;
  }
  return false;
}

// After the `[`. Unions and intersections of classes are not taken.
static bool character_class(translator *t) {
  emit(t, sne_cursor_take(&t->in, '^') ? "[^" : "[");
  do {
    if (sne_is_one_of(sne_cursor_peek(&t->in), "[]") || take_text(t, "&&")) return false;
    if (is_at_named_set(t)) {
      if (!named_set(t)) return false;
      continue;
    }
    int32_t first;
    if (!take_character(t, &first)) return false;
    int32_t last = first;
    if (sne_cursor_rest(t->in).size >= 2 && t->in.at[0] == '-' && t->in.at[1] != ']') {
      t->in.at++;
      if (sne_is_one_of(*t->in.at, "[&") || !take_character(t, &last) || last < first) return false;
    }
    emit_members(t, first, last);
  } while (!sne_cursor_take(&t->in, ']'));
  return emit(t, "]");
}

static bool alternatives(translator *t, bool *may_be_empty);

// The letters of (?i) or (?i:…).
static bool take_flags(translator *t) {
  static const char letters[] = "ism";
  for (bool turns_off = false;; t->in.at++) {
    turns_off = turns_off || sne_cursor_take(&t->in, '-');
    const uint8_t letter = sne_cursor_peek(&t->in);
    if (!sne_is_one_of(letter, letters)) return letter == ')' || letter == ':';
    const uint32_t flag = 1U << (strchr(letters, letter) - letters);
    t->flags = turns_off ? t->flags & ~flag : t->flags | flag;
  }
}

static bool take_group_name(translator *t) {
  if (!sne_is_letter(sne_cursor_peek(&t->in))) return false;
  while (sne_is_alphanumeric(sne_cursor_peek(&t->in))) t->in.at++;
  return sne_cursor_take(&t->in, '>');
}

// After the `(`.
static bool group(translator *t, atom *parsed) {
  const uint8_t *start = t->in.at - 1;
  const uint32_t outer_flags = t->flags;
  const bool looks_behind = take_text(t, "?<=") || take_text(t, "?<!");
  const bool looks_around = looks_behind || take_text(t, "?=") || take_text(t, "?!");
  const bool is_atomic = looks_around || take_text(t, "?>");
  if (is_atomic) {
    emit_source(t, start);
  } else if (take_text(t, "?<") || !sne_cursor_take(&t->in, '?')) {
    if ((t->in.at != start + 1 && !take_group_name(t)) || t->group_count == MAX_GROUPS)
      return false;
    parsed->own_group = UINT64_C(1) << ++t->group_count;
    emit_source(t, start);
  } else {
    if (!take_flags(t)) return false;
    if (*t->in.at++ == ')') {
      *parsed = (atom){.may_be_empty = true};
      return true;
    }
    emit(t, "(?:");
  }
  const uint64_t closed_before = t->closed_groups;
  t->lookbehind_depth += looks_behind;
  if (!alternatives(t, &parsed->may_be_empty) || !sne_cursor_take(&t->in, ')')) return false;
  t->lookbehind_depth -= looks_behind;
  t->flags = outer_flags;
  parsed->is_group = true;
  parsed->inner_groups = t->closed_groups & ~closed_before;
  t->closed_groups |= parsed->own_group;
  if (is_atomic) t->regex->reliable_groups &= ~parsed->inner_groups;
  if (looks_around) {
    limit_bytes(t, FIRST_PLANE);
    *parsed = (atom){.may_be_empty = true};
  }
  return emit(t, ")");
}

// Emits an anchor, if one is next. Java ends lines in more ways, and never between CR and LF.
static bool anchor(translator *t) {
  const uint8_t *start = t->in.at;
  if (t->flags & IS_MULTILINE) {
    if (take_text(t, "^"))
      return emit(t, "(?:\\A|(?<=[\\n" RARE_BREAKS "])|(?<=\\r)(?!\\n))(?!\\z)");
    if (take_text(t, "$")) return emit(t, "(?=(?<!\\r)\\n|[\\r" RARE_BREAKS "]|\\z)");
  }
  if (take_text(t, "^") || take_text(t, "\\A")) return emit(t, "\\A");
  if (take_text(t, "$") || take_text(t, "\\Z")) {
    return emit(t, "(?=(?:\\r\\n|(?<!\\r)\\n|[\\r" RARE_BREAKS "])?\\z)");
  }
  if (take_text(t, "\\z")) return emit(t, "\\z");
  if (!take_text(t, "\\b") && !take_text(t, "\\B")) return false;
  limit_bytes(t, ASCII);
  emit_source(t, start);
  return true;
}

// \1 to \9, for a group that has closed.
static bool back_reference(translator *t, atom *parsed) {
  const uint8_t *start = t->in.at;
  const uint64_t referenced = UINT64_C(1) << (start[1] - '0');
  t->in.at += 2;
  if (sne_is_digit(sne_cursor_peek(&t->in)) || !(t->closed_groups & referenced) ||
      t->flags & IGNORES_CASE || t->lookbehind_depth) {
    return false;
  }
  t->referenced_groups |= referenced;
  limit_bytes(t, FIRST_PLANE);
  parsed->may_be_empty = true;
  emit(t, "(?:");
  emit_source(t, start);
  return emit(t, ")");
}

static bool parse_atom(translator *t, atom *parsed) {
  int32_t character;
  *parsed = (atom){.may_be_empty = true};
  if (anchor(t)) return true;
  *parsed = (atom){.is_repeatable = true};
  if (sne_cursor_take(&t->in, '(')) return group(t, parsed);
  if (sne_cursor_take(&t->in, '[')) return character_class(t);
  if (sne_cursor_take(&t->in, '.')) {
    return emit(t, t->flags & DOT_IS_ALL ? "(?s:.)" : "[^\\n\\r" RARE_BREAKS "]");
  }
  if (is_at_named_set(t)) return emit(t, "[") && named_set(t) && emit(t, "]");
  if (take_text(t, "\\Q")) {
    if (take_text(t, "\\E")) return false;
    do {
      if (!take_plain(t, &character)) return false;
      emit_literal(t, character);
    } while (!take_text(t, "\\E"));
    return true;
  }
  if (sne_cursor_rest(t->in).size >= 2 && t->in.at[0] == '\\' &&
      sne_is_one_of(t->in.at[1], "123456789")) {
    return back_reference(t, parsed);
  }
  if (sne_is_one_of(*t->in.at, "*+?{")) return false;
  return take_character(t, &character) && emit_literal(t, character);
}

// Any quantifier after an atom. The engines end a loop over an empty match differently.
static bool quantifier(translator *t, atom *parsed) {
  const uint8_t *start = t->in.at;
  if (!sne_is_one_of(sne_cursor_peek(&t->in), "*+?{")) return true;
  const uint8_t kind = *t->in.at++;
  uint64_t least = kind == '+';
  uint64_t most = 1;
  if (kind == '{') {
    if (sne_cursor_take_digits(&t->in, &least) - 1 >= 4) return false;
    most = least;
    if (sne_cursor_take(&t->in, ',') && !sne_cursor_take_digits(&t->in, &most)) most = UINT64_MAX;
    if (most == 0 || !sne_cursor_take(&t->in, '}')) return false;
  }
  if (!parsed->is_repeatable || (parsed->may_be_empty && kind != '?') ||
      (parsed->is_group && t->lookbehind_depth)) {
    return false;
  }
  if (kind != '?') t->regex->reliable_groups &= ~parsed->inner_groups;
  if (sne_cursor_take(&t->in, '+')) {
    // Java commits to each round of a possessive group, PCRE2 only to all of them together.
    if (parsed->is_group) return false;
  } else {
    sne_cursor_take(&t->in, '?');
  }
  parsed->may_be_empty |= least == 0;
  emit_source(t, start);
  return true;
}

// Up to a `)` or the end.
static bool alternatives(translator *t, bool *may_be_empty) {
  if (++t->depth > MAX_DEPTH) return false;
  *may_be_empty = false;
  do {
    bool all_may_be_empty = true;
    while (!sne_cursor_is_done(&t->in) && !sne_is_one_of(*t->in.at, "|)")) {
      atom parsed;
      if (!parse_atom(t, &parsed) || !quantifier(t, &parsed)) return false;
      all_may_be_empty &= parsed.may_be_empty;
    }
    *may_be_empty |= all_may_be_empty;
  } while (sne_cursor_take(&t->in, '|') && emit(t, "|"));
  t->depth--;
  return true;
}

sne_status sne_java_regex_translate(sne_bytes pattern, sne_buffer *out, sne_java_regex *regex) {
  *regex = (sne_java_regex){false, ANY_TEXT, UINT64_MAX};
  if (pattern.size > MAX_PATTERN_SIZE) return SNE_OK;
  SNE_TRY(sne_buffer_reserve(out, (pattern.size + 1) * MAX_GROWTH));
  translator t = {sne_cursor_over(pattern), out->data + out->size, .regex = regex};
  bool may_be_empty;
  regex->is_translated = alternatives(&t, &may_be_empty) && sne_cursor_is_done(&t.in) &&
                         !(t.referenced_groups & ~regex->reliable_groups);
  regex->reliable_groups &= t.closed_groups | 1;
  out->size = (size_t)(t.out - out->data);
  return SNE_OK;
}

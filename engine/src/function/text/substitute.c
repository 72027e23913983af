// Functions that copy a string with some of its parts or characters changed.
#include <utf8proc.h>

#include "function/text/cursor.h"
#include "function/text/text.h"
#include "function/text/write.h"

#define ASCII_SIZE 0x80
#define MAX_CHARACTER_SIZE 4

// replace(text, search, replacement)
SNE_INLINE sne_row_outcome replace_row(sne_call *call, uint32_t row) {
  const sne_bytes text = sne_text_argument(call, 0, row);
  const sne_bytes search = sne_text_argument(call, 1, row);
  const sne_bytes replacement = sne_text_argument(call, 2, row);
  size_t found = search.size ? sne_text_find(text, 0, search) : SNE_NOT_FOUND;
  if (found == SNE_NOT_FOUND) return sne_text_put_unchanged(call, row);
  size_t most = text.size;
  for (size_t at = found; replacement.size > search.size && at != SNE_NOT_FOUND;) {
    most += replacement.size - search.size;
    at = sne_text_find(text, at + search.size, search);
  }
  SNE_TEXT_RESERVE(start, call, most);
  uint8_t *out = start;
  size_t copied = 0;
  for (; found != SNE_NOT_FOUND; found = sne_text_find(text, copied, search)) {
    out = sne_text_write(sne_text_write(out, sne_text_between(text, copied, found)), replacement);
    copied = found + search.size;
  }
  out = sne_text_write(out, sne_text_between(text, copied, text.size));
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(replace)

// Puts text in single quotes, with a backslash before each within it.
SNE_INLINE sne_row_outcome quote_row(sne_call *call, uint32_t row) {
  if (!sne_text_is_valid(sne_string_argument(call, 0, row))) return SNE_ROW_DEFERRED;
  const sne_bytes text = sne_text_argument(call, 0, row);
  SNE_TEXT_RESERVE(start, call, 2 * text.size + 2);
  uint8_t *out = start;
  *out++ = '\'';
  for (size_t at = 0; at < text.size; at++) {
    *out = '\\';
    out += text.data[at] == '\'';
    *out++ = text.data[at];
  }
  *out++ = '\'';
  return sne_text_put(call, row, start, out);
}
SNE_ROW_KERNEL(quote)

// What a character may become, besides another.
enum { DROPPED = -1, UNKNOWN = -2 };

typedef struct character_map {
  int32_t ascii[ASCII_SIZE];
  int32_t highest_for_ascii;
  // For translate: the characters that change, and the target of the one at each byte.
  sne_bytes sources;
  int32_t *targets;  // NULL if the map is left to Spark
} character_map;

// Maps a character beyond ASCII, whose bytes are given too.
typedef int32_t (*wide_mapper)(const sne_call *call, const character_map *map, int32_t character,
                               sne_bytes bytes);

SNE_INLINE sne_row_outcome put_mapped(sne_call *call, uint32_t row, const character_map *map,
                                      wide_mapper map_wide) {
  const sne_string *string = sne_string_argument(call, 0, row);
  const sne_bytes text = sne_text_of(string);
  const bool stays_ascii = map->highest_for_ascii < ASCII_SIZE && sne_text_is_ascii(string);
  if (!stays_ascii && !sne_text_is_valid_utf8(text)) return SNE_ROW_DEFERRED;
  SNE_TEXT_RESERVE(start, call, text.size * (stays_ascii ? 1 : MAX_CHARACTER_SIZE));
  uint8_t *out = start;
  sne_cursor in = sne_cursor_over(text);
  while (stays_ascii && !sne_cursor_is_done(&in)) {
    const int32_t target = map->ascii[*in.at++];
    *out = (uint8_t)target;
    out += target != DROPPED;
  }
  while (!sne_cursor_is_done(&in)) {
    const uint8_t *first = in.at;
    const int32_t character = sne_text_decode(&in.at);
    const int32_t target =
        character < ASCII_SIZE
            ? map->ascii[character]
            : map_wide(call, map, character, (sne_bytes){first, (size_t)(in.at - first)});
    if (target == UNKNOWN) return SNE_ROW_DEFERRED;
    if (target != DROPPED) out += utf8proc_encode_char(target, out);
  }
  return sne_text_put(call, row, start, out);
}

static void set_ascii(character_map *map, int32_t character, int32_t target) {
  map->ascii[character] = target;
  map->highest_for_ascii = SNE_MAX(map->highest_for_ascii, target);
}

// The first mention of a character counts. It is dropped if it has no target, or NUL for one.
static SNE_STATUS map_translation(sne_bytes sources, sne_bytes targets, sne_arena *arena,
                                  character_map *map) {
  map->targets = NULL;
  if (!sne_text_is_valid_utf8(sources) || !sne_text_is_valid_utf8(targets)) return SNE_OK;
  SNE_SCRATCH(map->targets, arena, sources.size);
  map->sources = sources;
  map->highest_for_ascii = 0;
  for (int32_t character = 0; character < ASCII_SIZE; character++)
    map->ascii[character] = character;
  sne_cursor next = sne_cursor_over(targets);
  for (size_t at = 0; at < sources.size; at += sne_text_character_size(sources.data[at])) {
    const int32_t target = sne_cursor_is_done(&next) ? 0 : sne_text_decode(&next.at);
    map->targets[at] = target ? target : DROPPED;
  }
  for (size_t at = sources.size; at-- > 0;) {
    if (sources.data[at] < ASCII_SIZE) set_ascii(map, sources.data[at], map->targets[at]);
  }
  return SNE_OK;
}

SNE_INLINE int32_t translate_wide(const sne_call *call SNE_UNUSED, const character_map *map,
                                  int32_t character, sne_bytes bytes) {
  const size_t found = sne_text_find(map->sources, 0, bytes);
  return found == SNE_NOT_FOUND ? character : map->targets[found];
}

// translate(text, sources, targets). The state is the map, if it is constant.
SNE_INLINE sne_row_outcome translate_row(sne_call *call, uint32_t row) {
  character_map own;
  const character_map *map = call->state ? call->state : &own;
  if (!call->state && map_translation(sne_text_argument(call, 1, row),
                                      sne_text_argument(call, 2, row), call->scratch, &own)) {
    return SNE_ROW_NO_MEMORY;
  }
  return map->targets ? put_mapped(call, row, map, translate_wide) : SNE_ROW_DEFERRED;
}
SNE_ROW_KERNEL(translate)

static sne_status bind_translate(sne_binding *binding) {
  const sne_vector *arguments = binding->arguments;
  if (!arguments[1].is_constant || !arguments[2].is_constant) return SNE_OK;
  sne_arena arena = {.memory = binding->memory};
  SNE_ASSIGN(binding->state, sne_arena_allocate(&arena, sizeof(character_map)));
  return map_translation(sne_text_of(arguments[1].values), sne_text_of(arguments[2].values), &arena,
                         binding->state);
}

// mask(text). Each option is what a class of characters becomes, or negative to keep them.
enum { MASK_UPPER, MASK_LOWER, MASK_DIGIT, MASK_OTHER };

static int32_t masked(const int64_t *options, int32_t character) {
  const utf8proc_category_t category = utf8proc_category(character);
  const int64_t mask = options[category == UTF8PROC_CATEGORY_LU   ? MASK_UPPER
                               : category == UTF8PROC_CATEGORY_LL ? MASK_LOWER
                               : category == UTF8PROC_CATEGORY_ND ? MASK_DIGIT
                                                                  : MASK_OTHER];
  return mask < 0 ? character : (int32_t)mask;
}

// Every version of Unicode that a JVM may have classes these scripts alike: Latin, Greek, Cyrillic,
// Hebrew, Arabic, and those of China, Japan and Korea.
SNE_INLINE int32_t mask_wide(const sne_call *call, const character_map *map SNE_UNUSED,
                             int32_t character, sne_bytes bytes SNE_UNUSED) {
  const bool is_settled = character < 0x250 || (character >= 0x370 && character < 0x700) ||
                          (character >= 0x1e00 && character < 0x2070) ||
                          (character >= 0x3000 && character < 0xa000) ||
                          (character >= 0xac00 && character < 0xd800);
  return is_settled ? masked(call->plan->options, character) : UNKNOWN;
}

SNE_INLINE sne_row_outcome mask_row(sne_call *call, uint32_t row) {
  return put_mapped(call, row, call->state, mask_wide);
}
SNE_ROW_KERNEL(mask)

static sne_status bind_mask(sne_binding *binding) {
  character_map *map;
  SNE_NEW(map, binding->memory, 1);
  for (int32_t character = 0; character < ASCII_SIZE; character++) {
    set_ascii(map, character, masked(binding->plan->options, character));
  }
  binding->state = map;
  return SNE_OK;
}

const sne_function sne_substitute_functions[] = {
    {"replace", replace},      {"quote", quote}, {"translate", translate, bind_translate},
    {"mask", mask, bind_mask}, {NULL},
};

#include "function/json/tape.h"

#include "function/text/cursor.h"

// Well within the limits of Spark's parser, whose errors past them are then its own to give.
#define MAX_DEPTH 200
#define MAX_DOCUMENT_SIZE (16 * SNE_MB)
#define MAX_NUMBER_SIZE 200
#define MAX_KEY_SIZE 10000

#define LOW_BITS UINT64_C(0x0101010101010101)

static int32_t take_code_unit(sne_cursor *in) {
  int32_t unit = 0;
  for (int i = 0; i < 4; i++, in->at++) {
    const uint32_t digit = sne_text_digit_value(sne_cursor_peek(in));
    if (digit >= 16) return -1;
    unit = unit << 4 | (int32_t)digit;
  }
  return unit;
}

int32_t sne_json_take_escape(sne_cursor *in) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  if (sne_is_one_of(sne_cursor_peek(in), letters))
    return meanings[strchr(letters, *in->at++) - letters];
  if (!sne_cursor_take(in, 'u')) return -1;
  const int32_t high = take_code_unit(in);
  if (high < 0xd800 || high > 0xdfff) return high;
  if (high > 0xdbff || !sne_cursor_take(in, '\\') || !sne_cursor_take(in, 'u')) return -1;
  const int32_t low = take_code_unit(in);
  return low < 0xdc00 || low > 0xdfff ? -1 : 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

SNE_INLINE void skip_spaces(sne_cursor *in) {
  while (in->at < in->end && SNE_UNLIKELY(*in->at <= ' ') &&
         (*in->at == ' ' || *in->at == '\n' || *in->at == '\t' || *in->at == '\r')) {
    in->at++;
  }
}

// Moves to the next quote, backslash or control character.
SNE_INLINE void skip_plain_text(sne_cursor *in) {
  for (; in->end - in->at >= 8; in->at += 8) {
    const uint64_t word = sne_load64(in->at);
    const uint64_t borrows = ((word ^ LOW_BITS * '"') - LOW_BITS) |
                             ((word ^ LOW_BITS * '\\') - LOW_BITS) | (word - LOW_BITS * ' ');
    const uint64_t found = borrows & ~word & SNE_HIGH_BITS;
    if (found) {
      in->at += __builtin_ctzll(found) / 8;
      return;
    }
  }
  while (in->at < in->end && *in->at != '"' && *in->at != '\\' && *in->at >= ' ') in->at++;
}

// These return the kind of what they step over, or -1.

// Leaves the cursor at the closing quote.
SNE_INLINE int take_string(sne_cursor *in) {
  for (int kind = SNE_JSON_STRING;; kind = SNE_JSON_ESCAPED_STRING) {
    skip_plain_text(in);
    if (SNE_LIKELY(sne_cursor_peek(in) == '"')) return kind;
    if (!sne_cursor_take(in, '\\') || sne_json_take_escape(in) < 0) return -1;
  }
}

SNE_INLINE bool take_digits(sne_cursor *in) {
  uint64_t ignored;
  return sne_cursor_take_digits(in, &ignored);
}

SNE_INLINE int take_number(sne_cursor *in) {
  const uint8_t *start = in->at;
  int kind = SNE_JSON_INTEGER;
  sne_cursor_take(in, '-');
  if (!sne_cursor_take(in, '0') && !take_digits(in)) return -1;
  if (sne_cursor_take(in, '.')) kind = take_digits(in) ? SNE_JSON_REAL : -1;
  if (kind >= 0 && (sne_cursor_take(in, 'e') || sne_cursor_take(in, 'E'))) {
    sne_cursor_take_minus(in);
    kind = take_digits(in) ? SNE_JSON_REAL : -1;
  }
  // The integer -0 is 0 to Spark, and so is not its own text.
  const bool is_odd_zero = in->at - start == 2 && start[0] == '-' && start[1] == '0';
  return is_odd_zero || in->at - start > MAX_NUMBER_SIZE ? -1 : kind;
}

SNE_INLINE int take_word(sne_cursor *in, const char *word, int kind) {
  const size_t size = strlen(word);
  if (sne_cursor_rest(*in).size < size || memcmp(in->at, word, size) != 0) return -1;
  in->at += size;
  return kind;
}

// A scalar, or the bracket that opens a container.
SNE_INLINE bool take_token(sne_cursor *in, const uint8_t *text, sne_json_token *token) {
  skip_spaces(in);
  const bool is_string = sne_cursor_take(in, '"');
  const uint32_t start = (uint32_t)(in->at - text);
  int kind;
  switch (is_string ? '"' : sne_cursor_peek(in)) {
    case '"': kind = take_string(in); break;
    case '{': kind = take_word(in, "{", SNE_JSON_OBJECT); break;
    case '[': kind = take_word(in, "[", SNE_JSON_ARRAY); break;
    case 't': kind = take_word(in, "true", SNE_JSON_BOOLEAN); break;
    case 'f': kind = take_word(in, "false", SNE_JSON_BOOLEAN); break;
    case 'n': kind = take_word(in, "null", SNE_JSON_NULL); break;
    default: kind = take_number(in);
  }
  if (kind < 0) return false;
  *token = (sne_json_token){start, (uint32_t)(in->at - text), 1, (uint32_t)kind & 7};
  in->at += is_string;
  return true;
}

SNE_INLINE bool take_mark(sne_cursor *in, uint8_t mark) {
  skip_spaces(in);
  return sne_cursor_take(in, mark);
}

// Returns how many tokens there are, or 0. `tokens` has room for one per byte.
static uint32_t parse(sne_bytes text, sne_json_token *tokens) {
  sne_cursor in = sne_cursor_over(text);
  sne_json_token *open[MAX_DEPTH];
  sne_json_token *next = tokens;
  uint32_t depth = 0;
  do {
    if (depth && open[depth - 1]->kind == SNE_JSON_OBJECT) {
      if (!take_token(&in, text.data, next) || next->kind != SNE_JSON_STRING ||
          next->end - next->start > MAX_KEY_SIZE || !take_mark(&in, ':')) {
        return 0;
      }
      next++;
    }
    sne_json_token *value = next++;
    if (!take_token(&in, text.data, value)) return 0;
    const bool opens = value->kind >= SNE_JSON_ARRAY;
    if (opens && !take_mark(&in, value->kind == SNE_JSON_ARRAY ? ']' : '}')) {
      if (depth == MAX_DEPTH) return 0;
      open[depth++] = value;
      continue;
    }
    while (depth && !take_mark(&in, ',')) {
      sne_json_token *container = open[--depth];
      if (!sne_cursor_take(&in, container->kind == SNE_JSON_ARRAY ? ']' : '}')) return 0;
      container->span = (uint32_t)(next - container);
    }
  } while (depth);
  skip_spaces(&in);
  return sne_cursor_is_done(&in) ? (uint32_t)(next - tokens) : 0;
}

static sne_status json_tape(sne_call *call) {
  const sne_string *documents = call->arguments->values;
  size_t longest = 0;
  for (uint32_t row = 0; row < call->count; row++) {
    if (documents[row].length <= MAX_DOCUMENT_SIZE)
      longest = SNE_MAX(longest, documents[row].length);
  }
  sne_json_token *tokens;
  SNE_SCRATCH(tokens, call->scratch, longest + 1);
  for (uint32_t row = 0; row < call->count; row++) {
    const sne_string *document = &documents[row];
    const bool is_plain = !sne_vector_is_null(call->arguments, row) &&
                          document->length <= MAX_DOCUMENT_SIZE && sne_text_is_valid(document);
    const uint32_t count = is_plain ? parse(sne_text_of(document), tokens) : 0;
    sne_string *tape = &SNE_RESULT(sne_string, call, row);
    *tape = sne_string_view(tokens, count * (uint32_t)sizeof *tokens);
    SNE_TRY(sne_string_keep(tape, call->scratch));
  }
  return SNE_OK;
}

const sne_function sne_json_tape_functions[] = {{"json_tape", json_tape}, {0}};

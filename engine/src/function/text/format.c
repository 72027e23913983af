// format_number and format_string, which follow Java's DecimalFormat and Formatter in Locale.US.
#include <math.h>

#include "function/text/text.h"
#include "function/text/write.h"

#define MAX_PLACES 100
// A sign, 39 digits with their commas, a point and the places.
#define MAX_NUMBER_SIZE (64 + MAX_PLACES)
// Java rounds a double's shortest digits. Up to this many they follow from its exact value.
#define MAX_DOUBLE_DIGITS 14
// A double holds the powers of ten up to this one.
#define MAX_EXACT_POWER 22
// The longest number in a format: a long with its sign and commas, or a double with most places.
#define MAX_FIELD_SIZE 32

// magnitude * 10^-places
typedef struct fixed_point {
  bool is_negative;
  sne_uint128 magnitude;
  uint32_t places;
} fixed_point;

// What to do with a double whose shortest digits lie halfway between two results.
typedef enum tie_rule { TIE_GOES_UP, TIE_GOES_BY_VALUE_THEN_EVEN } tie_rule;

SNE_INLINE bool round_double(double value, uint32_t places, tie_rule rule, fixed_point *number) {
  if (places > MAX_EXACT_POWER) return false;
  const double size = fabs(value);
  const double scale = (double)sne_powers_of_ten[places];
  if (!(size * scale < (double)sne_powers_of_ten[MAX_DOUBLE_DIGITS])) return false;
  const int64_t lower = (int64_t)(size * scale);
  const double halfway = (double)lower + 0.5;
  bool goes_up = size >= halfway / scale;
  if (size == halfway / scale && rule != TIE_GOES_UP) {
    if (size < 1e-3) return false;  // JDKs differ on digits that come with an exponent
    const double excess = fma(size, scale, -halfway);
    goes_up = excess > 0 || (excess == 0 && lower % 2);
  }
  *number = (fixed_point){signbit(value), (sne_uint128)(lower + goes_up), places};
  return true;
}

// Rounds an argument of any numeric type to at most `places`. False if that is left to Spark.
SNE_INLINE bool round_argument(const sne_call *call, uint32_t index, uint32_t row, uint32_t places,
                               tie_rule rule, fixed_point *number) {
  const sne_type *type = call->arguments[index].type;
  if (sne_type_is_floating(type)) {
    return round_double(sne_call_floating(call, index, row), places, rule, number);
  }
  const sne_int128 value = sne_call_integer(call, index, row);
  *number =
      (fixed_point){value < 0, (sne_uint128)(value < 0 ? -value : value), (uint32_t)type->scale};
  if (places >= number->places) return true;
  const sne_uint128 unit = (sne_uint128)sne_powers_of_ten[number->places - places];
  const sne_uint128 lower = number->magnitude / unit;
  const sne_uint128 rest = number->magnitude - lower * unit;
  number->magnitude = lower + (rest + lower % 2 > unit / 2);
  number->places = places;
  return true;
}

// Writes no sign, and as few places from `fewest_places` on as lose nothing.
static uint8_t *write_magnitude(uint8_t *out, const fixed_point *number, uint32_t fewest_places,
                                bool has_commas) {
  uint8_t digits[SNE_MAX_PRECISION + 2];
  uint32_t places = number->places;
  const uint8_t *point = sne_text_write_wide_number(digits, number->magnitude, places + 1) - places;
  for (const uint8_t *at = digits; at < point;) {
    *out++ = *at++;
    if (has_commas && at < point && (point - at) % 3 == 0) *out++ = ',';
  }
  while (places > fewest_places && point[places - 1] == '0') places--;
  if (places || fewest_places) *out++ = '.';
  out = sne_text_write(out, (sne_bytes){point, places});
  for (; places < fewest_places; places++) *out++ = '0';
  return out;
}

// format_number(number, most places)
enum { FEWEST_PLACES, HAS_COMMAS, HAS_ZERO_BEFORE_POINT };

SNE_INLINE sne_row_outcome format_number_row(sne_call *call, uint32_t row) {
  const int32_t places = SNE_ARGUMENT(int32_t, call, 1, row);
  if (places < 0) return SNE_ROW_NULL;
  fixed_point number;
  if (places > MAX_PLACES ||
      !round_argument(call, 0, row, (uint32_t)places, TIE_GOES_BY_VALUE_THEN_EVEN, &number)) {
    return SNE_ROW_DEFERRED;
  }
  const int64_t *options = call->plan->options;
  uint8_t text[MAX_NUMBER_SIZE] = {'-'};
  uint8_t *digits = text + number.is_negative;
  uint8_t *end = write_magnitude(digits, &number, (uint32_t)SNE_MIN(options[FEWEST_PLACES], places),
                                 options[HAS_COMMAS]);
  if (!options[HAS_ZERO_BEFORE_POINT] && digits[0] == '0' && end > digits + 1) {
    memmove(digits, digits + 1, (size_t)(--end - digits));
  }
  sne_string *result = &SNE_RESULT(sne_string, call, row);
  *result = sne_string_view(text, (uint32_t)(end - text));
  return sne_string_keep(result, call->scratch) ? SNE_ROW_NO_MEMORY : SNE_ROW_DONE;
}
SNE_ROW_KERNEL(format_number)

// A format's specifier, as the call's options have one for each argument that is printed.
typedef struct specifier {
  int64_t conversion;  // one of `sdfxXo`
  int64_t width;
  int64_t precision;  // negative for none
  int64_t pads_right;
  int64_t pads_with_zeros;
  int64_t shows_plus;
  int64_t has_commas;
} specifier;

SNE_INLINE uint8_t *write_padding(uint8_t *out, uint8_t filler, int64_t count) {
  return count > 0 ? (uint8_t *)memset(out, filler, (size_t)count) + count : out;
}

// `length` is that of `text` as a Java string.
SNE_INLINE uint8_t *write_justified(uint8_t *out, const specifier *field, sne_bytes text,
                                    size_t length) {
  const int64_t padding = field->width - (int64_t)length;
  if (field->pads_right) return write_padding(sne_text_write(out, text), ' ', padding);
  return sne_text_write(write_padding(out, ' ', padding), text);
}

// The writers of fields return NULL to defer.

static uint8_t *write_text_field(uint8_t *out, const specifier *field, const sne_string *string) {
  sne_bytes text = sne_text_of(string);
  const bool is_ascii = sne_text_is_ascii(string);
  if (!is_ascii && !sne_text_is_valid_utf8(text)) return NULL;
  size_t length = is_ascii ? text.size : sne_text_utf16_length(text);
  if ((uint64_t)field->precision < length) {
    if (length != sne_text_length(string)) return NULL;  // Java may cut a character in half
    length = (size_t)field->precision;
    sne_text_characters(text, 0, length, &text);
  }
  return write_justified(out, field, text, length);
}

static uint8_t *write_number_field(uint8_t *out, const specifier *field, const sne_call *call,
                                   uint32_t index, uint32_t row) {
  uint8_t text[MAX_NUMBER_SIZE];
  uint8_t *digits = text;
  uint8_t *end;
  if (field->conversion == 'd' || field->conversion == 'f') {
    const uint32_t places = field->conversion == 'd' ? 0
                            : field->precision < 0   ? 6
                                                     : (uint32_t)field->precision;
    fixed_point number;
    if (!round_argument(call, index, row, places, TIE_GOES_UP, &number)) return NULL;
    if (number.is_negative || field->shows_plus) *digits++ = number.is_negative ? '-' : '+';
    end = write_magnitude(digits, &number, places, field->has_commas);
  } else {
    const uint64_t bits = (uint64_t)sne_call_integer(call, index, row) &
                          UINT64_MAX >> (64 - 8 * call->arguments[index].type->width);
    end = field->conversion == 'o'
              ? sne_text_write_in_base(text, bits, 8, 'a')
              : sne_text_write_in_base(text, bits, 16, field->conversion == 'X' ? 'A' : 'a');
  }
  const size_t size = (size_t)(end - text);
  if (!field->pads_with_zeros) return write_justified(out, field, (sne_bytes){text, size}, size);
  out = sne_text_write(out, (sne_bytes){text, (size_t)(digits - text)});
  out = write_padding(out, '0', field->width - (int64_t)size);
  return sne_text_write(out, (sne_bytes){digits, (size_t)(end - digits)});
}

SNE_INLINE uint8_t *write_table(uint8_t *out, const ProtobufCBinaryData *table) {
  return table->len ? sne_text_write(out, (sne_bytes){table->data, table->len}) : out;
}

// format_string(values). The tables are the format's text before, between and after its specifiers.
static sne_row_outcome format_string_row(sne_call *call, uint32_t row) {
  const specifier *fields = (const specifier *)call->plan->options;
  const ProtobufCBinaryData *texts = call->plan->tables;
  const uint32_t count = (uint32_t)call->plan->n_tables - 1;
  size_t most = texts[count].len;
  for (uint32_t i = 0; i < count; i++) {
    const size_t size =
        fields[i].conversion == 's' ? sne_string_argument(call, i, row)->length : MAX_FIELD_SIZE;
    most += texts[i].len + (size_t)fields[i].width + SNE_MAX(size, strlen("null"));
  }
  SNE_TEXT_RESERVE(start, call, most);
  uint8_t *out = start;
  for (uint32_t i = 0; i < count; i++) {
    const specifier *field = &fields[i];
    out = write_table(out, &texts[i]);
    if (sne_vector_is_null(&call->arguments[i], row)) {
      const sne_string null =
          sne_string_view_unpadded(field->conversion == 'X' ? "NULL" : "null", 4);
      out = write_text_field(out, field, &null);
    } else if (field->conversion == 's') {
      out = write_text_field(out, field, sne_string_argument(call, i, row));
    } else {
      out = write_number_field(out, field, call, i, row);
    }
    if (!out) return SNE_ROW_DEFERRED;
  }
  return sne_text_put(call, row, start, write_table(out, &texts[count]));
}
SNE_ROW_KERNEL(format_string)

const sne_function sne_format_functions[] = {
    {"format_number", format_number},
    {"format_string", format_string, .handles_nulls = true},
    {NULL},
};

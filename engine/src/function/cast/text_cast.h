// The parts of casts from and to strings, which text_cast.c brings together.
#ifndef SNE_FUNCTION_CAST_TEXT_CAST_H
#define SNE_FUNCTION_CAST_TEXT_CAST_H

#include "function/text/cursor.h"
#include "function/text/text.h"

// The most bytes in a printed number, date or timestamp.
#define SNE_PRINTED_SIZE 48

// Kernels from strings. The option of sne_parse_integers is 1 if a fraction may follow.
SNE_STATUS sne_parse_booleans(sne_call *call);
SNE_STATUS sne_parse_integers(sne_call *call);
SNE_STATUS sne_parse_decimals(sne_call *call);
SNE_STATUS sne_parse_floats(sne_call *call);
SNE_STATUS sne_parse_dates(sne_call *call);
SNE_STATUS sne_parse_timestamps(sne_call *call);

// digits * 10^-places
typedef struct sne_digits {
  uint64_t digits;
  int32_t places;
} sne_digits;

// The digits that every JDK prints for a magnitude above 0. False where JDKs may differ.
bool sne_float_digits(double magnitude, bool is_double, sne_digits *found);

// Prints a float or a double as every JDK does, and returns the end; NULL where JDKs may differ.
uint8_t *sne_print_float(uint8_t *out, double value, bool is_double);

// Spark drops spaces and control characters around most values that it parses.
SNE_INLINE sne_cursor sne_trimmed_argument(const sne_call *call, uint32_t row, bool drops_delete) {
  sne_cursor in = sne_cursor_over(sne_text_argument(call, 0, row));
  while (in.at < in.end && (*in.at <= ' ' || (drops_delete && *in.at == 0x7f))) in.at++;
  while (in.at < in.end && (in.end[-1] <= ' ' || (drops_delete && in.end[-1] == 0x7f))) in.end--;
  return in;
}

#endif

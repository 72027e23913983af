#include "vector/type.h"

static const sne_type plain_types[] = {
    {SNE_NULL, SNE_INT8, 1},
    {SNE_BOOLEAN, SNE_INT8, 1},
    {SNE_BYTE, SNE_INT8, 1},
    {SNE_SHORT, SNE_INT16, 2},
    {SNE_INT, SNE_INT32, 4},
    {SNE_LONG, SNE_INT64, 8},
    {SNE_FLOAT, SNE_FLOAT32, 4},
    {SNE_DOUBLE, SNE_FLOAT64, 8},
    {SNE_DECIMAL, SNE_INT128, 16, SNE_MAX_PRECISION},
    {SNE_DATE, SNE_INT32, 4},
    {SNE_TIMESTAMP, SNE_INT64, 8},
    {SNE_TIMESTAMP_NTZ, SNE_INT64, 8},
    {SNE_STRING, SNE_VIEW, 16},
    {SNE_BINARY, SNE_VIEW, 16},
    {SNE_STRUCT, SNE_VIEW, 16},
    {SNE_ARRAY, SNE_VIEW, 16},
    {SNE_MAP, SNE_VIEW, 16},
};

#define E18 ((sne_int128)1000000000000000000LL)

const sne_int128 sne_powers_of_ten[SNE_MAX_PRECISION + 1] = {1LL,
                                                             10LL,
                                                             100LL,
                                                             1000LL,
                                                             10000LL,
                                                             100000LL,
                                                             1000000LL,
                                                             10000000LL,
                                                             100000000LL,
                                                             1000000000LL,
                                                             10000000000LL,
                                                             100000000000LL,
                                                             1000000000000LL,
                                                             10000000000000LL,
                                                             100000000000000LL,
                                                             1000000000000000LL,
                                                             10000000000000000LL,
                                                             100000000000000000LL,
                                                             1000000000000000000LL,
                                                             E18 * 10LL,
                                                             E18 * 100LL,
                                                             E18 * 1000LL,
                                                             E18 * 10000LL,
                                                             E18 * 100000LL,
                                                             E18 * 1000000LL,
                                                             E18 * 10000000LL,
                                                             E18 * 100000000LL,
                                                             E18 * 1000000000LL,
                                                             E18 * 10000000000LL,
                                                             E18 * 100000000000LL,
                                                             E18 * 1000000000000LL,
                                                             E18 * 10000000000000LL,
                                                             E18 * 100000000000000LL,
                                                             E18 * 1000000000000000LL,
                                                             E18 * 10000000000000000LL,
                                                             E18 * 100000000000000000LL,
                                                             E18 * 1000000000000000000LL,
                                                             E18 *E18 * 10,
                                                             E18 *E18 * 100};

const sne_type *sne_type_of(sne_kind kind) { return &plain_types[kind]; }

sne_type sne_type_decimal(uint32_t precision, int32_t scale) {
  const bool is_short = precision <= SNE_MAX_INT64_PRECISION;
  return (sne_type){SNE_DECIMAL, is_short ? SNE_INT64 : SNE_INT128, is_short ? 8 : 16,
                    (uint8_t)precision, (int8_t)scale};
}

// bit_and, bit_or and bit_xor, as the option says.
#include "function/aggregate/loops.h"

enum { AND, OR, XOR };

typedef struct bits_state {
  int64_t bits;
  int64_t has_value;
} bits_state;

static uint32_t bits_size(SNE_UNUSED const sne_aggregate *aggregate) { return sizeof(bits_state); }

SNE_INLINE void combine(const sne_vector *column, size_t count, sne_states states,
                        int64_t operation, uint32_t width) {
  const uint8_t *nulls = sne_flags_or_none(column->nulls);
  SNE_FOR_EACH_STATE(bits_state, states, count, {
    if (nulls[row]) continue;
    const int64_t value = sne_integer_at(column->values, row, width);
    const int64_t both = operation == AND  ? state->bits & value
                         : operation == OR ? state->bits | value
                                           : state->bits ^ value;
    *state = (bits_state){state->has_value ? both : value, 1};
  });
}

static sne_status bits_add(const sne_aggregate *aggregate, const sne_vector *arguments,
                           uint32_t count, sne_states states) {
  SNE_WITH_WIDTH(arguments->type->width, combine, arguments, count, states,
                 aggregate->plan->options[0]);
  return SNE_OK;
}

static sne_status bits_finish(const sne_aggregate *aggregate, sne_states states, uint32_t count,
                              sne_arena *scratch, sne_vector *outputs) {
  SNE_TRY(sne_states_column(states, 0, count, aggregate->outputs, scratch, outputs));
  return sne_states_nulls(states, offsetof(bits_state, has_value), count, scratch, outputs);
}

const sne_aggregate_function sne_bits_aggregate = {"bits", bits_size, bits_add, bits_add,
                                                   bits_finish};

// The parts of the Parquet writer whose cases whole files rarely reach.
#include "format/parquet/rle.h"
#include "format/parquet/write/dictionary.h"
#include "format/parquet/write/extremes.h"
#include "format/parquet/write/runs.h"
#include "support/fixture.h"

#define COUNT 3000U

static void assert_decodes(const sne_buffer *runs, uint32_t width, const uint32_t *values,
                           uint32_t count) {
  static uint32_t decoded[COUNT + SNE_RLE_SLACK];
  sne_rle rle = sne_rle_over((sne_bytes){runs->data, runs->size}, width);
  assert_true(sne_rle_decode(&rle, 0, count, decoded));
  assert_memory_equal(decoded, values, count * sizeof *values);
}

static void runs_of_any_width_and_length_decode(void **state) {
  fixture *self = *state;
  uint32_t codes[COUNT];
  uint8_t levels[COUNT];
  for (uint32_t round = 0; round < 33 * 40; round++) {
    const uint32_t width = round % 33;
    const uint32_t count = 1 + fixture_random(self) % (round % 2 ? COUNT : 20);
    const uint32_t persistence = 1 + fixture_random(self) % 3 * (fixture_random(self) % 30);
    for (uint32_t i = 0; i < count; i++) {
      const bool repeats = i && fixture_random(self) % persistence;
      codes[i] = repeats ? codes[i - 1] : (uint32_t)(fixture_random(self) % (1ULL << width));
      levels[i] = (uint8_t)codes[i];
    }
    sne_buffer runs = {.memory = &self->memory};
    assert_ok(sne_runs_write_codes(codes, count, width, &runs));
    assert_decodes(&runs, width, codes, count);
    sne_buffer_free(&runs);
    if (width > 8) continue;
    assert_ok(sne_runs_write_levels(levels, count, width, &runs));
    assert_decodes(&runs, width, codes, count);
    sne_buffer_free(&runs);
  }
}

static sne_string text(const char *bytes) {
  return sne_string_view_unpadded(bytes, (uint32_t)strlen(bytes));
}

static void the_empty_string_takes_a_code_only_when_it_occurs(void **state) {
  fixture *self = *state;
  const sne_string strings[] = {text("a"), text("b"), text("a"), text(""), text("c"), text("d")};
  const uint32_t counts_after[] = {2, 3, 5};
  sne_parquet_dictionary dictionary = {.entries.memory = &self->memory};
  uint32_t codes[SNE_LENGTH(strings)];
  for (size_t step = 0; step < 3; step++) {
    const sne_vector pair = {sne_type_of(SNE_STRING), strings + 2 * step};
    assert_ok(sne_parquet_dictionary_encode(&dictionary, &pair, 2, codes + 2 * step));
    assert_int_equal(dictionary.count, counts_after[step]);
  }
  for (size_t i = 0; i < SNE_LENGTH(strings); i++) {
    assert_true(sne_string_equal((sne_string *)dictionary.entries.data + codes[i], &strings[i]));
  }
  sne_parquet_dictionary_free(&dictionary);
}

#define SIXTY_TWO "01234567890123456789012345678901234567890123456789012345678901"

static void long_strings_get_short_bounds_of_whole_characters(void **state) {
  fixture *self = *state;
  const char *cases[][3] = {
      // The value, and its bounds.
      {SIXTY_TWO "ab", SIXTY_TWO "ab", SIXTY_TWO "ab"},
      {SIXTY_TWO "abc", SIXTY_TWO "ab", SIXTY_TWO "ac"},
      {SIXTY_TWO "a\xc3\xa9", SIXTY_TWO "a", SIXTY_TWO "b"},
      {SIXTY_TWO "\xc3\xa9z", SIXTY_TWO "\xc3\xa9", SIXTY_TWO "\xc3\xaa"},
      {SIXTY_TWO "a\x7fz", SIXTY_TWO "a\x7f", SIXTY_TWO "b"},
  };
  const sne_type *type = sne_type_of(SNE_STRING);
  sne_buffer kept[] = {{.memory = &self->memory}, {.memory = &self->memory}};
  for (size_t i = 0; i < SNE_LENGTH(cases); i++) {
    const sne_string value = text(cases[i][0]);
    sne_parquet_extremes extremes = {0};
    assert_ok(sne_parquet_extremes_add(&extremes, &(sne_vector){type, &value}, 1, kept));
    assert_ok(sne_parquet_extremes_shorten(&extremes, type, &self->arena));
    assert_false(extremes.is_unknown);
    for (size_t end = 0; end < 2; end++) {
      const sne_string wanted = text(cases[i][1 + end]);
      assert_true(sne_string_equal(&extremes.ends[end].string, &wanted));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(runs_of_any_width_and_length_decode),
      FIXTURE_TEST(the_empty_string_takes_a_code_only_when_it_occurs),
      FIXTURE_TEST(long_strings_get_short_bounds_of_whole_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
